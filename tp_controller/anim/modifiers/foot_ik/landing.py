"""Where a foot is to come down, and the ground on its way there."""

from ....maths.vectors import direction_of, dot, limited
from ....physics.ground import GroundPoint, GroundProbe
from ...profile import Sole
from .foothold import foothold, ground_for
from .route import Route
from .settings import FootSettings
from .stride import BodyMotion, Stride


class Landing:
    """It is planned again only when the place where the foot is due has moved."""

    def __init__(self, sole: Sole, probe: GroundProbe, table: FootSettings) -> None:
        self._sole, self._probe, self._table = sole, probe, table
        self.ground = GroundPoint(0j, 0.0)
        """What the foot will stand on, or does."""
        self.shift = 0j
        """From where the clips put it down to there."""
        self.route: Route | None = None
        """There is none over one plane."""
        self.previous_footfall = 0j
        """The other foot's."""
        self._due: complex | None = None
        self._is_exact = False
        self._judged: tuple[complex, float] | None = None

    def forget(self) -> None:
        self._due = None

    def floor_at(self, position: complex) -> float:
        return self.route.height_at(position) if self.route else self.ground.height_at(position)

    def plan(
        self, stride: Stride, body: BodyMotion, foot: GroundPoint, due: complex, time_left: float
    ) -> None:
        """`foot` is the ball's position, and the height that it is clearing."""
        is_near = time_left < self._table.hurried_step_time or body.is_on_rough_ground
        is_current = self._due is not None and abs(due - self._due) < self._slack(time_left)
        if is_current and (self._is_exact or not is_near):
            if self.route is None:
                self.ground = self.ground.at(due)
            self.shift = self.ground.position - due
            return
        probe, table, facing = self._probe, self._table, body.rotation * stride.timing.facing
        even = None if body.is_on_rough_ground else self._even_ground(body, foot, due)
        ball = even or ground_for(probe, table, body, due)
        goal, self._is_exact = ball, is_near or even is None
        # On open ground, it is soon enough to look under the whole sole shortly before landing.
        if self._is_exact:
            favoured = self._favoured(body, due)
            goal = foothold(probe, table, ball, facing, self._sole, favoured, body.is_striding)
        self.route = None if goal is even else Route(probe, foot, goal, self._sole, facing, table)
        self.ground, self._due, self.shift = goal, due, goal.position - due

    def arrive(self, position: complex, body: BodyMotion) -> None:
        """It may not have come down where that was foreseen, so the ground is probed again."""
        table, ground = self._table, self.ground.at(position)
        if abs(position - self.ground.position) > table.ball_inset:
            found = self._probe.under(position, ground.height)
            if found and found.height > ground.height - table.max_side_drop:
                ground = found
        # One that has stepped to the best place does not try again until the body moves.
        is_passing = body.is_striding or abs(body.velocity) > table.still_speed
        self._judged = None if is_passing or self._due is None else (self._due, 0.0)
        self.ground = ground

    def misfit(self, stride: Stride, body: BodyMotion, position: complex) -> float:
        """How far a foot is from where it would stand, or more if it is not wholly on its tread."""
        probe, table, due = self._probe, self._table, body.origin + body.rotation * stride.place
        if self._judged is None or abs(due - self._judged[0]) > table.replan_distance:
            facing = body.rotation * stride.timing.facing
            best, own = (
                foothold(probe, table, ball, facing, self._sole, favoured, False).position
                for ball, favoured in (
                    (ground_for(probe, table, body, due), (2 * due + position) / 3),
                    (self.ground.at(position), position),
                )
            )
            overhang = abs(own - position) * table.resting_strain / table.clearance
            self._judged = due, max(abs(best - position), overhang)
        return self._judged[1]

    def _slack(self, time_left: float) -> float:
        """Far ahead a guess is rough anyway. And a late change of tread shows more than a miss."""
        table = self._table
        slack = table.replan_distance * (1.0 + time_left / table.hurried_step_time)
        if self.route is None:
            return slack if self._is_exact else 3.0 * slack
        return 1.5 * slack if time_left > table.approach_time else self._sole.length

    def _even_ground(self, body: BodyMotion, foot: GroundPoint, due: complex) -> GroundPoint | None:
        """The ground at `due`, if one plane leads there from under the body and the foot."""
        probe, expected = self._probe, body.height + dot(body.slope, due - body.origin)
        if (ball := probe.under(due, expected)) is None:
            return None
        # A capsule rides above a slope.
        is_even = abs(ball.height - expected) < probe.tolerance + abs(ball.slope) * probe.step / 2
        is_even &= abs(ball.height_at(foot.position) - foot.height) < 2 * probe.tolerance
        return ball if is_even and not probe.has_step_before(ball.at(foot.position), due) else None

    def _favoured(self, body: BodyMotion, due: complex) -> complex:
        """On stairs it keeps a rhythm. Elsewhere it keeps to its last choice between two treads."""
        if body.stair_step and body.is_striding:
            way = direction_of(body.velocity)
            along = dot(self.previous_footfall - due, way) + body.stair_step
            if abs(along) < self._sole.length + self._table.ball_inset:
                return due + way * along
        shift = self.shift * body.is_striding if self._due is None else self.ground.position - due
        return due + limited(shift, self._sole.length / 3)
