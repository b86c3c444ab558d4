"""Which gait clips to blend for a pace and a direction."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..maths.vectors import Vec2, clamp, heading_of, lerp, wrap_angle
from .clip import Clip
from .nodes import WeightedGait
from .roles import DIRECTIONS

MAX_TWIST = math.radians(45)
"""How far the model may turn from where it faces, to make a clip step the way it travels."""
_MAX_BLENDED_ANGLE = math.radians(100)
_MAX_BLENDED_STRIDES = 2.0
"""Clips that are further apart, or whose strides differ by more, blend into a shuffle."""
_ALONE_FRACTION = 0.4
"""Each of two such clips plays alone over at most this much of the angle between them."""
_NO_GAIT = Clip(duration=1.0, loop=True, speed=1.0)


class GaitChoice(NamedTuple):
    gaits: dict[str, WeightedGait]
    twist: float = 0.0
    """The rotation about Z that makes them step in the wanted direction."""


def towards(
    clips: Mapping[str, Clip], gait: str, weight: float, speed: float, direction: Vec2 | None
) -> GaitChoice:
    """The two clips of a gait on either side of `direction`, which is in the character's space.

    With no direction it is the forward clip.
    """
    roles = _roles_of(clips, gait) if direction else []
    if direction is None or len(roles) < 2:
        return GaitChoice({gait: WeightedGait(clips.get(gait, _NO_GAIT), weight, speed)})
    wanted = heading_of(direction)
    angles = {role: (heading_of(clips[role].direction) - wanted) % math.tau for role in roles}
    after, before = min(roles, key=angles.__getitem__), max(roles, key=angles.__getitem__)
    to_after, to_before = angles[after], math.tau - angles[before]
    first, second, gap = clips[before], clips[after], to_after + to_before
    alpha, twist = to_before / gap, 0.0
    # A rig with no sideways clip at all keeps facing ahead, and slides.
    if alone := _widest_twist(first, second) if len(roles) > 2 else 0.0:
        alpha = clamp((to_before - alone) / (gap - 2.0 * alone), 0.0, 1.0)
        twist = lerp(min(to_before, alone), -min(to_after, alone), alpha)
    share = alpha
    if _are_alike(first, second):
        # Weighted so that the two strides add up to one that points the right way.
        pull = math.sin(to_before) * first.stride
        share = pull / (pull + math.sin(to_after) * second.stride)
        alpha = alpha if alone else share
    rate = speed / (clips[gait].speed * clips[gait].rate)
    speed = rate * lerp(first.speed * first.rate, second.speed * second.rate, share)
    parts = ((before, 1.0 - alpha), (after, alpha))
    weighted = {r: WeightedGait(clips[r], weight * part, speed) for r, part in parts if part > 1e-9}
    return GaitChoice(weighted, twist)


def widest_twist(clips: Mapping[str, Clip]) -> float:
    """The most that `towards` turns the model, for any gait and direction."""
    twists = [0.0]
    for gait in ("walk", "run"):
        ring = [clips[role] for role in _roles_of(clips, gait)]
        ring.sort(key=lambda clip: heading_of(clip.direction))
        twists += map(_widest_twist, ring, [*ring[1:], *ring[:1]]) if len(ring) > 2 else ()
    return max(twists)


def _roles_of(clips: Mapping[str, Clip], gait: str) -> list[str]:
    ways = [f"{gait}_{way}" for way in DIRECTIONS if f"{gait}_{way}" in clips]
    return [gait, *ways] if gait in clips else []


def _gap(first: Clip, second: Clip) -> float:
    """Here and below, `second` is the next clip anticlockwise."""
    return (heading_of(second.direction) - heading_of(first.direction)) % math.tau


def _are_alike(first: Clip, second: Clip) -> bool:
    short, long = sorted((first.stride, second.stride))
    return 1e-6 < _gap(first, second) < _MAX_BLENDED_ANGLE and long < _MAX_BLENDED_STRIDES * short


def _widest_twist(first: Clip, second: Clip) -> float:
    """0 for clips that blend well. Their legs must swing much the same way under the hips."""
    gap = _gap(first, second)
    under_hips = wrap_angle(gap - second.hips_heading + first.hips_heading)
    if _are_alike(first, second) and abs(under_hips) < _MAX_BLENDED_ANGLE:
        return 0.0
    return min(MAX_TWIST, _ALONE_FRACTION * gap)
