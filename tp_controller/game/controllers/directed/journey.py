"""One way to a mark or along a curve: setting off in time, keeping pace, stopping and turning."""

import math
from collections.abc import Generator, Iterator, Set
from random import Random
from typing import Literal

from ....errors import WarningText
from ....maths.vectors import Vec2, Vec3, direction_of, dot, flat, heading_of, limited, wrap_angle
from ....tick import TICK
from ...directions import BESIDE_RADII, Place, Travel
from ...intent import Course, Intent
from ...pace import arrival_time, level_at
from ...pawn import Pawn
from ..controller import ControlContext
from ..route_follower import RouteFollower
from . import timing
from .avoidance import Avoidance
from .corner import Corner, corner_at
from .curve_path import CurvePath
from .pacing import Pacing
from .schedule import Schedule

PATIENCE_SECONDS = 6.0
"""With no progress for this long it is blocked."""
_FORGET_SECONDS = 2.0
"""Held up by others, it plans afresh this often, before the follower takes them for a wall."""
_QUEUE_PATIENCE = 10.0
"""It waits this many times as long for others who are on their way, or a mark that moves."""
_MARK_TOLERANCE, _CURVE_START_TOLERANCE, _STROLL_TOLERANCE = 0.025, 0.05, 0.6
_CORNER_ROOM = (0.3, 1.1)
"""Each character has its own, so that a crowd does not file round a corner on one line."""
_NEAR_MARK, _PERSONAL_SPACE = 0.3, 0.5
"""These lengths, and the speed below, are for a character 1.8 m tall."""
_TURNING_SPEED = 0.7
"""Slower than this, and near the mark, it begins its last turn."""
_FACING_TOLERANCE = math.radians(1.5)
_CURVE_START_SECONDS = 2.0
"""It stops and turns where it joins a curve."""
_ROUNDING_SECONDS = 0.8
"""Coming from another direction in full stride, it takes this long to swing on to its route."""
_CLIMB_LENGTHS = 2.5
"""Going up or down by a length takes about as long as this many on the level."""

Leg = Generator[Intent, None, bool]
"""It gives an intent for each tick, and returns whether it got there."""


Purpose = Literal["direction", "stroll", "return"]
"""A stroll ends anywhere near its goal, and a return to its place gives way to everybody.

Only a direction's failure is worth a message.
"""


class Journey:
    def __init__(
        self,
        context: ControlContext,
        travel: Travel,
        schedule: Schedule,
        purpose: Purpose = "direction",
    ) -> None:
        self._pawn, self._travel, self._schedule = context.pawn, travel, schedule
        room = Random(self._pawn.name).uniform(*_CORNER_ROOM)
        self._purpose, self._follower = purpose, RouteFollower(context, room=self._sized(room))
        self._avoidance = Avoidance(context, math.inf if purpose == "return" else schedule.tick)
        self._pacing = Pacing(self._pawn, travel, schedule)
        self._curve = CurvePath(travel.curve, self._pawn.tuning.size) if travel.curve else None
        self._last_point, self._rounding = travel.place.point, 0.0
        self._least_left, self._idle_time = math.inf, 0.0
        self._context, self._has_passed = context, False
        self._corner: tuple[tuple[Vec3, ...], Corner | None] = (), None
        self._grounded: tuple[Vec3, Vec3] | None = None

    def run(self) -> Iterator[Intent]:
        """The last intent has the event. After an interruption it may be run again."""
        pawn, travel, curve = self._pawn, self._travel, self._curve
        has_arrived = True
        if curve is not None:
            start, way = curve.resumption()
            is_aside = abs(flat(start) - flat(pawn.position)) > self._sized(_CURVE_START_TOLERANCE)
            if is_aside:
                has_arrived = yield from self._go(Place("", start), _heading(way), False)
            has_arrived = has_arrived and (yield from self._follow(curve))
        else:
            has_arrived = yield from self._go(travel.place, travel.face, True)
        if not has_arrived:
            self._report_block()
            yield self._intent(0j)._replace(event="blocked")
        elif self._has_passed:
            yield self._intent(self._velocity)._replace(event="arrive")
        else:
            facing = self._facing(travel.face, flat(pawn.position))
            while self._pacing.seconds_left > TICK / 2:
                yield self._intent(0j, facing)
            self._pacing.report_lateness(self._schedule.tick)
            yield self._intent(0j, facing)._replace(event="arrive")

    def _go(self, place: Place, face: Place | float | None, is_last: bool) -> Leg:
        pawn, follower, avoidance = self._pawn, self._follower, self._avoidance
        follower.stop()
        self._least_left, self._idle_time, held_up = math.inf, 0.0, 0.0
        self._rounding = _ROUNDING_SECONDS if pawn.intent.gait and any(pawn.wish) else 0.0
        while self._idle_time < PATIENCE_SECONDS:
            self._rounding -= TICK
            if not follower.is_leaping and (aside := avoidance.give_way()) is not None:
                follower.stop()
                self._least_left = math.inf
                self._idle_time += TICK / _QUEUE_PATIENCE
                yield self._intent(aside, course=avoidance.course)
                continue
            held_up = held_up + TICK if avoidance.is_held_up else 0.0
            if held_up > _FORGET_SECONDS and not follower.is_leaping:
                held_up = 0.0
                follower.stop()
            follower.go_to(goal := self._on_ground(place))
            steering = follower.steer()
            if follower.status == "blocked":
                if place.box and place.box.distance_to(pawn.position) < BESIDE_RADII * pawn.radius:
                    here = Place("", pawn.position)
                    return (yield from self._stop_on(here, face, is_last, steering))
                if self._purpose != "direction" or not avoidance.take_hold_up():
                    return False
                follower.stop()  # It may have taken the others for an obstacle.
            if follower.is_leaping:
                yield steering._replace(gait=2)
            elif follower.status not in ("following", "arrived"):
                yield self._intent(self._velocity if self._rounding > _ROUNDING_SECONDS / 2 else 0j)
            elif (yield from self._step(place, goal, face, is_last, steering)):
                return True
        return False

    def _step(
        self, place: Place, goal: Vec3, face: Place | float | None, is_last: bool, steering: Intent
    ) -> Leg:
        """A tick along the route or, near its end, the whole stop."""
        pawn, follower, pacing = self._pawn, self._follower, self._pacing
        offset, gap = flat(goal) - flat(pawn.position), self._gap_to(place)
        is_complete = follower.route is None or follower.route.is_complete
        left = follower.distance_left
        left = max(left, abs(offset)) - gap if is_complete else left
        way = complex(*steering.move) or direction_of(offset)
        if self._rounding > 0.0:
            follower.go_straight_on()
        if (self._avoidance.is_detouring or self._rounding > 0.0) and follower.ahead:
            ahead = flat(follower.ahead[0].position) - flat(pawn.position)
            way = direction_of(ahead) if abs(ahead) > pawn.height else way
        if self._purpose == "stroll" and left < self._sized(_STROLL_TOLERANCE):
            return True
        is_straight = is_complete and left + gap <= 1.01 * abs(offset) + self._sized(0.02)
        rise = abs(goal[2] - pawn.position[2])
        is_in_line = is_straight and rise < pawn.height / 2 + abs(offset)
        corner = self._corner_at(goal, direction_of(offset)) if is_in_line else None
        if corner is not None:
            if left < corner.lead(abs(self._velocity)):
                self._has_passed = True
                return True
        elif is_in_line and left <= self._stopping_distance():
            if (yield from self._stop_on(place, face, is_last, steering)):
                return True
            if self._avoidance.is_held_up:
                yield self._among_others(way * self._sized(_TURNING_SPEED), left, steering)
            return False
        if self._travel.deadline is None or not (is_complete or place.box):
            speed = pacing.unhurried()
        else:
            later = 0.0 if self._curve is None else self._curve.left
            delay = pacing.delay_on(follower) + (_CURVE_START_SECONDS if later else 0.0)
            turn = self._last_turn(face, flat(goal), direction_of(offset))
            speed = pacing.speed(left + _CLIMB_LENGTHS * rise + later, turn, delay)
        if "walk" in steering.held:
            speed = min(speed, pawn.tuning.walk_speed)
        at_end = 0.0 if corner is None else corner.speed
        speed = min(speed, math.hypot(at_end, timing.speed_to_stop_in(left, pacing.braking)))
        yield self._among_others(way * speed, left, steering)
        return False

    def _corner_at(self, goal: Vec3, way: complex) -> Corner | None:
        """None if it is to stop on the mark."""
        if (onward := self._travel.onward) is None:
            return None
        if self._corner[0] != (marks := (goal, onward.point)):
            ends = goal, on_ground(onward.point, self._pawn)
            self._corner = marks, corner_at(self._context, *ends, way, self._pacing)
        return self._corner[1]

    def _follow(self, curve: CurvePath) -> Leg:
        pawn, travel, avoidance = self._pawn, self._travel, self._avoidance
        curve.limit_speeds(self._pacing.top_speed, self._pacing.braking)
        self._least_left, self._idle_time = math.inf, 0.0
        lag = arrival_time(pawn.tuning)
        while self._idle_time < PATIENCE_SECONDS:
            if (aside := avoidance.give_way()) is not None:
                self._idle_time += TICK / _QUEUE_PATIENCE
                yield self._intent(aside, course=avoidance.course)
                continue
            here, velocity = flat(pawn.position), self._velocity
            curve.advance(here)
            if curve.left <= self._stopping_distance() and curve.is_straight_to_end():
                if (yield from self._stop_on(travel.place, travel.face, True, Intent())):
                    return True
                if not avoidance.is_held_up:
                    continue
            turn = self._last_turn(travel.face, flat(travel.place.point), curve.last_direction)
            speed = self._pacing.speed(curve.left + curve.length_lost_in_bends, turn)
            wanted = curve.steer(here, velocity, speed, lag, avoidance.is_detouring)
            yield self._among_others(wanted, curve.left, Intent())
        return False

    def _stop_on(
        self, place: Place, face: Place | float | None, is_last: bool, steering: Intent
    ) -> Leg:
        """False, after a tick at least, if it has been held up or the mark has moved away."""
        pawn, lag = self._pawn, arrival_time(self._pawn.tuning)
        tolerance = self._sized(_MARK_TOLERANCE)
        offset = self._offset_to(place)
        first = abs(offset)
        seconds = timing.stopping_time(
            first,
            dot(self._velocity, direction_of(offset)),
            self._pacing.braking,
            self._pacing.top_speed,
        )
        if is_last:
            turn = self._last_turn(face, flat(place.point), direction_of(offset))
            seconds = timing.stretched(
                seconds, self._pacing.seconds_left - turn, first, self._velocity
            )
        facing: float | None = None
        while seconds > -timing.MAX_OVERTIME:
            offset, velocity = self._offset_to(place), self._velocity
            is_slow = abs(velocity) < self._sized(_TURNING_SPEED)
            if facing is None and is_slow and abs(offset) < self._sized(_NEAR_MARK):
                facing = self._facing(face, flat(place.point))
                facing = pawn.heading if facing is None else facing
            is_there = abs(offset) + abs(velocity) * lag < tolerance
            if is_there and abs(wrap_angle((facing or 0.0) - pawn.heading)) < _FACING_TOLERANCE:
                return True
            wanted = velocity + timing.acceleration_to_stop(offset, velocity, seconds) * lag
            wanted /= max(pawn.pace.slowing.value, 0.1)  # Stairs and slopes take their share.
            is_done = is_there and seconds <= 0.0
            self._note_progress(abs(offset))
            self._avoidance.watch(direction_of(offset) * abs(wanted), abs(offset))
            wanted = 0j if is_done else limited(wanted, self._pacing.top_speed)
            yield self._intent(wanted, facing, steering.held, self._avoidance.course)
            seconds = 0.0 if is_done else seconds - TICK
            has_moved_away = abs(offset) > first + self._sized(_NEAR_MARK)
            if has_moved_away or self._avoidance.is_held_up or self._idle_time >= PATIENCE_SECONDS:
                break
        return False

    def _among_others(self, wanted: complex, left: float, steering: Intent) -> Intent:
        if self._pacing.has_set_off:
            self._note_progress(left)
        velocity = self._avoidance.adjusted(wanted, left)
        return self._intent(velocity, None, steering.held, self._avoidance.course)

    def _note_progress(self, left: float) -> None:
        if left < self._least_left - self._sized(0.1):
            self._least_left, self._idle_time = left, 0.0
        point, self._last_point = self._last_point, self._travel.place.point
        is_excused = self._avoidance.is_queueing or point != self._last_point
        self._idle_time += TICK / (_QUEUE_PATIENCE if is_excused else 1.0)

    def _intent(
        self,
        velocity: complex,
        facing: float | None = None,
        held: Set[str] = frozenset(),
        course: Course | None = None,
    ) -> Intent:
        move = move_for(velocity, self._travel.gait, self._pawn)
        return Intent(
            move, self._pawn.heading, held, gait=self._travel.gait, facing=facing, course=course
        )

    def _on_ground(self, place: Place) -> Vec3:
        if self._grounded is None or self._grounded[0] != place.point:
            self._grounded = place.point, on_ground(place.point, self._pawn)
        return self._grounded[1]

    def _gap_to(self, place: Place) -> float:
        """It stops short of another character."""
        return 0.0 if place.pawn is None else 2 * self._pawn.radius + self._sized(_PERSONAL_SPACE)

    def _offset_to(self, place: Place) -> complex:
        offset = flat(place.point) - flat(self._pawn.position)
        return offset - limited(offset, self._gap_to(place))

    def _facing(self, face: Place | float | None, at: complex) -> float | None:
        if not isinstance(face, Place):
            return face
        if self._travel.place.pawn is not None:
            at = flat(self._pawn.position)
        offset = flat(face.point) - at
        return _heading(offset) if abs(offset) > self._sized(2 * _MARK_TOLERANCE) else None

    def _last_turn(self, face: Place | float | None, at: complex, way: complex) -> float:
        """The seconds that turning on the mark adds."""
        if self._travel.deadline is None or (facing := self._facing(face, at)) is None:
            return 0.0
        return timing.turning_time(wrap_angle(facing - _heading(way)), self._pawn.tuning.turn_time)

    def _stopping_distance(self) -> float:
        return abs(self._velocity) ** 2 / (2 * self._pacing.braking) + self._sized(timing.LAST_STEP)

    def _sized(self, length: float) -> float:
        return length * self._pawn.tuning.size

    @property
    def _velocity(self) -> complex:
        return complex(*self._pawn.mover.own_velocity)

    def _report_block(self) -> None:
        if self._purpose == "direction":
            place, pawn = self._travel.place, self._pawn
            what = "to the end of" if self._curve else "to"
            distance = math.dist(pawn.position, self._on_ground(place))
            self._schedule.report(
                WarningText(
                    f'"{pawn.name}" found no way {what} {place.label}, and stopped {distance:.2f} '
                    "units from it. Move it, or clear the way.",
                    "No way to a mark",
                ),
                self._pacing.forecast,
            )


def move_for(velocity: complex, gait: int, pawn: Pawn) -> Vec2:
    """The move that asks for a velocity, where a full one goes at the gait's speed."""
    if pawn.is_low:
        share = abs(velocity) / max(pawn.tuning.crouch_speed, 1e-9)
    else:
        share = level_at(abs(velocity), pawn.tuning) / gait
    push = direction_of(velocity) * min(share, 1.0)
    return (push.real, push.imag) if velocity else (0.0, 0.0)


def on_ground(point: Vec3, pawn: Pawn) -> Vec3:
    """A mark may hover over the ground, or be under it."""
    x, y, z = point
    rises = (pawn.tuning.step_height, pawn.tuning.height, 100.0 * pawn.tuning.height)
    levels = (pawn.world.ground_below((x, y, z + rise)) for rise in rises)
    return x, y, next((each for each in levels if each is not None), z)


def _heading(way: complex) -> float:
    return heading_of((way.real, way.imag))
