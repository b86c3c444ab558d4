"""Space halved again and again, only where somebody looks, down to cells with one small tree."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...maths.vectors import Vec3
from .mesh import Array
from .pool import Items, Pool
from .triangles import Box, boxes_of, build_tree, clip

_TREE_TRIANGLES = 700  # about a millisecond to build
_FETCH_TRIANGLES = 2500
_WIDEST = 16.0  # times the size: float32 then resolves a micrometre
_NARROWEST = 0.1
_THINNEST = 2e-6
_SPLIT_AT = 0.47  # off centre, because characters start in the middle of symmetric levels
_KEPT_TRIANGLES = 400_000  # about 50 MB of trees
_STRADDLING = 0.3
_OPENING_WORK = 150
_CELL_WEIGHT = 40  # what a cell itself costs, counted in triangles


class Budget:
    """Bounds the memory of opened cells by closing those unused for longest."""

    def __init__(self, size: float, limit: int = _KEPT_TRIANGLES) -> None:
        self.size = size
        self.limit = limit
        self.clock = 0  # counts openings
        self.work = 0  # an estimate of all opening so far, in triangles put into trees
        self.held = 0
        self._weights: dict[Cell, int] = {}

    def charge(self, cell: Cell, weight: int) -> None:
        self.clock += 1
        cell.used = self.clock
        self._weights[cell] = self._weights.get(cell, 0) + weight
        self.held += weight

    def trim(self) -> None:
        if self.held <= self.limit:
            return
        for cell in sorted(self._weights, key=lambda cell: cell.used):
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


def _touching(boxes: Array, box: Box) -> Array:
    limits = np.array([box[3], box[4], box[5], -box[0], -box[1], -box[2]])
    return (boxes <= limits[:, None]).all(axis=0)


def _tightened(box: Box, boxes: Array) -> Box:
    x, y, z, far_x, far_y, far_z = boxes.min(axis=1).tolist()
    return (
        max(box[0], x),
        max(box[1], y),
        max(box[2], z),
        min(box[3], -far_x),
        min(box[4], -far_y),
        min(box[5], -far_z),
    )


def _width(box: Box) -> float:
    return max(box[3] - box[0], box[4] - box[1], box[5] - box[2])


def _widths(boxes: Array) -> Array:
    return -(boxes[:3] + boxes[3:]).min(axis=0)


def _longest_first(box: Box) -> list[int]:
    return sorted(range(3), key=lambda axis: box[axis] - box[axis + 3])


def _middle(box: Box, axis: int) -> float:
    return box[axis] + (box[axis + 3] - box[axis]) * _SPLIT_AT


def _parting_axis(box: Box, boxes: Array) -> int | None:
    """None if any cut would leave most triangles on both sides, as in a fan of slivers."""
    for axis in _longest_first(box):
        if box[axis + 3] - box[axis] > _width(box) / 64:
            middle = _middle(box, axis)
            both = (boxes[axis] <= middle) & (boxes[axis + 3] < -middle)
            if np.count_nonzero(both) < _STRADDLING * len(both):
                return axis
    return None


class Cell:
    """Closed at first. Opening gives it either a `tree` or `children` (none if it is empty).

    Large cells hold groups of triangles. The first one small enough fetches the triangles
    themselves; it is the `home` of the cells below it, which are forgotten together with it.
    """

    __slots__ = (
        "_budget",
        "_contents",
        "_pool",
        "axis",
        "box",
        "children",
        "home",
        "middle",
        "origin",
        "tree",
        "used",
    )

    def __init__(
        self, budget: Budget, pool: Pool, box: Box, contents: Items | Array, home: Cell | None
    ) -> None:
        self._budget, self._pool, self._contents = budget, pool, contents
        self.box = box
        self.home = home
        self.children: tuple[Cell, ...] | None = None
        self.tree: Any = None
        self.origin: Vec3 = ((box[0] + box[3]) / 2, (box[1] + box[4]) / 2, (box[2] + box[5]) / 2)
        self.axis, self.middle = 0, 0.0
        self.used = 0

    @staticmethod
    def around(pool: Pool, budget: Budget) -> Cell | None:
        """The root cell of a pool, or None if there is nothing in it."""
        if not len(pool.roots.groups):
            return None
        everywhere = (-np.inf, -np.inf, -np.inf, np.inf, np.inf, np.inf)
        return Cell(budget, pool, _tightened(everywhere, pool.roots.boxes), pool.roots, None)

    def distance_squared(self, x: float, y: float, z: float) -> float:
        x0, y0, z0, x1, y1, z1 = self.box
        dx = x0 - x if x < x0 else x - x1 if x > x1 else 0.0
        dy = y0 - y if y < y0 else y - y1 if y > y1 else 0.0
        dz = z0 - z if z < z0 else z - z1 if z > z1 else 0.0
        return dx * dx + dy * dy + dz * dz

    def open(self) -> None:
        self._budget.trim()
        self._budget.work += _OPENING_WORK
        contents = self._contents
        if isinstance(contents, Items):
            self._open_groups(contents)
        else:
            self._contents = np.empty(0)  # only a home is ever opened twice
            self._open_triangles(contents)

    def _open_groups(self, items: Items) -> None:
        pool, size, box = self._pool, self._budget.size, self.box
        self._budget.charge(self, _CELL_WEIGHT + len(items.groups))
        while True:
            width = _width(box)
            sizes = pool.sizes[items.groups]
            narrow = width <= _WIDEST * size
            if narrow and sizes.sum() <= _TREE_TRIANGLES:
                break
            widths = _widths(items.boxes)
            coarse = (widths > width / 2) & pool.divisible(items)
            if not coarse.any():
                # Halving the cell would not part the groups that are wider than it is.
                parted = sizes[widths <= width / 2].sum()
                if width <= _NARROWEST * size or (narrow and parted <= _FETCH_TRIANGLES):
                    break
                self._split(box, _longest_first(box)[0], items, items.boxes)
                return
            items = pool.expand(items, coarse)
            items = items.select(_touching(items.boxes, box))
            if not len(items.groups):
                self.children = ()
                return
            box = _tightened(box, items.boxes)
        corners = pool.fetch(items)
        self._budget.work += _OPENING_WORK + corners.shape[2] // 5
        corners = corners.compress(_touching(boxes_of(corners), box), axis=2)
        self._budget.charge(self, corners.shape[2])
        self._open_triangles(corners)

    def _open_triangles(self, corners: Array) -> None:
        size, box = self._budget.size, self.box
        self._budget.charge(self.home or self, _CELL_WEIGHT)
        boxes = boxes_of(corners)
        if corners.shape[2] > _TREE_TRIANGLES:
            box = _tightened(box, boxes)
            axis = _parting_axis(box, boxes) if _width(box) > _NARROWEST * size else None
            if axis is not None:
                self._split(box, axis, corners, boxes)
                return
        # Very long triangles lose precision in float32.
        long = _widths(boxes) > 2 * _WIDEST * size
        if long.any():
            parts = clip(corners.compress(long, axis=2), box, 0.01 * size)
            corners = np.concatenate([corners.compress(~long, axis=2), parts], axis=2)
        self._budget.work += corners.shape[2]
        self.tree = build_tree(corners, self.origin, _THINNEST * size)
        if self.tree is None:
            self.children = ()

    def _split(self, box: Box, axis: int, contents: Items | Array, boxes: Array) -> None:
        middle = _middle(box, axis)
        children = []
        for side, mask in ((axis + 3, boxes[axis] <= middle), (axis, boxes[axis + 3] < -middle)):
            if not mask.any():
                continue
            half: Any = (*box[:side], middle, *box[side + 1 :])
            half = _tightened(half, boxes.compress(mask, axis=1))
            if isinstance(contents, Items):
                children.append(Cell(self._budget, self._pool, half, contents.select(mask), None))
            else:
                part = contents.compress(mask, axis=2)
                children.append(Cell(self._budget, self._pool, half, part, self.home or self))
        self.axis, self.middle, self.children = axis, middle, tuple(children)
