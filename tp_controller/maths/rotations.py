"""Rotation matrices, one or a stack at a time."""

import itertools
import math

import numpy as np

from .arrays import Floats

UP = np.array([0.0, 0.0, 1.0])

_SIGNED = (
    np.eye(3)[list(order)] * signs
    for order in itertools.permutations(range(3))
    for signs in itertools.product((1, -1), repeat=3)
)
_QUARTER_TURNS = np.array([each for each in _SIGNED if np.linalg.det(each) > 0])


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
    return scaled


def cross(one: Floats, other: Floats) -> Floats:
    """Three times as quick as numpy's, on short stacks."""
    ahead, behind = [1, 2, 0], [2, 0, 1]
    product: Floats = one[..., ahead] * other[..., behind] - one[..., behind] * other[..., ahead]
    return product


def length(vector: Floats) -> float:
    return float(np.linalg.norm(vector))


def degrees_between(one: Floats, other: Floats) -> Floats:
    angle: Floats = np.degrees(np.arccos(np.clip((unit(one) * unit(other)).sum(-1), -1.0, 1.0)))
    return angle


def degrees_of(turn: Floats) -> float:
    return math.degrees(math.acos(min(max((float(np.trace(turn)) - 1.0) / 2.0, -1.0), 1.0)))


def rotation_of(matrices: Floats) -> Floats:
    """Without scale and shear, keeping Y, along which bones point."""
    y = unit(matrices[..., :3, 1])
    z = unit(cross(matrices[..., :3, 0], y))
    return np.stack([cross(y, z), y, z], axis=-1)


def swing(start: Floats, end: Floats) -> Floats:
    """The least rotation that turns one direction into another."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    # Two reflections make a rotation, and any perpendicular serves for opposite directions.
    aside = cross(start, np.eye(3)[np.abs(start).argmin(axis=-1)])
    halfway = unit(start + end + 1e-9 * aside)
    return _reflection(halfway) @ _reflection(start)


def _reflection(normal: Floats) -> Floats:
    return np.eye(3) - 2.0 * normal[..., :, None] * normal[..., None, :]


def best_turn(start: Floats, end: Floats) -> Floats:
    """The rotation that best takes one set of vectors to another (Kabsch)."""
    left, _, right = np.linalg.svd(np.swapaxes(end, -1, -2) @ start)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    turn: Floats = left @ right
    return turn


def squared(turn: Floats) -> Floats:
    """The nearest rotation that takes axes to axes."""
    nearest: Floats = _QUARTER_TURNS[(_QUARTER_TURNS * turn).sum(axis=(1, 2)).argmax()]
    return nearest


def nearest_axis(vector: Floats) -> Floats:
    axis = int(np.abs(vector).argmax())
    nearest: Floats = np.eye(3)[axis] * (1.0 if vector[axis] >= 0.0 else -1.0)
    return nearest


def affine(linear: Floats, place: Floats) -> Floats:
    matrices = np.zeros((*np.broadcast_shapes(linear.shape[:-2], place.shape[:-1]), 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, place, 1.0
    return matrices


def undone(linear: Floats) -> Floats:
    """The inverse of 3x3 matrices. numpy's own wakes a pool of threads for each one."""
    x, y, z = (linear[..., axis] for axis in range(3))
    rows = np.stack([cross(y, z), cross(z, x), cross(x, y)], axis=-2)
    volume = (x * rows[..., 0, :]).sum(axis=-1)[..., None, None]
    # A clip may hide a bone by scaling it to nothing.
    is_flat = np.abs(volume) < 1e-18
    return np.where(is_flat, np.eye(3), rows / np.where(is_flat, 1.0, volume))


def quaternions_of(turns: Floats) -> Floats:
    """(w, x, y, z) rows for a sequence of rotations, with no change of sign along it."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(turns, 0, -1)
    products = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    # Each row is the quaternion times one of its components. The largest is the most exact.
    rows = unit(products[np.einsum("iis->is", products).argmax(0), :, np.arange(len(turns))])
    agreement = np.concatenate([rows[:1, 0], (rows[1:] * rows[:-1]).sum(axis=1)])
    signed: Floats = rows * np.cumprod(np.where(agreement < 0.0, -1.0, 1.0))[:, None]
    return signed
