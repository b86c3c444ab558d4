"""The point nearest to a wanted one that is in front of some lines or planes."""

import math
from collections.abc import Sequence

from ...maths.vectors import Vec3

HalfPlane = tuple[float, float, float]  # allows a x + b y >= c; (a, b) is at most about 1 long
Plane = tuple[float, float, float, float]  # allows a x + b y + c z >= d; a unit normal

_PARALLEL = 1e-6


def nearest_2d(
    x: float, y: float, lines: Sequence[HalfPlane], tolerance: float
) -> tuple[float, float] | None:
    """None if the lines leave no room. A line may be crossed by `tolerance`."""
    px, py = x, y
    for index, (a, b, c) in enumerate(lines):
        if a * px + b * py >= c - tolerance:
            continue
        length = math.hypot(a, b)
        if length < _PARALLEL:
            return None
        # The answer lies on this line; the earlier ones only limit how far along it.
        a, b, c = a / length, b / length, c / length
        push = c - a * x - b * y
        px, py = x + a * push, y + b * push
        low, high = -math.inf, math.inf
        for u, v, w in lines[:index]:
            rate, lack = v * a - u * b, w - tolerance - u * px - v * py
            if rate > _PARALLEL:
                low = max(low, lack / rate)
            elif rate < -_PARALLEL:
                high = min(high, lack / rate)
            elif lack > 0:
                return None
        if low > high:
            return None
        along = min(max(0.0, low), high)
        px, py = px - b * along, py + a * along
    return px, py


def nearest_3d(
    x: float, y: float, z: float, planes: Sequence[Plane], tolerance: float
) -> Vec3 | None:
    """None if the planes leave no room."""
    px, py, pz = x, y, z
    for index, (a, b, c, d) in enumerate(planes):
        if a * px + b * py + c * pz >= d - tolerance:
            continue
        push = d - a * x - b * y - c * z
        px, py, pz = x + a * push, y + b * push, z + c * push
        if not index:
            continue
        # The earlier planes cut lines into this one, whose axes are u and v.
        flat = math.hypot(a, b)
        ux, uy = (-b / flat, a / flat) if flat > _PARALLEL else (1.0, 0.0)
        vx, vy, vz = -c * uy, c * ux, a * uy - b * ux
        lines = [
            (e * ux + f * uy, e * vx + f * vy + g * vz, h - e * px - f * py - g * pz)
            for e, f, g, h in planes[:index]
        ]
        found = nearest_2d(0.0, 0.0, lines, tolerance)
        if found is None:
            return None
        u, v = found
        px, py, pz = px + ux * u + vx * v, py + uy * u + vy * v, pz + vz * v
    return px, py, pz
