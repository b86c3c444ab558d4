"""The scene's list of takes. The takes themselves are plain actions, and play without it."""

from typing import Any

import bpy

FORMAT_VERSION = 1
_props: Any = bpy.props


def _field(kind: Any, **options: Any) -> Any:
    return kind(options=set(), **options)


def _renamed(take: Any, _context: Any) -> None:
    from .shelf import name_data_after

    name_data_after(take)


class TP_CONTROLLER_PG_take_part(bpy.types.PropertyGroup):
    """One data-block that a take animates."""

    __annotations__ = {
        "owner": _field(_props.PointerProperty, type=bpy.types.ID),
        "action": _field(_props.PointerProperty, type=bpy.types.Action),
        "slot": _field(_props.StringProperty),
        "is_placed": _field(_props.BoolProperty),
        # What the take replaced, while it plays: see `aside.State`.
        "earlier_action": _field(_props.PointerProperty, type=bpy.types.Action),
        "earlier_notes": _field(_props.StringProperty),
    }


class TP_CONTROLLER_PG_take_performer(bpy.types.PropertyGroup):
    __annotations__ = {
        "rig": _field(_props.PointerProperty, type=bpy.types.Object),
        "parts": _field(_props.CollectionProperty, type=TP_CONTROLLER_PG_take_part),
        "is_on": _field(_props.BoolProperty),
        # JSON: the capsule's start, and where the object or bone with the path was then.
        "outset": _field(_props.StringProperty),
    }


class TP_CONTROLLER_PG_take(bpy.types.PropertyGroup):
    __annotations__ = {
        "name": _field(_props.StringProperty, name="Name", update=_renamed),
        "format_version": _field(_props.IntProperty),
        "number": _field(_props.IntProperty),
        # The player, then each opponent.
        "performers": _field(_props.CollectionProperty, type=TP_CONTROLLER_PG_take_performer),
        "camera": _field(_props.PointerProperty, type=bpy.types.Object),
        "earlier_camera": _field(_props.PointerProperty, type=bpy.types.Object),
        "uses_camera": _field(_props.BoolProperty),
        # The moment before the first step, and what trimming has left.
        "frame_start": _field(_props.IntProperty),
        "first": _field(_props.IntProperty),
        "last": _field(_props.IntProperty),
        "is_trimmed": _field(_props.BoolProperty),
        # JSON of [frame, name] for each marker, and the text of `inputs.Inputs`.
        "markers": _field(_props.StringProperty, default="[]"),
        "inputs": _field(_props.StringProperty),
    }


class TP_CONTROLLER_PG_takes(bpy.types.PropertyGroup):
    __annotations__ = {
        "all": _field(_props.CollectionProperty, type=TP_CONTROLLER_PG_take),
        "selected": _field(_props.IntProperty, name="Take", min=0),
        "last_number": _field(_props.IntProperty),
        "countdown": _field(
            _props.IntProperty,
            name="Countdown",
            description="Seconds to get ready before recording begins",
            default=3,
            min=0,
            max=10,
        ),
        "path": _field(
            _props.EnumProperty,
            name="Path On",
            description="What carries the character through the scene",
            items=[
                ("OBJECT", "Object", "The object travels, and the bones move in place"),
                ("ROOT_BONE", "Root Bone", "The object stays, as game engines want root motion"),
            ],
        ),
        "tolerance": _field(
            _props.FloatProperty,
            name="Reduce Keys",
            description="Leave keys out while no joint strays further than this. 0 keeps all",
            min=0.0,
            soft_max=0.05,
            step=0.1,
            precision=3,
            subtype="DISTANCE",
        ),
        "markers": _field(
            _props.BoolProperty,
            name="Event Markers",
            description="Mark jumps, landings, attacks, hits and other events on the timeline",
        ),
        "sounds": _field(
            _props.BoolProperty,
            name="Footstep Strips",
            description="Add a sound strip to the Video Sequencer for each footstep",
        ),
        "use_camera": _field(
            _props.BoolProperty,
            name="Use Its Camera",
            description="Make a take's camera the scene's camera while the take plays",
            default=True,
        ),
    }


_CLASSES = (
    TP_CONTROLLER_PG_take_part,
    TP_CONTROLLER_PG_take_performer,
    TP_CONTROLLER_PG_take,
    TP_CONTROLLER_PG_takes,
)


def takes_of(scene: Any) -> Any:
    return scene.tp_controller_takes


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    scene_type: Any = bpy.types.Scene
    scene_type.tp_controller_takes = _props.PointerProperty(type=TP_CONTROLLER_PG_takes)


def unregister() -> None:
    scene_type: Any = bpy.types.Scene
    del scene_type.tp_controller_takes
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
