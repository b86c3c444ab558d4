"""A library made ready for searching, with its mirror image."""

import math
from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...maths.arrays import Floats
from ...maths.quaternions import conjugate, rotated
from ...maths.transforms import unit
from .body import PARTS, both, joints_of
from .frames import (
    FEATURE_GROUPS,
    PATH_FEATURES,
    STILL_SPEED,
    TRAVEL,
    Frames,
    Gait,
    frames_of,
    mirrored,
)
from .library import RATE, MotionLibrary

_WEIGHTS = (1.3, 0.7, 1.6, 1.6, 0.9)
_MAX_CANDIDATES = 16_000
"""Of more frames, a search tries only so many, and then those around the best."""
_FRAMES_TO_ENTER, _FRAMES_TO_STAY = 11, 6
"""So many must follow, in the same stretch and gait. The second lasts until the next search."""
_END_COST, _END_FRAMES, _STILL_END_FRAMES = 0.4, 30, 150
"""A frame that is soon followed by the end of its stretch is a poorer choice."""
_PHASE_COST, _RECENT_COST = 6.0, 1000.0
_STILL_TURN_RATE = 0.3
_MIN_GAIT_SECONDS = 1.0
_MOVING_SPEED = 0.5
_USUAL = {Gait.WALK: 70, Gait.RUN: 90, Gait.CROUCH: 70}
"""Percentiles of the steady speeds. Most of what counts as running is jogging."""


class Range(NamedTuple):
    """What a library holds of one gait, for a character 1.8 m tall."""

    seconds: float
    slowest: float
    usual: float
    fastest: float
    turn_rate: float
    """The fastest, in radians a second."""


class Coverage(NamedTuple):
    gaits: dict[str, Range]
    """Those of `walk`, `run` and `crouch` that it has."""
    lacks: list[str]
    """Of `standing`, `walking`, `running`, `crouching`, `starts and stops`, `turns` and `turns on
    the spot`."""


class _Candidates(NamedTuple):
    frames: NDArray[np.intp]
    features: Floats
    """(features, candidates)."""
    costs: Floats
    """The part of each one's cost that no query changes."""
    step: int


class Database:
    def __init__(self, library: MotionLibrary) -> None:
        stretches = [*library.stretches, *map(mirrored, library.stretches)]
        columns = zip(*map(frames_of, stretches), strict=True)
        self.frames = frames = Frames(*map(np.concatenate, columns))
        self.left = np.concatenate([np.arange(len(each))[::-1] for each in stretches])
        """How many frames follow each in its stretch."""
        groups = np.split(frames.features, np.cumsum(FEATURE_GROUPS[:-1]), axis=1)
        spreads = [max(float(each.std(axis=0).mean()), 0.05) for each in groups]
        self._scales = np.repeat(np.divide(_WEIGHTS, spreads), FEATURE_GROUPS).astype(np.float32)
        self.hanging = _hanging_angle(library)
        """How near to the vertical the arms often come, as seen from the front."""
        walks, crouches = frames.gaits == Gait.WALK, frames.gaits == Gait.CROUCH
        x, y, turn = frames.poses[:, TRAVEL].T
        is_still = (np.hypot(x, y) < STILL_SPEED) & (np.abs(turn) < _STILL_TURN_RATE)
        is_still &= frames.planted.all(axis=1)
        # A run begins and ends with walking steps.
        sets = walks, ~crouches, crouches, is_still & ~crouches, is_still & crouches
        self._lefts = [self._left_in(each) for each in sets]
        self._candidates = [self._among(gait) for gait in Gait]
        self.coverage = _coverage(frames, list(filter(self.has, Gait)))

    def has(self, gait: Gait) -> bool:
        return len(self._candidates[gait].frames) > 0

    def _left_in(self, flags: NDArray[np.bool_]) -> NDArray[np.intp]:
        """For each frame, how many follow it with the flag. A stretch's first has none."""
        numbers = np.arange(len(flags))
        ends = np.where(flags & (np.roll(self.left, 1) > 0), len(flags), numbers)
        return np.maximum(np.minimum.accumulate(ends[::-1])[::-1] - numbers - 1, 0)

    def _among(self, gait: Gait) -> _Candidates:
        frames = np.flatnonzero(self._lefts[gait] >= _FRAMES_TO_ENTER)
        step = math.ceil(len(frames) / _MAX_CANDIDATES) or 1
        features = self.frames.features[frames[::step]] * self._scales
        costs = np.einsum("ij,ij->i", features, features) + self._end_costs(gait, frames[::step])
        return _Candidates(frames[::step], features.T.copy(), costs.astype(np.float32), step)

    def _end_costs(self, gait: Gait, frames: NDArray[np.intp]) -> Floats:
        enough = _END_FRAMES if gait < Gait.STAND else _STILL_END_FRAMES
        return _END_COST * np.maximum(1.0 - self._lefts[gait][frames] / enough, 0.0)

    def can_stay(self, gait: Gait, frame: int) -> bool:
        return bool(self._lefts[gait][frame] >= _FRAMES_TO_STAY)

    def cost_of(self, gait: Gait, frame: int, query: Floats) -> float:
        gaps = (self.frames.features[frame] - query) * self._scales
        return float(gaps @ gaps + self._end_costs(gait, np.array(frame)))

    def nearest(self, gait: Gait, query: Floats, recent: Iterable[range] = ()) -> tuple[int, float]:
        """The best frame for a query of all features, and its cost.

        `recent` frames are a last resort, or the same few would be played for ever.
        """
        frames, features, costs, step = self._candidates[gait]
        # A matrix product would wake the threads of the BLAS, which takes milliseconds.
        costs = costs - np.einsum("i,ij->j", 2 * query * self._scales, features)
        for each in recent:
            costs[slice(*np.searchsorted(frames, (each.start, each.stop)))] += _RECENT_COST
        best = frames[costs.argmin()]
        near = np.arange(max(best - step + 1, 0), min(best + step, len(self.left)))
        near = near[self._lefts[gait][near] >= _FRAMES_TO_ENTER]
        gaps = (self.frames.features[near] - query) * self._scales
        totals = np.einsum("ij,ij->i", gaps, gaps) + self._end_costs(gait, near)
        return int(near[totals.argmin()]), float(totals.min())

    def entry(self, gait: Gait, path: Floats, velocity: complex, phase: float | None) -> int:
        """The best frame for a body whose pose is known only by its phase, if it strides."""
        frames, features, _, _ = self._candidates[gait]
        gaps = features[PATH_FEATURES] - (path * self._scales[PATH_FEATURES])[:, None]
        x, y, _ = self.frames.poses[frames, TRAVEL].T
        costs = np.einsum("ij,ij->j", gaps, gaps) + self._end_costs(gait, frames)
        costs += 2.0 * ((x - velocity.real) ** 2 + (y - velocity.imag) ** 2)
        if phase is None:
            costs += _PHASE_COST * ~self.frames.planted[frames].all(axis=1)
        else:
            costs += _PHASE_COST * (1.0 - np.cos(math.tau * (self.frames.phases[frames] - phase)))
        return int(frames[costs.argmin()])


def _coverage(frames: Frames, playable: list[Gait]) -> Coverage:
    x, y, turn = frames.poses[:, TRAVEL].T
    speed, turn = np.hypot(x, y), np.abs(turn)

    def seconds(flags: NDArray[np.bool_]) -> float:
        return float(flags.sum()) / RATE / 2  # Each frame is there twice.

    gaits, later = {}, np.hypot(*frames.features[:, PATH_FEATURES][:, 4:6].T)
    for gait in (each for each in playable if each in _USUAL):
        own = (frames.gaits == gait) & (speed > _MOVING_SPEED)
        ahead = own & (-y > 0.9 * speed)
        if seconds(ahead) >= _MIN_GAIT_SECONDS:
            slowest, fastest = np.percentile(speed[ahead], (5, 99)).tolist()
            steady = ahead & (np.abs(later - speed) < 0.1 * speed)
            usual = float(np.percentile(speed[steady if steady.any() else ahead], _USUAL[gait]))
            most = float(np.percentile(turn[own], 99))
            gaits[gait.name.lower()] = Range(seconds(own), slowest, usual, fastest, most)
    is_still = speed < STILL_SPEED
    goes_on = later > _MOVING_SPEED
    has = {
        "standing": Gait.STAND in playable,
        "walking": "walk" in gaits,
        "running": "run" in gaits,
        "crouching": "crouch" in gaits,
        "starts and stops": (is_still & goes_on).any(),
        "turns": seconds((speed > _MOVING_SPEED) & (turn > 1.0)) >= 0.5,
        "turns on the spot": seconds((speed < _MOVING_SPEED) & ~goes_on & (turn > 1.0)) >= 0.5,
    }
    return Coverage(gaits, [name for name, is_there in has.items() if not is_there])


def _hanging_angle(library: MotionLibrary) -> float:
    """It counts only arms that are passing the hips."""
    angles = [np.zeros(1)]
    for stretch in library.stretches:
        rotations = stretch.rotations[::3]
        joints = joints_of(rotations, stretch.pelvis[::3])
        arms = unit(joints[:, both("hand")] - joints[:, both("upper_arm")])
        x, y, _ = rotated(conjugate(rotations[:, [PARTS["chest"]]]), arms).T
        angles.append(np.arcsin(np.clip(x * [[1], [-1]], -1.0, 1.0))[np.abs(y) < 0.25])
    return float(np.percentile(np.concatenate(angles), 15))


_databases: WeakKeyDictionary[MotionLibrary, Database] = WeakKeyDictionary()


def database_of(library: MotionLibrary) -> Database:
    if library not in _databases:
        _databases[library] = Database(library)
    return _databases[library]


def coverage_of(library: MotionLibrary) -> Coverage:
    return database_of(library).coverage
