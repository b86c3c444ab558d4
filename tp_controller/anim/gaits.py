"""Which gait clips to blend for a pace and a direction."""

import math
from collections.abc import Mapping

from ..maths.vectors import Vec2, heading_of
from .clip import Clip
from .nodes import WeightedGait
from .roles import DIRECTIONS

_NO_GAIT = Clip(duration=1.0, loop=True, speed=1.0)


def ahead(
    clips: Mapping[str, Clip], role: str, weight: float, speed: float
) -> dict[str, WeightedGait]:
    return {role: WeightedGait(clips.get(role, _NO_GAIT), weight, speed)}


def towards(
    clips: Mapping[str, Clip], gait: str, weight: float, speed: float, direction: Vec2
) -> dict[str, WeightedGait]:
    """The two clips of a gait on either side of `direction`, which is in the character's frame."""
    roles = [gait, *(f"{gait}_{way}" for way in DIRECTIONS if f"{gait}_{way}" in clips)]
    if len(roles) == 1 or gait not in clips:
        return ahead(clips, gait, weight, speed)
    wanted = heading_of(direction)
    turns = {role: (heading_of(clips[role].direction) - wanted) % math.tau for role in roles}
    after, before = min(roles, key=turns.__getitem__), max(roles, key=turns.__getitem__)
    to_after, to_before = turns[after], math.tau - turns[before]
    if to_after + to_before < 0.9 * math.pi:
        # Weighted so that the two strides add up to one that points the right way.
        to_after = math.sin(to_after) * clips[after].stride
        to_before = math.sin(to_before) * clips[before].stride
    share = to_before / (to_after + to_before)
    forward = clips[gait]
    hurry = speed / (forward.speed * forward.rate)
    return {
        role: WeightedGait(clips[role], weight * part, clips[role].speed * clips[role].rate * hurry)
        for role, part in ((before, 1.0 - share), (after, share))
        if part > 1e-9
    }
