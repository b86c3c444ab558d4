"""Turns real time, in frames of any length, into fixed ticks, and limits the frame rate."""

import math

from ..tick import TICK

LONGEST_FRAME = 0.25
"""Seconds. The rest of a longer hitch is dropped, or catching up would cause the next one."""

_ROUNDING = 1e-9


class Clock:
    def __init__(self, share: float = 0.0) -> None:
        self._owed = share * TICK

    @property
    def share(self) -> float:
        """How far the present lies beyond the latest tick, in ticks: 0 to 1."""
        return max(self._owed / TICK, 0.0)

    def advance(self, seconds: float) -> list[float]:
        """The ticks that end in a frame this long: for each, how far into the frame (0 to 1)."""
        seconds = min(seconds, LONGEST_FRAME)
        if seconds <= 0.0:
            return []
        before, total = self._owed, self._owed + seconds
        count = int(total / TICK + _ROUNDING)
        self._owed = total - count * TICK
        return [min((TICK * (tick + 1) - before) / seconds, 1.0) for tick in range(count)]


class FrameCap:
    """Picks the moments at which to draw from those that come, whoever's timer they are."""

    def __init__(self) -> None:
        self._due = -math.inf

    def allows(self, now: float, frames_a_second: float) -> bool:
        interval = 1.0 / frames_a_second
        # A timer of this very rate comes now a little early and now a little late.
        if now < self._due - interval / 2:
            return False
        # Frames that were missed in a hitch are not made up for.
        self._due = (self._due if now - self._due < interval else now) + interval
        return True
