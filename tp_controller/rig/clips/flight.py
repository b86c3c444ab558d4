"""Finds the take-off, the apex and the touchdown in clips that leave the ground."""

from dataclasses import dataclass

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...maths.arrays import Floats

OFF_GROUND = 0.03
"""Of the height."""


@dataclass(frozen=True)
class Flight:
    """Sample numbers."""

    take_off: int
    apex: int
    touchdown: int | None
    """None if the clip ends in the air, or never leaves the ground."""
    lift: Floats
    """How far the clip raises the whole body at each sample. The capsule does that instead."""


def flight_of(body: RigProfile, motion: SampledClip) -> Flight:
    """`motion` is in the character's own space."""
    hips = motion.position(body.pelvis)[:, 2] - body.pelvis_height
    soles = [motion.height_of(foot) for foot in body.feet]
    clearance = np.min(soles, axis=0) if soles else hips
    lift = np.maximum(np.minimum(hips, clearance), 0.0)
    is_up = clearance > OFF_GROUND * body.height
    if not is_up.any():
        # A jump on the spot: it leaves as the legs finish pushing, after the deepest crouch.
        crouch = int(np.argmin(hips[: max(len(hips) * 3 // 4, 1)]))
        is_pushed = hips[crouch:] >= hips[crouch] + 0.6 * (hips[crouch:].max() - hips[crouch])
        has_crouch = hips[crouch] < -OFF_GROUND * body.height
        return Flight(
            crouch + int(np.argmax(is_pushed)) if has_crouch else 0, len(hips) - 1, None, lift
        )
    apex = int(np.argmax(np.where(is_up, hips + 1e-3 * clearance, -np.inf)))
    before, after = np.flatnonzero(~is_up[:apex]), np.flatnonzero(~is_up[apex:])
    take_off = int(before[-1]) if len(before) else 0
    while take_off and clearance[take_off] > max(clearance[take_off - 1], 0.005 * body.height):
        take_off -= 1
    # Legs that dangle near the ground have not landed. A landing bends them, and they stay down.
    down = apex + int(after[0]) if len(after) else 0
    lands = down > 0 and hips[down:].min() < -OFF_GROUND * body.height and not is_up[-1]
    is_leap = lift.max() > 2 * OFF_GROUND * body.height and not is_up[down:].any()
    return Flight(take_off, apex, down if down and (lands or is_leap) else None, lift)
