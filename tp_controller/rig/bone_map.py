"""The Bone Map that a character stores, under `Object.tp_controller_bones`."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.props import IntProperty, PointerProperty, StringProperty
from bpy.types import Object

from ..blender.overrides import make_comparable
from ..blender.properties import note_clip_edit
from ..blender.rna import overridable, overridable_list, registration_of
from ..errors import Error
from .body_parts import PARTS

FORMAT_VERSION = 1


def _bone_chosen(row: Any, _context: object) -> None:
    # Choosing the bone that was found pins it too. Only then does it overrule the skin in play.
    if row.bone == row.found:
        row.found = ""
    note_clip_edit()


class TP_CONTROLLER_PG_body_part(bpy.types.PropertyGroup):
    """One row of the map. Its `name` is the part. It is pinned if `bone` differs from `found`."""

    __annotations__ = {
        "bone": overridable(
            StringProperty,
            name="Bone",
            description="The bone for this part. Leave empty for none",
            update=_bone_chosen,
        ),
        "found": overridable(StringProperty),
    }


class TP_CONTROLLER_PG_bone_map(bpy.types.PropertyGroup):
    __annotations__ = {
        "parts": overridable_list(TP_CONTROLLER_PG_body_part),
        "active_part": overridable(IntProperty, name="Part", min=0),
        "format_version": overridable(IntProperty),
    }


_POINTER = overridable(PointerProperty, type=TP_CONTROLLER_PG_bone_map, name="Bone Map")
register, unregister = registration_of(
    [TP_CONTROLLER_PG_body_part, TP_CONTROLLER_PG_bone_map],
    {(Object, "tp_controller_bones"): _POINTER},
)


def bone_map_of(rig: Any) -> Any:
    """The stored map, or None. Merely reading the group would add it to the object."""
    return rig.tp_controller_bones if rig.is_property_set("tp_controller_bones") else None


def pinned_bones(rig: Object) -> dict[str, str]:
    """The user's own choices, by part. An empty name means that the part has no bone."""
    rows = stored.parts if (stored := bone_map_of(rig)) else ()
    return {row.name: row.bone for row in rows if row.name in PARTS and row.bone != row.found}


def check_version(rig: Object) -> None:
    if (stored := bone_map_of(rig)) and stored.format_version > FORMAT_VERSION:
        raise Error(
            f'The bone map of "{rig.name}" was made by a newer version of this add-on. '
            "Update the add-on."
        )


def store_found(rig: Any, found: Mapping[str, str]) -> None:
    check_version(rig)
    pinned = pinned_bones(rig)
    make_comparable(rig, "tp_controller_bones")
    stored = rig.tp_controller_bones
    stored.format_version = FORMAT_VERSION
    for part in PARTS:
        row = stored.parts.get(part) or stored.parts.add()
        row.name = part
        if part not in pinned:
            # Setting `bone` pins the row, so `found` must come second.
            row.bone = row.found = found.get(part, "")
