"""Reads and writes properties by data path, and whole poses at once."""

import re
from typing import Any

import bpy
import numpy as np

from ..anim.skeleton import TRANSFORMS
from ..maths.arrays import Floats

_CUSTOM_PROPERTY = re.compile(r'(.*)\["((?:[^"\\]|\\.)*)"\]', re.DOTALL)


def read(owner: Any, path: str) -> Floats | None:
    """The numbers at `path`, or None if it leads nowhere or to something else."""
    try:
        value = owner.path_resolve(path)
        if isinstance(value, str):
            parent, name = _parent_and_name(owner, path)
            value = parent.bl_rna.properties[name].enum_items[value].value
        return np.array(value, dtype=np.float64).ravel() if value is not None else None
    except (ValueError, TypeError, KeyError, AttributeError):
        return None


def write(owner: Any, path: str, numbers: Floats) -> None:
    """The reverse of `read`. Does nothing if the property is gone or cannot be set."""
    current = read(owner, path)
    if current is None or np.array_equal(current, numbers):
        return
    old = owner.path_resolve(path)
    try:
        if isinstance(old, str):
            parent, name = _parent_and_name(owner, path)
            items = parent.bl_rna.properties[name].enum_items
            new: Any = next((e.identifier for e in items if e.value == round(numbers[0])), old)
        elif hasattr(old, "__len__"):
            new = [type(old[0])(each) for each in numbers.tolist()]
        else:
            new = type(old)(numbers[0])
        if custom := _CUSTOM_PROPERTY.fullmatch(path):
            holder = owner.path_resolve(custom[1]) if custom[1] else owner
            holder[bpy.utils.unescape_identifier(custom[2])] = new
        else:
            setattr(*_parent_and_name(owner, path), new)
    except (AttributeError, TypeError, ValueError):
        pass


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
