"""What takes store: each scene's list, and on each animated data-block what was set aside.

The takes themselves are plain actions, and play without any of it.
"""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import ID, Action

from ..blender.overrides import make_comparable
from .protocols import Assignment, StoredTake, TakeList

FORMAT_VERSION = 2
ASSIGNMENT = "tp_controller_take"
_ASSIGNABLE = (bpy.types.Object, bpy.types.Key, bpy.types.Armature)
_props: Any = bpy.props


def _field(kind: Any, **options: Any) -> Any:
    return kind(options=set(), **options)


def _overridable(kind: Any, **options: Any) -> Any:
    insertion = ["USE_INSERTION", "NO_PROPERTY_NAME"] if kind is _props.CollectionProperty else []
    return _field(kind, override={"LIBRARY_OVERRIDABLE", *insertion}, **options)


def _anim_state(name: str) -> dict[str, Any]:
    """The fields of one `AnimState`. Blender 5 would lose a nested group on an override."""
    actions = _overridable(_props.CollectionProperty, type=TP_CONTROLLER_PG_take_action)
    return {f"{name}_notes": _overridable(_props.StringProperty), f"{name}_actions": actions}


def _renamed(take: StoredTake, _context: Any) -> None:
    from .migration import upgrade_all
    from .take_list import rename

    upgrade_all()
    rename(take)


class TP_CONTROLLER_PG_take_action(bpy.types.PropertyGroup):
    __annotations__ = {"action": _overridable(_props.PointerProperty, type=bpy.types.Action)}


class TP_CONTROLLER_PG_take_assignment(bpy.types.PropertyGroup):
    """On a data-block that plays a take, so that it goes along into copies and other files."""

    __annotations__ = {
        "action": _overridable(_props.PointerProperty, type=bpy.types.Action),
        # JSON: see `assignment.Notes`.
        "notes": _overridable(_props.StringProperty),
        **_anim_state("earlier"),
        # The take and what is over it, during a play or Set Up, or while it is taken off.
        **_anim_state("lifted"),
        # On armature data, which several characters may share.
        "was_at_rest": _overridable(_props.BoolProperty),
    }


class TP_CONTROLLER_PG_take_part(bpy.types.PropertyGroup):
    """One data-block that a take animates."""

    __annotations__ = {
        "owner": _field(_props.PointerProperty, type=bpy.types.ID),
        "action": _field(_props.PointerProperty, type=bpy.types.Action),
        "slot": _field(_props.StringProperty),
        "slot_handle": _field(_props.IntProperty),
        "is_placed": _field(_props.BoolProperty),
        # How the user has layered the take, while it is off.
        **_anim_state("layers"),
        # Version 1 kept here what the take had set aside.
        "earlier_action": _field(_props.PointerProperty, type=bpy.types.Action),
        "earlier_notes": _field(_props.StringProperty),
    }


class TP_CONTROLLER_PG_take_performer(bpy.types.PropertyGroup):
    """Its `name` is the rig's as it was played. A linked duplicate, made later, has none."""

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
        "lens": _field(_props.PointerProperty, type=bpy.types.Camera),
        # The camera's action and, where it needed one of its own, the lens's.
        "camera_actions": _field(_props.CollectionProperty, type=TP_CONTROLLER_PG_take_action),
        "earlier_camera": _field(_props.PointerProperty, type=bpy.types.Object),
        "uses_camera": _field(_props.BoolProperty),
        # The moment before the first step, and what trimming has left.
        "frame_start": _field(_props.IntProperty),
        "first": _field(_props.IntProperty),
        "last": _field(_props.IntProperty),
        # Frames of its actions to one of the scene, which Time Stretching changes.
        "time_scale": _field(_props.FloatProperty, default=1.0),
        "is_trimmed": _field(_props.BoolProperty),
        # Its markers and its camera are in this scene.
        "is_shown": _field(_props.BoolProperty),
        # JSON of [frame, name] for each marker, and for those that it has put on the timeline.
        "markers": _field(_props.StringProperty, default="[]"),
        "shown_markers": _field(_props.StringProperty, default="[]"),
        # The text of `inputs.Inputs`.
        "inputs": _field(_props.StringProperty),
    }


class TP_CONTROLLER_PG_takes(bpy.types.PropertyGroup):
    __annotations__ = {
        "all": _field(_props.CollectionProperty, type=TP_CONTROLLER_PG_take),
        "selected": _field(_props.IntProperty, name="Take", min=0),
        "last_number": _field(_props.IntProperty),
        # The scene's last frame before and after takes extended it.
        "end_before": _field(_props.IntProperty),
        "end_extended": _field(_props.IntProperty, default=-1),
        "has_made_sequencer": _field(_props.BoolProperty),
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
    TP_CONTROLLER_PG_take_action,
    TP_CONTROLLER_PG_take_assignment,
    TP_CONTROLLER_PG_take_part,
    TP_CONTROLLER_PG_take_performer,
    TP_CONTROLLER_PG_take,
    TP_CONTROLLER_PG_takes,
)


def takes_of(scene: Any) -> TakeList:
    return scene.tp_controller_takes


def all_takes() -> list[StoredTake]:
    """Those of every scene that can be edited. One character may be in several scenes."""
    scenes = (e for e in bpy.data.scenes if e.is_property_set("tp_controller_takes"))
    return [take for scene in scenes if scene.library is None for take in takes_of(scene).all]


def assignment_on(owner: ID) -> Assignment:
    make_comparable(owner, ASSIGNMENT)
    return getattr(owner, ASSIGNMENT)


def is_assigned(owner: ID | None) -> bool:
    """Whether a take is on for this data-block, even one whose action has been deleted."""
    # Merely reading the group would add it to the data-block.
    return bool(owner and owner.is_property_set(ASSIGNMENT) and assignment_on(owner).notes)


def assigned_action(owner: ID | None) -> Action | None:
    return assignment_on(owner).action if owner and is_assigned(owner) else None


def is_on(take: StoredTake) -> bool:
    """For its player or, if that has been deleted, for whoever is next."""
    return next((each.is_on for each in take.performers if each.rig), False)


def unlisted(owners: Iterable[ID]) -> list[ID]:
    """Those that play a take that no list knows of: duplicated, appended or overridden ones."""
    playing = [each for each in owners if assigned_action(each) and not each.library]
    performers = [each for take in all_takes() for each in take.performers] if playing else []
    listed = {(part.owner, part.action) for each in performers for part in each.parts}
    return [each for each in playing if (each, assigned_action(each)) not in listed]


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    scene_type: Any = bpy.types.Scene
    scene_type.tp_controller_takes = _props.PointerProperty(type=TP_CONTROLLER_PG_takes)
    for kind in _ASSIGNABLE:
        group = _overridable(_props.PointerProperty, type=TP_CONTROLLER_PG_take_assignment)
        setattr(kind, ASSIGNMENT, group)


def unregister() -> None:
    scene_type: Any = bpy.types.Scene
    del scene_type.tp_controller_takes
    for kind in _ASSIGNABLE:
        delattr(kind, ASSIGNMENT)
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
