"""How far back obstacles let the camera be: in at once, out slowly, and without pumping."""

import math

from ....maths.springs import damp_alpha
from ....settings.camera import CameraTuning
from .sightline import Sightline

_PUMPING_RADII = 0.5  # A smaller move in or out is not seen as pumping.
_MAX_RHYTHM_SECONDS = 1.5  # Obstacles that are further apart are each taken on their own.
_HOLD_INTERVALS = 1.5  # It stays in for this many times the gap between the last two obstacles.


def recover(fraction: float, goal: float, tuning: CameraTuning, dt: float) -> float:
    """Falls to the goal at once, or rises towards it; and does arrive, so that rest is exact."""
    if goal - fraction < 1e-5:
        return goal
    return fraction + (goal - fraction) * damp_alpha(tuning.camera_return_time, dt)


class Boom:
    """Keeps a fraction of the wanted distance, so that orbit and zoom act without delay."""

    def __init__(self) -> None:
        self._fraction = 1.0
        self._hidden_for = 0.0
        self._rhythm = ObstacleRhythm()

    def extend(
        self, tuning: CameraTuning, line: Sightline, wanted: float, moving: bool, dt: float
    ) -> float:
        """The distance for this tick. A `dt` of 0 places it with nothing in the way."""
        limit = self._room(tuning, line, wanted, dt) / wanted
        if self._rhythm.holds(
            limit, self._fraction, _PUMPING_RADII * line.radius / wanted, moving, dt
        ):
            limit = min(limit, self._fraction)
        self._fraction = recover(self._fraction, limit, tuning, dt)
        return self._fraction * wanted

    def _room(self, tuning: CameraTuning, line: Sightline, wanted: float, dt: float) -> float:
        room = line.room(0.0, wanted)
        distance = self._fraction * wanted
        patient = dt > 0 and self._hidden_for < tuning.camera_hide_time
        behind = line.stay_behind(distance, room) if patient and room < distance else None
        if behind is None:
            self._hidden_for = 0.0
            return room
        stop, hidden = behind
        self._hidden_for = self._hidden_for + dt if hidden else 0.0
        return line.room(stop, wanted) if stop == distance < wanted else stop


class ObstacleRhythm:
    """Notices obstacles that keep coming, as in a colonnade, and waits for the next one."""

    def __init__(self) -> None:
        self._in_gap = True
        self._extreme = 1.0  # It is the most room in this gap, or the least at this obstacle.
        self._since_obstacle = math.inf
        self._hold = 0.0

    def holds(self, limit: float, fraction: float, jolt: float, moving: bool, dt: float) -> bool:
        """Whether the camera should stay in. All lengths are fractions of the wanted distance."""
        self._since_obstacle += dt
        self._extreme = (max if self._in_gap else min)(self._extreme, limit)
        if self._in_gap and limit < min(self._extreme - jolt, fraction + jolt):
            in_rhythm = moving and self._since_obstacle < _MAX_RHYTHM_SECONDS
            self._hold = _HOLD_INTERVALS * self._since_obstacle if in_rhythm else 0.0
            self._in_gap, self._extreme, self._since_obstacle = False, limit, 0.0
        elif not self._in_gap and limit > self._extreme + jolt:
            self._in_gap, self._extreme = True, limit
        return self._since_obstacle < self._hold
