"""Plays a database, and goes over to another frame whenever one suits the wanted path better."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Floats
from ...maths.springs import Spring
from ...maths.vectors import clamp
from ...tick import TICK
from ..clip import Clip
from ..roles import MATCHED
from .database import Database
from .frames import PATH_FEATURES, STILL_SPEED, TRAVEL, Gait
from .library import RATE

_SEARCH_TICKS = 6
_SAME_PLACE_FRAMES, _LOOP_FRAMES = 12, 8
_COMMITTED_FRAMES, _MIN_CHANGE = 12, 0.3
_SPLINE_FRAMES = 2
"""While it fades out nothing is searched for, and it halts this far before a stretch's end."""
_KEPT_SHARE, _MIN_GAIN = 0.8, 0.15
"""Another frame must cost less than this share of the present one's cost, and by this much."""
_INERTIA_SECONDS = 0.13
_MIN_RATE, _MAX_RATE, _RATE_SECONDS = 0.85, 1.2, 0.2


@dataclass(frozen=True, eq=False, kw_only=True)
class MatchedClip(Clip):
    """The idle's first pose. It stands in for the library among the clips that are blended."""

    database: Database
    scale: float
    """The character's legs over the standard body's."""

    @cached_property
    def variant(self) -> Hashable:
        return self.source, MATCHED


class Path(NamedTuple):
    """In the character's own space: where it will be at each of `FUTURE_FRAMES`, and how turned."""

    places: list[complex]
    turns: list[complex]


class MatchedPlayer:
    def __init__(
        self, clip: MatchedClip, gait: Gait, path: Path, velocity: complex, phase: float | None
    ) -> None:
        """`phase` is that of the gait that it takes over from, if one plays."""
        self.clip, self._database, self._scale = clip, clip.database, clip.scale
        self.wanted, self._gait = path, gait
        self._time = float(
            self._database.entry(gait, self._features_of(path), velocity / clip.scale, phase)
        )
        self._entry, self._chosen_for, self._recent = self.frame, path, list[range]()
        self.rate, self._ticks = Spring(1.0), 0
        self.pose = self._sample(self._time)
        """As `frames` lays it out."""
        self._offset, self._offset_speed = np.zeros_like(self.pose), np.zeros_like(self.pose)
        self.velocity, self.turn_rate = 0j, 0.0
        """Those of the root in the library, for this character and at the present rate."""
        self.has_landed = False
        self._note_travel()

    @property
    def frame(self) -> int:
        return int(self._time)

    @property
    def phase(self) -> float:
        return float(self._database.frames.phases[self.frame])

    @property
    def matched(self) -> Path:
        """What the library goes on to do."""
        features = self._database.frames.features[self.frame, PATH_FEATURES]
        points = features.view(np.complex64).tolist()
        return Path([each * self._scale for each in points[:3]], points[3:])

    def footfall(self, is_right: bool) -> tuple[bool, float, complex, complex]:
        """Whether it is planted, the seconds until it next lands, and its place and facing then."""
        frames, at = self._database.frames, (self.frame, int(is_right))
        wait = frames.waits.item(at)
        return (
            frames.planted.item(at),
            wait and (wait - self._time % 1.0) / (RATE * self.rate.value),
            frames.landings.item(at) * self._scale,
            frames.facings.item(at),
        )

    def is_due(self, gait: Gait) -> bool:
        return self._ticks >= _SEARCH_TICKS or gait is not self._gait

    def search(self, gait: Gait, path: Path) -> None:
        database, frame = self._database, self.frame
        self.wanted, self._gait, self._ticks = path, gait, 0
        can_stay = database.can_stay(gait, frame)
        if can_stay and (gait >= Gait.STAND or self._is_committed(path)):
            return
        query = database.frames.features[frame].copy()
        query[PATH_FEATURES] = self._features_of(path)
        present = database.cost_of(gait, frame, query) if can_stay else math.inf
        if present < _MIN_GAIN:
            return
        played = range(max(self._entry, frame - _LOOP_FRAMES) - _SAME_PLACE_FRAMES, frame + 1)
        best, cost = database.nearest(gait, query, (*self._recent, played))
        is_elsewhere = abs(best - frame) > _SAME_PLACE_FRAMES or not can_stay
        if is_elsewhere and cost < min(_KEPT_SHARE * present, present - _MIN_GAIN):
            self._recent = [played] if frame - self._entry < _LOOP_FRAMES else []
            self._entry, self._chosen_for = best, path
            self._jump_to(best + self._time % 1.0)

    def can_stay_in(self, gait: Gait) -> bool:
        return self._database.can_stay(gait, self.frame)

    def _is_committed(self, path: Path) -> bool:
        """Where nothing fits well, each jump would undo the last one's step before it is taken."""
        old = self._chosen_for
        change = abs(path.places[-1] - old.places[-1]) / self._scale
        change += abs(path.turns[-1] - old.turns[-1])
        return self.frame - self._entry < _COMMITTED_FRAMES and change < _MIN_CHANGE

    def advance(self, speed: float) -> None:
        """By a tick. `speed` is the body's."""
        database, before, own = self._database, self.frame, abs(self.velocity) / self.rate.value
        # People who go faster lengthen their steps about as much as they quicken them.
        slow = 2 * STILL_SPEED * self._scale
        ratio = math.sqrt((speed + slow) / (own + slow))
        rate = self.rate.follow(clamp(ratio, _MIN_RATE, _MAX_RATE), _RATE_SECONDS, TICK)
        self._ticks += 1
        if database.left[before] > _SPLINE_FRAMES:
            self._time += rate * RATE * TICK
        stiffness = 2.0 / _INERTIA_SECONDS
        slope, decay = self._offset_speed + self._offset * stiffness, math.exp(-stiffness * TICK)
        self._offset = (self._offset + slope * TICK) * decay
        self._offset_speed = (self._offset_speed - slope * (stiffness * TICK)) * decay
        self.pose = self._sample(self._time) + self._offset
        planted = database.frames.planted
        self.has_landed = self.frame != before and (planted[self.frame] > planted[before]).any()
        self._note_travel()

    def _note_travel(self) -> None:
        x, y, turn = self.pose[TRAVEL].tolist()
        self.velocity = complex(x, y) * self._scale * self.rate.value
        self.turn_rate = turn * self.rate.value

    def _jump_to(self, time: float) -> None:
        """Inertialization: the difference from the old pose, and its change, die away."""
        poses, old, new = self._database.frames.poses, self.frame, int(time)
        self._offset = self.pose - self._sample(time)
        change = poses[old + 1] - poses[old] - poses[new + 1] + poses[new]
        self._offset_speed = self._offset_speed + change * (RATE * self.rate.value)
        self._time = time

    def _sample(self, time: float) -> Floats:
        """A Catmull-Rom spline, since straight lines would jolt at every frame."""
        frame, t = int(time), time % 1.0
        a, b = t * (t - 1.0) ** 2 / 2, t * t * (t - 1.0) / 2
        after = t * t * (3.0 - 2.0 * t)
        weights = np.array((-a, 1.0 - after - b, after + a, b), dtype=np.float32)
        return weights @ self._database.frames.poses[frame - 1 : frame + 3]

    def _features_of(self, path: Path) -> Floats:
        points = [*(each / self._scale for each in path.places), *path.turns]
        return np.array(points, dtype=np.complex64).view(np.float32)
