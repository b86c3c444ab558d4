"""The buttons beside warnings."""

import contextlib
from typing import Any, cast

import bpy

from ...blender.properties import is_set_up, stored_on
from ...rig.bone_map import bone_map_of
from ...rig.set_up_warnings import dismiss_warning, open_warnings, restore_warnings
from ...settings.declaration import as_label
from .. import wording
from ..characters import active_character
from ..panels.base import paragraph
from ..panels.bone_map import draw_bone_map
from ..panels.clips import draw_clip
from ..state import ui_state
from ..untyped import props
from ..viewport import redraw_viewports
from .base import INTERNAL, UNDO, BaseOperator, CharacterOperator
from .long_work import LongOperator

_POPUP_PIXELS = 340
_TEXT = props.StringProperty(options={"HIDDEN", "SKIP_SAVE"})


class WarningOperator(CharacterOperator):
    bl_options = UNDO | INTERNAL


class TP_CONTROLLER_OT_show_warning(BaseOperator):
    bl_idname = "tp_controller.show_warning"
    bl_label = "Warning"
    bl_options = INTERNAL
    works_in_play = True
    __annotations__ = {"warning": _TEXT}

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return properties.warning.removesuffix(".")  # Blender adds a full stop.

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return set(context.window_manager.invoke_popup(self, width=_POPUP_PIXELS))

    def draw(self, context: Any) -> None:
        for text in self.warning.splitlines():
            paragraph(self.layout, context, text, "ERROR", width=_POPUP_PIXELS + 50)

    def run(self, context: Any) -> None:
        """It only shows the text."""


class TP_CONTROLLER_OT_dismiss_warning(BaseOperator):
    """Stop showing this. It comes back if its figure changes"""

    bl_idname = "tp_controller.dismiss_warning"
    bl_label = "Dismiss"
    bl_options = INTERNAL
    works_in_play = True
    __annotations__ = {"warning": _TEXT}

    def run(self, context: Any) -> None:
        rig, texts = active_character(context), set(self.warning.split(wording.TEXT_SEPARATOR))
        if rig is not None and rig.is_property_set("tp_controller"):
            stored = stored_on(rig)
            of_set_up = texts & {each.text for each in open_warnings(stored)}
            for text in of_set_up:
                dismiss_warning(stored, text)
            texts -= of_set_up
            # The others change nothing in the file, so they need no undo step.
            if of_set_up and not ui_state().live:
                bpy.ops.ed.undo_push(message=self.bl_label)
        ui_state().dismissed |= texts
        redraw_viewports()


class TP_CONTROLLER_OT_restore_warnings(WarningOperator):
    """Bring back the warnings that you have dismissed"""

    bl_idname = "tp_controller.restore_warnings"
    bl_label = "Restore Warnings"

    def run(self, context: Any) -> None:
        ui_state().dismissed.clear()
        if is_set_up(rig := self.rig(context)):
            restore_warnings(stored_on(rig))


class TP_CONTROLLER_OT_borrow_role(LongOperator, WarningOperator):
    """Take the mannequin's clips for the roles that lack one"""

    bl_idname = "tp_controller.borrow_role"
    bl_label = "Borrow"
    __annotations__ = {"role": _TEXT}

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        role = as_label(properties.role)
        return f"Use the mannequin's {role}. No action is deleted" if role else ""

    def run(self, context: Any) -> None:
        from ... import api
        from ...blender import guards
        from ...blender.modes import object_mode
        from ...rig.borrowing import borrow_clips
        from ...takes.suspend import takes_suspended

        rig, layer, roles = self.rig(context), context.view_layer, [self.role] if self.role else []
        guards.require_stopped("borrow clips")
        with object_mode(layer), takes_suspended(layer, [rig]):
            borrowed = borrow_clips(rig, None, context.scene, layer, roles=roles)
        api.set_up(rig)
        self.warn(*borrowed.warnings)
        redraw_viewports()


class DialogOperator(LongOperator, WarningOperator):
    """Python cannot open a panel, so its fields are shown in a dialog that ends with Set Up."""

    def dialog(self, context: Any, title: str) -> set[Any]:
        ui_state().end_preview()
        manager = context.window_manager
        return set(manager.invoke_props_dialog(self, title=title, confirm_text="Set Up"))

    def run(self, context: Any) -> None:
        from ... import api

        api.set_up(self.rig(context))
        redraw_viewports()


class TP_CONTROLLER_OT_choose_clip(DialogOperator):
    """Choose another action for this role, or trim the one that it has"""

    bl_idname = "tp_controller.choose_clip"
    bl_label = "Choose"
    __annotations__ = {"role": _TEXT}

    def invoke(self, context: Any, event: Any) -> set[Any]:
        stored = stored_on(self.rig(context))
        stored.active_clip = max(stored.clips.find(self.role), 0)
        return self.dialog(context, f"Clip for {as_label(self.role)}")

    def draw(self, context: Any) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        if row := stored_on(self.rig(context)).clips.get(self.role):
            draw_clip(self.layout, row)


class TP_CONTROLLER_OT_edit_bone_map(DialogOperator):
    """Say which bone is which part of the body"""

    bl_idname = "tp_controller.edit_bone_map"
    bl_label = "Bone Map"

    def invoke(self, context: Any, event: Any) -> set[Any]:
        stored, operators = bone_map_of(self.rig(context)), cast(Any, bpy.ops).tp_controller
        if stored is None or not stored.parts:
            with contextlib.suppress(RuntimeError):  # The dialog's own button will say why not.
                operators.find_bones()
        return self.dialog(context, self.bl_label)

    def draw(self, context: Any) -> None:
        draw_bone_map(self.layout, self.rig(context))
