"""The sidebar tab's main panel."""

from typing import Any

import bpy

from ...blender.properties import is_set_up, stored_on
from ..state import active_character, last_player, ui_state
from .base import SidebarPanel, paragraph

_BASIC_ROLES = ("idle", "walk", "run", "jump")
_MIN_STASHED_CLIPS = 10
"""Before Set Up, a rig with fewer clips than this is taken to want more."""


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
            for warning in stored_on(rig).warnings.splitlines() if is_set_up(rig) else ():
                paragraph(layout, context, warning, "ERROR")
            if _is_level_geometry(rig) and not last:
                hint = "This has no rig, and would slide about. To walk a level, add a mannequin."
                paragraph(layout, context, hint, "INFO")
            _draw_offer(layout, rig)
        column = layout.column(align=True)
        column.operator("tp_controller.add_mannequin", icon="OUTLINER_OB_ARMATURE")
        column.operator("tp_controller.add_playground", icon="SCENE_DATA")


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
