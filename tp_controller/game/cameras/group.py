"""An orbit round the subject and those near it, from far enough to have them all in the picture."""

import math

from ...maths.springs import Spring
from ...maths.vectors import Vec2, Vec3, clamp, ease, heading_of, lerp, lerp3, wrap_angle
from ...physics.collision import World
from ...settings.tuning import Tuning
from .mode import CameraMode, CameraSubject
from .orbit import OrbitCamera
from .pose import CameraPose, view_direction
from .surroundings import Figure

_JOIN_SECONDS = 1.5
_LEAVE_RANGES = 1.2  # This is above 1, so that one who stands at the range does not come and go.
_DOLLY_SECONDS = 0.5
# How much of the picture the group fills: at rest, and at most while the camera catches up.
_FILL, _MAX_FILL = 0.75, 0.97


class GroupCamera(CameraMode):
    name, priority = "group", 1
    _subject: CameraSubject

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._orbit = OrbitCamera(world, self._least_distance)
        self._weights: list[float] = []
        self._is_in: list[bool] = []
        self._figures: list[Figure] = []
        self._distance = Spring(0.0)

    def reset(self, subject: CameraSubject, previous: CameraPose | None = None) -> CameraPose:
        """It starts square to the line to the nearest, on the side that the view was on."""
        self._weights, self._is_in = [], []
        aimed, heading = self._aimed(subject, math.inf), (previous or subject).heading
        gaps = [(e.feet[0] - subject.feet[0], e.feet[1] - subject.feet[1]) for e in self._figures]
        if nearest := min(filter(any, gaps), key=lambda gap: math.hypot(*gap), default=None):
            sides = (heading_of(nearest) + side * math.pi / 2 for side in (1, -1))
            was = heading
            heading = min(sides, key=lambda side: abs(wrap_angle(side - was)))
        return self._orbit.reset(aimed._replace(heading=heading))

    def turn(self, tuning: Tuning, look: Vec2, zoom: float) -> float:
        return self._orbit.turn(tuning, look, zoom)

    def follow(self, subject: CameraSubject, dt: float) -> CameraPose:
        return self._orbit.follow(self._aimed(subject, dt), dt)

    def between(self, earlier: CameraPose, later: CameraPose, alpha: float) -> CameraPose:
        return self._orbit.between(earlier, later, alpha)

    def _aimed(self, subject: CameraSubject, dt: float) -> CameraSubject:
        """The subject, with the middle of the group to look at."""
        self._subject, self._figures = subject, self._members(subject, dt)
        corners = [each.feet for each in self._figures]
        corners += [(x, y, z + height) for (x, y, z), _, height in self._figures]
        x, y, z = ((min(axis) + max(axis)) / 2 for axis in zip(*corners, strict=True))
        return subject._replace(look_at=(x, y, z), is_moving=False)

    def _members(self, subject: CameraSubject, dt: float) -> list[Figure]:
        """The nearest always counts. One who joins or leaves moves out from the subject, or in."""
        own = Figure(subject.feet, subject.tuning.radius, subject.tuning.height)
        others, members = subject.surroundings.others(), [own]
        if len(others) != len(self._weights):
            self._weights, self._is_in = [0.0] * len(others), [False] * len(others)
        gaps = [math.dist(each.feet, own.feet) for each in others]
        reach = max(subject.tuning.group_range, min(gaps, default=0.0))
        for index, (other, gap) in enumerate(zip(others, gaps, strict=True)):
            self._is_in[index] = is_in = gap <= reach * (_LEAVE_RANGES if self._is_in[index] else 1)
            step = (dt if is_in else -dt) / _JOIN_SECONDS
            self._weights[index] = clamp(self._weights[index] + step, 0.0, 1.0)
            if alpha := ease(self._weights[index]):
                size = lerp(own.radius, other.radius, alpha), lerp(own.height, other.height, alpha)
                members.append(Figure(lerp3(own.feet, other.feet, alpha), *size))
        return members

    def _least_distance(self, pivot: Vec3, heading: float, pitch: float, dt: float) -> float:
        across = math.tan(self._subject.tuning.field_of_view / 2)
        tall = across / self._subject.surroundings.aspect()
        axes = (
            view_direction(heading, pitch),
            view_direction(heading - math.pi / 2, 0.0),
            view_direction(heading, pitch + math.pi / 2),
        )
        roomy = tight = 0.0
        for (x, y, z), radius, height in self._figures:
            for point in ((x, y, z), (x, y, z + height)):
                offset = [a - b for a, b in zip(point, pivot, strict=True)]
                ahead, right, up = (sum(map(float.__mul__, offset, axis)) for axis in axes)
                depth = max((abs(right) + radius) / across, (abs(up) + radius / 2) / tall)
                roomy = max(roomy, depth / _FILL - ahead)
                tight = max(tight, depth / _MAX_FILL - ahead)
        return max(self._distance.follow(roomy, _DOLLY_SECONDS if dt else 0.0, dt), tight)
