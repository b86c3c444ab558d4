"""A play that keeps a take of itself, and that sees through the takes baked before it."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict, dataclass, field
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ..blender.frames import LAST_FRAME, rate_of
from ..blender.properties import Edits
from ..game.cameras import CameraPose
from ..game.command import Command
from ..game.game import CharacterSpec, Start
from ..game.snapshot import Snapshot
from ..rig.clips.tracks import CurveDigests
from ..takes import inputs
from ..takes.inputs import MOST_TICKS, Header, Inputs
from ..takes.migration import upgrade_all
from ..takes.rig_snapshot import RecordedRig
from ..takes.take import Take
from ..takes.take_start import shown_at
from ..tick import TICK_RATE
from .leftovers import remove_leftovers
from .session import Progress, Session


@dataclass(frozen=True)
class PlayOptions:
    """How a recording or a replay differs from plain play."""

    runs_on: bool = False
    """The timeline runs, and goes on past the scene's end."""
    starts: Mapping[str, Start] = field(default_factory=dict)
    is_steered: bool = False
    """The camera is turned by `steer`, and not by the look in each tick's Command."""


class RecordedSession(Session):
    def __init__(
        self,
        part: Object,
        scene: Scene,
        view_layer: ViewLayer,
        seed: int,
        progress: Progress | None,
        plan: PlayOptions,
    ) -> None:
        self._plan = plan
        self._builds: list[RecordedRig] = []
        self._shown_at: list[Start | None] = []
        self._starts: list[Start] = []
        self._steering = Command() if plan.is_steered else None
        self.view_heading: float | None = None
        """What the next tick's `move` is relative to, in a replay."""
        super().__init__(part, scene, view_layer, seed, progress)

    def _open(self, part: Object, scene: Scene, view_layer: ViewLayer, progress: Progress) -> None:
        remove_leftovers()
        self._cleanup.callback(remove_leftovers)
        upgrade_all()
        plan = self._plan
        with ExitStack() as lent:
            if plan.runs_on:
                _open_the_end(scene, lent)
            super()._open(part, scene, view_layer, progress)
        self._settings = [asdict(instance.tuning) for instance in self.instances]
        names = [instance.rig.name for instance in self.instances]
        header = Header(
            self.seed, self.first_frame, plan.runs_on, names, self._starts, self._settings
        )
        self.inputs = Inputs(header)
        self.take = Take(self.inputs, self._builds, rate_of(scene))
        self.take._add(self.game, self.instances)

    def _as_before_takes(self, rigs: list[Object]) -> AbstractContextManager[None]:
        self._shown_at = [shown_at(rig) for rig in rigs]
        return super()._as_before_takes(rigs)

    def _add_instance(self, rig: Object, holder: Object | None, digests: CurveDigests) -> None:
        build = RecordedRig(rig, holder)
        super()._add_instance(rig, holder, digests)
        build.measure(self.instances[-1])
        self._builds.append(build)

    def _spec(self, index: int, starts: list[Start]) -> CharacterSpec:
        instance = self.instances[index]
        shown = self._shown_at[index] if starts[0] == instance.start else None
        first = self._plan.starts.get(instance.rig.name) or shown or starts[0]
        self._starts.append(first)
        return super()._spec(index, [first, *starts[1:]])

    def step(self, command: Command) -> Snapshot:
        if self.take._is_full:
            note = f"Only the first {self.take.seconds / 60:.0f} minutes of this play are kept."
            self.warnings += [] if note in self.warnings else [note]
            return super().step(command)
        self._note_edits()
        kept, steering = len(self.inputs), self._steering
        self._steering = steering and Command()
        try:
            # Before the tick, because a listener may do damage during it, which is for the next.
            if steering is not None:
                self.inputs.add(inputs.STEER, steering)
            entry = len(self.inputs)
            self.inputs.add(inputs.TICK, command)
            self._tick(command, self.view_heading, steering)
            self.inputs.set_view_heading(entry, self.game.player.view_heading)
            self.take._add(self.game, self.instances)
        except BaseException:
            self.inputs.cut_to(kept)
            raise
        return self.game.latest

    def steer(self, command: Command) -> None:
        """Turn the camera on the next tick."""
        self._steering = Command(look=command.look, zoom=command.zoom)

    def look(self, command: Command) -> CameraPose:
        before = self.game.latest._presentation.camera
        pose = super().look(command)
        if pose != before and not self.take._is_full:
            self.inputs.add(inputs.AIM if self._plan.is_steered else inputs.LOOK, command)
        if not self.take.seconds:  # As in a countdown: the take begins with this view.
            self.take._camera.restart(pose)
        return pose

    def damage(self, amount: float) -> None:
        self.game.player.damage(amount)
        if not self.take._is_full:
            self.inputs.add_damage(amount)

    def _note_edits(self) -> None:
        if self._edits == (Edits.settings, Edits.clips):
            return
        self._follow_edits()
        was, self._settings = self._settings, [asdict(each.tuning) for each in self.instances]
        changes = [
            {name: value for name, value in new.items() if value != old[name]}
            for old, new in zip(was, self._settings, strict=True)
        ]
        if any(changes):
            self.inputs.add_edit(changes)


def _open_the_end(scene: Any, lent: ExitStack) -> None:
    """Play reads the scene's range once, as it starts."""
    longest = round(MOST_TICKS * rate_of(scene) / TICK_RATE) + 1
    changes = {
        "use_preview_range": False,
        "tp_controller_run_timeline": True,
        "frame_end": min(max(scene.frame_end, scene.frame_current + longest), LAST_FRAME),
    }
    for name, value in changes.items():
        if (old := getattr(scene, name)) != value:
            lent.callback(setattr, scene, name, old)
            setattr(scene, name, value)
