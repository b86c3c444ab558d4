"""Which gait clips to blend for a pace and a direction."""

import math
from collections.abc import Mapping

from ..maths.vectors import Vec2, heading_of
from .clip import Clip
from .nodes import WeightedGait
from .roles import DIRECTIONS

_NO_GAIT = Clip(duration=1.0, loop=True, speed=1.0)


def towards(
    clips: Mapping[str, Clip], gait: str, weight: float, speed: float, direction: Vec2 | None
) -> dict[str, WeightedGait]:
    """The two clips of a gait on either side of `direction`, which is in the character's space.

    With no direction it is the forward clip.
    """
    ways = [f"{gait}_{way}" for way in DIRECTIONS if f"{gait}_{way}" in clips] if direction else []
    if direction is None or not ways or gait not in clips:
        return {gait: WeightedGait(clips.get(gait, _NO_GAIT), weight, speed)}
    roles = [gait, *ways]
    wanted = heading_of(direction)
    angles = {role: (heading_of(clips[role].direction) - wanted) % math.tau for role in roles}
    after, before = min(roles, key=angles.__getitem__), max(roles, key=angles.__getitem__)
    to_after, to_before = angles[after], math.tau - angles[before]
    if to_after + to_before < 0.9 * math.pi:
        # Weighted so that the two strides add up to one that points the right way.
        to_after = math.sin(to_after) * clips[after].stride
        to_before = math.sin(to_before) * clips[before].stride
    alpha = to_before / (to_after + to_before)
    forward = clips[gait]
    rate = speed / (forward.speed * forward.rate)
    return {
        role: WeightedGait(clips[role], weight * part, clips[role].speed * clips[role].rate * rate)
        for role, part in ((before, 1.0 - alpha), (after, alpha))
        if part > 1e-9
    }
