"""Characters among each other: blocking, reaching and locking on."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

from ..maths.vectors import Vec2, forward_of
from ..physics.collision import Mask
from ..tick import TICK
from .pawn import Bystander, Pawn

SWING_ARC_COSINE = math.cos(math.radians(70))
LOCK_ON_ARC_COSINE = math.cos(math.radians(50))
PARTING_SPEED = 3.0
"""Characters that overlap, as after a landing on one, part at this speed if 1.8 m tall."""
_GRID_TICKS = 12
_NEIGHBOUR_HEIGHTS = 3.0
"""It is further than two sprinters close in between two sortings, and far enough to swerve."""


class NeighbourGrid:
    """Keeps each pawn's `neighbours` to those who are near, so that a crowd's cost is linear."""

    def __init__(self, pawns: Sequence[Pawn], everyone: Sequence[Pawn | Bystander]) -> None:
        self._pawns, self._everyone, self._ticks = pawns, everyone, 0

    def tick(self) -> None:
        if self._ticks % _GRID_TICKS == 0 or any(each.was_teleported for each in self._pawns):
            self._sort()
        self._ticks += 1

    def _sort(self) -> None:
        reach = _NEIGHBOUR_HEIGHTS * max(max(e.height, 2 * e.radius) for e in self._everyone)
        cells = defaultdict(list)
        for each in self._everyone:
            x, y, _ = position = each.position
            cells[x // reach, y // reach].append((each, position))
        for pawn in self._pawns:
            x, y, _ = here = pawn.position
            around = ((x // reach + a, y // reach + b) for a in (-1, 0, 1) for b in (-1, 0, 1))
            pawn.neighbours = [
                other
                for cell in around
                for other, position in cells.get(cell, ())
                if other is not pawn and math.dist(here, position) < reach
            ]


def are_level(one: Pawn, other: Pawn | Bystander) -> bool:
    rise = other.position[2] - one.position[2]
    return -other.height < rise < one.height


def steered_clear(pawn: Pawn, velocity: Vec2) -> Vec2:
    """The velocity less what would take it into another character.

    This goes through the mover afterwards, so no one is ever pushed into a wall.
    """
    vx, vy = velocity
    x, y, _ = pawn.mover.position
    reach = pawn.tuning.radius + (math.hypot(vx, vy) + PARTING_SPEED * pawn.tuning.size) * TICK
    limits = []
    for other in pawn.neighbours:
        ox, oy, _ = other.position
        near = reach + other.radius
        is_near = -near < ox - x < near and -near < oy - y < near
        if is_near and other.is_alive and are_level(pawn, other):
            limits.append(_limit(pawn, other, ox - x, oy - y))
    if not limits:
        return velocity
    for _ in range(3 if pawn.is_alive else 0):
        for nx, ny, fastest in limits:
            if (excess := vx * nx + vy * ny - fastest) > 0.0:
                vx, vy = vx - nx * excess, vy - ny * excess
    # Wedged between two, sliding off one leads into the other.
    slack = 1e-3 * pawn.tuning.size
    if any(vx * nx + vy * ny > max(fastest, 0.0) + slack for nx, ny, fastest in limits):
        return (0.0, 0.0)
    return (vx, vy)


def _limit(one: Pawn, other: Pawn | Bystander, dx: float, dy: float) -> tuple[float, float, float]:
    """The direction to the other, and the fastest that one may go that way."""
    distance = math.hypot(dx, dy)
    nx, ny = (dx / distance, dy / distance) if distance > 0.0 else forward_of(one.heading)
    gap = distance - one.radius - other.radius
    return nx, ny, max(gap / TICK, -PARTING_SPEED * one.tuning.size)


def is_in_reach(one: Pawn, other: Pawn, reach: float) -> bool:
    dx, dy = one.offset_to(other)
    distance = math.hypot(dx, dy)
    fx, fy = forward_of(one.heading)
    return (
        other.is_alive
        and distance - other.tuning.radius <= reach
        and dx * fx + dy * fy >= SWING_ARC_COSINE * distance
        and are_level(one, other)
        and sees(one, other)
    )


def sees(one: Pawn, other: Pawn) -> bool:
    """For blows, sight and lock-on alike: letting the camera pass must not change a fight."""
    a, b = one.mover.position, other.mover.position
    chest, other_chest = a[2] + 0.7 * one.height, b[2] + 0.7 * other.height
    return one.world.is_clear((a[0], a[1], chest), (b[0], b[1], other_chest), Mask.CHARACTER)


def locked_target(pawn: Pawn) -> Pawn | None:
    """The target so far, while it lives and is near; or else the nearest foe in view."""
    limit = pawn.tuning.lock_on_range

    def distance(foe: Pawn) -> float:
        return math.dist(pawn.mover.position, foe.mover.position)

    if (old := pawn.target) is not None and old.is_alive and distance(old) < 1.25 * limit:
        return old
    fx, fy = forward_of(pawn.intent.aim_heading)
    for foe in sorted(pawn.foes, key=distance):
        dx, dy = pawn.offset_to(foe)
        is_ahead = dx * fx + dy * fy >= LOCK_ON_ARC_COSINE * math.hypot(dx, dy)
        if foe.is_alive and distance(foe) < limit and is_ahead and sees(pawn, foe):
            return foe
    return None
