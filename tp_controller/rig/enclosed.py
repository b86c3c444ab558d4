"""Meshes that lie inside a character but are not bound to it, such as cages and loose eyes."""

import numpy as np
from bpy.types import Object, ViewLayer

from ..blender import data_paths
from ..blender.colliders.properties import collision_of
from ..errors import WarningText
from ..maths.arrays import Floats
from ..maths.transforms import transform_points
from .identify import attachments, is_skin

_MARGIN_HEIGHTS = 0.05
_MIN_THICKNESS_HEIGHTS = 0.01


def enclosed_meshes(rig: Object, view_layer: ViewLayer) -> list[Object]:
    """Each is within the bounds of the skin and has a bone in it, so it is no part of the level."""
    own = {each for top in (rig, *attachments(rig)) for each in (top, *top.children_recursive)}
    skins = [_corners(each) for each in own if each.type == "MESH" and is_skin(each)]
    if not skins or not rig.pose:
        return []
    low, high = np.min(skins, axis=(0, 1)), np.max(skins, axis=(0, 1))
    height = float(high[2] - low[2])
    low, high = low - _MARGIN_HEIGHTS * height, high + _MARGIN_HEIGHTS * height
    heads, tails = (data_paths.read_rows(rig.pose.bones, end, 3) for end in ("head", "tail"))
    bones = transform_points(
        np.array(rig.matrix_world), np.concatenate([heads, (heads + tails) / 2])
    )
    objects = view_layer.objects
    # A level may have very many objects, and few have their origin anywhere near.
    origins = data_paths.read_matrices(objects, "matrix_world")[:, :3, 3]
    is_near = ((origins > low - height) & (origins < high + height)).all(axis=1)
    found = []
    for part, near in zip(objects, is_near.tolist(), strict=True):
        if near and part.type == "MESH" and part not in own and not is_skin(part):
            corners = _corners(part)
            start, end = corners.min(axis=0), corners.max(axis=0)
            is_thick = end - start > _MIN_THICKNESS_HEIGHTS * height
            if (
                ((start > low) & (end < high) & is_thick).all()
                and ((bones > start) & (bones < end)).all(axis=1).any()
                and part.visible_get(view_layer=view_layer)
                and collision_of(part) not in ("SOLID", "IGNORE")
            ):
                found.append(part)
    return found


def enclosed_warning(rig: Object, meshes: list[Object]) -> str:
    more = f" and {len(meshes) - 1} more" if len(meshes) > 1 else ""
    return WarningText(
        f'Left behind, and not solid: "{meshes[0].name}"{more}, inside "{rig.name}". '
        "Parent to a bone what should move with it, and hide the rest.",
        "Loose meshes stay behind",
    )


def _corners(part: Object) -> Floats:
    return transform_points(np.array(part.matrix_world), np.array(part.bound_box))
