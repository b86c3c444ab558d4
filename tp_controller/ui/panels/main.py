"""The sidebar tab's main panel."""

from typing import Any

import bpy

from ...blender.properties import is_from_newer, is_set_up, stored_on
from ...rig.set_up_warnings import Fix, accepted_warnings, open_warnings
from ..state import active_character, last_player, ui_state
from .base import SidebarPanel, paragraph

_BASIC_ROLES = ("idle", "walk", "run", "jump")
_MIN_STASHED_CLIPS = 10
"""Before Set Up, a rig with fewer clips than this is taken to want more."""
_FIX_BUTTONS = {
    Fix.BORROW: "tp_controller.borrow_role",
    Fix.REPLACE: "tp_controller.borrow_role",
    Fix.CHOOSE: "tp_controller.choose_clip",
    Fix.CHECK_CLIPS: "tp_controller.check_clips",
    Fix.BONE_MAP: "tp_controller.edit_bone_map",
}


class TP_CONTROLLER_PT_main(SidebarPanel):
    bl_label = "Third Person Controller"

    def draw(self, context: Any) -> None:
        from ...rig.identify import why_not_playable

        layout = self.layout
        big = layout.row()
        big.scale_y = 2.2
        if view := ui_state().view:
            big.operator("tp_controller.steer", text="Stop", icon="SNAP_FACE").request = "stop"
            row = layout.row(align=True)
            for request, text, is_on in (
                ("pause", "Pause", view.is_paused),
                ("step", "Step", False),
                ("slow_motion", "Slow", view.slow_rate is not None),
            ):
                row.operator("tp_controller.steer", text=text, depress=is_on).request = request
            for warning, _ in view.warnings:
                paragraph(layout, context, warning, "INFO")
            return
        big.operator("tp_controller.play", icon="PLAY")
        big.operator("tp_controller.record", icon="REC")
        rig = active_character(context)
        if (last := last_player(context)) and last != rig:
            text = f"Play {last.name}"
            layout.operator("tp_controller.play_again", text=text, icon="PLAY", translate=False)
        if reason := why_not_playable(context.active_object):
            paragraph(layout, context, reason, "INFO")
        elif rig:
            row = layout.row()
            row.label(text=rig.name, icon_value=layout.icon(rig), translate=False)
            row.operator("tp_controller.set_up")
            if is_set_up(rig) and not is_from_newer(rig):
                _draw_warnings(layout, context, rig)
            if _is_level_geometry(rig) and not last:
                hint = "This has no rig, and would slide about. To walk a level, add a mannequin."
                paragraph(layout, context, hint, "INFO")
            _draw_offer(layout, rig)
        column = layout.column(align=True)
        column.operator("tp_controller.add_mannequin", icon="OUTLINER_OB_ARMATURE")
        column.operator("tp_controller.add_playground", icon="SCENE_DATA")


def _draw_warnings(layout: Any, context: Any, rig: bpy.types.Object) -> None:
    stored = stored_on(rig)
    for text, fix, role in open_warnings(stored):
        box = layout.box()
        paragraph(box, context, text, "ERROR", in_box=True)
        row = box.row(align=True)
        if fix in (Fix.BORROW, Fix.REPLACE, Fix.CHOOSE):
            row.operator(_FIX_BUTTONS[fix]).role = role
        elif fix is Fix.CHECK_CLIPS or (fix is Fix.BONE_MAP and rig.type == "ARMATURE"):
            row.operator(_FIX_BUTTONS[fix])
        row.operator("tp_controller.accept_warning").warning = text
    if count := len(accepted_warnings(stored)):
        text = f"Restore {count} Warning{'s' * (count > 1)}"
        layout.operator("tp_controller.restore_warnings", text=text, icon="LOOP_BACK")


def _is_level_geometry(rig: bpy.types.Object) -> bool:
    return rig.type not in ("ARMATURE", "EMPTY") and not rig.animation_data and not is_set_up(rig)


def _draw_offer(layout: Any, rig: bpy.types.Object) -> None:
    """Offers the ways to get clips to an armature that lacks basic ones."""
    if rig.type != "ARMATURE":
        return
    if is_set_up(rig):
        filled = {row.name for row in stored_on(rig).clips if row.action is not None}
        is_lacking = not filled.issuperset(_BASIC_ROLES)
    else:
        stashed = rig.animation_data.nla_tracks if rig.animation_data else ()
        is_lacking = len(stashed) < _MIN_STASHED_CLIPS
    if is_lacking:
        column = layout.column(align=True)
        column.operator("tp_controller.import_clips", icon="IMPORT")
        column.operator("tp_controller.borrow_clips", icon="ARMATURE_DATA")
