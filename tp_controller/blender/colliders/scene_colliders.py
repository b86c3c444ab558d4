"""A scene's colliders for the length of one play."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from typing import Any

from bpy.types import Object, Scene, ViewLayer
from mathutils import Matrix

from ...errors import WarningText
from ...maths.vectors import Start, Vec3
from ...physics.collision import Mask, Mesh, World
from ..garbage import gc_paused
from ..timeline import Timeline
from .mesh_instances import as_array
from .moving_colliders import MovingColliders
from .moving_set import MovingSet
from .properties import runs_timeline, start_of
from .proxies import ProxyScene
from .rules import CollisionRules
from .scan import SceneScan
from .starts import spawn_points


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
        report = progress or (lambda fraction: None)
        self.world = World(size)
        self._start = start_of(scene)
        self._cursor: Any = scene.cursor.location[:]
        self._timeline: Timeline | None = None
        self._moving: MovingColliders | None = None
        rules = CollisionRules(scene, excluded, passable)
        self._moving_set = MovingSet(view_layer, rules)
        self._cleanup = ExitStack()
        try:
            with gc_paused():
                view_layer.update()
                self._read(SceneScan(scene, view_layer, rules), report)
            self._spawns = spawn_points(scene, self.world, rules.characters)
            report(1.0)
        except BaseException:
            self.close()
            raise

    @property
    def warnings(self) -> list[str]:
        no_spawn = WarningText(
            "No object is marked as a Spawn Point, so play starts where the character is.",
            "No spawn point",
        )
        own = [no_spawn] if self._start == "SPAWN" and not self._spawns else []
        return [*own, *self._moving_set.warnings, *self.world.warnings]

    def starts(self, feet: Vec3, heading: float) -> list[Start]:
        """Where play begins, then the other places that the respawn key cycles through."""
        if self._start == "SPAWN" and self._spawns:
            return list(self._spawns)
        return [(self._cursor if self._start == "CURSOR" else feet, heading), *self._spawns]

    def advance(self) -> None:
        """Moves the timeline and the moving colliders on by one tick."""
        if self._timeline:
            frame, jumped = self._timeline.advance()
            if self._moving:
                self._moving.update(frame, jumped)

    def show(self, alpha: float) -> bool:
        """Sets the frame to `alpha` of the way from the previous tick to the latest.

        That evaluates the scene, so pose the characters first. False if the timeline stands still.
        """
        return self._timeline is not None and self._timeline.show(alpha)

    def close(self) -> None:
        """Leaves the file as it was found. Further calls do nothing."""
        self._timeline = self._moving = None
        self._cleanup.close()

    def _read(self, scan: SceneScan, progress: Callable[[float], None]) -> None:
        scene = scan.scene
        if not runs_timeline(scene):
            with closing(scan):
                scan.read(progress)
            self._add_static(scan)
            return
        timeline = self._timeline = Timeline(scene, scan.view_layer)
        self._cleanup.callback(timeline.put_back)
        with closing(scan):
            scan.read(progress)
            changes = scan.find_changes(timeline)
        self._moving_set.choose(scan, changes)
        self._add_static(scan)
        if self._moving_set.owners:
            proxies = self._cleanup.enter_context(ProxyScene(scene))
            self._moving = MovingColliders(self.world, self._moving_set, scan, proxies, timeline)
            if timeline.origin != scene.frame_float:
                timeline.evaluate(timeline.origin)
            self._moving.update(timeline.origin, jumped=True)
        timeline.put_back()

    def _add_static(self, scan: SceneScan) -> None:
        groups: dict[tuple[Mesh, Mask], tuple[list[Matrix], list[str]]]
        groups = defaultdict(lambda: ([], []))
        for (spec, mesh), placed in scan.matrices.items():
            if not (self._moving_set.owners and self._moving_set.includes(spec)):
                matrices, labels = groups[mesh, spec.mask]
                matrices += placed
                labels += [spec.label] * len(placed)
        for (mesh, mask), (matrices, labels) in groups.items():
            self.world.add(mesh, as_array(matrices), mask, labels)
