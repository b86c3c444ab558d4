"""Makes characters cheaper to draw in software, where each vertex costs and its shadow more."""

import math
from typing import Any

import bpy
from bpy.types import Object
from mathutils import Vector

from ..takes.bake import Baked

_FRAMES_BETWEEN_LOOKS = 3
_MIDDLE = Vector((0.0, 0.0, 0.9))
_REACH_METRES = 2.0
"""From a character's middle, this takes in its shadow and its way until the next look."""


def simplify_skin(rig: Object, share: float) -> None:
    """Gives the mannequin a mesh of its own, with this share of the faces."""
    skin: Any = rig.children[0]
    (armature,) = skin.modifiers
    armature.show_viewport = False
    decimate = skin.modifiers.new("Decimate", "DECIMATE")
    decimate.ratio = share
    evaluated = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
    skin.data = bpy.data.meshes.new_from_object(evaluated)
    skin.modifiers.remove(decimate)
    armature.show_viewport = True


def hide_out_of_view(scene: Any, baked: Baked, field_of_view: float, size: tuple[int, int]) -> None:
    """Keys when each character renders. Blender would skin it and cast its shadow regardless."""
    across = math.tan(field_of_view / 2)
    slopes = across, across * size[1] / size[0]
    rigs = [each for each in scene.objects if each.type == "ARMATURE"]
    for frame in range(baked.frame_start, baked.frame_end + 1, _FRAMES_BETWEEN_LOOKS):
        scene.frame_set(frame)
        to_view = baked.camera.matrix_world.inverted()
        for rig in rigs:
            *offsets, z = to_view @ (rig.matrix_world.translation + _MIDDLE)
            skin = rig.children[0]
            skin.hide_render = any(
                abs(offset) + z * slope > _REACH_METRES * math.hypot(1, slope)
                for offset, slope in zip(offsets, slopes, strict=True)
            )
            skin.keyframe_insert("hide_render")
