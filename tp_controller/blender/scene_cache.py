"""Keeps what was worked out from the scene, until anything in the file changes."""

from collections.abc import Hashable
from typing import Any

import bpy

_EVENTS = ("depsgraph_update_post", "frame_change_post", "load_pre", "undo_pre", "redo_pre")
_kept: dict[Hashable, Any] = {}


def get(key: Hashable) -> Any:
    """None if nothing is kept. Update the view layer first, so that every edit has been heard."""
    # A script may have cleared Blender's handlers.
    is_listening = all(_on_change in handlers for handlers in _handler_lists())
    return _kept.get(key) if is_listening else None


def keep(key: Hashable, value: object) -> None:
    """It takes the place of what was kept before, which bounds the memory."""
    _kept.clear()
    _kept[key] = value
    for handlers in _handler_lists():
        if _on_change not in handlers:
            handlers.append(_on_change)


def forget(owner: object, context: object) -> None:
    """A property's `update`. Without one, Blender tells nobody that a script has set it."""
    _kept.clear()


def _handler_lists() -> list[list[Any]]:
    return [getattr(bpy.app.handlers, event) for event in _EVENTS]


def _on_change(*_: object) -> None:
    _kept.clear()
    for handlers in _handler_lists():
        # Older Blenders walk the live list by index, so leaving sooner would skip a handler.
        if handlers[-1:] == [_on_change]:
            handlers.pop()


def unregister() -> None:
    _kept.clear()
    for handlers in _handler_lists():
        if _on_change in handlers:
            handlers.remove(_on_change)
