"""Tries out places and moves with the mover's own capsule, so that a route holds in play."""

import math

from ...maths.vectors import Vec3
from ..collision import World
from ..collision.query import DOWN
from ..mover.capsule import Capsule, Contact
from ..mover.motions import Support, air_move, depenetrate, fall, ground_move, support_after
from .agent import Agent
from .work import Steps

SUBSTEP_WORK = 7
STAND_WORK = 20
WALL_MARGIN_RADII = 1.5
"""Where there is room, a route keeps the capsule's axis this far from walls."""
LEDGE_MARGIN_RADII = 0.9

Footing = tuple[Vec3, Support]


class Walker:
    """It meets only what is static."""

    def __init__(self, world: World, agent: Agent) -> None:
        self.agent, self.query = agent, world.query()
        self.upright, self.crouched = (
            Capsule(self.query, agent.radius, height, agent.step_height, agent.slope_limit)
            for height in (agent.height, agent.crouch_height)
        )
        self.margin = WALL_MARGIN_RADII * agent.radius
        # A ball of that radius here is above any step, and below any ceiling that can be passed.
        self._waist = min(agent.step_height + self.margin, agent.height / 2)

    def stand(self, capsule: Capsule, point: Vec3) -> Footing | None:
        """Where the capsule comes to rest if it is put on this point of the ground."""
        room = depenetrate(capsule, (point[0], point[1], point[2] + capsule.slop))
        if room is None:
            return None
        move = fall(capsule, room.position, capsule.step_height + capsule.radius)
        return None if move.ground is None else (move.position, Support(capsule, move, None))

    def wall_near(self, point: Vec3, distance: float) -> Contact | None:
        x, y, z = point
        hit = self.query.nearest(x, y, z + self._waist, distance)
        contact = Contact(hit, x, y, z + self._waist) if hit and hit[0] else None
        return contact if contact and abs(contact.nz) < self.upright.min_normal_z else None

    def has_ground(self, x: float, y: float, z: float) -> bool:
        """Whether there is ground near this height, within a radius of a capsule that stands."""
        reach = self.agent.step_height + self.agent.radius
        return self.query.ray((x, y, z + reach), DOWN, 2 * reach) is not None

    def is_clear(self, start: Vec3, end: Vec3, height: float) -> bool:
        """Whether a ray passes at this height above both points."""
        length = math.dist(start, end) or math.inf
        x, y, z = start
        way = ((end[0] - x) / length, (end[1] - y) / length, (end[2] - z) / length)
        return length == math.inf or self.query.ray((x, y, z + height), way, length) is None

    def step(
        self, capsule: Capsule, footing: Footing, dx: float, dy: float
    ) -> tuple[Vec3, Support | None, bool]:
        """One substep: where it ends, what it stands on, and whether it touched a wall."""
        position, support = footing
        move, walls = ground_move(capsule, position, support, dx, dy)
        if move is None:
            return position, support, True
        return move.position, support_after(capsule, move, support.base), bool(walls)

    def fly(
        self, start: Vec3, vx: float, vy: float, vz: float, lowest: float
    ) -> Steps[list[Vec3] | None]:
        """The path to a landing. None if it hits anything while rising, or falls too far."""
        capsule, gravity, path = self.upright, self.agent.gravity, [start]
        longest = capsule.max_substep
        while vz > 0 or path[-1][2] > lowest:
            dt = min(longest / (math.hypot(vx, vy, vz) or 1e-9), math.sqrt(longest / gravity) / 2)
            x, y, z = path[-1]
            dx, dy, dz = vx * dt, vy * dt, (vz - gravity * dt / 2) * dt
            vz -= gravity * dt
            yield 3
            if capsule.overlap(x + dx, y + dy, z + dz) is None:
                path.append((x + dx, y + dy, z + dz))
                continue
            if dz >= 0:
                return None
            yield 3 * SUBSTEP_WORK
            move = fall(capsule, air_move(capsule, path[-1], dx, dy).position, -dz)
            path.append(move.position)
            if move.ground is not None:
                return path
            if move.wedged:
                return None
        return None
