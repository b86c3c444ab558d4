"""A sphere cast made of nearest-point queries."""

import math
from collections.abc import Callable
from functools import partial

from ...maths.vectors import Vec3
from .cells import Cell
from .view import Hit, View

Nearest = Callable[[float, float, float, float], Hit | None]

_CORE = 0.99  # radii: a spike between two samples may get in this far, or walls would stall it
_MOST_SAMPLES = 400  # a tiny sphere creeps faster than that instead of stalling
_STRIDE = 2.0  # times the size: how far a sample looks around


def sweep(view: View, start: Vec3, end: Vec3, radius: float) -> float:
    """How far the sphere gets towards `end`; 0 if it starts in contact."""
    length = math.dist(start, end)
    if not 0 < length < math.inf:
        return 0.0
    x, y, z = start
    direction = ((end[0] - x) / length, (end[1] - y) / length, (end[2] - z) / length)
    if radius < length / _MOST_SAMPLES:  # too small to be sure of being sampled near a wall
        wall = view.ray(start, direction, length)
        length = max(wall[0] - radius, 0.0) if wall else length
        if radius <= 0:
            return length
    sphere = _Sphere(start, direction, radius, length, _STRIDE * view.size)
    reach = [length]
    for obstacle in view.obstacles:
        reach[0] = sphere.march(obstacle.nearest, 0.0, reach[0], reach[0])
    # Each tree is marched on its own, and only through its box: the ground below costs nothing.
    for cell, entry, leave in view.trees_along(start, direction, reach, radius * 1.01):
        reach[0] = min(reach[0], sphere.march(partial(_nearest_in, cell), entry, leave, length))
    return reach[0]


def _nearest_in(cell: Cell, x: float, y: float, z: float, limit: float) -> Hit | None:
    ox, oy, oz = cell.origin
    point, normal, _, distance = cell.tree.find_nearest((x - ox, y - oy, z - oz), limit)
    if point is None:
        return None
    return distance, point.x + ox, point.y + oy, point.z + oz, normal, None


class _Sphere:
    def __init__(
        self, start: Vec3, direction: Vec3, radius: float, length: float, stride: float
    ) -> None:
        self._start, self._direction, self._radius, self._stride = start, direction, radius, stride
        self._creep = max(math.sqrt(1 - _CORE**2) * radius, length / _MOST_SAMPLES)

    def march(self, nearest: Nearest, at: float, end: float, otherwise: float) -> float:
        """Where the sphere first touches between `at` and `end`, or `otherwise`."""
        (x, y, z), (dx, dy, dz), radius = self._start, self._direction, self._radius
        free, core = at, (_CORE * radius) ** 2
        while True:
            limit = radius + (end - at if end - at < self._stride else self._stride)
            hit = nearest(x + dx * at, y + dy * at, z + dz * at, limit)
            distance = hit[0] if hit else limit
            if distance < radius:
                return self._first_touch(nearest, free, at, hit)
            if at >= end or distance - radius >= end - at:
                return otherwise
            # The empty ball around this sample holds the core's whole path for this far.
            free = at
            at += math.sqrt(distance * distance - core) + self._creep
            at = at if at < end else end

    def _first_touch(self, nearest: Nearest, free: float, blocked: float, hit: Hit | None) -> float:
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
