"""Reads and writes properties by data path, and whole poses at once."""

import re
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ..anim.skeleton import TRANSFORMS
from ..maths.arrays import Floats

_CUSTOM_PROPERTY = re.compile(r'(.*)\["((?:[^"\\]|\\.)*)"\]', re.DOTALL)


def get_value(owner: Any, path: str) -> Any:
    """A copy of the number, string or array at `path`. None if there is no such thing."""
    try:
        value = owner.path_resolve(path)
    except ValueError:
        return None
    if isinstance(value, int | float | str):
        return value
    return tuple(value) if hasattr(value, "__len__") else None


def set_value(owner: Any, path: str, value: Any) -> None:
    """The reverse of `get_value`. Raises what Blender raises if the property cannot be set."""
    if not (custom := _CUSTOM_PROPERTY.fullmatch(path)):
        setattr(*_parent_and_name(owner, path), value)
        return
    holder = owner.path_resolve(custom[1]) if custom[1] else owner
    name = bpy.utils.unescape_identifier(custom[2])
    if isinstance(value, tuple) and len(value) == len(holder[name]):
        holder[name][:] = value  # In place, so that the array keeps its type and limits.
    else:
        holder[name] = value


def read(owner: Any, path: str) -> Floats | None:
    """The value at `path` as an F-Curve would key it, or None if none could."""
    try:
        value = get_value(owner, path)
        if isinstance(value, str):
            value = _enum_items(owner, path)[value].value
        return np.array(value, dtype=np.float64).ravel() if value is not None else None
    except (ValueError, TypeError, KeyError, AttributeError):
        return None


def write(owner: Any, path: str, numbers: Floats) -> None:
    """The reverse of `read`. Does nothing if the property is gone or cannot be set."""
    current = read(owner, path)
    if current is None or np.array_equal(current, numbers):
        return
    old = get_value(owner, path)
    with suppress(AttributeError, TypeError, ValueError):
        if isinstance(old, str):
            items = _enum_items(owner, path)
            new: Any = next((e.identifier for e in items if e.value == round(numbers[0])), old)
        elif isinstance(old, tuple):
            new = tuple(type(old[0])(each) for each in numbers.tolist())
        else:
            new = type(old)(numbers[0])
        set_value(owner, path, new)


def _enum_items(owner: Any, path: str) -> Any:
    parent, name = _parent_and_name(owner, path)
    return parent.bl_rna.properties[name].enum_items


def _parent_and_name(owner: Any, path: str) -> tuple[Any, str]:
    parent, _, name = path.rpartition(".")
    return (owner.path_resolve(parent) if parent else owner), name


def read_rows(items: Any, name: str, width: int) -> Floats:
    numbers = np.empty((len(items), width), dtype=np.float32)
    items.foreach_get(name, numbers.ravel())
    return numbers


def read_matrices(bones: Any, name: str) -> Floats:
    # Blender stores matrices column by column.
    return read_rows(bones, name, 16).reshape(-1, 4, 4).transpose(0, 2, 1)


def read_pose(armature: Any) -> dict[str, Floats]:
    bones = armature.pose.bones
    return {name: read_rows(bones, name, len(rest)) for name, rest in TRANSFORMS.items()}


def write_pose(armature: Any, pose: dict[str, Floats]) -> None:
    for name, numbers in pose.items():
        armature.pose.bones.foreach_set(name, numbers.ravel())
    armature.update_tag(refresh={"DATA"})
