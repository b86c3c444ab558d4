"""A curve seen from above, and how to keep to it. The mover keeps the feet on the ground."""

import bisect
import cmath
import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from ....maths.vectors import Vec3, clamp, direction_of, dot, flat, lerp3, limited

_SPACING, _BEND_SPAN, _SEARCH_SPAN, _MIN_SPEED, _STRAIGHT = 0.1, 0.15, 0.5, 0.3, 0.02
"""For a character 1.8 m tall."""
_MAX_SAMPLES = 50_000
_MAX_TURN_RATE = math.radians(150)
_CORRECTION_RATE, _DRIFT_DAMPING = 5.0, 0.8


class CurvePath:
    def __init__(self, points: Sequence[Vec3], size: float) -> None:
        self._points, self._size, self._done = points, size, 0.0
        steps = (abs(flat(b) - flat(a)) for a, b in pairwise(points))
        self._lengths = [0.0, *accumulate(steps)]
        self._spacing = max(_SPACING * size, self._lengths[-1] / _MAX_SAMPLES)
        self._braking = 0.0
        self._limits: list[float] = []
        self._lost: list[float] = []
        self.last_direction = self._direction_at(self._lengths[-1])

    @property
    def left(self) -> float:
        return self._lengths[-1] - self._done

    @property
    def length_lost_in_bends(self) -> float:
        """How much further it would get on a straight in the time that the rest takes."""
        return self._lost[int(self._done / self._spacing)]

    def resumption(self) -> tuple[Vec3, complex]:
        """The point that it has come to, and the way that the curve goes there."""
        return self._point_at(self._done), self._direction_at(self._done)

    def limit_speeds(self, top: float, braking: float) -> None:
        """Finds how fast each part can be taken, with room to slow for the next."""
        self._braking = braking
        span, count = _BEND_SPAN * self._size, int(self._lengths[-1] / self._spacing) + 2
        limit, lost, self._limits, self._lost = 0.0, 0.0, [], []
        for index in reversed(range(count)):
            before, after = (self._direction_at(index * self._spacing + e) for e in (-span, span))
            bend = max(abs(cmath.phase(after / before)) / (2 * span), 1e-9)
            safe = min(math.sqrt(0.8 * braking / bend), _MAX_TURN_RATE / bend)
            safe = min(max(safe, _MIN_SPEED * self._size), top)
            limit = min(safe, math.sqrt(limit**2 + 2 * braking * self._spacing)) if limit else safe
            lost += self._spacing * (top / limit - 1.0)
            self._limits.append(limit)
            self._lost.append(lost)
        self._limits.reverse()
        self._lost.reverse()

    def advance(self, here: complex) -> None:
        """It only goes forwards, and by little, so a curve may cross itself."""
        ahead = dot(here - flat(self._point_at(self._done)), self._direction_at(self._done))
        # Where it doubles back, going on means going against the way that it came.
        later = min(self._done + _BEND_SPAN * self._size, self._lengths[-1])
        if dot(way := self._direction_at(later), self._direction_at(self._done)) < 0.0:
            is_past = dot(here - flat(self._point_at(later)), way) > 0.0
            ahead = max(ahead, (later - self._done) * is_past)
        self._done += clamp(ahead, 0.0, min(_SEARCH_SPAN * self._size, self.left))

    def is_straight_to_end(self) -> bool:
        start, end = flat(self._point_at(self._done)), flat(self._points[-1])
        between = (
            abs(
                flat(self._point_at(self._done + share * self.left)) - start - share * (end - start)
            )
            for share in (0.25, 0.5, 0.75)
        )
        return max(between) < _STRAIGHT * self._size

    def steer(
        self, here: complex, velocity: complex, speed: float, lag: float, is_aside: bool
    ) -> complex:
        """The velocity to ask for, which the character reaches `lag` seconds later.

        With `is_aside` it keeps beside the curve, as while it passes somebody.
        """
        if not speed:
            return 0j
        later = min(self._done + abs(velocity) * lag, self._lengths[-1])
        first, last = int(self._done / self._spacing), int(later / self._spacing)
        to_stop = math.sqrt(2 * self._braking * (self._lengths[-1] - later))
        speed = min(speed, *self._limits[first : last + 2], max(to_stop, _MIN_SPEED * self._size))
        side = self._direction_at(self._done) * 1j
        error = dot(flat(self._point_at(self._done)) - here, side)
        correction = side * (_CORRECTION_RATE * error - _DRIFT_DAMPING * dot(velocity, side))
        correction *= not is_aside
        return speed * direction_of(self._direction_at(later) * speed + limited(correction, speed))

    def _point_at(self, length: float) -> Vec3:
        lengths = self._lengths
        index = min(max(bisect.bisect_right(lengths, length), 1), len(lengths) - 1)
        step = lengths[index] - lengths[index - 1]
        alpha = clamp((length - lengths[index - 1]) / step, 0.0, 1.0) if step else 0.0
        return lerp3(self._points[index - 1], self._points[index], alpha)

    def _direction_at(self, length: float) -> complex:
        half = _SPACING * self._size / 2
        length = clamp(length, 0.0, self._lengths[-1])
        return direction_of(
            flat(self._point_at(length + half)) - flat(self._point_at(length - half))
        )
