"""The height and the pitch of the pelvis over uneven ground."""

import math
from collections.abc import Sequence

from ....maths.springs import Follower, Spring, damp_alpha, smooth_damp
from ....maths.vectors import clamp, lerp
from ....tick import TICK
from .settings import FootSettings

_WALKING_SHARE, _RUNNING_SHARE = 0.3, 0.15
"""How much of the difference between two feet's heights the pelvis is under their middle."""
_RECOVERY_TIME = 2.0
"""The pelvis stays down for the next stride, so that it does not bob."""


class Pelvis:
    """Heights are those of the floor that the clips' pelvis stands over, in the world."""

    def __init__(self, table: FootSettings, height: float) -> None:
        self._table = table
        self.level, self._speed = height, 0.0
        """Where the feet put it, before any leg's reach."""
        self._goal, self._climb = height, 0.0
        self.drop, self._needed = Spring(0.0), 0.0
        self.pitch = Spring(0.0)
        self._shown: Follower | None = None
        self._posed = self._posed_rise = self._nod = 0.0
        self._head: float | None = None

    def carry(self, rise: float) -> None:
        self.level, self._goal = self.level + rise, self._goal + rise
        if self._shown:
            self._shown.shift(rise)

    def stand_on(
        self, supports: Sequence[float], capsule: float, running: float, is_cut: bool
    ) -> None:
        goal = sum(supports) / len(supports)
        if len(supports) == 2:
            goal -= lerp(_WALKING_SHARE, _RUNNING_SHARE, running) * abs(supports[0] - supports[1])
        goal = clamp(goal, capsule - self._table.max_level_gap, capsule + self._table.max_level_gap)
        if is_cut:
            self.level = self._goal = goal
        # Knowing how fast the ground climbs, it does not trail on a long flight.
        self._climb += ((goal - self._goal) / TICK - self._climb) * 0.25
        gap, speed = self.level - goal + self._climb * TICK, self._speed - self._climb
        gap, speed = smooth_damp(gap, speed, self._table.pelvis_time, TICK)
        self.level, self._speed, self._goal = goal + gap, speed + self._climb, goal

    def pitch_to(self, supports: Sequence[float], arms: Sequence[float], is_cut: bool) -> float:
        """`arms` are how far behind their middle the hips are."""
        rise = sum(arm * height for arm, height in zip(arms, supports, strict=True))
        most = self._table.max_pitch
        wanted = clamp(math.atan2(rise, sum(arm * arm for arm in arms)), -most, most)
        return self.pitch.follow(wanted, 0.0 if is_cut else self._table.pelvis_time, TICK)

    def lower(self, needed: float, is_striding: bool, is_cut: bool) -> float:
        kept = 1.0 - damp_alpha(_RECOVERY_TIME if is_striding else _RECOVERY_TIME / 5, TICK)
        self._needed = max(needed, self._needed * kept)
        return self.drop.follow(
            self._needed, 0.0 if is_cut else 0.7 * self._table.pelvis_time, TICK
        )

    def smoothed(self, floor: float, posed: float, head: float | None, jolt: float) -> float:
        """`floor`, changed so that the pelvis, which is `posed` above it, is not jolted.

        Given the head's height over the pelvis, it is the head that is kept smooth, and the clips'
        own jolts are taken out too.
        """
        if self._shown is None:
            self._shown, self._posed = Follower(floor + posed), posed
        rise = posed - self._posed
        if head is None:
            jolt += abs(rise - self._posed_rise)
        elif self._head is not None:
            self._nod += head - self._head
        self._posed, self._posed_rise, self._head = posed, rise, head
        return self._shown.follow(floor + posed + self._nod, jolt) - posed - self._nod
