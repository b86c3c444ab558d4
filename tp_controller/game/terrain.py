"""The ground just ahead of a character: how steep it is, and whether it is stairs."""

from itertools import pairwise

from ..maths.vectors import Vec3, direction_of, dot, flat
from ..physics.collision import World
from ..physics.ground import GroundPoint, GroundProbe
from ..settings.tuning import Tuning

_TICKS_BETWEEN_LOOKS = 5
_SAME_WAY_COSINE = 0.98
_MAX_ROOM_RAYS = 40
# Lengths are for a character 1.8 m tall, and grow with its size.
_BEHIND = 0.5
_AHEAD = 0.9
_MAX_GOING = 0.65
"""A deeper tread is a landing."""


class Terrain:
    def __init__(self, world: World) -> None:
        self._probe = GroundProbe(world)
        self._wait, self._way = 0, 0j
        self.is_rough = False
        """It is not one plane."""
        self.gradient = 0.0
        """Along the way that the character goes, and positive both up and down."""
        self.is_uphill = False
        self.going = 0.0
        """From one stair's edge to the next. It is 0 where there are no stairs."""

    def room(self, tuning: Tuning, feet: Vec3, way: complex, length: float) -> float:
        """How much of `length` there is ground for, along the unit vector `way`."""
        self._probe.update(tuning, feet)
        start, height, spacing = flat(feet), feet[2], tuning.radius / 2
        count = min(int(length / spacing) + 1, _MAX_ROOM_RAYS)
        for index in range(count):
            ground = self._probe.under(start + way * length * (index + 1) / count, height)
            if ground is None:
                return length * index / count
            height = ground.height
        return length

    def tick(self, tuning: Tuning, feet: Vec3, way: complex, further: float) -> None:
        """`further` is how much more than a step to look ahead."""
        self._wait -= 1
        if self._wait > 0:
            return
        probe, size, way = self._probe, tuning.size, direction_of(way)
        self._wait, self.gradient, self.going = _TICKS_BETWEEN_LOOKS, 0.0, 0.0
        probe.update(tuning, feet)
        centre, ahead, behind = flat(feet), _AHEAD * size + further, _BEHIND * size
        ground = probe.under(centre, feet[2])
        # Going on over open ground, all that is nearer has been seen already.
        is_going_on = not self.is_rough and dot(way, self._way) > _SAME_WAY_COSINE
        distances, self._way = (ahead,) if is_going_on else (ahead, ahead / 2, -behind), way
        self.is_rough = ground is None or not all(
            probe.is_on_plane(ground, centre + way * each) for each in distances
        )
        self.is_rough = self.is_rough or bool(
            ground and probe.has_step_before(ground, centre + way * ahead)
        )
        ground = ground or GroundPoint(centre, feet[2])
        self.gradient, self.is_uphill = abs(along := dot(ground.slope, way)), along > 0.0
        if self.is_rough:
            edges = probe.scan(probe.trace(ground, centre - way * behind), way, behind + ahead)
            slopes = (abs(dot(each.after.slope, way)) for each in edges if each.distance > behind)
            self.gradient = max(self.gradient, *slopes, 0.0)
            stairs = [
                (second.distance - first.distance, abs(second.rise))
                for first, second in pairwise(e for e in edges if abs(e.rise) > probe.min_ledge)
                if first.rise * second.rise > 0.0
                and second.distance - first.distance < _MAX_GOING * size
            ]
            if stairs:
                length, height = map(sum, zip(*stairs, strict=True))
                self.going, self.gradient = length / len(stairs), height / length
                self.is_uphill = sum(each.rise for each in edges) > 0.0
