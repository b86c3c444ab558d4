"""Play that is being recorded: a countdown, the timeline's sound, and a copy on disk."""

import math
import time
from collections.abc import Callable
from typing import Any

import bpy

from .. import api
from ..blender import guards
from ..blender.frames import rate_of
from ..blender.handles import ViewLayerHandle
from ..blender.modes import object_mode
from ..play.play import HostedPlay
from ..play.replay import Replay
from ..play.session import PlayOptions
from ..takes import cues, recovery_log
from ..takes.bake import Baked, BakeOptions, bake
from ..takes.properties import is_on, takes_of
from . import display, paint
from .live import LivePlay
from .timeline_sound import TimelineSound
from .untyped import blf, current_context
from .viewport import uncovered_box

_SPOOL_SECONDS = 2.0


class LiveRecording(LivePlay):
    def _start(self, window: Any, area: Any, rig: bpy.types.Object) -> None:
        scene = window.scene
        self.countdown = float(takes_of(scene).countdown)
        self._layer = ViewLayerHandle(window.view_layer)
        self._rate = rate_of(scene)
        super()._start(window, area, rig)
        self.spool, self._spooled_at = (
            recovery_log.RecoveryLog(self.play.recording.inputs),
            time.perf_counter(),
        )
        self._cleanup.callback(self.spool.write)
        # The footsteps of the take that this one replaces would sound beside the new ones.
        replaced = (e for e in takes_of(scene).all if is_on(e) and e.performers[0].rig == rig)
        self._sound = TimelineSound(scene, {s.name for e in replaced for s in cues.sounds_of(e)})
        self._cleanup.callback(self._sound.close)
        self._draw_with(_draw, "POST_PIXEL")

    def _new_play(self, rig: bpy.types.Object, progress: Callable[[float], None]) -> HostedPlay:
        return HostedPlay(rig, 0, PlayOptions(runs_on=True), progress)

    @property
    def frame(self) -> float:
        recording = self.play.recording
        return recording.first_frame + recording.seconds * self._rate

    @property
    def is_complete(self) -> bool:
        return self.play.recording.is_full

    @property
    def title(self) -> str:
        return "Recording"

    def advance(self) -> None:
        super().advance()
        if self.has_ended:
            return None
        if self.is_complete:
            return self.end()
        pace = display.options().slow_rate if self.is_slow else 1.0
        self._sound.follow(
            self.frame / self._rate, 0.0 if self.is_paused or self.countdown else pace
        )
        if time.perf_counter() - self._spooled_at > _SPOOL_SECONDS:
            self._spooled_at = time.perf_counter()
            self.spool.write()
            if self.spool.problem:
                self.warnings.setdefault(self.spool.problem, time.perf_counter())
        return None

    def _tick(self, tick_ends: list[float], seconds: float) -> None:
        if not self.countdown:
            return self._record(tick_ends, seconds)
        self.countdown = max(self.countdown - seconds, 0.0)
        self.play.look(self.controls.look_only(seconds, self.tuning))
        return self.controls.forget_presses()

    def _record(self, tick_ends: list[float], seconds: float) -> None:
        super()._tick(tick_ends, seconds)

    def keep(self) -> Baked | None:
        """After the end: bake what was recorded, if anything was."""
        baked = None
        if self.play.take.seconds:
            layer = self._layer.view_layer
            if (rig := self.rig.get()) is None or not rig.users_collection:
                raise api.Error(f'"{self.rig.name}" was deleted. Undo, then recover the recording.')
            guards.require_stopped("recover the recording, which could not be baked meanwhile")
            baked = self._bake(rig, self._layer.scene, layer)
        recovery_log.discard(self.spool.path)
        return baked

    def _bake(self, rig: bpy.types.Object, scene: Any, layer: Any) -> Baked:
        first = round(self.play.recording.first_frame)
        with object_mode(layer):
            return bake(self.play.take, rig, first, BakeOptions.of(scene), scene, layer)


class LiveSteering(LiveRecording):
    """A take's input plays again, and the devices turn only the camera."""

    def __init__(self, window: Any, area: Any, replay: Replay) -> None:
        self._replay = replay
        super().__init__(window, area, replay.rig)

    def _new_play(self, rig: bpy.types.Object, progress: Callable[[float], None]) -> HostedPlay:
        return self._replay.new_play(self._layer.scene, progress, steers=True)

    @property
    def is_complete(self) -> bool:
        return self._replay.done >= self._replay.ticks

    @property
    def title(self) -> str:
        return "Recording the camera"

    def _record(self, tick_ends: list[float], seconds: float) -> None:
        for command in self.controls.commands(tick_ends, seconds, self.tuning):
            if not self.is_complete:
                self._notice(self._replay.step(self.play, command))

    def _bake(self, rig: bpy.types.Object, scene: Any, layer: Any) -> Baked:
        return self._replay.bake(self.play, rig, scene, layer)


def _draw(live: Any) -> None:
    left, _, right, top = uncovered_box(bpy.context.area, current_context().region)
    middle, unit = (left + right) / 2, paint.scale()
    if not live.countdown:
        minutes, seconds = divmod(int(live.play.take.seconds), 60)
        words = f"{live.title}  {minutes}:{seconds:02}  Frame {live.frame:.0f}"
        return paint.tag(words, middle, top - 10 * unit - paint.row_height(), paint.RED)
    side, number = 84 * unit, str(math.ceil(live.countdown))
    base = top - 10 * unit - paint.row_height() - side
    paint.tag(f"{live.title} in", middle, base + side, paint.AMBER)
    paint.plate(middle - side / 2, base, side, side)
    blf.size(0, 56 * unit)
    width, height = blf.dimensions(0, number)
    blf.color(0, *paint.WHITE)
    blf.position(0, round(middle - width / 2), round(base + (side - height) / 2), 0)
    return blf.draw(0, number)
