"""A sphere cast made of nearest-point queries."""

import math

from ..vectors import Vec3
from .view import View

_CREEP = 0.25  # radii gained even beside a wall; a spike between samples gets in by under 1%
_MOST_SAMPLES = 400  # a tiny sphere creeps faster than that instead of stalling


def sweep(view: View, start: Vec3, end: Vec3, radius: float, stride: float) -> float:
    """How far the sphere gets towards `end`; 0 if it starts in contact. Looks `stride` around."""
    length = math.dist(start, end)
    if not 0 < length < math.inf:
        return 0.0
    x, y, z = start
    dx, dy, dz = (end[0] - x) / length, (end[1] - y) / length, (end[2] - z) / length
    if radius < length / _MOST_SAMPLES:  # too small to be sure of being sampled near a wall
        wall = view.ray(start, (dx, dy, dz), length)
        length = max(wall[0] - radius, 0.0) if wall else length
        if not radius:
            return length
    creep = max(_CREEP * radius, length / _MOST_SAMPLES)
    free = at = 0.0
    while True:
        limit = radius + min(stride, length - at)
        hit = view.nearest(x + dx * at, y + dy * at, z + dz * at, limit)
        distance = hit[0] if hit else limit
        if distance < radius:
            break
        if at >= length or distance - radius >= length - at:
            return length
        # The empty ball around this sample holds the sphere's whole path for this far.
        free, at = at, min(at + math.sqrt(distance * distance - radius * radius) + creep, length)
    # Newton's method on the distance, held between a free and a blocked sample.
    blocked, tolerance = at, 1e-4 * radius
    for _ in range(24):
        if blocked - free <= tolerance:
            break
        guess = -1.0
        if hit:
            closing = (hit[1] - x) * dx + (hit[2] - y) * dy + (hit[3] - z) * dz - at
            if closing > 0:
                guess = at + (hit[0] - radius - tolerance / 2) * hit[0] / closing
        at = guess if free < guess < blocked else (free + blocked) / 2
        hit = view.nearest(x + dx * at, y + dy * at, z + dz * at, 2 * radius)
        if hit and hit[0] < radius:
            blocked = at
        elif hit and hit[0] < radius + tolerance and at == guess:
            return at
        else:
            free = at
    return free
