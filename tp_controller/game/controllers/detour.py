"""An opponent's way to a goal: straight while that is clear, and otherwise along a route."""

import math
from collections.abc import Set
from typing import NamedTuple

from ...maths.vectors import Vec2, Vec3, heading_of, lerp3
from ...physics.collision import Mask
from ...physics.navigation.route import LeapLimits
from ...tick import TICK
from .. import natural
from ..pawn import Pawn
from .controller import ControlContext
from .route_follower import RouteFollower

MAX_DROP_HEIGHTS = 1.0
"""An opponent does not walk off a drop that is deeper than this many times its height."""
_HELD_UP_SECONDS = 0.25
_HAZARD_SPACING_RADII = 3.0
_HAZARD_LOOKS = 3


class Way(NamedTuple):
    heading: float
    distance: float
    held: Set[str] = frozenset()
    is_routed: bool = False


class Detour:
    def __init__(self, context: ControlContext) -> None:
        self._pawn, self._navigators = context.pawn, context.navigators
        self._follower = RouteFollower(context, LeapLimits(False, MAX_DROP_HEIGHTS))
        self._is_on = self._was_asked = False
        self._held_up = 0.0

    @property
    def is_searching(self) -> bool:
        return self._follower.status == "searching"

    def end_tick(self) -> None:
        """A route that was not followed on this tick is forgotten."""
        if self._is_on and not self._was_asked:
            self._end()
        self._was_asked = False

    def towards(self, goal: Vec3) -> Way | None:
        """None if there is no safe way to go for now."""
        me, follower, self._was_asked = self._pawn, self._follower, True
        offset = (goal[0] - me.position[0], goal[1] - me.position[1])
        has_ground, hazard = _has_ground_ahead(me, offset), self._hazard_ahead(goal)
        is_clear = has_ground and hazard is None and self._is_open(goal)
        # From a moving platform, a route would start on the ground far below.
        if me.mover.ground_body or (self._is_on and is_clear and follower.is_on_last_stretch):
            self._end()
        elif self._is_on or not is_clear:
            self._is_on = True
            follower.go_to(goal)
            intent, route = follower.steer(), follower.route
            if follower.status == "following" and route is not None and route.is_complete:
                held = {"walk"} if follower.is_leaping else intent.held
                return Way(heading_of(intent.move), follower.distance_left, held, True)
        if not has_ground or hazard == 0:
            return None
        return Way(heading_of(offset), math.dist(me.position, goal))

    def _end(self) -> None:
        self._is_on, self._held_up = False, 0.0
        self._follower.stop()

    def _is_open(self, goal: Vec3) -> bool:
        """What a ray at the chest passes over, such as a fence, is noticed by being held up."""
        me, lift = self._pawn, 0.7 * self._pawn.height
        is_slowed = math.hypot(*me.mover.own_velocity) < 0.6 * math.hypot(*me.momentum)
        is_held_up = is_slowed and len(me.mover.contacts) > 1
        self._held_up = self._held_up + TICK if is_held_up else 0.0
        (x, y, z), (gx, gy, gz) = me.position, goal
        is_above_or_below = abs(gz - z) > max(me.tuning.height, math.hypot(gx - x, gy - y))
        return (
            self._held_up < _HELD_UP_SECONDS
            and not is_above_or_below
            and me.world.is_clear((x, y, z + lift), (gx, gy, gz + lift), Mask.CHARACTER)
        )

    def _hazard_ahead(self, goal: Vec3) -> int | None:
        """Which of a few looks along the straight way meets one. At the first it must stop."""
        me = self._pawn
        if not self._navigators.hazards:
            return None
        navigator, distance = self._navigators.of(me.tuning), math.dist(me.position, goal)
        spacing = _HAZARD_SPACING_RADII * me.radius
        stopping = me.radius + 2 * natural.stopping_distance(me)
        braking_looks = math.ceil(stopping / spacing)
        for look in range(1 - braking_looks, _HAZARD_LOOKS):
            ahead = min(stopping + look * spacing, distance)
            if distance and navigator.is_hazardous(lerp3(me.position, goal, ahead / distance)):
                return max(look, 0)
        return None


def _has_ground_ahead(me: Pawn, offset: Vec2) -> bool:
    """The natural style takes long to stop, so it looks all along the way that it would need."""
    (x, y, z), height, length = me.position, me.tuning.height, max(math.hypot(*offset), 1e-9)
    needed = min(1.5 * natural.stopping_distance(me), length) if me.is_natural else 0.0
    for look in range(1 + math.ceil(needed / (height / 2))) if me.mover.grounded else ():
        scale = height * 0.5 * (look + 1) / length
        if look and scale > 1.0:
            break
        ahead = (x + offset[0] * scale, y + offset[1] * scale, z + me.height * 0.6)
        ground = me.world.ground_below(ahead)
        if ground is None or z - ground >= MAX_DROP_HEIGHTS * height:
            return False
        z = ground
    return True
