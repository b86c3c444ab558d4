"""Puts the user's editing aside while they play: mode, selection and the undo history."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ..blender.modes import set_mode
from ..errors import Error
from .untyped import current_context


def is_editing(view_layer: Any) -> bool:
    active = view_layer.objects.active
    return active is not None and active.mode not in ("OBJECT", "POSE")


class ModeAndSelection:
    """Leaves Edit, Sculpt and the paint modes, in which neither rig nor level shows as it is."""

    def __init__(self, view_layer: Any) -> None:
        active = view_layer.objects.active
        self._active = active and active.session_uid
        self._mode = active.mode if active else "OBJECT"
        self._selected = {obj.session_uid for obj in view_layer.objects.selected}
        self._in_mode = {obj.session_uid for obj in view_layer.objects if obj.mode == self._mode}
        # Some Blenders would let a hidden object leave its mode, but not enter it again.
        if is_editing(view_layer) and (active.hide_viewport or not set_mode(view_layer, "OBJECT")):
            raise Error(f'"{active.name}" cannot leave its mode while it is hidden. Show it first.')

    def restore(self, view_layer: Any, with_mode: bool) -> None:
        if is_editing(view_layer):  # The user has gone on to other work.
            return
        objects = {obj.session_uid: obj for obj in view_layer.objects}
        active = objects.get(self._active)
        if view_layer.objects.active != active:
            view_layer.objects.active = active
        if with_mode and active and active.mode != self._mode:
            # A mode is entered by all that is selected.
            _select(view_layer, self._in_mode)
            set_mode(view_layer, self._mode)
        _select(view_layer, self._selected)


def _select(view_layer: Any, wanted: set[int]) -> None:
    selected = {obj.session_uid for obj in view_layer.objects.selected}
    if differing := selected ^ wanted:
        for obj in view_layer.objects:
            if obj.session_uid in differing:
                obj.select_set(obj.session_uid in wanted, view_layer=view_layer)


def set_preference(group: Any, name: str, value: object) -> None:
    """Change a preference for a while, without Blender wanting to save it."""
    preferences = current_context().preferences
    was_dirty = preferences.is_dirty
    setattr(group, name, value)
    preferences.is_dirty = was_dirty


@contextlib.contextmanager
def no_undo_steps() -> Iterator[None]:
    """Any edit pushes an undo step, and one pushed during play would hold the working data.

    With Undo Steps at 0, Blender pushes none, whoever asks, and keeps those that it has.
    """
    steps, saved_at = current_context().preferences.edit.undo_steps, _preferences_saved_at()
    set_preference(current_context().preferences.edit, "undo_steps", 0)
    try:
        yield
    finally:
        if current_context().preferences.edit.undo_steps == 0:
            set_preference(current_context().preferences.edit, "undo_steps", steps)
            if _preferences_saved_at() != saved_at:  # The user saved them, with our 0.
                bpy.ops.wm.save_userpref()


def _preferences_saved_at() -> int | None:
    return modified_at(Path(bpy.utils.user_resource("CONFIG"), "userpref.blend"))


def modified_at(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None
