"""Keeps what was worked out from the scene, until anything in the file changes."""

from collections.abc import Hashable
from typing import Any

import bpy

_EVENTS = ("depsgraph_update_post", "frame_change_post", "load_pre", "undo_pre", "redo_pre")
_kept: dict[Hashable, Any] = {}


def get(key: Hashable) -> Any:
    """None if nothing is kept. Update the view layer first, so that every edit has been heard."""
    # A script may have cleared Blender's handlers.
    is_listening = all(_on_change in getattr(bpy.app.handlers, event) for event in _EVENTS)
    return _kept.get(key) if is_listening else None


def keep(key: Hashable, value: object) -> None:
    """It takes the place of what was kept before, which bounds the memory."""
    _kept.clear()
    _kept[key] = value


def forget(owner: object, context: object) -> None:
    """A property's `update`. Without one, Blender tells nobody that a script has set it."""
    _kept.clear()


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _on_change(*_: object) -> None:
    _kept.clear()


def register() -> None:
    for event in _EVENTS:
        getattr(bpy.app.handlers, event).append(_on_change)


def unregister() -> None:
    _kept.clear()
    for event in _EVENTS:
        if _on_change in (handlers := getattr(bpy.app.handlers, event)):
            handlers.remove(_on_change)
