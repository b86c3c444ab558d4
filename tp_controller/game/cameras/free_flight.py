"""A camera that flies where it is steered, and slides along what it meets."""

import math

from ...maths.springs import Spring
from ...maths.vectors import ZERO, Vec2, Vec3, clamp, lerp3, wrap_angle
from ...physics.collision import Mask, World
from ...settings.tuning import Tuning
from .mode import CameraMode, CameraSubject
from .orbit import OrbitCamera
from .pose import CameraPose, along, view_direction
from .zoom_lens import ZoomLens

_START_SECONDS = 0.3
_MAX_PITCH = math.radians(89.9)
_SKIN_RADII = 0.02  # It stops this short of a surface, so that the next cast does not start on it.


class FreeFlightCamera(CameraMode):
    """Only a camera pass has it, since in play the same keys move the character."""

    name, priority = "fly", 1

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.thrust = ZERO
        """The wanted velocity: to the right, along the view, and straight up."""
        self._pose: CameraPose | None = None

    def reset(self, subject: CameraSubject, previous: CameraPose | None = None) -> CameraPose:
        """It takes the place of the view before, or else the orbit's. A respawn leaves it."""
        if previous is not None or self._pose is None:
            pose = previous or OrbitCamera(self.world).reset(subject)
            self._pose = pose._replace(pivot=pose.position, distance=0.0, hides_character=False)
            self._lens, self._velocity = ZoomLens(), [Spring(0.0) for _ in range(3)]
        return self.follow(subject, 0.0)

    def turn(self, tuning: Tuning, look: Vec2, zoom: float) -> None:
        assert self._pose is not None, "`reset` comes first"
        self._lens.turn(tuning, zoom)
        pitch = clamp(self._pose.pitch + look[1], -_MAX_PITCH, _MAX_PITCH)
        heading = wrap_angle(self._pose.heading - look[0])
        self._pose = self._pose._replace(heading=heading, pitch=pitch, orbit_pitch=pitch)

    def follow(self, subject: CameraSubject, dt: float) -> CameraPose:
        assert self._pose is not None, "`reset` comes first"
        pose, (right, ahead, up) = self._pose, self.thrust
        wanted = along((0.0, 0.0, up), view_direction(pose.heading - math.pi / 2, 0.0), right)
        wanted = along(wanted, view_direction(pose.heading, pose.pitch), ahead)
        springs = zip(self._velocity, wanted, strict=True)
        x, y, z = (each.follow(goal, _START_SECONDS, dt) * dt for each, goal in springs)
        self._pose = pose._replace(
            pivot=self._slide(pose.pivot, (x, y, z), pose.radius),
            field_of_view=self._lens.advance(subject.tuning, dt),
        )
        return self._pose

    def _slide(self, start: Vec3, step: Vec3, radius: float) -> Vec3:
        world, length = self.world, math.hypot(*step)
        end, around = along(start, step, 1.0), length + 2 * radius
        if not length or (clearance := world.clearance(start, around, Mask.CAMERA)) == around:
            return end
        if clearance < radius / 2:  # It began in a surface, or one has moved into it.
            return end
        for _ in range(3):
            if (depth := radius - world.clearance(end, radius, Mask.CAMERA)) <= 0.0:
                break
            end = along(end, self._outwards(end, radius), depth + _SKIN_RADII * radius)
        is_free = world.clearance(end, radius, Mask.CAMERA) >= min(clearance, radius)
        if is_free and world.is_clear(start, end, Mask.CAMERA):
            return end
        free = world.sweep(start, along(start, step, 1.0), radius, Mask.CAMERA)
        return lerp3(start, along(start, step, 1.0), max(free - _SKIN_RADII * radius, 0) / length)

    def _outwards(self, point: Vec3, radius: float) -> Vec3:
        """The direction in which the clearance grows."""
        step, limit = _SKIN_RADII * radius, 2 * radius
        x, y, z = (
            self.world.clearance(along(point, axis, step), limit, Mask.CAMERA)
            - self.world.clearance(along(point, axis, -step), limit, Mask.CAMERA)
            for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
        )
        length = math.hypot(x, y, z) or 1.0
        return x / length, y / length, z / length
