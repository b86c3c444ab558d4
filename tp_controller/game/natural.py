"""The natural style: the capsule starts, turns and stops as a person can."""

import math

from ..maths.vectors import clamp, direction_of, dot, ease, heading_of, limited, wrap_angle
from ..tick import TICK
from .pace import Pace, speed_at
from .pawn import Pawn

_SPEED_CHANGE_TIME = 0.68
"""From standing to any gait's speed. People who go faster also push harder."""
_MIN_ACCELERATION, _MAX_ACCELERATION = 2.0, 8.0
"""For a character 1.8 m tall."""
FACING_LEAD_TIME = 0.28
"""It faces the way that it will be going after this long."""
_WALKING_TURN_RATE, _RUNNING_TURN_RATE = math.radians(270), math.radians(335)
_FULL_SPEED_ANGLE, _NO_SPEED_ANGLE = math.radians(60), math.radians(150)
"""It turns most of the way before it sets off behind itself."""
_EASY_GRADIENT = 0.12
_SLOWING_PER_GRADIENT = 1.3
_MIN_GOING = 0.2
"""Edges that are closer are no treads, and taking one a step would be a crawl."""
_SLOWING_TIME = 0.25
LOOK_AHEAD_TIME = 0.4


def steer(pawn: Pawn, top_level: int) -> None:
    tuning, pace, move = pawn.tuning, pawn.pace, complex(*pawn.intent.move)
    velocity = pace.velocity(tuning)
    goal = direction_of(move) * speed_at(pace.allowed(tuning, abs(move) * top_level, TICK), tuning)
    level = max(pace.recent_level, abs(move) * top_level, pawn.intent.gait)
    fastest = max(speed_at(level, tuning), abs(velocity))
    if move or not pace.hardest:
        pace.hardest = acceleration_for(fastest, tuning.size)
    request = pawn.request
    request.turn_rate = _RUNNING_TURN_RATE if top_level > 1 else _WALKING_TURN_RATE
    if request.facing is not None and not pawn.is_strafing and move:
        # A reversal has no side to it, so it takes that of the pivot clip.
        pivot = pawn.clips.get("pivot_run" if top_level > 1 else "pivot_walk")
        side = math.copysign(0.05, pivot.path[-1][2] if pivot and pivot.path else 1.0)
        gap = wrap_angle(request.facing - pawn.heading - side) + side
        coming = velocity + limited(goal - velocity, pace.hardest * FACING_LEAD_TIME)
        lead = wrap_angle(heading_of((coming.real, coming.imag)) - pawn.heading - gap / 2) + gap / 2
        request.facing_later = pawn.heading + gap
        request.facing = pawn.heading + clamp(lead, -3.0, 3.0)
        if dot(velocity, goal) >= 0.0:
            goal *= speed_share(gap)
    pace.accelerate(tuning, goal, TICK, is_tracking=bool(pawn.intent.gait and move))
    pace.slowing.follow(_slowing(pawn), _SLOWING_TIME, TICK)


def speed_share(turn: float) -> float:
    """How much of its speed it makes for while it still has this far to turn."""
    return ease((_NO_SPEED_ANGLE - abs(turn)) / (_NO_SPEED_ANGLE - _FULL_SPEED_ANGLE))


def effort(pace: Pace) -> float:
    """The level of pace to show. Getting up to a run looks like running, and stairs like less."""
    if pace.goal_level <= 1.0 and pace.level <= 1.01:
        return pace.level * pace.slowing.value**0.2
    return pace.level + max(pace.goal_level - pace.level, 0.0) * 0.3 * min(pace.level, 1.0)


def acceleration_for(speed: float, size: float) -> float:
    return clamp(speed / _SPEED_CHANGE_TIME, _MIN_ACCELERATION * size, _MAX_ACCELERATION * size)


def stopping_distance(pawn: Pawn) -> float:
    """About how far the capsule would go on with no input, in either style."""
    tuning, speed = pawn.tuning, abs(pawn.model.velocity)
    if not pawn.is_natural:
        return speed * tuning.speed_damping
    return speed * (speed / (pawn.pace.hardest or math.inf) + tuning.speed_damping) / 2


def _slowing(pawn: Pawn) -> float:
    """The share of its pace that the ground allows."""
    terrain, level = pawn.terrain, pawn.pace.level
    if not terrain.going or level <= 0.0:
        return 1.0 / (1.0 + _SLOWING_PER_GRADIENT * max(terrain.gradient - _EASY_GRADIENT, 0.0))
    # A walk takes one tread a step, and a run two.
    role, treads = ("run", 2) if level > 1.5 else ("crouch_walk" if pawn.is_low else "walk", 1)
    clip = pawn.clips[role]
    steps = 2.0 * clip.speed * clip.rate / clip.stride
    speed = speed_at(level, pawn.tuning)
    speed = min(level, 1.0) * pawn.tuning.crouch_speed if pawn.is_low else speed
    going = max(terrain.going, _MIN_GOING * pawn.tuning.size)
    return min(treads * going * steps / speed, 1.0) if speed else 1.0
