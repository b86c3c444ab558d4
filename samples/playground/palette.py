"""Materials that look the same in Solid view as in a render."""

from collections.abc import Sequence
from typing import Any, cast

import bpy

COLOURS = {
    "Mannequin Shell": (0.92, 0.88, 0.8),
    "Mannequin Joints": (0.03, 0.045, 0.085),
    "Mannequin Accent": (1.0, 0.27, 0.04),
    "Course Floor": (0.52, 0.66, 0.86),
    "Course Floor Dark": (0.42, 0.55, 0.76),
    "Course Lane": (0.15, 0.23, 0.42),
    "Course Lane Dark": (0.11, 0.18, 0.34),
    "Course Stone": (0.9, 0.91, 0.93),
    "Course Riser": (0.06, 0.45, 0.26),
    "Course Walk": (0.25, 0.92, 0.55),
    "Course Steep": (0.1, 0.7, 0.38),
    "Course Jump": (1.0, 0.68, 0.08),
    "Course Blocked": (1.0, 0.16, 0.13),
    "Course Moving": (0.03, 0.56, 1.0),
    "Course Tight": (0.52, 0.38, 0.92),
    "Course Arena": (0.85, 0.62, 0.4),
    "Course Arena Dark": (0.76, 0.53, 0.32),
    "Course Ink": (0.02, 0.03, 0.055),
}


def material(name: str) -> bpy.types.Material:
    if name in bpy.data.materials:
        return bpy.data.materials[name]
    made = bpy.data.materials.new(name)
    made.diffuse_color = (*COLOURS[name], 1.0)
    made.roughness = 0.45 if name.startswith("Mannequin") else 0.8
    made.use_nodes = True
    shader: Any = cast(bpy.types.NodeTree, made.node_tree).nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = made.diffuse_color
    shader.inputs["Roughness"].default_value = made.roughness
    return made


def painted_mesh(
    name: str,
    points: Sequence[Sequence[float]],
    faces: list[list[int]],
    colours: Sequence[str],
) -> bpy.types.Mesh:
    """A mesh with one of COLOURS on each face."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    used = list(dict.fromkeys(colours))
    for colour in used:
        mesh.materials.append(material(colour))
    mesh.polygons.foreach_set("material_index", [used.index(colour) for colour in colours])
    return mesh
