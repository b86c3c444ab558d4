"""Tells a sky sphere, dome or box from a solid or a room, by its shape alone."""

import math

import numpy as np

from ...maths.vectors import Vec3
from ..collision import World
from ..collision.mesh import Array
from ..collision.query import SurfaceHit

_MIN_SPHERE_HEIGHTS = 2.5  # from the character to the top and to the bottom
_MIN_BOX_HEIGHTS = 4.0  # it is more, because a flat bottom may be meant as a floor
_VAST_HEIGHTS = 10.0  # under a roof this high, a character in mid-air is not sunk in a solid
_MIN_BOX_DROP_FRACTION = 1 / 3  # a character who is lower in the box than this is in a hall
_MAX_BOX_ASPECT = 4.0  # width over height: a flatter box is a slab
_MIN_COVER_FRACTION = 0.9  # of all directions, since the faces at a pole may be missing
_MAX_TRIANGLES = 500_000  # more is a level, and slow to measure


def is_sky(world: World, overhead: SurfaceHit, point: Vec3, height: float) -> bool:
    """Whether a surface above the point is that of a sky, which may have a floor of its own."""
    is_vast = overhead[0] >= _VAST_HEIGHTS * height
    return _is_shell(world, overhead, point, height, any_drop=is_vast)


def floor_below(world: World, point: Vec3, height: float) -> SurfaceHit | None:
    """The first surface straight down, unless that is the bottom of a sky."""
    hit = world.hit_below(point)
    return None if hit is None or _is_shell(world, hit, point, height, any_drop=False) else hit


def _is_shell(world: World, hit: SurfaceHit, point: Vec3, height: float, any_drop: bool) -> bool:
    """Whether the hit is on a large, empty shell around the point."""
    collider = world.collider_of(hit) if hit[0] >= _MIN_SPHERE_HEIGHTS * height else None
    if collider is None or collider.triangle_count > _MAX_TRIANGLES:
        return False
    corners = collider.corners() - np.array(point)[:, None, None]
    low, high = corners.min(axis=(1, 2)), corners.max(axis=(1, 2))
    if high[2] < _MIN_SPHERE_HEIGHTS * height:
        return False
    fractions = _solid_angles(corners)
    net, gross = abs(fractions.sum()), np.abs(fractions).sum()
    # Where no face hides another, they all turn one side to the point. Solidify doubles them.
    is_single, is_double = gross - net < 1e-3, abs(gross - 2) < 1e-3 and net < 1e-3
    if _is_open_below(corners):  # a dome
        return bool(is_single and high[2] >= _MIN_BOX_HEIGHTS * height)
    if not (is_double or (is_single and net >= _MIN_COVER_FRACTION)):
        return False
    drop, (*widths, tall) = math.inf if any_drop else -low[2], high - low
    has_flat_bottom = (corners[2].max(axis=0) < low[2] + 1e-6 * tall).any()
    if not has_flat_bottom:
        return bool(drop >= _MIN_SPHERE_HEIGHTS * height)
    least = max(_MIN_BOX_HEIGHTS * height, _MIN_BOX_DROP_FRACTION * tall)
    return bool(drop >= least and max(widths) <= _MAX_BOX_ASPECT * tall)


def _is_open_below(corners: Array) -> bool:
    """Whether no triangle that reaches below the origin lies across its vertical."""
    x, y, _ = corners[:, :, corners[2].min(axis=0) < 0]
    crosses = x * np.roll(y, -1, axis=0) - y * np.roll(x, -1, axis=0)
    is_across = ((crosses >= 0).all(axis=0) | (crosses <= 0).all(axis=0)) & crosses.any(axis=0)
    return not is_across.any()


def _solid_angles(corners: Array) -> Array:
    """Each triangle's signed solid angle at the origin, as a fraction of the whole sphere."""
    a, b, c = (corners / np.maximum(np.linalg.norm(corners, axis=0), 1e-30)).swapaxes(0, 1)
    volume = (a * np.cross(b, c, axis=0)).sum(axis=0)
    return np.arctan2(volume, 1 + (a * b + b * c + c * a).sum(axis=0)) / math.tau
