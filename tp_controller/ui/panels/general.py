"""The panels that belong to no character: Scene, Display and Input."""

from typing import Any

from ...errors import WarningText
from ...input.gamepads import why_unavailable
from .. import display, preferences
from ..bindings_table import draw_layouts, problem_lines
from ..characters import active_character, selected_character
from ..state import ui_state
from .base import TunePanel, paragraph
from .warnings import draw_warnings


class TP_CONTROLLER_PT_scene(TunePanel):
    bl_label = "Scene"

    def draw(self, context: Any) -> None:
        layout = self.form()
        layout.enabled = ui_state().view is None  # These are read when play starts.
        row = layout.row(align=True)
        row.operator("tp_controller.show_reach")
        if ui_state().reach:
            row.operator("tp_controller.hide_reach", text="", icon="X")
        layout.prop(context.scene, "tp_controller_start")
        layout.prop(context.scene, "tp_controller_run_timeline")
        if (obj := context.active_object) and obj.type not in ("LIGHT", "CAMERA"):
            layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
            layout.prop(obj, "tp_controller_collision")
            layout.prop(obj, "tp_controller_spawn")
            layout.prop(obj, "tp_controller_zone")
            if obj.tp_controller_zone == "DAMAGE":
                layout.prop(obj, "tp_controller_zone_damage")
            if selected_character(context) != active_character(context):
                layout.operator("tp_controller.play_selected")
        if (collection := context.collection) and collection != context.scene.collection:
            layout.label(text=collection.name, icon="OUTLINER_COLLECTION", translate=False)
            layout.prop(collection, "tp_controller_collision", text="All in It")
        row = layout.row(align=True)
        row.operator("tp_controller.add_mannequin")
        row.operator("tp_controller.add_playground")


class TP_CONTROLLER_PT_display(TunePanel):
    bl_label = "Display"

    def draw(self, context: Any) -> None:
        column = self.layout.column(align=True)
        for name in display.SWITCHES:
            column.prop(display.options(), f"show_{name}")
        self.layout.prop(display.options(), "slow_rate")


class TP_CONTROLLER_PT_input(TunePanel):
    bl_label = "Input"

    def draw(self, context: Any) -> None:
        layout, view = self.layout, ui_state().view
        if not preferences.current().use_gamepads:
            paragraph(layout, context, "Gamepads are switched off.", "INFO")
        elif problem := view.pads.problem if view else why_unavailable():
            text = f"Gamepads cannot be used. {problem}"
            draw_warnings(layout, context, [WarningText(text, "Gamepads cannot be used")])
        elif view and view.pads.names:
            for name in view.pads.names:
                layout.label(text=name, icon="CHECKMARK", translate=False)
        else:
            paragraph(layout, context, "Plug in a gamepad at any time.", "INFO")
        draw_layouts(layout.row(align=True))
        draw_warnings(layout, context, problem_lines(preferences.bindings()))
        if preferences.PACKAGE in context.preferences.addons:
            button = layout.operator("preferences.addon_show", text="Bindings…", icon="PREFERENCES")
            button.module = preferences.PACKAGE
        preferences.draw_input_settings(layout)
