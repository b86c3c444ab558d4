"""Whether and how fast a mark can be passed on the way to the next."""

import cmath
import math
from typing import NamedTuple

from ....maths.vectors import Vec3, direction_of, flat
from ....physics.collision import Mask
from ..controller import ControlContext
from .pacing import Pacing
from .timing import speed_to_stop_in

_MAX_BEND = 2.0 * math.sin(math.radians(110) / 2)
"""A sharper corner is a reversal, for which people stop."""
_STRAIGHT_BEND = 0.2
_LEAD_SECONDS = 0.4
_MIN_LEAD_HEIGHTS, _ROOM_HEIGHTS, _MIN_ONWARD_HEIGHTS = 0.17, 0.5, 0.5
_LOOKS = 8


class Corner(NamedTuple):
    bend: float
    """The change in its unit direction."""
    speed: float
    height: float

    def lead(self, speed: float) -> float:
        """How far before the mark it makes for the next."""
        return max(_MIN_LEAD_HEIGHTS * self.height, _LEAD_SECONDS * speed * min(self.bend, 1.0))


def corner_at(
    context: ControlContext, mark: Vec3, onward: Vec3, way: complex, pacing: Pacing
) -> Corner | None:
    """None where it must stop. `way` is the direction in which it comes to the mark."""
    pawn, leg = context.pawn, flat(onward) - flat(mark)
    height, bend = pawn.tuning.height, abs(direction_of(leg) - way)
    if bend > _MAX_BEND or abs(leg) < _MIN_ONWARD_HEIGHTS * height:
        return None
    (x, y, z), (a, b, c) = mark, onward
    is_in_sight = pawn.world.is_clear(
        (x, y, z + height / 2), (a, b, c + height / 2), Mask.CHARACTER
    )
    speed = speed_to_stop_in(_ROOM_HEIGHTS * height, pacing.braking) / max(bend, 1e-3)
    speed = min(speed, speed_to_stop_in(abs(leg), pacing.braking), pacing.top_speed)
    corner = Corner(bend, speed, height)
    if bend < _STRAIGHT_BEND and is_in_sight:
        return corner if _is_safe(context, mark, [way * corner.lead(speed)]) else None
    # It cuts the corner, and then swings wide of the next leg.
    reach = corner.lead(speed)
    around = [cmath.rect(e * reach, math.tau * n / _LOOKS) for e in (0.5, 1) for n in range(_LOOKS)]
    around += [direction_of(leg) * e * reach + way * reach / 2 for e in (1, 2)]
    return corner if _is_safe(context, mark, around) else None


def _is_safe(context: ControlContext, mark: Vec3, offsets: list[complex]) -> bool:
    """Whether there is ground at each, as on stairs at the worst, and no hazard."""
    pawn, (x, y, z) = context.pawn, mark
    navigator = context.navigators.of(pawn.tuning)
    for offset in offsets:
        slack = pawn.tuning.step_height + 0.7 * abs(offset)
        ground = pawn.world.ground_below((x + offset.real, y + offset.imag, z + slack))
        if ground is None or z - ground > slack:
            return False
        if navigator.is_hazardous((x + offset.real, y + offset.imag, ground)):
            return False
    return True
