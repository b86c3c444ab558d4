"""Reads every solid mesh of a scene once, hidden ones too, and sees which change with time."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from bpy.types import Object, Scene, ViewLayer
from mathutils import Matrix

from ...physics.collision import Mesh
from ..timeline import Timeline
from .limits import InstanceList
from .mesh_instances import ColliderSpec, MeshKey, MeshUse, read_mesh
from .motion import FrameChanges, holds_still
from .proxies import ProxyBuilder, ProxyScene
from .rules import CollisionRules, objects_by_uid
from .scatter import ScatterAnalysis
from .visibility import Visibility, objects_of

_PROBE_FRAMES = 0.25  # How far the frame is moved to see what changes.


class SceneScan:
    """Holds Blender's objects, so it must not outlive the call that makes it."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, rules: CollisionRules) -> None:
        """The view layer must be evaluated."""
        self.scene, self.view_layer, self.rules = scene, view_layer, rules
        self.objects = objects_by_uid()
        self.in_scene = objects_of(scene)
        self.visibility = Visibility(scene, view_layer)
        self.scatter = ScatterAnalysis(rules)
        self.matrices: dict[tuple[ColliderSpec, Mesh], list[Matrix]] = defaultdict(list)
        """Where each mesh stands."""
        self._depsgraph: Any = view_layer.depsgraph
        self._mesh_names: dict[Mesh, str] = {}
        self._proxies: ProxyScene | None = None
        self._proxied = {
            obj.session_uid: obj
            for obj in self.in_scene
            if self.needs_proxy(obj)
            if rules.setting_of(obj) == "SOLID" or self.visibility.is_visible(obj)
        }

    def close(self) -> None:
        if self._proxies:
            self._proxies.remove()

    def needs_proxy(self, obj: Object) -> bool:
        """Whether the view layer does not evaluate the object as it collides."""
        setting = self.rules.setting_of(obj)
        if setting == "SOLID" and not self.visibility.is_visible(obj):
            return True
        return setting != "IGNORE" and self.scatter.needs_proxy(obj)

    def read(self, progress: Callable[[float], None]) -> None:
        found = InstanceList()
        found.extend(self._depsgraph, self._spec_in_view_layer)
        if self._proxied:
            self._list_proxies(found)
        found.check(self.view_layer, self.rules)
        total, done = sum(found.triangles.values()), 0
        meshes: dict[MeshKey, Mesh] = {}
        for instance in found.instances:
            key = instance.mesh_key
            if key not in meshes:
                meshes[key] = read_mesh(instance)
                self._mesh_names[meshes[key]] = instance.data.name
                done += found.triangles[key]
                progress(done / total)
            self.matrices[instance.spec, meshes[key]].append(instance.matrix)

    def count_uses(self, is_wanted: Callable[[ColliderSpec], bool]) -> Counter[MeshUse]:
        uses: Counter[MeshUse] = Counter()
        for (spec, mesh), matrices in self.matrices.items():
            if is_wanted(spec):
                uses[MeshUse(spec, self._mesh_names[mesh], len(mesh.triangles))] += len(matrices)
        return uses

    def find_changes(self, timeline: Timeline) -> FrameChanges:
        """It moves the frame a little, and the caller puts that back."""
        changes = FrameChanges()
        animated = (item for item in self.objects.items() if item[1].animation_data)
        before = {uid: obj.matrix_world.copy() for uid, obj in animated}
        frame = self.scene.frame_float + _PROBE_FRAMES
        changes.watch(lambda: timeline.evaluate(frame), lambda obj: obj.session_uid)
        replaced = self._proxies.replaced if self._proxies else set()
        if proxies := self._proxies:
            # Where there is a proxy, the original's shape says nothing about what collides.
            changes.deforming -= replaced
            changes.emitting -= replaced
            proxies.watch(changes, frame)
            changes.moving |= {
                uid for uid, body in proxies.bodies.items() if body in changes.moving
            }
        plain = (e for e in changes.moving if not self.objects[e].is_instancer or e in replaced)
        changes.moving -= {uid for uid in plain if holds_still(self.objects[uid], before)}
        if changes.deforming:
            changes.still_grounds = self._still_grounds(changes.deforming, frame)
        return changes

    def _still_grounds(self, deforming: set[int], frame: float) -> set[int]:
        """Blender reports new geometry for a ground even if only its grass sways."""
        shown = deforming & {spec.source for spec, _ in self.matrices if not spec.is_scattered}
        scattering = (uid for uid in shown if self.scatter.has_node_scatter(self.objects[uid]))
        grounds = {uid for uid in scattering if not self.scatter.realizes(self.objects[uid])}
        changes = FrameChanges()
        if grounds:
            with ProxyScene(self.scene) as proxies:
                builder = ProxyBuilder(proxies, self.scatter)
                for uid in grounds:
                    builder.add_without_instances(self.objects[uid])
                proxies.evaluate()
                proxies.watch(changes, frame + _PROBE_FRAMES)
        return grounds - changes.deforming

    def _spec_in_view_layer(self, owner: Object, source: Object) -> ColliderSpec | None:
        is_hidden = self.visibility.has_closed_eye and not self.visibility.is_visible(owner)
        has_proxy = owner.session_uid in self._proxied
        return None if is_hidden or has_proxy else self.rules.spec_of(owner, source)

    def _list_proxies(self, found: InstanceList) -> None:
        proxies = self._proxies = ProxyScene(self.scene)
        builder = ProxyBuilder(proxies, self.scatter)
        for obj in sorted(self._proxied.values(), key=lambda obj: obj.name_full):
            builder.add(obj)

        def spec_of(owner: int, source: int) -> ColliderSpec | None:
            return self.rules.spec_of(self.objects[owner], self.objects[source])

        if depsgraph := proxies.evaluate():
            found.extend(depsgraph, proxies.lookup(spec_of))
        found.instances = proxies.with_physics(found.instances, self._depsgraph)
