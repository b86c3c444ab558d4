"""Linked copies of a character, whatever is selected or hidden."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Collection, Object


def linked_copy(root: Object, collection: Collection) -> Object:
    """Of an object and all below it. Their references to each other point at the copies."""
    copies: dict[Object, Any] = {each: each.copy() for each in (root, *root.children_recursive)}
    for original, copy in copies.items():
        collection.objects.link(copy)
        if original != root and original.parent is not None:
            # Assigning a parent forgets how the child hung on the old one.
            kept = copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse.copy()
            copy.parent = copies[original.parent]
            copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse = kept
        for holder in _holders_in(copy):
            for about in holder.bl_rna.properties:
                is_pointer = about.type == "POINTER" and not about.is_readonly
                value = getattr(holder, about.identifier) if is_pointer else None
                if isinstance(value, Object) and value in copies:
                    setattr(holder, about.identifier, copies[value])
        copy.select_set(False)
        if original.hide_get():
            copy.hide_set(True)
    return copies[root]


def _holders_in(copy: Any) -> Iterator[Any]:
    yield from copy.modifiers
    for owner in (copy, *(copy.pose.bones if copy.pose else ())):
        for constraint in owner.constraints:
            yield constraint
            yield from getattr(constraint, "targets", ())
    for curve in copy.animation_data.drivers if copy.animation_data else ():
        yield from (target for each in curve.driver.variables for target in each.targets)
