"""Plays a take's input again: with other settings or clips, or after a crash."""

from collections.abc import Mapping
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ..blender import stored_settings
from ..blender.frames import evaluate_at
from ..blender.modes import object_mode
from ..errors import Error
from ..game.command import Command
from ..game.snapshot import Snapshot
from ..rig.identify import checked_character
from ..takes import take_list
from ..takes.bake import Baked, BakeOptions, bake
from ..takes.inputs import Inputs
from ..takes.kept_take import shift_of
from ..takes.layers import TakeLayers
from ..takes.migration import upgrade_all
from ..takes.properties import takes_of
from ..takes.protocols import StoredTake
from .input_player import InputPlayer
from .play import HostedPlay
from .punch_in import digest_of
from .recorded_settings import differing
from .session import PlayOptions, Progress


class Replay:
    def __init__(self, recorded: Inputs, rigs: Mapping[str, Any], frame_start: int) -> None:
        """`rigs` are the characters by the names that they had then."""
        header = self._header = recorded.header
        if rigs.get(header.names[0]) is None:
            raise Error(f'"{header.names[0]}", who played this, is not in the scene.')
        self.rig: Object = checked_character(rigs[header.names[0]])
        self.ticks, self._input = recorded.ticks, InputPlayer(recorded, self._edit)
        self._rigs = [rigs.get(name) for name in header.names]
        self._is_steered, self._frame_start = recorded.is_steered, frame_start
        self._layers: TakeLayers | None = None
        self._kept: tuple[int, int] | None = None
        self._repeats_edits = self._is_from_directions = False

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
        upgrade_all()
        replay._frame_start += (shift := shift_of(take, take.performers[0]))
        replay._kept = (take.first + shift, take.last + shift) if take.is_trimmed else None
        replay._is_from_directions, replay._layers = take.is_from_directions, TakeLayers(take)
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
        is_directed = self._is_from_directions or header.is_directed
        options = PlayOptions(header.runs_on, starts, steers or self._is_steered, is_directed)
        return HostedPlay(self.rig, header.seed, options, progress)

    @property
    def done(self) -> int:
        return self._input.done

    def step(self, play: HostedPlay, steering: Command | None = None) -> Snapshot:
        """The next tick. `steering` turns the camera in place of what was recorded."""
        if self.done >= self.ticks:
            raise Error("The recorded input has ended.")
        return play.replay(self._input, steering)

    def _edit(self, changes: list[dict[str, Any]]) -> None:
        for rig, wanted in zip(self._rigs, changes if self._repeats_edits else (), strict=False):
            if rig is not None:
                stored_settings.configure(rig, differing(rig, wanted))

    def _resumed_play(self, scene: Any, view_layer: ViewLayer) -> HostedPlay | None:
        """For a punch-in that was cut off, if the file still has the take that it began from."""
        resumed = self._header.resumed if self._repeats_edits else None
        takes = (e for e in takes_of(scene).all if resumed and digest_of(e) == resumed["take"])
        if resumed is None or (take := next(takes, None)) is None:
            return None
        if not any(each.is_on and each.rig == self.rig for each in take.performers):
            take_list.switch_on(take, view_layer)
        evaluate_at(scene, resumed["frame"])
        return HostedPlay(self.rig, self._header.seed, PlayOptions(runs_on=True), roll_in=0.0)

    def run(self, scene: Scene, view_layer: ViewLayer, progress: Progress) -> Baked:
        """Replay it all, and bake that as a new take."""
        frame, subframe = scene.frame_current, scene.frame_subframe
        try:
            with self._resumed_play(scene, view_layer) or self.new_play(scene, None) as play:
                self._input.skip(play.resumed_ticks)
                if play.resumed_ticks:
                    self._frame_start = round(play.recording.first_frame)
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
        stored = takes_of(scene).all[-1]
        stored.is_from_directions = self._is_from_directions
        if self._kept is not None:
            first, last = self._kept[0], min(self._kept[1], baked.frame_end)
            if first < last:
                take_list.trim(stored, first, last)
        if self._layers is not None:
            baked.warnings.extend(self._layers.add_to(stored))
            view_layer.update()
        return baked
