"""A box that hurts or kills whoever touches it."""

import math
from dataclasses import dataclass, field

from ..maths.vectors import Vec3, clamp
from ..tick import TICK
from .character import Character

DAMAGE_INTERVAL = 0.75
"""Seconds between hurts: longer than a stagger, so that there is time to get out."""
TOUCH = 1.05
"""Of the radius. A capsule that rests on a solid zone keeps a hair's distance from it."""


@dataclass
class Zone:
    damage: float
    """Infinite for a kill zone."""
    centre: Vec3 = (0.0, 0.0, 0.0)
    axes: tuple[tuple[Vec3, float], ...] = ()
    """Three unit directions, each with the half-length along it."""
    _waits: dict[Character, float] = field(default_factory=dict)

    def tick(self, character: Character) -> None:
        wait = self._waits.pop(character, 0.0) - TICK
        if wait <= 1e-6 and character.is_alive and self._touches(character):
            if math.isinf(self.damage):
                # A dodge's safe window is no way through a bottomless pit.
                character.invulnerable = False
            character.damage(min(self.damage, character.health.maximum))
            wait = DAMAGE_INTERVAL
        if wait > 0.0:
            self._waits[character] = wait

    def _touches(self, character: Character) -> bool:
        radius = character.tuning.radius
        x, y, z = character.position
        cx, cy, cz = self.centre
        # The axis is drawn out by the last tick's fall, which could cross a thin zone unseen.
        low = z + radius
        high = max(z + character.height - radius, low) - min(character.velocity[2], 0.0) * TICK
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
        return gap <= radius * TOUCH
