"""Works out which parts of a Geometry Nodes modifier make only what is ignored.

Blender's result cannot tell: a realized blade of grass is one mesh with its ground, and one that
is instanced by value has lost its object. So the tree is read, for a copy to be made without them.
"""

from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any

from .node_links import GroupPath, NestedSocket, group_output, links_into, origins, origins_of_link

REFERENCE_TYPES = ("OBJECT", "COLLECTION")
"""The types of the sockets that refer to other objects."""

_INFO_NODES = ("OBJECT_INFO", "COLLECTION_INFO")
_INSTANCERS = ("INSTANCE_ON_POINTS", "GEOMETRY_TO_INSTANCE")
_SCATTERERS = ("INSTANCE_ON_POINTS", "DISTRIBUTE_POINTS_ON_FACES")
_MAKE_INSTANCES = (*_INSTANCERS, "SPLIT_TO_INSTANCES", "FOREACH_GEOMETRY_ELEMENT_OUTPUT")
_MOVE_INSTANCES = (
    *("ROTATE_INSTANCES", "SCALE_INSTANCES", "TRANSLATE_INSTANCES", "SET_INSTANCE_TRANSFORM"),
)


class Content(IntEnum):
    """The most that a geometry socket may carry, once what is ignored has been taken out."""

    NOTHING = 0
    IGNORED = 1
    MESH = 2
    INSTANCES = 3


class NodeScatter:
    """Reads one modifier's tree, and changes nothing."""

    def __init__(
        self,
        tree: Any,
        inputs: dict[str, Any],
        incoming: Content,
        is_ignored: Callable[[Any], bool],
        ignores_all: bool,
    ) -> None:
        """`inputs` holds the modifier's objects and collections, by the socket's identifier."""
        self.tree = tree
        self._inputs, self._incoming = inputs, incoming
        self._is_ignored, self._ignores_all = is_ignored, ignores_all
        self.cuts: set[tuple[Any, GroupPath]] = set()
        """The links that carry only what is ignored."""
        self.instanced: dict[NestedSocket, Any] = {}
        """The objects and collections that are instanced, by the socket that holds each."""
        self.joined: dict[NestedSocket, Any] = {}
        """The same for those that reach the result in any other way."""
        self.scatters = self.scatters_own_shapes = self.realizes = False
        self._contents: dict[tuple[Any, GroupPath, bool], Content] = {}
        self._visited: set[tuple[Any, GroupPath, bool]] = set()
        output = group_output(tree)
        self._outputs = output.inputs[:] if output else []
        self.content = Content.NOTHING
        for socket in _of_geometry(self._outputs)[:1]:
            self.content = self._content(socket, (), False)
            self._find_cuts(socket, (), False)

    def live_sockets(self) -> set[NestedSocket]:
        """The outputs and unlinked inputs that the result still depends on after the cuts."""
        live: set[NestedSocket] = set()
        waiting = [NestedSocket(each, ()) for each in self._outputs]
        seen = set()
        while waiting:
            socket, groups = waiting.pop()
            links = links_into(socket)
            found = [] if links else [NestedSocket(socket, groups)]
            for link in links:
                if (link, groups) not in self.cuts:
                    found += origins_of_link(link, groups)
            live.update(found)
            for each, within in found:
                if each.is_output and (each.node, within) not in seen:
                    seen.add((each.node, within))
                    waiting += (NestedSocket(e, within) for e in self._needed(each.node, within))
        return live

    def _needed(self, node: Any, groups: GroupPath) -> list[Any]:
        if node.type in _MOVE_INSTANCES:
            geometry = node.inputs[0]
            if self._content(geometry, groups, False) < Content.INSTANCES:
                return [geometry]
        zone_inputs = (e for e in node.id_data.nodes if getattr(e, "paired_output", None) == node)
        paired = list(zone_inputs) if node.type.endswith("_OUTPUT") else []
        return [socket for each in (node, *paired) for socket in each.inputs]

    def _content(self, socket: Any, groups: GroupPath, is_instanced: bool) -> Content:
        return self._max_content(origins(socket, groups), is_instanced)

    def _max_content(self, found: Iterator[NestedSocket], is_instanced: bool) -> Content:
        most = Content.NOTHING
        for socket, groups in found:
            if socket.is_output:
                key = (socket.node, groups, is_instanced)
                if key not in self._contents:
                    self._contents[key] = self._made_by(*key)
                most = max(most, self._contents[key])
        return most

    def _made_by(self, node: Any, groups: GroupPath, is_instanced: bool) -> Content:
        if node.type == "GROUP_INPUT":
            return self._incoming
        if node.type in _INFO_NODES:
            held = dict(self._references(node.inputs[0], groups))
            if None in held:
                return Content.INSTANCES
            if not (blocks := list(filter(None, held.values()))):
                return Content.NOTHING
            is_ignored = is_instanced and all(map(self._is_ignored, blocks))
            return Content.IGNORED if is_ignored else Content.INSTANCES
        if self._ignores_all and node.type in _SCATTERERS:
            return Content.IGNORED
        inputs = _shown_inputs(node)
        if not inputs or "BUNDLE" in (each.type for each in node.inputs):
            return Content.MESH if "PRIMITIVE" in node.type else Content.INSTANCES
        is_instanced = is_instanced or node.type in _INSTANCERS
        most = Content.NOTHING
        for each in inputs:  # A generator would add to the recursion's depth.
            most = max(most, self._content(each, groups, is_instanced))
        if most == Content.NOTHING and node.type in ("BAKE", "SIMULATION_INPUT"):
            return Content.INSTANCES  # They give what they have stored.
        return Content.INSTANCES if most == Content.MESH and node.type in _MAKE_INSTANCES else most

    def _find_cuts(self, socket: Any, groups: GroupPath, is_instanced: bool) -> None:
        for link in links_into(socket):
            # Among what is instanced nothing is cut, or Pick Instance would choose otherwise.
            content = self._max_content(origins_of_link(link, groups), is_instanced)
            if content == Content.IGNORED and not is_instanced:
                self.cuts.add((link, groups))
                continue
            for origin, within in origins_of_link(link, groups):
                key = (origin.node, within, is_instanced)
                if origin.is_output and key not in self._visited:
                    self._visited.add(key)
                    self._visit(*key)

    def _visit(self, node: Any, groups: GroupPath, is_instanced: bool) -> None:
        self.scatters |= node.type in _SCATTERERS
        self.realizes |= node.type == "REALIZE_INSTANCES"
        inputs = _shown_inputs(node)
        if node.type in _INFO_NODES:
            found = self.instanced if is_instanced else self.joined
            held = self._references(node.inputs[0], groups)
            found.update((socket, block) for socket, block in held if socket and block)
        elif is_instanced and not inputs:
            self.scatters_own_shapes = True
        for each in inputs:
            self._find_cuts(each, groups, is_instanced or node.type in _INSTANCERS)

    def _references(
        self, into: Any, groups: GroupPath
    ) -> Iterator[tuple[NestedSocket | None, Any]]:
        """The sockets that an object or collection may come from, each with its value.

        The socket is None where a node computes the value.
        """
        for origin in origins(into, groups):
            socket, node = origin.socket, origin.socket.node
            if not socket.is_output:
                yield origin, getattr(socket, "default_value", None)
            elif node.type == "GROUP_INPUT":
                yield origin, self._inputs.get(socket.identifier)
            elif node.type.endswith("SWITCH"):
                for each in node.inputs:
                    if each.type == socket.type:
                        yield from self._references(each, origin.groups)
            elif node.type in ("INPUT_OBJECT", "INPUT_COLLECTION"):
                yield origin, getattr(node, socket.type.lower())
            else:
                yield None, None


def _of_geometry(sockets: Any) -> list[Any]:
    return [each for each in sockets if each.type == "GEOMETRY" and each.enabled]


def _shown_inputs(node: Any) -> list[Any]:
    """The inputs whose geometry is part of the node's result, and does not merely shape it."""
    inputs = _of_geometry(node.inputs)
    if node.type == "INSTANCE_ON_POINTS":
        return inputs[1:]
    if node.type == "MESH_BOOLEAN" and node.operation != "UNION":
        return inputs[:1] if node.operation == "DIFFERENCE" else []
    return inputs
