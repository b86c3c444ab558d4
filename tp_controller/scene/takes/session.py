"""A play that keeps a take of itself, and that sees through the takes baked before it."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ...sim.camera import Camera, CameraPose
from ...sim.command import TICK_RATE, Command
from ...sim.game import Entrant, Start
from ...sim.snapshot import Snapshot
from ..leftovers import remove_leftovers
from ..properties import Edits
from ..session import Progress, Session
from . import inputs, shelf
from .costume import Build
from .inputs import MOST_TICKS, Header, Inputs
from .take import Take, rate_of

LAST_FRAME = 1_048_574
"""Blender's timeline ends here."""


@dataclass(frozen=True)
class Plan:
    """How a recording or a replay differs from plain play."""

    runs_on: bool = False
    """The timeline runs, and goes on past the scene's end."""
    starts: Mapping[str, Start] = field(default_factory=dict)
    is_steered: bool = False
    """A camera of its own films, so that turning it does not change where the input leads."""


class RecordedSession(Session):
    def __init__(
        self,
        part: Object,
        scene: Scene,
        view_layer: ViewLayer,
        seed: int,
        progress: Progress | None,
        plan: Plan,
    ) -> None:
        self._plan = plan
        self._builds: list[Build] = []
        self._shown_at: list[Start | None] = []
        self._starts: list[Start] = []
        self._filming: Camera | None = None
        self._steering = Command()
        super().__init__(part, scene, view_layer, seed, progress)

    def _open(self, part: Object, scene: Scene, view_layer: ViewLayer, progress: Progress) -> None:
        remove_leftovers()
        self._cleanup.callback(remove_leftovers)
        frame, plan = scene.frame_current + scene.frame_subframe, self._plan
        with ExitStack() as lent:
            if plan.runs_on:
                _open_the_end(scene, lent)
            super()._open(part, scene, view_layer, progress)
        if plan.is_steered:
            looks = self.game.latest._presentation.player
            self._filming = Camera(self._scenery.world)
            self._filming.reset(self.tuning, looks.feet, looks.heading)
        self._settings = [asdict(puppet.tuning) for puppet in self.puppets]
        names = [puppet.rig.name for puppet in self.puppets]
        header = Header(self.seed, frame, plan.runs_on, names, self._starts, self._settings)
        self.inputs = Inputs(header)
        self.take = Take(self.inputs, self._builds, rate_of(scene))
        self.take._add(self.game, self.puppets)

    def _add_puppet(self, rig: Object, holder: Object | None) -> None:
        scene, layer = self._scene.get(), self.view_layer
        if self.puppets and shelf.is_in_anothers_take(scene, rig, self.puppets[0].rig):
            return
        layer.update()
        self._shown_at.append(shelf.shown_at(scene, rig))
        self._cleanup.enter_context(shelf.lifted(scene, layer, rig))
        build = Build(rig, holder)
        super()._add_puppet(rig, holder)
        build.measure(self.puppets[-1])
        self._builds.append(build)

    def _entrant(self, index: int, starts: list[Start]) -> Entrant:
        puppet = self.puppets[index]
        shown_at = self._shown_at[index] if starts[0] == puppet.start else None
        first = self._plan.starts.get(puppet.rig.name) or shown_at or starts[0]
        self._starts.append(first)
        return super()._entrant(index, [first, *starts[1:]])

    def step(self, command: Command) -> Snapshot:
        if self.take._is_full:
            note = f"Only the first {self.take.seconds / 60:.0f} minutes of this play are kept."
            self.warnings += [] if note in self.warnings else [note]
            return super().step(command)
        self._note_edits()
        kept = len(self.inputs)
        try:
            # Before the tick, because a listener may do damage during it, which is for the next.
            if self._filming:
                self.inputs.add(inputs.STEER, self._steering)
            self.inputs.add(inputs.TICK, command)
            super().step(command)
            if self._filming:
                self._film_with(self._filming)
            self.take._add(self.game, self.puppets)
        except BaseException:
            self.inputs.cut_to(kept)
            raise
        return self.game.latest

    def steer(self, command: Command) -> None:
        """Turn the filming camera on the next tick."""
        self._steering = Command(look=command.look, zoom=command.zoom)

    def look(self, command: Command) -> CameraPose:
        return self.turn(command, inputs.AIM if self._filming else inputs.LOOK)

    def turn(self, command: Command, kind: int) -> CameraPose:
        """Turn a camera without a tick: the filming one, or the one that `move` is relative to."""
        game = self.game
        own, before = game.camera, (game.previous, game.latest)
        if kind == inputs.AIM and self._filming:
            game.camera = self._filming
        is_moved = super().look(command) != before[1]._presentation.camera
        game.camera = own
        if is_moved and not self.take._is_full:
            self.inputs.add(kind, command)
        if kind == inputs.LOOK and self._filming:
            game.previous, game.latest = before
        pose = game.latest._presentation.camera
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
        was, self._settings = self._settings, [asdict(each.tuning) for each in self.puppets]
        changes = [
            {name: value for name, value in new.items() if value != old[name]}
            for old, new in zip(was, self._settings, strict=True)
        ]
        if any(changes):
            self.inputs.add_edit(changes)

    def _film_with(self, camera: Camera) -> None:
        game, steering, self._steering = self.game, self._steering, Command()
        shown = game.latest._presentation
        if shown.cut:
            pose = camera.reset(self.tuning, shown.player.feet, shown.player.heading)
        else:
            camera.turn(self.tuning, steering.look, steering.zoom)
            own, game.camera = game.camera, camera
            pose = game._follow(shown.player)
            game.camera = own
        game.latest = replace(game.latest, _presentation=shown._replace(camera=pose))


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
