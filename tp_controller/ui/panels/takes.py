"""The Record panel: the list of takes, the options for new ones, and the offer to recover one."""

import time
from typing import Any

import bpy

from ...errors import WarningText
from ...takes.properties import is_on, takes_of, unlisted
from ...takes.protocols import StoredTake
from ...takes.scene_camera import marker_warnings
from ..characters import active_character
from ..state import selected_take, ui_state
from .base import FoldedPanel, SidebarPanel, big_row, paragraph
from .warnings import Mend, draw_warnings


class TP_CONTROLLER_UL_takes(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Any,
        layout: Any,
        data: Any,
        take: StoredTake,
        icon: int,
        active_data: Any,
        active_property: str,
        index: int,
    ) -> None:
        player = take.performers[0] if take.performers else None
        row = layout.row(align=True)
        state = "RADIOBUT_ON" if is_on(take) else "RADIOBUT_OFF"
        row.operator("tp_controller.switch_take", text="", icon=state, emboss=False).index = index
        row.prop(take, "name", text="", emboss=False)
        who = row.row()
        who.active = False
        who.label(text=player.rig.name if player and player.rig else "", translate=False)


class TP_CONTROLLER_PT_lost(SidebarPanel):
    bl_label = "Unfinished Recording"
    bl_parent_id = "TP_CONTROLLER_PT_main"

    @classmethod
    def poll(cls, context: Any) -> bool:
        from ...takes import recovery_log

        return not ui_state().timers and bool(recovery_log.lost_in(context.scene))

    def draw(self, context: Any) -> None:
        from ...takes import recovery_log

        layout = self.layout
        for lost in recovery_log.lost_in(context.scene)[:1]:
            when = time.strftime("%Y-%m-%d at %H:%M", time.localtime(lost.time))
            paragraph(
                layout, context, f'A recording of "{lost.rig}" was cut off on {when}.', "INFO"
            )
        row = layout.row(align=True)
        row.operator("tp_controller.recover_recording", text="Recover")
        row.operator("tp_controller.recover_recording", text="Discard").discard = True


class TP_CONTROLLER_PT_takes(SidebarPanel):
    bl_label = "Record"

    def draw(self, context: Any) -> None:
        layout, takes, rig = self.layout, takes_of(context.scene), active_character(context)
        layout.enabled = ui_state().view is None
        row = big_row(layout).split(factor=0.45, align=True)
        row.operator("tp_controller.record", icon="REC")
        row.operator("tp_controller.keep_last_play")
        if rig and unlisted([rig]):
            text = f'"{rig.name}" came with a take that is not listed.'
            warning = WarningText(text, "Unlisted take")
            mend = Mend("tp_controller.list_takes", "Add to List", "ADD")
            draw_warnings(layout, context, [warning], {warning: mend})
        if takes.all:
            layout.template_list(
                "TP_CONTROLLER_UL_takes", "", takes, "all", takes, "selected", rows=2, maxrows=4
            )
        if take := selected_take(context.scene):
            _draw_take(layout, context, take)


def _draw_take(layout: Any, context: Any, take: StoredTake) -> None:
    buttons = layout.column(align=True)
    row = buttons.row(align=True)
    row.operator("tp_controller.watch_take")
    row.operator("tp_controller.trim_take", text="Trim…")
    row.operator("tp_controller.delete_take", text="Delete")
    buttons.operator("tp_controller.add_polish_layer")
    buttons.operator("tp_controller.replay_take")
    # What Record would keep comes and goes with the playhead, so it must not move the buttons.
    frame, rig = min(context.scene.frame_current, take.last), active_character(context)
    plays_it = any(each.is_on and each.rig == rig for each in take.performers)
    if plays_it and frame > take.first and layout.enabled:
        layout.label(text=f"Record resumes at frame {frame}")
    else:
        layout.label(text=f"Frames {take.first} to {take.last}")
    draw_warnings(layout, context, marker_warnings(take))


class TP_CONTROLLER_PT_take_options(FoldedPanel):
    bl_label = "Options"
    bl_parent_id = "TP_CONTROLLER_PT_takes"
    bl_order = 1  # After Film.

    def draw(self, context: Any) -> None:
        layout, takes = self.layout, takes_of(context.scene)
        layout.enabled = ui_state().view is None
        form = layout.column()
        form.use_property_split, form.use_property_decorate = True, False
        for name in ("countdown", "path", "tolerance"):
            form.prop(takes, name)
        switches = layout.column(align=True)
        for name in ("strips", "markers", "sounds", "use_camera", "replace_camera"):
            switches.prop(takes, name)
