"""The camera's stages: follow, orbit, avoid obstacles, aim."""

import math
from collections.abc import Callable

from ....maths.springs import damp_alpha
from ....maths.vectors import ZERO, Vec2, Vec3, clamp, lerp3
from ....physics.collision import Mask, World
from ....settings.tuning import Tuning
from ..mode import CameraMode, CameraSubject
from ..pose import CameraPose, along
from .angles import OrbitAngles
from .boom import Boom, recover
from .sightline import Sightline

# The pivot keeps further from surfaces than the camera must, or the camera could not get away from
# a pivot that lies against a ceiling.
_PIVOT_CLEARANCE_RADII = 0.9
_CAMERA_CLEARANCE_RADII = 0.5
_HIDE_WITHIN_RADII = 1.7
_SHOW_BEYOND_RADII = 2.1
_MAX_RADIUS_OVER_HEIGHT = 1 / 6  # A wide capsule does not need a large near plane.

LeastDistance = Callable[[Vec3, float, float, float], float]
"""It is given the pivot, the heading, the pitch of the orbit and the time step."""


class OrbitCamera(CameraMode):
    name, priority = "orbit", 0

    def __init__(self, world: World, least_distance: LeastDistance | None = None) -> None:
        super().__init__(world)
        self._least_distance = least_distance
        self._angles, self._has_begun = OrbitAngles(), False
        self._restart(ZERO)

    def _restart(self, focus: Vec3) -> None:
        self._boom = Boom()
        self._focus = focus  # The look-at point is damped, so it may lag into a wall.
        self._pivot_fraction = 1.0
        self._hides_character = False

    @property
    def heading(self) -> float:
        return self._angles.heading

    def is_wanted(self, subject: CameraSubject) -> bool:
        return True

    def reset(self, subject: CameraSubject, previous: CameraPose | None = None) -> CameraPose:
        """It starts behind the character, or carries on looking the way that another mode did."""
        tuning, (x, y, z) = subject.tuning, subject.feet
        if previous is None or not self._has_begun:
            self._angles.reset(tuning, subject.heading)
        if previous is not None:
            self._angles.heading = previous.heading
        self._has_begun = True
        is_framed = self._least_distance is not None
        self._restart(subject.aim_point if is_framed else (x, y, z + tuning.look_height))
        return self._pose(tuning, subject.feet, tuning.height, False, 0.0)

    def turn(self, tuning: Tuning, look: Vec2, zoom: float) -> float:
        self._angles.turn(tuning, look, zoom)
        return self._angles.heading

    def follow(self, subject: CameraSubject, dt: float) -> CameraPose:
        tuning, height = subject.tuning, subject.height
        self._focus = lerp3(self._focus, subject.aim_point, damp_alpha(tuning.follow_damping, dt))
        self._angles.advance(tuning, subject.heading, subject.is_moving, dt)
        return self._pose(tuning, subject.feet, height, subject.is_moving, dt)

    def between(self, earlier: CameraPose, later: CameraPose, alpha: float) -> CameraPose:
        if alpha >= 1.0:
            return later
        pose = earlier.towards(later, alpha)
        if self.world.clearance(pose.pivot, pose.radius, Mask.CAMERA) < pose.radius:
            return later
        # Both ends are clear, but the arc between them may pass through a pole or a corner.
        line = Sightline(self.world, pose.pivot, pose.heading, pose.orbit_pitch, pose.radius)
        room = line.room(0.0, pose.distance)
        if room == pose.distance:
            return pose
        if behind := line.stay_behind(pose.distance, room):
            return pose._replace(distance=behind[0])
        # A cut to a place that neither tick has would flash for one frame.
        return (
            later
            if room < min(earlier.distance, later.distance) - pose.radius
            else pose._replace(distance=room)
        )

    def _pose(
        self, tuning: Tuning, feet: Vec3, height: float, moving: bool, dt: float
    ) -> CameraPose:
        orbit = self._angles
        pivot, radius = self._pivot(tuning, (feet[0], feet[1], feet[2] + height / 2), dt)
        orbit_pitch, wanted = orbit.pitch_and_distance(tuning)
        if self._least_distance is not None:
            wanted = max(wanted, self._least_distance(pivot, orbit.heading, orbit_pitch, dt))
        line = Sightline(
            self.world, pivot, orbit.heading, orbit_pitch, _CAMERA_CLEARANCE_RADII * radius
        )
        distance = self._boom.extend(tuning, line, wanted, moving, dt)
        self._hides_character = self._is_too_close(tuning, line.at(distance), feet, height)
        return CameraPose(
            pivot=pivot,
            heading=orbit.heading,
            pitch=orbit.pitch,
            orbit_pitch=orbit_pitch,
            distance=distance,
            radius=line.radius,
            field_of_view=tuning.field_of_view,
            hides_character=self._hides_character,
        )

    def _pivot(self, tuning: Tuning, anchor: Vec3, dt: float) -> tuple[Vec3, float]:
        """As near to the look-at point as a sphere gets from `anchor`, and the room it has there.

        The middle of the capsule is the one point that is known to be in the open.
        """
        world, heading = self.world, self._angles.heading
        right = (-math.cos(heading), -math.sin(heading), 0.0)
        wanted = along(self._focus, right, tuning.shoulder_offset)
        length = math.dist(anchor, wanted)
        radius, free = min(tuning.radius, _MAX_RADIUS_OVER_HEIGHT * tuning.height), 1.0
        around_both = length / 2 + radius
        if world.clearance(lerp3(anchor, wanted, 0.5), around_both, Mask.CAMERA) < around_both:
            clearance = world.clearance(anchor, radius, Mask.CAMERA)
            if clearance < 0.95 * radius:  # Something that moves is squeezing it.
                radius = max(clearance, 0.02 * radius)
            if length:
                free = (
                    world.sweep(anchor, wanted, _PIVOT_CLEARANCE_RADII * radius, Mask.CAMERA)
                    / length
                )
        self._pivot_fraction = recover(self._pivot_fraction, free, tuning, dt)
        return lerp3(anchor, wanted, self._pivot_fraction), radius

    def _is_too_close(self, tuning: Tuning, camera: Vec3, feet: Vec3, height: float) -> bool:
        radius = max(tuning.radius, _MAX_RADIUS_OVER_HEIGHT * tuning.height)
        spine = (feet[0], feet[1], clamp(camera[2], feet[2] + radius, feet[2] + height - radius))
        limit = _SHOW_BEYOND_RADII if self._hides_character else _HIDE_WITHIN_RADII
        return math.dist(camera, spine) < limit * radius
