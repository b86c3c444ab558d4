"""How the model moves, where that differs from its capsule. None of it steers the capsule."""

import math

from ..anim.matching.player import MatchedPlayer
from ..maths.springs import Spring, damp_alpha
from ..maths.vectors import clamp, lerp
from ..tick import TICK

_STANDING_TURN_RATE, _MOVING_TURN_RATE = math.radians(330), math.radians(540)
_TURN_ACCELERATION = math.radians(4500)
_TURN_SETTLE_TIME = 0.2
_RUNNING_LAG = math.radians(15)
"""Turned further from its way than this, it shows less of a run."""
_BLOCKED_TIME = 0.12
"""A shorter hold-up, as on a stair's edge, is not worth breaking the stride for."""
_SLOWING_TIME, _QUICKENING_TIME = 0.15, 0.04


class ModelMotion:
    """Horizontal vectors are complex numbers, in the world."""

    def __init__(self) -> None:
        self.velocity = 0j
        """Over the ground, without the surge within a stride."""
        self.gait_velocity: complex | None = None
        """What the gaits ask for on this tick, if they are playing."""
        self.lag = 0.0
        """How far its heading is behind the capsule's."""
        self.level = Spring(0.0)
        """The level of pace that it shows."""
        self.cadence = Spring(1.0)
        """How many times as often it steps, for the sake of the ground."""
        self.stair_step = 0.0
        """The length of a step on stairs, which is a whole number of treads; elsewhere 0."""
        self.uphill = 0.0
        """The gradient that it is climbing."""
        self.progress = 0.0
        """How far it has come since a start clip began."""
        self.is_walking = self.is_on_rough_ground = self.is_gathering = False
        self.impact_share = 1.0
        """How much of a landing no clip absorbs."""
        self.matched: MatchedPlayer | None = None
        """The motion library, while it has a share in the pose."""
        self.matched_weight = 0.0
        self._blocked, self._turn = Spring(0j), 0.0

    @property
    def running(self) -> float:
        """From 0 at a walk to 1 at a run."""
        return clamp(self.level.value - 1.0, 0.0, 1.0)

    @property
    def is_hurried(self) -> bool:
        """The ground makes it step more often than its clips do."""
        return self.cadence.value > 1.02

    @property
    def is_blocked(self) -> bool:
        return abs(self._blocked.value) > abs(self.velocity)

    @property
    def is_deflected(self) -> bool:
        """Something keeps taking a good part of its velocity away."""
        return abs(self._blocked.value) > 0.5 * abs(self.velocity)

    def follow_pace(
        self, level: float, inertia: float, is_natural: bool, is_steered: bool
    ) -> float:
        """The legs take longer to come out of a run than the capsule does."""
        if self.gait_velocity and abs(blocked := self._blocked.value) > 0.02 * abs(
            self.gait_velocity
        ):
            level *= min(abs(1.0 + blocked / self.gait_velocity), 1.0)
        if level > 1.0 and abs(self.lag) > _RUNNING_LAG:
            level = lerp(1.0, level, max(math.cos(abs(self.lag) - _RUNNING_LAG), 0.0))
        is_quick = not is_steered if is_natural else level > self.level.value
        time = _QUICKENING_TIME if is_quick else _SLOWING_TIME
        if self.level.follow(level, time * inertia, TICK) < 0.01 and level < 0.01:
            self.level = Spring(0.0)
        elif abs(self.level.value - level) < 1e-3:
            self.level.value = level
        return self.level.value

    def follow_move(self, asked: complex, achieved: complex) -> None:
        blocked = self._blocked.follow(achieved - asked, _BLOCKED_TIME, TICK)
        gait, self.gait_velocity = self.gait_velocity, None
        self.is_walking = gait is not None
        self.velocity = achieved if gait is None else gait + blocked
        if gait is not None and abs(self.velocity) > abs(gait) + abs(achieved):
            # The hold-up is over, since it has stopped pushing.
            self.velocity, self._blocked = achieved, Spring(0j)

    def turn_with_library(self, turn: float, own_turn: float, seconds: float) -> None:
        """It turns as the library does, and is drawn after the capsule's `turn`."""
        gap = self.lag + turn - own_turn
        step = gap * damp_alpha(seconds / (1.0 + gap * gap), TICK)
        fastest = lerp(_STANDING_TURN_RATE, _MOVING_TURN_RATE, self.running) * TICK
        self._turn = clamp(own_turn + step, -fastest, fastest)
        self.lag += turn - self._turn

    def follow_turn(self, turn: float, strength: float, is_free: bool) -> None:
        """`is_free` is false in a move that must face its way at once, such as a dodge."""
        if not (turn or self.lag):
            self._turn = 0.0
            return
        gap = self.lag + turn
        step = gap * damp_alpha(_TURN_SETTLE_TIME * strength, TICK)
        if is_free and strength:
            fastest = lerp(_STANDING_TURN_RATE, _MOVING_TURN_RATE, min(self.level.value, 1.0))
            gain = _TURN_ACCELERATION * TICK * TICK / strength
            step = clamp(step, min(self._turn, 0.0) - gain, max(self._turn, 0.0) + gain)
            step = clamp(step, -fastest * TICK / strength, fastest * TICK / strength)
        self._turn = step
        self.lag = gap - step if abs(gap) > 1e-4 else 0.0
