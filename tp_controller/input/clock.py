"""Turns real time, in frames of any length, into fixed ticks, and limits the frame rate."""

import math

from ..tick import TICK

MAX_FRAME_SECONDS = 0.25
"""The rest of a longer hitch is dropped, or catching up would cause the next one."""

_EPSILON_TICKS = 1e-9


class TickClock:
    def __init__(self, alpha: float = 0.0) -> None:
        self._accumulator = alpha * TICK

    @property
    def alpha(self) -> float:
        """How far the present lies beyond the latest tick, in ticks: 0 to 1."""
        return max(self._accumulator / TICK, 0.0)

    def advance(self, seconds: float) -> list[float]:
        """The ticks that end in a frame this long: for each, how far into the frame (0 to 1)."""
        seconds = min(seconds, MAX_FRAME_SECONDS)
        if seconds <= 0.0:
            return []
        before, total = self._accumulator, self._accumulator + seconds
        count = int(total / TICK + _EPSILON_TICKS)
        self._accumulator = total - count * TICK
        return [min((TICK * (tick + 1) - before) / seconds, 1.0) for tick in range(count)]


class FrameCap:
    """Chooses which timer events draw a frame. Other add-ons' timers send them too."""

    def __init__(self) -> None:
        self._due = -math.inf

    def allows(self, now: float, frame_rate: float) -> bool:
        interval = 1.0 / frame_rate
        # A timer of this very rate comes now a little early and now a little late.
        if now < self._due - interval / 2:
            return False
        # Frames that were missed in a hitch are not made up for.
        self._due = (self._due if now - self._due < interval else now) + interval
        return True
