"""Props: parts of a character, such as a propeller or a face, with animation of their own."""

from collections.abc import Iterable

from ...anim.skeleton import ROOT, Channel
from ..hierarchy import RigHierarchy
from ..identify import is_skin
from .sources import Source


def props_of(
    hierarchy: RigHierarchy, playing: Iterable[Channel], clips: Iterable[Source]
) -> frozenset[int]:
    """The owners that the user animates and no clip does. What poses the bones is no prop."""
    posing: set[object] = {each for each in hierarchy.attachments if not is_skin(each)}
    for bone in hierarchy.root.pose.bones if hierarchy.root.pose else ():
        for name in ("target", "pole_target"):
            posing.update(getattr(each, name, None) for each in bone.constraints)
    played = {ROOT, *(owner for source in clips for owner, _ in source.bindings)}
    animated = {owner for owner, _ in playing}
    return frozenset(each for each in animated - played if hierarchy.owners[each] not in posing)


def moves_only_a_prop(hierarchy: RigHierarchy, source: Source) -> bool:
    """It animates a single part, and leaves the skeleton or some other shape where it is."""
    owners = [index for index, _ in source.bindings]
    if len(owners) > 1 or owners == [ROOT]:
        return False
    part = hierarchy.owners[owners[0]]
    moved = {part, *getattr(part, "children_recursive", ())}
    return any(e.type in ("ARMATURE", "MESH") and e not in moved for e in hierarchy.objects)
