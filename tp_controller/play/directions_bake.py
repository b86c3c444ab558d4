"""Bake Directions: plays every directed character with no clock, and keeps that as a take."""

import math
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from bpy.types import Object, Scene, ViewLayer

from ..blender.directions import rows_of
from ..blender.frames import evaluate_at, rate_of
from ..blender.handles import ViewLayerHandle
from ..blender.modes import object_mode
from ..errors import Error
from ..rig import progress
from ..rig.identify import is_visible, why_not_playable
from ..takes import take_list
from ..takes.bake import Baked, BakeOptions, bake
from ..takes.layers import TakeLayers
from ..takes.properties import takes_of
from ..tick import TICK_RATE
from .play import HostedPlay
from .session import PlayOptions

MAX_CHARACTER_FRAMES = 300_000
"""Characters times frames. The keys of that many take about 5 GB."""
_TICKS_PER_STEP = 10
_SETTLING_TICKS = TICK_RATE
"""After the last arrival the feet still come together."""


def bake_directions(scene: Scene, view_layer: ViewLayer) -> Baked:
    """It may pause, as `rig.progress` tells. The last such take is replaced only on success."""
    play, cleanup = progress.kept("play", partial(_start, scene, view_layer))
    try:
        _run(play, scene, ticks_to_end(scene, scene.frame_start))
    except (Exception, KeyboardInterrupt):
        cleanup.close()
        raise
    cleanup.close()
    takes, lead = takes_of(scene), play.recording.player
    assert lead is not None, "nothing can be deleted between two slices"
    options = replace(BakeOptions.of(scene), use_camera=False)
    with progress.unpaused(), object_mode(view_layer):
        # By index, since adding a take to the list may move the others in memory.
        earlier = [index for index, each in enumerate(takes.all) if each.is_from_directions]
        layers = TakeLayers(takes.all[earlier[-1]]) if earlier else None
        baked = bake(play.take, lead, scene.frame_start, options, scene, view_layer)
        name = baked.name
        if layers is not None:
            baked.warnings.extend(layers.add_to(takes.all[-1]))
            replaced = takes.all[earlier[-1]]
            name = replaced.name
            take_list.delete(replaced, view_layer)
        takes.selected = len(takes.all) - 1
        stored = takes.all[takes.selected]
        stored.is_from_directions, stored.name = True, name
    return replace(baked, name=stored.name, warnings=[*play.warnings, *baked.warnings])


def _lead(scene: Scene, view_layer: ViewLayer) -> Object:
    """A play needs a player. It is the same one whatever is selected, so that bakes repeat."""
    directed = [e for e in view_layer.objects if rows_of(e) and is_visible(e, view_layer)]
    if not directed:
        raise Error("No visible character has directions. Add a mark to one first.")
    _check_size(len(directed), scene.frame_end - scene.frame_start)
    return min(directed, key=lambda each: (bool(why_not_playable(each)), each.name))


def _check_size(characters: int, frames: int) -> None:
    if characters * frames > MAX_CHARACTER_FRAMES:
        raise Error(
            f"{characters} directed characters can be baked for at most "
            f"{MAX_CHARACTER_FRAMES // characters} frames. Bring the scene's End forward, "
            "shorten their directions, or hide some of them."
        )


def _start(scene: Scene, view_layer: ViewLayer) -> tuple[HostedPlay, ExitStack]:
    play = HostedPlay(_lead(scene, view_layer), 0, PlayOptions(runs_on=True, is_directed=True))
    with ExitStack() as cleanup:
        cleanup.callback(_go_back, ViewLayerHandle(view_layer), scene.frame_float)
        evaluate_at(scene, scene.frame_start)
        cleanup.enter_context(play)
        kept = cleanup.pop_all()
    progress.at_end(kept.close)
    return play, kept


def _go_back(layer: ViewLayerHandle, frame: float) -> None:
    if layer.get():
        evaluate_at(layer.scene, frame)


def ticks_to_end(scene: Scene, frame: int) -> int:
    """From `frame` to the scene's last frame, and at least one."""
    return max(math.floor((scene.frame_end - frame) * TICK_RATE / rate_of(scene)), 1)


def is_played_out(play: HostedPlay, least: int) -> bool:
    """After `least` ticks, and once all directions that have an end are done."""
    end = max(least, play.simulation.game.last_directed_tick + _SETTLING_TICKS)
    return play.recording.is_full or play.recording.ticks >= end


def _run(play: HostedPlay, scene: Scene, least: int) -> None:
    if not play.running:
        raise Error("Baking was stopped by a save, a load or an undo. Bake again.")
    recording, rate = play.recording, rate_of(scene)

    def advance() -> None:
        for _ in range(_TICKS_PER_STEP):
            if not is_played_out(play, least):
                play.step()

    while not is_played_out(play, least):
        frame = scene.frame_start + round(recording.seconds * rate)
        _check_size(len(recording.characters), frame - scene.frame_start)
        label = f"frame {frame} of {max(frame, scene.frame_end)}"
        progress.step(("tick", recording.ticks), label, advance)
