"""Finds room for a capsule that starts overlapping, sunk or inside a solid."""

import math
from collections.abc import Iterator

from ...maths.vectors import ZERO, Vec3
from ..collision import World
from ..collision.query import DOWN, UP, CollisionQuery, SurfaceHit
from .capsule import Capsule
from .motions import depenetrate
from .sky import floor_below, is_sky
from .solver import solve_move

_SIDEWAYS = [(math.cos(a), math.sin(a)) for a in (k * math.tau / 8 for k in range(8))]
# These are askew, because a ray exactly through an edge of a box can slip between its faces.
_AROUND = [(math.cos(a), math.sin(a), 0.0) for a in (0.05 + k * math.tau / 24 for k in range(24))]
_SKYWARDS = (0.012, 0.016, math.sqrt(1 - 0.02**2))
_SEARCH_HEIGHTS = 4.0
_CRAMPED_HEIGHTS = 2.5  # a closed shape that is wider may be a room
_SIGHT_HEIGHTS = 50.0
# A start on a slope or a hair inside the floor is lifted by less, and that is no news.
_NOTABLE_RISE_RADII = 0.5
_NOTABLE_SHIFT_RADII = 0.1


def find_room(world: World, capsule: Capsule, start: Vec3) -> Vec3 | None:
    """The start itself if it is clear, else a near position that is, else None."""
    x, y, z = start
    height = capsule.height
    under_sky = _is_under_sky(world, capsule, start)
    # With nothing below and a surface just above, the character is under its floor.
    above = capsule.query.ray(start, UP, 2 * height)
    if above is not None and not floor_below(world, (x, y, z + capsule.radius), height):
        on_top = (x, y, above[3])
        if room := _room_at(capsule, on_top, under_sky):
            return room
    for candidate in _candidates(capsule, start):
        if room := _room_at(capsule, candidate, under_sky):
            return room
    return None


def obstruction(world: World, capsule: Capsule, start: Vec3, end: Vec3 | None) -> str | None:
    """The label of what kept the capsule from `start`, if it ended elsewhere or found no room."""
    query, radius, height = capsule.query, capsule.radius, capsule.height
    if end is not None:
        shift, rise = math.dist(start[:2], end[:2]), end[2] - start[2]
        if shift < _NOTABLE_SHIFT_RADII * radius and rise < _NOTABLE_RISE_RADII * radius:
            return None
    if is_buried(query, start, height, _is_under_sky(world, capsule, start)):
        hit = _overhead(query, start, height)
    else:
        hit = _deepest_overlap(capsule, start) or query.ray(start, UP, 2 * height)
    return _label(world, hit) if hit else None


def _deepest_overlap(capsule: Capsule, position: Vec3) -> SurfaceHit | None:
    x, y, z = position
    radius, length = capsule.radius, capsule.height - 2 * capsule.radius
    count = max(math.ceil(length / capsule.max_substep), 1)
    levels = (z + radius + length * k / count for k in range(count + 1))
    hits = (capsule.query.nearest(x, y, level, radius - capsule.slop) for level in levels)
    return min(filter(None, hits), key=lambda hit: hit[0], default=None)


def enclosure(world: World, capsule: Capsule, position: Vec3) -> str | None:
    """The label of the closed shape, with outward faces, that a position is in."""
    query, height = capsule.query, capsule.height
    hit = _overhead(query, position, height) if _spans_inside(query, position, height) else None
    return _label(world, hit) if hit else None


def _label(world: World, hit: SurfaceHit) -> str:
    collider = world.collider_of(hit)
    return collider.label if collider else "the virtual floor"


def _overhead(query: CollisionQuery, position: Vec3, height: float) -> SurfaceHit | None:
    x, y, z = position
    return query.ray((x, y, z + height / 2), _SKYWARDS, _SIGHT_HEIGHTS * height)


def _is_under_sky(world: World, capsule: Capsule, position: Vec3) -> bool:
    """Whether a sky with outward faces is all that makes the position seem buried."""
    query, height = capsule.query, capsule.height
    hit = _overhead(query, position, height) if is_buried(query, position, height) else None
    return hit is not None and is_sky(world, hit, position, height)


def _candidates(capsule: Capsule, start: Vec3) -> Iterator[Vec3]:
    """Nearest first, and upwards before sideways."""
    x, y, z = start
    yield start
    distance = 0.0
    while distance < _SEARCH_HEIGHTS * capsule.height:
        distance += max(capsule.max_substep, 0.15 * distance)
        yield x, y, z + distance
        for dx, dy in _SIDEWAYS:
            beside = (x + dx * distance, y + dy * distance, z)
            # Being put beside a floor, over the void, is no rescue.
            if capsule.query.ray((*beside[:2], z + capsule.radius), DOWN, 2 * capsule.height):
                yield beside


def _room_at(capsule: Capsule, position: Vec3, under_sky: bool) -> Vec3 | None:
    # Straight up out of a slope if possible, so that the character starts where it was put.
    move = solve_move(capsule, position, ZERO, None, (0.0, 0.0)) or depenetrate(capsule, position)
    if move is None or is_buried(capsule.query, move.position, capsule.height, under_sky):
        return None
    return move.position


def _spans_inside(query: CollisionQuery, position: Vec3, height: float) -> list[float]:
    """The widths of the closed shape around a position; none unless it is back faces all round."""
    middle = (position[0], position[1], position[2] + height / 2)
    lengths = []
    for direction in (_SKYWARDS, *_AROUND):
        hit = query.ray(middle, direction, _SIGHT_HEIGHTS * height)
        if hit is None or sum(hit[4][k] * direction[k] for k in range(3)) <= 0:
            return []
        lengths.append(hit[0])
    half = len(_AROUND) // 2
    return [lengths[1 + k] + lengths[1 + k + half] for k in range(half)]


def is_buried(
    query: CollisionQuery, position: Vec3, height: float, under_sky: bool = False
) -> bool:
    """Whether a clear position is inside a solid.

    Only the way faces point tells inside from outside, and people make rooms from plain cubes.
    So a closed shape is a solid only if it is cramped, or is no sky and has no floor near the feet.
    """
    spans = _spans_inside(query, position, height)
    if not spans:
        return False
    if min(spans) <= _CRAMPED_HEIGHTS * height and max(spans) <= 1.5 * _CRAMPED_HEIGHTS * height:
        return True
    x, y, z = position
    return not under_sky and query.ray((x, y, z + height / 2), DOWN, 1.5 * height) is None
