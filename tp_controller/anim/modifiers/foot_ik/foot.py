"""One foot: planted, it stays put; lifted, it makes for the place where it will come down."""

import cmath
import math

from ....maths.springs import smooth_damp
from ....maths.vectors import Vec3, clamp
from ....physics.collision.body import BodyTransform
from ....tick import TICK
from ...profile import LegChain
from .ground import PLANE_TOLERANCE, GroundPoint, GroundProbe
from .landing import LandingPlanner
from .route import SwingPath
from .stride import BodyMotion, Pivot, Stride, direction_of, dot

_MAX_TWIST = 0.6
"""A planted foot that is more radians than this from the clip's swivels on its ball."""
_MAX_OFFSET_LEGS = 0.42
"""A foot that is left further from the clip's takes a step."""
STEP_TIME = 0.28
HURRIED_STEP_TIME = 0.18
_MIN_SWING_TIME = 0.06
"""A shorter gap in a clip's contact is noise."""
_SHIFT_TIME = 0.25
"""How long a foot takes to go over from the clips' path to its foothold's."""
_TUCK_TIME = 0.18
"""How long a leg takes to fold as the clip's does after lifting, and to stretch before landing."""
_RELEASE_TIME = 0.08
_FOLLOW_TIME = 0.07
"""How far ahead a sliding foot looks."""
# From here on, lengths and speeds are for a character 1.8 m tall, and grow with its size.
_CONTACT_LIFT = 0.022
_MAX_RESTING_OFFSET = 0.06
"""A character that has come to rest moves a foot that is this far out of place."""
_MAX_NUDGE = 0.05
"""A foot that comes down this near a place where it fits is put there."""
_CLEARING_LIFT = 0.06
"""So much of the clips' own lift clears edges. A folded leg may give up the rest."""
_ALLOWED_DIP = 0.008
"""A sole that the clips put further under the floor is raised. At a standstill it is twice this."""
_ALLOWED_HOVER = 0.014
"""A planted sole that they leave higher is held down."""
_MAX_DIP = 0.05
_STEP_LIFT = 0.07
_SLIDING_SPEED = 0.8
_CLIMB_SPEED = 3.0
_CATCH_UP_SPEED = 5.0
_CLEARANCE = 0.015
"""A blend of clips may drag a swinging foot over the floor. It is kept this far above."""


class Foot:
    def __init__(self, leg: LegChain, ground: GroundProbe, goes_uphill: bool) -> None:
        self.leg, self._ground = leg, ground
        self.landing, self._route = LandingPlanner(leg, ground, goes_uphill), SwingPath(ground)
        self.offset = self.slope = self._position = 0j
        """`offset` leads from the clips' ball to this foot's, in the world."""
        self.twist = self.height = 0.0
        self.is_planted = self._is_misplaced = False
        self.is_overreaching = False
        """Set by the body when it cannot get low enough for this foot."""
        self._offset_speed, self._twist_speed = 0j, 0.0
        self._step_left = self._step_time = self._step_height = 0.0
        self._clearance = self._pressed = 0.0
        self._sole = (0j, 0j, 0j)
        self._support = GroundPoint(0j, 0.0)
        self._pose: BodyTransform | None = None
        self._shift, self._air_time = 0j, 0.0
        self.tuck = 0.0
        """1 in mid-swing and 0 on the ground: how far the leg's shape counts over the ground's."""

    @property
    def is_stepping(self) -> bool:
        """It is taking a step that is in no clip."""
        return self._step_left > 0.0

    @property
    def step_lift(self) -> float:
        if self._step_left <= 0.0:
            return 0.0
        return self._step_height * math.sin(math.pi * self._step_left / self._step_time)

    @property
    def strain(self) -> float:
        """How far the body has left this foot from where it was meant to be."""
        return min(abs(self.offset - self._shift), abs(self.offset))

    @property
    def sink(self) -> float:
        """How far the pelvis should stay down around this foot's contact, so as not to bob."""
        incline = self.landing.incline
        return incline * (0.35 if incline > 0.0 else -0.25)

    def rise(self, stride: Stride, body: BodyMotion, drop: float) -> float:
        """How far above the clips' foot this one is, under a pelvis that has dropped so far."""
        size, reach = self._ground.size, self.leg.length
        rise = clamp(self.height - body.height, -reach, reach)
        if rise < -drop:
            # Ground that falls away is no reason to trail a straight leg.
            rise -= 0.85 * (rise + drop) * self.tuck
        spare = max(stride.lift - _CLEARING_LIFT * size, 0.0)
        allowed = _ALLOWED_DIP * max(2.0 * size - abs(body.velocity), size)
        dip = clamp(-stride.lift - allowed, 0.0, _MAX_DIP * size)
        if self._clearance:
            dip = max(dip, clamp(self._clearance - stride.lift, 0.0, _MAX_DIP * size))
        return rise + self.step_lift + dip - self._pressed - clamp(rise + drop, 0.0, 0.8 * spare)

    def resume(self, stride: Stride, body: BodyMotion, offset: complex, rise: float) -> None:
        """Take over from the clips, with what is left of an earlier correction."""
        self.offset, self.height = offset, body.height + rise
        self._position = (
            body.origin + body.rotation * stride.sole[0] + offset - body.velocity * TICK
        )
        self._offset_speed, self._twist_speed, self._step_left = 0j, 0.0, 0.0
        self._support, self._shift = GroundPoint(self._position, body.height), 0j
        self._lift()

    def settle(self, stride: Stride, body: BodyMotion) -> None:
        """Stand on the ground at once."""
        self.resume(stride, body, 0j, 0.0)
        goal = self._plan(stride, body, self._position, 0.0)
        self.offset, self._position = goal.position - self._position, goal.position
        self.height, self.slope, self.twist = goal.height, goal.slope, 0.0

    def tick(self, stride: Stride, body: BodyMotion, carried: Vec3, may_step: bool) -> None:
        shown = body.origin + body.rotation * stride.sole[0]
        is_down = stride.lift < _CONTACT_LIFT * self._ground.size and not body.is_blocked
        if self.is_planted:
            self._ride()
            is_due = (
                bool(stride.time_left) and self.strain > _MAX_RESTING_OFFSET * self._ground.size
            )
            if self._holds_on(stride, body, is_down, is_due):
                self._stay(stride, body, shown, may_step)
                return
            self._lift()
            if is_due:
                self._step(HURRIED_STEP_TIME, abs(self.offset))
        elif carried[0] or carried[1] or carried[2]:
            self._position += complex(carried[0], carried[1])
            self.height += carried[2]
            self._replan()
        before = self._position
        self._swing(stride, body, shown)
        slide = abs(self._position - before) / TICK
        clearance = min(
            0.6 * slide * TICK,
            _CLEARANCE * self._ground.size,
            0.2 * stride.time_left * self._ground.size,
        )
        self._clearance = clearance if body.is_striding else 0.0
        is_slow = body.is_striding or slide < _SLIDING_SPEED * self._ground.size
        if is_down and is_slow and stride.contact >= 0.5 and not self.is_stepping:
            self._plant(stride, body)

    def _holds_on(self, stride: Stride, body: BodyMotion, is_down: bool, is_due: bool) -> bool:
        if body.is_striding and stride.time_left < _MIN_SWING_TIME and not body.is_blocked:
            is_low = stride.lift < 2 * _CONTACT_LIFT * self._ground.size
            return is_low and (stride.time_left > 0.0 or stride.contact > 0.35)
        # A blend that half lifts this foot may not hold it far from where it is going.
        return is_down and stride.contact > (0.85 if is_due else 0.35)

    def _plant(self, stride: Stride, body: BodyMotion) -> None:
        """It may not have come down where that was foreseen, so the ground is probed again."""
        ground, (ball, heel, _) = self._ground, stride.sole
        flat = self._position
        if stride.pivot is Pivot.HEEL:
            flat += (
                body.rotation
                * direction_of(ball - heel)
                * max(self.leg.sole.back - abs(ball - heel), 0.0)
            )
        goal, limit = self.landing.goal, _MAX_NUDGE * ground.size + 0.5 * abs(body.velocity) * TICK
        support, misfit = goal, goal.position - flat
        if not (self.landing.is_moved and abs(misfit) < limit):
            support, misfit = goal.at(flat), 0j
            if abs(flat - goal.position) > PLANE_TOLERANCE * ground.size:
                support = ground.under(flat, support.height) or support
                fitted = ground.foothold(
                    support, body.rotation * stride.facing, self.leg, goal.position
                )
                misfit = fitted.position - flat
                support = support if abs(misfit) > limit else fitted
        self._is_misplaced = abs(misfit) > limit
        if not self._is_misplaced:
            self._position, self.offset = self._position + misfit, self.offset + misfit
        self.is_planted, self._support, self._clearance, self.tuck = True, support, 0.0, 0.0
        self._pose = support.body.pose if support.body else None
        self._sole = self._turned_sole(stride, body)

    def _lift(self) -> None:
        self.is_planted = self.is_overreaching = False
        self._air_time = self.tuck = 0.0
        self._replan()

    def _replan(self) -> None:
        self.landing.forget()
        self._route.forget()

    def _turned_sole(self, stride: Stride, body: BodyMotion) -> tuple[complex, complex, complex]:
        rotation = body.rotation * cmath.rect(1.0, self.twist)
        ball, heel, tip = stride.sole
        return (0j, (heel - ball) * rotation, (tip - ball) * rotation)

    def _ride(self) -> None:
        """Go with the platform under this foot, which need not be the one under the capsule."""
        platform, before = self._support.body, self._pose
        if platform is None or before is None or platform.pose is before:
            return
        self._pose = platform.pose
        self._replan()
        start = (self._position.real, self._position.imag, self._support.height)
        x, y, z = platform.pose.follow(before, start)
        if math.dist(start, (x, y, z)) > self.leg.length:
            # It was teleported, with or without the character.
            self._support = self._support._replace(body=None)
            return
        self._position, self.height = complex(x, y), self.height + z - start[2]
        self._support = self._ground.under(self._position, z) or GroundPoint(self._position, z)
        self._pose = self._support.body.pose if self._support.body else None
        spin = cmath.rect(1.0, platform.pose.yaw_since(before))
        self._sole = (0j, self._sole[1] * spin, self._sole[2] * spin)

    def _stay(self, stride: Stride, body: BodyMotion, shown: complex, may_step: bool) -> None:
        size = self._ground.size
        twist = clamp(self.twist - body.yaw, -_MAX_TWIST, _MAX_TWIST) if self.leg.tilts else 0.0
        self._twist_speed, self.twist = (twist - self.twist) / TICK, twist
        sole = self._turned_sole(stride, body)
        if stride.pivot is not Pivot.BALL:
            self._position += self._sole[stride.pivot] - sole[stride.pivot]
        self._sole, self._pressed = sole, max(stride.lift - _ALLOWED_HOVER * size, 0.0)
        offset, limit = self._position - shown, _MAX_OFFSET_LEGS * self.leg.length
        if abs(offset) > (furthest := 1.3 * limit + abs(self.landing.uphill)):
            # It has to wait for its turn to step, and is dragged meanwhile.
            offset = direction_of(offset) * furthest
            self._position = shown + offset
        self._offset_speed, self.offset = (offset - self.offset) / TICK, offset
        climb = _CLIMB_SPEED * size * TICK
        self.height += clamp(self._support.height_at(self._position) - self.height, -climb, climb)
        self.slope += (self._support.slope - self.slope) * 0.5
        if not may_step and not (self.is_overreaching and body.is_striding):
            return
        if self.strain > limit or self.is_overreaching:
            self._step(HURRIED_STEP_TIME, abs(offset))
        elif not body.is_striding and abs(self._offset_speed) < 0.3 * size:
            goal = self._plan(stride, body, shown, 0.0)
            astray = abs(goal.position - self._position)
            is_sunk = abs(goal.height_at(self._position) - self.height) > 0.03 * size
            is_on_edge = self._is_misplaced and astray > 2 * PLANE_TOLERANCE * size
            if (
                astray > _MAX_RESTING_OFFSET * size
                or abs(twist) > 0.5 * _MAX_TWIST
                or is_sunk
                or is_on_edge
            ):
                self._step(STEP_TIME, astray)

    def _step(self, seconds: float, distance: float) -> None:
        size = self._ground.size
        self._step_left = self._step_time = seconds
        self._step_height = min(0.03 * size + 0.2 * distance, _STEP_LIFT * size)
        self._lift()

    def _swing(self, stride: Stride, body: BodyMotion, shown: complex) -> None:
        self._step_left = max(self._step_left - TICK, 0.0)
        time_left = stride.time_left or self._step_left
        is_sliding = not time_left and stride.contact < 0.5
        ahead = _FOLLOW_TIME if is_sliding else time_left
        landing = body.origin + body.velocity * ahead + body.rotation * stride.landing
        goal = self._plan(stride, body, landing, time_left)
        shift = goal.position - landing if self.landing.is_moved and not is_sliding else 0j
        self._shift, end = shift, landing + shift
        shift *= 1.0 - _smoothstep(stride.time_left / _SHIFT_TIME - 0.5)
        self._air_time, self._pressed = self._air_time + TICK, 0.6 * self._pressed
        since = min(self._air_time / _TUCK_TIME, 1.0)
        self.tuck = since * (2.0 - since) * _smoothstep(stride.time_left / _TUCK_TIME)

        soon = max(self._step_left / 2, min(stride.time_left / 3, _RELEASE_TIME), 0.02)
        soon = soon if time_left else _RELEASE_TIME
        gap, speed = self.offset - shift, self._offset_speed
        soon = max(soon, abs(gap) / (_CATCH_UP_SPEED * self._ground.size))
        x, speed_x = smooth_damp(gap.real, speed.real, soon, TICK)
        y, speed_y = smooth_damp(gap.imag, speed.imag, soon, TICK)
        self.offset, self._offset_speed = shift + complex(x, y), complex(speed_x, speed_y)
        self.twist, self._twist_speed = smooth_damp(self.twist, self._twist_speed, soon, TICK)
        before, self._position = self._position, shown + self.offset
        self._climb(stride, body, goal, self._position - before, end, ahead)

    def _climb(
        self,
        stride: Stride,
        body: BodyMotion,
        goal: GroundPoint,
        moved: complex,
        end: complex,
        time: float,
    ) -> None:
        """Rise or sink like a string pulled taut from here, over the edges, to the landing."""
        position, leg, pace, size = self._position, self.leg, abs(moved), self._ground.size
        aim = None
        if self.landing.is_uneven:
            height = self._ground.height_near(GroundPoint(position, self.height), body)
            aim = self._route.aim(position, height, end)
        alpha = pace / (pace + abs((aim.position if aim else end) - position)) if pace else 0.0
        if time < 0.1 or (self.is_stepping and not stride.time_left):
            aim, alpha = None, max(alpha, TICK / (time + TICK))
        aim = aim or goal
        along = dot(aim.slope, moved)
        rise = along + (aim.height_at(position) - self.height - along) * alpha
        fastest = _CLIMB_SPEED * size * TICK + max(0.7 * abs(body.velocity) * TICK, 0.8 * pace)
        if self.landing.is_uneven:
            way = direction_of(end - position)
            leads = dot(way, body.rotation * stride.facing) > 0.0
            front, back = (
                (leg.sole.front, leg.sole.back) if leads else (leg.sole.back, leg.sole.front)
            )
            sole = self.height + clamp(stride.lift, 0.0, _CLEARING_LIFT * size) + self.step_lift
            least = self._route.least_rise(position, way, pace, sole, front, back)
            # No edge may keep it from being down in time.
            limit = goal.height_at(end) + 0.8 * fastest * time / TICK - self.height
            rise = max(rise, min(least, limit))
        self.height += clamp(rise, -fastest, fastest)
        self.slope += (aim.slope - self.slope) * min(1.5 * alpha, 0.5)

    def _plan(
        self, stride: Stride, body: BodyMotion, position: complex, time_left: float
    ) -> GroundPoint:
        return self.landing.plan(
            stride, body, GroundPoint(self._position, self.height), position, time_left
        )


def _smoothstep(alpha: float) -> float:
    alpha = clamp(alpha, 0.0, 1.0)
    return alpha * alpha * (3.0 - 2.0 * alpha)
