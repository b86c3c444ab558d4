"""A curve object's line, as points in the world."""

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Object

from ..maths.vectors import Vec3

_RESOLUTION = 32


def points_of(curve: Object) -> tuple[Vec3, ...]:
    """Of its first spline, whatever its bevel or fill. A cyclic one ends where it began."""
    source: Any = curve.data
    if curve.type != "CURVE" or not source.splines:
        return ()
    with ExitStack() as cleanup:
        line = source.copy()
        cleanup.callback(bpy.data.curves.remove, line)
        for spline in line.splines[1:]:
            line.splines.remove(spline)
        line.dimensions, line.bevel_object, line.splines[0].resolution_u = "3D", None, _RESOLUTION
        line.bevel_depth = line.extrude = line.offset = 0.0
        holder = bpy.data.objects.new(curve.name, line)
        cleanup.callback(bpy.data.objects.remove, holder)
        mesh = holder.to_mesh()
        points: list[Any] = [(curve.matrix_world @ e.co)[:] for e in mesh.vertices] if mesh else []
        return (*points, *points[: source.splines[0].use_cyclic_u])


def ends_of(curve: Object) -> tuple[Vec3, Vec3] | None:
    """Its first and last control point. Unlike `points_of`, it may be called while drawing."""
    data: Any = curve.data
    if curve.type != "CURVE" or not data.splines:
        return None
    spline = data.splines[0]
    knots = spline.bezier_points or spline.points
    first, last = knots[0], knots[0 if spline.use_cyclic_u else -1]
    return (curve.matrix_world @ first.co.xyz)[:], (curve.matrix_world @ last.co.xyz)[:]
