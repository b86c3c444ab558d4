"""From a pose's numbers to each part's rotation, with the hands kept out of the character."""

import math

from mathutils import Quaternion, Vector

from ...maths.arrays import Floats
from .body import PARENTS, PARTS, both
from .frames import ROTATIONS
from .motion_map import Arms

_ARMS = list(zip((1.0, -1.0), both("upper_arm"), both("forearm"), both("hand"), strict=True))
_SOFTNESS = 0.15
"""A hand begins to give way this much of its room before it must."""


def turns_of(pose: Floats, arms: Arms) -> list[Quaternion]:
    """In the character's own space. The last is that of `FIXED`."""
    local = [Quaternion(row).normalized() for row in pose[ROTATIONS].reshape(-1, 4).tolist()]
    for sign, upper, _, _ in _ARMS:
        local[upper] = Quaternion((0.0, 1.0, 0.0), -sign * arms.spread) @ local[upper]
    turns = local[:1]
    for rotation, above in zip(local[1:], PARENTS[1:], strict=True):
        turns.append(turns[above] @ rotation)
    for sign, *parts in _ARMS:
        if (swing := _swing_clear(turns, arms, sign, parts[0], parts[1])) is not None:
            for part in parts:
                turns[part] = swing @ turns[part]
    return [*turns, Quaternion()]


def _swing_clear(
    turns: list[Quaternion], arms: Arms, sign: float, upper: int, lower: int
) -> Quaternion | None:
    """The trunk is taken to be an elliptic cylinder that turns with the spine."""
    trunk, (x, _, z), (first, second) = turns[PARTS["spine"]], arms.shoulder[:], arms.lengths
    shoulder = turns[0] @ arms.waist + turns[PARTS["chest"]] @ Vector((sign * x, 0.0, z))
    reach = turns[upper] @ Vector((sign * first, 0.0, 0.0))
    reach += turns[lower] @ Vector((sign * second, 0.0, 0.0))
    x, y, _ = (trunk.conjugated() @ (shoulder + reach))[:]
    out = math.hypot(x / arms.room[0], y / arms.room[1])
    if not 0.0 < out < 1.0 + _SOFTNESS:
        return None
    wanted = 1.0 + max(out - 1.0 + _SOFTNESS, 0.0) ** 2 / (4 * _SOFTNESS)
    # Near the axis there is no telling which way is out, so the push fades.
    push = (wanted - out) / max(out, 0.5)
    return reach.rotation_difference(reach + trunk @ Vector((x * push, y * push, 0.0)))
