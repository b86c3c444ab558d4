"""The bone map that a character stores, under `Object.tp_controller_bones`."""

from collections.abc import Mapping
from typing import Any

import bpy

from ...blender.overrides import make_comparable
from ...errors import Error
from .parts import PARTS

FORMAT_VERSION = 1
_props: Any = bpy.props
_STORED: dict[str, Any] = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}}


class TP_CONTROLLER_PG_body_part(bpy.types.PropertyGroup):
    """One row of the map. Its `name` is the part."""

    __annotations__ = {
        "bone": _props.StringProperty(
            name="Bone", description="The bone for this part. Leave empty for none", **_STORED
        ),
        # What was found. A bone that differs from it is the user's choice.
        "found": _props.StringProperty(**_STORED),
    }


class TP_CONTROLLER_PG_bone_map(bpy.types.PropertyGroup):
    __annotations__ = {
        "parts": _props.CollectionProperty(
            type=TP_CONTROLLER_PG_body_part,
            options=set(),
            override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"},
        ),
        "active_part": _props.IntProperty(name="Part", min=0, **_STORED),
        "format_version": _props.IntProperty(**_STORED),
    }


_CLASSES = (TP_CONTROLLER_PG_body_part, TP_CONTROLLER_PG_bone_map)


def bone_map_of(rig: Any) -> Any:
    """The stored map, or None. Merely reading the group would add it to the object."""
    return rig.tp_controller_bones if rig.is_property_set("tp_controller_bones") else None


def chosen_bones(rig: Any) -> dict[str, str]:
    """The user's own choices, by part. An empty name means that the part has no bone."""
    if (stored := bone_map_of(rig)) is None:
        return {}
    if stored.format_version > FORMAT_VERSION:
        raise Error(
            f'The bone map of "{rig.name}" was made by a newer version of this add-on. '
            "Update the add-on."
        )
    return {r.name: r.bone for r in stored.parts if r.name in PARTS and r.bone != r.found}


def store_found(rig: Any, found: Mapping[str, str]) -> None:
    chosen = chosen_bones(rig)
    make_comparable(rig, "tp_controller_bones")
    stored = rig.tp_controller_bones
    stored.format_version = FORMAT_VERSION
    for part in PARTS:
        row = stored.parts.get(part) or stored.parts.add()
        row.name = part
        if part not in chosen:
            row.bone = row.found = found.get(part, "")


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Object.tp_controller_bones = _props.PointerProperty(  # type: ignore[attr-defined]
        type=TP_CONTROLLER_PG_bone_map, name="Bone Map", **_STORED
    )


def unregister() -> None:
    del bpy.types.Object.tp_controller_bones  # type: ignore[attr-defined]
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
