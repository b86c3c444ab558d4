"""One foot, which is planted, swinging as a clip does, or taking a step that is in no clip."""

import cmath
import math
from enum import Enum, auto

from mathutils import Vector

from ....maths.springs import Follower, arriving
from ....maths.vectors import clamp, direction_of, limited
from ....physics.collision.body import BodyTransform
from ....physics.ground import GroundPoint, GroundProbe
from ....tick import TICK
from ...profile import LegChain
from .flight import Flight
from .landing import Landing
from .settings import FootSettings
from .stride import BodyMotion, Pivot, Stride


class FootState(Enum):
    PLANTED = "It stays where it landed, and rolls from heel to toe as the clips do."
    SWINGING = "It follows the clips, and makes for the place where they will put it down."
    STEPPING = "It goes to where the clips have it standing, in its own time."


PLANTED, SWINGING, STEPPING = FootState


class Overreach(Enum):
    """When the leg can no longer hold a planted foot where it is."""

    NONE = auto()
    SOON = auto()
    NOW = auto()


class Foot:
    """All is in the world, and moves are for one tick. In any state its acceleration is limited."""

    def __init__(self, leg: LegChain, probe: GroundProbe, table: FootSettings) -> None:
        self.leg, self._probe, self._table = leg, probe, table
        self.state, self.flight = PLANTED, Flight(table)
        self.landing = Landing(leg.sole, probe, table)
        self.position = self.move = 0j
        """Of the ball."""
        self.ball_height = Follower(0.0)
        self.support = 0.0
        """The ground's height, which changes evenly from one footfall to the next."""
        self.slope, self.twist = 0j, 0.0
        self.bears_weight = False
        """Another foot is taking a step that the clips know nothing of."""
        self.overreach = Overreach.NONE
        self._floor = self.lift = 0.0
        """The height that it is clearing, and its sole's height over that."""
        self._place = self._place_move = self._roll = 0j
        self._clip_ball = self._clip_move = Vector()
        self._platform: BodyTransform | None = None
        self._pivot = Pivot.BALL

    @property
    def strain(self) -> float:
        """How far it is from where the clips would have it."""
        return abs(self._place + self.landing.shift - self.position)

    def resume(self, stride: Stride, body: BodyMotion, offset: complex, rise: float) -> None:
        """Take over from the clips, with what is left of an earlier correction."""
        self.move = self._place_move = body.velocity * TICK
        self._place = body.origin + body.rotation * stride.place - self.move
        self.position = self._place + offset
        self._clip_ball, self._clip_move = stride.sole[0], Vector()
        self.ball_height = Follower(body.height + rise + stride.sole[0].z)
        self.support, self._floor, self.lift = body.height, body.height, stride.lift + rise
        self.landing = Landing(self.leg.sole, self._probe, self._table)
        self.landing.ground = GroundPoint(self.position, body.height)
        self._take_off(SWINGING)

    def settle(self, stride: Stride, body: BodyMotion) -> None:
        """Stand on the ground at once."""
        self.resume(stride, body, 0j, 0.0)
        self.landing.plan(stride, body, self.landing.ground, self.position, 0.0)
        self.position, height, self.slope, _ = self.landing.ground
        self._raise_all(height - self.support)
        self._plant(body)

    def carry(self, centre: complex, offset: complex, spin: complex, rise: float) -> None:
        """The platform under the capsule has moved."""
        self._place = centre + offset + (self._place - centre) * spin
        if self.state is not PLANTED:
            self.position = centre + offset + (self.position - centre) * spin
            self._raise_all(rise)
            self.landing.forget()
            self.flight.is_finishing = False

    def urge(self, stride: Stride, body: BodyMotion) -> float:
        """How much it needs a step. Above 1, it should take one."""
        if self.state is not PLANTED:
            return 0.0
        table, longest = self._table, self._table.max_strain_legs * self.leg.length
        if body.is_striding:
            return self.strain / longest
        coming = body.drift * table.hurried_step_time / 2
        strain = abs(self._place + self.landing.shift + coming - self.position)
        if abs(body.drift) > table.still_speed:
            strain /= 3.0
        elif self.landing.route or body.is_on_rough_ground:
            strain = self.landing.misfit(stride, body, self.position)
        twist = abs(self.twist - 0.3 * clamp(body.turn_ahead, -1.0, 1.0))
        # The foot on the inside of a turn opens it.
        twist *= 1.1 if body.turn_ahead * stride.place.real > 0.0 else 1.0
        return max(strain / table.resting_strain, 2.0 * twist / table.max_twist)

    def tick(self, stride: Stride, body: BodyMotion, steps: bool, pelvis_floor: float) -> None:
        """`steps` tells a planted foot that it is its turn."""
        if was_planted := self.state is PLANTED:
            self._ride()
        self._change_state(stride, body, steps)
        place, ball = body.origin + body.rotation * stride.place, stride.sole[0]
        place_move, clip_move = place - self._place, ball - self._clip_ball
        if self.state is PLANTED:
            change = self._stay(stride, body)
            if not was_planted and self.strain < self._table.clearance:
                # For part of this tick the clips still had it in the air.
                change = place_move - self.move
        else:
            change = self._travel(stride, body, place_move)
            self._clear(stride, body, pelvis_floor)
        limit, own = self._limit(body), 0.0
        if self.strain < self._table.resting_strain:
            own = min(
                (clip_move - self._clip_move).length,
                self._table.burst_ratio * body.max_acceleration,
            )
        self.move += limited(change, max(limit, own))
        self.position += self.move
        self.ball_height.follow(
            self._floor + self.lift + ball.z - stride.lift, max(0.7 * limit, own)
        )
        self._place, self._place_move = place, place_move
        self._clip_ball, self._clip_move = ball, clip_move

    def _limit(self, body: BodyMotion) -> float:
        ratio = 1.0 if self.landing.route is None else self._table.rough_acceleration_ratio
        return body.max_acceleration * ratio

    def _change_state(self, stride: Stride, body: BodyMotion, steps: bool) -> None:
        table, timing = self._table, stride.timing
        is_sliding = body.is_sliding or (timing.contact < 0.5 and not timing.time_left)
        is_lifted = is_sliding or (timing.contact < 0.7 and timing.time_left > table.min_swing_time)
        if self.state is PLANTED:
            if is_lifted and (is_sliding or steps or not self.bears_weight):
                self._take_off(SWINGING)
            elif steps and body.is_striding and timing.next_landing < table.max_swing_time:
                self._take_off(SWINGING)
                self.flight.is_early = True
            elif steps:
                is_calm = abs(body.velocity) < table.still_speed
                is_calm &= abs(body.turn_ahead) < table.max_twist
                self._take_off(STEPPING, table.step_time if is_calm else table.hurried_step_time)
        elif self.state is STEPPING:
            if is_lifted and not (
                self.flight.is_finishing and timing.time_left < table.hurried_step_time
            ):
                self.state, self.flight.is_finishing = SWINGING, False
            elif self.flight.time_left < 1.5 * TICK and abs(self.move) > 2.5 * self._limit(body):
                # It would skid.
                self.flight.time_left, self.flight.is_finishing = 2.0 * TICK, True
                self.landing.ground = self.landing.ground.at(self.position)
            elif self.flight.time_left < 1.5 * TICK:
                self._plant(body)
        elif self.flight.is_early and body.is_striding:
            self.flight.is_early = timing.contact >= 0.5
        elif timing.contact >= 0.5 and not is_lifted:
            self._come_down(body)
        elif self.landing.route and 0.0 < self.flight.time_left < table.approach_time:
            ticks, away = (
                self.flight.time_left / TICK + 1.0,
                abs(self.landing.ground.position - self.position),
            )
            if away > ticks * (abs(self.move) / 2 + ticks * self._limit(body) / 8):
                # It cannot be on its tread in time, and being late shows less than a lunge.
                self._take_off(STEPPING, table.approach_time)
                self.flight.is_finishing = True
        if self.state is STEPPING:
            self.flight.time_left -= TICK
        elif self.state is SWINGING:
            time_left = timing.next_landing if self.flight.is_early else timing.time_left
            self.flight.time_left = 0.0 if is_sliding else time_left

    def _come_down(self, body: BodyMotion) -> None:
        """The clips have it down. If it is not there yet, it gets there by itself."""
        table, landing, limit = self._table, self.landing, self._limit(body)
        height = max(self._floor + self.lift - landing.ground.height - table.near_height, 0.0)
        away, braking = abs(landing.ground.position - self.position), abs(self.move) / limit
        if not body.is_striding or self.flight.time_left > table.approach_time:
            # It was making for another moment, so it needs another place.
            ticks = math.sqrt(8.0 * max(height, min(away, self.strain)) / limit) + braking
            if ticks > 2.5:
                seconds = clamp(ticks * TICK, table.approach_time, table.step_time)
                return self._take_off(STEPPING, seconds)
        away = max(away - table.ball_inset, 0.0) if landing.route else 0.0
        if (ticks := max(math.sqrt(3.0 * max(height, away) / limit), 0.8 * braking)) < 2.5:
            return self._plant(body)
        self._take_off(STEPPING, min(ticks * TICK, table.step_time))
        self.flight.is_finishing = True
        if landing.route is None:
            landing.ground = landing.ground.at(self.position + self.move * ticks / 2)
        return None

    def _take_off(self, state: FootState, seconds: float = 0.0) -> None:
        self.state, self.overreach = state, Overreach.NONE
        self.flight = Flight(self._table, seconds + TICK, self.lift)
        self.landing.forget()

    def _plant(self, body: BodyMotion) -> None:
        self.landing.arrive(self.position, body)
        platform = self.landing.ground.body
        self.state, self._pivot = PLANTED, Pivot.BALL
        self._platform = platform.pose if platform else None

    def _raise_all(self, rise: float) -> None:
        self.support, self._floor = self.support + rise, self._floor + rise
        self.ball_height.shift(rise)

    def _ride(self) -> None:
        """Go with the platform under this foot, which need not be the one under the capsule."""
        ground, before = self.landing.ground, self._platform
        if ground.body is None or before is None or ground.body.pose is before:
            return
        start = (self.position.real, self.position.imag, ground.height)
        x, y, z = ground.body.pose.follow(before, start)
        if math.dist(start, (x, y, z)) > self.leg.length:
            # It was teleported, with or without the character.
            self.landing.ground = ground._replace(body=None)
            return
        self.position = complex(x, y)
        self._roll *= cmath.rect(1.0, ground.body.pose.yaw_since(before))
        self._raise_all(z - start[2])
        ground = self._probe.under(self.position, z) or GroundPoint(self.position, z)
        self.landing.ground, self._platform = ground, ground.body.pose if ground.body else None

    def _stay(self, stride: Stride, body: BodyMotion) -> complex:
        """Returns the change to its move."""
        table, ground = self._table, self.landing.ground
        if self.leg.tilts:
            self.twist = clamp(self.twist - body.yaw, -table.max_twist, table.max_twist)
        move, pivot = 0j, stride.pivot
        if pivot is not Pivot.BALL:
            x, y, _ = (stride.sole[pivot] - stride.sole[0])[:]
            roll = complex(x, y) * body.rotation * cmath.rect(1.0, self.twist)
            move, self._roll = self._roll - roll if pivot is self._pivot else 0j, roll
        self._pivot = pivot
        self._floor = self.support = ground.height_at(self.position)
        self.slope += (ground.slope - self.slope) / 2
        if body.is_striding:
            self.lift = clamp(stride.lift, -table.max_dip, table.max_hover)
        else:
            # A stance is left more nearly as it was made.
            self.lift = clamp(stride.lift, -1.5 * table.max_dip, table.clearance)
        return move - self.move

    def _travel(self, stride: Stride, body: BodyMotion, place_move: complex) -> complex:
        """Returns the change to its move."""
        table, flight, landing = self._table, self.flight, self.landing
        time, twist = flight.time_left, 0.0
        if self.state is STEPPING:
            # It lands ahead of a moving body, and turned as that will be.
            furthest = table.max_twist * (0.5 + time / table.step_time)
            twist = clamp(body.turn_ahead, -furthest, furthest)
            due = stride.place * cmath.rect(1.0, twist)
            ahead = body.drift * (time + table.hurried_step_time / 2)
        else:
            due, ahead = stride.landing if time else stride.place, body.velocity * time
        if not flight.is_finishing:
            due = body.origin + ahead + body.rotation * due
            landing.plan(stride, body, GroundPoint(self.position, self._floor), due, time)
        ticks = max((time or table.fade_time) / TICK, 1.0)
        if self.leg.tilts:
            self.twist += (twist - self.twist) * min(2.0 / ticks, 0.3) - body.yaw / 2
            self.twist = clamp(self.twist, -table.max_twist, table.max_twist)
        self.slope += (landing.ground.slope - self.slope) * min(2.0 / ticks, 0.5)
        self.support += (landing.ground.height - self.support) / ticks
        is_approaching = landing.route is not None and 0.0 < time < table.approach_time
        if self.state is STEPPING or flight.is_early or is_approaching:
            gap = landing.ground.position - self.position
            if stride.pivot is Pivot.HEEL:
                # A foot that comes down on its heel reaches further once it lies flat.
                reach = complex(*(stride.sole[Pivot.BALL] - stride.sole[Pivot.HEEL])[:2])
                gap -= body.rotation * (direction_of(reach) * self.leg.sole.heel_distance - reach)
            return arriving(gap, -self.move, ticks + 1.0)
        gap, drift = self._place + landing.shift - self.position, self._place_move - self.move
        soon = clamp(time or table.approach_time, table.fade_time, table.rejoin_time) / TICK
        return place_move - self._place_move + arriving(gap, drift, soon)

    def _clear(self, stride: Stride, body: BodyMotion, pelvis_floor: float) -> None:
        table, landing, coming = self._table, self.landing, self.position + self.move
        self._floor = landing.floor_at(coming)
        if landing.route:
            ahead = coming + limited(2 * self.move, table.riser_gap)
            self._floor = max(self._floor, landing.floor_at(ahead))
        if self.state is STEPPING:
            away = abs(landing.ground.position - self.position)
            self.lift = self.flight.step_lift(away, abs(self.move))
        else:
            crowding = self._floor - pelvis_floor
            strayed = self.strain / (table.max_strain_legs * self.leg.length)
            self.lift = self.flight.swing_lift(stride, body, crowding, strayed, abs(self.move))
