"""A scene's colliders for the length of one play."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ...maths.vectors import Vec3
from ...physics.collision import Mask, Mesh, World
from ..garbage import gc_paused
from ..timeline import Timeline
from .census import usages
from .culprits import Culprits
from .following import Following
from .geometry import as_array
from .kinematic_bodies import KinematicBodies
from .properties import runs_timeline, start_of
from .proxy_scene import ProxyScene
from .rules import Rules
from .starts import Start, spawn_points
from .survey import Survey
from .tracking import Tracking


class SceneColliders:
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
        self.world = World(size)
        self._rules = Rules(scene, excluded, passable)
        self._start = start_of(scene)
        self._cursor: Any = scene.cursor.location[:]
        self._timeline: Timeline | None = None
        self._stage: ProxyScene | None = None
        self._tracking: Tracking | None = None
        self._movers: KinematicBodies | None = None
        self._warnings: list[str] = []
        try:
            with gc_paused():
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
            self._move(*self._timeline.advance())

    def show(self, share: float) -> bool:
        """Sets the frame to `share` of the way from the previous tick to the latest.

        That evaluates the scene, so pose the characters first. False if the timeline stands still.
        """
        return self._timeline is not None and self._timeline.show(share)

    def close(self) -> None:
        """Leaves the file as it was found. Further calls do nothing."""
        stage, timeline = self._stage, self._timeline
        self._stage = self._timeline = self._tracking = self._movers = None
        if stage:
            stage.remove()
        if timeline:
            timeline.put_back()

    def _read(self, scene: Scene, view_layer: ViewLayer, progress: Callable[[float], None]) -> None:
        survey = Survey(scene, view_layer, self._rules)
        timeline = self._timeline = Timeline(scene, view_layer)
        rules = self._rules

        def culprits() -> Culprits:
            return Culprits(timeline.scene, timeline.view_layer, rules)

        try:
            survey.read(progress, culprits)
            motion = survey.find_motion(timeline) if runs_timeline(scene) else None
        finally:
            survey.close()
        following = self._following = Following(survey, motion, culprits)
        still: dict[tuple[Mesh, Mask], tuple[list[Any], list[str]]] = defaultdict(lambda: ([], []))
        for (role, mesh), placed in survey.placed.items():
            if not (following.owners and following.includes(role)):
                matrices, labels = still[mesh, role.mask]
                matrices += placed
                labels += [role.label] * len(placed)
        for (mesh, mask), (matrices, labels) in still.items():
            self.world.add(mesh, as_array(matrices), mask, labels)
        if following.owners:
            self._stage = ProxyScene(scene)
            self._tracking = Tracking(self._stage, survey, following, timeline)
            self._movers = KinematicBodies(self.world, following.deforms)
            if timeline.origin != scene.frame_float:
                timeline.evaluate(timeline.origin)
            self._move(timeline.origin, jumped=True)
        timeline.put_back()
        if not runs_timeline(scene):
            self._timeline = None

    def _move(self, frame: float, jumped: bool) -> None:
        if not (self._tracking and self._movers):
            return
        following, pieces = self._following, self._tracking.pieces(frame)
        if following.is_past_a_limit(pieces):
            self._tracking.drop(following.tighten(usages(pieces)))
            self._movers.let_go(following.includes)
            pieces = self._tracking.pieces(frame)
        self._movers.update(pieces, jumped)
