"""What objects scatter, by particles and by Geometry Nodes, and which of that is ignored."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Collection

from .motion import members_of
from .node_links import NestedSocket
from .node_scatter import Content, NodeScatter
from .pruning import references_of
from .rules import CollisionRules

_SCATTER_NODES = {
    *("INSTANCE_ON_POINTS", "GEOMETRY_TO_INSTANCE", "DISTRIBUTE_POINTS_ON_FACES", "OBJECT_INFO"),
    *("ROTATE_INSTANCES", "SCALE_INSTANCES", "TRANSLATE_INSTANCES", "SET_INSTANCE_TRANSFORM"),
}


class ScatterAnalysis:
    """Holds Blender's objects, so it must not outlive the call that makes it.

    `ignores_all` asks what is left of an object without all that it scatters, ignored or not.
    """

    def __init__(self, rules: CollisionRules) -> None:
        self.rules = rules
        self._trees: dict[tuple[Any, ...], NodeScatter | None] = {}
        self._node_types: dict[Any, set[str]] = {}
        self._needs_proxy: dict[Any, bool] = {}

    def is_ignored(self, block: Any) -> bool:
        """Whether nothing in an object or a collection is solid."""
        if isinstance(block, Collection):
            return all(map(self.is_ignored, block.all_objects))
        if self.rules.setting_of(block) == "IGNORE":
            return True
        members = members_of(block)
        return bool(members) and all(map(self.is_ignored, members))

    def needs_proxy(self, block: Any) -> bool:
        """Whether an object or collection collides as something else than Blender evaluates."""
        is_collection = isinstance(block, Collection)
        if not is_collection:
            if block.instance_type == "COLLECTION" and (asset := block.instance_collection):
                return self.needs_proxy(asset)
            if not block.modifiers:
                return False
        if block not in self._needs_proxy:
            self._needs_proxy[block] = False  # Node trees can refer to each other's objects.
            check = self._collection_needs_proxy if is_collection else self._object_needs_proxy
            self._needs_proxy[block] = check(block)
        return self._needs_proxy[block]

    def idle_particles(self, obj: Any, ignores_all: bool) -> list[Any]:
        """The particle modifiers that add nothing solid."""
        if any(each.type in ("EXPLODE", "PARTICLE_INSTANCE") for each in obj.modifiers):
            return []
        return [
            each
            for each in obj.modifiers
            if each.type == "PARTICLE_SYSTEM"
            if ignores_all or not any(self.rules.spec_of(obj, e) for e in self._emitted_by(each))
        ]

    def node_scatters(
        self, obj: Any, ignores_all: bool = False
    ) -> Iterator[tuple[Any, NodeScatter]]:
        """Each Geometry Nodes modifier that may scatter, with what was found in its tree."""
        incoming = Content.MESH
        for modifier in obj.modifiers:
            tree = modifier.type == "NODES" and modifier.show_viewport and modifier.node_group
            if not tree:
                continue
            scatter = self._scatter(modifier, incoming, ignores_all)
            if scatter:
                yield modifier, scatter
                incoming = max(scatter.content, Content.MESH)
            elif any("INSTANCE" in e or "COLLECTION" in e for e in self._types_in(tree)):
                incoming = Content.INSTANCES

    def realizes(self, obj: Any) -> bool:
        """Whether what the object scatters may be one mesh with its own faces."""
        return any(each.realizes for _, each in self.node_scatters(obj))

    def has_node_scatter(self, obj: Any) -> bool:
        return any(each.scatters for _, each in self.node_scatters(obj))

    def to_swap(self, scatter: NodeScatter) -> dict[NestedSocket, Any]:
        """The objects and collections of a tree that must be replaced by proxies."""
        joined = scatter.joined.items()
        swaps = {s: e for s, e in joined if not isinstance(e, Collection) and self.needs_proxy(e)}
        for socket, block in scatter.instanced.items():
            if self.needs_proxy(block) or any(map(self.is_ignored, objects_in(block))):
                swaps[socket] = block
        return swaps

    def _scatter(self, modifier: Any, incoming: Content, ignores_all: bool) -> NodeScatter | None:
        tree = modifier.node_group
        if _SCATTER_NODES.isdisjoint(self._types_in(tree)):
            return None
        inputs = references_of(modifier)
        key = (tree, incoming, ignores_all, *inputs.values())
        if key not in self._trees:
            try:
                self._trees[key] = NodeScatter(tree, inputs, incoming, self.is_ignored, ignores_all)
            except RecursionError:  # A chain of hundreds of nodes collides as it is evaluated.
                self._trees[key] = None
        return self._trees[key]

    def _types_in(self, tree: Any) -> set[str]:
        if tree not in self._node_types:
            types = self._node_types[tree] = {node.type for node in tree.nodes}
            for node in tree.nodes:
                if node.type == "GROUP" and node.node_tree:
                    types |= self._types_in(node.node_tree)
        return self._node_types[tree]

    def _emitted_by(self, modifier: Any) -> list[Any]:
        settings = modifier.particle_system.settings
        blocks = {"OBJECT": settings.instance_object, "COLLECTION": settings.instance_collection}
        block = blocks.get(settings.render_type)
        return [each for each in objects_in(block) if not self.is_ignored(each)] if block else []

    def _object_needs_proxy(self, obj: Any) -> bool:
        ignores_all = self.rules.setting_of(obj) == "NO_INSTANCES"
        return bool(self.idle_particles(obj, ignores_all)) or any(
            scatter.cuts or self.to_swap(scatter)
            for _, scatter in self.node_scatters(obj, ignores_all)
        )

    def _collection_needs_proxy(self, collection: Any) -> bool:
        shown = set(_enabled_in(collection))
        return any(
            self.needs_proxy(each) if each in shown else self.rules.setting_of(each) == "SOLID"
            for each in collection.all_objects
            if self.rules.setting_of(each) != "IGNORE"
        )


def objects_in(block: Any) -> list[Any]:
    return block.all_objects[:] if isinstance(block, Collection) else [block]


def _enabled_in(collection: Any) -> Iterator[Any]:
    """The objects that Blender shows in an instance of the collection."""
    if not collection.hide_viewport:
        yield from (each for each in collection.objects if not each.hide_viewport)
        for child in collection.children:
            yield from _enabled_in(child)
