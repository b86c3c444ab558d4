"""Proxies: copies of objects that evaluate to just what collides.

A hidden solid's proxy is shown, and a ground's proxy lacks its ignored grass.
"""

from collections.abc import Callable, Container
from typing import Any

import bpy
from bpy.types import Collection, Depsgraph, Object
from mathutils import Matrix

from ..temp_scene import TempScene
from .mesh_instances import ColliderSpec, MeshInstance, SpecLookup, all_meshes
from .motion import FrameChanges, simulated_carrier_of
from .node_scatter import NodeScatter
from .pruning import PrunedTree
from .scatter import ScatterAnalysis

_SpecByUids = Callable[[int, int], ColliderSpec | None]


class ProxyScene(TempScene):
    """A temporary scene of colliders, which answers in the session ids of the user's objects."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.bodies: dict[int, int] = {}
        """For each object that is a simulated rigid body or hangs on one, that body."""
        self.only_instanced: dict[int, int] = {}
        """Proxies that are here only for a parent to instance, each with that parent's original."""
        self.faceless: set[int] = set()
        """Proxies whose own faces do not collide."""
        self._originals: dict[int, int] = {}
        scene: Any = self.scene
        for name, value in model.items():  # Drivers may read these from the active scene.
            if name not in scene and (isinstance(value, int | float) or hasattr(value, "to_list")):
                scene[name] = value
        scene.frame_end, scene.frame_start = model.frame_end, model.frame_start
        scene.gravity, scene.camera = model.gravity, model.camera

    @property
    def replaced(self) -> set[int]:
        """The user's objects that have a proxy."""
        return set(self._originals.values())

    def copy(self, obj: Object) -> Any:
        """A copy shares its mesh, parent and animation, and can be changed without harm."""
        copy: Any = self.own(obj.copy(), obj.name)
        if copy.rigid_body or copy.rigid_body_constraint:  # Blender has put it in the user's world.
            for collection in copy.users_collection:
                collection.objects.unlink(copy)
        _keep_off_disk(copy)
        self._originals[copy.session_uid] = obj.session_uid
        return copy

    def drop(self, owners: Container[int]) -> None:
        """Unlinks these of the user's objects or their proxies, and what is here only for them."""
        for obj in list(self.scene.collection.objects):
            if self.only_instanced.get(obj.session_uid, self._original_uid(obj)) in owners:
                self.unlink(obj)
        self.bodies = {uid: body for uid, body in self.bodies.items() if uid not in owners}

    def lookup(self, spec_of: _SpecByUids) -> SpecLookup:
        def spec_of_originals(owner: Object, source: Object) -> ColliderSpec | None:
            if owner.session_uid in self.only_instanced or source.session_uid in self.faceless:
                return None
            return spec_of(self._original_uid(owner), self._original_uid(source))

        return spec_of_originals

    def meshes(self, spec_of: _SpecByUids, frame: float | None = None) -> list[MeshInstance]:
        """Evaluates the scene. There are none if somebody has deleted it."""
        depsgraph = self.evaluate(frame)
        return all_meshes(depsgraph, self.lookup(spec_of)) if depsgraph else []

    def watch(self, changes: FrameChanges, frame: float) -> None:
        """Notes what going to a frame changes. An object with a proxy is judged by that."""
        replaced = self.replaced
        changes.watch(
            lambda: self.evaluate(frame),
            lambda obj: None if obj.session_uid in replaced else self._original_uid(obj),
        )

    def with_physics(self, found: list[MeshInstance], depsgraph: Depsgraph) -> list[MeshInstance]:
        """Moves instances with their rigid bodies, which only the user's scene simulates.

        `depsgraph` is that scene's, at the same frame as this one.
        """
        if not (found and self.bodies):
            return found
        at_rest, simulated = map(self._body_matrices, (self.view_layer.depsgraph, depsgraph))
        shifts = {e: simulated[e] @ at_rest[e].inverted_safe() for e in at_rest & simulated.keys()}
        return [
            each._replace(matrix=shifts[body] @ each.matrix)
            if (body := self.bodies.get(each.spec.owner)) in shifts
            else each
            for each in found
        ]

    def _body_matrices(self, depsgraph: Any) -> dict[int, Matrix]:
        objects: list[Any] = [each for each in depsgraph.ids if isinstance(each, Object)]
        pairs = ((self._original_uid(each.original), each) for each in objects)
        wanted = set(self.bodies.values())
        return {uid: obj.matrix_world.copy() for uid, obj in pairs if uid in wanted}

    def _original_uid(self, obj: Object) -> int:
        return self._originals.get(obj.session_uid, obj.session_uid)


def _keep_off_disk(copy: Any) -> None:
    """A copy is not baked, so it would simulate again, over the files of the user's bake."""
    holders = [*copy.particle_systems, *copy.modifiers]
    for modifier in copy.modifiers:
        if canvas := getattr(modifier, "canvas_settings", None):
            holders += canvas.canvas_surfaces
    for cache in filter(None, (getattr(each, "point_cache", None) for each in holders)):
        # Assigning the property would delete those files; writing in bulk does not.
        cache.point_caches.foreach_set("use_disk_cache", [False] * len(cache.point_caches))


class ProxyBuilder:
    """Fills a scene. Holds Blender's objects, so it must not outlive the call that makes it."""

    def __init__(self, scene: ProxyScene, scatter: ScatterAnalysis) -> None:
        self._scene, self._scatter, self._rules = scene, scatter, scatter.rules
        self._made: dict[Any, Any] = {}
        self._trees: dict[NodeScatter, PrunedTree] = {}

    def add(self, obj: Any) -> None:
        """Adds the object itself if it needs no proxy."""
        proxy = self._proxy_of(obj)
        self._link(proxy, obj)
        if obj.instance_type in ("VERTS", "FACES"):  # Blender looks for the children in the scene.
            for child in obj.children:
                if not child.hide_viewport or self._rules.setting_of(child) == "SOLID":
                    copy = self._copy(child)
                    # Assigning a parent resets the inverse.
                    copy.parent, copy.matrix_parent_inverse = proxy, child.matrix_parent_inverse
                    self._scene.link(copy)
                    self._scene.only_instanced[copy.session_uid] = obj.session_uid

    def add_without_instances(self, obj: Any) -> None:
        self._link(self._pruned(obj, ignores_all=True), obj)

    def add_members(self, instancer: Any, members: list[Any]) -> None:
        """Adds a collection instance as if its collection held only these objects."""
        asset = instancer.instance_collection
        key = (asset, *members)
        if key not in self._made:
            self._made[key] = self._new_collection(asset)
            for member in members:
                self._made[key].objects.link(self._proxy_of(member))
        copy = self._copy(instancer)
        copy.instance_collection = self._made[key]
        self._link(copy, instancer)

    def _link(self, proxy: Object, original: Object) -> None:
        self._scene.link(proxy)
        if body := simulated_carrier_of(original):
            self._scene.bodies[original.session_uid] = body.session_uid

    def _proxy_of(self, obj: Any) -> Any:
        if obj not in self._made:
            self._made[obj] = obj  # Node trees can refer to each other's objects.
            asset = obj.instance_collection if obj.instance_type == "COLLECTION" else None
            if asset and (self._scatter.needs_proxy(asset) or self._has_ignored(asset)):
                self._made[obj] = self._copy(obj)
                self._made[obj].instance_collection = self._collection(asset)
            elif self._scatter.needs_proxy(obj):
                self._made[obj] = self._pruned(obj, self._rules.setting_of(obj) == "NO_INSTANCES")
            elif obj.hide_viewport and self._rules.setting_of(obj) == "SOLID":
                self._made[obj] = self._copy(obj)
        return self._made[obj]

    def _has_ignored(self, asset: Any) -> bool:
        key = (asset, "has ignored")
        if key not in self._made:
            self._made[key] = any(map(self._scatter.is_ignored, asset.all_objects))
        return self._made[key]

    def _copy(self, obj: Any) -> Any:
        copy = self._scene.copy(obj)
        if self._rules.setting_of(obj) == "SOLID":
            copy.hide_viewport = False
        return copy

    def _pruned(self, obj: Any, ignores_all: bool) -> Any:
        copy = self._copy(obj)
        if ignores_all:
            copy.instance_type = "NONE"
        idle = self._scatter.idle_particles(obj, ignores_all)
        for modifier in idle:
            copy.modifiers.remove(copy.modifiers[modifier.name])
        if idle and not (obj.show_instancer_for_viewport or copy.particle_systems):
            # Only an instancer can be left undrawn, and this is none any more.
            self._scene.faceless.add(copy.session_uid)
        is_pruned = False
        for modifier, tree in self._scatter.node_scatters(obj, ignores_all):
            swaps = self._scatter.to_swap(tree)
            # A later modifier may do nothing but sway what an earlier one no longer makes.
            is_pruned = is_pruned or bool(tree.cuts or swaps)
            if is_pruned:
                if tree not in self._trees:
                    blocks = {s: self._source(e, s in tree.instanced) for s, e in swaps.items()}
                    self._trees[tree] = PrunedTree(tree, blocks, self._scene)
                self._trees[tree].apply(copy, copy.modifiers[modifier.name])
        return copy

    def _source(self, block: Any, is_instanced: bool) -> Any:
        """What a node tree reads in place of an object or collection."""
        if isinstance(block, Collection):
            return self._collection(block, keeps_order=True)
        is_ignored = is_instanced and self._scatter.is_ignored(block)
        return self._placeholder(block) if is_ignored else self._proxy_of(block)

    def _placeholder(self, obj: Any) -> Any:
        return self._scene.own(bpy.data.objects.new(obj.name, None), obj.name)

    def _collection(self, asset: Any, keeps_order: bool = False, is_hidden: bool = False) -> Any:
        """With `keeps_order`, an Empty replaces what is left out, as Pick Instance counts it."""
        is_hidden = is_hidden or (asset.hide_viewport and not keeps_order)
        key = (asset, keeps_order, is_hidden)
        if key not in self._made:
            copy = self._made[key] = self._new_collection(asset)
            for obj in asset.objects:
                if self._rules.setting_of(obj) == "SOLID" or not (
                    is_hidden or self._scatter.is_ignored(obj)
                ):
                    copy.objects.link(self._proxy_of(obj))
                elif keeps_order:
                    copy.objects.link(self._placeholder(obj))
            for child in asset.children:
                copy.children.link(self._collection(child, is_hidden=is_hidden))
        return self._made[key]

    def _new_collection(self, asset: Any) -> Any:
        made = self._scene.own(bpy.data.collections.new(asset.name), asset.name)
        made.instance_offset = asset.instance_offset
        return made
