"""What goes into the world: raw triangles, and a mask that says what they stop."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntFlag
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ...errors import Error

Array = NDArray[Any]

# A coordinate past this is as useless as NaN, and is treated the same.
MAX_COORDINATE = 1e9


class Mask(IntFlag):
    """A query meets the colliders whose mask shares a bit with its own."""

    CHARACTER = 1
    """It stops capsules and feet, and a character's blows and sight."""
    CAMERA = 2
    ALL = CHARACTER | CAMERA


@dataclass(frozen=True, eq=False)
class Mesh:
    """May hold NaN, degenerate or sliver triangles, or nothing. The arrays are never changed."""

    name: str
    vertices: Array  # (n, 3) float32
    triangles: Array  # (m, 3) int32

    def __post_init__(self) -> None:
        for rows in (self.vertices, self.triangles):
            if rows.size and rows.shape[1:] != (3,):
                raise Error(
                    f'The mesh of "{self.name}" has an array of shape {rows.shape}. '
                    "Give three coordinates a vertex and three vertex numbers a triangle."
                )


class Collider(NamedTuple):
    """One instance of a mesh, for the rare questions that are about an object and not a surface."""

    label: str
    """How a message refers to it, quotes included."""
    triangle_count: int
    corners: Callable[[], Array]
    """Gives its triangles in the world, indexed [axis, corner, triangle]."""
