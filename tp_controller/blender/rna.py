"""Declares and registers the properties that the add-on stores in a .blend.

class TP_CONTROLLER_PG_thing(bpy.types.PropertyGroup):
    __annotations__ = {"size": overridable(FloatProperty, name="Size")}

register, unregister = registration_of(
    [TP_CONTROLLER_PG_thing],
    {(Object, "tp_controller_thing"): overridable(PointerProperty, type=TP_CONTROLLER_PG_thing)},
)
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import bpy


def stored(kind: Callable[..., Any], **options: Any) -> Any:
    """A property that cannot be keyframed. `kind` is a function of `bpy.props`."""
    return kind(**{"options": set(), **options})


def overridable(kind: Callable[..., Any], **options: Any) -> Any:
    """A stored property that can be edited on a library override."""
    return stored(kind, override={"LIBRARY_OVERRIDABLE"}, **options)


def overridable_list(item: type, is_named: bool = True) -> Any:
    """A collection that an override can add to. It tells unnamed items apart by their index."""
    flags = {"LIBRARY_OVERRIDABLE", "USE_INSERTION", *([] if is_named else ["NO_PROPERTY_NAME"])}
    return stored(bpy.props.CollectionProperty, type=item, override=flags)


def registration_of(
    groups: Sequence[type], properties: Mapping[tuple[type, str], Any]
) -> tuple[Callable[[], None], Callable[[], None]]:
    """A module's `register` and `unregister`. A group comes after those that it holds.

    `properties` are added to Blender's own types, by type and name.
    """

    def register() -> None:
        for group in groups:
            bpy.utils.register_class(group)
        for (owner, name), definition in properties.items():
            setattr(owner, name, definition)

    def unregister() -> None:
        for owner, name in properties:
            delattr(owner, name)
        for group in reversed(groups):
            bpy.utils.unregister_class(group)

    return register, unregister
