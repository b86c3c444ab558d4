"""Evaluates the moving set on each tick, in a temporary scene where that gives the same result."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Object

from ...physics.collision import World
from ..handles import find
from ..timeline import Timeline
from .kinematic_bodies import KinematicBodies
from .mesh_instances import ColliderSpec, MeshInstance, all_meshes, count_uses, uninstanced_meshes
from .motion import has_context_drivers, may_instance, needs_users_scene
from .moving_set import MovingSet
from .proxies import ProxyBuilder, ProxyScene
from .rules import objects_by_uid
from .scan import SceneScan
from .scatter import ScatterAnalysis


class MovingColliders:
    def __init__(
        self,
        world: World,
        moving: MovingSet,
        scan: SceneScan,
        proxies: ProxyScene,
        timeline: Timeline,
    ) -> None:
        """It fills `proxies`, which the caller removes."""
        self._moving, self._proxies, self._timeline = moving, proxies, timeline
        self._rules = scan.rules
        self._bodies = KinematicBodies(world, moving.deforms)
        self._specs: dict[tuple[int, int], ColliderSpec | None] = {}
        self._in_users_scene: set[int] = set()
        """The owners that are read from the user's scene, and not from `proxies`."""
        self._instancers: set[int] = set()
        """Those of them that need Blender's list of instances."""
        self._evaluates_users_scene = has_context_drivers()
        self._fill(scan)
        if not self._evaluates_users_scene and needs_users_scene(proxies.evaluate()):
            self._evaluates_users_scene = True
            proxies.drop(moving.owners)
            self._fill(scan)

    def update(self, frame: float, jumped: bool) -> None:
        instances = self._evaluate(frame)
        if self._moving.is_past_a_limit(instances):
            self._narrow(self._moving.tighten(count_uses(instances)))
            self._bodies.release_all_but(self._moving.includes)
            instances = self._evaluate(frame)
        self._bodies.update(instances, jumped)

    def _evaluate(self, frame: float) -> list[MeshInstance]:
        moving, timeline = self._moving, self._timeline
        if not moving.owners:
            return []
        found = self._proxies.meshes(self._spec_of, frame)
        if self._evaluates_users_scene and timeline.evaluate(frame):
            depsgraph = timeline.view_layer.depsgraph
            # The list of instances has every blade of grass in it, ignored or not.
            meshes_of = all_meshes if self._instancers else uninstanced_meshes
            found = self._proxies.with_physics(found, depsgraph)
            found += meshes_of(depsgraph, self._spec_in_users_scene)
        return [e for e in found if moving.includes(e.spec)] if moving.without_instances else found

    def _fill(self, scan: SceneScan) -> None:
        for uid in self._moving.owners if self._evaluates_users_scene else ():
            obj = scan.objects[uid]
            if not scan.needs_proxy(obj):
                self._in_users_scene.add(uid)
                may_have_instances = obj.type != "MESH" or may_instance(obj)
                if may_have_instances and uid not in self._moving.without_instances:
                    self._instancers.add(uid)
        self._add(self._moving.owners, scan.objects, scan.scatter)

    def _narrow(self, owners: set[int]) -> None:
        """Stops evaluating what is no longer followed of these."""
        self._specs.clear()
        self._instancers &= self._moving.owners.keys() - self._moving.without_instances
        if self._proxies.scene is not None:  # The user may have deleted it, or any object.
            self._proxies.drop(owners)
            objects = objects_by_uid()
            kept = owners & self._moving.owners.keys() & objects.keys()
            self._add(kept, objects, ScatterAnalysis(self._rules))

    def _add(
        self, owners: Iterable[int], objects: dict[int, Any], scatter: ScatterAnalysis
    ) -> None:
        builder = ProxyBuilder(self._proxies, scatter)
        for uid in (each for each in owners if each not in self._in_users_scene):
            obj, sources = objects[uid], self._moving.owners[uid]
            if uid in self._moving.without_instances:
                builder.add_without_instances(obj)
            elif sources is None:
                builder.add(obj)
            else:
                builder.add_members(obj, [objects[e] for e in sorted(sources & objects.keys())])

    def _spec_in_users_scene(self, owner: Object, source: Object) -> ColliderSpec | None:
        uid = owner.session_uid
        return self._spec_of(uid, source.session_uid) if uid in self._in_users_scene else None

    def _spec_of(self, owner: int, source: int) -> ColliderSpec | None:
        if (owner, source) not in self._specs:
            spec = None
            if owner in self._moving.owners:
                objects = [find(bpy.data.objects, uid) for uid in (owner, source)]
                spec = self._rules.spec_of(*objects) if all(objects) else None
            self._specs[owner, source] = spec if spec and self._moving.includes(spec) else None
        return self._specs[owner, source]
