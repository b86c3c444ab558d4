"""The camera's stages: follow, orbit, avoid obstacles, aim."""

import math

from ...maths.springs import damp_alpha
from ...maths.vectors import ZERO, Vec2, Vec3, clamp, lerp3, lerp_angle
from ...physics.collision import Mask, World
from ...settings.tuning import Tuning
from .boom import Boom, recover
from .orbit import Orbit
from .pose import CameraPose, along
from .sightline import Sightline

# In capsule radii. The pivot keeps further from surfaces than the camera must, or the camera could
# not get away from a pivot that lies against a ceiling.
_PIVOT_RADIUS = 0.9
_CAMERA_RADIUS = 0.5
_HIDE_WITHIN = 1.7
_SHOW_BEYOND = 2.1
_STOUTEST = 1 / 6  # radius over height; a wide capsule does not need a large near plane


class Camera:
    def __init__(self, world: World) -> None:
        self._world = world
        self._orbit = Orbit()
        self._boom = Boom()
        self._focus = ZERO  # the damped look-at point, which may lag into a wall
        self._pivot_share = 1.0
        self._hides_character = False

    @property
    def heading(self) -> float:
        return self._orbit.heading

    def reset(self, tuning: Tuning, feet: Vec3, heading: float) -> CameraPose:
        """Puts the camera behind the character, at rest."""
        self._orbit.reset(tuning, heading)
        self._boom = Boom()
        self._focus = (feet[0], feet[1], feet[2] + tuning.look_height)
        self._pivot_share = 1.0
        self._hides_character = False
        return self._place(tuning, feet, tuning.height, False, 0.0)

    def turn(self, tuning: Tuning, look: Vec2, zoom: float) -> None:
        """`look` is radians right and up; `zoom` is notches of the wheel, positive closer."""
        self._orbit.turn(tuning, look, zoom)

    def follow(
        self,
        tuning: Tuning,
        feet: Vec3,
        heading: float,
        moving: bool,
        dt: float,
        look_at: Vec3 | None = None,
        height: float | None = None,
    ) -> CameraPose:
        """`height` is the capsule's while it is not the standing one; the aim sinks with it."""
        height = height or tuning.height
        if look_at is None:
            look_at = (feet[0], feet[1], feet[2] + tuning.look_height * height / tuning.height)
        self._focus = lerp3(self._focus, look_at, damp_alpha(tuning.follow_damping, dt))
        self._orbit.advance(tuning, heading, moving, dt)
        return self._place(tuning, feet, height, moving, dt)

    def between(self, earlier: CameraPose, later: CameraPose, share: float) -> CameraPose:
        """The pose for a redraw between two ticks. Changes nothing."""
        if share >= 1.0 or earlier == later:
            return later

        def mix(a: float, b: float) -> float:
            return a + (b - a) * share

        pose = CameraPose(
            pivot=lerp3(earlier.pivot, later.pivot, share),
            heading=lerp_angle(earlier.heading, later.heading, share),
            pitch=mix(earlier.pitch, later.pitch),
            orbit_pitch=mix(earlier.orbit_pitch, later.orbit_pitch),
            distance=mix(earlier.distance, later.distance),
            radius=min(earlier.radius, later.radius),
            field_of_view=mix(earlier.field_of_view, later.field_of_view),
            hides_character=earlier.hides_character or later.hides_character,
        )
        if self._world.clearance(pose.pivot, pose.radius, Mask.CAMERA) < pose.radius:
            return later
        # Both ends are clear, but the arc between them may pass through a pole or a corner.
        line = Sightline(self._world, pose.pivot, pose.heading, pose.orbit_pitch, pose.radius)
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

    def _place(
        self, tuning: Tuning, feet: Vec3, height: float, moving: bool, dt: float
    ) -> CameraPose:
        orbit = self._orbit
        pivot, girth = self._pivot(tuning, (feet[0], feet[1], feet[2] + height / 2), dt)
        orbit_pitch, wanted = orbit.place(tuning)
        line = Sightline(self._world, pivot, orbit.heading, orbit_pitch, _CAMERA_RADIUS * girth)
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
        world, heading = self._world, self._orbit.heading
        right = (-math.cos(heading), -math.sin(heading), 0.0)
        wanted = along(self._focus, right, tuning.shoulder_offset)
        length = math.dist(anchor, wanted)
        girth, free = min(tuning.radius, _STOUTEST * tuning.height), 1.0
        around_both = length / 2 + girth
        if world.clearance(lerp3(anchor, wanted, 0.5), around_both, Mask.CAMERA) < around_both:
            clearance = world.clearance(anchor, girth, Mask.CAMERA)
            if clearance < 0.95 * girth:  # squeezed by something that moves
                girth = max(clearance, 0.02 * girth)
            if length:
                free = world.sweep(anchor, wanted, _PIVOT_RADIUS * girth, Mask.CAMERA) / length
        self._pivot_share = recover(self._pivot_share, free, tuning, dt)
        return lerp3(anchor, wanted, self._pivot_share), girth

    def _is_too_close(self, tuning: Tuning, camera: Vec3, feet: Vec3, height: float) -> bool:
        girth = max(tuning.radius, _STOUTEST * tuning.height)
        spine = (feet[0], feet[1], clamp(camera[2], feet[2] + girth, feet[2] + height - girth))
        limit = _SHOW_BEYOND if self._hides_character else _HIDE_WITHIN
        return math.dist(camera, spine) < limit * girth
