"""Directed copies of the playground's mannequin, which show each kind of direction."""

import math
from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import Collection, Object
from mathutils import Vector

from ..blender.directions import rows_of
from ..blender.properties import stored_on
from ..game.directions import Area
from ..maths.vectors import Vec3
from ..rig.direction_list import direct
from .crowd import add_area, placed_copy, require_no_take

_PATH = ((-10.5, -19, 0), (-10.5, -23.5, 0), (-13.5, -23.5, 0), (-13.5, -27, 0), (-9, -30, 0))
"""Between the pillars. Like all lengths here, it is in metres from the course's origin."""
_FLOOR_CENTRE = (0.0, -18.0, 0.0)
_AREA_CENTRE, _AREA_HALF = (8.0, -1.0, 0.0), (4.5, 4.5, 0.5)
_WANDERERS = ((6.0, -3.0, 0.0), (10.0, 1.0, 0.0))


def _floor_of(mannequin: Object) -> Object | None:
    collections = (e for e in mannequin.users_collection if e.name.startswith("Playground"))
    objects = (each for collection in collections for each in collection.all_objects)
    return next((each for each in objects if each.name.partition(".")[0] == "Floor"), None)


def why_no_extras(rig: Object | None) -> str | None:
    is_mannequin = rig and rig.type == "ARMATURE" and _floor_of(rig) and not rows_of(rig)
    return None if is_mannequin else "Select the playground's mannequin"


def add_extras(mannequin: Object) -> None:
    """The mannequin must have been set up."""
    require_no_take(mannequin)
    floor = _floor_of(mannequin)
    assert floor is not None, "`why_no_extras` has checked it"
    metre, collection = floor.scale.z, bpy.data.collections.new("Extras")
    mannequin.users_collection[0].children.link(collection)

    def at(point: Vec3) -> Vec3:
        x, y, z = (floor.location + (Vector(point) - Vector(_FLOOR_CENTRE)) * metre)[:]
        return x, y, z

    def extra(name: str, start: Vec3, *steps: Mapping[str, object]) -> None:
        rig = placed_copy(mannequin, (at(start), 0.0), collection)
        rig.name = name
        direct(rig, steps)

    mark = bpy.data.objects.new("Lookout Mark", None)
    mark.location, mark.empty_display_size = at((9.0, -15.5, 1.8)), 0.35 * metre
    mark.rotation_euler.z = math.pi
    collection.objects.link(mark)
    jab = stored_on(mannequin).clips["attack"].action
    extra(
        "Lookout",
        (3.5, -5.0, 0.0),
        {"go_to": mark, "face": at((0.0, 0.0, 0.0))},
        {"look_at": mannequin},
        {"wait": 1.0},
        *([{"play": jab}] if jab else []),
    )
    path = _add_path([at(point) for point in _PATH], collection)
    extra("Runner", (-2.5, -9.5, 0.0), {"follow": path, "gait": "run"})
    axes = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    box = Area(at(_AREA_CENTRE), tuple(zip(axes, (e * metre for e in _AREA_HALF), strict=True)))
    area = add_area("Stroll Area", box, collection)
    for start in _WANDERERS:
        extra("Stroller", start, {"wander": area})


def _add_path(points: list[Vec3], collection: Collection) -> Object:
    curve: Any = bpy.data.curves.new("Runner Path", "CURVE")
    curve.dimensions, knots = "3D", curve.splines.new("BEZIER").bezier_points
    knots.add(len(points) - 1)
    for knot, point in zip(knots, points, strict=True):
        knot.co, knot.handle_left_type, knot.handle_right_type = point, "AUTO", "AUTO"
    path = bpy.data.objects.new(curve.name, curve)
    collection.objects.link(path)
    return path
