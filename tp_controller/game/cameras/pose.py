"""Where the camera is at one moment, and its lens."""

import math
from typing import NamedTuple

from mathutils import Euler, Matrix

from ...maths.vectors import Vec3

_TALLEST_VIEW = 3.0  # height over width
_NEAR_SHARE = 0.8  # of the sphere; the rest absorbs tolerances and colliders moving between ticks


def view_direction(heading: float, pitch: float) -> Vec3:
    level = math.cos(pitch)
    return math.sin(heading) * level, -math.cos(heading) * level, math.sin(pitch)


def along(start: Vec3, direction: Vec3, distance: float) -> Vec3:
    return (
        start[0] + direction[0] * distance,
        start[1] + direction[1] * distance,
        start[2] + direction[2] * distance,
    )


class CameraPose(NamedTuple):
    pivot: Vec3
    """The look-at point, after damping and obstacles."""
    heading: float
    pitch: float
    """Of the view; up is positive."""
    orbit_pitch: float
    """Of the line from the camera to the pivot. It is `pitch`, except past the end rings."""
    distance: float
    radius: float
    """Of the empty sphere around the camera."""
    field_of_view: float
    hides_character: bool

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
        across = math.tan(self.field_of_view / 2)
        return _NEAR_SHARE * self.radius / math.hypot(1, across, across * _TALLEST_VIEW)

    def matrix(self) -> Matrix:
        """The world matrix of a Blender camera, which looks down its -Z."""
        rotation = Euler((math.pi / 2 + self.pitch, 0.0, self.heading + math.pi))
        return Matrix.LocRotScale(self.position, rotation, None)
