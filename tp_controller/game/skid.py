"""How the capsule moves under a braking clip."""

import math

from ..maths.vectors import Vec2, clamp, direction_of
from ..tick import TICK
from .pawn import Pawn

_HANDOVER_TIME = 0.12
"""How long the run's speed takes to give way to the clip's."""
_MIN_TRAVEL_HEIGHTS = 0.05
_MIN_NATURAL_RATE = 0.7
"""In the natural style, the clip is slowed to suit a lower speed."""
_SKID_FRACTION = 0.5
"""A clip that was made on the spot skids for this much of its length."""


class Skid:
    """It goes as far as the clip was made to, unless the ground ends before that."""

    def __init__(self, pawn: Pawn) -> None:
        clip, tuning, velocity = pawn.clips["brake"], pawn.tuning, complex(*pawn.momentum)
        self._clip, self._way, self._speed = clip, direction_of(velocity), abs(velocity)
        self._rate = clip.rate
        self._has_travel = clip.distance > _MIN_TRAVEL_HEIGHTS * tuning.height
        if self._has_travel and pawn.is_natural and (first := self._distance_at(TICK) / TICK):
            self._rate *= clamp(self._speed / first, _MIN_NATURAL_RATE, 1.0)
        self.clip_seconds = clip.duration / self._rate
        self._seconds = _SKID_FRACTION * self.clip_seconds
        length = clip.distance if self._has_travel else self._speed * self._seconds / 2
        room = pawn.terrain.room(tuning, pawn.position, self._way, length)
        if room < length:
            self._has_travel, self._seconds = False, 2 * room / (self._speed or 1.0)
        self._surplus = self._speed - self._distance_at(TICK) / TICK if self._has_travel else 0.0

    def _distance_at(self, time: float) -> float:
        if self._has_travel:
            return math.hypot(*self._clip.travel(0.0, time * self._rate)[:2])
        time = min(time, self._seconds)
        return time and self._speed * time * (1.0 - time / self._seconds / 2)

    def velocity_at(self, time: float) -> Vec2:
        # What it gains by coming in faster than the clip, it gives back later.
        start, end = (
            self._distance_at(each) + self._surplus * each * math.exp(-each / _HANDOVER_TIME)
            for each in (time, time + TICK)
        )
        velocity = self._way * max(end - start, 0.0) / TICK
        return velocity.real, velocity.imag
