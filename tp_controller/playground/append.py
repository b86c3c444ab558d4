"""Appends the playground, or its mannequin alone, fitted to the user's scene."""

from collections.abc import Iterator
from math import floor
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from ..blender import compat
from ..blender.stored_settings import metre_in
from ..errors import Error
from .arena import fill_arena

ASSET = Path(__file__).parents[1] / "assets" / "playground.blend"
_ASSET_FPS = 24
_FIRST_FRAME = 1
_MARGIN = 2.0  # metres between the course and anything else
_MOST_STRETCH = 1.5  # how much faster or slower a platform may run to loop with the timeline


def add_playground(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> bpy.types.Object:
    """Add the playground in its own collection. Returns the mannequin, active and selected."""
    if not hasattr(bpy.types.Object, "tp_controller"):
        raise Error("The add-on is not enabled. Enable it, or call tp_controller.register().")
    obstacles = _footprints(view_layer)
    (collection,) = _append("collections", ["Playground"])
    objects = list(collection.all_objects)
    mannequin = next(obj for obj in objects if obj.type == "ARMATURE")
    course = [obj for obj in objects if obj.parent is None and obj != mannequin]
    metre = metre_in(scene)
    origin = _clear_spot(course, obstacles / metre)
    for obj in (mannequin, *course):
        _place(obj, origin, metre)
    _type_slots(mannequin)
    _retime_clips(mannequin, scene)
    for obj in course:
        _retime_platform(obj, scene)

    _leave_editing(scene, view_layer)
    scene.collection.children.link(collection)
    fill_arena(mannequin, collection, scene, view_layer)
    _select(mannequin, view_layer)
    return mannequin


def add_mannequin(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> bpy.types.Object:
    """Add the mannequin at the 3D cursor, active and selected."""
    mannequin, body = _append("objects", ["Mannequin", "Mannequin Body"])
    metre = metre_in(scene)
    _place(mannequin, scene.cursor.location / metre, metre)
    _type_slots(mannequin)
    _retime_clips(mannequin, scene)
    _leave_editing(scene, view_layer)
    for obj in (mannequin, body):
        scene.collection.objects.link(obj)
    _select(mannequin, view_layer)
    return mannequin


def _select(mannequin: bpy.types.Object, view_layer: bpy.types.ViewLayer) -> None:
    view_layer.update()
    for obj in view_layer.objects:
        obj.select_set(obj == mannequin, view_layer=view_layer)
    view_layer.objects.active = mannequin


def _append(kind: str, names: list[str]) -> list[Any]:
    libraries = set(bpy.data.libraries)
    try:
        with cast(Any, bpy.data.libraries).load(str(ASSET)) as (_, wanted):
            setattr(wanted, kind, names)
    except OSError as error:
        raise Error(f"The playground cannot be read from {ASSET}. Reinstall the add-on.") from error
    for library in set(bpy.data.libraries) - libraries:
        bpy.data.libraries.remove(library)
    return list(getattr(wanted, kind))


def _leave_editing(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
    """An object left in Edit or Pose mode while another is active confuses Blender's tools."""
    active = view_layer.objects.active
    if active is not None and active.mode != "OBJECT":
        with bpy.context.temp_override(scene=scene, view_layer=view_layer, active_object=active):
            mode_set: Any = bpy.ops.object.mode_set
            if mode_set.poll():
                mode_set(mode="OBJECT")


def _footprints(view_layer: bpy.types.ViewLayer) -> NDArray[np.float64]:
    """The lowest and highest (x, y) of everything in the layer, hidden or instanced too."""
    view_layer.update()

    def shown() -> Iterator[tuple[bpy.types.Object, NDArray[np.float64]]]:
        for instance in cast(bpy.types.Depsgraph, view_layer.depsgraph).object_instances:
            yield cast(bpy.types.Object, instance.object), np.array(instance.matrix_world)
        for obj in view_layer.objects:
            if not obj.visible_get(view_layer=view_layer):
                yield obj, np.array(obj.matrix_world)

    corners = np.array([np.array(obj.bound_box) @ m[:2, :3].T + m[:2, 3] for obj, m in shown()])
    corners = corners.reshape(-1, 8, 2)
    corners = corners[np.isfinite(corners).all(axis=(1, 2))]
    return np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1)


def _clear_spot(course: list[bpy.types.Object], obstacles: NDArray[np.float64]) -> Vector:
    """The first place from the origin along -Y that is free, so the user's scene lies behind."""
    corners = np.concatenate([np.array(obj.bound_box) + obj.location for obj in course])
    low, high = corners.min(axis=0) - _MARGIN, corners.max(axis=0) + _MARGIN
    in_lane = obstacles[(obstacles[:, 0, 0] < high[0]) & (obstacles[:, 1, 0] > low[0])]
    y = 0
    for start, end in sorted(in_lane[:, :, 1].tolist(), key=lambda span: -span[1]):
        if start < y + high[1] and end > y + low[1]:
            y = floor(start - high[1])
    return Vector((0, y, 0))


def _curves(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    if hasattr(action, "layers"):
        return list(action.layers[0].strips[0].channelbags[0].fcurves)
    return list(action.fcurves)


def _map_keys(curve: bpy.types.FCurve, axis: int, scale: float, offset: float) -> None:
    """Scale and then shift a curve's frames (axis 0) or values (axis 1)."""
    points = np.empty(len(curve.keyframe_points) * 2, dtype=np.float32)
    for part in ("co", "handle_left", "handle_right"):
        curve.keyframe_points.foreach_get(part, points)
        points[axis::2] = points[axis::2].astype(float) * scale + offset
        curve.keyframe_points.foreach_set(part, points)


def _place(obj: bpy.types.Object, origin: Vector, metre: float) -> None:
    # One parent for all would be simpler, but draws a relationship line to every piece.
    obj.location = (obj.location + origin) * metre
    obj.scale *= metre
    if obj.animation_data and obj.animation_data.action:
        for curve in _curves(obj.animation_data.action):
            if curve.data_path == "location":
                _map_keys(curve, 1, metre, origin[curve.array_index] * metre)


def _type_slots(mannequin: Any) -> None:
    """A 4.2 action gets a slot of no type until it is assigned, which breaks the glTF export."""
    data = mannequin.animation_data
    for track in data.nla_tracks:
        compat.assign(data, track.strips[0].action)
    data.action = None


def _frames_per_asset_frame(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base / _ASSET_FPS


def _retime_clips(mannequin: bpy.types.Object, scene: bpy.types.Scene) -> None:
    if (stretch := _frames_per_asset_frame(scene)) == 1:
        return
    for track in cast(bpy.types.AnimData, mannequin.animation_data).nla_tracks:
        strip = track.strips[0]
        action = cast(bpy.types.Action, strip.action)
        for curve in _curves(action):
            _map_keys(curve, 0, stretch, _FIRST_FRAME * (1 - stretch))
        strip.action_frame_end = action.frame_range[1]


def _retime_platform(obj: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Keep about its true period, but loop with the timeline where that is near enough."""
    if not (obj.animation_data and obj.animation_data.action):
        return
    action = obj.animation_data.action
    keyed = action.frame_range[1] - action.frame_range[0]
    period = keyed * _frames_per_asset_frame(scene)
    timeline = scene.frame_end - scene.frame_start + 1
    fitted = timeline / max(1, round(timeline / period))
    if 1 / _MOST_STRETCH <= fitted / period <= _MOST_STRETCH:
        period = fitted
    for curve in _curves(action):
        _map_keys(curve, 0, period / keyed, scene.frame_start - _FIRST_FRAME * period / keyed)
