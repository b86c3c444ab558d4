"""One foot: planted, it stays put; lifted, it makes for the place where it will come down."""

import cmath
import math

from ....maths.springs import smooth_damp
from ....maths.vectors import Vec3, clamp
from ....physics.collision.body import BodyTransform
from ....tick import TICK
from .ground import EVEN, Ground, Patch
from .landing import Landing
from .route import Route
from .stride import Bearing, LegDimensions, Pivot, Stride, dot, unit

MOST_TWIST = 0.6
"""Radians between a planted foot and the clip's. Beyond that it swivels on its ball."""
MOST_OFFSET = 0.42
"""Of the leg's length: a foot that is left further from the clip's takes a step."""
STEP_TIME = 0.28
HURRIED_STEP_TIME = 0.18
_FLICKER = 0.06
"""A shorter gap in a clip's contact is noise."""
_SHIFT_TIME = 0.25
"""How long a foot takes to go over from the clips' path to its foothold's."""
_TUCK_TIME = 0.18
"""How long a leg takes to fold as the clip's does after lifting, and to stretch before landing."""
_RELEASE_TIME = 0.08
_FOLLOW_TIME = 0.07
"""How far ahead a sliding foot looks."""
# Times the size:
_CONTACT_LIFT = 0.022
_UNTIDY = 0.06
"""A character that has come to rest moves a foot that is this far out of place."""
_MOST_NUDGE = 0.05
"""A foot that comes down this near a place where it fits is put there."""
_SPARED_LIFT = 0.06
"""So much of the clips' own lift clears hurdles. A folded leg may give up the rest."""
_DIP = 0.008
"""A sole that the clips put further under the floor is raised. Twice this, at a standstill."""
_HOVER = 0.014
"""A planted sole that they leave higher is held down."""
_DEEPEST_DIP = 0.05
_STEP_LIFT = 0.07
_SLIDING_SPEED = 0.8
_CLIMB_SPEED = 3.0
_CATCH_UP_SPEED = 5.0
_CLEARANCE = 0.015
"""A blend of clips may drag a swinging foot over the floor. It is kept this far above."""


class Foot:
    def __init__(self, build: LegDimensions, ground: Ground, goes_uphill: bool) -> None:
        self.build, self._ground = build, ground
        self.landing, self._route = Landing(build, ground, goes_uphill), Route(ground)
        self.offset = self.slope = self._place = 0j
        """`offset` leads from the clips' ball to this foot's, in the world."""
        self.twist = self.level = 0.0
        self.is_planted = self._is_misplaced = False
        self.is_overreaching = False
        """Set by the body when it cannot get low enough for this foot."""
        self._offset_speed, self._twist_speed = 0j, 0.0
        self._step_left = self._step_time = self._step_height = 0.0
        self._clearance = self._pressed = 0.0
        self._sole = (0j, 0j, 0j)
        self._hold = Patch(0j, 0.0)
        self._pose: BodyTransform | None = None
        self._shift, self._aloft = 0j, 0.0
        self.tuck = 0.0
        """1 in mid-swing and 0 on the ground: how far the leg's shape counts over the ground's."""

    @property
    def is_stepping(self) -> bool:
        """It is taking a step that is in no clip."""
        return self._step_left > 0.0

    @property
    def hop(self) -> float:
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

    def rise(self, stride: Stride, body: Bearing, drop: float) -> float:
        """How far above the clips' foot this one is, under a pelvis that has dropped so far."""
        size, reach = self._ground.size, self.build.length
        rise = clamp(self.level - body.level, -reach, reach)
        if rise < -drop:
            # Ground that falls away is no reason to trail a straight leg.
            rise -= 0.85 * (rise + drop) * self.tuck
        spare = max(stride.lift - _SPARED_LIFT * size, 0.0)
        allowed = _DIP * max(2.0 * size - abs(body.velocity), size)
        dip = clamp(-stride.lift - allowed, 0.0, _DEEPEST_DIP * size)
        if self._clearance:
            dip = max(dip, clamp(self._clearance - stride.lift, 0.0, _DEEPEST_DIP * size))
        return rise + self.hop + dip - self._pressed - clamp(rise + drop, 0.0, 0.8 * spare)

    def resume(self, stride: Stride, body: Bearing, offset: complex, rise: float) -> None:
        """Take over from the clips, with what is left of an earlier correction."""
        self.offset, self.level = offset, body.level + rise
        self._place = body.origin + body.turn * stride.sole[0] + offset - body.velocity * TICK
        self._offset_speed, self._twist_speed, self._step_left = 0j, 0.0, 0.0
        self._hold, self._shift = Patch(self._place, body.level), 0j
        self._lift()

    def settle(self, stride: Stride, body: Bearing) -> None:
        """Stand on the ground at once."""
        self.resume(stride, body, 0j, 0.0)
        goal = self._plan(stride, body, self._place, 0.0)
        self.offset, self._place = goal.place - self._place, goal.place
        self.level, self.slope, self.twist = goal.level, goal.slope, 0.0

    def tick(self, stride: Stride, body: Bearing, carried: Vec3, may_step: bool) -> None:
        shown = body.origin + body.turn * stride.sole[0]
        is_down = stride.lift < _CONTACT_LIFT * self._ground.size and not body.is_blocked
        if self.is_planted:
            self._ride()
            is_due = bool(stride.time_left) and self.strain > _UNTIDY * self._ground.size
            if self._holds_on(stride, body, is_down, is_due):
                self._stay(stride, body, shown, may_step)
                return
            self._lift()
            if is_due:
                self._step(HURRIED_STEP_TIME, abs(self.offset))
        elif carried[0] or carried[1] or carried[2]:
            self._place += complex(carried[0], carried[1])
            self.level += carried[2]
            self._replan()
        before = self._place
        self._swing(stride, body, shown)
        slide = abs(self._place - before) / TICK
        clearance = min(
            0.6 * slide * TICK,
            _CLEARANCE * self._ground.size,
            0.2 * stride.time_left * self._ground.size,
        )
        self._clearance = clearance if body.is_striding else 0.0
        is_slow = body.is_striding or slide < _SLIDING_SPEED * self._ground.size
        if is_down and is_slow and stride.contact >= 0.5 and not self.is_stepping:
            self._plant(stride, body)

    def _holds_on(self, stride: Stride, body: Bearing, is_down: bool, is_due: bool) -> bool:
        if body.is_striding and stride.time_left < _FLICKER and not body.is_blocked:
            is_low = stride.lift < 2 * _CONTACT_LIFT * self._ground.size
            return is_low and (stride.time_left > 0.0 or stride.contact > 0.35)
        # A blend that half lifts this foot may not hold it far from where it is going.
        return is_down and stride.contact > (0.85 if is_due else 0.35)

    def _plant(self, stride: Stride, body: Bearing) -> None:
        """It may not have come down where that was foreseen, so the ground is felt again."""
        ground, (ball, heel, _) = self._ground, stride.sole
        flat = self._place
        if stride.pivot is Pivot.HEEL:
            flat += body.turn * unit(ball - heel) * max(self.build.back - abs(ball - heel), 0.0)
        goal, most = self.landing.goal, _MOST_NUDGE * ground.size + 0.5 * abs(body.velocity) * TICK
        hold, misfit = goal, goal.place - flat
        if not (self.landing.is_moved and abs(misfit) < most):
            hold, misfit = goal.at(flat), 0j
            if abs(flat - goal.place) > EVEN * ground.size:
                hold = ground.under(flat, hold.level) or hold
                fitted = ground.foothold(hold, body.turn * stride.facing, self.build, goal.place)
                misfit = fitted.place - flat
                hold = hold if abs(misfit) > most else fitted
        self._is_misplaced = abs(misfit) > most
        if not self._is_misplaced:
            self._place, self.offset = self._place + misfit, self.offset + misfit
        self.is_planted, self._hold, self._clearance, self.tuck = True, hold, 0.0, 0.0
        self._pose = hold.body.pose if hold.body else None
        self._sole = self._turned_sole(stride, body)

    def _lift(self) -> None:
        self.is_planted = self.is_overreaching = False
        self._aloft = self.tuck = 0.0
        self._replan()

    def _replan(self) -> None:
        self.landing.forget()
        self._route.forget()

    def _turned_sole(self, stride: Stride, body: Bearing) -> tuple[complex, complex, complex]:
        turn = body.turn * cmath.rect(1.0, self.twist)
        ball, heel, tip = stride.sole
        return (0j, (heel - ball) * turn, (tip - ball) * turn)

    def _ride(self) -> None:
        """Go with the platform under this foot, which need not be the one under the capsule."""
        platform, before = self._hold.body, self._pose
        if platform is None or before is None or platform.pose is before:
            return
        self._pose = platform.pose
        self._replan()
        start = (self._place.real, self._place.imag, self._hold.level)
        x, y, z = platform.pose.follow(before, start)
        if math.dist(start, (x, y, z)) > self.build.length:
            # It went at a stroke, with or without the character.
            self._hold = self._hold._replace(body=None)
            return
        self._place, self.level = complex(x, y), self.level + z - start[2]
        self._hold = self._ground.under(self._place, z) or Patch(self._place, z)
        self._pose = self._hold.body.pose if self._hold.body else None
        spin = cmath.rect(1.0, platform.pose.yaw_since(before))
        self._sole = (0j, self._sole[1] * spin, self._sole[2] * spin)

    def _stay(self, stride: Stride, body: Bearing, shown: complex, may_step: bool) -> None:
        size = self._ground.size
        twist = clamp(self.twist - body.yaw, -MOST_TWIST, MOST_TWIST) if self.build.tilts else 0.0
        self._twist_speed, self.twist = (twist - self.twist) / TICK, twist
        sole = self._turned_sole(stride, body)
        if stride.pivot is not Pivot.BALL:
            self._place += self._sole[stride.pivot] - sole[stride.pivot]
        self._sole, self._pressed = sole, max(stride.lift - _HOVER * size, 0.0)
        offset, most = self._place - shown, MOST_OFFSET * self.build.length
        if abs(offset) > (furthest := 1.3 * most + abs(self.landing.uphill)):
            # It has to wait for its turn to step, and is dragged meanwhile.
            offset = unit(offset) * furthest
            self._place = shown + offset
        self._offset_speed, self.offset = (offset - self.offset) / TICK, offset
        climb = _CLIMB_SPEED * size * TICK
        self.level += clamp(self._hold.level_at(self._place) - self.level, -climb, climb)
        self.slope += (self._hold.slope - self.slope) * 0.5
        if not may_step and not (self.is_overreaching and body.is_striding):
            return
        if self.strain > most or self.is_overreaching:
            self._step(HURRIED_STEP_TIME, abs(offset))
        elif not body.is_striding and abs(self._offset_speed) < 0.3 * size:
            goal = self._plan(stride, body, shown, 0.0)
            astray = abs(goal.place - self._place)
            is_sunk = abs(goal.level_at(self._place) - self.level) > 0.03 * size
            is_on_edge = self._is_misplaced and astray > 2 * EVEN * size
            if astray > _UNTIDY * size or abs(twist) > 0.5 * MOST_TWIST or is_sunk or is_on_edge:
                self._step(STEP_TIME, astray)

    def _step(self, seconds: float, distance: float) -> None:
        size = self._ground.size
        self._step_left = self._step_time = seconds
        self._step_height = min(0.03 * size + 0.2 * distance, _STEP_LIFT * size)
        self._lift()

    def _swing(self, stride: Stride, body: Bearing, shown: complex) -> None:
        self._step_left = max(self._step_left - TICK, 0.0)
        time_left = stride.time_left or self._step_left
        is_sliding = not time_left and stride.contact < 0.5
        ahead = _FOLLOW_TIME if is_sliding else time_left
        landing = body.origin + body.velocity * ahead + body.turn * stride.landing
        goal = self._plan(stride, body, landing, time_left)
        shift = goal.place - landing if self.landing.is_moved and not is_sliding else 0j
        self._shift, end = shift, landing + shift
        shift *= 1.0 - _eased(stride.time_left / _SHIFT_TIME - 0.5)
        self._aloft, self._pressed = self._aloft + TICK, 0.6 * self._pressed
        since = min(self._aloft / _TUCK_TIME, 1.0)
        self.tuck = since * (2.0 - since) * _eased(stride.time_left / _TUCK_TIME)

        soon = max(self._step_left / 2, min(stride.time_left / 3, _RELEASE_TIME), 0.02)
        soon = soon if time_left else _RELEASE_TIME
        gap, speed = self.offset - shift, self._offset_speed
        soon = max(soon, abs(gap) / (_CATCH_UP_SPEED * self._ground.size))
        x, speed_x = smooth_damp(gap.real, speed.real, soon, TICK)
        y, speed_y = smooth_damp(gap.imag, speed.imag, soon, TICK)
        self.offset, self._offset_speed = shift + complex(x, y), complex(speed_x, speed_y)
        self.twist, self._twist_speed = smooth_damp(self.twist, self._twist_speed, soon, TICK)
        before, self._place = self._place, shown + self.offset
        self._climb(stride, body, goal, self._place - before, end, ahead)

    def _climb(
        self, stride: Stride, body: Bearing, goal: Patch, moved: complex, end: complex, time: float
    ) -> None:
        """Rise or sink like a string pulled taut from here, over the hurdles, to the landing."""
        place, build, pace, size = self._place, self.build, abs(moved), self._ground.size
        aim = None
        if self.landing.is_uneven:
            level = self._ground.level_near(Patch(place, self.level), body)
            aim = self._route.aim(place, level, end)
        share = pace / (pace + abs((aim.place if aim else end) - place)) if pace else 0.0
        if time < 0.1 or (self.is_stepping and not stride.time_left):
            aim, share = None, max(share, TICK / (time + TICK))
        aim = aim or goal
        along = dot(aim.slope, moved)
        rise = along + (aim.level_at(place) - self.level - along) * share
        fastest = _CLIMB_SPEED * size * TICK + max(0.7 * abs(body.velocity) * TICK, 0.8 * pace)
        if self.landing.is_uneven:
            way = unit(end - place)
            leads = dot(way, body.turn * stride.facing) > 0.0
            front, back = (build.front, build.back) if leads else (build.back, build.front)
            sole = self.level + clamp(stride.lift, 0.0, _SPARED_LIFT * size) + self.hop
            least = self._route.least_rise(place, way, pace, sole, front, back)
            # No hurdle may keep it from being down in time.
            most = goal.level_at(end) + 0.8 * fastest * time / TICK - self.level
            rise = max(rise, min(least, most))
        self.level += clamp(rise, -fastest, fastest)
        self.slope += (aim.slope - self.slope) * min(1.5 * share, 0.5)

    def _plan(self, stride: Stride, body: Bearing, place: complex, time_left: float) -> Patch:
        return self.landing.plan(stride, body, Patch(self._place, self.level), place, time_left)


def _eased(share: float) -> float:
    share = clamp(share, 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)
