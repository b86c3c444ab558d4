"""Copies of objects that evaluate to just what collides: hidden solids in, ignored scatter out."""

from typing import Any

import bpy
from bpy.types import Collection

from .node_scatter import NodeScatter
from .proxy_scene import ProxyScene
from .pruning import PrunedTree
from .scatter import Scatters


class StandIns:
    """Fills a stage. Holds Blender's objects, so it must not outlive the call that makes it."""

    def __init__(self, stage: ProxyScene, scatters: Scatters) -> None:
        self._stage, self._scatters, self._rules = stage, scatters, scatters.rules
        self._made: dict[Any, Any] = {}
        self._trees: dict[NodeScatter, PrunedTree] = {}

    def add(self, obj: Any) -> None:
        stand_in = self._of(obj)
        self._stage.link(stand_in)
        if obj.instance_type in ("VERTS", "FACES"):  # Blender looks for the children in the scene
            for child in obj.children:
                if not child.hide_viewport or self._rules.of(child) == "SOLID":
                    copy = self._copy(child)
                    # Assigning a parent resets the inverse.
                    copy.parent, copy.matrix_parent_inverse = stand_in, child.matrix_parent_inverse
                    self._stage.link(copy, only_instanced=True)

    def add_bare(self, obj: Any) -> None:
        """Adds the object without anything that it scatters."""
        self._stage.link(self._pruned(obj, ignores_all=True))

    def add_members(self, instancer: Any, members: list[Any]) -> None:
        """Adds a collection instance as if its collection held only these objects."""
        asset = instancer.instance_collection
        key = (asset, *members)
        if key not in self._made:
            self._made[key] = self._new_collection(asset)
            for member in members:
                self._made[key].objects.link(self._of(member))
        copy = self._copy(instancer)
        copy.instance_collection = self._made[key]
        self._stage.link(copy)

    def _of(self, obj: Any) -> Any:
        if obj not in self._made:
            self._made[obj] = obj  # node trees can refer to each other's objects
            asset = obj.instance_collection if obj.instance_type == "COLLECTION" else None
            if asset and (self._scatters.differs(asset) or self._has_ignored(asset)):
                self._made[obj] = self._copy(obj)
                self._made[obj].instance_collection = self._collection(asset)
            elif self._scatters.differs(obj):
                self._made[obj] = self._pruned(obj, self._rules.of(obj) == "NO_INSTANCES")
            elif obj.hide_viewport and self._rules.of(obj) == "SOLID":
                self._made[obj] = self._copy(obj)
        return self._made[obj]

    def _has_ignored(self, asset: Any) -> bool:
        key = (asset, "has ignored")
        if key not in self._made:
            self._made[key] = any(map(self._scatters.is_ignored, asset.all_objects))
        return self._made[key]

    def _copy(self, obj: Any) -> Any:
        copy: Any = self._stage.copy(obj)
        if self._rules.of(obj) == "SOLID":
            copy.hide_viewport = False
        return copy

    def _pruned(self, obj: Any, ignores_all: bool) -> Any:
        copy, scatters = self._copy(obj), self._scatters
        if ignores_all:
            copy.instance_type = "NONE"
        idle = scatters.idle_particles(obj, ignores_all)
        for modifier in idle:
            copy.modifiers.remove(copy.modifiers[modifier.name])
        if idle and not (obj.show_instancer_for_viewport or copy.particle_systems):
            # Only an instancer can be left undrawn, and this is none any more.
            self._stage.hide_own_faces(copy)
        is_pruned = False
        for modifier, scatter in scatters.node_scatters(obj, ignores_all):
            swaps = scatters.to_swap(scatter)
            # A later modifier may do nothing but sway what an earlier one no longer makes.
            is_pruned = is_pruned or bool(scatter.cuts or swaps)
            if is_pruned:
                if scatter not in self._trees:
                    instanced = scatter.instanced
                    blocks = {s: self._source(e, s in instanced) for s, e in swaps.items()}
                    self._trees[scatter] = PrunedTree(scatter, blocks, self._stage)
                self._trees[scatter].apply(copy, copy.modifiers[modifier.name])
        return copy

    def _source(self, block: Any, is_instanced: bool) -> Any:
        """What a node tree reads in place of an object or collection."""
        if isinstance(block, Collection):
            return self._collection(block, keeps_places=True)
        is_ignored = is_instanced and self._scatters.is_ignored(block)
        return self._placeholder(block) if is_ignored else self._of(block)

    def _placeholder(self, obj: Any) -> Any:
        return self._stage.own(bpy.data.objects.new(obj.name, None), obj.name)

    def _collection(self, asset: Any, keeps_places: bool = False, is_off: bool = False) -> Any:
        """With `keeps_places`, an Empty replaces what is left out, as Pick Instance counts it."""
        is_off = is_off or (asset.hide_viewport and not keeps_places)
        key = (asset, keeps_places, is_off)
        if key not in self._made:
            copy = self._made[key] = self._new_collection(asset)
            for obj in asset.objects:
                if self._rules.of(obj) == "SOLID" or not (is_off or self._scatters.is_ignored(obj)):
                    copy.objects.link(self._of(obj))
                elif keeps_places:
                    copy.objects.link(self._placeholder(obj))
            for child in asset.children:
                copy.children.link(self._collection(child, is_off=is_off))
        return self._made[key]

    def _new_collection(self, asset: Any) -> Any:
        made = self._stage.own(bpy.data.collections.new(asset.name), asset.name)
        made.instance_offset = asset.instance_offset
        return made
