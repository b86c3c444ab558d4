"""What moving bodies do to a capsule: carry it, turn it, push it and crush it."""

import math

from ...maths.vectors import ZERO, Vec3
from ..collision import KinematicBody, Mask, World
from ..collision.body import BodyTransform
from .capsule import Capsule
from .motions import free, push
from .placing import is_buried

_LONGEST_SWEEP = 200  # radii in one tick; a body that jumps further has teleported


def _between(start: Vec3, end: Vec3) -> Vec3:
    return end[0] - start[0], end[1] - start[1], end[2] - start[2]


class Rider:
    """Compares each body's pose with the one it saw a tick ago."""

    def __init__(self, world: World) -> None:
        self.carried = ZERO
        self.turned = 0.0
        self.velocity = ZERO  # of the ground underfoot
        self.crushing: list[KinematicBody] = []
        self._overrun: list[KinematicBody] = []
        self._world = world
        self._seen: dict[KinematicBody, BodyTransform] = {}

    def reset(self) -> None:
        self.carried = self.velocity = ZERO
        self.turned = 0.0
        self.crushing = []
        self._seen = {body: body.pose for body in self._world.bodies}

    def ride(
        self, capsule: Capsule, start: Vec3, ground: KinematicBody | None, reach: float, dt: float
    ) -> tuple[Vec3, bool]:
        """Returns the new position and whether any body is near, and puts those in the view."""
        world, view = self._world, capsule.view
        moved = {}
        near = []
        for body in world.bodies:
            pose = body.pose
            before = self._seen.get(body, body.first_pose)
            is_near = math.dist(start, body.centre) <= body.reach + body.swept + reach
            if is_near and body.solid and Mask.CHARACTER in body.mask:
                near.append(body)
                if before is not pose:
                    moved[body] = before
        self._seen = {body: body.pose for body in world.bodies}
        self._overrun = []
        position = start
        last, self.velocity, self.turned = self.velocity, ZERO, 0.0
        near_solid = [body for body in near if body not in self.crushing]
        if ground is not None and ground in moved:
            shift = self._carry(capsule, position, ground, moved.pop(ground), last, dt)
            view.obstacles = [
                *world.fixtures,
                *(b for b in near_solid if b not in (ground, *moved)),
            ]
            position = push(capsule, position, shift).position
        self.carried = _between(start, position)
        for body, before in moved.items():
            if before.teleports == body.pose.teleports and body in near_solid:
                still = [other for other in near_solid if other not in moved]
                position = self._shove(capsule, position, body, before, still)
        jumped = [body for body in moved if moved[body].teleports != body.pose.teleports]
        position = self._release(capsule, position, near, jumped)
        return position, bool(near)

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
        if length > _LONGEST_SWEEP * capsule.radius:
            return ZERO
        if before.teleports == body.pose.teleports:
            self.velocity = (shift[0] / dt, shift[1] / dt, shift[2] / dt)
        elif length <= 4 * math.hypot(*last) * dt + capsule.slack:
            self.velocity = last  # a cycle that closes: its wrap is one more ordinary step
        else:
            return ZERO
        self.turned = body.pose.yaw_since(before)
        return shift

    def _shove(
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
        if not capsule.radius / 4 < distance <= _LONGEST_SWEEP * capsule.radius:
            return position  # a shallow overlap is undone with all the others
        view = capsule.view.of_obstacles([body])
        alone = capsule.seeing(view)
        clear = free(alone, along)
        if clear is None:
            return position
        back = push(alone, clear.position, _between(clear.position, position))
        capsule.view.obstacles = [*self._world.fixtures, *still]
        end = push(capsule, position, _between(position, back.position)).position
        if math.dist(end, back.position) > capsule.radius:
            self._overrun.append(body)  # too fast to be caught overlapping
        return end

    def _release(
        self,
        capsule: Capsule,
        position: Vec3,
        near: list[KinematicBody],
        jumped: list[KinematicBody],
    ) -> Vec3:
        """Undoes overlaps. A body that leaves no room is crushing, and is not solid meanwhile."""
        fixtures, view = self._world.fixtures, capsule.view

        def holds(body: KinematicBody) -> bool:
            return capsule.seeing(view.of_obstacles([body])).overlap(*position) is not None

        self.crushing = self._overrun + [
            body
            for body in dict.fromkeys(self.crushing + jumped)
            if body in near and is_buried(view.of_obstacles([body]), position, capsule.height)
        ]
        view.obstacles = [*fixtures, *(body for body in near if body not in self.crushing)]
        if not near:
            return position
        clear = free(capsule, position)
        if clear is None:
            self.crushing += [b for b in near if b not in self.crushing and holds(b)]
            view.obstacles = [*fixtures, *(body for body in near if body not in self.crushing)]
            return position
        return clear.position
