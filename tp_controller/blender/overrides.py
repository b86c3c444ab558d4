"""Keeps settings on a library override whose library has none.

Blender 5 compares such a group with nothing, records that it is replaced whole, and then cannot
apply that when the file is opened: the settings are lost. Given an empty group on the linked
object, which exists in memory only, it records them one by one as Blender 4 does.
"""

from typing import Any

import bpy

_GROUPS = ("tp_controller", "tp_controller_bones", "tp_controller_take", "tp_controller_directions")
_EVENTS = ("load_post", "save_pre") if bpy.app.version >= (5, 0) else ()


def make_comparable(obj: Any, group: str) -> None:
    if (override := obj.override_library) is not None and override.reference is not None:
        getattr(override.reference, group)  # Reading a group adds it.


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _repair(*_: object) -> None:
    for obj in bpy.data.objects if bpy.data.libraries else ():
        override: Any = obj.override_library
        for group in filter(obj.is_property_set, _GROUPS) if override and not obj.library else ():
            make_comparable(obj, group)
            for whole in [each for each in override.properties if each.rna_path == group]:
                override.properties.remove(whole)


def register() -> None:
    for event in _EVENTS:
        getattr(bpy.app.handlers, event).append(_repair)


def unregister() -> None:
    for event in _EVENTS:
        if _repair in (handlers := getattr(bpy.app.handlers, event)):
            handlers.remove(_repair)
