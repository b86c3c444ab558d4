"""An upright capsule, and what it touches in the world."""

import copy
import math

from ...maths.vectors import Vec3
from ..collision.query import CollisionQuery, SurfaceHit

_SAME_DIRECTION_COSINE = 0.99995  # 0.6 degrees
_SAMPLE_REACH_RADII = 1.4
_SLOPE_TOLERANCE = math.radians(0.1)  # a 45 degree ramp is walkable under a limit of 0.785


class Contact:
    """A surface point (x, y, z), and the unit normal (nx, ny, nz) from it to whoever asked."""

    __slots__ = ("body", "distance", "face", "nx", "ny", "nz", "on_face", "x", "y", "z")

    def __init__(self, hit: SurfaceHit, x: float, y: float, z: float) -> None:
        _, self.x, self.y, self.z, face, self.body = hit
        x, y, z = x - self.x, y - self.y, z - self.z
        self.distance = distance = math.hypot(x, y, z)
        a, b, c = face[:]
        facing = a * x + b * y + c * z
        if facing < 0:
            a, b, c, facing = -a, -b, -c, -facing
        self.face: Vec3 = (a, b, c)
        # Beside a seam the nearest point may be on the wrong triangle; the face's normal is exact.
        self.on_face = facing >= _SAME_DIRECTION_COSINE * distance
        if self.on_face:
            self.nx, self.ny, self.nz = a, b, c
        else:
            self.nx, self.ny, self.nz = x / distance, y / distance, z / distance


class Capsule:
    """Shape, limits and tolerances. A position is always that of the lowest point."""

    def __init__(
        self,
        query: CollisionQuery,
        radius: float,
        height: float,
        step_height: float,
        slope_limit: float,
    ) -> None:
        self.query = query
        self.radius = radius = min(radius, height / 2)
        self.height = height
        self.step_height = step_height
        slope = min(slope_limit + _SLOPE_TOLERANCE, math.radians(89))
        self.min_normal_z = math.cos(slope)  # of walkable ground
        self.max_gradient = math.tan(slope)
        self.max_substep = radius / 2  # a longer move could carry the axis through a thin wall
        # A smaller gap counts as touching. It is never less than float32 resolves in a cell.
        self.epsilon = max(1e-4 * radius, 5e-6 * query.size)
        # How far a thin edge may hide between two samples of the axis.
        self.slop = max(min(0.0133 * radius, 0.004 * query.size), 4 * self.epsilon)
        # One ball around this height holds all but the foot, and mostly stays clear of the ground.
        length = height - 2 * radius
        self._chest = radius + length * (length + 2 * radius) / (2 * (length + radius))
        self._chest_reach = height - self._chest

    def with_query(self, query: CollisionQuery) -> "Capsule":
        other = copy.copy(self)
        other.query = query
        return other

    def foot(self, x: float, y: float, z: float, gap: float) -> Contact | None:
        """What is nearest to the bottom sphere, if within `gap` of it."""
        z += self.radius
        hit = self.query.nearest(x, y, z, self.radius + gap)
        return Contact(hit, x, y, z) if hit else None

    def overlap(self, x: float, y: float, z: float) -> Contact | None:
        """Something that reaches into the capsule."""
        return self.foot(x, y, z, -self.epsilon) or self.overlap_above_foot(x, y, z)

    def overlap_above_foot(self, x: float, y: float, z: float) -> Contact | None:
        hit = self.query.nearest(x, y, z + self._chest, self._chest_reach)
        if hit is None:
            return None
        radius = self.radius
        inside, core = radius - self.epsilon, (radius - self.slop) ** 2
        bottom, top = z + radius, z + self.height - radius
        if head := self.query.nearest(x, y, top, inside):
            return Contact(head, x, y, top)
        if self._intrudes(hit, x, y, bottom, top):
            return self._deepest(hit, x, y, bottom, top)
        # An empty ball clears a stretch of the axis: `least` each way even if it touches a wall.
        least = math.sqrt(inside * inside - core)
        reach = _SAMPLE_REACH_RADII * radius
        cleared = math.sqrt(max(hit[0] * hit[0] - core, 0.0))
        nearest = self.query.nearest
        if cleared < _SAMPLE_REACH_RADII * radius / 2:  # close to a wall: many samples are coming
            nearest = self.query.column(x, y, bottom, top, reach).nearest
        for at, end in (
            (bottom + 2 * least, z + self._chest - cleared),
            (z + self._chest + cleared + least, top - least),
        ):
            while at - least < end:
                hit = nearest(x, y, at if at < top else top, reach)
                if hit is not None and self._intrudes(hit, x, y, bottom, top):
                    return self._deepest(hit, x, y, bottom, top)
                distance = hit[0] if hit else reach
                at += least + math.sqrt(abs(distance * distance - core))
        return None

    def _intrudes(self, hit: SurfaceHit, x: float, y: float, bottom: float, top: float) -> bool:
        beyond = bottom - hit[3] if hit[3] < bottom else hit[3] - top if hit[3] > top else 0.0
        return math.hypot(x - hit[1], y - hit[2], beyond) < self.radius - self.epsilon

    def _deepest(self, hit: SurfaceHit, x: float, y: float, bottom: float, top: float) -> Contact:
        """Follows a slanted surface along the axis towards where it is closest."""
        level = min(max(hit[3], bottom), top)
        for _ in range(3):
            hit = self.query.nearest(x, y, level, self.radius) or hit
            before, level = level, min(max(hit[3], bottom), top)
            if abs(level - before) < self.slop:
                break
        return Contact(hit, x, y, level)
