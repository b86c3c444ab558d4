"""One foot, which is planted, swinging as a clip does, or taking a step that is in no clip."""

import cmath
import math
from enum import Enum

from ....maths.springs import Follower
from ....maths.vectors import clamp, direction_of, dot, ease, limited
from ....physics.collision.body import BodyTransform
from ....physics.ground import GroundPoint, GroundProbe
from ....tick import TICK
from ...profile import LegChain
from .landing import foothold, ground_for
from .route import Route
from .settings import FootSettings
from .stride import BodyMotion, Pivot, Stride

_BURST_RATIO = 1.35


class FootState(Enum):
    PLANTED = "It stays where it landed, and rolls from heel to toe as the clips do."
    SWINGING = "It follows the clips, and makes for the place where they will put it down."
    STEPPING = "It goes to where the clips have it standing, in its own time."


PLANTED, SWINGING, STEPPING = FootState


class Foot:
    """All is in the world. Moves are for one tick."""

    def __init__(self, leg: LegChain, probe: GroundProbe, table: FootSettings) -> None:
        self.leg, self._probe, self._table = leg, probe, table
        self.state = PLANTED
        self.position = self.move = 0j
        """Of the ball."""
        self.ball_height = Follower(0.0)
        self.ground = GroundPoint(0j, 0.0)
        """What it stands on, or will."""
        self.support = 0.0
        """The ground's height, which changes evenly from one footfall to the next."""
        self.slope, self.twist = 0j, 0.0
        self.pelvis_floor = 0.0
        """The height of the floor that the clips' pelvis would be standing over."""
        self.is_overreaching = False
        """Set by the leg when it cannot hold the foot where it is."""
        self.route: Route | None = None
        """There is none over one plane."""
        self._place = self._place_move = self._shift = self._roll = self._other = 0j
        self._clip_height = self._clip_rise = 0.0
        self._planned: complex | None = None
        self._platform: BodyTransform | None = None
        self._pivot = Pivot.BALL
        self.time_left = self._air_time = self._lift = self._first_lift = self._step_lift = 0.0
        self._is_early = self._is_finishing = False
        self._judged: tuple[complex, float] | None = None

    @property
    def strain(self) -> float:
        """How far it is from where the clips would have it."""
        return abs(self._place + self._shift - self.position)

    def resume(self, stride: Stride, body: BodyMotion, offset: complex, rise: float) -> None:
        """Take over from the clips, with what is left of an earlier correction."""
        self.move = self._place_move = body.velocity * TICK
        self._place = body.origin + body.rotation * stride.place - self.move
        self.position, self._shift = self._place + offset, 0j
        self._clip_height, self._clip_rise = stride.sole[0].z, 0.0
        self.ball_height = Follower(body.height + rise + self._clip_height)
        self.support, self._lift = body.height, stride.lift + rise
        self._take_off(SWINGING)

    def settle(self, stride: Stride, body: BodyMotion) -> None:
        """Stand on the ground at once."""
        self.resume(stride, body, 0j, 0.0)
        self._plan(stride, body, self.position)
        self.position, self.slope, self.twist = self.ground.position, self.ground.slope, 0.0
        self.ball_height.shift(self.ground.height - self.support)
        self.support = self.ground.height
        self._plant(stride, body)

    def carry(self, centre: complex, offset: complex, spin: complex, rise: float) -> None:
        """The platform under the capsule has moved."""
        self._place = centre + offset + (self._place - centre) * spin
        if self.state is not PLANTED:
            self.position = centre + offset + (self.position - centre) * spin
            self._raise_all(rise)
            self._planned = None

    def urge(self, stride: Stride, body: BodyMotion) -> float:
        """How much a planted foot needs a step. Above 1, it should take one."""
        table = self._table
        if self.state is not PLANTED:
            return 0.0
        coming = body.velocity * (table.hurried_step_time / 2 * (not body.is_striding))
        strain = abs(
            body.origin + body.rotation * stride.place + self._shift + coming - self.position
        )
        urge = strain / (table.max_strain_legs * self.leg.length) + self.is_overreaching
        if body.is_striding:
            return urge
        # The foot on the inside of a turn opens it.
        twist = abs(self.twist - 0.3 * clamp(body.turn_ahead, -1.0, 1.0))
        twist *= 1.1 if body.turn_ahead * stride.place.real > 0.0 else 1.0
        is_moving = abs(body.velocity) > table.still_speed
        if not is_moving and (self.route or body.is_on_rough_ground):
            strain = self._misfit(stride, body)
        return max(
            urge, strain / table.resting_strain / (1 + 2 * is_moving), 2 * twist / table.max_twist
        )

    def _misfit(self, stride: Stride, body: BodyMotion) -> float:
        """How far it is from where it would stand, or more if it is not wholly on its tread."""
        table, due = self._table, body.origin + body.rotation * stride.place
        if self._judged is None or abs(due - self._judged[0]) > table.replan_distance:
            ball = ground_for(self._probe, table, body, due)
            favoured, facing = (2 * due + self.position) / 3, body.rotation * stride.timing.facing
            best, own = (
                foothold(self._probe, table, each, facing, self.leg.sole, near, False).position
                for each, near in ((ball, favoured), (self.ground.at(self.position), self.position))
            )
            self._judged = due, max(abs(best - self.position), 3 * abs(own - self.position))
        return self._judged[1]

    def tick(self, stride: Stride, body: BodyMotion, steps: bool, other: complex) -> None:
        """`steps` tells a planted foot that it is its turn. `other` is the footfall before."""
        self._other = other
        if self.state is PLANTED:
            self._ride()
        self._change_state(stride, body, steps)
        place = body.origin + body.rotation * stride.place
        place_move, rise = place - self._place, stride.sole[0].z - self._clip_height
        limit = body.max_acceleration
        if self.route is not None:
            limit *= self._table.rough_acceleration_ratio
        if self.state is PLANTED:
            change, sole = self._stay(stride, body)
        else:
            change, sole = self._travel(stride, body, place, place_move)
        # Keys that are further apart than ticks make a clip's own acceleration come in bursts.
        own = min(abs(place_move - self._place_move), _BURST_RATIO * body.max_acceleration)
        self.move += limited(change, max(limit, own))
        self.position += self.move
        own = min(abs(rise - self._clip_rise), _BURST_RATIO * body.max_acceleration)
        self.ball_height.follow(sole + stride.sole[0].z - stride.lift, max(0.7 * limit, own))
        self._place, self._place_move = place, place_move
        self._clip_height, self._clip_rise = stride.sole[0].z, rise

    def _change_state(self, stride: Stride, body: BodyMotion, steps: bool) -> None:
        table, timing = self._table, stride.timing
        is_sliding = body.is_sliding or (timing.contact < 0.5 and not timing.time_left)
        is_lifted = is_sliding or (timing.contact < 0.7 and timing.time_left > table.min_swing_time)
        if self.state is PLANTED:
            if is_lifted:
                self._take_off(SWINGING)
            elif steps and body.is_striding and timing.next_landing < 2.5 * table.step_time:
                self._take_off(SWINGING)
                self._is_early = True
            elif steps:
                is_calm = abs(body.velocity) < table.still_speed and abs(body.turn_ahead) < 0.5
                self._step(table.step_time if is_calm else table.hurried_step_time)
        elif self.state is STEPPING:
            if is_lifted:
                self.state, self._is_finishing = SWINGING, False
            elif self.time_left < 1.5 * TICK:
                self._plant(stride, body)
        elif self._is_early and body.is_striding:
            self._is_early = timing.contact >= 0.5
        elif timing.contact >= 0.5 and not is_lifted:
            # The clips have it down. If that came unforeseen, it finishes the step by itself.
            if (needed := self._time_to_land(body)) < 2.5 * TICK:
                self._plant(stride, body)
            elif body.is_striding:
                self._finish(min(needed, table.step_time))
            else:
                self._step(clamp(needed, table.approach_time, table.step_time))
        if self.state is STEPPING:
            self.time_left -= TICK
        elif self.state is SWINGING:
            self.time_left = timing.next_landing if self._is_early else timing.time_left
            self.time_left *= not is_sliding

    def _time_to_land(self, body: BodyMotion) -> float:
        height = max(self._lift + self.support - self.ground.height - self._table.near_height, 0.0)
        limit, away = body.max_acceleration, abs(self.ground.position - self.position)
        if body.is_striding:
            limit *= 1.0 if self.route is None else self._table.rough_acceleration_ratio
            away = 0.0 if self.route is None else max(away - self._table.ball_inset, 0.0)
            return TICK * max(
                math.sqrt(2 * max(height, away) / limit), 0.8 * abs(self.move) / limit
            )
        return TICK * (math.sqrt(8 * max(height, away) / limit) + abs(self.move) / limit)

    def _take_off(self, state: FootState) -> None:
        self.state, self._air_time, self._planned = state, 0.0, None
        self._is_early = self._is_finishing = self.is_overreaching = False
        self._step_lift = 0.0

    def _step(self, seconds: float) -> None:
        self._take_off(STEPPING)
        self.time_left, self._first_lift = seconds + TICK, self._lift

    def _finish(self, seconds: float) -> None:
        """Come down as soon as can be: on the chosen tread, or else wherever it comes to rest."""
        self._step(seconds)
        self._is_finishing = True
        if self.route is None:
            self.ground = self.ground.at(self.position + self.move * seconds / TICK / 2)

    def _plant(self, stride: Stride, body: BodyMotion) -> None:
        """It may not have come down where that was foreseen, so the ground is probed again."""
        ground = self.ground.at(self.position)
        if abs(self.position - self.ground.position) > self._table.ball_inset:
            found = self._probe.under(self.position, ground.height)
            if found and found.height > ground.height - self._table.max_side_drop:
                ground = found
        is_passing = body.is_striding or abs(body.velocity) > self._table.still_speed
        # One that has stepped to the best place does not try again until the body moves.
        self._judged = None if is_passing or self._planned is None else (self._planned, 0.0)
        self.state, self.ground, self.time_left = PLANTED, ground, 0.0
        self._platform = ground.body.pose if ground.body else None
        self._pivot = Pivot.BALL

    def _raise_all(self, rise: float) -> None:
        self.support += rise
        self.ball_height.shift(rise)

    def _ride(self) -> None:
        """Go with the platform under this foot, which need not be the one under the capsule."""
        platform, before = self.ground.body, self._platform
        if platform is None or before is None or platform.pose is before:
            return
        start = (self.position.real, self.position.imag, self.ground.height)
        x, y, z = platform.pose.follow(before, start)
        if math.dist(start, (x, y, z)) > self.leg.length:
            # It was teleported, with or without the character.
            self.ground = self.ground._replace(body=None)
            return
        self.position = complex(x, y)
        self._raise_all(z - start[2])
        self.ground = self._probe.under(self.position, z) or GroundPoint(self.position, z)
        self._platform = self.ground.body.pose if self.ground.body else None
        self._roll *= cmath.rect(1.0, platform.pose.yaw_since(before))

    def _stay(self, stride: Stride, body: BodyMotion) -> tuple[complex, float]:
        """Returns the change to its move, and the height of its sole."""
        table = self._table
        if self.leg.tilts:
            self.twist = clamp(self.twist - body.yaw, -table.max_twist, table.max_twist)
        move, pivot = 0j, stride.pivot
        if pivot is not Pivot.BALL:
            x, y, _ = stride.sole[pivot] - stride.sole[0]
            roll = complex(x, y) * body.rotation * cmath.rect(1.0, self.twist)
            move, self._roll = self._roll - roll if pivot is self._pivot else 0j, roll
        self._pivot, self.support = pivot, self.ground.height_at(self.position)
        self.slope += (self.ground.slope - self.slope) * 0.5
        self._lift = clamp(stride.lift, -table.max_dip, table.max_hover)
        return move - self.move, self.support + self._lift

    def _travel(
        self, stride: Stride, body: BodyMotion, place: complex, place_move: complex
    ) -> tuple[complex, float]:
        """Returns the change to its move, and the height of its sole."""
        table, time, twist = self._table, self.time_left, 0.0
        self._air_time += TICK
        if self.state is STEPPING:
            # It lands ahead of a moving body, and turned as that will be.
            twist = clamp(body.turn_ahead, -1.0, 1.0) * (0.35 + 3.0 * time)
            twist = clamp(twist, -abs(body.turn_ahead), abs(body.turn_ahead))
            landing = stride.place * cmath.rect(1.0, twist)
            ahead = time + table.hurried_step_time / 2
        else:
            landing, ahead = stride.landing if time else stride.place, time
        due = body.origin + body.velocity * ahead + body.rotation * landing
        if not self._is_finishing:
            self._plan(stride, body, due)
        goal, ticks = self.ground, max(time / TICK, 1.0)
        if (
            self.state is STEPPING
            or self._is_early
            or (self.route and 0.0 < time < table.approach_time)
        ):
            change = _arriving(goal.position - self.position, -self.move, ticks + 1.0)
        else:
            gap = self._place + self._shift - self.position
            soon = clamp(ticks, 5.0, table.rejoin_time / TICK) if time else 8.0
            change = (
                place_move - self._place_move + _arriving(gap, self._place_move - self.move, soon)
            )
        alpha = 1.0 / ticks if time else 0.3
        self.twist += (twist - self.twist - body.yaw * 0.5) * min(2.0 * alpha, 0.3) - body.yaw * 0.5
        self.twist = clamp(self.twist, -table.max_twist, table.max_twist) * self.leg.tilts
        self.slope += (goal.slope - self.slope) * min(2.0 * alpha, 0.5)
        self.support += (goal.height - self.support) * alpha
        coming = self.position + self.move
        if self.route is None:
            floor = goal.height_at(coming)
        else:
            floor = max(
                map(
                    self.route.height_at, (coming, coming + limited(2 * self.move, table.riser_gap))
                )
            )
        lift = self._lift_over(stride, body, floor)
        self._lift = floor + lift - self.support
        return change, floor + lift

    def _lift_over(self, stride: Stride, body: BodyMotion, floor: float) -> float:
        table, time = self._table, self.time_left
        if not time:
            return max(stride.lift, -table.max_dip)
        progress = self._air_time / (self._air_time + time)
        arc = math.sin(math.pi * progress) ** 2
        if self.state is STEPPING:
            away = abs(self.ground.position - self.position)
            height = min(
                0.4 * table.step_lift + 0.2 * away,
                table.step_lift,
                table.step_lift * (self._air_time + time) / table.hurried_step_time,
            )
            self._step_lift = max(self._step_lift, height - 0.5 * self._first_lift)
            first = min(self._first_lift, self._first_lift + self.support - floor)
            lift = max(first, 0.0) * (1.0 - ease(progress)) + arc * self._step_lift
            return max(lift, min(1.5 * abs(self.move), 1.5 * table.clearance))
        lift = stride.lift
        if (spare := lift - table.clearing_lift) > 0.0:
            crowding = max(floor - self.pelvis_floor, 0.0)
            lift -= min(spare * (1.0 - body.lift_ratio) + crowding, 0.85 * spare)
        strayed = self.strain / (table.max_strain_legs * self.leg.length)
        arc = min(self._air_time / table.min_swing_time, 1.0) * ease(time / table.hurried_step_time)
        lift += (
            arc
            * table.step_lift
            * min(body.added_lift + strayed + self._is_early, 1.0)
            * clamp(1.0 - lift / (2 * table.step_lift), 0.0, 1.0)
        )
        return max(lift, min(0.6 * abs(self.move), table.clearance, 12 * table.clearance * time))

    def _plan(self, stride: Stride, body: BodyMotion, due: complex) -> None:
        """Choose the landing for a foot that is `due` somewhere, unless that has hardly moved."""
        table, probe, planned = self._table, self._probe, self._planned
        if planned is not None:
            # A late change of tread shows more than a foot that lands a little off the clips'.
            slack = (
                1.0 if self.route is None else 3.0 if self.time_left > table.approach_time else 8.0
            )
            if abs(due - planned) < slack * table.replan_distance * (1.0 + 4.0 * self.time_left):
                if self.route is None:
                    self.ground = self.ground.at(due)
                else:
                    self._shift = self.ground.position - due
                return
        shift = (
            0.7 * self._shift * body.is_striding if planned is None else self.ground.position - due
        )
        favoured = due + limited(shift, self.leg.sole.length / 3)
        if body.stair_step and body.is_striding:
            way = direction_of(body.velocity)
            along = dot(self._other - due, way) + body.stair_step
            favoured = due + way * along if abs(along) < 1.1 * self.leg.sole.length else favoured
        plane = GroundPoint(body.origin, body.height, body.slope)
        ball = None if body.is_on_rough_ground else probe.under(due, plane.height_at(due))
        facing = body.rotation * stride.timing.facing
        sole_height = self.ball_height.value - stride.sole[0].z + stride.lift
        is_even = ball is not None and (
            abs(ball.height - plane.height_at(due))
            < probe.tolerance + 0.2 * abs(ball.slope) * probe.size
            and abs(ball.height_at(self.position) - self.support + self._support_lead())
            < 2 * probe.tolerance
        )
        if ball is None or not is_even:
            ball = ground_for(probe, table, body, due)
        goal = foothold(probe, table, ball, facing, self.leg.sole, favoured, body.is_striding)
        if is_even and goal is ball:
            self.route = None
        else:
            floor = (
                self.route.height_at(self.position)
                if planned is not None and self.route
                else self.support - self._support_lead()
            )
            start = GroundPoint(
                self.position, min(floor, max(sole_height, floor - table.clearing_lift))
            )
            self.route = Route(probe, start, goal, self.leg.sole, facing, table.clearance)
        self.ground, self._planned, self._shift = goal, due, goal.position - due

    def _support_lead(self) -> float:
        if self._planned is None or self.route is not None:
            return 0.0
        return self.support - self.ground.height_at(self.position)


def _arriving(gap: complex, relative_move: complex, ticks: float) -> complex:
    """The change of move with which to close `gap` and match moves, as gently as can be."""
    ticks = max(ticks, 2.0)
    return 6.0 * gap / (ticks * (ticks + 1.0)) + relative_move * (4.0 * ticks - 2.0) / (
        ticks * (ticks + 1.0)
    )
