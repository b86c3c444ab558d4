"""Characters among each other: blocking, reaching and locking on."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..maths.vectors import Vec2, Vec3, forward_of
from ..physics.collision import Mask
from ..tick import TICK

if TYPE_CHECKING:
    from .character import Character

SWING_ARC = math.cos(math.radians(70))
LOCK_ARC = math.cos(math.radians(50))
PARTING_SPEED = 3.0
"""Characters that overlap, as after a landing on one, part at this speed for a 1.8 m figure."""


@dataclass
class Bystander:
    """A character that the game does not move. It blocks the others as they block each other."""

    position: Vec3
    radius: float
    height: float
    is_alive: bool = True


def offset_to(one: Character, other: Character) -> Vec2:
    a, b = one.mover.position, other.mover.position
    return (b[0] - a[0], b[1] - a[1])


def _are_level(one: Character, other: Character | Bystander) -> bool:
    rise = other.position[2] - one.position[2]
    return -other.height < rise < one.height


def steered_clear(character: Character, velocity: Vec2) -> Vec2:
    """The velocity less what would take it into another character.

    This goes through the mover afterwards, so no one is ever pushed into a wall.
    """
    vx, vy = velocity
    x, y, _ = character.mover.position
    reach = (
        character.tuning.radius
        + (math.hypot(vx, vy) + PARTING_SPEED * character.tuning.size) * TICK
    )
    limits = []
    for other in character.neighbours:
        ox, oy, _ = other.position
        near = reach + other.radius
        is_near = -near < ox - x < near and -near < oy - y < near
        if is_near and other.is_alive and _are_level(character, other):
            limits.append(_limit(character, other, ox - x, oy - y))
    for _ in range(3 if character.is_alive else 0):
        for nx, ny, fastest in limits:
            if (excess := vx * nx + vy * ny - fastest) > 0.0:
                vx, vy = vx - nx * excess, vy - ny * excess
    # Wedged between two, sliding off one leads into the other.
    slack = 1e-3 * character.tuning.size
    if any(vx * nx + vy * ny > max(fastest, 0.0) + slack for nx, ny, fastest in limits):
        return (0.0, 0.0)
    return (vx, vy)


def _limit(
    one: Character, other: Character | Bystander, dx: float, dy: float
) -> tuple[float, float, float]:
    """The direction to the other, and the fastest that one may go that way."""
    distance = math.hypot(dx, dy)
    nx, ny = (dx / distance, dy / distance) if distance > 0.0 else one.forward
    gap = distance - one.radius - other.radius
    return nx, ny, max(gap / TICK, -PARTING_SPEED * one.tuning.size)


def is_in_reach(one: Character, other: Character, reach: float) -> bool:
    dx, dy = offset_to(one, other)
    distance = math.hypot(dx, dy)
    fx, fy = one.forward
    return (
        other.is_alive
        and distance - other.tuning.radius <= reach
        and dx * fx + dy * fy >= SWING_ARC * distance
        and _are_level(one, other)
        and sees(one, other)
    )


def sees(one: Character, other: Character) -> bool:
    """For blows, sight and lock-on alike: letting the camera pass must not change a fight."""
    a, b = one.mover.position, other.mover.position
    chest, other_chest = a[2] + 0.7 * one.height, b[2] + 0.7 * other.height
    return one.world.is_clear((a[0], a[1], chest), (b[0], b[1], other_chest), Mask.CHARACTER)


def locked_target(character: Character) -> Character | None:
    """The target so far, while it lives and is near; or else the nearest foe in view."""
    limit = character.tuning.lock_on_range

    def distance(foe: Character) -> float:
        return math.dist(character.mover.position, foe.mover.position)

    if (old := character.target) is not None and old.is_alive and distance(old) < 1.25 * limit:
        return old
    fx, fy = forward_of(character.view_heading)
    for foe in sorted(character.foes, key=distance):
        dx, dy = offset_to(character, foe)
        is_ahead = dx * fx + dy * fy >= LOCK_ARC * math.hypot(dx, dy)
        if foe.is_alive and distance(foe) < limit and is_ahead and sees(character, foe):
            return foe
    return None
