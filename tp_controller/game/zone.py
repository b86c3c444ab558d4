"""A box that hurts or kills whoever touches it."""

import math
from dataclasses import dataclass, field

from ..maths.vectors import Vec3, clamp
from ..tick import TICK
from .pawn import Pawn

DAMAGE_INTERVAL_SECONDS = 0.75
"""It is longer than a stagger, so that there is time to get out."""
TOUCH_RADII = 1.05
"""A capsule that rests on a solid zone keeps a hair's distance from it."""


@dataclass
class Zone:
    damage: float
    """Infinite for a kill zone."""
    centre: Vec3 = (0.0, 0.0, 0.0)
    axes: tuple[tuple[Vec3, float], ...] = ()
    """Three unit directions, each with the half-length along it."""
    _waits: dict[Pawn, float] = field(default_factory=dict)

    def tick(self, pawn: Pawn) -> None:
        wait = self._waits.pop(pawn, 0.0) - TICK
        if wait <= 1e-6 and pawn.is_alive and self._touches(pawn):
            if math.isinf(self.damage):
                # A dodge's safe window is no way through a bottomless pit.
                pawn.request.invulnerable = False
            pawn.health.damage(min(self.damage, pawn.health.maximum))
            wait = DAMAGE_INTERVAL_SECONDS
        if wait > 0.0:
            self._waits[pawn] = wait

    def _touches(self, pawn: Pawn) -> bool:
        radius = pawn.tuning.radius
        x, y, z = pawn.position
        # The axis is drawn out by the last tick's fall, which could cross a thin zone unseen.
        low = z + radius
        high = max(z + pawn.height - radius, low) - min(pawn.mover.velocity[2], 0.0) * TICK
        return self.is_within(radius * TOUCH_RADII, x, y, low, high)

    def is_within(self, distance: float, x: float, y: float, low: float, high: float) -> bool:
        """Whether the box is that near to an upright line between two heights."""
        cx, cy, cz = self.centre
        if math.hypot(x - cx, y - cy) > distance + sum([half for _, half in self.axes]):
            return False
        level = clamp(cz, low, high)
        gap = math.inf
        for _ in range(4):
            nx, ny, nz = self.centre
            for (ax, ay, az), half in self.axes:
                along = clamp((x - cx) * ax + (y - cy) * ay + (level - cz) * az, -half, half)
                nx, ny, nz = nx + ax * along, ny + ay * along, nz + az * along
            level, last = clamp(nz, low, high), level
            gap = math.dist((x, y, level), (nx, ny, nz))
            if level == last:
                break
        return gap <= distance
