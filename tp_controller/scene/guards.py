"""Ends play before Blender saves, loads or undoes, so that working data never gets into a file."""

from collections.abc import Callable
from typing import Any

import bpy

_MOMENTS = ("save_pre", "load_pre", "undo_pre", "redo_pre")
_stoppers: list[Callable[[], None]] = []


def is_playing() -> bool:
    return bool(_stoppers)


def stop_all(*_: Any) -> None:
    for stop in reversed(_stoppers.copy()):
        stop()


def watch(stop: Callable[[], None]) -> None:
    """`stop` must call `unwatch`."""
    if not _stoppers:
        for moment in _MOMENTS:
            getattr(bpy.app.handlers, moment).append(_before)
    _stoppers.append(stop)


def unwatch(stop: Callable[[], None]) -> None:
    if stop in _stoppers:
        _stoppers.remove(stop)
    for moment in () if _stoppers else _MOMENTS:
        handlers = getattr(bpy.app.handlers, moment)
        if _before in handlers:
            handlers.remove(_before)


def _before(*_: Any) -> None:
    stop_all()
