"""The playground's tour, filmed through the follow camera."""

import sys
import time
from pathlib import Path
from typing import Any

import bpy

from .. import api, register
from ..sim.command import TICK_RATE
from .tour import tour
from .video import VideoWriter

FRAME_RATE = 30


def film_demo(folder: Path) -> Path:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    register()
    scene: Any = bpy.context.scene
    rig = api.add_playground()
    # In software, the course's shadows would add half to the time.
    for each in scene.objects:
        each.display.show_shadows = each.parent == rig
    path = folder.absolute() / "tour.mp4"
    field_of_view = api.settings(rig).field_of_view
    with VideoWriter(scene, path, field_of_view, rate=FRAME_RATE) as video:
        # Playing takes little time beside rendering, and the same commands give the same ticks.
        with api.Play(rig) as rehearsal:
            progress = _Progress(sum(1 for _ in tour(rehearsal.step)))
        with api.Play(rig) as play:
            for tick, (leg, snapshot) in enumerate(tour(play.step)):
                if tick % (TICK_RATE // FRAME_RATE) == 0:
                    play.show()
                    video.add_frame(snapshot.camera, leg.caption)
                progress.show(tick + 1, leg.caption)
    return path


class _Progress:
    """One line that updates itself on a terminal, or a line every tenth in a log."""

    def __init__(self, ticks: int) -> None:
        self._ticks = ticks
        self._started = time.monotonic()
        self._step = 1 if sys.stdout.isatty() else 10
        self._next = self._step
        print(f"Filming {ticks / TICK_RATE:.0f} s of play ...", flush=True)

    def show(self, done: int, caption: str) -> None:
        percent = 100 * done // self._ticks
        if percent < self._next:
            return
        self._next = percent + self._step
        left = (time.monotonic() - self._started) * (self._ticks - done) / done
        end = "\r" if self._step == 1 and percent < 100 else "\n"
        print(f"{percent:3}%  {left:4.0f} s left  {caption:<30}", end=end, flush=True)
