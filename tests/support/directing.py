"""Marks, curves and doorways, and plays in which characters are left to their directions."""

import math

import bpy
import numpy as np

from support import moves
from tp_controller import api


def mark(at, heading=0.0, name="Mark", size=1.0):
    made = bpy.data.objects.new(name, None)
    bpy.context.collection.objects.link(made)
    made.location, made.rotation_euler.z, made.empty_display_size = at, heading, size
    return made


def curve(points, kind="POLY", is_cyclic=False):
    data = bpy.data.curves.new("Path", "CURVE")
    data.dimensions, spline = "3D", data.splines.new(kind)
    if kind == "BEZIER":
        spline.bezier_points.add(len(points) - 1)
        for knot, point in zip(spline.bezier_points, points, strict=True):
            knot.co, knot.handle_left_type, knot.handle_right_type = point, "AUTO", "AUTO"
    else:
        spline.points.add(len(points) - 1)
        for knot, point in zip(spline.points, points, strict=True):
            knot.co = (*point, 1)
    spline.use_cyclic_u, spline.use_endpoint_u = is_cyclic, True
    made = bpy.data.objects.new("Path", data)
    bpy.context.collection.objects.link(made)
    return made


def slalom(radius, length=12.0):
    """A sine wave from the origin along -Y, whose tightest bend has this radius."""
    ahead = np.linspace(0, length, 400)
    return [((1 - math.cos(a * math.tau / 6)) * (6 / math.tau) ** 2 / radius, -a, 0) for a in ahead]


def distances_to(line, positions):
    """Seen from above."""
    a, b = np.array(line)[:-1, :2], np.array(line)[1:, :2]
    offsets = np.array(positions)[:, None, :2] - a
    along = np.clip((offsets * (b - a)).sum(2) / ((b - a) ** 2).sum(1), 0, 1)
    return np.linalg.norm(offsets - along[..., None] * (b - a), axis=2).min(1)


def doorway(width=0.9, depth=0.3):
    """A wall along X through the origin."""
    for side in (-1, 1):
        moves.block(sorted((side * width / 2, side * 100)), (-depth / 2, depth / 2), (0, 3), "Wall")


def until_arrival(play, most=1800):
    return moves.until(
        play, lambda s: {"arrive", "blocked"} & {e.name for e in s.events}, most=most
    )


def outcomes(rig, count, most=3600):
    """Plays until so many have arrived or are blocked. Returns their events and the snapshots."""
    events, seen = [], []
    for name in ("arrive", "blocked"):
        api.subscribe(name, events.append)
    with api.Play(rig) as play:
        while len(events) < count and len(seen) < most:
            seen.append(play.step())
    return events, seen


def degrees_between(a, b):
    return abs(math.degrees(math.remainder(a - b, math.tau)))
