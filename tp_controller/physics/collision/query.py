"""Nearest points and ray casts, for a caller that keeps asking about the same neighbourhood."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from ...maths.vectors import ZERO, Vec3
from .cells import Cell, CellCache
from .triangles import Box

# The distance, the point's x, y and z, the face's normal (of either sign), and the kinematic body
# (None for anything static). It is a plain tuple because several are made every tick.
SurfaceHit = tuple[float, float, float, float, Any, Any]

# Metres are for a 1.8 m character, and are multiplied by the world's size.
_MARGIN_METRES = 1.5  # the next queries may stray this far before cells are gathered again
_LONG_RAY_METRES = 12.0  # a longer ray starts from the roots, and gathers no neighbourhood
_TIE_METRES = 1e-5  # more than the rounding of a distance
_MAX_GATHERED_CELLS = 6

UP: Vec3 = (0.0, 0.0, 1.0)
DOWN: Vec3 = (0.0, 0.0, -1.0)


class CollisionShape(Protocol):
    """Anything solid that is not static triangles: a kinematic body, or the virtual floor."""

    def nearest(self, x: float, y: float, z: float, limit: float) -> SurfaceHit | None: ...

    def ray(self, start: Vec3, direction: Vec3, limit: float) -> SurfaceHit | None: ...


class VirtualFloor(NamedTuple):
    """An endless horizontal plane."""

    z: float

    def nearest(self, x: float, y: float, z: float, limit: float) -> SurfaceHit | None:
        distance = abs(z - self.z)
        return (distance, x, y, self.z, UP, None) if distance <= limit else None

    def ray(self, start: Vec3, direction: Vec3, limit: float) -> SurfaceHit | None:
        if not direction[2] or not 0 <= (length := (self.z - start[2]) / direction[2]) <= limit:
            return None
        x, y = start[0] + direction[0] * length, start[1] + direction[1] * length
        return length, x, y, self.z, UP, None


class CollisionQuery:
    """Remembers the few cells around its last query, so a query's cost is not the level's size."""

    def __init__(
        self, roots: Sequence[Cell], cache: CellCache, floors: Sequence[VirtualFloor] = ()
    ) -> None:
        self.obstacles: Sequence[CollisionShape] = floors
        self.size = cache.size
        self._roots, self._cache, self._floors = roots, cache, floors
        # The cells hold every triangle within the radius of the centre, and none is above the top.
        self._cells: list[Cell] = []
        self._centre, self._radius, self._top = ZERO, -1.0, math.inf

    def set_bodies(self, bodies: Iterable[CollisionShape]) -> None:
        """From now on queries meet these, besides all that is static."""
        self.obstacles = [*self._floors, *bodies]

    def only(self, *shapes: CollisionShape) -> "CollisionQuery":
        """A query that meets these and nothing else."""
        query = CollisionQuery((), self._cache)
        query.obstacles = shapes
        return query

    def invalidate(self) -> None:
        """The next query gathers its cells again."""
        self._radius = -1.0

    def _cover(self, point: Vec3, limit: float) -> None:
        """Makes sure that the remembered cells hold all that is within `limit` of the point."""
        if not math.dist(point, self._centre) + limit <= self._radius:
            x, y, z = point
            reach = limit + _MARGIN_METRES * self.size
            box = (x - reach, y - reach, z - reach, x + reach, y + reach, z + reach)
            self._gather(self._roots, box)
            self._centre, self._radius = point, reach

    def _gather(self, parents: Sequence[Cell], box: Box) -> None:
        """Remembers the cells that touch the box, descending as long as they stay few."""
        x0, y0, z0, x1, y1, z1 = box
        cells: list[Cell] = []
        queue, top = list(parents), -math.inf
        for done, cell in enumerate(queue):
            a, b, c, d, e, f = cell.box
            if a > x1 or b > y1 or c > z1 or d < x0 or e < y0 or f < z0:
                continue
            if cell.children is None or len(cells) + len(queue) - done > _MAX_GATHERED_CELLS:
                cells.append(cell)
                top = f if f > top else top
            else:
                queue += cell.children
        self._cells, self._top = cells, top

    def column(self, x: float, y: float, low: float, high: float, limit: float) -> "CollisionQuery":
        """A narrower query, good only within `limit` of a vertical line between two heights."""
        half = (high - low) / 2
        self._cover((x, y, low + half), limit + half)
        narrow = CollisionQuery(self._roots, self._cache)
        narrow.obstacles, narrow._radius = self.obstacles, math.inf
        box = (x - limit, y - limit, low - limit, x + limit, y + limit, high + limit)
        narrow._gather(self._cells, box)
        return narrow

    def prefetch(self, x: float, y: float, z: float, limit: float, max_work: int) -> bool:
        """Opens the cells that `nearest` would. False if the cache's work reaches its limit."""
        self._cover((x, y, z), limit)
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
            elif self._cache.work >= max_work:
                return False
            else:
                cell.open()
                stack.append(cell)
        return True

    def nearest(self, x: float, y: float, z: float, limit: float) -> SurfaceHit | None:
        """The closest point of any surface within `limit`."""
        self._cover((x, y, z), limit)
        best = None
        rank: tuple[Any, ...] = ()
        for shape in self.obstacles:
            if hit := shape.nearest(x, y, z, limit):
                best, limit, rank = hit, hit[0], hit[:1]
        if z - self._top > limit:  # on open ground, every query but the foot's ends here
            return best
        stack = self._cells[:]
        while stack:
            cell = stack.pop()
            # This is Cell.distance_squared, written out because the loop is most of a tick.
            x0, y0, z0, x1, y1, z1 = cell.box
            dx = x0 - x if x < x0 else x - x1 if x > x1 else 0.0
            dy = y0 - y if y < y0 else y - y1 if y > y1 else 0.0
            dz = z0 - z if z < z0 else z - z1 if z > z1 else 0.0
            if dx * dx + dy * dy + dz * dz > limit * limit:
                continue
            if cell.tree is not None:
                ox, oy, oz = cell.origin
                point, normal, _, distance = cell.tree.find_nearest((x - ox, y - oy, z - oz), limit)
                (cell.owner or cell).last_used = self._cache.clock
                # Ties are broken by position, never by the order of cells, which depends on what
                # was opened before: a replay must not depend on what the camera looked at.
                if point is not None and (best is None or (distance, cell.origin) < rank):
                    rank = (distance, cell.origin)
                    if (tied := distance + _TIE_METRES * self.size) < limit:
                        limit = tied
                    best = (distance, point.x + ox, point.y + oy, point.z + oz, normal, None)
            elif cell.children is None:
                cell.open()
                stack.append(cell)
                self.invalidate()
            elif (x, y, z)[cell.axis] > cell.middle:
                stack += cell.children  # the nearer half first: its answer rules out the other
            else:
                stack += cell.children[::-1]
        return best

    def ray(self, start: Vec3, direction: Vec3, limit: float) -> SurfaceHit | None:
        """The first surface, from either side, along a unit direction."""
        best = None
        for shape in self.obstacles:
            if hit := shape.ray(start, direction, limit):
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
        length, cells = reach[0], self._roots
        if length < _LONG_RAY_METRES * self.size:
            half = length / 2
            self._cover((x + dx * half, y + dy * half, z + dz * half), half + pad)
            if z - pad > self._top and z + dz * length - pad > self._top:
                return  # as for a camera over open ground
            cells = self._cells
        ix, iy, iz = 1 / (dx or 1e-30), 1 / (dy or 1e-30), 1 / (dz or 1e-30)
        # For each axis, the side of a box that the ray meets first and the one it meets last.
        a, b, px = (0, 3, pad) if ix > 0 else (3, 0, -pad)
        c, d, py = (1, 4, pad) if iy > 0 else (4, 1, -pad)
        e, f, pz = (2, 5, pad) if iz > 0 else (5, 2, -pad)
        x0, x1, y0, y1, z0, z1 = x + px, x - px, y + py, y - py, z + pz, z - pz
        stack = list(cells)
        while stack:
            cell = stack.pop()
            box = cell.box
            entry, leave = 0.0, length
            # Calls to max and min would be most of the loop.
            entry = at if (at := (box[a] - x0) * ix) > entry else entry
            entry = at if (at := (box[c] - y0) * iy) > entry else entry
            entry = at if (at := (box[e] - z0) * iz) > entry else entry
            leave = at if (at := (box[b] - x1) * ix) < leave else leave
            leave = at if (at := (box[d] - y1) * iy) < leave else leave
            leave = at if (at := (box[f] - z1) * iz) < leave else leave
            if entry > leave or entry > reach[0]:
                continue
            if cell.tree is not None:
                (cell.owner or cell).last_used = self._cache.clock
                yield cell, entry, leave
            elif cell.children is None:
                cell.open()
                stack.append(cell)
                self.invalidate()
            else:
                stack += cell.children if direction[cell.axis] < 0 else cell.children[::-1]
