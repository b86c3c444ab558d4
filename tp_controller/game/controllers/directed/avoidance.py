"""Keeps a directed character clear of the others.

In the open it picks, a few times a second, the velocity that costs least in detour and in time to
collision. Where two cannot pass, the one who set off later backs away, and passes its rank on to
any who stand behind it.
"""

import cmath
import math
import zlib

from ....maths.vectors import direction_of, dot, flat
from ....physics.collision import Mask
from ....tick import TICK
from ...crowd import are_level
from ...intent import Course
from ...pawn import Bystander, Pawn
from ..controller import ControlContext

_DECISION_TICKS = 8
_HORIZON_SECONDS = 2.5
_COLLISION_COST = 1.2
_CHANGE_COST, _LEFT_COST = 0.15, 0.06
"""Keeping to a choice, and to the right, stops two from mirroring each other."""
_MAX_NEIGHBOURS = 5
_MARGIN, _PROBE_LENGTH, _GIVE_WAY_LENGTH = 0.15, 0.7, 1.5
"""For a character 1.8 m tall."""
_HELD_UP_SECONDS, _INSIST_SECONDS, _LINGER_SECONDS = 0.5, 1.5, 0.6
_DETOUR_SECONDS = 1.0
_LEDGE_RADII = 1.5
"""It cannot stop within less than this."""
_CHOICES = [
    cmath.rect(share, math.radians(side * degrees))
    for share, turns in ((1.0, (12, 25, 40, 60)), (0.55, (25, 55, 85)))
    for degrees in turns
    for side in (-1, 1)
] + [1.0, 0.6, 0.3]
_ESCAPES = [cmath.rect(1.0, math.tau * step / 12) for step in range(12)]

_Other = Pawn | Bystander


class Avoidance:
    def __init__(self, context: ControlContext, tick: float) -> None:
        """`tick` is when it set off."""
        pawn = self._pawn = context.pawn
        self.course: Course | None = None
        self.is_queueing = False
        """Those who hold it up are on their way too."""
        self._rank = (tick, pawn.name)
        # The characters decide on different ticks, which spreads the cost.
        self._ticks = zlib.crc32(pawn.name.encode(errors="replace"))
        self._choice: complex = 1.0
        self._bearing, self._detouring = 0j, 0.0
        self._near: list[_Other] = []
        self._stalled = self._insisting = self._lingering = 0.0
        self._escape: Course | None = None
        self._was_held_up = False

    @property
    def is_held_up(self) -> bool:
        return self._insisting > 0.0

    @property
    def is_detouring(self) -> bool:
        """It has just swerved, and steering straight back to its line would undo that."""
        return self._detouring > 0.0

    def take_hold_up(self) -> bool:
        """Whether others have held it up since the last call."""
        was_held_up, self._was_held_up = self._was_held_up, False
        return was_held_up

    def watch(self, wanted: complex, length_left: float) -> None:
        """Notices being held up. `adjusted` does this too."""
        pawn, way = self._pawn, direction_of(wanted)
        self._count_tick()
        is_slow = dot(_velocity_of(pawn), way) < 0.3 * abs(wanted)
        ahead = [each for each in self._near if is_slow and self._is_in_front(each, way)]
        self._stalled = self._stalled + TICK if ahead else 0.0
        self._insisting -= TICK
        if self._stalled > _HELD_UP_SECONDS:
            self._insisting, self._was_held_up = _INSIST_SECONDS, True
            self.is_queueing = any(map(_course_of, ahead))
        self.is_queueing &= self.is_held_up
        self.course = Course(way, self._rank, self.is_held_up, length_left) if wanted else None

    def adjusted(self, wanted: complex, length_left: float) -> complex:
        self.watch(wanted, length_left)
        if wanted and self._ticks % _DECISION_TICKS == 0:
            self._choice = self._choose(wanted, length_left)
            self._bearing = direction_of(wanted)
        self._detouring = _DETOUR_SECONDS if self._choice.imag else self._detouring - TICK
        return self._choice * (self._bearing * abs(wanted) if self._choice.imag else wanted)

    def give_way(self, is_idle: bool = False) -> complex | None:
        """The velocity with which to let another by, or None if there is no need."""
        rank = (math.inf, "") if is_idle else self._rank
        if is_idle or self._escape is not None:
            self._count_tick()
        if self._ticks % _DECISION_TICKS == 0:
            claims = [
                (course, each)
                for each in self._near
                if (course := _course_of(each))
                and course.is_held_up
                and course.direction
                and course.rank < rank
                if self._is_in_way_of(each, course)
                # It does not give up its place to one who wants to stand there.
                if not is_idle
                or course.length > abs(self._offset_to(each)) + self._clearance_from(each) / 2
            ]
            if claims:
                course, other = min(claims, key=lambda claim: claim[0].rank)
                inherited = (course.rank[0], course.rank[1] + " ")
                self._escape = Course(self._way_out(other, course), inherited, True)
                self._lingering, self._was_held_up = _LINGER_SECONDS, True
            elif self._escape is not None:
                self._escape = self._escape._replace(is_held_up=False)
        self._lingering -= TICK
        if self._lingering <= 0.0 or self._escape is None:
            self._escape = None
            return None
        self.course, self._stalled, self._insisting = self._escape, 0.0, 0.0
        speed = 0.8 * self._pawn.tuning.walk_speed
        return self._escape.direction * speed if self._escape.is_held_up else 0j

    def _count_tick(self) -> None:
        self._ticks += 1
        if self._ticks % _DECISION_TICKS == 0:
            pawn = self._pawn
            others = [each for each in pawn.neighbours if each.is_alive and are_level(pawn, each)]
            others.sort(key=lambda each: math.dist(each.position, pawn.position))
            self._near = others[: 2 * _MAX_NEIGHBOURS]

    def _offset_to(self, other: _Other) -> complex:
        return flat(other.position) - flat(self._pawn.position)

    def _clearance_from(self, other: _Other) -> float:
        return self._pawn.radius + other.radius + _MARGIN * self._pawn.tuning.size

    def _is_in_front(self, other: _Other, way: complex) -> bool:
        local, clear = self._offset_to(other) / way, self._clearance_from(other)
        return 0.0 < local.real < 1.6 * clear and abs(local.imag) < clear

    def _is_in_way_of(self, other: _Other, course: Course) -> bool:
        local, clear = -self._offset_to(other) / course.direction, self._clearance_from(other)
        length = _GIVE_WAY_LENGTH * self._pawn.tuning.size
        is_leading = (
            self._escape is None
            and self.course is not None
            and dot(self.course.direction, course.direction) > 0.7
            and local.real > abs(local.imag)
        )
        return 0.0 < local.real < length and abs(local.imag) < clear and not is_leading

    def _way_out(self, other: _Other, course: Course) -> complex:
        """Aside if there is room, and else back, but never off a ledge."""
        away, ahead = direction_of(-self._offset_to(other)), course.direction
        side = ahead * (1j if (away / ahead).imag > 0.0 else -1j)
        best = side + 0.6 * away + (0.5 * self._escape.direction if self._escape else 0.0)
        ways = sorted((ahead * each for each in _ESCAPES), key=lambda way: -dot(way, best))
        back = away if self._has_ground(away * _LEDGE_RADII * self._pawn.radius) else 0j
        return next((e for e in ways if dot(e, away) > -0.1 and self._has_room(e)), back)

    def _choose(self, wanted: complex, length_left: float) -> complex:
        """A factor that turns and shortens `wanted`."""
        horizon = min(_HORIZON_SECONDS, length_left / abs(wanted))
        threats = []
        for other in self._near:
            offset, velocity = self._offset_to(other), _velocity_of(other)
            clear, course = self._clearance_from(other), _course_of(other)
            is_yielding = self.is_held_up and course is not None and course.rank > self._rank
            is_far = abs(offset) > clear + horizon * (abs(wanted) + abs(velocity))
            if not (is_far or is_yielding) and dot(offset, wanted) > 0.0:
                threats.append((offset, velocity, min(clear, 0.98 * abs(offset))))

        def danger(factor: complex) -> float:
            own = wanted * factor
            times = (_time_to_touch(o, own - v, c) for o, v, c in threats[:_MAX_NEIGHBOURS])
            soonest = min(times, default=math.inf)
            return max(1.0 / (soonest + 0.25) - 1.0 / (horizon + 0.25), 0.0)

        def cost(factor: complex) -> float:
            habit = _CHANGE_COST * abs(factor - self._choice) + _LEFT_COST * (factor.imag > 0.0)
            return abs(factor - 1.0) + habit + _COLLISION_COST * danger(factor)

        if not danger(1.0):
            return 1.0
        way, choices = direction_of(wanted), sorted(_CHOICES, key=cost)
        return next(e for e in choices if not e.imag or self._has_room(way * direction_of(e)))

    def _has_room(self, way: complex) -> bool:
        """Whether a step that way meets no wall and no drop."""
        pawn = self._pawn
        (x, y, z), tuning = pawn.position, pawn.tuning
        step, radius = way * _PROBE_LENGTH * tuning.size, 0.85 * pawn.radius
        level = z + max(pawn.height / 2, tuning.step_height + radius)
        end = (x + step.real, y + step.imag, level)
        if pawn.world.sweep((x, y, level), end, radius, Mask.CHARACTER) < 0.99 * abs(step):
            return False
        return self._has_ground(step) and self._has_ground(step / 2)

    def _has_ground(self, offset: complex) -> bool:
        pawn = self._pawn
        (x, y, z), step_height = pawn.position, pawn.tuning.step_height
        level = z + max(pawn.height / 2, step_height + pawn.radius)
        ground = pawn.world.ground_below((x + offset.real, y + offset.imag, level))
        return ground is not None and z - ground < 2.0 * step_height


def _velocity_of(other: _Other) -> complex:
    return complex(*other.mover.own_velocity) if isinstance(other, Pawn) else other.velocity


def _course_of(other: _Other) -> Course | None:
    return other.intent.course if isinstance(other, Pawn) else None


def _time_to_touch(offset: complex, closing: complex, distance: float) -> float:
    approach, speed_squared = dot(offset, closing), dot(closing, closing)
    discriminant = approach**2 - speed_squared * (dot(offset, offset) - distance**2)
    if approach <= 0.0 or discriminant <= 0.0:
        return math.inf
    return (approach - math.sqrt(discriminant)) / speed_squared
