"""What a search finds."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from ...maths.vectors import Vec3

Move = Literal["walk", "crouch", "jump", "drop"]


class LeapLimits(NamedTuple):
    """Which leaps a route may have, of those that the character can make."""

    jumps: bool = True
    max_drop_heights: float = math.inf


ANY_LEAP = LeapLimits()


class Waypoint(NamedTuple):
    position: Vec3
    move: Move = "walk"
    """How it is reached from the waypoint before. The stretch before a jump is its run-up."""


@dataclass(frozen=True)
class Route:
    waypoints: list[Waypoint]
    """The first is the start."""
    is_complete: bool
    """If not, it ends as near to the goal as can be."""

    @property
    def length(self) -> float:
        return sum(math.dist(a.position, b.position) for a, b in pairwise(self.waypoints))
