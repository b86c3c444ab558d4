"""Ends play before Blender saves, loads or undoes, so that working data never gets into a file."""

from collections.abc import Callable
from typing import Any

import bpy

from ..sim.errors import Error

_MOMENTS = ("save_pre", "load_pre", "undo_pre", "redo_pre")
_stoppers: list[Callable[[], None]] = []


def is_playing() -> bool:
    return bool(_stoppers)


def require_stopped(to: str) -> None:
    if _stoppers:
        raise Error(f"A play is running. Stop it before you {to}.")


def stop_all() -> None:
    for stop in reversed(_stoppers.copy()):
        stop()


def watch(stop: Callable[[], None]) -> None:
    """`stop` must call `unwatch`."""
    if not _stoppers:
        for moment, handler in _HANDLERS.items():
            # First, so that other add-ons' handlers see the file as the user left it.
            getattr(bpy.app.handlers, moment).insert(0, handler)
    _stoppers.append(stop)


def unwatch(stop: Callable[[], None]) -> None:
    if stop in _stoppers:
        _stoppers.remove(stop)
    for moment, handler in () if _stoppers else _HANDLERS.items():
        handlers = getattr(bpy.app.handlers, moment)
        if handler in handlers:
            handlers.remove(handler)


def _handler_for(moment: str) -> Callable[..., None]:
    def stop_playing(*arguments: Any) -> None:
        handlers = getattr(bpy.app.handlers, moment)
        place = handlers.index(stop_playing)
        try:
            stop_all()
        finally:
            # Blender walks the list by index, so it would skip the one that slid into our place.
            for skipped in handlers[place : place + 1]:
                takes_one = getattr(getattr(skipped, "__code__", None), "co_argcount", 0) == 1
                skipped(*(arguments[:1] if takes_one else arguments))

    return stop_playing


_HANDLERS = {moment: _handler_for(moment) for moment in _MOMENTS}
