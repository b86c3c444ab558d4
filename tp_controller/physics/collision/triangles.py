"""Turns float64 triangles into a tree that float32 arithmetic answers accurately.

Arrays of triangles are indexed [axis, corner, triangle].
"""

import numpy as np
from mathutils.bvhtree import BVHTree

from ...maths.vectors import Vec3
from .mesh import Array

Box = tuple[float, float, float, float, float, float]  # the low corner, then the high one

_MAX_CLIPPED_ONE_BY_ONE = 24  # the usual case, a floor under clutter, is faster without numpy
_SLIVER_ASPECT = 30.0  # length over width from which a triangle needs care


def boxes_of(corners: Array) -> Array:
    a, b, c = corners[:, 0], corners[:, 1], corners[:, 2]
    return np.concatenate([np.minimum(np.minimum(a, b), c), -np.maximum(np.maximum(a, b), c)])


def _starting_at(corners: Array, first: Array) -> Array:
    """The same triangles, each renumbered to begin at its corner `first`."""
    return corners[:, (first + np.arange(3)[:, None]) % 3, np.arange(len(first))]


def _cut(corners: Array, depth: Array) -> Array:
    """The parts of the triangles where `depth`, given at each corner, is positive."""
    inside = depth >= 0
    count = inside.sum(axis=0)
    crossing = (count == 1) | (count == 2)
    if not crossing.any():
        return corners.compress(count == 3, axis=2)
    tip_inside = count[crossing] == 1
    tip = (inside[:, crossing] == tip_inside).argmax(axis=0)
    renumbered = _starting_at(np.concatenate([corners, depth[None]])[:, :, crossing], tip)
    a, b, c = renumbered.swapaxes(0, 1)
    ab = a + (b - a) * (a[3] / (a[3] - b[3]))
    ac = a + (c - a) * (a[3] / (a[3] - c[3]))
    near = np.where(tip_inside, np.array([a, ab, ac]), np.array([ab, b, c]))
    far = np.array([ab, c, ac])[:, :, ~tip_inside]
    parts = np.concatenate([near, far], axis=2).swapaxes(0, 1)[:3]
    return np.concatenate([corners.compress(count == 3, axis=2), parts], axis=2)


def _clip_one(polygon: list[list[float]], box: Box, margin: float) -> list[list[list[float]]]:
    for side, sign in enumerate((1, 1, 1, -1, -1, -1)):
        depths = [sign * (point[side % 3] - box[side]) + margin for point in polygon]
        if min(depths, default=0) >= 0:
            continue
        kept = []
        for index, (point, depth) in enumerate(zip(polygon, depths, strict=True)):
            if (depth >= 0) != (depths[index - 1] >= 0):
                alpha = depth / (depth - depths[index - 1])
                pairs = zip(point, polygon[index - 1], strict=True)
                kept.append([here + (there - here) * alpha for here, there in pairs])
            if depth >= 0:
                kept.append(point)
        polygon = kept
    return [[polygon[0], polygon[k - 1], polygon[k]] for k in range(2, len(polygon))]


def clip(corners: Array, box: Box, margin: float) -> Array:
    """The parts of the triangles within `margin` of the box."""
    if corners.shape[2] <= _MAX_CLIPPED_ONE_BY_ONE:
        parts = [part for each in corners.T.tolist() for part in _clip_one(each, box, margin)]
        return np.ascontiguousarray(np.reshape(parts, (-1, 3, 3)).T)
    for axis in range(3):
        corners = _cut(corners, corners[axis] - (box[axis] - margin))
        corners = _cut(corners, (box[axis + 3] + margin) - corners[axis])
    return corners


def _well_shaped(corners: Array, thinnest: float) -> Array:
    """Drops triangles with no area, and makes two right triangles of each sliver.

    Blender's closest-point test loses digits as (length / width) squared, but only as
    length / width when a triangle's first corner is a right angle.
    """
    edges = corners.take((1, 2, 0), axis=1) - corners
    squares = (edges * edges).sum(axis=0)
    longest = squares.max(axis=0)
    (ux, uy, uz), (vx, vy, vz) = edges[:, 0], edges[:, 1]
    area = np.sqrt((uy * vz - uz * vy) ** 2 + (uz * vx - ux * vz) ** 2 + (ux * vy - uy * vx) ** 2)
    has_area = area > thinnest * np.sqrt(longest)
    regular = has_area & (area * _SLIVER_ASPECT > longest)
    if regular.all():
        return corners
    thin = has_area & ~regular
    if not thin.any():
        return corners.compress(regular, axis=2)
    a, b, c = _starting_at(
        corners.compress(thin, axis=2), squares[:, thin].argmax(axis=0)
    ).swapaxes(0, 1)
    length = np.sqrt(longest[thin])
    along = ((c - a) * (b - a)).sum(axis=0) / length
    foot = a + (b - a) * (along / length)
    first = np.stack([foot, c, a], axis=1)[:, :, along > thinnest]
    second = np.stack([foot, b, c], axis=1)[:, :, length - along > thinnest]
    return np.concatenate([corners.compress(regular, axis=2), first, second], axis=2)


def build_tree(corners: Array, origin: Vec3, thinnest: float) -> BVHTree | None:
    """A tree whose coordinates are relative to `origin`, or None if nothing has an area."""
    corners = _well_shaped(corners - np.array(origin)[:, None, None], thinnest)
    if not corners.shape[2]:
        return None
    vertices, faces = _welded(corners.reshape(3, -1))
    # Tuples of numbers, unlike lists, never bring on a full garbage collection.
    return BVHTree.FromPolygons(
        list(zip(*vertices.tolist(), strict=True)),
        list(zip(*faces.reshape(3, -1).tolist(), strict=True)),
        all_triangles=True,
    )


def _welded(points: Array) -> tuple[Array, Array]:
    """Merges equal points, since Python objects are most of a build. Also gives their numbers."""
    order = (points[0] + points[1] * 1.6180339887 + points[2] * 2.7182818285).argsort()
    points = points.take(order, axis=1)
    changes = points[:, 1:] != points[:, :-1]
    new = np.concatenate([[True], changes[0] | changes[1] | changes[2]])
    numbers = np.empty_like(order)
    numbers[order] = new.cumsum() - 1
    return points.compress(new, axis=1), numbers
