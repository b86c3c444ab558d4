"""Nearest points and rays, for one user that keeps asking about the same neighbourhood."""

from __future__ import annotations

import heapq
import math
from collections.abc import Sequence
from typing import Any, Protocol

from ..vectors import Vec3
from .cells import Budget, Cell
from .triangles import Box

# Distance, the point's x, y and z, the face's normal (of either sign), and the obstacle (None
# for static geometry). A plain tuple, because several are made every tick.
Hit = tuple[float, float, float, float, Any, Any]

_NOWHERE: Box = (math.inf, math.inf, math.inf, -math.inf, -math.inf, -math.inf)
_MARGIN = 1.5  # times the size
_FRONTIER = 6


class Obstacle(Protocol):
    """Anything solid that is not static triangles: a moving body, the virtual floor."""

    def nearest(self, x: float, y: float, z: float, limit: float) -> Hit | None: ...

    def ray(self, start: Vec3, direction: Vec3, limit: float) -> Hit | None: ...


class View:
    """Remembers the few cells around its last query, so a query's cost is not the level's size."""

    def __init__(self, roots: Sequence[Cell], budget: Budget) -> None:
        self.obstacles: Sequence[Obstacle] = ()
        self.size = budget.size
        self._roots = roots
        self._budget = budget
        self._box = _NOWHERE
        self._cells: list[Cell] = []

    def of_obstacles(self, obstacles: Sequence[Obstacle]) -> View:
        """A view with these in it and nothing else."""
        view = View((), self._budget)
        view.obstacles = obstacles
        return view

    def forget(self) -> None:
        self._box = _NOWHERE

    def _gather(self, x: float, y: float, z: float, limit: float) -> None:
        reach = limit + _MARGIN * self._budget.size
        x0, y0, z0, x1, y1, z1 = x - reach, y - reach, z - reach, x + reach, y + reach, z + reach
        self._box = (x0, y0, z0, x1, y1, z1)
        cells: list[Cell] = []
        self._cells = cells
        queue = list(self._roots)
        for done, cell in enumerate(queue):
            a, b, c, d, e, f = cell.box
            if a > x1 or b > y1 or c > z1 or d < x0 or e < y0 or f < z0:
                continue
            if cell.children is None or len(cells) + len(queue) - done > _FRONTIER:
                cells.append(cell)
            else:
                queue.extend(cell.children)

    def nearest(self, x: float, y: float, z: float, limit: float) -> Hit | None:
        """The closest point of any surface within `limit`."""
        x0, y0, z0, x1, y1, z1 = self._box
        if not (
            x0 + limit <= x <= x1 - limit
            and y0 + limit <= y <= y1 - limit
            and z0 + limit <= z <= z1 - limit
        ):
            self._gather(x, y, z, limit)
        best = None
        for obstacle in self.obstacles:
            if hit := obstacle.nearest(x, y, z, limit):
                best, limit = hit, hit[0]
        stack = self._cells[:]
        while stack:
            cell = stack.pop()
            # Cell.distance_squared, written out: this loop is most of a tick.
            x0, y0, z0, x1, y1, z1 = cell.box
            dx = x0 - x if x < x0 else x - x1 if x > x1 else 0.0
            dy = y0 - y if y < y0 else y - y1 if y > y1 else 0.0
            dz = z0 - z if z < z0 else z - z1 if z > z1 else 0.0
            if dx * dx + dy * dy + dz * dz > limit * limit:
                continue
            if cell.tree is not None:
                ox, oy, oz = cell.origin
                point, normal, _, distance = cell.tree.find_nearest((x - ox, y - oy, z - oz), limit)
                (cell.home or cell).used = self._budget.clock
                if point is not None:
                    limit = distance
                    best = (distance, point.x + ox, point.y + oy, point.z + oz, normal, None)
            elif cell.children is None:
                cell.open()
                stack.append(cell)
                self._box = _NOWHERE
            elif (x, y, z)[cell.axis] > cell.middle:
                stack += cell.children  # the nearer half first: its answer rules out the other
            else:
                stack += cell.children[::-1]
        return best

    def ray(self, start: Vec3, direction: Vec3, limit: float) -> Hit | None:
        """The first surface, from either side, along a unit direction."""
        best = None
        for obstacle in self.obstacles:
            if hit := obstacle.ray(start, direction, limit):
                best, limit = hit, hit[0]
        x, y, z = start
        dx, dy, dz = direction
        x0, y0, z0, x1, y1, z1 = self._box
        close = limit <= min(x - x0, x1 - x, y - y0, y1 - y, z - z0, z1 - z)
        pad = 1e-3 * self._budget.size
        waiting: Sequence[Cell] = self._cells if close else self._roots
        heap: list[tuple[float, int, Cell]] = []
        order = 0
        while True:
            for cell in waiting:
                entry = _entry(cell.box, start, direction, pad)
                if entry <= limit and entry < math.inf:
                    heapq.heappush(heap, (entry, order := order + 1, cell))
            if not heap or heap[0][0] > limit:
                return best
            entry, _, cell = heapq.heappop(heap)
            if cell.tree is None and cell.children is None:
                cell.open()
            waiting = cell.children or ()
            if cell.tree is not None:
                # Start at the cell, because float32 cannot hold a distant origin.
                ox, oy, oz = cell.origin
                local = (x + dx * entry - ox, y + dy * entry - oy, z + dz * entry - oz)
                _, normal, _, length = cell.tree.ray_cast(
                    local, direction, min(limit - entry, 1e30)
                )
                if normal is not None:
                    limit = entry + length
                    best = (limit, x + dx * limit, y + dy * limit, z + dz * limit, normal, None)


def _entry(box: Box, start: Vec3, direction: Vec3, pad: float) -> float:
    """How far along the ray the padded box begins; infinity if the ray misses it."""
    near, far = 0.0, math.inf
    for axis in range(3):
        low, high = box[axis] - pad - start[axis], box[axis + 3] + pad - start[axis]
        rate = direction[axis]
        if rate > 0:
            near, far = max(near, low / rate), min(far, high / rate)
        elif rate < 0:
            near, far = max(near, high / rate), min(far, low / rate)
        elif low > 0 or high < 0:
            return math.inf
    return near if near <= far else math.inf
