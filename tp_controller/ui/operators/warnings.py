"""The buttons under Set Up's warnings."""

import contextlib
from typing import Any, cast

import bpy

from ...blender.properties import stored_on
from ...rig.bone_map import bone_map_of
from ...rig.set_up_warnings import accept_warning, restore_warnings
from .. import wording
from ..panels.clips import draw_bone_map, draw_clip
from ..state import ui_state
from ..untyped import props
from ..viewport import redraw_viewports
from .base import INTERNAL, UNDO, CharacterOperator
from .long_work import LongOperator

_TEXT = props.StringProperty(options={"HIDDEN", "SKIP_SAVE"})


class WarningOperator(CharacterOperator):
    bl_options = UNDO | INTERNAL


class TP_CONTROLLER_OT_accept_warning(WarningOperator):
    """Stop reporting this. It comes back if its figure changes"""

    bl_idname = "tp_controller.accept_warning"
    bl_label = "Accept"
    __annotations__ = {"warning": _TEXT}

    def run(self, context: Any) -> None:
        accept_warning(stored_on(self.rig(context)), self.warning)


class TP_CONTROLLER_OT_restore_warnings(WarningOperator):
    """Bring back the warnings that you have accepted"""

    bl_idname = "tp_controller.restore_warnings"
    bl_label = "Restore Warnings"

    def run(self, context: Any) -> None:
        restore_warnings(stored_on(self.rig(context)))


class TP_CONTROLLER_OT_borrow_role(LongOperator, WarningOperator):
    """Take the mannequin's clips for the roles that lack one"""

    bl_idname = "tp_controller.borrow_role"
    bl_label = "Borrow"
    __annotations__ = {"role": _TEXT}

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        role = wording.title(properties.role)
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
        return self.dialog(context, f"Clip for {wording.title(self.role)}")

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
