"""Closed-form dampers: the same curve at any step length."""

import math
from typing import Generic, TypeVar

Number = TypeVar("Number", float, complex)


def damp_alpha(settle_time: float, dt: float) -> float:
    """The fraction of a gap to close in `dt`, so that 1% of it is left after `settle_time`."""
    return 1.0 - math.pow(0.01, dt / settle_time) if settle_time > 0.0 else 1.0


def smooth_damp(gap: Number, speed: Number, smooth_time: float, dt: float) -> tuple[Number, Number]:
    """Advance a critically damped spring. `gap` is value minus goal; returns (gap, speed)."""
    if smooth_time <= 0.0 or not (gap or speed):
        return 0.0, 0.0
    stiffness = 2.0 / smooth_time
    slope = speed + gap * stiffness
    decay = math.exp(-stiffness * dt)
    return (gap + slope * dt) * decay, (speed - slope * stiffness * dt) * decay


class Spring(Generic[Number]):
    """A value that follows its goal, critically damped. It comes to rest exactly."""

    def __init__(self, value: Number) -> None:
        self.value: Number = value
        self.speed: Number = value * 0.0

    def follow(self, goal: Number, smooth_time: float, dt: float) -> Number:
        if self.value == goal and not self.speed:
            return goal
        gap, speed = smooth_damp(self.value - goal, self.speed, smooth_time, dt)
        if abs(gap) + abs(speed) * dt < 1e-6:
            gap = speed = 0.0
        self.value, self.speed = goal + gap, speed
        return self.value


class Follower:
    """Keeps exactly to a moving goal, except where that would take too much acceleration.

    Its unit of time is one call.
    """

    def __init__(self, value: float, step: float = 0.0) -> None:
        self.value = self._goal = value
        self.step = step

    def shift(self, offset: float) -> None:
        self.value += offset
        self._goal += offset

    def follow(self, goal: float, limit: float) -> float:
        wanted = goal - self._goal
        if gap := self._goal - self.value:
            # It catches up no faster than it can brake from.
            wanted += math.copysign(min(0.5 * abs(gap), math.sqrt(limit * abs(gap))), gap)
        self.step = min(max(wanted, self.step - limit), self.step + limit)
        self.value, self._goal = self.value + self.step, goal
        return self.value


def arriving(gap: complex, drift: complex, steps: float) -> complex:
    """The gentlest change of move with which to catch something up in so many steps.

    It is `gap` away, and its move differs from the follower's by `drift`.
    """
    steps = max(steps, 2.0)
    return (6.0 * gap + drift * (4.0 * steps - 2.0)) / (steps * (steps + 1.0))
