"""Steers a character to a goal along a route, and plans again when it gets stuck."""

import math
from itertools import pairwise
from typing import Literal, NamedTuple

from ...maths.vectors import Vec3, clamp, direction_of, dot, flat, heading_of, lerp3, limited
from ...physics.navigation import Route, Search, Waypoint
from ...physics.navigation.leaps import DROP_SPEED
from ...physics.navigation.route import ANY_LEAP, LeapLimits
from ...tick import TICK
from .. import natural
from ..intent import Intent
from ..pace import speed_at
from ..states.air import GATHER_SECONDS
from .controller import ControlContext

Status = Literal["searching", "following", "arrived", "blocked"]

ARRIVAL_RADII = 0.5
STUCK_SECONDS = 1.0
"""With no progress for this long it plans again: twice as before, and then round the place."""
MAX_RETRIES = 5
RETRY_SECONDS = 3.0
"""Once blocked, it looks for a way again this often, since doors open and hazards move."""
_LOOK_AHEAD_RADII = 1.5
_LOOK_AHEAD_SECONDS = 0.12
_GOAL_DRIFT_FRACTION = 0.2
"""A goal is planned for again when it has moved by this much of the way that is left."""
_BRAKING = 2.5
"""What either style can be relied on to manage, for a character 1.8 m tall."""


class _Snag(NamedTuple):
    """A place where the character got stuck, as a hazard for later searches."""

    point: Vec3

    def is_within(self, distance: float, x: float, y: float, low: float, high: float) -> bool:
        return math.dist(self.point, (x, y, clamp(self.point[2], low, high))) <= distance


class RouteFollower:
    """Call `steer` once a tick. It does not slow for the goal: `distance_left` is for that."""

    def __init__(
        self, context: ControlContext, limits: LeapLimits = ANY_LEAP, room: float = 0.0
    ) -> None:
        self._room = room
        self._pawn, self._navigators, self._limits = context.pawn, context.navigators, limits
        self.status: Status = "arrived"
        self.route: Route | None = None
        self.is_leaping = False
        """A jump or a drop needs its own speed, so the latest intent must be used as it is."""
        self._goal: Vec3 | None = None
        self._planned_goal: Vec3 | None = None
        self._search: Search[Route] | None = None
        self._points: list[Waypoint] = []
        self._beyond: list[float] = []  # the route's length after each waypoint
        self._index = 0  # of the waypoint ahead
        self._snags: list[_Snag] = []
        self._retries, self._stuck_at = 0, context.start
        self._least_left, self._idle_time = math.inf, 0.0
        self._has_left_ground = self._has_pressed = False

    def go_to(self, goal: Vec3) -> None:
        old, self._goal = self._planned_goal, goal
        if old is None:
            self._plan()
        elif goal != old and not self.is_leaping:
            drift, radius = math.dist(goal, old), self._pawn.radius
            far = max(_GOAL_DRIFT_FRACTION * math.dist(self._pawn.position, goal), radius / 2)
            # A search is left to finish unless its goal is quite stale, or none ever would.
            if drift > (4 * far + 4 * radius if self._search else far):
                self._snags, self._retries = [], 0
                self._plan()
            elif self.status == "arrived" and self._search is None and drift > radius / 10:
                self._plan()

    def go_straight_on(self) -> None:
        """To the next waypoint from where it is now, and not back to the line that leads there."""
        if self._index == 1 and len(self._points) > 1 and not self.is_leaping:
            self._points = [Waypoint(self._pawn.position), *self._points[1:]]

    def stop(self) -> None:
        """Forgets the goal and the route."""
        self._goal = self._planned_goal = self._search = self.route = None
        self._points, self._snags, self._retries = [], [], 0
        self.status, self.is_leaping = "arrived", False

    @property
    def distance_left(self) -> float:
        """Along the route, or straight to the goal while there is none."""
        here = self._pawn.position
        if not self._points:
            return math.dist(here, self._goal) if self._goal else 0.0
        ahead = self._points[self._index].position
        return abs(flat(ahead) - flat(here)) + self._beyond[self._index]

    @property
    def ahead(self) -> list[Waypoint]:
        return self._points[self._index :]

    @property
    def is_on_last_stretch(self) -> bool:
        """Only a straight walk is left of a route that gets to the goal."""
        is_complete = self.route is not None and self.route.is_complete
        return is_complete and [each.move for each in self.ahead] == ["walk"]

    @property
    def how_near(self) -> float:
        """How far from the goal it is, or will be at the end of its route."""
        is_under_way = self._points and self.status == "following"
        end = self._points[-1].position if is_under_way else self._pawn.position
        return math.dist(end, self._goal) if self._goal else 0.0

    def steer(self) -> Intent:
        pawn = self._pawn
        if pawn.was_teleported and self._points:
            self._points, self.is_leaping = [], False
            self._plan()
        if self._search and not self.is_leaping and self._navigators.advance(self._search):
            self._adopt(self._search.result)
        if self.status == "following":
            self._pass_waypoints()
        if self.status == "following":
            self._watch_progress()
        elif self.status == "blocked" and self._search is None:
            self._idle_time += TICK
            if self._idle_time > RETRY_SECONDS:
                self._snags, self._retries = [], 0
                self._plan()
                self.status = "blocked"
        if self.status != "following":
            self.is_leaping = False
            return Intent(aim_heading=pawn.heading)
        return self._follow()

    def _plan(self) -> None:
        """It keeps to the route that it has until the new one is found."""
        if self._goal is not None:
            navigator = self._navigators.of(self._pawn.tuning)
            start, self._planned_goal = self._pawn.position, self._goal
            self._search = navigator.search(
                start, self._goal, self._snags, self._limits, self._room
            )
            if self.status != "following" or not self._points:
                self.status, self._points = "searching", []

    def _adopt(self, route: Route) -> None:
        self.route, self._search, self._points = route, None, route.waypoints
        self._beyond = [0.0]
        for a, b in pairwise(reversed(route.waypoints)):
            self._beyond.append(self._beyond[-1] + abs(flat(a.position) - flat(b.position)))
        self._beyond.reverse()
        self.status = "following"
        self._go_on(min(1, len(self._points) - 1))

    def _go_on(self, index: int) -> None:
        self._index, self._least_left, self._idle_time = index, math.inf, 0.0
        self._has_left_ground = self._has_pressed = False

    def _move_at(self, index: int) -> str:
        return self._points[index].move if index < len(self._points) else ""

    def _pass_waypoints(self) -> None:
        pawn, points = self._pawn, self._points
        self._has_left_ground = self._has_left_ground or not pawn.mover.grounded
        while pawn.mover.grounded:
            index, radius = self._index, pawn.radius
            (end, move), start = points[index], points[max(index - 1, 0)].position
            offset, way = flat(end) - flat(pawn.position), flat(end) - flat(start)
            if abs(end[2] - pawn.position[2]) > max(pawn.tuning.step_height, radius) + abs(offset):
                return
            has_landed = move in ("jump", "drop") and self._has_left_ground
            is_past = dot(offset, way) <= 0.0
            if index == len(points) - 1:
                if abs(offset) < ARRIVAL_RADII * radius or (is_past and abs(offset) < radius):
                    is_complete = self.route is not None and self.route.is_complete
                    ended: Status = "arrived" if is_complete else "blocked"
                    self.status, self._idle_time = "searching" if self._search else ended, 0.0
                return
            if self._move_at(index + 1) == "jump":
                is_reached = dot(offset, direction_of(way)) <= self._take_off_lead()
            elif self._move_at(index + 2) == "jump" or self._move_at(index + 1) == "drop":
                is_reached = abs(offset) < radius / 2
            elif self._is_near_snag:
                is_reached = abs(offset) < radius / 4 or (is_past and abs(offset) < radius)
            else:
                onward = flat(points[index + 1].position) - flat(end)
                # The corner is passed on crossing the line that halves it.
                is_past = is_past or dot(offset, direction_of(way) + direction_of(onward)) < 0.0
                is_reached = abs(offset) < radius / 2 or (is_past and abs(offset) < 4 * radius)
            if not (is_reached or (has_landed and is_past)):
                return
            self._go_on(index + 1)

    def _take_off_lead(self) -> float:
        pawn = self._pawn
        return math.hypot(*pawn.mover.own_velocity) * (TICK / 2 + GATHER_SECONDS * pawn.is_natural)

    @property
    def _is_near_snag(self) -> bool:
        """There it walks, and cuts no corner."""
        pawn = self._pawn
        return self._retries > 0 and math.dist(pawn.position, self._stuck_at) < pawn.tuning.height

    def _watch_progress(self) -> None:
        pawn, left = self._pawn, self.distance_left
        if left < self._least_left - pawn.radius / 4:
            self._least_left, self._idle_time = left, 0.0
        if any(pawn.wish) and pawn.mover.grounded:  # the caller may hold it back on purpose
            # Turning round gains nothing for a while, and is no reason to give up.
            is_free = math.hypot(*pawn.mover.own_velocity) >= 0.7 * math.hypot(*pawn.momentum)
            self._idle_time += TICK / 4 if is_free else TICK
        if self._idle_time < STUCK_SECONDS and not self._has_hazard_come():
            return
        self._retries = self._retries + 1 if self._is_near_snag else 1
        self._stuck_at = pawn.position
        if self._retries > 2:
            way = direction_of(flat(self._points[self._index].position) - flat(pawn.position))
            ahead = flat(pawn.position) + way * 2 * pawn.radius
            self._snags.append(_Snag((ahead.real, ahead.imag, pawn.position[2] + pawn.height / 2)))
        self._points, self._idle_time = [], 0.0
        if self._retries > MAX_RETRIES:
            self.status, self._search = "blocked", None
        else:
            self._plan()

    def _has_hazard_come(self) -> bool:
        """Whether one has moved on to the route just ahead."""
        pawn, (end, move) = self._pawn, self._points[self._index]
        if not self._navigators.hazards or move in ("jump", "drop"):
            return False
        navigator = self._navigators.of(pawn.tuning)
        reach = 2 * pawn.radius + 1.5 * natural.stopping_distance(pawn)
        ahead = lerp3(pawn.position, end, reach / max(math.dist(pawn.position, end), reach))
        is_leaving = navigator.is_hazardous(pawn.position)
        return not is_leaving and navigator.is_hazardous(ahead, has_margin=False)

    def _follow(self) -> Intent:
        pawn, index = self._pawn, self._index
        here, velocity = flat(pawn.position), complex(*pawn.mover.own_velocity)
        move = self._move_at(index)
        self.is_leaping = move in ("jump", "drop") or self._move_at(index + 1) == "jump"
        if self.is_leaping:
            return self._leap(here, velocity)
        reach = _LOOK_AHEAD_RADII * pawn.radius + _LOOK_AHEAD_SECONDS * abs(velocity)
        way = direction_of(self._point_ahead(here, reach) - here)
        if pawn.is_natural:  # its velocity follows slowly, so the drift is steered against
            drift = velocity - way * dot(velocity, way)
            way = direction_of(way - limited(1.5 * drift / max(abs(velocity), 1e-6), 0.8))
        held = set()
        is_low_ahead = self._move_at(index + 1) == "crouch" and (
            self.distance_left - self._beyond[index] < reach + natural.stopping_distance(pawn)
        )
        if move == "crouch" or is_low_ahead:
            held.add("crouch")
        if self._is_near_snag or abs(velocity) > self._safe_speed():
            held.add("walk")
        return Intent((way.real, way.imag), heading_of((way.real, way.imag)), frozenset(held))

    def _point_ahead(self, here: complex, reach: float) -> complex:
        """A point of the route that is `reach` further on. Steering at it rounds the corners."""
        points, index = self._points, self._index
        start, end = flat(points[max(index - 1, 0)].position), flat(points[index].position)
        way = direction_of(end - start)
        if self._is_near_snag:
            return end
        reach -= clamp(dot(end - here, way), 0.0, abs(end - start))
        if reach <= 0.0:
            return end + way * reach
        if self._move_at(index + 1) not in ("walk", "crouch") or self._move_at(index + 2) == "jump":
            return end
        # A corner is cut by less than the margin that the route keeps.
        onward = flat(points[index + 1].position) - end
        # Short stretches mean that there is little room.
        room = min(abs(onward), abs(end - start)) / 4
        return end + limited(onward, min(reach, room, _LOOK_AHEAD_RADII * self._pawn.radius))

    def _safe_speed(self) -> float:
        """The fastest from which the corners and leaps ahead can be taken."""
        pawn, points, left = self._pawn, self._points, self.distance_left
        size, walk = pawn.tuning.size, 1.05 * pawn.tuning.walk_speed
        braking, safe = 2 * _BRAKING * size * (1 if pawn.is_natural else 4), math.inf
        for index in range(max(self._index, 1), min(self._index + 6, len(points) - 1)):
            a, b, c = (flat(each.position) for each in points[index - 1 : index + 2])
            turn = abs(direction_of(c - b) - direction_of(b - a))
            speed = math.sqrt(braking * pawn.radius * 2) / max(turn, 1e-3)
            if self._move_at(index + 1) == "drop" or self._move_at(index + 2) == "jump":
                speed = 0.0
            room = max(left - self._beyond[index], 0.0)
            safe = min(safe, math.sqrt(max(speed, walk) ** 2 + braking * room))
        return safe

    def _leap(self, here: complex, velocity: complex) -> Intent:
        pawn, points, index = self._pawn, self._points, self._index
        tuning, move = pawn.tuning, self._move_at(index)
        last = index if move in ("jump", "drop") else index + 1
        start, end = points[last - 1].position, points[last].position
        agent, way = self._navigators.of(tuning).agent, direction_of(flat(end) - flat(start))
        if move == "drop":
            speed = min(DROP_SPEED * tuning.size, tuning.walk_speed)
        else:
            speed = agent.speed_to_jump(start, end)
        if self._has_left_ground and last == index:
            wanted = direction_of(flat(end) - here) * speed
            if move == "jump" and not pawn.mover.grounded:
                up, above = pawn.mover.velocity[2], pawn.position[2] - end[2]
                time = (up + math.sqrt(max(up * up + 2 * agent.gravity * above, 0))) / agent.gravity
                wanted = (flat(end) - here) / max(time, 0.2)
                wanted += 4.0 * (wanted - velocity)  # steering is weak in the air
        else:
            along = dot(here - flat(start), way) + 3 * pawn.radius
            wanted = direction_of(flat(start) + way * along - here) * speed
        pressed = frozenset({"jump"} if move == "jump" and not self._has_pressed else ())
        self._has_pressed = True
        push = direction_of(wanted) * self._push_for(abs(wanted))
        held = frozenset({"sprint"} if tuning.walk_by_default else ())
        return Intent((push.real, push.imag), heading_of((way.real, way.imag)), held, pressed)

    def _push_for(self, speed: float) -> float:
        """The length of move that gives a speed, where a full one runs."""
        walk, run = (speed_at(level, self._pawn.tuning) for level in (1.0, 2.0))
        if speed <= walk or run <= walk:
            return min(speed / walk, 1.0) / 2 if walk else 1.0
        return min(1.0 + (speed - walk) / (run - walk), 2.0) / 2
