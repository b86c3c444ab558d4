"""Arrays of unit quaternions, with (w, x, y, z) along the last axis."""

import numpy as np

from .arrays import Floats
from .transforms import cross


def product(first: Floats, second: Floats) -> Floats:
    """`second` is applied first."""
    (w1, v1), (w2, v2) = ((each[..., :1], each[..., 1:]) for each in (first, second))
    scalar = w1 * w2 - (v1 * v2).sum(axis=-1, keepdims=True)
    return np.concatenate([scalar, w1 * v2 + w2 * v1 + cross(v1, v2)], axis=-1)


def conjugate(rotations: Floats) -> Floats:
    return rotations * np.array([1, -1, -1, -1], dtype=rotations.dtype)


def rotated(rotations: Floats, vectors: Floats) -> Floats:
    twice = 2.0 * cross(rotations[..., 1:], vectors)
    return vectors + rotations[..., :1] * twice + cross(rotations[..., 1:], twice)


def about_axis(axis: int, angles: Floats) -> Floats:
    """`axis` is 0, 1 or 2 for X, Y or Z."""
    rotations = np.zeros((*angles.shape, 4), dtype=angles.dtype)
    rotations[..., 0], rotations[..., 1 + axis] = np.cos(angles / 2), np.sin(angles / 2)
    return rotations
