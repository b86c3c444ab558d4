"""A sphere cast made of nearest-point queries."""

import math
from collections.abc import Callable
from functools import partial

from ...maths.vectors import Vec3
from .cells import Cell
from .query import CollisionQuery, SurfaceHit

Nearest = Callable[[float, float, float, float], SurfaceHit | None]

_CORE_RADII = 0.99  # a spike between two samples may get in this far, or walls would stall a cast
_MAX_SAMPLES = 400  # a tiny sphere creeps faster than that instead of stalling
_SAMPLE_REACH_METRES = 2.0  # how far a sample looks around, for a 1.8 m character


def sphere_cast(
    query: CollisionQuery, start: Vec3, direction: Vec3, length: float, radius: float
) -> float:
    """How far the sphere gets along a unit direction; 0 if it starts in contact."""
    if radius < length / _MAX_SAMPLES:  # too small to be sure of being sampled near a wall
        wall = query.ray(start, direction, length)
        length = max(wall[0] - radius, 0.0) if wall else length
        if radius <= 0:
            return length
    reach, cast = [length], None
    for shape in query.obstacles:
        cast = cast or _SphereCast(start, direction, length, radius, query.size)
        reach[0] = cast.march(shape.nearest, 0.0, reach[0], reach[0])
    # Each tree is marched on its own, and only through its box: the ground below costs nothing.
    for cell, entry, leave in query.trees_along(start, direction, reach, radius * 1.01):
        cast = cast or _SphereCast(start, direction, length, radius, query.size)
        reach[0] = min(reach[0], cast.march(partial(_nearest_in, cell), entry, leave, length))
    return reach[0]


def _nearest_in(cell: Cell, x: float, y: float, z: float, limit: float) -> SurfaceHit | None:
    ox, oy, oz = cell.origin
    point, normal, _, distance = cell.tree.find_nearest((x - ox, y - oy, z - oz), limit)
    if point is None:
        return None
    return distance, point.x + ox, point.y + oy, point.z + oz, normal, None


class _SphereCast:
    def __init__(
        self, start: Vec3, direction: Vec3, length: float, radius: float, size: float
    ) -> None:
        self._start, self._direction, self._radius = start, direction, radius
        self._reach = _SAMPLE_REACH_METRES * size
        self._min_advance = max(math.sqrt(1 - _CORE_RADII**2) * radius, length / _MAX_SAMPLES)

    def march(self, nearest: Nearest, at: float, end: float, otherwise: float) -> float:
        """Where the sphere first touches between `at` and `end`, or `otherwise`."""
        (x, y, z), (dx, dy, dz), radius = self._start, self._direction, self._radius
        free, core = at, (_CORE_RADII * radius) ** 2
        while True:
            limit = radius + (end - at if end - at < self._reach else self._reach)
            hit = nearest(x + dx * at, y + dy * at, z + dz * at, limit)
            distance = hit[0] if hit else limit
            if distance < radius:
                return self._first_touch(nearest, free, at, hit)
            if at >= end or distance - radius >= end - at:
                return otherwise
            # The empty ball around this sample holds the core's whole path for this far.
            free = at
            at += math.sqrt(distance * distance - core) + self._min_advance
            at = at if at < end else end

    def _first_touch(
        self, nearest: Nearest, free: float, blocked: float, hit: SurfaceHit | None
    ) -> float:
        """Newton's method on the distance, held between a free and a blocked sample."""
        (x, y, z), (dx, dy, dz), radius = self._start, self._direction, self._radius
        at, tolerance = blocked, 1e-4 * radius
        for _ in range(24):
            if blocked - free <= tolerance:
                break
            guess = -1.0
            if hit:
                closing = (hit[1] - x) * dx + (hit[2] - y) * dy + (hit[3] - z) * dz - at
                if closing > 0:
                    guess = at + (hit[0] - radius - tolerance / 2) * hit[0] / closing
            middle = blocked - radius if blocked - free > 2 * radius else (free + blocked) / 2
            at = guess if free < guess < blocked else middle
            hit = nearest(x + dx * at, y + dy * at, z + dz * at, 2 * radius)
            if hit and hit[0] < radius:
                blocked = at
            elif hit and hit[0] < radius + tolerance and at == guess:
                return at
            else:
                free = at
        return free
