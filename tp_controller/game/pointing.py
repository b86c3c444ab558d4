"""Where a click means a character to go."""

from ..maths.vectors import Vec3, direction_of
from ..physics.collision import Mask
from .cameras.pose import along
from .pawn import Pawn

_REACH_HEIGHTS = 60.0
_RAY_RADIUS_HEIGHTS = 0.005


def pointed_at(pawn: Pawn, origin: Vec3, direction: Vec3) -> Vec3 | None:
    """The ground that a ray meets or, if it meets a wall, the ground in front of that."""
    world, tuning = pawn.world, pawn.tuning
    reach, radius = _REACH_HEIGHTS * tuning.height, _RAY_RADIUS_HEIGHTS * tuning.height
    distance = world.sweep(origin, along(origin, direction, reach), radius, Mask.CHARACTER)
    if not 0.0 < distance < 0.999 * reach:
        return None
    x, y, z = along(origin, direction, distance)
    ground = world.ground_below((x, y, z))
    if ground is None or z - ground > 4.0 * radius:
        back = -2.0 * tuning.radius * direction_of(complex(direction[0], direction[1]))
        x, y = x + back.real, y + back.imag
        ground = world.ground_below((x, y, z))
    return None if ground is None else (x, y, ground)
