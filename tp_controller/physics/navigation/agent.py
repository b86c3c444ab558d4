"""The few settings that decide where a character can go."""

import math
from typing import NamedTuple

from ...maths.vectors import Vec3
from ...settings.tuning import STANDARD_HEIGHT, Tuning

_MAX_TAKE_OFF_SPEED = 4
"""For a character 1.8 m tall. A faster jump lands too far off when it is a tick early or late."""
_USABLE_RUN_FRACTION = 0.9


class Agent(NamedTuple):
    radius: float
    height: float
    crouch_height: float
    step_height: float
    slope_limit: float
    jump_speed: float
    gravity: float
    take_off_speed: float
    """The fastest run-up. It is rounded down, so that a crowd of varied speeds shares its map."""

    @classmethod
    def of(cls, tuning: Tuning) -> "Agent":
        whole = math.floor(_USABLE_RUN_FRACTION * tuning.run_speed / tuning.size)
        return cls(
            min(tuning.radius, tuning.height / 2),
            tuning.height,
            min(tuning.crouch_height, tuning.height),
            tuning.step_height,
            tuning.slope_limit,
            tuning.jump_speed,
            tuning.gravity,
            min(whole, _MAX_TAKE_OFF_SPEED) * tuning.size,
        )

    @property
    def size(self) -> float:
        return self.height / STANDARD_HEIGHT

    @property
    def apex(self) -> float:
        return self.jump_speed**2 / (2 * self.gravity)

    def flight_time(self, rise: float) -> float:
        """From a take-off to a landing that is `rise` higher, or to the apex if it is too high."""
        falling = math.sqrt(2 * self.gravity * max(self.apex - rise, 0.0))
        return (self.jump_speed + falling) / self.gravity

    def speed_to_jump(self, start: Vec3, end: Vec3) -> float:
        time = self.flight_time(end[2] - start[2])
        return math.dist(start[:2], end[:2]) / time if time else math.inf
