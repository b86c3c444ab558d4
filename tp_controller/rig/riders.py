"""Tells a character that is parented to another from a part of that other, such as a rigged hat."""

from typing import Any

from bpy.types import Object

from ..anim.roles import GAITS
from ..blender.anim_state import users_in
from ..blender.parents import ancestors, is_animated
from ..blender.properties import is_set_up
from .bone_names import LEG_WORDS, side_of, words_of
from .clip_names import misfit, read_names


def is_rider(part: Object) -> bool:
    """Whether it heads a character of its own, under a vehicle, a mount or another character."""
    if part.parent is None:
        return False
    if is_set_up(part):
        return True
    return _is_riding_rig(part) if part.type == "ARMATURE" else _heads_riding_parts(part)


def has_carrier(rig: Object) -> bool:
    """Whether it hangs under another rig or a character of plain objects, and not a mere holder."""
    above = list(ancestors(rig))
    if not above or any(each.type == "ARMATURE" for each in above):
        return bool(above)
    own = {rig, *rig.children_recursive}
    return _are_limbs([each for each in above[-1].children_recursive if each not in own])


def _is_riding_rig(inner: Object) -> bool:
    outer = next((each for each in ancestors(inner) if each.type == "ARMATURE"), None)
    if outer is None:
        return has_carrier(inner)
    if _follows(inner, outer):
        return False
    if _walks(inner) or _walks(outer):
        return _walks(inner)
    return len(_bones(inner)) > len(_bones(outer))


def _heads_riding_parts(inner: Any) -> bool:
    """A character of plain objects, on a rig or on something that moves without walking."""
    outer = inner.parent
    is_carrier = outer.type == "ARMATURE" or (is_animated(outer) and not _has_gaits(outer))
    is_skin = any(each.type == "ARMATURE" for each in inner.modifiers)
    return is_carrier and not is_skin and _are_limbs([inner, *inner.children_recursive])


def _are_limbs(parts: list[Object]) -> bool:
    """One or two meshes that move in a walk may be a rig's sword and shield."""
    return sum(each.type == "MESH" and _has_gaits(each) for each in parts) > 2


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
    names = (words_of(bone.name) for bone in _bones(part))
    return {1, -1} <= {side_of(e) for e in names if LEG_WORDS.intersection(e)} or _has_gaits(part)


def _has_gaits(part: Object) -> bool:
    users = users_in(part.animation_data)
    names = read_names([user.action.name for user in users if user.action], [part.name])
    return any(misfit(gait, name) is not None for name in names for gait in GAITS)
