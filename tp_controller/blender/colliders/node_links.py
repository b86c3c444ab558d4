"""Follows the links of shader and geometry node trees through groups, reroutes and muted nodes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

GroupPath = tuple[Any, ...]
"""The group nodes that lead from the outermost tree to the one in question."""


class NestedSocket(NamedTuple):
    """A socket in one use of its tree."""

    socket: Any
    groups: GroupPath


def links_into(socket: Any) -> list[Any]:
    if not (socket.is_linked and socket.enabled):
        return []
    return [link for link in socket.links if link.is_valid and not link.is_muted]


def group_output(tree: Any) -> Any:
    outputs = (node for node in tree.nodes if node.type == "GROUP_OUTPUT")
    return next((node for node in outputs if node.is_active_output), None)


def origins(socket: Any, groups: GroupPath) -> Iterator[NestedSocket]:
    """Where an input's value comes from: outputs of working nodes, or an input with no link."""
    links = links_into(socket)
    if not links:
        yield NestedSocket(socket, groups)
    for link in links:
        yield from origins_of_link(link, groups)


def origins_of_link(link: Any, groups: GroupPath) -> Iterator[NestedSocket]:
    node, output = link.from_node, link.from_socket
    inputs: list[Any]
    if node.mute:
        inputs = [each.from_socket for each in node.internal_links if each.to_socket == output]
    elif node.type == "REROUTE":
        inputs = node.inputs[:]
    elif node.type == "GROUP":
        inner = node.node_tree and group_output(node.node_tree)
        inputs, groups = _matching(inner, output), (*groups, node)
    elif node.type == "GROUP_INPUT" and groups:
        inputs, groups = _matching(groups[-1], output), groups[:-1]
    else:
        yield NestedSocket(output, groups)
        return
    for each in inputs:
        yield from origins(each, groups)


def _matching(node: Any, output: Any) -> list[Any]:
    return [each for each in node.inputs if each.identifier == output.identifier] if node else []
