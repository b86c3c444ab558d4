"""Appends the playground, or its mannequin alone, fitted to the user's scene."""

from collections.abc import Iterator
from math import floor
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Action, Depsgraph, Object, Scene, ViewLayer
from mathutils import Vector

from ..blender import assets, compat, keyframes
from ..blender.frames import rate_of
from ..blender.modes import set_mode
from ..blender.stored_settings import metre_in
from ..errors import Error
from ..maths.arrays import Floats
from .arena import fill_arena

_FIRST_FRAME = 1
_MARGIN_METRES = 2.0  # between the course and anything else
_MAX_STRETCH = 1.5  # how much faster or slower a platform may run to loop with the timeline


def add_playground(scene: Scene, view_layer: ViewLayer) -> Object:
    """Add the playground in its own collection. Returns the mannequin, active and selected."""
    if not hasattr(Object, "tp_controller"):
        raise Error("The add-on is not enabled. Enable it, or call tp_controller.register().")
    occupied = _footprints(view_layer)
    (collection,) = _append("collections", ["Playground"])
    objects = list(collection.all_objects)
    mannequin = next(obj for obj in objects if obj.type == "ARMATURE")
    course = [obj for obj in objects if obj.parent is None and obj != mannequin]
    metre = metre_in(scene)
    origin = _free_position(course, occupied / metre)
    for obj in (mannequin, *course):
        _move_and_scale(obj, origin, metre)
    _fit_clips(mannequin, scene)
    for obj in course:
        _retime_platform(obj, scene)

    _leave_editing(view_layer)
    scene.collection.children.link(collection)
    fill_arena(mannequin, collection, scene, view_layer)
    _select(mannequin, view_layer)
    return mannequin


def add_mannequin(scene: Scene, view_layer: ViewLayer) -> Object:
    """Add the mannequin at the 3D cursor, active and selected."""
    mannequin, body = _append("objects", ["Mannequin", "Mannequin Body"])
    metre = metre_in(scene)
    _move_and_scale(mannequin, scene.cursor.location / metre, metre)
    _fit_clips(mannequin, scene)
    _leave_editing(view_layer)
    for obj in (mannequin, body):
        scene.collection.objects.link(obj)
    _select(mannequin, view_layer)
    return mannequin


def _select(mannequin: Object, view_layer: ViewLayer) -> None:
    view_layer.update()
    for obj in view_layer.objects:
        obj.select_set(obj == mannequin, view_layer=view_layer)
    view_layer.objects.active = mannequin


def _append(kind: str, names: list[str]) -> list[Any]:
    libraries, path = set(bpy.data.libraries), assets.PLAYGROUND_BLEND
    try:
        with cast(Any, bpy.data.libraries).load(str(path)) as (_, wanted):
            setattr(wanted, kind, names)
    except OSError as error:
        raise Error(f"The playground cannot be read from {path}. Reinstall the add-on.") from error
    for library in set(bpy.data.libraries) - libraries:
        bpy.data.libraries.remove(library)
    return list(getattr(wanted, kind))


def _leave_editing(view_layer: ViewLayer) -> None:
    """An object left in Edit or Pose mode while another is active confuses Blender's tools."""
    if (active := view_layer.objects.active) and active.mode != "OBJECT":
        set_mode(view_layer, "OBJECT")


def _footprints(view_layer: ViewLayer) -> Floats:
    """The lowest and highest (x, y) of everything in the layer, hidden or instanced too."""
    view_layer.update()

    def shown() -> Iterator[tuple[Object, Floats]]:
        for instance in cast(Depsgraph, view_layer.depsgraph).object_instances:
            yield cast(Object, instance.object), np.array(instance.matrix_world)
        for obj in view_layer.objects:
            if not obj.visible_get(view_layer=view_layer):
                yield obj, np.array(obj.matrix_world)

    corners = np.array([np.array(obj.bound_box) @ m[:2, :3].T + m[:2, 3] for obj, m in shown()])
    corners = corners.reshape(-1, 8, 2)
    corners = corners[np.isfinite(corners).all(axis=(1, 2))]
    return np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1)


def _free_position(course: list[Object], occupied: Floats) -> Vector:
    """The first position from the origin along -Y that is free, so the user's scene lies behind."""
    corners = np.concatenate([np.array(obj.bound_box) + obj.location for obj in course])
    low, high = corners.min(axis=0) - _MARGIN_METRES, corners.max(axis=0) + _MARGIN_METRES
    in_lane = occupied[(occupied[:, 0, 0] < high[0]) & (occupied[:, 1, 0] > low[0])]
    y = 0
    for start, end in sorted(in_lane[:, :, 1].tolist(), key=lambda span: -span[1]):
        if start < y + high[1] and end > y + low[1]:
            y = floor(start - high[1])
    return Vector((0, y, 0))


def _move_and_scale(obj: Object, origin: Vector, metre: float) -> None:
    # One parent for all would be simpler, but draws a relationship line to every piece.
    obj.location = (obj.location + origin) * metre
    obj.scale *= metre
    if obj.animation_data and obj.animation_data.action:
        for curve in compat.curves_of(obj.animation_data.action):
            if curve.data_path == "location":
                keyframes.scale_values(curve, metre, origin[curve.array_index] * metre)


def _retime(action: Action, stretch: float, first_frame: int) -> None:
    for curve in compat.curves_of(action):
        keyframes.scale_frames(curve, stretch, first_frame - _FIRST_FRAME * stretch)


def _fit_clips(mannequin: Any, scene: Scene) -> None:
    """Fit the clips to this version of Blender and to the scene's frame rate."""
    data, stretch = mannequin.animation_data, rate_of(scene) / assets.PLAYGROUND_FPS
    for strip in (track.strips[0] for track in data.nla_tracks):
        # A 4.2 action has a slot of no type until it is assigned, which breaks the glTF export.
        compat.assign(data, strip.action)
        if stretch != 1:
            _retime(strip.action, stretch, _FIRST_FRAME)
            strip.action_frame_end = strip.action.frame_range[1]
    data.action = None


def _retime_platform(obj: Object, scene: Scene) -> None:
    """Keep about its true period, but loop with the timeline where that is near enough."""
    if not (obj.animation_data and obj.animation_data.action):
        return
    action = obj.animation_data.action
    keyed = action.frame_range[1] - action.frame_range[0]
    period = keyed * (rate_of(scene) / assets.PLAYGROUND_FPS)
    timeline = scene.frame_end - scene.frame_start + 1
    fitted = timeline / max(1, round(timeline / period))
    if 1 / _MAX_STRETCH <= fitted / period <= _MAX_STRETCH:
        period = fitted
    _retime(action, period / keyed, scene.frame_start)
