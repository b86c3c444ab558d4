"""Copies a node tree without what is ignored, and without whatever moved only that."""

from collections.abc import Callable
from typing import Any

from ..compat import modifier_input, modifier_input_path, set_modifier_input
from ..temp_scene import TempScene
from ..unkeyed import animated_paths
from .node_links import GroupPath, NestedSocket
from .node_scatter import REFERENCE_TYPES, NodeScatter


class PrunedTree:
    def __init__(
        self, scatter: NodeScatter, swaps: dict[NestedSocket, Any], scene: TempScene
    ) -> None:
        """`swaps` holds the objects and collections to put in place of those that sockets hold."""
        self._scene, self._swaps, self._cuts = scene, swaps, scatter.cuts
        self._live = scatter.live_sockets()
        self._live_nodes = {(socket.node, groups) for socket, groups in self._live}
        self.tree = self._pruned(scatter.tree, ())

    def apply(self, obj: Any, modifier: Any) -> None:
        """Gives the tree to the modifier of a proxy."""
        live = {each.socket.identifier for each in self._live if _is_modifier_input(each)}
        values = {name: None for name in references_of(modifier) if name not in live}
        values.update(
            (each.socket.identifier, block)
            for each, block in self._swaps.items()
            if _is_modifier_input(each)
        )
        names = {each.identifier for each in _inputs_of(modifier.node_group)}
        unused = {modifier_input_path(modifier, name) for name in names - live}
        modifier.node_group = self.tree
        for name, block in values.items():
            set_modifier_input(modifier, name, block)
        _drop_animation(obj, unused.__contains__)

    def _pruned(self, tree: Any, groups: GroupPath) -> Any:
        """The tree itself if nothing in it changes. Each use of a group gets a copy of its own."""
        inner = {
            node.name: pruned
            for node in tree.nodes
            if node.type == "GROUP" and node.node_tree
            if (pruned := self._pruned(node.node_tree, (*groups, node))) != node.node_tree
        }
        cuts = {_ends(link) for link, within in self._cuts if within == groups}
        values = self._new_values(tree, groups)
        clocks = [each.name for each in tree.nodes if self._is_unused_clock(each, groups)]
        if not (inner or cuts or values or clocks or tree.animation_data):
            return tree
        copy = self._scene.own(tree.copy(), tree.name)
        _drop_animation(copy, lambda path: self._is_unused(tree, groups, path))
        for name, pruned in inner.items():
            copy.nodes[name].node_tree = pruned
        for link in [each for each in copy.links if _ends(each) in cuts]:
            copy.links.remove(link)
        for socket, block in values.items():
            node = copy.nodes[socket.node.name]
            if socket.is_output:
                setattr(node, socket.type.lower(), block)
            else:
                node.inputs[socket.node.inputs[:].index(socket)].default_value = block
        # Removing a node deletes its curves from the action, which the user's tree shares.
        if not animated_paths(copy):
            for name in clocks:
                copy.nodes.remove(copy.nodes[name])
        return copy

    def _new_values(self, tree: Any, groups: GroupPath) -> dict[Any, Any]:
        """An object that is merely referred to still makes Blender evaluate when it moves."""
        values: dict[Any, Any] = {
            socket: None
            for node in tree.nodes
            for socket in node.inputs
            if socket.type in REFERENCE_TYPES and socket.default_value
            if NestedSocket(socket, groups) not in self._live
        }
        for each, block in self._swaps.items():
            if each.groups == groups and not _is_modifier_input(each):
                values[each.socket] = block
        return values

    def _is_unused_clock(self, node: Any, groups: GroupPath) -> bool:
        """Such a node makes Blender evaluate the tree on every frame, even if it is not linked."""
        if node.type not in ("INPUT_SCENE_TIME", "SIMULATION_INPUT", "SIMULATION_OUTPUT"):
            return False
        return (getattr(node, "paired_output", node), groups) not in self._live_nodes

    def _is_unused(self, tree: Any, groups: GroupPath, path: str) -> bool:
        try:
            holder = tree.path_resolve(path.rpartition(".")[0])
        except ValueError:
            return True
        if hasattr(holder, "is_output"):
            return NestedSocket(holder, groups) not in self._live
        is_working_node = hasattr(holder, "inputs") and not path.endswith(".mute")
        return is_working_node and (holder, groups) not in self._live_nodes


def _ends(link: Any) -> tuple[str, ...]:
    sockets = (link.from_socket.identifier, link.to_socket.identifier)
    return link.from_node.name, link.to_node.name, *sockets


def _is_modifier_input(each: NestedSocket) -> bool:
    return not each.groups and each.socket.node.type == "GROUP_INPUT"


def _drop_animation(block: Any, is_unused: Callable[[str], bool]) -> None:
    """Keys go only if all are unused, because the action is the user's and must not change."""
    if not (animation := block.animation_data):
        return
    for driver in [each for each in animation.drivers if is_unused(each.data_path)]:
        animation.drivers.remove(driver)
    if all(map(is_unused, animated_paths(block))):
        if animation.drivers:
            animation.use_tweak_mode, animation.use_nla, animation.action = False, False, None
        else:
            block.animation_data_clear()


def _inputs_of(tree: Any) -> list[Any]:
    items = tree.interface.items_tree
    return [each for each in items if each.item_type == "SOCKET" and each.in_out == "INPUT"]


def references_of(modifier: Any) -> dict[str, Any]:
    """The objects and collections among a modifier's inputs, by identifier."""
    kinds = ("NodeSocketObject", "NodeSocketCollection")
    names = [e.identifier for e in _inputs_of(modifier.node_group) if e.socket_type in kinds]
    return {name: modifier_input(modifier, name) for name in names}
