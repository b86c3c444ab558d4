"""What stands on the line from the look-at point back to the camera."""

import math

from ....maths.vectors import Vec3
from ....physics.collision import Mask, World
from ..pose import along, view_direction

# How far to each side a way past an obstacle is sought, in sphere radii. They are uneven, so that
# the posts of a regular fence cannot cover them all.
_DETOUR_RADII = (1.0, 2.4, 1.7, 0.5)
# This is below 1, so that a camera resting against something is not pushed again.
_TOUCHING_RADII = 0.9
_MAX_DODGE_RADII = 6.0


class Sightline:
    """Distances are measured from the pivot, backwards."""

    def __init__(
        self, world: World, pivot: Vec3, heading: float, pitch: float, radius: float
    ) -> None:
        self._world = world
        self._pivot = pivot
        self._heading, self._pitch = heading, pitch
        self._forward = view_direction(heading, pitch)
        self.radius = radius

    def at(self, distance: float) -> Vec3:
        return along(self._pivot, self._forward, -distance)

    def room(self, start: float, end: float) -> float:
        """Where the sphere stops on its way out from `start`; exactly `end` if nothing is there."""
        free = self._world.sweep(self.at(start), self.at(end), self.radius, Mask.CAMERA)
        return end if start + free >= end - 1e-6 * self.radius else start + free

    def sees_pivot(self, distance: float) -> bool:
        return self._world.is_clear(self._pivot, self.at(distance), Mask.CAMERA)

    def dodge(self, distance: float, room: float) -> float | None:
        """The first empty place from `distance` inwards, if there is one near and beyond `room`."""
        nearest = max(room + self.radius / 4, distance - _MAX_DODGE_RADII * self.radius)
        enough = _TOUCHING_RADII * self.radius
        while distance > nearest:
            clearance = self._world.clearance(self.at(distance), self.radius, Mask.CAMERA)
            if clearance >= enough:
                return distance
            enough = self.radius
            distance -= max(self.radius - clearance, self.radius / 4)
        return None

    def is_thin(self, distance: float) -> bool:
        """Whether what hides the pivot can be passed on both sides, or above and below."""
        right = (-math.cos(self._heading), -math.sin(self._heading), 0.0)
        up = view_direction(self._heading, self._pitch + math.pi / 2)
        camera = self.at(distance)
        return any(
            self._has_detour(camera, side, 1.0) and self._has_detour(camera, side, -1.0)
            for side in (right, up)
        )

    def _has_detour(self, camera: Vec3, side: Vec3, sign: float) -> bool:
        for detour in _DETOUR_RADII:
            offset = sign * detour * self.radius
            start, end = along(self._pivot, side, offset), along(camera, side, offset)
            # The two short legs prove that the camera is not shut inside the obstacle.
            legs = ((start, end), (camera, end), (self._pivot, start))
            if all(self._world.is_clear(*leg, Mask.CAMERA) for leg in legs):
                return True
        return False

    def stay_behind(self, distance: float, room: float) -> tuple[float, bool] | None:
        """Whether the camera can stay near `distance` although the sphere stops at `room`.

        Gives its place and whether the pivot is hidden from there, or None if it must come in.
        """
        place = self.dodge(distance, room)
        if place is None:
            return None
        hidden = not self.sees_pivot(place)
        return None if hidden and not self.is_thin(place) else (place, hidden)
