"""Converts between an object's or a bone's own transform values and its matrices."""

from typing import Any

import numpy as np
from mathutils import Matrix, Quaternion

from ..anim.skeleton import rotation_property
from ..maths.arrays import Floats
from ..maths.transforms import affine, as_matrix, quaternion_of, rotation_rows

TransformRows = tuple[Floats, Floats, Floats]
"""Rows of location, rotation and scale. Each has one row a frame, or one for all."""


def parent_matrix_of(part: Any) -> Floats:
    """The matrix that takes the object's own transform to the world, before its constraints."""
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


def compose_basis(target: Any, transform: TransformRows) -> Floats:
    """The `matrix_basis` that an object or a pose bone would have with these values."""
    location, rotation, scale = transform
    delta_location, delta, delta_scale = _deltas(target)
    rotations = [(delta @ quaternion_of(row, target.rotation_mode)).to_matrix() for row in rotation]
    return affine(np.array(rotations) * (scale * delta_scale)[:, None], location + delta_location)


def decompose_basis(target: Any, matrices: Floats, near: Floats) -> TransformRows:
    """The reverse of `composed`. Rotations run on without a jump from close to `near`."""
    delta_location, delta, delta_scale = _deltas(target)
    linear, signs = matrices[:, :3, :3], np.where(delta_scale * target.scale[:] < 0.0, -1.0, 1.0)
    if np.linalg.det(linear[0]) * signs.prod() < 0.0:
        signs = -signs
    scale = np.maximum(np.linalg.norm(linear, axis=1), 1e-12) * signs
    rotations = (delta.inverted() @ as_matrix(e).to_quaternion() for e in linear / scale[:, None])
    rotation = rotation_rows(rotations, target.rotation_mode, near)
    return matrices[:, :3, 3] - delta_location, rotation, scale / delta_scale


def _deltas(target: Any) -> tuple[Floats, Quaternion, Floats]:
    """An object's delta location, rotation and scale. Bones have none."""
    if not hasattr(target, "delta_location"):
        return np.zeros(3), Quaternion(), np.ones(3)
    mode, rotation = target.rotation_mode, Quaternion()
    if mode != "AXIS_ANGLE":
        rotation = quaternion_of(getattr(target, f"delta_{rotation_property(mode)}"), mode)
    return np.array(target.delta_location), rotation, np.array(target.delta_scale)
