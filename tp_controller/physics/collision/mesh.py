"""Raw triangles, as the scene holds them."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ...errors import Error

Array = NDArray[Any]

# A coordinate past this is as useless as NaN, and is treated the same.
FARTHEST = 1e9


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
