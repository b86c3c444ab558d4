"""What moving bodies do to a capsule: carry it, rotate it, push it and crush it."""

import math

from ...maths.vectors import ZERO, Vec3
from ..collision import KinematicBody, Mask, World
from ..collision.body import BodyTransform
from .capsule import Capsule
from .motions import depenetrate, push
from .start import is_buried

_MAX_SWEEP_RADII = 200  # a body that jumps further in one tick has teleported


def _between(start: Vec3, end: Vec3) -> Vec3:
    return end[0] - start[0], end[1] - start[1], end[2] - start[2]


class MovingBodyResponse:
    """Compares each body's transform with the one it saw a tick ago."""

    def __init__(self, world: World) -> None:
        self.carried = self.velocity = ZERO  # both are those of the ground underfoot
        self.yaw = 0.0
        self.crushing: list[KinematicBody] = []
        self._overrun: list[KinematicBody] = []
        self._world = world
        self._seen = {body: body.pose for body in world.bodies}

    def respond(
        self, capsule: Capsule, start: Vec3, ground: KinematicBody | None, reach: float, dt: float
    ) -> tuple[Vec3, bool]:
        """Returns the new position and whether any body is near, and puts those in the query."""
        near = [
            body
            for body in self._world.bodies
            if math.dist(start, body.centre) <= body.radius + body.last_travel + reach
            and body.is_solid
            and Mask.CHARACTER in body.mask
        ]
        seen, self._seen = self._seen, {body: body.pose for body in self._world.bodies}
        last, self.velocity, self.yaw = self.velocity, ZERO, 0.0
        if not near:
            self.carried, self.crushing = ZERO, []
            capsule.query.set_bodies(())
            return start, False
        earlier = ((body, seen.get(body, body.first_transform)) for body in near)
        moved = {body: before for body, before in earlier if before is not body.pose}
        self._overrun, position = [], start
        near_solid = [body for body in near if body not in self.crushing]
        if ground is not None and ground in moved:
            shift = self._carry(capsule, position, ground, moved.pop(ground), last, dt)
            capsule.query.set_bodies(body for body in near_solid if body not in (ground, *moved))
            position = push(capsule, position, shift).position
        self.carried = _between(start, position)
        for body, before in moved.items():
            if before.teleports == body.pose.teleports and body in near_solid:
                still = [other for other in near_solid if other not in moved]
                position = self._push_aside(capsule, position, body, before, still)
        teleported = [body for body in moved if moved[body].teleports != body.pose.teleports]
        return self._resolve_overlaps(capsule, position, near, teleported), True

    def _carry(
        self,
        capsule: Capsule,
        position: Vec3,
        body: KinematicBody,
        before: BodyTransform,
        last: Vec3,
        dt: float,
    ) -> Vec3:
        # The bottom sphere's centre keeps its distance from a platform however that tilts.
        centre = (position[0], position[1], position[2] + capsule.radius)
        shift = _between(centre, body.pose.follow(before, centre))
        length = math.hypot(*shift)
        if length > _MAX_SWEEP_RADII * capsule.radius:
            return ZERO
        if before.teleports == body.pose.teleports:
            self.velocity = (shift[0] / dt, shift[1] / dt, shift[2] / dt)
        elif length <= 4 * math.hypot(*last) * dt + capsule.slop:
            self.velocity = last  # a cycle that closes: its wrap is one more ordinary step
        else:
            return ZERO
        self.yaw = body.pose.yaw_since(before)
        return shift

    def _push_aside(
        self,
        capsule: Capsule,
        position: Vec3,
        body: KinematicBody,
        before: BodyTransform,
        still: list[KinematicBody],
    ) -> Vec3:
        """Sweeps the capsule as the body sees it move, so that no speed passes through it."""
        x, y, z = position
        half = capsule.height / 2
        ax, ay, az = body.pose.follow(before, (x, y, z + half))
        along = (ax, ay, az - half)
        distance = math.dist(along, position)
        if not capsule.radius / 4 < distance <= _MAX_SWEEP_RADII * capsule.radius:
            return position  # a shallow overlap is undone with all the others
        alone = capsule.with_query(capsule.query.only(body))
        clear = depenetrate(alone, along)
        if clear is None:
            return position
        back = push(alone, clear.position, _between(clear.position, position))
        capsule.query.set_bodies(still)
        end = push(capsule, position, _between(position, back.position)).position
        if math.dist(end, back.position) > capsule.radius:
            self._overrun.append(body)  # too fast to be caught overlapping
        return end

    def _resolve_overlaps(
        self,
        capsule: Capsule,
        position: Vec3,
        near: list[KinematicBody],
        teleported: list[KinematicBody],
    ) -> Vec3:
        """Undoes overlaps. A body that leaves no room is crushing, and is not solid meanwhile."""
        query = capsule.query
        self.crushing = self._overrun + [
            body
            for body in dict.fromkeys(self.crushing + teleported)
            if body in near and is_buried(query.only(body), position, capsule.height)
        ]
        solid = [body for body in near if body not in self.crushing]
        query.set_bodies(solid)
        if clear := depenetrate(capsule, position):
            return clear.position
        self.crushing += [e for e in solid if capsule.with_query(query.only(e)).overlap(*position)]
        query.set_bodies(body for body in solid if body not in self.crushing)
        return position
