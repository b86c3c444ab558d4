"""The last results of Check Clips. They hold no Blender data, so undo and deleting are safe."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from bpy.types import Action, Object

from ..blender.handles import Handle
from ..blender.properties import stored_on
from .untyped import current_context

if TYPE_CHECKING:
    from ..rig.check_clips import ClipCheck


class CheckedClip(NamedTuple):
    check: ClipCheck
    handle: Handle

    @property
    def action(self) -> Action | None:
        """None if it has been deleted."""
        action: Action | None = self.handle.get()
        return action

    @property
    def name(self) -> str:
        return action.name if (action := self.action) else self.handle.name


class ClipChecks:
    def __init__(self, rig: Object, checks: list[ClipCheck]) -> None:
        actions = current_context().blend_data.actions
        self.rows = [CheckedClip(each, Handle(actions[each.action])) for each in checks]
        self.rig_uid, self._choices = rig.session_uid, _choices_of(rig)

    @property
    def chosen(self) -> CheckedClip | None:
        index: int = current_context().window_manager.tp_controller.active_check
        return self.rows[index] if index < len(self.rows) else None

    def is_outdated(self, rig: Object) -> bool:
        return self._choices != _choices_of(rig)


def _choices_of(rig: Object) -> list[object]:
    return [
        (row.name, row.action.session_uid, row.use_range and (row.frame_start, row.frame_end))
        for row in stored_on(rig).clips
        if row.action
    ]
