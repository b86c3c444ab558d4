"""When a clip has each foot planted, and where and when it next comes down."""

import numpy as np
from numpy.typing import NDArray

from ....maths.arrays import Floats
from ....maths.transforms import inverse
from ...animation_set import SampledClip
from ...clip import Clip
from ...profile import Sole
from .stride import Pivot

_Flags = NDArray[np.bool_]

# Lengths and speeds are for a character 1.8 m tall, and grow with its size.
_CONTACT_HEIGHT = 0.002
_NEAR_HEIGHT = 0.02
_MAX_FLOOR_HEIGHT = 0.06
_MAX_PLANTED_SPEED = 0.3
"""In a clip that goes nowhere, a faster foot is sliding on purpose."""
BALL_BIAS = 0.005
"""The ball carries the weight unless the heel or the tip is this much lower."""
_MIN_UPRIGHT_COSINE = 0.35
"""The cosine of the lean beyond which a body is rolling or lying."""

CURVE_COUNT = 6
"""A foot's curves are its contact, the floor, and two each for its landing and its facing."""


def contacts_of(
    sole: Sole, sampled: SampledClip, clip: Clip, size: float
) -> tuple[Floats, list[float]]:
    """For each sample: curves that can be blended, and the clip's seconds until the foot lands."""
    order = slice(None, None, -1 if clip.is_reversed else 1)
    points = np.array([sampled.path(point)[order] for point in (sole.ball, sole.heel, sole.tip)])
    points[0, :, 2] -= sole.ball_height
    positions, heights = points[..., 0] + 1j * points[..., 1], points[..., 2]
    count, step = positions.shape[1], sampled.step or 1.0
    lowest = heights.min(axis=0)
    floor = float(np.clip(lowest.min(), 0.0, _MAX_FLOOR_HEIGHT * size))

    over_ground = _over_ground(positions, clip, np.arange(count) * step)
    speeds = np.abs(np.diff(over_ground, axis=1)) / step
    # A sample counts as still if it is so on either side, so that no contact is cut short.
    speeds = np.minimum(np.hstack([speeds[:, :1], speeds]), np.hstack([speeds, speeds[:, -1:]]))
    pivots = np.argmin(heights - np.array([[BALL_BIAS * size], [0.0], [0.0]]), axis=0)
    speed = speeds[pivots, np.arange(count)]
    loose = max(0.6 * clip.speed, _MAX_PLANTED_SPEED * size)
    possible = (lowest < floor + _NEAR_HEIGHT * size) & (speed < loose)
    certain = possible & ((lowest < floor + _CONTACT_HEIGHT * size) | (speed < 0.25 * loose))
    planted = _filled(certain, possible | (lowest < floor + 3 * _CONTACT_HEIGHT * size), clip.loop)

    laps = np.flatnonzero(np.concatenate([planted, planted[1:]]) if clip.loop else planted)
    samples = np.arange(count)
    following = np.append(laps, -1)[np.searchsorted(laps, samples)]
    following = np.where(following < 0, samples, following)
    waits = (following - samples) * step
    following = np.where(following >= count, following - count + 1, following)
    left = sampled.node(sole.heel.node)[order, :2, :3] @ sole.across
    facing = (left[:, 1] - 1j * left[:, 0])[following]
    # A foot that comes down on its heel reaches further once it lies flat.
    reach = positions[0] - positions[1]
    flat = positions[1] + reach / np.maximum(np.abs(reach), 1e-9) * sole.heel_distance
    landing = np.where(pivots == Pivot.HEEL, flat, positions[0])[following]
    curves = np.column_stack(
        [planted, np.full(count, floor), landing.real, landing.imag, facing.real, facing.imag]
    )
    return curves[order], waits[order].tolist()


def _over_ground(positions: Floats, clip: Clip, times: Floats) -> Floats:
    if not clip.path or clip.duration <= 0.0:
        return positions + complex(*clip.direction) * clip.speed * times
    path = np.array(clip.path)
    known = clip.start + np.linspace(0.0, clip.duration, len(path))
    x, y, yaw = (np.interp(times, known, column) for column in path.T)
    moved: Floats = positions * np.exp(1j * yaw) + x + 1j * y
    return moved


def _filled(certain: _Flags, possible: _Flags, loop: bool) -> _Flags:
    """In each stretch of possible contact, all from its first certain sample to its last."""
    count = len(certain)
    if loop:
        certain, possible = np.tile(certain, 3), np.tile(possible, 3)

    def since_certain(sure: _Flags, able: _Flags) -> _Flags:
        samples = np.arange(len(sure))
        latest = np.maximum.accumulate(np.where(sure, samples, -1))
        after: _Flags = latest > np.maximum.accumulate(np.where(able, -1, samples))
        return after

    filled = since_certain(certain, possible) & since_certain(certain[::-1], possible[::-1])[::-1]
    return filled[count : 2 * count] if loop else filled


def stays_upright(sampled: SampledClip, standing: SampledClip, pelvis: int) -> bool:
    up = inverse(standing.node(pelvis)[0, :3, :3])[:, 2]
    return bool((sampled.node(pelvis)[:, 2, :3] @ up).min() > _MIN_UPRIGHT_COSINE)
