"""The overlays' geometry, as polylines in world space."""

import cmath
import math
from typing import Any

from mathutils import Vector

from ...anim.frame import AnimationFrame
from ...anim.matching.player import Path
from ...maths.vectors import Vec3, flat, rotate
from ...settings.tuning import Tuning

Line = list[Vec3]

_SEGMENTS = 32
_ANGLES = [math.tau * step / _SEGMENTS for step in range(_SEGMENTS + 1)]


def to_world(line: Line, origin: Vec3, heading: float) -> Line:
    """A line given as (left, forward, up), for somebody who stands at `origin`."""
    rotated = ((rotate((left, -forward), heading), up) for left, forward, up in line)
    return [(origin[0] + x, origin[1] + y, origin[2] + up) for (x, y), up in rotated]


def circle(radius: float, up: float) -> Line:
    return [(radius * math.cos(angle), radius * math.sin(angle), up) for angle in _ANGLES]


def capsule(tuning: Tuning, height: float, feet: Vec3, heading: float) -> list[Line]:
    radius = min(tuning.radius, height / 2)
    half = _ANGLES[: _SEGMENTS // 2 + 1]
    cap = [(radius * math.cos(angle), radius * math.sin(angle)) for angle in half]
    outline = [(out, height - radius + up) for out, up in cap]
    outline += [(-out, radius - up) for out, up in cap] + outline[:1]
    nose = [(0.4 * radius, 1.15 * radius), (0.0, 1.6 * radius), (-0.4 * radius, 1.15 * radius)]
    lines = [
        circle(radius, radius),
        circle(radius, height - radius),
        [(out, 0.0, up) for out, up in outline],
        [(0.0, out, up) for out, up in outline],
        [(left, forward, height / 2) for left, forward in nose],
    ]
    return [to_world(line, feet, heading) for line in lines]


def jump_arc(tuning: Tuning, speed: float, feet: Vec3, heading: float) -> Line:
    """The feet's flight over level ground. Its middle point is the apex."""
    flight = 2 * tuning.jump_speed / tuning.gravity
    times = [flight * step / _SEGMENTS for step in range(_SEGMENTS + 1)]
    arc = [(0.0, speed * t, (tuning.jump_speed - tuning.gravity * t / 2) * t) for t in times]
    return to_world(arc, feet, heading)


def footprint(position: Vec3, heading: float, size: float) -> Line:
    sole = [
        ((0.04 + 0.012 * math.sin(angle)) * math.cos(angle), 0.12 * math.sin(angle))
        for angle in _ANGLES[::2]
    ]
    return to_world([(x * size, y * size, 0.01 * size) for x, y in sole], position, heading)


def pin(point: Vec3, normal: Vec3, length: float) -> list[Line]:
    """A ring that lies on a surface, and an arrow that stands on it."""
    rotation: Any = Vector(normal).to_track_quat("Z", "Y")
    head = [(-0.08, 0.0, 0.82), (0.0, 0.0, 1.0), (0.08, 0.0, 0.82)]
    stem: Line = [(0.0, 0.0, 0.0), (0.0, 0.0, 1.0)]
    lines = [circle(0.25, 0.0), stem, head, [(y, x, z) for x, y, z in head]]
    return [
        [(point[0] + x, point[1] + y, point[2] + z) for x, y, z in offsets]
        for offsets in ([rotation @ Vector(each) * length for each in line] for line in lines)
    ]


def grid_ring(out: int) -> list[Line]:
    """The lines that grow a square grid of unit cells from `out` - 1 to `out` cells each way."""
    side = [[(-out, out), (out, out)], *([(at, out - 1), (at, out)] for at in range(1 - out, out))]
    lines: list[Line] = []
    for _ in range(4):
        side = [[(-y, x) for x, y in line] for line in side]
        lines += [[(x, y, 0.0) for x, y in line] for line in side]
    return lines


def path_ahead(path: Path, frame: AnimationFrame, size: float, lift: float) -> list[Line]:
    """From the feet, with a stroke at each point for the way that the body faces there."""
    rotation, height = cmath.rect(1.0, frame.heading), frame.feet[2] + lift * size

    def in_world(place: complex) -> Vec3:
        point = flat(frame.feet) + place * rotation
        return point.real, point.imag, height

    facings = zip(path.places, path.turns, strict=True)
    strokes = [[in_world(place), in_world(place - 0.25j * size * turn)] for place, turn in facings]
    return [[in_world(each) for each in (0j, *path.places)], *strokes]
