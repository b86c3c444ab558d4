"""Finds room for a capsule that starts overlapping, sunk or inside a solid."""

import math
from collections.abc import Iterator

from ..collision.view import View
from ..vectors import Vec3
from .capsule import DOWN, UP, Capsule
from .motions import free

_AROUND = [(math.cos(a), math.sin(a), 0.0) for a in (k * math.tau / 24 for k in range(24))]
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
        for dx, dy, _ in _AROUND[::3]:
            beside = (x + dx * distance, y + dy * distance, z)
            # Being put beside a floor, over the void, is no rescue.
            if capsule.view.ray((*beside[:2], z + capsule.radius), DOWN, 2 * capsule.height):
                yield beside


def _room_at(capsule: Capsule, position: Vec3) -> Vec3 | None:
    move = free(capsule, position)
    if move is None or is_buried(capsule.view, move.position, capsule.height):
        return None
    return move.position


def is_buried(view: View, position: Vec3, height: float) -> bool:
    """Whether a clear position is inside a solid.

    Only the way faces point tells inside from outside, and people make rooms from plain cubes.
    So back faces all round are a solid only if they are cramped or have no floor near the feet.
    """
    x, y, z = position
    middle = (x, y, z + height / 2)
    lengths = []
    for direction in (UP, *_AROUND):
        hit = view.ray(middle, direction, _SIGHT * height)
        if hit is None or sum(hit[4][k] * direction[k] for k in range(3)) <= 0:
            return False
        lengths.append(hit[0])
    half = len(_AROUND) // 2
    across = [lengths[1 + k] + lengths[1 + k + half] for k in range(half)]
    if min(across) <= _CRAMPED * height and max(across) <= 1.5 * _CRAMPED * height:
        return True
    return view.ray(middle, DOWN, 1.5 * height) is None
