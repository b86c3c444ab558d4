"""Plays a take's input again: with other settings or clips, or after a crash."""

import math
from collections.abc import Mapping
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ..blender import stored_settings
from ..blender.frames import evaluate_at
from ..blender.modes import object_mode
from ..errors import Error
from ..game.command import Command
from ..game.registry import as_meant
from ..game.simulation import TickInput
from ..game.snapshot import Snapshot
from ..rig.identify import checked_character
from ..takes import inputs, take_list
from ..takes.bake import Baked, BakeOptions, bake
from ..takes.inputs import Inputs
from ..takes.properties import takes_of
from ..takes.protocols import StoredTake
from .legacy_view import LegacyView
from .play import HostedPlay
from .session import PlayOptions, Progress


class Replay:
    def __init__(self, recorded: Inputs, rigs: Mapping[str, Any], frame_start: int) -> None:
        """`rigs` are the characters by the names that they had then."""
        header = self._header = recorded.header
        if rigs.get(header.names[0]) is None:
            raise Error(f'"{header.names[0]}", who played this, is not in the scene.')
        self.rig: Object = checked_character(rigs[header.names[0]])
        self.ticks, self.done = recorded.ticks, 0
        self._rigs = [rigs.get(name) for name in header.names]
        self._entries, self._is_steered = iter(recorded), recorded.is_steered
        self._frame_start = frame_start
        self._kept: tuple[int, int] | None = None
        self._repeats_edits = self._steers = self._is_directed = False
        self._legacy_view = LegacyView(next(iter(header.settings), {}), header.starts[0][1])

    @classmethod
    def of_take(cls, take: StoredTake) -> "Replay":
        """With the settings and clips of today."""
        take_list.check_version(take)
        if not take.inputs:
            raise Error(
                f'"{take.name}" came with a duplicated or appended character, and has no input. '
                "Replay it where it was recorded."
            )
        recorded, scene = Inputs.from_text(take.inputs), take.id_data
        rigs = {e.name: e.rig for e in take.performers if e.rig and e.rig.name in scene.objects}
        replay = cls(recorded, rigs, take.frame_start)
        replay._kept = (take.first, take.last) if take.is_trimmed else None
        replay._is_directed = take.is_from_directions
        return replay

    @classmethod
    def of_lost(cls, recorded: Inputs, scene: Scene) -> "Replay":
        """With the settings of then, since the crash may have lost those as well."""
        rigs = {name: scene.objects.get(name) for name in recorded.header.names}
        replay = cls(recorded, rigs, round(recorded.header.frame))
        replay._repeats_edits = True
        return replay

    def new_play(self, scene: Scene, progress: Progress | None, steers: bool = False) -> HostedPlay:
        """Not yet started. The playhead goes to where the input began."""
        header = self._header
        evaluate_at(scene, header.frame)
        self._edit(header.settings)
        pairs = zip(self._rigs, header.starts, strict=True)
        starts = {rig.name: start for rig, start in pairs if rig is not None}
        self._steers = steers or self._is_steered
        options = PlayOptions(header.runs_on, starts, self._steers, self._is_directed)
        return HostedPlay(self.rig, header.seed, options, progress)

    def step(self, play: HostedPlay, steering: Command | None = None) -> Snapshot:
        """The next tick. `steering` turns the camera in place of what was recorded."""
        view, turning = self._legacy_view, Command() if self._steers else None
        for kind, command, amount, changes, heading, destination in self._entries:
            if kind == inputs.TICK:
                self.done += 1
                is_legacy, simulation = math.isnan(heading), play.simulation
                if is_legacy:
                    heading = view.before_tick(simulation, command)
                if steering is not None:
                    turning = Command(look=steering.look, zoom=steering.zoom)
                snapshot = play.replay(TickInput(as_meant(command), heading, turning))
                if is_legacy:
                    view.after_tick(simulation)
                return snapshot
            if kind == inputs.DAMAGE:
                play.damage(amount)
            elif kind == inputs.SEND:
                play.send(destination)
            elif kind == inputs.STEER:
                turning = command
            elif kind == inputs.SETTINGS:
                view.edit(changes[0])
                self._edit(changes)
            else:
                if kind == inputs.LOOK:
                    view.look(play.simulation, command)
                if steering is None and (kind == inputs.AIM) == self._is_steered:
                    play.look(command)
        raise Error("The recorded input has ended.")

    def _edit(self, changes: list[dict[str, Any]]) -> None:
        for rig, wanted in zip(self._rigs, changes if self._repeats_edits else (), strict=False):
            if rig is not None:
                now = vars(stored_settings.tuning_of(rig))
                stored_settings.configure(
                    rig, {n: v for n, v in wanted.items() if now.get(n, v) != v}
                )

    def run(self, scene: Scene, view_layer: ViewLayer, progress: Progress) -> Baked:
        """Replay it all, and bake that as a new take."""
        frame, subframe = scene.frame_current, scene.frame_subframe
        try:
            with self.new_play(scene, None) as play:
                while self.done < self.ticks:
                    self.step(play)
                    progress(self.done / self.ticks)
        finally:
            scene.frame_set(frame, subframe=subframe)
        return self.bake(play, self.rig, scene, view_layer)

    def bake(self, play: HostedPlay, rig: Object, scene: Any, view_layer: ViewLayer) -> Baked:
        with object_mode(view_layer):
            baked = bake(
                play.take, rig, self._frame_start, BakeOptions.of(scene), scene, view_layer
            )
        takes_of(scene).all[-1].is_from_directions = self._is_directed
        if self._kept is not None:
            first, last = self._kept[0], min(self._kept[1], baked.frame_end)
            if first < last:
                take_list.trim(takes_of(scene).all[-1], first, last)
        return baked
