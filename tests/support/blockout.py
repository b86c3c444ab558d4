"""Small Blender scenes for tests and benchmarks, built from data without operators."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from tp_controller.physics.collision import Mesh

Point = Sequence[float]
_BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def add(name: str, data: Any = None, into: Any = None, **properties: Any) -> Any:
    obj = bpy.data.objects.new(name, data)
    (into or bpy.context.collection).objects.link(obj)
    for key, value in properties.items():
        setattr(obj, key, value)
    return obj


def block(name: str = "Block", size: Point = (2, 2, 1), **properties: Any) -> Any:
    """A box whose origin is the middle of its underside."""
    x, y, z = size
    corners = [(a * x / 2, b * y / 2, c * z) for a in (-1, 1) for b in (-1, 1) for c in (0, 1)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners, [], _BOX_FACES)
    return add(name, mesh, **properties)


def collection(name: str, parent: Any = None) -> Any:
    """With no parent it is not in the scene, as an asset that is only instanced."""
    made = bpy.data.collections.new(name)
    if parent:
        parent.children.link(made)
    return made


def instance(asset: Any, name: str = "Instance", **properties: Any) -> Any:
    return add(name, instance_type="COLLECTION", instance_collection=asset, **properties)


def mesh_data(mesh: Mesh, quads: bool = False) -> Any:
    """With `quads`, the triangles must come in pairs, as `shapes.grid_mesh` makes them."""
    faces = mesh.triangles.reshape(-1, 6)[:, [0, 1, 2, 5]] if quads else mesh.triangles
    data: Any = bpy.data.meshes.new(mesh.name)
    data.vertices.add(len(mesh.vertices))
    data.attributes["position"].data.foreach_set("vector", mesh.vertices.ravel())
    data.loops.add(faces.size)
    data.attributes[".corner_vert"].data.foreach_set("value", faces.ravel())
    data.polygons.add(len(faces))
    starts = np.arange(0, faces.size, faces.shape[1], dtype=np.int32)
    data.polygons.foreach_set("loop_start", starts)
    data.update(calc_edges=True)
    return data


def key(owner: Any, path: str, values: dict[int, Any], interpolation: str = "LINEAR") -> None:
    """Keys a property by frame, and leaves it at its first value."""
    for frame, value in reversed(values.items()):
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    action = owner.id_data.animation_data.action
    is_layered = getattr(action, "layers", None)
    for curve in (action.layers[0].strips[0].channelbags[0] if is_layered else action).fcurves:
        if curve.data_path.endswith(path):
            for point in curve.keyframe_points:
                point.interpolation = interpolation


def scatter(name: str, source: Any, count: int, spacing: float) -> Any:
    """Geometry Nodes instances on a square grid, `count` a side; of a cube if `source` is None."""
    tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    grid = tree.nodes.new("GeometryNodeMeshGrid")
    for socket, value in zip(grid.inputs, [(count - 1) * spacing] * 2 + [count] * 2, strict=True):
        socket.default_value = value
    shape = tree.nodes.new("GeometryNodeObjectInfo" if source else "GeometryNodeMeshCube")
    if source:
        shape.inputs["Object"].default_value = source
        shape.inputs["As Instance"].default_value = True
    place = tree.nodes.new("GeometryNodeInstanceOnPoints")
    tree.links.new(grid.outputs["Mesh"], place.inputs["Points"])
    tree.links.new(shape.outputs["Geometry" if source else "Mesh"], place.inputs["Instance"])
    tree.links.new(place.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    obj = add(name, bpy.data.meshes.new(name))
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return obj
