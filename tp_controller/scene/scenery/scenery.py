"""A scene's colliders for the length of one play."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...sim.collision import Mask, Mesh, World
from ...sim.vectors import Vec3
from .following import Following
from .geometry import Piece, Role, as_array, list_pieces
from .movers import Movers
from .properties import runs_timeline, start_of
from .rules import Rules
from .stage import Stage, find, remove_leftovers
from .starts import Start, spawn_points
from .survey import Survey
from .timeline import Timeline


class Scenery:
    def __init__(
        self,
        scene: Scene,
        view_layer: ViewLayer,
        excluded: Iterable[Object],
        size: float,
        progress: Callable[[float], None] | None = None,
        passable: Iterable[Object] = (),
    ) -> None:
        """`excluded` are the characters; all that they wear or carry is left out with them.

        `passable` objects are left out by themselves.
        """
        report = progress or (lambda share: None)
        remove_leftovers()
        self.world = World(size)
        self._rules = Rules(scene, excluded, passable)
        self._start = start_of(scene)
        self._cursor: Any = scene.cursor.location[:]
        self._timeline: Timeline | None = None
        self._stage: Stage | None = None
        self._movers: Movers | None = None
        self._warnings: list[str] = []
        self._roles: dict[tuple[int, int], Role | None] = {}
        try:
            self._read(scene, view_layer, report)
            self._spawns = spawn_points(scene, self.world, self._rules.characters)
            if self._start == "SPAWN" and not self._spawns:
                self._warnings.append(
                    "No object is marked as a Spawn Point, so play starts where the character is."
                )
            report(1.0)
        except BaseException:
            self.close()
            raise

    @property
    def warnings(self) -> list[str]:
        return [*self._warnings, *self._following.warnings, *self.world.warnings]

    def starts(self, feet: Vec3, heading: float) -> list[Start]:
        """Where play begins, then the other places that the respawn key cycles through."""
        if self._start == "SPAWN" and self._spawns:
            return list(self._spawns)
        return [(self._cursor if self._start == "CURSOR" else feet, heading), *self._spawns]

    def advance(self) -> None:
        """Moves the timeline and the moving colliders on by one tick."""
        if self._timeline:
            frame, jumped = self._timeline.advance()
            if self._movers:
                self._movers.update(self._moving_pieces(frame), jumped)

    def show(self, share: float) -> bool:
        """Sets the frame to `share` of the way from the previous tick to the latest.

        That evaluates the scene, so pose the characters first. False if the timeline stands still.
        """
        return self._timeline is not None and self._timeline.show(share)

    def close(self) -> None:
        """Leaves the file as it was found. Further calls do nothing."""
        stage, timeline = self._stage, self._timeline
        self._stage = self._timeline = self._movers = None
        if stage:
            stage.remove()
        if timeline:
            timeline.put_back()

    def _read(self, scene: Scene, view_layer: ViewLayer, progress: Callable[[float], None]) -> None:
        survey = Survey(scene, view_layer, self._rules)
        timeline = self._timeline = Timeline(scene, view_layer)
        try:
            survey.read(progress)
            motion = survey.find_motion(timeline) if runs_timeline(scene) else None
        finally:
            survey.close()
        following = self._following = Following(survey, motion)
        still: dict[tuple[Mesh, Mask], tuple[list[Any], list[str]]] = defaultdict(lambda: ([], []))
        for (role, mesh), placed in survey.placed.items():
            if not following.includes(role.owner, role.source):
                matrices, labels = still[mesh, role.mask]
                matrices += placed
                labels += [role.label] * len(placed)
        for (mesh, mask), (matrices, labels) in still.items():
            self.world.add(mesh, as_array(matrices), mask, labels)
        if following.owners:
            self._stage = Stage(scene)
            following.fill(self._stage, survey)
            self._movers = Movers(self.world, following.deforming)
            if timeline.origin != scene.frame_float:
                timeline.evaluate(timeline.origin)
            self._movers.update(self._moving_pieces(timeline.origin), jumped=True)
        timeline.put_back()
        if not runs_timeline(scene):
            self._timeline = None

    def _moving_pieces(self, frame: float) -> Iterator[Piece]:
        if self._stage and (depsgraph := self._stage.evaluate(frame)):
            yield from list_pieces(depsgraph, self._cast)
        if self._following.in_own_scene and self._timeline and self._timeline.scene:
            self._timeline.evaluate(frame)
            yield from list_pieces(self._timeline.view_layer.depsgraph, self._cast)

    def _cast(self, owner: Object, source: Object) -> Role | None:
        key = (owner.session_uid, source.session_uid)
        if key not in self._roles and self._stage:
            real = self._stage.real_uid(owner), self._stage.real_uid(source)
            if real != key:
                owner, source = (find(bpy.data.objects, uid) for uid in real)
            follow = owner and source and self._following.includes(*real)
            self._roles[key] = self._rules.cast(owner, source) if follow else None
        return self._roles[key]
