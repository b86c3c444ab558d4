"""A k-d tree that is built only where queries reach, down to cells with one small BVH each."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...maths.vectors import Vec3
from .mesh import Array
from .pool import MeshPool, TriangleGroups
from .triangles import Box, boxes_of, build_tree, clip

_MAX_TREE_TRIANGLES = 700  # about a millisecond to build
_MAX_FETCHED_TRIANGLES = 2500
_MAX_KEPT_TRIANGLES = 400_000  # about 50 MB of trees
# Metres are for a 1.8 m character, and are multiplied by the world's size.
_MAX_WIDTH_METRES = 16.0  # in such a cell float32 resolves a micrometre
_MIN_WIDTH_METRES = 0.1
_MIN_THICKNESS_METRES = 2e-6  # a thinner triangle is dropped
_SPLIT_FRACTION = 0.47  # off centre, because characters start in the middle of symmetric levels
_MAX_STRADDLING_FRACTION = 0.3
# What opening a cell costs in time, and keeping it in memory, are both counted in triangles.
_OPENING_WORK = 150
_CELL_WEIGHT = 40


class CellCache:
    """Bounds the memory of opened cells by closing those unused for longest."""

    def __init__(self, size: float) -> None:
        self.size = size
        self.limit, self.held = _MAX_KEPT_TRIANGLES, 0
        self.clock = 0  # counts openings
        self.work = 0  # an estimate of all opening so far, in triangles put into trees
        self._weights: dict[Cell, int] = {}

    def charge(self, cell: Cell, weight: int) -> None:
        self.clock += 1
        cell.last_used = self.clock
        self._weights[cell] = self._weights.get(cell, 0) + weight
        self.held += weight

    def trim(self) -> None:
        if self.held <= self.limit:
            return
        for cell in sorted(self._weights, key=lambda cell: cell.last_used):
            # Cells are closed from the bottom up, so that none is left without a parent.
            if not any(child in self._weights for child in cell.children or ()):
                self.held -= self._weights.pop(cell)
                cell.children = cell.tree = None
                if self.held <= self.limit * 0.985:
                    return

    def release(self, root: Cell) -> None:
        """Forgets a hierarchy that is no longer in the world."""
        if root in self._weights:
            self.held -= self._weights.pop(root)
            for child in root.children or ():
                self.release(child)
            root.children = root.tree = None


def _overlapping(boxes: Array, box: Box) -> Array:
    limits = np.array([box[3], box[4], box[5], -box[0], -box[1], -box[2]])
    return (boxes <= limits[:, None]).all(axis=0)


def _tightened(box: Box, boxes: Array) -> Box:
    x, y, z, far_x, far_y, far_z = boxes.min(axis=1).tolist()
    x0, y0, z0, x1, y1, z1 = box
    return max(x0, x), max(y0, y), max(z0, z), min(x1, -far_x), min(y1, -far_y), min(z1, -far_z)


def _width(box: Box) -> float:
    return max(box[3] - box[0], box[4] - box[1], box[5] - box[2])


def _widths(boxes: Array) -> Array:
    return -(boxes[:3] + boxes[3:]).min(axis=0)


def _longest_first(box: Box) -> list[int]:
    return sorted(range(3), key=lambda axis: box[axis] - box[axis + 3])


def _middle(box: Box, axis: int) -> float:
    return box[axis] + (box[axis + 3] - box[axis]) * _SPLIT_FRACTION


def _split_axis(box: Box, boxes: Array) -> int | None:
    """None if any cut would leave most triangles on both sides, as in a fan of slivers."""
    for axis in _longest_first(box):
        if box[axis + 3] - box[axis] > _width(box) / 64:
            middle = _middle(box, axis)
            both = (boxes[axis] <= middle) & (boxes[axis + 3] < -middle)
            if np.count_nonzero(both) < _MAX_STRADDLING_FRACTION * len(both):
                return axis
    return None


@dataclass(eq=False, repr=False, slots=True)
class Cell:
    """Closed at first. Opening gives it either a `tree` or `children` (none if it is empty).

    Large cells hold groups of triangles. The first one small enough fetches the triangles
    themselves; it is the `owner` of the cells below it, which are forgotten together with it.
    """

    _cache: CellCache
    _pool: MeshPool
    box: Box
    _contents: TriangleGroups | Array
    owner: Cell | None = None
    children: tuple[Cell, ...] | None = None
    axis: int = 0
    middle: float = 0.0  # where on that axis the children meet
    tree: Any = None  # a BVHTree, whose stubs do not allow for tuples or for a miss
    origin: Vec3 = field(init=False)  # of the tree's coordinates
    last_used: int = 0

    def __post_init__(self) -> None:
        x0, y0, z0, x1, y1, z1 = self.box
        self.origin = ((x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2)

    @staticmethod
    def around(pool: MeshPool, cache: CellCache) -> Cell | None:
        """The root cell of a pool, or None if there is nothing in it."""
        if not len(pool.roots.nodes):
            return None
        everywhere = (-np.inf, -np.inf, -np.inf, np.inf, np.inf, np.inf)
        return Cell(cache, pool, _tightened(everywhere, pool.roots.boxes), pool.roots)

    def distance_squared(self, x: float, y: float, z: float) -> float:
        x0, y0, z0, x1, y1, z1 = self.box
        dx = x0 - x if x < x0 else x - x1 if x > x1 else 0.0
        dy = y0 - y if y < y0 else y - y1 if y > y1 else 0.0
        dz = z0 - z if z < z0 else z - z1 if z > z1 else 0.0
        return dx * dx + dy * dy + dz * dz

    def open(self) -> None:
        self._cache.trim()
        self._cache.work += _OPENING_WORK
        contents = self._contents
        if isinstance(contents, TriangleGroups):
            self._open_groups(contents)
        else:
            self._contents = np.empty(0)  # only an owner is ever opened twice
            self._open_triangles(contents)

    def _open_groups(self, groups: TriangleGroups) -> None:
        pool, size, box = self._pool, self._cache.size, self.box
        self._cache.charge(self, _CELL_WEIGHT + len(groups.nodes))
        while True:
            width = _width(box)
            sizes = pool.sizes[groups.nodes]
            narrow = width <= _MAX_WIDTH_METRES * size
            if narrow and sizes.sum() <= _MAX_TREE_TRIANGLES:
                break
            widths = _widths(groups.boxes)
            coarse = (widths > width / 2) & pool.divisible(groups)
            if not coarse.any():
                # Halving the cell would not part the groups that are wider than it is.
                parted = sizes[widths <= width / 2].sum()
                if width <= _MIN_WIDTH_METRES * size or (
                    narrow and parted <= _MAX_FETCHED_TRIANGLES
                ):
                    break
                self._split(box, _longest_first(box)[0], groups, groups.boxes)
                return
            groups = pool.expand(groups, coarse)
            groups = groups.select(_overlapping(groups.boxes, box))
            if not len(groups.nodes):
                self.children = ()
                return
            box = _tightened(box, groups.boxes)
        corners = pool.fetch(groups)
        self._cache.work += _OPENING_WORK + corners.shape[2] // 5
        corners = corners.compress(_overlapping(boxes_of(corners), box), axis=2)
        self._cache.charge(self, corners.shape[2])
        self._open_triangles(corners)

    def _open_triangles(self, corners: Array) -> None:
        size, box = self._cache.size, self.box
        self._cache.charge(self.owner or self, _CELL_WEIGHT)
        boxes = boxes_of(corners)
        if corners.shape[2] > _MAX_TREE_TRIANGLES:
            box = _tightened(box, boxes)
            axis = _split_axis(box, boxes) if _width(box) > _MIN_WIDTH_METRES * size else None
            if axis is not None:
                self._split(box, axis, corners, boxes)
                return
        # Very long triangles lose precision in float32.
        long = _widths(boxes) > 2 * _MAX_WIDTH_METRES * size
        if long.any():
            parts = clip(corners.compress(long, axis=2), box, 0.01 * size)
            corners = np.concatenate([corners.compress(~long, axis=2), parts], axis=2)
        self._cache.work += corners.shape[2]
        self.tree = build_tree(corners, self.origin, _MIN_THICKNESS_METRES * size)
        if self.tree is None:
            self.children = ()

    def _split(self, box: Box, axis: int, contents: TriangleGroups | Array, boxes: Array) -> None:
        middle = _middle(box, axis)
        children = []
        for side, mask in ((axis + 3, boxes[axis] <= middle), (axis, boxes[axis + 3] < -middle)):
            if not mask.any():
                continue
            half: Any = (*box[:side], middle, *box[side + 1 :])
            half = _tightened(half, boxes.compress(mask, axis=1))
            if isinstance(contents, TriangleGroups):
                children.append(Cell(self._cache, self._pool, half, contents.select(mask)))
            else:
                part = contents.compress(mask, axis=2)
                children.append(Cell(self._cache, self._pool, half, part, self.owner or self))
        self.axis, self.middle, self.children = axis, middle, tuple(children)
