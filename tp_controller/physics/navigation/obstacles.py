"""What a route avoids where it is now: hazards and moving bodies. The graph holds neither."""

import math
from collections.abc import Sequence
from typing import Protocol

from ...maths.vectors import Vec3
from ..collision import World
from .agent import Agent

_MARGIN_RADII = 1.7  # covers the line between two nodes, and a corner that is cut


class Hazard(Protocol):
    def is_within(self, distance: float, x: float, y: float, low: float, high: float) -> bool:
        """Whether it is that near to an upright line between two heights."""


class Obstacles:
    def __init__(
        self, world: World, agent: Agent, hazards: Sequence[Hazard], has_bodies: bool = True
    ) -> None:
        self._world, self._agent, self._hazards = world, agent, hazards
        self._has_bodies = has_bodies and bool(world.bodies)
        self.work = len(hazards) // 4 + (1 + len(world.bodies) // 16 if self._has_bodies else 0)
        """What one question costs."""

    def __bool__(self) -> bool:
        return bool(self._hazards) or self._has_bodies

    def block(self, feet: Vec3, is_end: bool = False) -> bool:
        """The end of a route needs no margin."""
        agent, (x, y, z) = self._agent, feet
        margin = agent.radius * (1.1 if is_end else _MARGIN_RADII)
        low, high = z + margin - 0.1 * agent.radius, z + agent.height - agent.radius
        if any(each.is_within(margin, x, y, low, high) for each in self._hazards):
            return True
        for body in self._world.bodies_near(feet, agent.height) if self._has_bodies else ():
            level = z + agent.step_height + margin
            count = max(math.ceil((high - level) / margin), 1)
            for index in range(count + 1):
                if body.nearest(x, y, level + max(high - level, 0.0) * index / count, margin):
                    return True
        return False
