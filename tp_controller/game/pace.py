"""How fast and which way a character means to go, damped, and the gait weights that follow."""

import math

from ..anim.roles import GAITS
from ..maths.springs import Spring, smooth_damp
from ..maths.vectors import Vec2, direction_of, dot
from ..settings.tuning import Tuning

_STANDSTILL_LEVEL = 0.01
_MIN_ARRIVAL_TIME = 0.16
_PUSH_TIME = 0.06
"""In the natural style: how softly a speed is reached, and how long a push takes to build up."""
_LEVEL_TOLERANCE = 5e-4
"""Any gentle turn slows the pace by this much, which is not worth playing the gait below for."""


class Pace:
    """A vector whose length is a level: 0 stands, 1 walks, 2 runs, 3 sprints.

    Levels, unlike speeds, stay in order whatever speeds the user gives the gaits.
    """

    def __init__(self) -> None:
        self._vector: Vec2 = (0.0, 0.0)
        self._change: Vec2 = (0.0, 0.0)
        self._allowed = 1.0
        self._acceleration = 0j
        self.hardest = 0.0
        """In the natural style, the most that it accelerates. A stop keeps that of its gait."""
        self.slowing = Spring(1.0)
        """The share of the pace that stairs and slopes allow, in the natural style."""
        self.seconds_without_input = self.goal_level = 0.0
        self.recent_level = 0.0
        """Sinks slowly, so it still tells of a run while the keys' ramp is dying away."""

    @property
    def level(self) -> float:
        return math.hypot(*self._vector)

    @property
    def direction(self) -> Vec2 | None:
        level = self.level
        return (self._vector[0] / level, self._vector[1] / level) if level > 0.0 else None

    def velocity(self, tuning: Tuning) -> complex:
        return complex(*self.direction or (0.0, 0.0)) * speed_at(self.level, tuning)

    def allowed(self, tuning: Tuning, wanted: float, dt: float) -> float:
        """The level that it may make for on this tick. Call it once a tick."""
        self.seconds_without_input = 0.0 if wanted > 0.0 else self.seconds_without_input + dt
        self.recent_level = max(self.level, self.recent_level - 2.0 * dt)
        climb = dt / tuning.walk_to_run_time if tuning.walk_to_run_time > 0.0 else math.inf
        # The allowance falls no further than the pace has, so one tick's lapse costs nothing.
        self._allowed = min(self._allowed + climb, max(wanted, self.level, 1.0))
        self.goal_level = min(wanted, self._allowed)
        return self.goal_level

    def steer(self, tuning: Tuning, goal: Vec2, dt: float) -> None:
        wanted = math.hypot(*goal)
        if wanted > (allowed := self.allowed(tuning, wanted, dt)):
            goal = (goal[0] * allowed / wanted, goal[1] * allowed / wanted)
        x, dx = smooth_damp(self._vector[0] - goal[0], self._change[0], tuning.speed_damping, dt)
        y, dy = smooth_damp(self._vector[1] - goal[1], self._change[1], tuning.speed_damping, dt)
        # A spring never quite arrives, and a trace of another clip would be evaluated for ever.
        if math.hypot(x, y) < (_STANDSTILL_LEVEL if wanted == 0.0 else 1e-4):
            x = y = dx = dy = 0.0
        self._vector, self._change = (goal[0] + x, goal[1] + y), (dx, dy)

    def accelerate(self, tuning: Tuning, goal: complex, dt: float, is_tracking: bool) -> None:
        """Make for the velocity `goal`, with an acceleration that is limited and has no jumps.

        `is_tracking` is for a goal that a controller keeps moving, which needs a linear response.
        """
        velocity, time = self.velocity(tuning), arrival_time(tuning)
        gap, hardest = goal - velocity, self.hardest
        # The root makes it arrive, where a spring would creep on.
        least = 0.0 if is_tracking else math.sqrt(abs(gap) * hardest / time) / 2
        push = min(max(abs(gap) / time, least), hardest)
        wanted = direction_of(gap) * push
        self._acceleration += (wanted - self._acceleration) * min(dt / _PUSH_TIME, 1.0)
        velocity += self._acceleration * dt
        has_passed = not is_tracking and dot(goal - velocity, gap) <= 0.0
        if has_passed or abs(goal - velocity) < 1e-3 * tuning.walk_speed:
            velocity, self._acceleration = goal, 0j
        self._go_at((velocity.real, velocity.imag), tuning)

    def adopt(self, velocity: Vec2, tuning: Tuning) -> None:
        """Carry on at `velocity`, as after a landing."""
        self._go_at(velocity, tuning)
        self._acceleration, self.hardest, self.slowing = 0j, 0.0, Spring(1.0)
        self._allowed, self.recent_level = max(self.level, 1.0), 0.0

    def _go_at(self, velocity: Vec2, tuning: Tuning) -> None:
        speed = math.hypot(*velocity)
        level = level_at(speed, tuning)
        scale = level / speed if speed > 0.0 else 0.0
        self._vector, self._change = (velocity[0] * scale, velocity[1] * scale), (0.0, 0.0)


def arrival_time(tuning: Tuning) -> float:
    """`accelerate` pushes as if to close the gap to its goal in this long."""
    return max(tuning.speed_damping, _MIN_ARRIVAL_TIME)


def weights_at(level: float) -> dict[str, float]:
    """The gaits' weights; what they leave of 1 is for standing."""
    if level > 0.5 and abs(level - round(level)) < _LEVEL_TOLERANCE:
        level = round(level)
    if level > len(GAITS):
        return {GAITS[-1]: 1.0}
    return {
        role: weight
        for index, role in enumerate(GAITS, 1)
        if (weight := 1.0 - abs(level - index)) > 1e-12
    }


def speeds_of(tuning: Tuning) -> dict[str, float]:
    return {"walk": tuning.walk_speed, "run": tuning.run_speed, "sprint": tuning.sprint_speed}


def speed_at(level: float, tuning: Tuning) -> float:
    """The gaits' speeds under `weights_at`."""
    if level > 0.5 and abs(level - round(level)) < _LEVEL_TOLERANCE:
        level = round(level)
    if level <= 1.0:
        return level * tuning.walk_speed
    if level <= 2.0:
        return (2.0 - level) * tuning.walk_speed + (level - 1.0) * tuning.run_speed
    share = min(level - 2.0, 1.0)
    return (1.0 - share) * tuning.run_speed + share * tuning.sprint_speed


def level_at(speed: float, tuning: Tuning) -> float:
    """The lowest level that reaches `speed`, or else the fastest."""
    if speed <= 0.0:
        return 0.0
    slower, speeds = 0.0, (tuning.walk_speed, tuning.run_speed, tuning.sprint_speed)
    for index, faster in enumerate(speeds):
        if slower < speed <= faster:
            return index + (speed - slower) / (faster - slower)
        slower = faster
    return 1.0 + speeds.index(max(speeds))
