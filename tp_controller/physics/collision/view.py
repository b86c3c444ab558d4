"""Nearest points and rays, for one user that keeps asking about the same neighbourhood."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from ...maths.vectors import Vec3
from .cells import Budget, Cell
from .triangles import Box

# Distance, the point's x, y and z, the face's normal (of either sign), and the obstacle (None
# for static geometry). A plain tuple, because several are made every tick.
Hit = tuple[float, float, float, float, Any, Any]

_NOWHERE: Box = (math.inf, math.inf, math.inf, -math.inf, -math.inf, -math.inf)
_EVERYWHERE: Box = (-math.inf, -math.inf, -math.inf, math.inf, math.inf, math.inf)
_MARGIN = 1.5  # times the size
_LONG_RAY = 12.0  # times the size: for longer rays no neighbourhood is remembered
_TIE = 1e-5  # times the size: more than the rounding of a distance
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
        self._tie = _TIE * budget.size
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

    def column(self, x: float, y: float, low: float, high: float, limit: float) -> View:
        """A view for a burst of queries, within `limit`, between two heights of one axis."""
        half = (high - low) / 2
        self._cover(x, y, low + half, limit + half)
        narrow = self.of_obstacles(self.obstacles)
        narrow._roots, narrow._box = self._roots, _EVERYWHERE
        x0, y0, z0, x1, y1, z1 = (
            x - limit,
            y - limit,
            low - limit,
            x + limit,
            y + limit,
            high + limit,
        )
        stack = self._cells[::-1]
        while stack:
            cell = stack.pop()
            a, b, c, d, e, f = cell.box
            if a > x1 or b > y1 or c > z1 or d < x0 or e < y0 or f < z0:
                continue
            if cell.children is None or len(narrow._cells) + len(stack) > _FRONTIER:
                narrow._cells.append(cell)
            else:
                stack += cell.children
        return narrow

    def _cover(self, x: float, y: float, z: float, limit: float) -> None:
        x0, y0, z0, x1, y1, z1 = self._box
        if not (
            x0 + limit <= x <= x1 - limit
            and y0 + limit <= y <= y1 - limit
            and z0 + limit <= z <= z1 - limit
        ):
            self._gather(x, y, z, limit)

    def prepare(self, x: float, y: float, z: float, limit: float, work: int) -> bool:
        """Does the opening that `nearest` would, unless the budget's work reaches `work` first."""
        self._cover(x, y, z, limit)
        stack = self._cells[:]
        while stack:
            cell = stack.pop()
            if cell.distance_squared(x, y, z) > limit * limit:
                continue
            if cell.tree is not None:
                ox, oy, oz = cell.origin
                limit = cell.tree.find_nearest((x - ox, y - oy, z - oz), limit)[3] or limit
            elif cell.children is not None:
                stack += cell.children[:: 1 if (x, y, z)[cell.axis] > cell.middle else -1]
            elif self._budget.work >= work:
                return False
            else:
                cell.open()
                stack.append(cell)
        return True

    def nearest(self, x: float, y: float, z: float, limit: float) -> Hit | None:
        """The closest point of any surface within `limit`."""
        if self._box is not _EVERYWHERE:
            self._cover(x, y, z, limit)
        best = None
        rank: tuple[Any, ...] = ()
        for obstacle in self.obstacles:
            if hit := obstacle.nearest(x, y, z, limit):
                best, limit, rank = hit, hit[0], hit[:1]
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
                # Ties are broken by place, never by the order of cells, which depends on what
                # was opened before: a replay must not depend on what the camera looked at.
                if point is not None and (best is None or (distance, cell.origin) < rank):
                    rank = (distance, cell.origin)
                    if distance + self._tie < limit:
                        limit = distance + self._tie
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
        reach = [limit]
        for cell, entry, leave in self.trees_along(start, direction, reach, 1e-3 * self.size):
            # Start at the cell, because float32 cannot hold a distant origin.
            ox, oy, oz = cell.origin
            local = (x + dx * entry - ox, y + dy * entry - oy, z + dz * entry - oz)
            _, normal, _, length = cell.tree.ray_cast(local, direction, leave - entry)
            if normal is not None and entry + length <= reach[0]:
                reach[0] = length = entry + length
                best = (length, x + dx * length, y + dy * length, z + dz * length, normal, None)
        return best

    def trees_along(
        self, start: Vec3, direction: Vec3, reach: list[float], pad: float
    ) -> Iterator[tuple[Cell, float, float]]:
        """Cells within `pad` of a ray, near ones first, with where it enters and leaves them.

        `reach` holds the ray's length, which the caller shortens as it finds things.
        """
        x, y, z = start
        dx, dy, dz = direction
        ix, iy, iz = 1 / (dx or 1e-30), 1 / (dy or 1e-30), 1 / (dz or 1e-30)
        # For each axis, the side of a box that the ray meets first and the one it meets last.
        a, b, px = (0, 3, pad) if ix > 0 else (3, 0, -pad)
        c, d, py = (1, 4, pad) if iy > 0 else (4, 1, -pad)
        e, f, pz = (2, 5, pad) if iz > 0 else (5, 2, -pad)
        x0, x1, y0, y1, z0, z1 = x + px, x - px, y + py, y - py, z + pz, z - pz
        length = reach[0]
        half = length / 2
        close = half < _LONG_RAY * self.size / 2
        if close:
            self._cover(x + dx * half, y + dy * half, z + dz * half, half + pad)
        stack = list(self._cells if close else self._roots)
        while stack:
            cell = stack.pop()
            box = cell.box
            entry, leave = 0.0, length
            # Not max and min, whose calls would be most of the loop.
            entry = at if (at := (box[a] - x0) * ix) > entry else entry
            entry = at if (at := (box[c] - y0) * iy) > entry else entry
            entry = at if (at := (box[e] - z0) * iz) > entry else entry
            leave = at if (at := (box[b] - x1) * ix) < leave else leave
            leave = at if (at := (box[d] - y1) * iy) < leave else leave
            leave = at if (at := (box[f] - z1) * iz) < leave else leave
            if entry > leave or entry > reach[0]:
                continue
            if cell.tree is not None:
                (cell.home or cell).used = self._budget.clock
                yield cell, entry, leave
            elif cell.children is None:
                cell.open()
                stack.append(cell)
                self._box = _NOWHERE
            else:
                stack += cell.children if direction[cell.axis] < 0 else cell.children[::-1]
