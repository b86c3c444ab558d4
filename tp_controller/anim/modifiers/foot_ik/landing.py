"""Chooses where a lifted foot comes down."""

from ....maths.vectors import clamp
from .ground import EVEN, Ground, Patch
from .stride import Bearing, LegDimensions, Stride, dot, unit

_UPHILL = 0.4
"""A foot lands this far uphill for each metre that the body will be above it."""
_LAST_MOMENT = 0.1


class Landing:
    def __init__(self, build: LegDimensions, ground: Ground, goes_uphill: bool) -> None:
        """`goes_uphill` is false for a body that pitches with the ground instead."""
        self._build, self._ground, self._goes_uphill = build, ground, goes_uphill
        self.goal = Patch(0j, 0.0)
        self.is_uneven = False
        """The way to the goal is not one plane."""
        self.uphill = 0j
        self.incline = 0.0
        """How much higher than the goal the ground is under the body as the foot lifts again.

        Going down, it is negative, and for the moment at which the foot lands.
        """
        self._planned: complex | None = None
        self._inclined_at: complex | None = None

    @property
    def is_moved(self) -> bool:
        """The goal is not simply where the clips come down."""
        return self.goal.place != self._planned

    def forget(self) -> None:
        self._planned = self._inclined_at = None

    def plan(
        self, stride: Stride, body: Bearing, foot: Patch, place: complex, time_left: float
    ) -> Patch:
        """For a `foot` that is due at `place`. It is sought again only if that has moved enough."""
        ground, size, favoured = self._ground, self._ground.size, foot.place
        if self._planned is not None:
            favoured, slack = self.goal.place, 0.015 + 0.3 * time_left
            if self.is_moved and body.is_striding and (stride.time_left or not time_left):
                # A late change of tread shows more than a foot that lands a little off the clip's.
                slack += 0.1 if time_left > _LAST_MOMENT else 0.22
            if abs(place - self._planned) < slack * size:
                return self.goal
        expected = body.level + dot(body.slope, place - body.origin)
        ball = ground.under(place, expected)
        self.is_uneven = (
            ball is None
            or abs(ball.level - expected) > (EVEN + 0.2 * abs(ball.slope)) * size
            or abs(ball.level_at(foot.place) - foot.level) > 2 * EVEN * size
        )
        if ball is None or self.is_uneven:
            level = ground.level_near(foot, body)
            ball = ground.survey(ground.under(foot.place, level) or Patch(foot.place, level), place)
        self._planned = ball.place
        self._feel_incline(ball, stride, body)
        wanted = (self.uphill and ground.under(ball.place + self.uphill, ball.level)) or ball
        self.goal = ground.foothold(wanted, body.turn * stride.facing, self._build, favoured)
        self.is_uneven |= abs(self.goal.level_at(ball.place) - ball.level) > 2 * EVEN * size
        return self.goal

    def _feel_incline(self, ball: Patch, stride: Stride, body: Bearing) -> None:
        """A stride that is centred under the hips would need a squat at its lower end."""
        ground, before = self._ground, self._inclined_at
        if not (body.is_striding and self._goes_uphill):
            self.uphill, self.incline = 0j, 0.0
        elif stride.time_left and (before is None or abs(ball.place - before) > 0.15 * ground.size):
            way = unit(body.velocity)
            ahead = 1.1 * dot(body.turn * stride.landing, way)
            half = way * clamp(ahead, 0.0, 0.55 * self._build.length)
            rise = ground.rise_to(ball, half) - ground.rise_to(ball, -half)
            self.incline = rise if abs(rise) > 2 * EVEN * ground.size else 0.0
            # Going up, a runner can push off early. Going down, the foot has to reach.
            self.uphill = way * _UPHILL * self.incline * (1.0 + 0.3 * body.running * (rise < 0.0))
            self._inclined_at = ball.place
