"""Directions, rotations and matrices in numpy, one or a stack at a time.

A rotation `row` holds the numbers of a node's rotation channel, in the node's rotation mode.
"""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from mathutils import Euler, Matrix, Quaternion

from .arrays import Floats

UP = np.array([0.0, 0.0, 1.0])

_SIGNED_PERMUTATIONS = (
    np.eye(3)[list(order)] * signs
    for order in itertools.permutations(range(3))
    for signs in itertools.product((1, -1), repeat=3)
)
_AXIS_ROTATIONS = np.array([each for each in _SIGNED_PERMUTATIONS if np.linalg.det(each) > 0])


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def cross(one: Floats, other: Floats) -> Floats:
    """Three times as quick as numpy's, on short stacks."""
    ahead, behind = [1, 2, 0], [2, 0, 1]
    return one[..., ahead] * other[..., behind] - one[..., behind] * other[..., ahead]


def length(vector: Floats) -> float:
    return float(np.linalg.norm(vector))


def path_length(points: Floats | list[Floats]) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def degrees_between(one: Floats, other: Floats) -> Floats:
    return np.degrees(np.arccos(np.clip((unit(one) * unit(other)).sum(-1), -1.0, 1.0)))


def nearest_axis(vector: Floats) -> Floats:
    axis = int(np.abs(vector).argmax())
    return np.eye(3)[axis] * (1.0 if vector[axis] >= 0.0 else -1.0)


def smoothstep(alpha: Floats) -> Floats:
    alpha = np.clip(alpha, 0.0, 1.0)
    return alpha * alpha * (3.0 - 2.0 * alpha)


def affine(linear: Floats, position: Floats) -> Floats:
    matrices = np.zeros((*np.broadcast_shapes(linear.shape[:-2], position.shape[:-1]), 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, position, 1.0
    return matrices


def planar(x: Floats | float, y: Floats | float, z: Floats | float, yaw: Floats | float) -> Floats:
    """Matrices that rotate about Z and then move."""
    matrices = np.zeros((*np.broadcast(x, y, z, yaw).shape, 4, 4))
    matrices[..., 0, 0] = matrices[..., 1, 1] = np.cos(yaw)
    matrices[..., 1, 0] = np.sin(yaw)
    matrices[..., 0, 1] = -matrices[..., 1, 0]
    matrices[..., 2, 2] = matrices[..., 3, 3] = 1.0
    matrices[..., 0, 3], matrices[..., 1, 3], matrices[..., 2, 3] = x, y, z
    return matrices


def inverse(matrices: Floats) -> Floats:
    """Inverts 3x3 or affine 4x4 matrices. numpy's own wakes a pool of threads, for 1 ms a call.

    A clip may hide a bone by scaling it to nothing. Such a scale is left as it is.
    """
    columns = matrices[..., :3, :3].swapaxes(-1, -2).astype(np.float64)
    cofactors = cross(columns[..., [1, 2, 0], :], columns[..., [2, 0, 1], :])
    volume = (columns * cofactors).sum(axis=-1)[..., :1, None]
    is_flat = np.abs(volume) < 1e-24
    linear = np.where(is_flat, np.eye(3), cofactors / np.where(is_flat, 1.0, volume))
    if matrices.shape[-1] == 3:
        return linear
    return affine(linear, -(linear @ matrices[..., :3, 3:])[..., 0])


def transform_point(matrices: Floats, point: Floats) -> Floats:
    return matrices[..., :3, :3] @ point + matrices[..., :3, 3]


def transform_points(matrix: Floats, points: Floats) -> Floats:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def as_matrix(numbers: Floats) -> Matrix:
    return Matrix(numbers.tolist())


def rotation_of(matrices: Floats) -> Floats:
    """Removes scale and shear. It keeps Y, along which bones point."""
    y = unit(matrices[..., :3, 1])
    z = unit(cross(matrices[..., :3, 0], y))
    return np.stack([cross(y, z), y, z], axis=-1)


def degrees_of(rotation: Floats) -> float:
    return math.degrees(math.acos(min(max((float(np.trace(rotation)) - 1.0) / 2.0, -1.0), 1.0)))


def yaw_of(rotations: Floats) -> Floats:
    """The angle of the nearest rotation about Z."""
    sine = rotations[..., 1, 0] - rotations[..., 0, 1]
    return np.arctan2(sine, rotations[..., 0, 0] + rotations[..., 1, 1])


def yaw_from(reference: Floats, matrices: Floats) -> Floats:
    """How far each matrix is twisted about Z from `reference`, counting whole turns."""
    return np.unwrap(yaw_of(matrices[:, :3, :3] @ inverse(reference[:3, :3])))


def swing(start: Floats, end: Floats) -> Floats:
    """The least rotation that takes one direction to another."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    # Two reflections make a rotation, and any perpendicular serves for opposite directions.
    aside = cross(start, np.eye(3)[np.abs(start).argmin(axis=-1)])
    halfway = unit(start + end + 1e-9 * aside)
    return _reflection(halfway) @ _reflection(start)


def _reflection(normal: Floats) -> Floats:
    return np.eye(3) - 2.0 * normal[..., :, None] * normal[..., None, :]


def nearest_rotation(linear: Floats) -> Floats:
    left, _, right = np.linalg.svd(linear)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right


def best_rotation(start: Floats, end: Floats) -> Floats:
    """The rotation that best takes one set of vectors to another (Kabsch)."""
    return nearest_rotation(np.swapaxes(end, -1, -2) @ start)


def snap_to_axes(rotation: Floats) -> Floats:
    """The nearest rotation that takes axes to axes."""
    return _AXIS_ROTATIONS[(_AXIS_ROTATIONS * rotation).sum(axis=(1, 2)).argmax()]


def quaternions_of(rotations: Floats) -> Floats:
    """(w, x, y, z) rows for a sequence of rotation matrices, each of either sign."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(rotations, 0, -1)
    products = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    # Each row is the quaternion times one of its components. The largest is the most exact.
    return unit(products[np.einsum("iis->is", products).argmax(0), :, np.arange(len(rotations))])


def quaternion_of(row: Any, mode: str) -> Quaternion:
    """`row` is any sequence of numbers."""
    if mode == "QUATERNION":
        return Quaternion(row).normalized() if any(row) else Quaternion()
    if mode == "AXIS_ANGLE":
        return Quaternion(row[1:], row[0])
    return Euler(row, mode).to_quaternion()


def rotation_row(rotation: Any, mode: str, near: Any) -> tuple[float, ...]:
    """A Quaternion as a row. Of the many rows for one rotation, it is the closest to `near`."""
    if mode == "QUATERNION":
        return (rotation if rotation.dot(near) >= 0.0 else -rotation)[:]
    if mode == "AXIS_ANGLE":
        is_alike = rotation.dot(quaternion_of(near, mode)) >= 0.0
        axis, angle = (rotation if is_alike else -rotation).to_axis_angle()
        return (angle, *axis) if axis.dot(near[1:]) >= 0.0 else (-angle, *-axis)
    return rotation.to_euler(mode, Euler(near, mode))[:]


def rotation_rows(rotations: Iterable[Quaternion], mode: str, near: Floats) -> Floats:
    """Quaternions as rows, each close to the one before, and the first close to `near`."""
    rows = [near.tolist()]
    for rotation in rotations:
        rows.append(rotation_row(rotation, mode, rows[-1]))
    return np.array(rows[1:], dtype=np.float32)


def make_compatible(rows: Floats, mode: str, near: Floats) -> Floats:
    """The same rotations, such that the way from `near` and from row to row is the short one.

    Blender interpolates and blends number by number. A quaternion and its negative are one
    rotation, and so are angles a full turn apart, but half-way between the two is a spin.
    """
    before = np.concatenate([near[None], rows[:-1]])
    if mode == "QUATERNION":
        is_flipped = np.einsum("ij,ij->i", rows, before) < 0.0
        return unit(rows) * np.cumprod(np.where(is_flipped, -1, 1), dtype=rows.dtype)[:, None]
    if np.abs(rows - before).max() < 1.0:
        return rows
    return rotation_rows([quaternion_of(row, mode) for row in rows.tolist()], mode, near)
