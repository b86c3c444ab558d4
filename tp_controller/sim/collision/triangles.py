"""Turns float64 triangles into a tree that float32 arithmetic answers accurately.

Arrays of triangles are indexed [axis, corner, triangle].
"""

import numpy as np
from mathutils.bvhtree import BVHTree

from ..vectors import Vec3
from .mesh import Array

Box = tuple[float, float, float, float, float, float]  # the low corner, then the high one

_SLIVER = 30.0  # length over width from which a triangle needs care


def boxes_of(corners: Array) -> Array:
    return np.concatenate([corners.min(axis=1), -corners.max(axis=1)])


def _starting_at(corners: Array, first: Array) -> Array:
    """The same triangles, each renumbered to begin at its corner `first`."""
    return corners[:, (first + np.arange(3)[:, None]) % 3, np.arange(len(first))]


def _cut(corners: Array, depth: Array) -> Array:
    """The parts of the triangles where `depth`, given at each corner, is positive."""
    inside = depth >= 0
    count = inside.sum(axis=0)
    crossing = (count == 1) | (count == 2)
    if not crossing.any():
        return corners[:, :, count == 3]
    tip_inside = count[crossing] == 1
    tip = (inside[:, crossing] == tip_inside).argmax(axis=0)
    turned = _starting_at(np.concatenate([corners, depth[None]])[:, :, crossing], tip)
    a, b, c = turned.swapaxes(0, 1)
    ab = a + (b - a) * (a[3] / (a[3] - b[3]))
    ac = a + (c - a) * (a[3] / (a[3] - c[3]))
    near = np.where(tip_inside, np.array([a, ab, ac]), np.array([ab, b, c]))
    far = np.array([ab, c, ac])[:, :, ~tip_inside]
    parts = np.concatenate([near, far], axis=2).swapaxes(0, 1)[:3]
    return np.concatenate([corners[:, :, count == 3], parts], axis=2)


def clip(corners: Array, box: Box, margin: float) -> Array:
    """The parts of the triangles within `margin` of the box."""
    for axis in range(3):
        corners = _cut(corners, corners[axis] - (box[axis] - margin))
        corners = _cut(corners, (box[axis + 3] + margin) - corners[axis])
    return corners


def _well_shaped(corners: Array, thinnest: float) -> Array:
    """Drops triangles with no area, and makes two right triangles of each sliver.

    Blender's closest-point test loses digits as (length / width) squared, but only as
    length / width when a triangle's first corner is a right angle.
    """
    edges = corners[:, (1, 2, 0)] - corners
    squares = (edges * edges).sum(axis=0)
    longest = squares.max(axis=0)
    (ux, uy, uz), (vx, vy, vz) = edges[:, 0], edges[:, 1]
    area = np.sqrt((uy * vz - uz * vy) ** 2 + (uz * vx - ux * vz) ** 2 + (ux * vy - uy * vx) ** 2)
    real = area > thinnest * np.sqrt(longest)
    plump = real & (area * _SLIVER > longest)
    if plump.all():
        return corners
    thin = real & ~plump
    a, b, c = _starting_at(corners[:, :, thin], squares[:, thin].argmax(axis=0)).swapaxes(0, 1)
    length = np.sqrt(longest[thin])
    along = ((c - a) * (b - a)).sum(axis=0) / length
    foot = a + (b - a) * (along / length)
    first = np.stack([foot, c, a], axis=1)[:, :, along > thinnest]
    second = np.stack([foot, b, c], axis=1)[:, :, length - along > thinnest]
    return np.concatenate([corners[:, :, plump], first, second], axis=2)


def build_tree(corners: Array, origin: Vec3, thinnest: float) -> BVHTree | None:
    """A tree whose coordinates are relative to `origin`, or None if nothing has an area."""
    corners = _well_shaped(corners - np.array(origin)[:, None, None], thinnest)
    count = corners.shape[2]
    if not count:
        return None
    # Tuples of numbers, unlike lists, never bring on a full garbage collection.
    vertices = list(zip(*corners.reshape(3, -1).tolist(), strict=True))
    faces = list(zip(*(range(at * count, (at + 1) * count) for at in range(3)), strict=True))
    return BVHTree.FromPolygons(vertices, faces, all_triangles=True)
