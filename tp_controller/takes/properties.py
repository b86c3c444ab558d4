"""What takes store: each scene's list, and on each animated data-block what was set aside.

The takes themselves are plain actions, and play without any of it. `protocols` explains the fields.
"""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import ID, Action, Armature, Camera, Key, Object, Scene

from ..blender.overrides import make_comparable
from ..blender.rna import overridable, overridable_list, registration_of, stored
from .protocols import Assignment, StoredTake, TakeList

FORMAT_VERSION = 2
TAKES, ASSIGNMENT = "tp_controller_takes", "tp_controller_take"


def _anim_state(name: str) -> dict[str, Any]:
    """The fields of one `AnimState`. Blender 5 would lose a nested group on an override."""
    actions = overridable_list(TP_CONTROLLER_PG_take_action, is_named=False)
    return {f"{name}_notes": overridable(StringProperty), f"{name}_actions": actions}


def _renamed(take: StoredTake, _context: object) -> None:
    from . import naming  # It brings in numpy, which registering must not.

    if take.format_version == 1:
        naming.find_camera_data(take)
    if 1 <= take.format_version <= FORMAT_VERSION:
        naming.name_data(take)


class TP_CONTROLLER_PG_take_action(bpy.types.PropertyGroup):
    __annotations__ = {"action": overridable(PointerProperty, type=Action)}


class TP_CONTROLLER_PG_take_assignment(bpy.types.PropertyGroup):
    __annotations__ = {
        "action": overridable(PointerProperty, type=Action),
        "notes": overridable(StringProperty),
        **_anim_state("earlier"),
        **_anim_state("lifted"),
        "was_at_rest": overridable(BoolProperty),
    }


class TP_CONTROLLER_PG_take_part(bpy.types.PropertyGroup):
    __annotations__ = {
        "owner": stored(PointerProperty, type=ID),
        "action": stored(PointerProperty, type=Action),
        "slot": stored(StringProperty),
        "slot_handle": stored(IntProperty),
        "is_placed": stored(BoolProperty),
        **_anim_state("layers"),
        "strip_actions": stored(CollectionProperty, type=TP_CONTROLLER_PG_take_action),
        "clip_actions": stored(CollectionProperty, type=TP_CONTROLLER_PG_take_action),
        "earlier_action": stored(PointerProperty, type=Action),
        "earlier_notes": stored(StringProperty),
    }


class TP_CONTROLLER_PG_take_performer(bpy.types.PropertyGroup):
    __annotations__ = {
        "rig": stored(PointerProperty, type=Object),
        "parts": stored(CollectionProperty, type=TP_CONTROLLER_PG_take_part),
        "is_on": stored(BoolProperty),
        "outset": stored(StringProperty),
    }


class TP_CONTROLLER_PG_take(bpy.types.PropertyGroup):
    __annotations__ = {
        "name": stored(StringProperty, name="Name", update=_renamed),
        "format_version": stored(IntProperty),
        "number": stored(IntProperty),
        "performers": stored(CollectionProperty, type=TP_CONTROLLER_PG_take_performer),
        "camera": stored(PointerProperty, type=Object),
        "lens": stored(PointerProperty, type=Camera),
        "camera_actions": stored(CollectionProperty, type=TP_CONTROLLER_PG_take_action),
        "earlier_camera": stored(PointerProperty, type=Object),
        "uses_camera": stored(BoolProperty),
        "frame_start": stored(IntProperty),
        "first": stored(IntProperty),
        "last": stored(IntProperty),
        "time_scale": stored(FloatProperty, default=1.0),
        "is_trimmed": stored(BoolProperty),
        "is_from_directions": stored(BoolProperty),
        "is_shown": stored(BoolProperty),
        "markers": stored(StringProperty, default="[]"),
        "shown_markers": stored(StringProperty, default="[]"),
        "inputs": stored(StringProperty),
    }


class TP_CONTROLLER_PG_takes(bpy.types.PropertyGroup):
    __annotations__ = {
        "all": stored(CollectionProperty, type=TP_CONTROLLER_PG_take),
        "selected": stored(IntProperty, name="Take", min=0),
        "last_number": stored(IntProperty),
        "end_before": stored(IntProperty),
        "end_extended": stored(IntProperty, default=-1),
        "has_made_sequencer": stored(BoolProperty),
        "countdown": stored(
            IntProperty,
            name="Countdown",
            description="Seconds to get ready before recording begins",
            default=3,
            min=0,
            max=10,
        ),
        "path": stored(
            EnumProperty,
            name="Path On",
            description="What carries the character through the scene",
            items=[
                ("OBJECT", "Object", "The object travels, and the bones move in place"),
                ("ROOT_BONE", "Root Bone", "The object stays, as game engines want root motion"),
            ],
        ),
        "tolerance": stored(
            FloatProperty,
            name="Reduce Keys",
            description="Fit curves with few keys, such that no joint strays further than this. "
            "0 keys every frame",
            min=0.0,
            soft_max=0.05,
            step=0.1,
            precision=3,
            subtype="DISTANCE",
        ),
        "strips": stored(
            BoolProperty,
            name="As NLA Strips",
            description="Bake a take as strips of the character's clips, with the path and the "
            "corrections on tracks of their own",
        ),
        "markers": stored(
            BoolProperty,
            name="Event Markers",
            description="Mark jumps, landings, attacks, hits and other events on the timeline",
        ),
        "sounds": stored(
            BoolProperty,
            name="Footstep Strips",
            description="Add a sound strip to the Video Sequencer for each footstep",
        ),
        "use_camera": stored(
            BoolProperty,
            name="Use Its Camera If None",
            description="In a scene without a camera, use the take's while the take plays",
            default=True,
        ),
        "replace_camera": stored(
            BoolProperty,
            name="Replace Scene Camera",
            description="Make the camera of a new recording or camera pass the scene's camera, "
            "even if the scene has one",
        ),
    }


register, unregister = registration_of(
    (
        TP_CONTROLLER_PG_take_action,
        TP_CONTROLLER_PG_take_assignment,
        TP_CONTROLLER_PG_take_part,
        TP_CONTROLLER_PG_take_performer,
        TP_CONTROLLER_PG_take,
        TP_CONTROLLER_PG_takes,
    ),
    {(Scene, TAKES): stored(PointerProperty, type=TP_CONTROLLER_PG_takes)}
    | {
        (kind, ASSIGNMENT): overridable(PointerProperty, type=TP_CONTROLLER_PG_take_assignment)
        for kind in (Object, Key, Armature)
    },
)


def takes_of(scene: Scene) -> TakeList:
    return getattr(scene, TAKES)


def all_takes() -> list[StoredTake]:
    """The takes of every scene that can be edited. One character may be in several scenes."""
    scenes = (e for e in bpy.data.scenes if e.is_property_set(TAKES))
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
    """Whether it is on for its player or, if that has been deleted, for the next character."""
    return next((each.is_on for each in take.performers if each.rig), False)


def unlisted(owners: Iterable[ID]) -> list[ID]:
    """The owners whose take no list knows of: duplicated, appended or overridden ones."""
    playing = [each for each in owners if assigned_action(each) and not each.library]
    performers = [each for take in all_takes() for each in take.performers] if playing else []
    listed = {(part.owner, part.action) for each in performers for part in each.parts}
    return [each for each in playing if (each, assigned_action(each)) not in listed]
