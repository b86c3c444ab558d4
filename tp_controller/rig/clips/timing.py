"""The key moments of clips: the take-off, apex and touchdown of a jump, and an attack's impact."""

from dataclasses import dataclass

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...maths.arrays import Floats
from ..cache import cached, digest_of

AIRBORNE_HEIGHTS = 0.03
"""Soles that are higher than this fraction of the height have left the ground."""


@dataclass(frozen=True)
class Flight:
    """The moments of a jump, as sample numbers."""

    take_off: int
    apex: int
    touchdown: int | None
    """None if the clip ends in the air, or never leaves the ground."""
    lift: Floats
    """How far the clip raises the whole body at each sample. The capsule does that instead."""


def flight_of(profile: RigProfile, motion: SampledClip) -> Flight:
    """`motion` is in the character's own space."""
    pelvis = motion.position(profile.pelvis)[:, 2] - profile.pelvis_height
    soles = [motion.height_of(foot) for foot in profile.feet]
    clearance = np.min(soles, axis=0) if soles else pelvis
    lift = np.maximum(np.minimum(pelvis, clearance), 0.0)
    margin = AIRBORNE_HEIGHTS * profile.height
    is_up = clearance > margin
    if not is_up.any():
        # A jump on the spot: it leaves as the legs finish pushing, after the deepest crouch.
        crouch = int(np.argmin(pelvis[: max(len(pelvis) * 3 // 4, 1)]))
        rise = pelvis[crouch:] - pelvis[crouch]
        pushed = crouch + int(np.argmax(rise >= 0.6 * rise.max()))
        return Flight(pushed if pelvis[crouch] < -margin else 0, len(pelvis) - 1, None, lift)
    apex = int(np.argmax(np.where(is_up, pelvis + 1e-3 * clearance, -np.inf)))
    before, after = np.flatnonzero(~is_up[:apex]), np.flatnonzero(~is_up[apex:])
    take_off = int(before[-1]) if len(before) else 0
    while take_off and clearance[take_off] > max(clearance[take_off - 1], 0.005 * profile.height):
        take_off -= 1
    # Legs that dangle near the ground have not landed. A landing bends them, and they stay down.
    down = apex + int(after[0]) if len(after) else 0
    lands = down > 0 and pelvis[down:].min() < -margin and not is_up[-1]
    is_leap = lift.max() > 2 * margin and not is_up[down:].any()
    return Flight(take_off, apex, down if down and (lands or is_leap) else None, lift)


def moment_of_impact(profile: RigProfile, motion: SampledClip) -> float | None:
    """The fraction of a swing at which something moves fastest in front of the body."""
    if motion.curves.count < 8 or motion.curves.is_still:
        return None
    key = digest_of("impact", motion.digest, motion.placement, profile.pelvis_position)
    return cached(key, lambda: _impact(profile, motion), lambda _: 100)


def _impact(profile: RigProfile, motion: SampledClip) -> float | None:
    positions = motion.positions(range(len(motion.local.offsets)))
    speeds = np.linalg.norm(np.diff(positions, axis=0), axis=2)
    ahead = np.maximum(profile.pelvis_position[1] - positions[1:, :, 1], 0.0)
    is_outward = np.diff(positions[:, :, 1], axis=0) < 0.25 * speeds
    force = (speeds * ahead * is_outward).max(axis=1)
    return float(np.argmax(force) + 1) / len(force) if force.any() else None
