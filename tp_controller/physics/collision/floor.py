"""An endless horizontal plane."""

from ...maths.vectors import Vec3
from .view import Hit

_UP = (0.0, 0.0, 1.0)


class Floor:
    def __init__(self, z: float) -> None:
        self.z = z

    def nearest(self, x: float, y: float, z: float, limit: float) -> Hit | None:
        distance = abs(z - self.z)
        return (distance, x, y, self.z, _UP, None) if distance <= limit else None

    def ray(self, start: Vec3, direction: Vec3, limit: float) -> Hit | None:
        if not direction[2]:
            return None
        length = (self.z - start[2]) / direction[2]
        if not 0 <= length <= limit:
            return None
        x, y = start[0] + direction[0] * length, start[1] + direction[1] * length
        return length, x, y, self.z, _UP, None
