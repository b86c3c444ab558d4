"""Props: parts of a character, such as a propeller or a face, with animation of their own."""

from collections.abc import Iterable

from ..character import is_skin
from ..figure import ROOT, Channel, Figure
from .sources import Source


def props_of(figure: Figure, playing: Iterable[Channel], clips: Iterable[Source]) -> frozenset[int]:
    """The owners that the user animates and no clip does. What poses the bones is no prop."""
    posing: set[object] = {each for each in figure.attachments if not is_skin(each)}
    for bone in figure.root.pose.bones if figure.root.pose else ():
        for name in ("target", "pole_target"):
            posing.update(getattr(each, name, None) for each in bone.constraints)
    played = {ROOT, *(owner for source in clips for owner, _ in source.bindings)}
    animated = {owner for owner, _ in playing}
    return frozenset(each for each in animated - played if figure.owners[each] not in posing)


def moves_only_a_prop(figure: Figure, source: Source) -> bool:
    """It animates a single part, and leaves the skeleton or some other shape where it is."""
    owners = [index for index, _ in source.bindings]
    if len(owners) > 1 or owners == [ROOT]:
        return False
    part = figure.owners[owners[0]]
    moved = {part, *getattr(part, "children_recursive", ())}
    return any(e.type in ("ARMATURE", "MESH") and e not in moved for e in figure.objects)
