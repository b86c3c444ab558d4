"""Puts what the tour shows on the playground: a mark, a runner on a curve, and a crowd."""

import math
from typing import Any

import bpy
from bpy.types import Collection, Object

from .. import api
from ..blender.directions import rows_of
from ..game.directions import Area
from ..maths.vectors import Vec2
from ..playground.crowd import CrowdOptions, add_area, add_crowd, placed_copy
from .render_cost import simplify_skin

SETTINGS = {"motion_style": "natural", "look_height": 1.1, "zoom": 1.1}
MARK = (6.6, -6.8)
CROWD_SIZE = 9
CURVE_RADIUS = 2.0
_RUNNER_WAITS_SECONDS = 12.9
_CROWD_WAITS_SECONDS = 9.0
"""Both come into view as the player reaches the mark."""
_CROWD_START = Area(
    (12.5, -1.0, 0.0), (((1.0, 0.0, 0.0), 2.5), ((0.0, 1.0, 0.0), 3.5), ((0.0, 0.0, 1.0), 0.5))
)


def stage(mannequin: Object) -> None:
    """The playground must be at the world's origin, in metres."""
    context: Any = bpy.context
    collection = bpy.data.collections.new("Tour")
    context.scene.collection.children.link(collection)
    api.configure(mannequin, **SETTINGS)
    _add_circle("Mark", MARK, 0.45, "Course Walk", collection)
    curve = _add_circle("Curve", MARK, CURVE_RADIUS, "Course Jump", collection)

    start = (MARK[0] + CURVE_RADIUS, MARK[1], 0.0)
    runner = placed_copy(mannequin, (start, math.pi), collection)
    runner.name = "Runner"
    simplify_skin(runner, 0.09)
    _paint_as(runner, "Training Dummy")  # For its copies.
    _add_crowd(runner, collection)
    _paint_as(runner, "Sparring Partner")
    api.direct(runner, [{"wait": _RUNNER_WAITS_SECONDS}, {"follow": curve, "gait": "run"}])


def _add_crowd(source: Object, collection: Collection) -> None:
    context: Any = bpy.context
    goals = []
    for x in (9.0, 11.5):
        goals.append(goal := bpy.data.objects.new("Crowd Goal", None))
        goal.location = (x, -15.5, 1.8)
        collection.objects.link(goal)
    area = add_area("Crowd Area", _CROWD_START, collection)
    options = CrowdOptions(CROWD_SIZE, area, goals, variety=0.15, seed=0)
    sources = {source: api.settings(source)}
    for rig in add_crowd(sources, options, context.scene, context.view_layer):
        rig.name = "Walker"
        rows_of(rig)[0].seconds += _CROWD_WAITS_SECONDS


def _paint_as(rig: Object, opponent: str) -> None:
    own, other = (e.children[0].material_slots for e in (rig, bpy.data.objects[opponent]))
    for slot, painted in zip(own, other, strict=True):
        slot.link, slot.material = "OBJECT", painted.material


def _add_circle(
    name: str, centre: Vec2, radius: float, material: str, collection: Collection
) -> Object:
    """A line on the floor. Unlike the viewport's marks and curves, it shows in a render."""
    curve: Any = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, curve.bevel_depth, curve.bevel_resolution = "3D", 0.04, 0
    curve.materials.append(bpy.data.materials[material])
    spline = curve.splines.new("POLY")
    spline.points.add(47)
    for index, point in enumerate(spline.points):
        angle = math.tau * index / len(spline.points)
        point.co = (radius * math.cos(angle), radius * math.sin(angle), 0.0, 1.0)
    spline.use_cyclic_u = True
    circle: Any = bpy.data.objects.new(name, curve)
    circle.location, circle.tp_controller_collision = (*centre, 0.0), "IGNORE"
    collection.objects.link(circle)
    return circle
