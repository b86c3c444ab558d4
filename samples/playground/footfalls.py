"""One foot's way from footprint to footprint.

A step is the gait's own swing and roll, fitted between two prints and scaled down, so a step of
full size between the gait's own prints is exactly the gait.
"""

from dataclasses import dataclass
from math import inf, pi, sin

import numpy as np

from .curves import Array, smoothstep
from .gait import LANDS, Gait, roll_of, stride
from .pose import turned

_LONGEST_ROLL_SECONDS = 0.58
_LEAST_LIFT = 0.04


@dataclass(frozen=True)
class Step:
    side: str
    leaves: float
    lands: float
    to: tuple[float, float, float] | None = None
    """The ball's (left, forward) and the foot's yaw. The clip's end gives a foot's last print."""
    push: float = 1.0
    strike: float = 1.0
    """How much of the gait's swing it has as it leaves, and as it lands."""
    bow: tuple[float, float] = (0, 0)
    """How far (left, forward) it strays from a straight line, to pass the other leg."""


class Footwork:
    """`prints` are (left, forward, yaw): one before the steps, and one after each."""

    def __init__(self, gait: Gait, side: str, prints: list[Array], steps: list[Step]) -> None:
        self._gait, self._side, self._prints, self._steps = gait, side, prints, steps
        self._stride, self._roll = stride(gait), roll_of(gait)
        self._origin = self._gaits_own(0) * (1, 1, 0, 0, 0)

    def at(self, time: float) -> tuple[Array, Array]:
        """The `foot` and `toe` controls."""
        index = sum(step.lands <= time for step in self._steps)
        if index < len(self._steps) and (airborne := time - self._steps[index].leaves) > 0:
            return self._swinging(index, time), np.array([1 - smoothstep(airborne, 0, 0.11)])
        left, forward, yaw = self._prints[index]
        return np.array([left, forward, 0, self._rolled(index, time), yaw]), np.ones(1)

    def _rolled(self, index: int, time: float) -> float:
        """Down from the heel after one step, and up on to the ball before the next."""
        last = self._steps[index - 1] if index else Step(self._side, -inf, -inf, strike=0)
        following = (*self._steps, Step(self._side, inf, inf, push=0))[index]
        usual = self._gait.contact * self._gait.seconds
        own = min(following.leaves - max(last.lands, 0), _LONGEST_ROLL_SECONDS)
        down, up = (usual if size == 1 else own for size in (last.strike, following.push))
        landing = min(self._roll((time - last.lands) / down)[0], 0)
        leaving = max(self._roll(1 - (following.leaves - time) / up)[0], 0)
        return float(last.strike * landing + following.push * leaving)

    def _gaits_own(self, progress: float) -> Array:
        g = self._gait
        phase = LANDS[self._side] + g.contact + (1 - g.contact) * progress
        return self._stride.pose_at(phase * g.seconds)[f"foot.{self._side}"]

    def _swinging(self, index: int, time: float) -> Array:
        step, start, end = self._steps[index], self._prints[index], self._prints[index + 1]
        progress = (time - step.leaves) / (step.lands - step.leaves)
        eased, arch = smoothstep(progress), sin(pi * progress) ** 2
        size = step.push + (step.strike - step.push) * eased
        left, forward, lift, pitch, _ = self._gaits_own(progress) - self._origin
        along = eased + (forward / (self._gait.speed * self._gait.seconds) - eased) * size
        yaw = start[2] + (end[2] - start[2]) * eased
        out = turned(np.array([left * size, 0]), yaw) + np.array(step.bow) * arch
        place = start[:2] + (end[:2] - start[:2]) * along + out
        # A short step is up before it has gone far, or it would scuff.
        clearance = _LEAST_LIFT * smoothstep(min(progress, 1 - progress), 0, 0.3)
        return np.array([*place, lift * size + clearance * (1 - size), pitch * size, yaw])
