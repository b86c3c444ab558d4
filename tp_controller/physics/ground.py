"""The ground as feet find it: planes, and the edges between them. Positions are complex numbers."""

import math
from typing import NamedTuple

from ..maths.vectors import Vec3, dot
from ..settings.tuning import Tuning
from .collision import KinematicBody, World
from .collision.query import DOWN

# Lengths are for a character 1.8 m tall, and grow with its size.
_PLANE_TOLERANCE = 0.012
"""Surfaces that differ by less are one plane."""
_MIN_LEDGE = 0.035
"""A sole lies across a smaller ledge."""
_SCAN_SPACING = 0.14
"""A narrower tread may be missed."""
_TRACE_SPACING = 0.25
_MAX_RAYS = 32
_BISECTIONS = 4


class GroundPoint(NamedTuple):
    """A point of the ground and the plane through it."""

    position: complex
    height: float
    slope: complex = 0j
    """The gradient."""
    body: KinematicBody | None = None

    def height_at(self, position: complex) -> float:
        return self.height + dot(self.slope, position - self.position)

    def at(self, position: complex) -> "GroundPoint":
        return GroundPoint(position, self.height_at(position), self.slope, self.body)


class Edge(NamedTuple):
    """Where one plane gives way to another, on a line over the ground."""

    distance: float
    before: GroundPoint
    after: GroundPoint

    @property
    def rise(self) -> float:
        return self.after.height - self.before.height_at(self.after.position)


class GroundProbe:
    def __init__(self, world: World) -> None:
        self._world, self._revision, self._query = world, world.revision, world.query()
        self._tuning: Tuning | None = None
        self.size = self.step = self.tolerance = self.min_ledge = self._steepest = 1.0

    def update(self, tuning: Tuning, centre: Vec3) -> None:
        """Call it on each tick, before any question."""
        world = self._world
        if self._revision != world.revision:
            self._revision, self._query = world.revision, world.query()
        if world.bodies:
            self._query.set_bodies(world.bodies_near(centre, 2.0 * tuning.height))
        if tuning is not self._tuning:
            self._tuning, self.size = tuning, tuning.size
            self.step = tuning.step_height + 0.02 * self.size
            self.tolerance, self.min_ledge = _PLANE_TOLERANCE * self.size, _MIN_LEDGE * self.size
            self._steepest = max(math.cos(tuning.slope_limit) - 0.02, 0.3)

    def under(self, position: complex, height: float, leeway: float = 0.0) -> GroundPoint | None:
        """Ground that can be stood on, within a step of `height`."""
        reach = self.step + leeway
        hit = self._query.ray((position.real, position.imag, height + reach), DOWN, 2.3 * reach)
        if hit is None:
            return None
        x, y, z = hit[4]
        if abs(z) <= self._steepest:
            return None
        return GroundPoint(position, hit[3], complex(-x / z, -y / z), hit[5])

    def is_on_plane(self, plane: GroundPoint, position: complex) -> bool:
        height = plane.height_at(position)
        found = self.under(position, height)
        return found is not None and abs(found.height - height) < self.tolerance

    def has_step_before(self, start: GroundPoint, end: complex) -> bool:
        """Far up solid stairs, `under` would start inside them and find the floor."""
        way, low = end - start.position, start.height + self.min_ledge
        rise = start.height_at(end) - start.height
        if not (length := math.hypot(abs(way), rise)):
            return False
        origin = start.position.real, start.position.imag, low
        hit = self._query.ray(origin, (way.real / length, way.imag / length, rise / length), length)
        beyond = hit and start.position + way * (hit[0] + 2 * self.min_ledge) / length
        return beyond is not None and not self.is_on_plane(start, beyond)

    def trace(self, start: GroundPoint, end: complex) -> GroundPoint:
        """Follow the ground a step at a time, so that no table or ceiling is taken for it.

        Where it ends, it is taken to go on level.
        """
        way, last = end - start.position, start
        count = min(int(abs(way) / (_TRACE_SPACING * self.size)) + 1, _MAX_RAYS)
        leeway = 0.3 * abs(way) / count
        for left in reversed(range(count)):
            last = self.under(end - way * (left / count), last.height, leeway) or last
        return last if last.position == end else GroundPoint(end, last.height, 0j, last.body)

    def scan(self, start: GroundPoint, way: complex, length: float) -> list[Edge]:
        """The edges along the unit vector `way`, as far as there is ground."""
        count = min(int(length / (_SCAN_SPACING * self.size)) + 1, _MAX_RAYS)
        edges, last = [], start
        for index in range(1, count + 1):
            found = self.under(start.position + way * (length * index / count), last.height)
            if found is None:
                continue
            misfit = abs(found.height - last.height_at(found.position))
            if misfit + abs(last.height - found.height_at(last.position)) > 3 * self.tolerance:
                before, after = self._narrowed(last, found)
                middle = (before.position + after.position) / 2
                edges.append(Edge(dot(middle - start.position, way), before, after))
            last = found
        return edges

    def _narrowed(self, before: GroundPoint, after: GroundPoint) -> tuple[GroundPoint, GroundPoint]:
        for _ in range(_BISECTIONS):
            position = (before.position + after.position) / 2
            if (middle := self.under(position, max(before.height, after.height))) is None:
                break
            gaps = [abs(middle.height - each.height_at(position)) for each in (before, after)]
            before, after = (middle, after) if gaps[0] < gaps[1] else (before, middle)
        return before, after
