"""Interpolation shared by the modelling and the animation."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Value = Sequence[float] | float | Array
Keys = Mapping[float, Value]


def smoothstep(value: float, start: float = 0.0, end: float = 1.0) -> float:
    x = min(1.0, max(0.0, (value - start) / (end - start)))
    return x * x * (3 - 2 * x)


def wave(phase: float, peak: float = 0.0) -> float:
    """A cosine of period 1 that is highest at `peak`."""
    return float(np.cos(2 * np.pi * (phase - peak)))


class Curve:
    """A cubic through keys that never overshoots, so two equal keys hold a foot still.

    It is flat at both ends unless `slopes` gives their rates of change.
    """

    def __init__(self, keys: Keys, slopes: tuple[Array, Array] | None = None) -> None:
        self.times = np.array(sorted(keys), dtype=float)
        self.values = np.array([np.atleast_1d(keys[t]) for t in sorted(keys)], dtype=float)
        spans = np.diff(self.times)[:, None]
        rates = np.diff(self.values, axis=0) / spans
        before, after = rates[:-1], rates[1:]
        parabola = (before * spans[1:] + after * spans[:-1]) / (spans[1:] + spans[:-1])
        limit = 3 * np.minimum(abs(before), abs(after)) * (before * after > 0)
        self.slopes = np.zeros_like(self.values)
        self.slopes[1:-1] = np.clip(parabola, -limit, limit)
        if slopes is not None:
            self.slopes[0], self.slopes[-1] = slopes

    def __call__(self, time: float) -> Array:
        time = min(max(time, self.times[0]), self.times[-1])
        i = min(int(np.searchsorted(self.times, time, side="right")), len(self.times) - 1) - 1
        span = self.times[i + 1] - self.times[i]
        x = (time - self.times[i]) / span
        rise = (self.values[i + 1] - self.values[i]) * smoothstep(x)
        bow = span * x * (1 - x) * ((1 - x) * self.slopes[i] - x * self.slopes[i + 1])
        return np.asarray(self.values[i] + rise + bow)
