"""Finds room for a capsule that starts overlapping, sunk or inside a solid."""

import math
from collections.abc import Iterator

from ..collision.view import View
from ..vectors import ZERO, Vec3
from .capsule import DOWN, UP, Capsule
from .motions import free
from .solver import travel

_SIDEWAYS = [(math.cos(a), math.sin(a)) for a in (k * math.tau / 8 for k in range(8))]
# Askew, because a ray exactly through an edge of a box can slip between its faces.
_AROUND = [(math.cos(a), math.sin(a), 0.0) for a in (0.05 + k * math.tau / 24 for k in range(24))]
_SKYWARDS = (0.012, 0.016, math.sqrt(1 - 0.02**2))
_SEARCH = 4.0  # heights
_CRAMPED = 2.5  # heights across: a closed shape that is wider may be a room
_SIGHT = 50.0  # heights


def find_room(capsule: Capsule, start: Vec3) -> Vec3 | None:
    """The start itself if it is clear, else a near position that is, else None."""
    x, y, z = start
    height = capsule.height
    if capsule.view.ray((x, y, z + capsule.radius), DOWN, math.inf) is None:
        # With nothing below and a surface just above, the character is under its floor.
        above = capsule.view.ray(start, UP, 2 * height)
        if above is not None and (room := _room_at(capsule, (x, y, above[3]))):
            return room
    for candidate in _candidates(capsule, start):
        if room := _room_at(capsule, candidate):
            return room
    return None


def _candidates(capsule: Capsule, start: Vec3) -> Iterator[Vec3]:
    """Nearest first, and upwards before sideways."""
    x, y, z = start
    yield start
    distance = 0.0
    while distance < _SEARCH * capsule.height:
        distance += max(capsule.stride, 0.15 * distance)
        yield x, y, z + distance
        for dx, dy in _SIDEWAYS:
            beside = (x + dx * distance, y + dy * distance, z)
            # Being put beside a floor, over the void, is no rescue.
            if capsule.view.ray((*beside[:2], z + capsule.radius), DOWN, 2 * capsule.height):
                yield beside


def _room_at(capsule: Capsule, position: Vec3) -> Vec3 | None:
    # Straight up out of a slope if possible, so that the character starts where it was put.
    move = travel(capsule, position, ZERO, None, (0.0, 0.0)) or free(capsule, position)
    if move is None or is_buried(capsule.view, move.position, capsule.height):
        return None
    return move.position


def spans_inside(view: View, position: Vec3, height: float) -> list[float]:
    """The widths of the closed shape around a position; none unless it is back faces all round."""
    middle = (position[0], position[1], position[2] + height / 2)
    lengths = []
    for direction in (_SKYWARDS, *_AROUND):
        hit = view.ray(middle, direction, _SIGHT * height)
        if hit is None or sum(hit[4][k] * direction[k] for k in range(3)) <= 0:
            return []
        lengths.append(hit[0])
    half = len(_AROUND) // 2
    return [lengths[1 + k] + lengths[1 + k + half] for k in range(half)]


def is_buried(view: View, position: Vec3, height: float) -> bool:
    """Whether a clear position is inside a solid.

    Only the way faces point tells inside from outside, and people make rooms from plain cubes.
    So a closed shape is a solid only if it is cramped or has no floor near the feet.
    """
    spans = spans_inside(view, position, height)
    if not spans:
        return False
    if min(spans) <= _CRAMPED * height and max(spans) <= 1.5 * _CRAMPED * height:
        return True
    x, y, z = position
    return view.ray((x, y, z + height / 2), DOWN, 1.5 * height) is None
