"""Plays a start, stop, pivot or turn in time with a body that it does not move."""

import math
from bisect import bisect_left
from itertools import accumulate, pairwise

from ..maths.vectors import clamp, ease
from .clip import Clip

_MIN_RATE, _MAX_RATE = 0.7, 1.3
_CATCH_UP_TIME = 0.2
FADE_TIME = 0.2
_STILL_FRACTION = 0.02
"""With this much of its travel or turn left, a clip is only settling."""


class TransitionPlayer:
    """Its progress is the distance that the clip has covered, or the angle that it has turned."""

    def __init__(self, role: str, clip: Clip, by_angle: bool) -> None:
        self.role, self.clip = role, clip
        steps = (
            abs(b[2] - a[2]) if by_angle else math.dist(a[:2], b[:2])
            for a, b in pairwise(clip.path)
        )
        self._progress = [0.0, *accumulate(steps)]
        self.total = self._progress[-1]
        self.time, self._fade, self._rate = 0.0, 0.0, 1.0
        self.is_over = False

    @property
    def weight(self) -> float:
        return ease(self._fade)

    @property
    def progress(self) -> float:
        return self._progress[round(self.clip.fraction_at(self.time) * (len(self._progress) - 1))]

    def time_at(self, progress: float) -> float:
        index = bisect_left(self._progress, min(progress, (1.0 - _STILL_FRACTION) * self.total))
        return self.clip.duration * index / (len(self._progress) - 1)

    def match(self, progress: float) -> None:
        """Play faster or slower, to be at `progress` soon."""
        lag = (self.time_at(progress) - self.time) / self.clip.rate
        is_moving = _STILL_FRACTION < progress / self.total < 1.0 - _STILL_FRACTION
        self._rate = clamp(1.0 + lag / _CATCH_UP_TIME, _MIN_RATE if is_moving else 1.0, _MAX_RATE)

    def advance(self, dt: float) -> list[str]:
        since, clip = self.time, self.clip
        self.time += dt * self._rate * clip.rate
        self.is_over |= clip.duration - self.time < FADE_TIME * self._rate * clip.rate
        self._fade = clamp(self._fade + (-dt if self.is_over else dt) / FADE_TIME, 0.0, 1.0)
        return clip.events_between(since, self.time)
