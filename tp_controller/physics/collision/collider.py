"""One mesh in one place, for the rare questions that are about an object and not a surface."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...maths.vectors import Vec3
from .mesh import Array
from .triangles import build_tree


class Collider(NamedTuple):
    label: str
    """How a message refers to it, quotes included."""
    triangle_count: int
    corners: Callable[[], Array]
    """Gives its triangles in the world, indexed [axis, corner, triangle]."""


def nearest_of(
    candidates: Iterable[tuple[Collider, Array]], point: Vec3, limit: float
) -> Collider | None:
    """Each candidate comes with those of its triangles that are near the point."""
    best, least = None, limit
    for collider, corners in candidates:
        if tree := build_tree(corners, point, 0.0):
            distance = tree.find_nearest((0.0, 0.0, 0.0))[3]
            if distance is not None and distance < least:
                best, least = collider, distance
    return best
