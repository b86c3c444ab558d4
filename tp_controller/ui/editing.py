"""Keeps play out of the user's mode, selection, undo history and last session."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy

from ..blender.handles import ViewLayerHandle
from ..blender.modes import set_mode
from ..errors import Error
from .untyped import current_context


def is_editing(view_layer: Any) -> bool:
    active = view_layer.objects.active
    return active is not None and active.mode not in ("OBJECT", "POSE")


class ModeAndSelection:
    """Leaves Edit, Sculpt and the paint modes, in which neither rig nor level shows as it is."""

    def __init__(self, view_layer: Any) -> None:
        self._layer, self._layer_name = ViewLayerHandle(view_layer), view_layer.name
        self.restores_mode = True
        active = view_layer.objects.active
        self._active = active and active.session_uid
        self._mode = active.mode if active else "OBJECT"
        self._selected = {obj.session_uid for obj in view_layer.objects.selected}
        self._in_mode = {obj.session_uid for obj in view_layer.objects if obj.mode == self._mode}
        # Some Blenders would let a hidden object leave its mode, but not enter it again.
        if is_editing(view_layer) and (active.hide_viewport or not set_mode(view_layer, "OBJECT")):
            raise Error(f'"{active.name}" cannot leave its mode while it is hidden. Show it first.')

    def restore(self) -> None:
        view_layer: Any = self._layer.get()
        if view_layer is None or view_layer.name != self._layer_name:
            return
        if is_editing(view_layer):  # The user has gone on to other work.
            return
        objects = {obj.session_uid: obj for obj in view_layer.objects}
        active = objects.get(self._active)
        if view_layer.objects.active != active:
            view_layer.objects.active = active
        if self.restores_mode and active and active.mode != self._mode:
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
    edit = current_context().preferences.edit
    path = Path(bpy.utils.user_resource("CONFIG"), "userpref.blend")
    steps, saved_at = edit.undo_steps, _modified_at(path)
    set_preference(edit, "undo_steps", 0)
    try:
        yield
    finally:
        if edit.undo_steps == 0:
            set_preference(edit, "undo_steps", steps)
            if _modified_at(path) != saved_at:  # The user saved them, with our 0.
                bpy.ops.wm.save_userpref()


@contextlib.contextmanager
def progress_cursor() -> Iterator[Callable[[float], None]]:
    """Gives a function that shows a fraction from 0 to 1 at the pointer."""
    manager = current_context().window_manager
    manager.progress_begin(0, 100)
    try:
        yield lambda done: manager.progress_update(done * 100)
    finally:
        manager.progress_end()


def _modified_at(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


class LastSession:
    """Keeps working data out of the file that Recover Last Session opens.

    A Blender without the `exit_pre` handler writes it on quitting, before it cancels any operator.
    """

    def __init__(self) -> None:
        from ..takes.recovery_log import LAST_SESSION

        self._path = Path(bpy.app.tempdir).parent / LAST_SESSION
        self._written_at = _modified_at(self._path)

    def write_again(self) -> None:
        """Call it on quitting, once all has been put back. It acts if Blender wrote the file."""
        if _modified_at(self._path) == self._written_at:
            return
        # Saving straight over it would keep it as a backup.
        fresh = self._path.with_name(f"{Path(bpy.app.tempdir).name}_{self._path.name}")
        save: Any = bpy.ops.wm.save_as_mainfile
        with contextlib.suppress(OSError, RuntimeError):
            save(filepath=str(fresh), copy=True, compress=False)
            fresh.replace(self._path)
