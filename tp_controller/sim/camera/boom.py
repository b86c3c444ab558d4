"""How far back obstacles let the camera be: in at once, out slowly, and without pumping."""

import math

from ..camera_tuning import CameraTuning
from ..damping import damp_share
from .sightline import Sightline

_JOLT = 0.5  # sphere radii in one tick; less is a wall being slid along
_SLOWEST_RHYTHM = 1.5  # seconds between obstacles; any more and each is on its own
_HOLD = 1.5  # times the time between the last two obstacles


def recover(share: float, goal: float, tuning: CameraTuning, dt: float) -> float:
    """Falls to the goal at once, or rises towards it; and does arrive, so that rest is exact."""
    if goal - share < 1e-5:
        return goal
    return share + (goal - share) * damp_share(tuning.camera_return_time, dt)


class Boom:
    """Keeps a share of the wanted distance, so that orbit and zoom act without delay."""

    def __init__(self) -> None:
        self._share = 1.0
        self._hidden_for = 0.0
        self._limit = 1.0  # the share that obstacles allowed a tick ago
        self._since_jolt = math.inf
        self._had_gap = False
        self._hold = 0.0

    def extend(
        self, tuning: CameraTuning, line: Sightline, wanted: float, moving: bool, dt: float
    ) -> float:
        """The distance for this tick. A `dt` of 0 places it with nothing in the way."""
        limit = self._room(tuning, line, wanted, dt) / wanted
        self._watch_rhythm(limit, _JOLT * line.radius / wanted, moving, dt)
        goal = min(limit, self._share) if self._since_jolt < self._hold else limit
        self._share = recover(self._share, goal, tuning, dt)
        return self._share * wanted

    def _room(self, tuning: CameraTuning, line: Sightline, wanted: float, dt: float) -> float:
        room = line.room(0.0, wanted)
        distance = self._share * wanted
        patient = dt > 0 and self._hidden_for < tuning.camera_hide_time
        behind = line.stay_behind(distance, room) if patient and room < distance else None
        if behind is None:
            self._hidden_for = 0.0
            return room
        place, hidden = behind
        self._hidden_for = self._hidden_for + dt if hidden else 0.0
        return line.room(place, wanted) if place == distance < wanted else place

    def _watch_rhythm(self, limit: float, jolt: float, moving: bool, dt: float) -> None:
        """After two obstacles in a row, as in a colonnade, waits for the third."""
        self._since_jolt += dt
        if self._had_gap and limit < min(self._limit - jolt, self._share + jolt):
            in_rhythm = moving and self._since_jolt < _SLOWEST_RHYTHM
            self._hold = _HOLD * self._since_jolt if in_rhythm else 0.0
            self._since_jolt, self._had_gap = 0.0, False
        elif limit > self._limit or limit == 1.0:
            self._had_gap = True
        self._limit = limit
