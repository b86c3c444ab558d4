"""The kinematics of getting up to speed, keeping it and stopping on a point at a given time."""

import math

from ....maths.vectors import clamp
from ...motor import MIN_LIMITED_TURN_SECONDS

BRAKING_SHARE = 0.7
"""Of the hardest push that the natural style allows. The rest is for corrections."""
EASY_SHARE = 0.8
"""With time to spare it plans on this much of its gait's speed, so that it can make up a delay."""
SPARE_SECONDS = 0.5
"""It also sets off this much sooner, for turning round and getting going."""
LAST_STEP = 0.25
"""The stop begins this much before it must, for a character 1.8 m tall."""
MAX_OVERTIME = 2.0
_MIN_HORIZON = 0.3
"""Correcting within less than this many seconds would make it oscillate."""
_START_DELAY = 0.15
_SECONDS_PER_RADIAN = 0.22
_TURN_OVERLAP = 0.4
"""The last turn begins about this many seconds before the stop."""


def speed_to_stop_in(length: float, braking: float) -> float:
    return math.sqrt(2.0 * braking * max(length, 0.0))


def travel_time(length: float, speed: float, cruise: float, braking: float) -> float:
    """From `speed`, by way of `cruise` if there is room to reach it, to a stop."""
    cruise = min(cruise, math.sqrt(braking * max(length, 1e-9) + speed**2 / 2))
    gain = max(cruise - speed, 0.0)
    start = gain / cruise * (gain / (2.0 * braking) * BRAKING_SHARE + _START_DELAY)
    return start + length / cruise + cruise / (2.0 * braking) + _START_DELAY


def speed_to_take(length: float, speed: float, seconds: float, top: float, braking: float) -> float:
    """The cruising speed at which the way takes `seconds`, or else `top`."""
    slow, fast = 0.0, top
    for _ in range(10):
        middle = (slow + fast) / 2
        if travel_time(length, speed, middle, braking) > seconds:
            slow = middle
        else:
            fast = middle
    return fast


def stopping_time(length: float, speed: float, braking: float, top: float) -> float:
    """Braking evenly or, from a stand, taking the length as one smooth step."""
    from_rest = max(math.sqrt(6.0 * length / braking), 1.5 * length / top)
    return min(from_rest, 2.0 * length / speed) if speed > 0.0 else from_rest


def stretched(seconds: float, wanted: float, length: float, velocity: complex) -> float:
    """A stop may be a little shorter for a deadline, and longer while it does not overshoot."""
    if wanted <= 0.0:
        return seconds
    longest = 2.8 * length / abs(velocity) if velocity else math.inf
    return clamp(wanted, seconds, max(min(longest, 2.0 * seconds), seconds))


def acceleration_to_stop(offset: complex, velocity: complex, seconds: float) -> complex:
    """The start of the cubic that ends at rest, `offset` further on, after `seconds`."""
    horizon = max(seconds, _MIN_HORIZON)
    return 6.0 * offset / horizon**2 - 4.0 * velocity / horizon


def turning_time(angle: float, turn_time: float) -> float:
    """How long a turn through `angle` goes on after the stop."""
    settling = 2.5 * max(turn_time, MIN_LIMITED_TURN_SECONDS)
    return max(abs(angle) * _SECONDS_PER_RADIAN + settling - _TURN_OVERLAP, 0.0)
