"""Finds the materials that are only a volume, such as fog."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Scene

from .node_links import GroupPath, NestedSocket, origins

_COMBINERS = ("MIX_SHADER", "ADD_SHADER")


def volume_materials(scene: Scene) -> set[int]:
    """Their session ids, for the scene's render engine."""
    engine: str = scene.render.engine
    target = "CYCLES" if engine == "CYCLES" else "EEVEE"
    return {each.session_uid for each in bpy.data.materials if _is_only_volume(each, target)}


def _is_only_volume(material: Any, target: str) -> bool:
    uses_nodes = material.node_tree and (bpy.app.version >= (5, 0) or material.use_nodes)
    found = uses_nodes and _output(material.node_tree, target, ())
    if not found:
        return False
    node, groups = found
    volume, surface = (
        _shaders(NestedSocket(node.inputs[k], groups)) for k in ("Volume", "Surface")
    )
    return any(volume) and set(surface) <= {"BSDF_TRANSPARENT"}


def _output(tree: Any, target: str, groups: GroupPath) -> tuple[Any, GroupPath] | None:
    if node := tree.get_output_node(target):
        return node, groups
    inner = (each for each in tree.nodes if each.type == "GROUP" and each.node_tree)
    found = (_output(each.node_tree, target, (*groups, each)) for each in inner)
    return next(filter(None, found), None)


def _shaders(into: NestedSocket) -> Iterator[str]:
    """The types of the nodes whose shading reaches an input."""
    for socket, groups in origins(*into):
        if not socket.is_output:
            continue
        if socket.node.type not in _COMBINERS:
            yield socket.node.type
            continue
        for each in socket.node.inputs:
            if each.type == "SHADER":
                yield from _shaders(NestedSocket(each, groups))
