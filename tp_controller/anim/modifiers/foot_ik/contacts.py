"""When a clip has each foot planted, and where and when it next comes down."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....maths.arrays import Floats
from ....maths.transforms import inverse
from ...animation_set import SampledClip
from ...clip import Clip
from ...profile import Sole
from .settings import FootSettings

_Flags = NDArray[np.bool_]

_MIN_UPRIGHT_COSINE = 0.35
"""The cosine of the lean beyond which a body is rolling or lying."""


class FootContacts(NamedTuple):
    samples: list[tuple[bool, float, complex, complex]]
    """Whether it is planted; the clip's seconds until it next lands, or 0; and for that landing,
    the way from its centre and its facing."""
    step: float
    """The clip's seconds between two samples."""
    floor: float
    centre: Floats
    """(samples, 2): the ball's place in a stride of no length."""
    acceleration: float
    """The most that the ball is accelerated."""


def contacts_of(sole: Sole, sampled: SampledClip, clip: Clip, table: FootSettings) -> FootContacts:
    order = slice(None, None, -1 if clip.is_reversed else 1)
    points = np.array([sampled.path(point)[order] for point in (sole.ball, sole.heel, sole.tip)])
    points[0, :, 2] -= sole.ball_height
    positions, heights = points[..., 0] + 1j * points[..., 1], points[..., 2]
    count, step = positions.shape[1], sampled.step or 1.0
    lowest = heights.min(axis=0)
    floor = float(np.clip(lowest.min(), 0.0, table.max_floor_height))

    over_ground = _over_ground(positions, clip, np.arange(count) * step)
    speeds = np.abs(np.diff(over_ground, axis=1)) / step
    # A sample counts as still if it is so on either side, so that no contact is cut short.
    speeds = np.minimum(np.hstack([speeds[:, :1], speeds]), np.hstack([speeds, speeds[:, -1:]]))
    pivots = np.argmin(heights - np.array([[table.ball_bias], [0.0], [0.0]]), axis=0)
    speed = speeds[pivots, np.arange(count)]
    pace = np.abs(np.gradient(_over_ground(np.zeros(count), clip, np.arange(count) * step))) / step
    loose = np.maximum(0.6 * clip.speed or 0.3 * pace, table.still_speed)
    possible = (lowest < floor + table.near_height) & (speed < loose)
    certain = possible & ((lowest < floor + table.contact_height) | (speed < 0.25 * loose))
    planted = _filled(certain, possible | (lowest < floor + 3 * table.contact_height), clip.loop)

    # From here on a flag is for the time until the next sample. A lone one is kept.
    planted &= np.append(planted[1:], True) | ~np.append(True, planted[:-1])
    laps = np.concatenate([planted, planted[1:]]) if clip.loop else planted
    landings, samples = np.flatnonzero(laps[1:] & ~laps[:-1]) + 1, np.arange(count)
    following = np.append(landings, -1)[np.searchsorted(landings, samples, "right")]
    following = np.where(following < 0, samples, following)
    waits = (following - samples) * step
    following = np.where(following >= count, following - count + 1, following)
    left = sampled.node(sole.heel.node)[order, :2, :3] @ sole.across
    centre = points[0, order, :2]
    if clip.speed > 0.0 or clip.gait_phases != Clip.gait_phases:
        middle = points[0, planted if planted.any() else samples, :2].mean(axis=0)
        centre = np.tile(middle, (count, 1))
    reaches = positions[0, following] - (centre[order] @ (1.0, 1j))
    columns = planted, waits, reaches, (left[:, 1] - 1j * left[:, 0])[following]
    rows = list(zip(*(each[order].tolist() for each in columns), strict=True))
    return FootContacts(rows, step, floor, centre, _hardest_acceleration(points[0], step))


def _hardest_acceleration(path: Floats, step: float) -> float:
    """Over about a thirtieth of a second, so that it does not depend on the density of keys."""
    skip = max(round(1 / (30 * step)), 1)
    changes = path[2 * skip :] - 2 * path[skip:-skip] + path[: -2 * skip]
    return float(np.linalg.norm(changes, axis=1).max(initial=0.0)) / (skip * step) ** 2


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
