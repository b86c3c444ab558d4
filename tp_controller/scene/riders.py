"""Tells a character that is parented to another from a part of that other, such as a rigged hat."""

from typing import Any

from bpy.types import Object

from ..sim.pace import GAITS
from .clips.names import misfit, read_names
from .clips.words import side_of, words_of
from .properties import is_set_up

_LEG_WORDS = frozenset({"leg", "upleg", "thigh", "shin", "calf", "knee", "ankle", "foot"})


def is_rider(inner: Object, outer: Object) -> bool:
    """`inner` hangs somewhere under `outer`, which is a vehicle, a mount or a character."""
    if is_set_up(inner):
        return True
    if inner.type != "ARMATURE":
        return _heads_walking_parts(inner, outer)
    if _follows(inner, outer):
        return False
    if _walks(inner) or _walks(outer):
        return _walks(inner)
    return len(_bones(inner)) > len(_bones(outer))


def _heads_walking_parts(inner: Object, outer: Object) -> bool:
    """A figure of plain objects on a rig. A part with a slot in the rig's own gaits is not one."""
    if outer.type != "ARMATURE" or inner.parent != outer or _has_gaits(outer):
        return False
    parts = [inner, *inner.children_recursive]
    return not any(each.type == "ARMATURE" for each in parts) and any(map(_has_gaits, parts))


def _bones(part: Any) -> Any:
    return part.pose.bones if part.pose else ()


def _follows(inner: Object, outer: Object) -> bool:
    """As a deform rig follows its controls, or a garment lies on the body whose bones it has."""
    bones = _bones(inner)
    led = sum(any(getattr(c, "target", None) == outer for c in e.constraints) for e in bones)
    shared = sum(each.name in _bones(outer) for each in bones) if outer.pose else 0
    is_on_it = inner.parent_type == "OBJECT" and inner.parent == outer and _is_unmoved(inner)
    return 2 * max(led, shared * is_on_it) > len(bones)


def _is_unmoved(part: Any) -> bool:
    offset = (part.matrix_parent_inverse @ part.matrix_basis).translation.length
    return bool(offset < 0.05 * max((e.bone.head_local.length for e in _bones(part)), default=0.0))


def _walks(part: Object) -> bool:
    legs = (e.name for e in _bones(part) if not _LEG_WORDS.isdisjoint(words_of(e.name)))
    return {1, -1} <= set(map(side_of, legs)) or _has_gaits(part)


def _has_gaits(part: Any) -> bool:
    data = part.animation_data
    users = (data, *(strip for track in data.nla_tracks for strip in track.strips)) if data else ()
    names = read_names([user.action.name for user in users if user.action], [part.name])
    return any(misfit(gait, name) is not None for name in names for gait in GAITS)
