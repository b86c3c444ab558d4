"""Draws directions: the selected characters' while editing, and all marks and curves in play."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from bpy.types import Object

from ...blender.colliders.starts import pose_of
from ...blender.curves import ends_of
from ...blender.directions import existing, rows_of
from ...blender.properties import is_set_up, stored_on
from ...blender.protocols import DirectionRow
from ...game.directions import Place
from ...maths.vectors import Vec3, heading_of
from ...takes.assignment import plays_its_take
from ..view import WindowView
from ..wording import direction_label
from . import paint, shapes
from .scene import stroke

_MAX_LABELS = 40


class _Stop(NamedTuple):
    """One direction, and where the character is before and after it."""

    text: str
    row: DirectionRow
    source: Vec3
    start: Vec3
    end: Vec3


def draw_idle(rigs: list[Object]) -> None:
    ways, marks, gazes = [], [], []
    for rig in rigs:
        height = stored_on(rig).height if is_set_up(rig) else 1.8
        # Under a take it is already on its way, and no longer where the first leg begins.
        moving = pose_of(rig)[0] if plays_its_take(rig) else None
        for _, row, source, start, end in _stops(rig):
            if row.kind in ("GO_TO", "FOLLOW", "WANDER"):
                if source != moving:
                    ways.append([_raised(source, 0.01 * height), _raised(start, 0.01 * height)])
                marks += _mark(end, _final_heading(row, end), height)
            elif row.kind == "LOOK_AT" and (seen := _place_of(row)):
                gazes.append([_raised(source, 0.9 * height), seen])
    stroke(ways, paint.AMBER)
    stroke(marks, paint.GREEN)
    stroke(gazes, paint.BLUE)


def label_idle(rigs: list[Object]) -> None:
    stops = [stop for rig in rigs for stop in _stops(rig)]
    rows_at: dict[Vec3, int] = {}
    for stop in stops if len(stops) <= _MAX_LABELS else ():
        if spot := paint.on_screen(stop.end):
            below = rows_at[stop.end] = rows_at.get(stop.end, 0) + 1
            paint.tag(stop.text, spot[0], spot[1] - (below + 0.8) * paint.row_height())


def draw_in_play(window: WindowView) -> None:
    if "directions" not in window.switches or not (view := window.play).travels:
        return
    height, marks, curves = view.player.tuning.height, [], []
    for travel in view.travels:
        point, face = travel.place.point, travel.face
        heading = _heading_to(point, face.point) if isinstance(face, Place) else face
        marks += _mark(point, heading, height)
        curves.append([_raised(each, 0.01 * height) for each in travel.curve])
    stroke(curves, paint.AMBER)
    stroke(marks, paint.GREEN)


def _stops(rig: Object) -> Iterator[_Stop]:
    here = pose_of(rig)[0]
    for number, row in enumerate(rows_of(rig), 1):
        start = end = here
        if row.kind == "FOLLOW" and (curve := existing(row.target)):
            start, end = ends_of(curve) or (here, here)
        elif row.kind in ("GO_TO", "WANDER"):
            start = end = _place_of(row) or here
        yield _Stop(f"{number}  {direction_label(row)}", row, here, start, end)
        here = end


def _place_of(row: DirectionRow) -> Vec3 | None:
    if row.use_point and row.kind != "WANDER":
        return row.point[:]
    return pose_of(target)[0] if (target := existing(row.target)) else None


def _final_heading(row: DirectionRow, at: Vec3) -> float | None:
    if row.face == "MARK" and row.target:
        return pose_of(row.target)[1]
    if row.face == "OBJECT" and (target := existing(row.face_target)):
        return _heading_to(at, pose_of(target)[0])
    return _heading_to(at, row.face_point[:]) if row.face == "POINT" else None


def _heading_to(at: Vec3, point: Vec3) -> float:
    return heading_of((point[0] - at[0], point[1] - at[1]))


def _raised(point: Vec3, by: float) -> Vec3:
    return (point[0], point[1], point[2] + by)


def _mark(at: Vec3, heading: float | None, height: float) -> list[shapes.Line]:
    """A ring, with an arrow if the character is to face some way."""
    radius, up = 0.15 * height, 0.01 * height
    lines = [shapes.circle(radius, up)]
    if heading is not None and math.isfinite(heading):
        head = [(0.5, 1.5), (0.0, 2.2), (-0.5, 1.5)]
        lines += [[(a * radius, b * radius, up) for a, b in e] for e in (head, [(0, 0), head[1]])]
    return [shapes.to_world(line, at, heading or 0.0) for line in lines]
