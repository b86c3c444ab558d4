"""A character's directions as the game reads them: plain values, in world space."""

import math
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from ..maths.vectors import Vec3

BESIDE_RADII = 3.0
"""A route that ends this near to a solid goal has got there."""


@dataclass
class Place:
    """A point, or an object's position. The session keeps that of a moving object up to date."""

    label: str
    """For messages: a name in quotes, or coordinates."""
    point: Vec3
    pawn: int | None = None
    """The index of the character that it stands for, if that takes part."""
    box: "Area | None" = None
    """The bounds of an object that may be solid, beside which a way may end."""

    @classmethod
    def at(cls, point: Vec3) -> "Place":
        return cls("({:.2f}, {:.2f}, {:.2f})".format(*point), point)


class Area(NamedTuple):
    centre: Vec3
    axes: tuple[tuple[Vec3, float], ...]
    """Three unit directions, each with the half-length along it."""

    def covers(self, point: Vec3, margin: float) -> bool:
        """An upright axis is `margin` longer each way, so that a flat area covers its ground."""
        x, y, z = (point[axis] - self.centre[axis] for axis in range(3))
        return all(
            abs(x * ax + y * ay + z * az) <= half + margin * abs(az)
            for (ax, ay, az), half in self.axes
        )

    def random_point(self, random: Random) -> Vec3:
        """At the height of its centre."""
        x, y, z = self.centre
        for (dx, dy, _), half in self.axes:
            along = random.uniform(-half, half)
            x, y = x + dx * along, y + dy * along
        return x, y, z

    def distance_to(self, point: Vec3) -> float:
        x, y, z = (point[axis] - self.centre[axis] for axis in range(3))
        outside = (abs(x * ax + y * ay + z * az) - half for (ax, ay, az), half in self.axes)
        return math.hypot(*(max(each, 0.0) for each in outside))


class Deadline(NamedTuple):
    frame: int
    tick: float
    ticks_per_frame: float


class Travel(NamedTuple):
    """To a place, or along the points of a curve that ends there."""

    place: Place
    gait: int = 1
    """The level of pace: 1 walks, 2 runs and 3 sprints."""
    face: Place | float | None = None
    """What to face in the end, or the heading."""
    deadline: Deadline | None = None
    curve: tuple[Vec3, ...] = ()
    onward: Place | None = None
    """The next mark, if it is not to stop on this one."""


class Wait(NamedTuple):
    seconds: float


class PlayClips(NamedTuple):
    clips: tuple[tuple[str, float], ...]
    """Each role with the seconds that it repeats for. With 0 it plays once."""


class LookAt(NamedTuple):
    place: Place | None


class Wander(NamedTuple):
    label: str
    area: Area
    gait: int
    seconds: float


Direction = Travel | Wait | PlayClips | LookAt | Wander
