"""Closed-form dampers: the same curve at any step length."""

import math


def damp_alpha(settle_time: float, dt: float) -> float:
    """The fraction of a gap to close in `dt`, so that 1% of it is left after `settle_time`."""
    return 1.0 - math.pow(0.01, dt / settle_time) if settle_time > 0.0 else 1.0


def smooth_damp(gap: float, speed: float, smooth_time: float, dt: float) -> tuple[float, float]:
    """Advance a critically damped spring. `gap` is value minus goal; returns (gap, speed)."""
    if smooth_time <= 0.0 or not (gap or speed):
        return 0.0, 0.0
    stiffness = 2.0 / smooth_time
    slope = speed + gap * stiffness
    decay = math.exp(-stiffness * dt)
    return (gap + slope * dt) * decay, (speed - slope * stiffness * dt) * decay
