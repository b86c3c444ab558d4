"""Where the camera is at one moment, and its lens."""

import math
from typing import NamedTuple

from mathutils import Euler, Matrix

from ...maths.vectors import Vec3, heading_of, lerp, lerp3, lerp_angle, wrap_angle
from ...settings.tuning import Tuning

_MAX_VIEW_HEIGHT_OVER_WIDTH = 3.0
_NEAR_PLANE_FRACTION = 0.8
"""The rest of the empty sphere absorbs tolerances, and colliders that move between ticks."""
_STEEP_PITCH = math.radians(80)


def view_direction(heading: float, pitch: float) -> Vec3:
    level = math.cos(pitch)
    return math.sin(heading) * level, -math.cos(heading) * level, math.sin(pitch)


def along(start: Vec3, direction: Vec3, distance: float) -> Vec3:
    return (
        start[0] + direction[0] * distance,
        start[1] + direction[1] * distance,
        start[2] + direction[2] * distance,
    )


class SceneLens(NamedTuple):
    """What it takes to copy one of the scene's cameras, with the sensor fitted to the width."""

    name: str
    shift_x: float
    shift_y: float
    ortho_scale: float
    """0 for a perspective camera."""
    clip_start: float
    clip_end: float


class CameraPose(NamedTuple):
    """The position is kept as a distance from a pivot, so that an orbit interpolates as an arc."""

    pivot: Vec3
    heading: float
    pitch: float
    """Up is positive."""
    orbit_pitch: float
    """The pitch of the line from the camera to the pivot, which the view may tilt away from."""
    distance: float
    """It is negative where the camera is ahead of the pivot."""
    radius: float
    """The camera is in an empty sphere of this size, which sets its near plane."""
    field_of_view: float
    hides_character: bool = False
    roll: float = 0.0
    source: SceneLens | None = None
    """The scene's camera that this is the view through."""

    @classmethod
    def of_matrix(cls, matrix: Matrix, radius: float, field_of_view: float) -> "CameraPose":
        """For the world matrix of a Blender camera."""
        at, rotation = matrix.translation, matrix.to_quaternion().to_matrix()
        up, forward = rotation.col[1], -rotation.col[2]
        pitch = math.atan2(forward.z, forward.xy.length)
        ahead = forward if forward.xy.length > 1e-4 else -forward.z * up
        heading = heading_of((ahead.x, ahead.y))
        level = cls((at.x, at.y, at.z), heading, pitch, pitch, 0.0, radius, field_of_view)
        left_over = level.matrix().to_3x3().transposed() @ rotation
        return level._replace(roll=math.atan2(left_over[1][0], left_over[0][0]))

    @classmethod
    def looking_at(
        cls, position: Vec3, target: Vec3, tuning: Tuning, heading: float = 0.0
    ) -> "CameraPose":
        """With the character's lens. `heading` is for a view straight down, which has none."""
        x, y, z = (b - a for a, b in zip(position, target, strict=True))
        heading, pitch = heading_of((x, y)) if x or y else heading, math.atan2(z, math.hypot(x, y))
        # As its own pivot it interpolates in a straight line.
        return cls(position, heading, pitch, pitch, 0.0, tuning.radius / 2, tuning.field_of_view)

    def towards(self, later: "CameraPose", alpha: float) -> "CameraPose":
        return CameraPose(
            lerp3(self.pivot, later.pivot, alpha),
            lerp_angle(self.heading, later.heading, alpha),
            lerp(self.pitch, later.pitch, alpha),
            lerp(self.orbit_pitch, later.orbit_pitch, alpha),
            lerp(self.distance, later.distance, alpha),
            min(self.radius, later.radius),
            lerp(self.field_of_view, later.field_of_view, alpha),
            self.hides_character or later.hides_character,
            lerp_angle(self.roll, later.roll, alpha) if later.source else 0.0,
            later.source,
        )

    @property
    def source_name(self) -> str:
        return self.source.name if self.source else ""

    @property
    def ground_heading(self) -> float:
        """The way that a move forward goes. Seen from straight above, that is up the picture."""
        if abs(self.pitch) < _STEEP_PITCH:
            return self.heading
        return wrap_angle(self.heading + (self.roll if self.pitch < 0.0 else -self.roll))

    @property
    def position(self) -> Vec3:
        return along(self.pivot, view_direction(self.heading, self.orbit_pitch), -self.distance)

    @property
    def target(self) -> Vec3:
        """A point in the middle of the view, as far away as the pivot but never at the camera."""
        forward = view_direction(self.heading, self.pitch)
        return along(self.position, forward, max(self.distance, self.radius))

    @property
    def near(self) -> float:
        """The clip distance that keeps the near plane's corners inside the sphere."""
        if self.source:
            return self.source.clip_start
        across = math.tan(self.field_of_view / 2)
        return (
            _NEAR_PLANE_FRACTION
            * self.radius
            / math.hypot(1, across, across * _MAX_VIEW_HEIGHT_OVER_WIDTH)
        )

    def matrix(self) -> Matrix:
        """The world matrix of a Blender camera, which looks down its -Z."""
        rotation = Euler((math.pi / 2 + self.pitch, 0.0, self.heading + math.pi))
        matrix = Matrix.LocRotScale(self.position, rotation, None)
        return matrix @ Matrix.Rotation(self.roll, 4, "Z") if self.roll else matrix
