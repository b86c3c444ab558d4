"""Ends play before Blender saves, loads, undoes or quits, so that no file gets working data."""

from collections.abc import Callable
from typing import Any

import bpy

from ..errors import Error

_EVENTS = ("save_pre", "load_pre", "undo_pre", "redo_pre", "exit_pre")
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
    """Has `stop` called before any of those events. It must call `unwatch`."""
    _stoppers.append(stop)
    for guard in _GUARDS:
        guard.listen()


def unwatch(stop: Callable[[], None]) -> None:
    if stop in _stoppers:
        _stoppers.remove(stop)
    for guard in _GUARDS:
        guard.leave()


class _Guard:
    """Stops play first, so that other add-ons see the file as the user left it, and leaves last.

    Older Blenders walk the live list by index, so leaving sooner would skip somebody's handler.
    """

    def __init__(self, event: str) -> None:
        self._handlers: list[Any] = getattr(bpy.app.handlers, event)
        self._is_dispatching = False

    def listen(self) -> None:
        if self._first not in self._handlers:
            self._handlers[:] = [self._first, *self._handlers, self._last]

    def leave(self) -> None:
        if not _stoppers and not self._is_dispatching:
            self._handlers[:] = [e for e in self._handlers if e not in (self._first, self._last)]

    def _first(self, *_: Any) -> None:
        self._handlers[:] = [*(each for each in self._handlers if each != self._last), self._last]
        self._is_dispatching = True
        stop_all()

    def _last(self, *_: Any) -> None:
        self._is_dispatching = False
        self.leave()


_GUARDS = [_Guard(event) for event in _EVENTS if hasattr(bpy.app.handlers, event)]
