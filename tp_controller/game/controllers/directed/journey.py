"""One way to a mark or along a curve: setting off in time, keeping pace, stopping and turning."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from ....anim.roles import GAITS
from ....maths.vectors import Vec3, direction_of, dot, flat, heading_of, limited, wrap_angle
from ....tick import TICK
from ... import natural
from ...directions import BESIDE_RADII, Place, Travel
from ...intent import Intent
from ...pace import arrival_time, level_at, speeds_of
from ...pawn import Pawn
from ..controller import ControlContext
from ..route_follower import RouteFollower
from . import timing
from .avoidance import Avoidance
from .curve_path import CurvePath

PATIENCE_SECONDS = 6.0
"""With no progress for this long it is blocked."""
_FORGET_SECONDS = 2.0
"""Held up by others, it plans afresh this often, before the follower takes them for a wall."""
_QUEUE_PATIENCE = 10.0
"""It waits this many times as long for others who are on their way, or a mark that moves."""
_MARK_TOLERANCE, _CURVE_START_TOLERANCE, _STROLL_TOLERANCE = 0.025, 0.05, 0.6
_NEAR_MARK, _PERSONAL_SPACE = 0.3, 0.5
"""These lengths, and the speed below, are for a character 1.8 m tall."""
_TURNING_SPEED = 0.7
"""Slower than this, and near the mark, it begins its last turn."""
_FACING_TOLERANCE = math.radians(1.5)
_CURVE_START_SECONDS = 2.0
"""It stops and turns where it joins a curve."""
_LEAP_SECONDS = 1.5
"""The most that lining up for a jump or a drop, and landing, add to a way."""
_LATE_FRAMES = 1.5
_CLIMB_LENGTHS = 2.5
"""Going up or down by a length takes about as long as this many on the level."""

Leg = Generator[Intent, None, bool]
"""It gives an intent for each tick, and returns whether it got there."""


@dataclass
class Schedule:
    """The tick that is being decided, from 1, and what the user is to be told."""

    tick: int = 0
    reports: list[tuple[str, str]] = field(default_factory=list)
    """Each is a message that is out of date, and a new one. Either may be empty."""

    def report(self, message: str, outdated: str = "") -> None:
        self.reports.append((outdated, message))


class Journey:
    def __init__(
        self, context: ControlContext, travel: Travel, schedule: Schedule, is_stroll: bool = False
    ) -> None:
        """A stroll ends anywhere near its goal, and its failure is not worth a message."""
        self._pawn, self._travel, self._schedule = context.pawn, travel, schedule
        self._is_stroll, self._follower = is_stroll, RouteFollower(context)
        self._avoidance = Avoidance(context, schedule.tick)
        self._curve = CurvePath(travel.curve, self._pawn.tuning.size) if travel.curve else None
        self._forecast, self._last_point = "", travel.place.point
        self._has_set_off = False
        self._least_left, self._idle_time = math.inf, 0.0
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
        if has_arrived:
            facing = self._facing(travel.face, flat(pawn.position))
            while self._seconds_left() > TICK / 2:
                yield self._intent(0j, facing)
            self._report_lateness(self._schedule.tick, "")
            yield self._intent(0j, facing)._replace(event="arrive")
        else:
            self._report_block()
            yield self._intent(0j)._replace(event="blocked")

    def stand_aside(self) -> Intent | None:
        """For one who is only passing the time, and so lets anybody by."""
        velocity = self._avoidance.give_way(is_idle=True)
        if velocity is None:
            return None
        return self._intent(velocity)._replace(course=self._avoidance.course)

    def _go(self, place: Place, face: Place | float | None, is_last: bool) -> Leg:
        pawn, follower, avoidance = self._pawn, self._follower, self._avoidance
        follower.stop()
        self._least_left, self._idle_time, held_up = math.inf, 0.0, 0.0
        while self._idle_time < PATIENCE_SECONDS:
            if not follower.is_leaping and (aside := avoidance.give_way()) is not None:
                follower.stop()
                self._least_left = math.inf
                self._idle_time += TICK / _QUEUE_PATIENCE
                yield self._intent(aside)._replace(course=avoidance.course)
                continue
            held_up = held_up + TICK if avoidance.is_held_up else 0.0
            if held_up > _FORGET_SECONDS and not follower.is_leaping:
                held_up = 0.0
                follower.stop()
            follower.go_to(goal := self._on_ground(place))
            steering, offset = follower.steer(), flat(goal) - flat(pawn.position)
            if follower.status == "blocked":
                if place.box and place.box.distance_to(pawn.position) < BESIDE_RADII * pawn.radius:
                    return (
                        yield from self._stop_on(Place("", pawn.position), face, is_last, steering)
                    )
                if self._is_stroll or not avoidance.take_hold_up():
                    return False
                follower.stop()  # It may have taken the others for an obstacle.
            if follower.is_leaping:
                yield steering._replace(gait=2)
                continue
            if follower.status not in ("following", "arrived"):
                yield self._intent(0j)
                continue
            gap = self._gap_to(place)
            left = max(follower.distance_left, abs(offset)) - gap
            way = complex(*steering.move) or direction_of(offset)
            if avoidance.is_detouring:
                ahead = self._corners()[-1] - flat(pawn.position)
                way = direction_of(ahead) if abs(ahead) > pawn.height else way
            is_complete = follower.route is None or follower.route.is_complete
            left = left if is_complete else follower.distance_left
            is_straight = is_complete and left + gap <= 1.01 * abs(offset) + self._sized(0.02)
            is_level = abs(goal[2] - pawn.position[2]) < pawn.height / 2 + abs(offset)
            if self._is_stroll and left < self._sized(_STROLL_TOLERANCE):
                return True
            if is_straight and is_level and left <= self._stopping_distance():
                if (yield from self._stop_on(place, face, is_last, steering)):
                    return True
                if avoidance.is_held_up:
                    yield self._among_others(way * self._sized(_TURNING_SPEED), left, steering)
                continue
            climb = _CLIMB_LENGTHS * abs(goal[2] - pawn.position[2])
            turn = self._last_turn(face, flat(goal), direction_of(offset))
            later = 0.0 if self._curve is None else self._curve.left
            delay = (
                self._corner_delay() + self._move_delay() + (_CURVE_START_SECONDS if later else 0.0)
            )
            can_arrive = is_complete or place.box is not None
            self._has_set_off |= not can_arrive
            speed = self._pace(left + climb + later, turn, delay) if can_arrive else self._top_speed
            if "walk" in steering.held:
                speed = min(speed, pawn.tuning.walk_speed)
            speed = min(speed, timing.speed_to_stop_in(left, self._braking))
            yield self._among_others(way * speed, left, steering)
        return False

    def _follow(self, curve: CurvePath) -> Leg:
        pawn, travel, avoidance = self._pawn, self._travel, self._avoidance
        curve.limit_speeds(self._top_speed, self._braking)
        self._least_left, self._idle_time = math.inf, 0.0
        lag = arrival_time(pawn.tuning)
        while self._idle_time < PATIENCE_SECONDS:
            if (aside := avoidance.give_way()) is not None:
                self._idle_time += TICK / _QUEUE_PATIENCE
                yield self._intent(aside)._replace(course=avoidance.course)
                continue
            here, velocity = flat(pawn.position), self._velocity
            curve.advance(here)
            if curve.left <= self._stopping_distance() and curve.is_straight_to_end():
                if (yield from self._stop_on(travel.place, travel.face, True, Intent())):
                    return True
                if not avoidance.is_held_up:
                    continue
            turn = self._last_turn(travel.face, flat(travel.place.point), curve.last_direction)
            speed = self._pace(curve.left + curve.length_lost_in_bends, turn)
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
            first, dot(self._velocity, direction_of(offset)), self._braking, self._top_speed
        )
        if is_last:
            turn = self._last_turn(face, flat(place.point), direction_of(offset))
            seconds = timing.stretched(seconds, self._seconds_left() - turn, first, self._velocity)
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
            intent = self._intent(0j if is_done else limited(wanted, self._top_speed), facing)
            self._note_progress(abs(offset))
            self._avoidance.watch(direction_of(offset) * abs(wanted))
            yield intent._replace(held=steering.held, course=self._avoidance.course)
            seconds = 0.0 if is_done else seconds - TICK
            has_moved_away = abs(offset) > first + self._sized(_NEAR_MARK)
            if has_moved_away or self._avoidance.is_held_up or self._idle_time >= PATIENCE_SECONDS:
                break
        return False

    def _among_others(self, wanted: complex, left: float, steering: Intent) -> Intent:
        if self._has_set_off:
            self._note_progress(left)
        intent = self._intent(self._avoidance.adjusted(wanted, left))
        return intent._replace(held=steering.held, course=self._avoidance.course)

    def _note_progress(self, left: float) -> None:
        if left < self._least_left - self._sized(0.1):
            self._least_left, self._idle_time = left, 0.0
        point, self._last_point = self._last_point, self._travel.place.point
        is_excused = self._avoidance.is_queueing or point != self._last_point
        self._idle_time += TICK / (_QUEUE_PATIENCE if is_excused else 1.0)

    def _pace(self, length: float, turn: float, delay: float = 0.0) -> float:
        """The speed that meets the deadline. It waits, rather than creep all the way.

        `delay` is the most that may be lost on the way.
        """
        top, braking = self._top_speed, self._braking
        if self._travel.deadline is None:
            self._has_set_off = True
            return top
        seconds, speed = self._seconds_left() - turn - delay, abs(self._velocity)
        if not self._has_set_off:
            tuning = self._pawn.tuning
            spare = timing.SPARE_SECONDS + tuning.speed_damping
            spare += tuning.walk_to_run_time * (self._travel.gait - 1)
            if seconds - spare > timing.travel_time(
                length, speed, timing.EASY_SHARE * top, braking
            ):
                return 0.0
            self._has_set_off = True
            soonest = (timing.travel_time(length, speed, top, braking) + turn) / TICK
            self._forecast = self._report_lateness(self._schedule.tick + soonest, "about ")
        return timing.speed_to_take(length, speed, seconds, top, braking)

    def _corners(self) -> list[complex]:
        """The route's waypoints that lie ahead, from the last to the next."""
        route, left = self._follower.route, self._follower.distance_left
        points = [flat(each.position) for each in reversed(route.waypoints)] if route else []
        lengths = accumulate((abs(b - a) for a, b in pairwise(points)), initial=0.0)
        ahead = [point for point, length in zip(points, lengths, strict=False) if length < left]
        return ahead or [flat(self._pawn.position)]

    def _move_delay(self) -> float:
        """The most that the jumps, drops and crouches ahead can cost."""
        if (route := self._follower.route) is None or self._travel.deadline is None:
            return 0.0
        tuning, delay = self._pawn.tuning, 0.0
        for before, (end, move) in pairwise(route.waypoints[-len(self._corners()) - 1 :]):
            if move == "crouch":
                length = min(math.dist(before.position, end), math.dist(self._pawn.position, end))
                delay += length / max(tuning.crouch_speed, self._sized(0.01))
            delay += _LEAP_SECONDS * (move in ("jump", "drop"))
        return delay

    def _corner_delay(self) -> float:
        """The most that the corners ahead can cost, since it may have to walk round each."""
        tuning, top = self._pawn.tuning, self._top_speed
        if self._travel.deadline is None or top <= tuning.walk_speed:
            return 0.0
        each, turns = (top - tuning.walk_speed) ** 2 / (top * self._braking), 0.0
        points = [*self._corners(), flat(self._pawn.position)]
        for a, b, c in zip(points, points[1:], points[2:], strict=False):
            turns += min(2.0 * abs(direction_of(c - b) - direction_of(b - a)), 1.5)
        return each * turns

    def _intent(self, velocity: complex, facing: float | None = None) -> Intent:
        pawn, gait = self._pawn, self._travel.gait
        if pawn.is_low:
            share = abs(velocity) / max(pawn.tuning.crouch_speed, 1e-9)
        else:
            share = level_at(abs(velocity), pawn.tuning) / gait
        push = direction_of(velocity) * min(share, 1.0)
        move = (push.real, push.imag) if velocity else (0.0, 0.0)
        return Intent(move, pawn.heading, gait=gait, facing=facing)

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

    def _seconds_left(self) -> float:
        deadline = self._travel.deadline
        return 0.0 if deadline is None else (deadline.tick - self._schedule.tick) * TICK

    def _stopping_distance(self) -> float:
        return abs(self._velocity) ** 2 / (2 * self._braking) + self._sized(timing.LAST_STEP)

    def _sized(self, length: float) -> float:
        return length * self._pawn.tuning.size

    @property
    def _velocity(self) -> complex:
        return complex(*self._pawn.mover.own_velocity)

    @property
    def _top_speed(self) -> float:
        speeds = speeds_of(self._pawn.tuning)
        return max(speeds[GAITS[self._travel.gait - 1]], self._sized(0.01))

    @property
    def _braking(self) -> float:
        return timing.BRAKING_SHARE * natural.acceleration_for(self._top_speed, self._sized(1.0))

    def _report_lateness(self, tick: float, about: str) -> str:
        """The forecast at the start gives way to the frame on which it did arrive."""
        if (deadline := self._travel.deadline) is None:
            return ""
        late, message = (tick - deadline.tick) / deadline.ticks_per_frame, ""
        if late > _LATE_FRAMES:
            message = (
                f'"{self._pawn.name}" cannot be at {self._travel.place.label} by frame '
                f"{deadline.frame}. The earliest is {about}frame "
                f"{deadline.frame + math.ceil(late - 1e-6)}. Choose that, or a faster gait."
            )
        self._schedule.report(message, self._forecast)
        return message

    def _report_block(self) -> None:
        if not self._is_stroll:
            place, pawn = self._travel.place, self._pawn
            what = "to the end of" if self._curve else "to"
            distance = math.dist(pawn.position, self._on_ground(place))
            self._schedule.report(
                f'"{pawn.name}" found no way {what} {place.label}, and stopped {distance:.2f} '
                "units from it. Move it, or clear the way.",
                self._forecast,
            )


def on_ground(point: Vec3, pawn: Pawn) -> Vec3:
    """A mark may hover over the ground, or be under it."""
    x, y, z = point
    rises = (pawn.tuning.step_height, pawn.tuning.height, 100.0 * pawn.tuning.height)
    levels = (pawn.world.ground_below((x, y, z + rise)) for rise in rises)
    return x, y, next((each for each in levels if each is not None), z)


def _heading(way: complex) -> float:
    return heading_of((way.real, way.imag))
