"""Which object is the character, and which others belong to it."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Object, ViewLayer

from ..blender.parents import ancestors, is_animated
from ..blender.properties import is_from_newer, is_set_up
from ..errors import Error, WarningText
from .riders import has_carrier, is_rider

LINKED, INSTANCED = "It is linked", "It is an instance"


def find_character(part: Object) -> Object:
    """The character that `part` belongs to: an armature, the top of a hierarchy, or itself."""
    lineage = _lineage(part)
    for each in lineage:
        if is_set_up(each) and (each is part or part.type != "ARMATURE"):
            return each
        if (armature := each if each.type == "ARMATURE" else _deformer(each)) is not None:
            return _outermost_armature(armature)
    armatures = (each for each in part.children_recursive if each.type == "ARMATURE")
    inside = {_outermost_armature(each) for each in armatures if not _rides_within(each, part)}
    if len(inside) == 1:
        return inside.pop()
    animated = [each for each in lineage if is_animated(each)]
    if not animated or (not is_animated(part) and part.type == "EMPTY" and not part.children):
        return part
    top = animated[-1]
    # Importers hang the animated parts under a plain Empty, which is the handle to move them by.
    holder = top.parent
    if holder is None or holder not in lineage or holder.type != "EMPTY":
        return top
    return holder if all(map(is_animated, holder.children)) else top


def why_not_playable(part: Object | None) -> str | None:
    if part is None:
        return "No character is selected. Select a character, or add the mannequin."
    rig = find_character(part)
    if rig.library is not None or _instances_a_rig(rig):
        is_linked = rig.library or (rig.instance_collection and rig.instance_collection.library)
        fix = "Library Override > Make" if is_linked else "Apply > Make Instances Real"
        return WarningText(
            f'"{rig.name}" is linked or instanced, so it cannot be posed. '
            f"Use Object > {fix} on it.",
            LINKED if is_linked else INSTANCED,
        )
    if rig.override_library is not None and rig.override_library.is_system_override:
        return WarningText(
            f'"{rig.name}" is a library override that cannot be edited. '
            "Use Object > Library Override > Make on it.",
            LINKED,
        )
    if is_from_newer(rig):
        return WarningText(
            f'"{rig.name}" was set up by a newer version of this add-on. '
            "Update the add-on to play it.",
            "From a newer version",
        )
    return None


def is_character(rig: Object) -> bool:
    """Any object can be played, but these are meant to be. `rig` comes from `find_character`."""
    if is_set_up(rig) or rig.type == "ARMATURE":
        return True
    return rig.type == "EMPTY" and any(map(is_animated, rig.children))


def checked_character(part: object) -> Object:
    """The character for whatever a script passed, or an Error that says why there is none."""
    if not hasattr(Object, "tp_controller"):
        raise Error("The add-on is not enabled. Enable it, or call tp_controller.register().")
    if part is not None and not isinstance(part, Object):
        raise Error(f"{part!r} is not an object. Give one such as bpy.data.objects['Armature'].")
    try:
        # Settings made on an evaluated copy would be lost.
        original: Any = part and part.original
        reason = why_not_playable(original)
    except ReferenceError:
        reason = "That object has been deleted, or its file closed. Look it up again."
    if reason is not None or part is None:
        raise Error(reason)
    return find_character(original)


def require_size(rig: Object) -> None:
    if abs(rig.matrix_world.median_scale) < 1e-9 or not rig.matrix_world.determinant():
        raise Error(f'"{rig.name}" has a scale of zero. Give it a size on every axis.')


def own_children(part: Object) -> list[Object]:
    """Without any character that rides on it."""
    return [each for each in part.children if not is_rider(each)]


def is_visible(rig: Object, view_layer: ViewLayer) -> bool:
    return any(part.visible_get(view_layer=view_layer) for part in (rig, *rig.children))


def attachments(rig: Object) -> list[Object]:
    """What must travel with the rig though it is not parented to it: skins and IK targets."""
    family = {rig, *rig.children_recursive}
    lineage = set(ancestors(rig))
    loose = [each for each in bpy.data.objects if each.type == "MESH" and _deformer(each) in family]
    for bone in rig.pose.bones if rig.pose else ():
        for constraint in bone.constraints:
            if constraint.type == "IK":
                solver: Any = constraint
                loose += [e for e in (solver.target, solver.pole_target) if e and e.type == "EMPTY"]
    loose = [each for each in dict.fromkeys(loose) if each not in family and each not in lineage]
    return [each for each in loose if not any(above in loose for above in ancestors(each))]


def is_skin(part: Object) -> bool:
    return _deformer(part) is not None


def moves_a_mesh(parts: Iterable[Any]) -> bool:
    """Whether any of a character's objects is a shape that its bones deform or carry."""
    for part in (each for each in parts if each.type not in ("ARMATURE", "EMPTY")):
        if any(e.parent_type == "BONE" or e.constraints for e in (part, *ancestors(part))):
            return True
        for each in (e for e in part.modifiers if e.show_viewport and getattr(e, "object", None)):
            if each.type != "ARMATURE" or each.use_bone_envelopes:
                return True
            bones = each.object.data.bones
            if any(e.name in bones and bones[e.name].use_deform for e in part.vertex_groups):
                return True
        if part.parent_type == "ARMATURE":
            return True
    return False


def _deformer(part: Object) -> Object | None:
    modifiers: Any = part.modifiers
    return next((m.object for m in modifiers if m.type == "ARMATURE" and m.object), None)


def _outermost_armature(armature: Object) -> Object:
    """The rig that this one is a part of, or itself."""
    return [each for each in _lineage(armature) if each.type == "ARMATURE"][-1]


def _rides_within(armature: Object, top: Object) -> bool:
    """One that has been set up under a plain Empty is still what that Empty holds."""
    return has_carrier(armature) and top not in _lineage(armature)


def _lineage(part: Object) -> list[Object]:
    """The part and its ancestors, as far as they are of one character."""
    lineage = [part]
    while (above := lineage[-1].parent) is not None and not is_rider(lineage[-1]):
        lineage.append(above)
    return lineage


def _instances_a_rig(part: Object) -> bool:
    if part.instance_type != "COLLECTION" or part.instance_collection is None:
        return False
    return any(each.type == "ARMATURE" for each in part.instance_collection.all_objects)
