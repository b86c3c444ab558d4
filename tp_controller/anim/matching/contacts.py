"""When the standard body's feet are on the floor."""

import numpy as np
from numpy.typing import NDArray

from ...maths.arrays import Floats
from ...maths.quaternions import rotated
from .body import JOINTS, PARTS, both, joints_of
from .library import RATE, Stretch

_HEEL = np.array([0.0, 0.04, -JOINTS[PARTS["left_foot"], 2]])
_BALL_HEIGHT = JOINTS[PARTS["left_toe"], 2]
_MAX_HEIGHT = 0.05
_STILL_SPEED, _SPEED_SHARE = 0.3, 0.3
"""Capture slides a little, and more at speed: up to this share of the pelvis's."""


def soles_of(stretch: Stretch) -> Floats:
    """(frames, feet, 2, 3): the points of the sole under the ball and the heel. Left is first."""
    joints, feet = joints_of(stretch.rotations, stretch.pelvis), both("foot")
    balls = joints[:, both("toe")] - (0.0, 0.0, _BALL_HEIGHT)
    return np.stack([balls, joints[:, feet] + rotated(stretch.rotations[:, feet], _HEEL)], axis=2)


def planted_of(stretch: Stretch, soles: Floats) -> NDArray[np.bool_]:
    """(frames, feet). A flag is for the time until the next frame."""
    speeds = np.linalg.norm(np.diff(soles, axis=0), axis=-1) * RATE
    pace = np.linalg.norm(np.diff(stretch.pelvis[:, :2], axis=0), axis=-1) * RATE
    is_still = speeds < (_STILL_SPEED + _SPEED_SHARE * pace)[:, None, None]
    planted = (is_still & (soles[:-1, ..., 2] < _MAX_HEIGHT)).any(axis=2)
    # A vote of three takes out single frames of either kind.
    padded = np.pad(planted, ((1, 2), (0, 0)), "edge").astype(int)
    voted: NDArray[np.bool_] = padded[:-2] + padded[1:-1] + padded[2:] >= 2
    return voted
