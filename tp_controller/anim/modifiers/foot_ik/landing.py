"""Chooses where a lifted foot comes down."""

from ....maths.vectors import clamp
from ...profile import LegChain
from .ground import PLANE_TOLERANCE, GroundPoint, GroundProbe
from .stride import BodyMotion, Stride, direction_of, dot

_UPHILL_SHIFT_PER_RISE = 0.4
"""A foot lands this far uphill for each metre that the body will be above it."""
_LATE_TIME = 0.1


class LandingPlanner:
    def __init__(self, leg: LegChain, ground: GroundProbe, goes_uphill: bool) -> None:
        """`goes_uphill` is false for a body that pitches with the ground instead."""
        self._leg, self._ground, self._goes_uphill = leg, ground, goes_uphill
        self.goal = GroundPoint(0j, 0.0)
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
        return self.goal.position != self._planned

    def forget(self) -> None:
        self._planned = self._inclined_at = None

    def plan(
        self,
        stride: Stride,
        body: BodyMotion,
        foot: GroundPoint,
        position: complex,
        time_left: float,
    ) -> GroundPoint:
        """For a `foot` that is due at `position`. It plans again only if that has moved."""
        ground, size, favoured = self._ground, self._ground.size, foot.position
        if self._planned is not None:
            favoured, slack = self.goal.position, 0.015 + 0.3 * time_left
            if self.is_moved and body.is_striding and (stride.time_left or not time_left):
                # A late change of tread shows more than a foot that lands a little off the clip's.
                slack += 0.1 if time_left > _LATE_TIME else 0.22
            if abs(position - self._planned) < slack * size:
                return self.goal
        expected = body.height + dot(body.slope, position - body.origin)
        ball = ground.under(position, expected)
        self.is_uneven = (
            ball is None
            or abs(ball.height - expected) > (PLANE_TOLERANCE + 0.2 * abs(ball.slope)) * size
            or abs(ball.height_at(foot.position) - foot.height) > 2 * PLANE_TOLERANCE * size
        )
        if ball is None or self.is_uneven:
            height = ground.height_near(foot, body)
            ball = ground.trace(
                ground.under(foot.position, height) or GroundPoint(foot.position, height), position
            )
        self._planned = ball.position
        self._measure_incline(ball, stride, body)
        wanted = (self.uphill and ground.under(ball.position + self.uphill, ball.height)) or ball
        self.goal = ground.foothold(wanted, body.rotation * stride.facing, self._leg, favoured)
        self.is_uneven |= (
            abs(self.goal.height_at(ball.position) - ball.height) > 2 * PLANE_TOLERANCE * size
        )
        return self.goal

    def _measure_incline(self, ball: GroundPoint, stride: Stride, body: BodyMotion) -> None:
        """A stride that is centred under the hips would need a squat at its lower end."""
        ground, before = self._ground, self._inclined_at
        if not (body.is_striding and self._goes_uphill):
            self.uphill, self.incline = 0j, 0.0
        elif stride.time_left and (
            before is None or abs(ball.position - before) > 0.15 * ground.size
        ):
            way = direction_of(body.velocity)
            ahead = 1.1 * dot(body.rotation * stride.landing, way)
            half = way * clamp(ahead, 0.0, 0.55 * self._leg.length)
            rise = ground.rise_to(ball, half) - ground.rise_to(ball, -half)
            self.incline = rise if abs(rise) > 2 * PLANE_TOLERANCE * ground.size else 0.0
            # Going up, a runner can push off early. Going down, the foot has to reach.
            self.uphill = (
                way
                * _UPHILL_SHIFT_PER_RISE
                * self.incline
                * (1.0 + 0.3 * body.running * (rise < 0.0))
            )
            self._inclined_at = ball.position
