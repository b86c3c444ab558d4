"""The character's capsule: one call a tick takes a wanted velocity and gives what happened."""

import math

from ...errors import Error
from ...maths.vectors import ZERO, Vec3
from ...settings.tuning import Tuning
from ..collision import KinematicBody, World
from ..collision.query import UP
from .capsule import Capsule, Contact
from .motions import Support, air_move, depenetrate, fall, ground_move, push, support_after
from .moving_bodies import MovingBodyResponse
from .start import enclosure, find_room, obstruction

_MAX_SUBSTEPS = 2000  # in one call; a longer move is cut short, never made in longer substeps
_CEILING_NORMAL_Z = math.sqrt(0.5)  # a flatter overhang ends a rise; a steeper one only deflects it


class Mover:
    """Knows nothing of gameplay. All attributes describe the latest tick and are for reading."""

    def __init__(self, world: World, position: Vec3) -> None:
        self.world = world
        self._prefetcher = world.prefetcher()
        self._capsule: Capsule | None = None
        self._reset(position)

    def _reset(self, position: Vec3) -> None:
        x, y, z = map(float, position)
        if not math.isfinite(x + y + z):
            raise Error(f"The character cannot start at {(x, y, z)}. Give it a valid location.")
        self.position: Vec3 = (x, y, z)  # the capsule's lowest point
        self.velocity = ZERO  # what really happened, with what a platform gave
        self.own_velocity = (0.0, 0.0)  # horizontal, and without the platform's part
        self.stepped = 0.0  # the part of the rise that was a step or a snap, not a slope
        self.landing_speed = 0.0  # positive only on the tick of a landing
        self.obstruction: str | None = None  # the label of what moved or refused the start
        self.enclosure: str | None = None  # the label of a closed solid around the start
        self._fitted: tuple[object, ...] = ()  # what the capsule's size was last chosen for
        self._support: Support | None = None
        self._walls: list[Contact] = []
        self._vertical_speed = 0.0  # in the air
        self._momentum = (0.0, 0.0)  # kept from the platform last stood on
        self._bodies = MovingBodyResponse(self.world)

    @property
    def grounded(self) -> bool:
        return self._support is not None

    @property
    def ground_normal(self) -> Vec3:
        return self._support.normal if self._support else UP

    @property
    def ground_body(self) -> KinematicBody | None:
        contact = self._support and self._support.contact
        return contact.body if contact else None

    @property
    def carried(self) -> Vec3:
        """How far the platform underfoot moved the capsule."""
        return self._bodies.carried

    @property
    def platform_yaw(self) -> float:
        """The yaw that the platform underfoot gave."""
        return self._bodies.yaw

    @property
    def crushed(self) -> bool:
        return bool(self._bodies.crushing)

    @property
    def contacts(self) -> tuple[tuple[Vec3, Vec3], ...]:
        """The point and normal of the ground, then of whatever else was in the way."""
        ground = self._support and self._support.contact
        return tuple([((e.x, e.y, e.z), (e.nx, e.ny, e.nz)) for e in (ground, *self._walls) if e])

    def place(self, tuning: Tuning, position: Vec3) -> bool:
        """Starts or respawns at the nearest clear position. False if there is none."""
        self._reset(position)
        self._capsule = capsule = self._new_capsule(tuning, tuning.radius, tuning.height)
        world, start = self.world, self.position
        capsule.query.set_bodies(world.bodies_near(start, math.inf))
        room = find_room(world, capsule, start)
        if room is None:
            self.obstruction = obstruction(world, capsule, start, None)
            return False
        self.enclosure = enclosure(world, capsule, room)
        below = fall(capsule, room, capsule.step_height + 2 * capsule.slop)
        self._support = support_after(capsule, below, None)
        self.position = below.position if self._support else room
        self.obstruction = obstruction(world, capsule, start, self.position)
        return True

    def has_headroom(self, tuning: Tuning, height: float) -> bool:
        """Whether the capsule could be this tall where it is."""
        radius = self._capsule.radius if self._capsule else tuning.radius
        taller = self._new_capsule(tuning, radius, height)
        # A little thinner, so that the wall it leans on is not taken for a ceiling.
        taller = self._new_capsule(tuning, taller.radius - 1.5 * taller.slop, height)
        return taller.overlap_above_foot(*self.position) is None

    def move(
        self,
        tuning: Tuning,
        wanted: tuple[float, float],
        dt: float,
        jump_speed: float | None = None,
        height: float | None = None,
    ) -> None:
        """Advances by `dt`. A jump is made even in the air: coyote time is the caller's rule."""
        vx, vy = wanted
        if not (math.isfinite(vx + vy + (jump_speed or 0.0)) and 0 <= dt < math.inf):
            raise Error(
                f"The character cannot move at {wanted} with a jump of {jump_speed} for {dt} s. "
                "Give finite speeds and a time that is not negative."
            )
        if not dt:
            return
        start, bodies = self.position, self._bodies
        self.stepped = self.landing_speed = 0.0
        self._walls = []
        fit = (tuning, height, self.world.revision)
        disturbed = fit != self._fitted
        capsule = self._fit(tuning, height) if disturbed or not self._capsule else self._capsule
        if self.world.bodies or disturbed:
            ground = self.ground_body
            speed = math.hypot(vx, vy, *self._momentum) + abs(self._vertical_speed)
            reach = 2 * capsule.height + speed * dt
            self.position, near = bodies.respond(capsule, self.position, ground, reach, dt)
            disturbed = disturbed or near or ground is not None
        x, y, _ = self.position
        was_grounded = self._support is not None
        mx, my = self._momentum
        if jump_speed is not None:
            self._support, self._vertical_speed = None, jump_speed
        if self._support is None:
            self._move_in_air(capsule, tuning, (vx + mx) * dt, (vy + my) * dt, dt)
        elif bodies.crushing and self.ground_body in bodies.crushing:
            # The ground is not solid for now, but that must not drop the capsule through it.
            self.position = push(capsule, self.position, (vx * dt, vy * dt, 0.0)).position
        elif vx or vy or disturbed:
            self._walk(capsule, vx * dt, vy * dt)
        if was_grounded and self._support is None:
            # This counts from the next tick on, since the platform has carried it in this one.
            self._momentum = bodies.velocity[:2]
            lift = bodies.velocity[2]
            self._vertical_speed += lift if jump_speed is None else max(lift, 0.0)
        elif (mx or my) and self._walls:
            self._lose_momentum()
            mx, my = self._momentum if self._support is None else (mx, my)
        ex, ey, ez = self.position
        self.own_velocity = ((ex - x) / dt - mx, (ey - y) / dt - my)
        self.velocity = ((ex - start[0]) / dt, (ey - start[1]) / dt, (ez - start[2]) / dt)
        self._prefetcher.tick(self.position, self.velocity, capsule.radius)

    def _new_capsule(self, tuning: Tuning, radius: float, height: float) -> Capsule:
        if not (0 < radius < math.inf and 0 < height < math.inf):
            raise Error(
                f"A capsule cannot have radius {radius} and height {height}. Make both positive."
            )
        query = self.world.query()
        query.set_bodies(self.world.bodies_near(self.position, 2 * height))
        return Capsule(query, radius, height, tuning.step_height, tuning.slope_limit)

    def _fit(self, tuning: Tuning, height: float | None) -> Capsule:
        """Takes on the asked size, or as much of it as there is room for, to try again later."""
        goal = self._new_capsule(tuning, tuning.radius, tuning.height if height is None else height)
        old = self._capsule or goal
        capsule = self._new_capsule(
            tuning, min(old.radius, goal.radius), min(old.height, goal.height)
        )
        self._fitted = (tuning, height, self.world.revision)
        while capsule.radius < goal.radius or capsule.height < goal.height:
            growth = capsule.max_substep / 2
            radius, tall = capsule.radius + growth, capsule.height + 2 * growth
            larger = self._new_capsule(tuning, min(radius, goal.radius), min(tall, goal.height))
            room = depenetrate(larger, self.position)
            if room is None:
                self._fitted = ()
                break
            capsule, self.position = larger, room.position
        self._capsule = capsule
        return capsule

    def _walk(self, capsule: Capsule, dx: float, dy: float) -> None:
        count = 1
        if dx * dx + dy * dy > capsule.max_substep * capsule.max_substep:
            count = math.ceil(math.hypot(dx, dy) / capsule.max_substep)
            dx, dy, count = dx / count, dy / count, min(count, _MAX_SUBSTEPS)
        while count:
            count -= 1
            start, before = self.position, self._support
            if before is None:
                self.position = air_move(capsule, start, dx, dy).position
                continue
            move, self._walls = ground_move(capsule, start, before, dx, dy)
            if move is None:
                return
            self.position = end = move.position
            self._support = after = support_after(capsule, move, before.base)
            if after is not None:
                # Whatever the slope at neither end explains was a step.
                x, y, rise = end[0] - start[0], end[1] - start[1], end[2] - start[2]
                (a, b, c), (d, e, f) = before.normal, after.normal
                low, high = -(a * x + b * y) / c, -(d * x + e * y) / f
                if low > high:
                    low, high = high, low
                if not low - 10 * capsule.epsilon <= rise <= high + 10 * capsule.epsilon:
                    self.stepped += rise - (low if rise < low else high)

    def _move_in_air(
        self, capsule: Capsule, tuning: Tuning, dx: float, dy: float, dt: float
    ) -> None:
        before, terminal = self._vertical_speed, tuning.terminal_speed
        self._vertical_speed = after = max(before - tuning.gravity * dt, -terminal)
        # This is exact under constant gravity, so the apex does not depend on the tick's length.
        accelerating = max(before - after, 0.0) / tuning.gravity if tuning.gravity else dt
        dz = (before + after) / 2 * accelerating + after * (dt - accelerating)
        count = math.ceil(math.hypot(dx, dy, dz) / capsule.max_substep) or 1
        dx, dy, dz = dx / count, dy / count, dz / count
        for done in range(min(count, _MAX_SUBSTEPS)):
            x, y, z = self.position
            if capsule.overlap(x + dx, y + dy, z + dz) is None:
                self.position = (x + dx, y + dy, z + dz)
                continue
            if dx or dy:
                move = air_move(capsule, self.position, dx, dy)
                self.position, self._walls = move.position, move.walls
            if dz > 0:
                move = push(capsule, self.position, (0.0, 0.0, dz))
                ceiling = any(wall.nz < -_CEILING_NORMAL_Z for wall in move.walls)
                if ceiling or move.position[2] - self.position[2] < dz / 10:
                    self._vertical_speed, dz = min(self._vertical_speed, 0.0), 0.0
            else:
                move = fall(capsule, self.position, -dz)
                if move.ground is None and not move.wedged and move.position[2] > z:
                    # Rammed up a groove, it would only slide back on the next tick.
                    move = fall(capsule, (x, y, z), -dz)
            self.position, self._walls = move.position, self._walls + move.walls
            self._support = support_after(capsule, move, None)
            if self._support is not None:
                self.landing_speed = max(-self._vertical_speed, -dz * count / dt)
                self._vertical_speed, self._momentum = 0.0, (0.0, 0.0)
                if (left := count - done - 1) and (dx or dy):
                    self._walk(capsule, dx * left, dy * left)
                return

    def _lose_momentum(self) -> None:
        """A wall takes the part of a platform's velocity that runs into it."""
        mx, my = self._momentum
        for wall in self._walls:
            flat, into = wall.nx**2 + wall.ny**2, mx * wall.nx + my * wall.ny
            if into < 0 and flat > 0.25:
                mx, my = mx - wall.nx * into / flat, my - wall.ny * into / flat
        self._momentum = (mx, my)
