"""Finds the loops in a longer take: strides that end as they began, and spells of standing.

Results are (first, last) sample numbers.
"""

import math
from typing import NamedTuple

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...maths.arrays import Floats
from .posture import Posture

MIN_STRIDE_SECONDS, MAX_STRIDE_SECONDS = 0.25, 3.0
MIN_STAND_SECONDS, MAX_STAND_SECONDS = 0.4, 5.0
_FINEST_STEP_SECONDS = 1 / 120
_LOOKAHEAD_SECONDS = 0.06
"""Poses are compared together with where they are going, to tell a swing from the swing back."""
_MIN_SWING_HEIGHTS = 0.03
_MAX_MISMATCH = 0.45
"""Between the ends of a stride, as a fraction of how far the pose gets from its start."""
_MAX_JOLT = 5.0
"""A pose that changes this many times faster than usual is a cut between two clips."""
_MAX_PLANTED_SPEED_HEIGHTS, _MAX_IDLE_SPEED_HEIGHTS = 0.06, 0.3
_MAX_STANDING_TILT_DEGREES = 35.0
_SPREAD_HANDS_HEIGHTS = 0.6


class Cycle(NamedTuple):
    first: int
    last: int
    roughness: float
    """0 for a stride that would repeat exactly, in a straight line."""


def find_strides(
    profile: RigProfile, motion: SampledClip, min_seconds: float = MIN_STRIDE_SECONDS
) -> list[Cycle]:
    """The smoothest first. No two have more than half of their length in common."""
    step, count = motion.step, motion.curves.count
    if not profile.feet or step <= 0.0:
        return []
    posture = Posture(profile, motion)
    every = max(int(_FINEST_STEP_SECONDS / step + 0.5), 1)
    lags, mismatches = _returns(
        posture.shape[::every], len(profile.feet), step * every, min_seconds
    )
    starts = np.flatnonzero(lags)
    firsts, lasts = starts * every, (starts + lags[starts]) * every
    roughness = mismatches[starts] + _unsteadiness(posture, firsts, lasts)
    cycles: list[Cycle] = []
    is_taken = np.zeros(count, dtype=bool)
    for index in np.argsort(roughness, kind="stable").tolist():
        first, last = int(firsts[index]), int(lasts[index])
        pace = posture.pace[first:last]
        if is_taken[first:last].mean() <= 0.5 and pace.max() < _MAX_JOLT * np.median(pace):
            is_taken[first:last] = True
            cycles.append(Cycle(first, last, float(roughness[index])))
    return cycles


def _returns(
    shapes: Floats, feet: int, step: float, min_seconds: float
) -> tuple[np.typing.NDArray[np.int64], Floats]:
    """For each sample: after how many the pose first comes back, or 0; and how nearly it does."""
    weights = np.where(np.arange(shapes.shape[1]) < feet, 1.0, 0.5)[:, None]
    poses = (shapes * weights / np.linalg.norm(weights)).reshape(len(shapes), -1).astype(np.float32)
    # A start looks only ahead and an end only behind, since another clip may lie beyond.
    moves = np.diff(poses, axis=0) * (_LOOKAHEAD_SECONDS / step)
    starts, ends = np.hstack([poses[:-1], moves]), np.hstack([poses[1:], moves])
    count = len(starts)
    lags, best = np.zeros(count, dtype=np.int64), np.full(count, _MAX_MISMATCH)
    swing, is_open = np.zeros(count), np.ones(count, dtype=bool)
    for lag in range(1, min(round(MAX_STRIDE_SECONDS / step), count) + 1):
        size = count + 1 - lag
        gaps = starts[:size] - ends[lag - 1 :]
        distances = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        swing[:size] = np.maximum(swing[:size], distances)
        mismatch = distances / np.maximum(swing[:size], 1e-9)
        is_open[:size] &= (lags[:size] == 0) | (mismatch < 1.5 * _MAX_MISMATCH)
        if lag * step >= min_seconds:
            is_better = (
                is_open[:size] & (mismatch < best[:size]) & (swing[:size] > _MIN_SWING_HEIGHTS)
            )
            lags[:size][is_better], best[:size][is_better] = lag, mismatch[is_better]
    return lags, best


def _unsteadiness(
    posture: Posture, firsts: np.typing.NDArray[np.int64], lasts: np.typing.NDArray[np.int64]
) -> Floats:
    """How much each stride turns, climbs, freezes, and speeds up or slows down."""
    pelvis, span = posture.pelvis, np.maximum((lasts - firsts) // 8, 1)
    before, after, whole = (
        np.linalg.norm((pelvis[end] - pelvis[start])[:, :2], axis=1) / (end - start)
        for start, end in ((firsts, firsts + span), (lasts - span, lasts), (firsts, lasts))
    )
    surge = np.abs(after - before) / (whole + 0.2 / (lasts - firsts))
    turn = np.abs(posture.yaws[lasts] - posture.yaws[firsts]) / math.radians(60)
    climb = np.abs(pelvis[lasts, 2] - pelvis[firsts, 2])
    frozen = np.concatenate([[0], np.cumsum(posture.is_frozen)])
    return turn + 0.3 * surge + 4.0 * (climb + (frozen[lasts] - frozen[firsts]) / (lasts - firsts))


def find_stand(profile: RigProfile, motion: SampledClip) -> Cycle | None:
    """The best loop in which it stands on the spot, calmly and not in a T-pose."""
    step = motion.step
    if step <= 0.0:
        return None
    posture = Posture(profile, motion)
    span = max(round(0.1 / step), 1)
    if motion.curves.count <= span:
        return None

    def speeds(points: Floats) -> Floats:
        return np.linalg.norm(points[span:] - points[:-span], axis=2).max(axis=1) / (span * step)

    upright = (
        posture.pelvis[:, 2] - posture.soles
    ) * profile.height >= 0.85 * profile.pelvis_height
    upright &= (posture.tilts < _MAX_STANDING_TILT_DEGREES) & ~in_t_pose(profile, motion)
    stands = (speeds(posture.balls) < _MAX_PLANTED_SPEED_HEIGHTS) & upright[span:] & upright[:-span]
    stands &= speeds(posture.shape) < _MAX_IDLE_SPEED_HEIGHTS
    edges = np.flatnonzero(np.diff(np.concatenate([[0], stands, [0]]))).reshape(-1, 2)
    spells = [(first, end - 1 + span) for first, end in edges.tolist()]
    loops = [_best_loop(posture, *spell, step) for spell in spells]
    return min(filter(None, loops), key=lambda loop: loop.roughness, default=None)


def _best_loop(posture: Posture, first: int, last: int, step: float) -> Cycle | None:
    samples = np.unique(np.linspace(first, last, 120).round().astype(int))
    poses = np.concatenate([posture.shape, posture.pelvis[:, None]], axis=1)[samples]
    gaps = np.linalg.norm(poses[:, None] - poses, axis=3).max(axis=2)
    seconds = (samples - samples[:, None]) * step
    # A seam of 1% of the height is as bad as a loop of a second, which is seen to repeat.
    costs = gaps + 0.01 / np.maximum(seconds, 1e-9)
    costs[(seconds < MIN_STAND_SECONDS) | (seconds > MAX_STAND_SECONDS)] = np.inf
    start, end = np.unravel_index(costs.argmin(), costs.shape)
    cost = float(costs[start, end])
    return Cycle(int(samples[start]), int(samples[end]), cost) if math.isfinite(cost) else None


def in_t_pose(profile: RigProfile, motion: SampledClip) -> np.typing.NDArray[np.bool_]:
    """Motion capture often starts or ends with the arms held out, for calibration."""
    hands = [profile.parts[part] for part in ("left_hand", "right_hand") if part in profile.parts]
    if len(hands) < 2:
        return np.zeros(motion.curves.count, dtype=bool)
    gaps = np.linalg.norm(np.diff(motion.positions(hands), axis=1)[:, 0], axis=1)
    return gaps > _SPREAD_HANDS_HEIGHTS * profile.height
