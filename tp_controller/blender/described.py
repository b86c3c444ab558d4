"""All the properties of a piece of Blender's data as plain values, to tell later of any edit."""

from collections.abc import Callable, Collection
from operator import attrgetter
from typing import Any, NamedTuple

import bpy

_WITHOUT_EFFECT = {
    *("rna_type", "active", "show_expanded", "is_valid", "is_override_data", "group", "lock"),
    *("select", "select_control_point", "select_left_handle", "select_right_handle", "hide"),
    *("error_location", "error_rotation", "color", "color_mode", "execution_time", "is_active"),
}


class _Layout(NamedTuple):
    plain: list[str]
    """The properties that hold one number or text."""
    others: list[str]


_layouts: dict[tuple[str, tuple[str, ...]], _Layout] = {}


def described(
    value: Any,
    describe_block: Callable[[Any], object] = attrgetter("name"),
    left_out: Collection[str] = (),
) -> object:
    """It goes into lists and nested data, but not into the data-blocks that those point to."""
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, bpy.types.ID):
        return describe_block(value)
    if isinstance(value, set):
        return sorted(value)
    if not isinstance(value, bpy.types.bpy_struct):
        return [described(each, describe_block) for each in value]
    if (key := (type(value).__name__, tuple(left_out))) not in _layouts:
        _layouts[key] = _layout_of(value, _WITHOUT_EFFECT.union(left_out))
    plain, others = _layouts[key]
    values = [getattr(value, name) for name in plain]
    return values + [described(getattr(value, name), describe_block) for name in others]


def _layout_of(struct: Any, left_out: set[str]) -> _Layout:
    layout = _Layout([], [])
    for about in struct.bl_rna.properties:
        is_one = not getattr(about, "array_length", 0) and not about.is_enum_flag
        if about.identifier not in left_out:
            is_plain = is_one and about.type not in ("POINTER", "COLLECTION")
            (layout.plain if is_plain else layout.others).append(about.identifier)
    return layout
