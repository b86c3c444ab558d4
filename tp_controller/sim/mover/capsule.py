"""An upright capsule, and what it touches in a view of the world."""

import copy
import math
from typing import Any

from ..collision.view import Hit, View
from ..vectors import Vec3

UP: Vec3 = (0.0, 0.0, 1.0)
DOWN: Vec3 = (0.0, 0.0, -1.0)

_SAME_DIRECTION = 0.99995  # 0.6 degrees
_SLOPE_GRACE = math.radians(0.1)  # a 45 degree ramp is walkable under a limit of 0.785


class Contact:
    """A surface point (x, y, z), and the unit normal (nx, ny, nz) from it to whoever asked."""

    __slots__ = ("body", "distance", "face", "nx", "ny", "nz", "on_face", "x", "y", "z")

    def __init__(self, hit: Hit, x: float, y: float, z: float) -> None:
        _, self.x, self.y, self.z, face, self.body = hit
        x, y, z = x - self.x, y - self.y, z - self.z
        self.distance = distance = math.hypot(x, y, z)
        a, b, c = face[:]
        facing = a * x + b * y + c * z
        if facing < 0:
            a, b, c, facing = -a, -b, -c, -facing
        self.face: Vec3 = (a, b, c)
        # Beside a seam the nearest point may be on the wrong triangle; the face's normal is exact.
        self.on_face = facing >= _SAME_DIRECTION * distance
        if self.on_face:
            self.nx, self.ny, self.nz = a, b, c
        else:
            self.nx, self.ny, self.nz = x / distance, y / distance, z / distance

    def report(self) -> tuple[Vec3, Vec3]:
        return (self.x, self.y, self.z), (self.nx, self.ny, self.nz)


class Capsule:
    """Shape, limits and tolerances. A position is always that of the lowest point."""

    def __init__(
        self, view: View, radius: float, height: float, step_height: float, slope_limit: float
    ) -> None:
        self.view = view
        self.radius = radius = min(radius, height / 2)
        self.height = height
        self.step_height = step_height
        slope = min(slope_limit + _SLOPE_GRACE, math.radians(89))
        self.walkable = math.cos(slope)  # the least z of a walkable normal
        self.steepest = math.tan(slope)
        self.stride = radius / 2  # a longer move could carry the axis through a thin wall
        # What counts as touching; never less than float32 resolves in a cell.
        self.touch = max(1e-4 * radius, 5e-6 * view.size)
        self.slack = 0.01 * radius  # how far a thin edge may hide between two samples of the axis
        # One ball around this height holds all but the foot, and mostly stays clear of the ground.
        length = height - 2 * radius
        self._chest = radius + length * (length + 2 * radius) / (2 * (length + radius))
        self._chest_reach = height - self._chest

    def seeing(self, view: View) -> "Capsule":
        other = copy.copy(self)
        other.view = view
        return other

    def foot(self, x: float, y: float, z: float, gap: float) -> Contact | None:
        """What is nearest to the bottom sphere, if within `gap` of it."""
        z += self.radius
        hit = self.view.nearest(x, y, z, self.radius + gap)
        return Contact(hit, x, y, z) if hit else None

    def overlap(self, x: float, y: float, z: float) -> Contact | None:
        """Something that reaches into the capsule."""
        return self.foot(x, y, z, -self.touch) or self.overlap_above_foot(x, y, z)

    def overlap_above_foot(self, x: float, y: float, z: float) -> Contact | None:
        nearest: Any = self.view.nearest
        at = z + self._chest
        hit = nearest(x, y, at, self._chest_reach)
        if hit is None:
            return None
        radius = self.radius
        inside, core = radius - self.touch, (radius - self.slack) ** 2
        bottom, top = z + radius, z + self.height - radius
        if hit[0] < radius + top - at and (head := nearest(x, y, top, inside)):
            return Contact(head, x, y, top)
        # An empty ball clears a stretch of the axis; what is left on each side is halved again.
        low, high = bottom, top
        stretches = []
        while True:
            if hit is not None:
                level = min(max(hit[3], bottom), top)
                if math.hypot(x - hit[1], y - hit[2], level - hit[3]) < inside:
                    return self._deepest(hit, x, y, bottom, top)
                cleared = math.sqrt(max(hit[0] * hit[0] - core, radius * self.slack))
                if at - cleared > low:
                    stretches.append((low, at - cleared))
                if at + cleared < high:
                    stretches.append((at + cleared, high))
            if not stretches:
                return None
            low, high = stretches.pop()
            at = (low + high) / 2
            hit = nearest(x, y, at, math.hypot(radius, high - at))

    def _deepest(self, hit: Hit, x: float, y: float, bottom: float, top: float) -> Contact:
        """Follows a slanted surface along the axis towards where it is closest."""
        level = min(max(hit[3], bottom), top)
        for _ in range(3):
            hit = self.view.nearest(x, y, level, self.radius) or hit
            before, level = level, min(max(hit[3], bottom), top)
            if abs(level - before) < self.slack:
                break
        return Contact(hit, x, y, level)
