"""Between an object's or a bone's own transform values and its matrices."""

from typing import Any

import numpy as np
from mathutils import Matrix, Quaternion

from ..maths.arrays import Floats
from ..maths.transforms import quaternion_of, rotation_rows

Transform = tuple[Floats, Floats, Floats]
"""Rows of location, rotation and scale. Each has one row a frame, or one for all."""


def mount_of(part: Any) -> Floats:
    """What takes the object's own transform to the world, before its constraints."""
    parent = part.parent
    if parent is None:
        return np.eye(4)
    above = parent.matrix_world
    if part.parent_type == "BONE" and (bone := parent.pose.bones.get(part.parent_bone)):
        if bone.bone.use_relative_parent:
            above = above @ bone.matrix_channel
        else:
            above = above @ bone.matrix @ Matrix.Translation((0.0, bone.bone.length, 0.0))
    elif part.parent_type.startswith("VERTEX"):
        return np.array(part.matrix_world @ part.matrix_basis.inverted_safe())
    return np.array(above @ part.matrix_parent_inverse)


def composed(target: Any, transform: Transform) -> Floats:
    """The `matrix_basis` that an object or a pose bone would have with these values."""
    location, rotation, scale = transform
    shift, turn, stretch = _deltas(target)
    turns = [(turn @ quaternion_of(row, target.rotation_mode)).to_matrix() for row in rotation]
    matrices = np.tile(np.eye(4), (max(map(len, transform)), 1, 1))
    matrices[:, :3, :3] = np.array(turns) * (scale * stretch)[:, None, :]
    matrices[:, :3, 3] = location + shift
    return matrices


def decomposed(target: Any, matrices: Floats, near: Floats) -> Transform:
    """The reverse of `composed`. Rotations run on without a jump from close to `near`."""
    shift, turn, stretch = _deltas(target)
    signs = np.where(np.array(target.scale) * stretch < 0.0, -1.0, 1.0)
    if np.linalg.det(matrices[0, :3, :3]) * signs.prod() < 0.0:
        signs = -signs
    scale = np.maximum(np.linalg.norm(matrices[:, :3, :3], axis=1), 1e-12) * signs
    back = turn.inverted()
    turns = [
        back @ Matrix(e).to_quaternion() for e in (matrices[:, :3, :3] / scale[:, None]).tolist()
    ]
    rotation = rotation_rows(turns, target.rotation_mode, near)
    return matrices[:, :3, 3] - shift, rotation, scale / stretch


def _deltas(target: Any) -> tuple[Floats, Quaternion, Floats]:
    if not hasattr(target, "delta_location"):
        return np.zeros(3), Quaternion(), np.ones(3)
    mode, turn = target.rotation_mode, Quaternion()
    if mode != "AXIS_ANGLE":
        name = "delta_rotation_quaternion" if mode == "QUATERNION" else "delta_rotation_euler"
        turn = quaternion_of(np.array(getattr(target, name)), mode)
    return np.array(target.delta_location), turn, np.array(target.delta_scale)
