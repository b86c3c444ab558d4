"""The height and the pitch of the pelvis over uneven ground."""

import math
from collections.abc import Sequence

from ....maths.springs import Follower, Spring, damp_alpha, smooth_damp
from ....maths.vectors import clamp, lerp
from ....tick import TICK
from .settings import FootSettings
from .stride import BodyMotion


class Pelvis:
    """Heights are those of the floor that the clips' pelvis stands over, in the world."""

    def __init__(self, table: FootSettings, leg_length: float, height: float) -> None:
        self._table, self._max_drop = table, table.max_drop_legs * leg_length
        self.level = self._goal = height
        """Where the feet put it, before any leg's reach."""
        self.pitch, self._drop = Spring(0.0), Spring(0.0)
        self._speed = self._climb = self._needed = 0.0
        self._shown: Follower | None = None
        self._posed = self._posed_rise = self._nod = 0.0
        self._head: float | None = None

    def carry(self, rise: float) -> None:
        self.level, self._goal = self.level + rise, self._goal + rise
        if self._shown:
            self._shown.shift(rise)

    def stand_on(self, supports: Sequence[float], body: BodyMotion) -> None:
        """The mean of the feet's supports runs along the line through their footfalls."""
        table, goal = self._table, sum(supports) / len(supports)
        if len(supports) == 2:
            goal -= (
                table.lower_foot_share * abs(supports[0] - supports[1]) / (1.0 + 2.0 * body.running)
            )
        goal = clamp(goal, body.height - table.max_level_gap, body.height + table.max_level_gap)
        if body.is_cut:
            self.level = self._goal = goal
        # Knowing how fast the ground climbs, it does not trail on a long flight.
        self._climb += ((goal - self._goal) / TICK - self._climb) * 2.0 * TICK / table.pelvis_time
        gap, speed = self.level - goal + self._climb * TICK, self._speed - self._climb
        gap, speed = smooth_damp(gap, speed, table.pelvis_time, TICK)
        self.level, self._speed, self._goal = goal + gap, speed + self._climb, goal

    def pitch_to(self, supports: Sequence[float], arms: Sequence[float], is_cut: bool) -> None:
        """`arms` are how far behind their middle the hips are."""
        rise = sum(arm * height for arm, height in zip(arms, supports, strict=True))
        most = self._table.max_pitch
        wanted = clamp(math.atan2(rise, sum(arm * arm for arm in arms)), -most, most)
        self.pitch.follow(wanted, 0.0 if is_cut else self._table.pelvis_time, TICK)

    def lowered(self, needed: float, posed: float, head: float | None, body: BodyMotion) -> float:
        """`level`, less the drop that the legs need, and smoothed so that nothing is jolted.

        The clips have the pelvis `posed` over their floor. Given the head's height over the pelvis,
        it is the head that is kept smooth, and the clips' own jolts are taken out too.
        """
        table, above = self._table, self.level - body.height
        if body.is_striding:
            # What it is above the capsule will pass by itself.
            needed = min(needed - max(above, 0.0), self._max_drop + min(above, 0.0))
        recovery = table.recovery_time if body.is_striding else table.step_time
        kept = self._needed * (1.0 - damp_alpha(recovery, TICK))
        self._needed = max(min(needed, 1.5 * self._max_drop), kept)
        drop = self._drop.follow(self._needed, 0.0 if body.is_cut else table.fade_time, TICK)
        if self._shown is None:
            self._shown, self._posed = Follower(self.level - drop + posed), posed
        jolt, rise = lerp(table.walking_jolt, table.running_jolt, body.running), posed - self._posed
        jolt *= max(abs(body.velocity) / table.running_speed, 1.0) ** 2
        if head is None:
            jolt += abs(rise - self._posed_rise)
        elif self._head is not None:
            self._nod += head - self._head
        self._posed, self._posed_rise, self._head = posed, rise, head
        return self._shown.follow(self.level - drop + posed + self._nod, jolt) - posed - self._nod
