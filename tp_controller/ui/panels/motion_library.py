"""The character's motion library: what it covers, and what it lacks."""

import math
from typing import Any

from ...blender.motion_libraries import Summary, summary_of
from ...blender.properties import stored_on
from ...errors import Error, WarningText
from ..characters import active_character
from ..state import ui_state
from ..wording import duration
from .base import CharacterPanel, paragraph
from .warnings import draw_warnings


class TP_CONTROLLER_PT_motion_library(CharacterPanel):
    bl_label = "Motion Library"

    def draw(self, context: Any) -> None:
        layout, rig = self.layout, active_character(context)
        assert rig is not None, "`poll` has checked it"
        stored = stored_on(rig)
        layout.enabled = ui_state().view is None
        layout.prop(
            stored, "motion_library", text="", icon="ARMATURE_DATA", placeholder="No library"
        )
        column = layout.column(align=True)
        column.operator("tp_controller.add_motion_library", icon="FILEBROWSER")
        column.operator("tp_controller.add_library_action", text="Add Action…", icon="ACTION")
        column.operator("tp_controller.get_free_library", text="Get Free Library…", icon="URL")
        if stored.motion_library is None:
            return
        try:
            _draw_summary(layout, context, summary_of(stored.motion_library))
        except Error as error:
            draw_warnings(layout, context, [WarningText(str(error), "Library cannot be read")])
            return
        if stored.motion_style != "matched":
            paragraph(layout, context, "It plays only when Motion Style is Matched.", "INFO")
            layout.prop(stored, "motion_style", text="")


def _draw_summary(layout: Any, context: Any, summary: Summary) -> None:
    layout.label(text=f"{duration(summary.seconds)} of motion", icon="TIME")
    for gait, each in summary.gaits.items():
        column = layout.box().column(align=True)
        column.scale_y = 0.8
        for name, value in (
            (gait.title(), duration(each.seconds)),
            ("Speed", f"{each.slowest:.1f} to {each.fastest:.1f} m/s"),
            ("Turns", f"up to {math.degrees(each.turn_rate):.0f}°/s"),
        ):
            row = column.split(factor=0.35)
            row.label(text=name)
            row.label(text=value)
    if summary.lacks:
        lacks = WarningText(f"It lacks {', '.join(summary.lacks)}.", "It lacks some moves")
        draw_warnings(layout, context, [lacks])
    paragraph(layout, context, "Sprints, strafes, jumps and attacks come from the clips.")
