"""When a journey sets off and how fast it goes, so that it ends on its frame."""

import math
from itertools import pairwise

from ....errors import WarningText
from ....maths.vectors import direction_of, flat
from ....tick import TICK
from ... import natural
from ...directions import Travel
from ...pace import speed_at
from ...pawn import Pawn
from ..route_follower import RouteFollower
from . import timing
from .schedule import Schedule

_LEAP_SECONDS = 1.5
"""The most that lining up for a jump or a drop, and landing, add to a way."""
_LATE_FRAMES = 1.5
_MIN_SPEED = 0.01


class Pacing:
    def __init__(self, pawn: Pawn, travel: Travel, schedule: Schedule) -> None:
        self._pawn, self._travel, self._schedule = pawn, travel, schedule
        self.has_set_off = False
        self.forecast = ""
        """The warning that it will be late, if it gave one on setting off."""

    @property
    def top_speed(self) -> float:
        tuning = self._pawn.tuning
        return max(speed_at(self._travel.gait, tuning), _MIN_SPEED * tuning.size)

    @property
    def braking(self) -> float:
        hardest = natural.acceleration_for(self.top_speed, self._pawn.tuning.size)
        return timing.BRAKING_SHARE * hardest

    @property
    def seconds_left(self) -> float:
        deadline = self._travel.deadline
        return 0.0 if deadline is None else (deadline.tick - self._schedule.tick) * TICK

    def unhurried(self) -> float:
        """The speed where there is no frame to meet."""
        self.has_set_off = True
        return self.top_speed

    def speed(self, length: float, turn: float, delay: float = 0.0) -> float:
        """The speed that meets the deadline. It waits, rather than creep all the way.

        `turn` is the time for turning on the mark, and `delay` the most that is lost on the way.
        """
        if self._travel.deadline is None:
            return self.unhurried()
        top, braking, tuning = self.top_speed, self.braking, self._pawn.tuning
        seconds = self.seconds_left - turn - delay
        speed = math.hypot(*self._pawn.mover.own_velocity)
        if not self.has_set_off:
            spare = timing.SPARE_SECONDS + tuning.speed_damping
            spare += tuning.walk_to_run_time * (self._travel.gait - 1)
            easy = timing.travel_time(length, speed, timing.EASY_SHARE * top, braking)
            if seconds - spare > easy:
                return 0.0
            self.has_set_off = True
            soonest = (timing.travel_time(length, speed, top, braking) + turn) / TICK
            self.forecast = self.report_lateness(self._schedule.tick + soonest, "about ")
        return timing.speed_to_take(length, speed, seconds, top, braking)

    def delay_on(self, follower: RouteFollower) -> float:
        """The most that the corners, jumps, drops and crouches ahead can cost."""
        pawn, ahead = self._pawn, follower.ahead
        tuning, top, delay = pawn.tuning, self.top_speed, 0.0
        points = [pawn.position, *(each.position for each in ahead)]
        for (start, end), (_, move) in zip(pairwise(points), ahead, strict=True):
            if move == "crouch":
                delay += math.dist(start, end) / max(tuning.crouch_speed, _MIN_SPEED * tuning.size)
            delay += _LEAP_SECONDS * (move in ("jump", "drop"))
        # It may have to walk round each corner.
        each = max(top - tuning.walk_speed, 0.0) ** 2 / (top * self.braking)
        ways = [direction_of(flat(b) - flat(a)) for a, b in pairwise(points)]
        return delay + each * sum(min(2.0 * abs(b - a), 1.5) for a, b in pairwise(ways))

    def report_lateness(self, tick: float, about: str = "") -> str:
        """The forecast at the start gives way to the frame on which it did arrive."""
        if (deadline := self._travel.deadline) is None:
            return ""
        late, message = (tick - deadline.tick) / deadline.ticks_per_frame, ""
        if late > _LATE_FRAMES:
            message = WarningText(
                f'"{self._pawn.name}" cannot be at {self._travel.place.label} by frame '
                f"{deadline.frame}. The earliest is {about}frame "
                f"{deadline.frame + math.ceil(late - 1e-6)}. Choose that, or a faster gait.",
                "Arrives late",
            )
        self._schedule.report(message, self.forecast)
        return message
