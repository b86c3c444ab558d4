"""Finds the floor under a capture, where it may slope or drift, and stands the body on it."""

import numpy as np

from ...anim.matching.body import both
from ...anim.matching.contacts import soles_of
from ...anim.matching.library import Stretch
from ...maths.arrays import Floats
from ...maths.quaternions import about_axis, product, rotated
from ...maths.transforms import smoothstep
from .series import Flags, averaged, rate_of_change, size_of, windows

_JUMP_SECONDS = 1.2
_MAX_SINKING = 0.02
_MAX_TOE_BEND = np.radians(55.0)
_TOES_STRAIGHT_AT = 0.08


def bearing_of(capture: Stretch, soles: Floats) -> Flags:
    """(frames, feet): whether a foot is still enough, and low enough, to be stood on.

    It needs no floor, which is found from it.
    """
    pace = averaged(size_of(rate_of_change(capture.pelvis)[:, :2]), 0.1)
    is_still = size_of(rate_of_change(soles)).min(axis=2) < (0.35 + 0.35 * pace)[:, None]
    heights = soles[..., 2].min(axis=2)
    bearing: Flags = is_still & (heights < heights.min(axis=1, keepdims=True) + 0.04)
    return bearing


def floor_under(capture: Stretch) -> Floats:
    """Its height at each frame."""
    soles = soles_of(capture)
    lowest = soles[..., 2].min(axis=(1, 2))
    # At the top of a jump the feet are still too. An opening takes out peaks, and keeps slopes.
    eroded = windows(lowest, _JUMP_SECONDS / 2).min(axis=-1)
    opened = windows(eroded, _JUMP_SECONDS / 2).max(axis=-1)
    frames = np.flatnonzero(bearing_of(capture, soles).any(axis=1) & (lowest < opened + 0.05))
    if not len(frames):
        return np.full(len(capture), lowest.min())
    heights = np.median(windows(lowest[frames], 0.1), axis=-1)
    floor = averaged(np.interp(np.arange(len(capture)), frames, heights), 0.15)
    too_deep = np.maximum(floor - lowest - _MAX_SINKING, 0.0)
    return floor - averaged(windows(too_deep, 0.15).max(axis=-1), 0.15)


def lowered(capture: Stretch, floor: Floats) -> Stretch:
    return Stretch(capture.rotations, capture.pelvis - floor[:, None] * (0.0, 0.0, 1.0))


def with_bending_toes(capture: Stretch) -> Stretch:
    """Toes that never move by themselves stay flat on the floor as the heel rises."""
    feet, toes = (capture.rotations[:, both(part)] for part in ("foot", "toe"))
    if np.ptp(np.abs((feet * toes).sum(axis=-1)), axis=0).max() > 1e-4:
        return capture
    pitch = np.arcsin(np.clip(rotated(feet, np.array([0.0, 1.0, 0.0]))[..., 2], 0.0, 1.0))
    nearness = 1.0 - smoothstep(soles_of(capture)[:, :, 0, 2] / _TOES_STRAIGHT_AT - 0.4)
    rotations = capture.rotations.copy()
    bend = np.minimum(pitch, _MAX_TOE_BEND) * nearness
    rotations[:, both("toe")] = product(feet, about_axis(0, -bend))
    return Stretch(rotations, capture.pelvis)
