"""When a clip has each foot planted, and where and when it next comes down."""

import numpy as np
from numpy.typing import NDArray

from ...anim.animation_set import SampledClip
from ...anim.clip import Clip
from ...anim.modifiers.foot_ik import Pivot
from ...anim.profile import Sole
from ...maths.arrays import Floats
from ...maths.transforms import inverse

_Flags = NDArray[np.bool_]

# Times the size:
_TOUCHING = 0.002
_NEAR = 0.02
_HIGHEST_FLOOR = 0.06
_CREEP = 0.3
"""A second. In a clip that goes nowhere, a faster foot is sliding on purpose."""
BALL_BIAS = 0.005
"""The ball carries the weight unless the heel or the tip is this much lower."""
_TIPPED = 0.35
"""The cosine of the lean beyond which a body is rolling or lying."""

WIDTH = 6
"""Columns of one foot's marks: contact, floor, and two each for its landing and its facing."""


def marks_of(
    sole: Sole, motion: SampledClip, clip: Clip, size: float
) -> tuple[Floats, list[float]]:
    """For each sample: marks that can be blended, and the clip's seconds until the foot lands."""
    order = slice(None, None, -1 if clip.is_reversed else 1)
    points = np.array([motion.path(spot)[order] for spot in (sole.ball, sole.heel, sole.tip)])
    points[0, :, 2] -= sole.ball_height
    places, heights = points[..., 0] + 1j * points[..., 1], points[..., 2]
    count, step = places.shape[1], motion.step or 1.0
    lowest = heights.min(axis=0)
    floor = float(np.clip(lowest.min(), 0.0, _HIGHEST_FLOOR * size))

    over_ground = _over_ground(places, clip, np.arange(count) * step)
    speeds = np.abs(np.diff(over_ground, axis=1)) / step
    # A sample counts as still if it is so on either side, so that no contact is cut short.
    speeds = np.minimum(np.hstack([speeds[:, :1], speeds]), np.hstack([speeds, speeds[:, -1:]]))
    pivots = np.argmin(heights - np.array([[BALL_BIAS * size], [0.0], [0.0]]), axis=0)
    speed = speeds[pivots, np.arange(count)]
    loose = max(0.6 * clip.speed, _CREEP * size)
    possible = (lowest < floor + _NEAR * size) & (speed < loose)
    certain = possible & ((lowest < floor + _TOUCHING * size) | (speed < 0.25 * loose))
    planted = _filled(certain, possible | (lowest < floor + 3 * _TOUCHING * size), clip.loop)

    laps = np.flatnonzero(np.concatenate([planted, planted[1:]]) if clip.loop else planted)
    samples = np.arange(count)
    following = np.append(laps, -1)[np.searchsorted(laps, samples)]
    following = np.where(following < 0, samples, following)
    waits = (following - samples) * step
    following = np.where(following >= count, following - count + 1, following)
    left = motion.node(sole.heel.node)[order, :2, :3] @ sole.across
    facing = (left[:, 1] - 1j * left[:, 0])[following]
    # A foot that comes down on its heel reaches further once it lies flat.
    reach = places[0] - places[1]
    flat = places[1] + reach / np.maximum(np.abs(reach), 1e-9) * sole.heel_distance
    landing = np.where(pivots == Pivot.HEEL, flat, places[0])[following]
    marks = np.column_stack(
        [planted, np.full(count, floor), landing.real, landing.imag, facing.real, facing.imag]
    )
    return marks[order], waits[order].tolist()


def _over_ground(places: Floats, clip: Clip, times: Floats) -> Floats:
    if not clip.path or clip.duration <= 0.0:
        return places + complex(*clip.direction) * clip.speed * times
    path = np.array(clip.path)
    known = clip.start + np.linspace(0.0, clip.duration, len(path))
    x, y, yaw = (np.interp(times, known, column) for column in path.T)
    moved: Floats = places * np.exp(1j * yaw) + x + 1j * y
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


def stays_upright(motion: SampledClip, standing: SampledClip, pelvis: int) -> bool:
    up = inverse(standing.node(pelvis)[0, :3, :3])[:, 2]
    return bool((motion.node(pelvis)[:, 2, :3] @ up).min() > _TIPPED)
