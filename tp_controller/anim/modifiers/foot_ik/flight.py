"""One spell of a foot off the ground: how long it has left, and how high it is lifted."""

import math

from ....maths.vectors import clamp, ease
from ....tick import TICK
from .settings import FootSettings
from .stride import BodyMotion, Stride


class Flight:
    def __init__(self, table: FootSettings, time_left: float = 0.0, lift: float = 0.0) -> None:
        """`lift` is the sole's height over the ground as it begins."""
        self._table, self._first_lift = table, max(lift, 0.0)
        self.time_left = time_left
        """0 for a foot that slides, and has no landing in sight."""
        self.is_early = False
        """It has left before the clips lift it."""
        self.is_finishing = False
        """Its landing can no longer change."""
        self._elapsed = self._arc = 0.0

    def step_lift(self, distance: float, move: float) -> float:
        """For a step of its own, with `distance` still to go at `move` a tick."""
        table = self._table
        self._elapsed += TICK
        seconds = self._elapsed + self.time_left
        size = min(0.4 + distance / (5.0 * table.step_lift), seconds / table.hurried_step_time, 1.0)
        self._arc = max(self._arc, size * table.step_lift - self._first_lift / 2)
        progress = self._elapsed / seconds
        lift = self._first_lift * (1.0 - ease(progress))
        lift += self._arc * math.sin(math.pi * progress) ** 2
        return max(lift, 1.5 * min(move, table.clearance))

    def swing_lift(
        self, stride: Stride, body: BodyMotion, crowding: float, strayed: float, move: float
    ) -> float:
        """The clips' lift: less where the ground is `crowding` the leg, and more if it would drag.

        `strayed` is how far it is off the clips' path, where 1 would call for a step.
        """
        table, time, lift = self._table, self.time_left, stride.lift
        self._elapsed += TICK
        if not time:
            return max(lift, -table.max_dip)
        if (spare := lift - table.clearing_lift) > 0.0:
            lift -= min(spare * (1.0 - body.lift_ratio) + max(crowding, 0.0), 0.85 * spare)
        arc = min(self._elapsed / table.min_swing_time, 1.0) * ease(time / table.hurried_step_time)
        need = min(body.added_lift + strayed + self.is_early, 1.0)
        lift += arc * need * clamp(table.step_lift - lift / 2, 0.0, table.step_lift)
        # People skim the floor, which on a foot of another shape would be a scuff.
        skimming = min(1.5 * move, table.captured_clearance) * body.matched
        return max(
            lift, skimming, min(move / 2, table.clearance * min(time / table.min_swing_time, 1.0))
        )
