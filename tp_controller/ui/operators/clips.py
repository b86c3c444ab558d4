"""The Clips panel's buttons."""

import time
from typing import Any

import bpy

from ...anim.roles import EXTRAS
from ...blender.properties import is_set_up, note_clip_edit, stored_on
from ...errors import Error
from ..state import ui_state
from ..untyped import props
from .base import INTERNAL, UNDO, CharacterOperator, describe

_ROLE = props.StringProperty(
    name="Role", description="Empty for the clip list's active row", options={"SKIP_SAVE"}
)
_NAVIGATION = ("MOUSEMOVE", "INBETWEEN", "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NUMPAD", "NDOF")
_MODIFIERS = ("_SHIFT", "_CTRL", "_ALT", "OSKEY")


def _row_index(rig: bpy.types.Object, role: str) -> int:
    if not is_set_up(rig):
        raise Error(f'"{rig.name}" has no clip list yet. Press Set Up first.')
    stored = stored_on(rig)
    index: int = stored.clips.find(role) if role else stored.active_clip
    if not 0 <= index < len(stored.clips):
        raise Error(f'There is no clip role "{role}". Choose a row of the clip list.')
    return index


class PreviewOperator(CharacterOperator):
    """Starts a preview, or ends the one that is running."""

    @staticmethod
    def shown(rig: bpy.types.Object) -> tuple[str, bpy.types.Action | None]:
        from ..preview import active_row

        return active_row(rig)

    def select(self, rig: bpy.types.Object) -> None:
        """Called before it starts."""

    def execute(self, context: Any) -> set[Any]:
        from ..preview import ClipPreview

        if ui_state().preview:
            ui_state().end_preview()
            return {"CANCELLED"}
        try:
            if bpy.app.background:
                raise Error("A preview needs Blender's window.")
            rig = self.rig(context)
            self.select(rig)
            self._preview = ClipPreview(rig, context.scene, context.view_layer, type(self).shown)
        except Exception as error:
            self.report({"ERROR"}, describe(error))
            return {"CANCELLED"}
        self._last = time.perf_counter()
        manager = context.window_manager
        ui_state().timers[self._preview] = manager.event_timer_add(1 / 60, window=context.window)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        preview = self._preview
        if not preview.has_ended and not _is_other_work(context, event):
            if event.type != "TIMER":
                return {"PASS_THROUGH"}
            last, self._last = self._last, time.perf_counter()
            try:
                preview.advance(self._last - last)
                return {"PASS_THROUGH"}
            except Exception as error:
                self.report({"ERROR"}, describe(error))
        ui_state().release(preview)
        result = {"FINISHED" if preview.needs_undo_step else "CANCELLED"}
        return result if event.type == "ESC" else result | {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        ui_state().release(self._preview)


class TP_CONTROLLER_OT_preview_clip(PreviewOperator):
    """Loop the chosen row's clip on the spot. Pick other rows, or edit them, while it runs"""

    bl_idname = "tp_controller.preview_clip"
    bl_label = "Preview"
    __annotations__ = {"role": _ROLE}

    def select(self, rig: bpy.types.Object) -> None:
        stored_on(rig).active_clip = _row_index(rig, self.role)


def _is_other_work(context: Any, event: Any) -> bool:
    """Anything but navigating or using a sidebar must find the file as it really is."""
    kind = event.type
    if event.value != "PRESS" or kind.startswith(_NAVIGATION) or kind.endswith(_MODIFIERS):
        return False
    if kind != "LEFTMOUSE":
        return True
    return not event.alt and not any(
        0 <= event.mouse_x - region.x < region.width
        and 0 <= event.mouse_y - region.y < region.height
        for area in context.window.screen.areas
        for region in area.regions
        if (area.type, region.type) == ("VIEW_3D", "UI")
    )


class TP_CONTROLLER_OT_mark_footsteps(CharacterOperator):
    """Put a pose marker on the action for each footstep. Move or delete them to change the steps"""

    bl_idname = "tp_controller.mark_footsteps"
    bl_label = "Mark Footsteps"
    __annotations__ = {"role": _ROLE}

    def run(self, context: Any) -> None:
        from ...rig.footsteps import mark_footsteps

        rig = self.rig(context)
        role = stored_on(rig).clips[_row_index(rig, self.role)].name
        if count := mark_footsteps(rig, role, context.scene, context.view_layer):
            self.report({"INFO"}, f"{count} footsteps. See them with Marker > Show Pose Markers")
        else:
            self.warn('None found. Add pose markers named "footstep" by hand')


class ListOperator(CharacterOperator):
    bl_options = UNDO | INTERNAL
    works_in_play = True


class TP_CONTROLLER_OT_add_extra(ListOperator):
    """Add an extra action: any clip on a button of its own"""

    bl_idname = "tp_controller.add_extra"
    bl_label = "Add Extra Action"

    def run(self, context: Any) -> None:
        stored = stored_on(self.rig(context))
        free = [name for name in EXTRAS if name not in stored.clips]
        if not free:
            raise Error(f"All {len(EXTRAS)} extra actions are in use. Remove one first.")
        stored.clips.add().name = free[0]
        stored.active_clip = len(stored.clips) - 1


class TP_CONTROLLER_OT_remove_extra(ListOperator):
    """Remove this extra action. Its clip stays in the file"""

    bl_idname = "tp_controller.remove_extra"
    bl_label = "Remove Extra Action"

    def run(self, context: Any) -> None:
        rig = self.rig(context)
        stored, index = stored_on(rig), _row_index(rig, "")
        if stored.clips[index].name not in EXTRAS:
            raise Error("Only extra actions can be removed. Clear this row's action instead.")
        _remove(stored.clips, index)
        stored.active_clip = 0
        note_clip_edit()


class TP_CONTROLLER_OT_add_sound(ListOperator):
    """Add a sound file for footsteps to be picked from"""

    bl_idname = "tp_controller.add_sound"
    bl_label = "Add Sound"

    def run(self, context: Any) -> None:
        stored_on(self.rig(context)).footstep_sounds.add()


class TP_CONTROLLER_OT_remove_sound(ListOperator):
    """Take this sound off the list"""

    bl_idname = "tp_controller.remove_sound"
    bl_label = "Remove Sound"
    __annotations__ = {"index": props.IntProperty()}

    def run(self, context: Any) -> None:
        _remove(stored_on(self.rig(context)).footstep_sounds, self.index)


def _remove(rows: Any, index: int) -> None:
    try:
        rows.remove(index)
    except (TypeError, KeyError, IndexError):
        raise Error("This row comes from a library and cannot go. Clear it instead.") from None
