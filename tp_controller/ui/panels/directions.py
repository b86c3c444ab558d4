"""The Direct panel: the character's list of directions, and crowds."""

from typing import Any

import bpy

from ...blender.directions import directions_on, existing, must_stop, rows_of, why_unreadable
from ...blender.protocols import DirectionRow
from ..characters import active_character
from ..state import ui_state
from ..wording import direction_label
from .base import FoldedPanel
from .warnings import draw_warnings


def _lacks_something(row: DirectionRow) -> bool:
    if row.kind == "PLAY":
        return row.action is None
    needs_object = row.kind in ("FOLLOW", "WANDER") or (row.kind == "GO_TO" and not row.use_point)
    return needs_object and existing(row.target) is None


class TP_CONTROLLER_UL_directions(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Any,
        layout: Any,
        data: Any,
        row: DirectionRow,
        icon: int,
        active_data: Any,
        active_property: str,
        index: int,
    ) -> None:
        layout.alert = _lacks_something(row)
        text = f"{index + 1}  {direction_label(row, with_frame=False)}"
        layout.label(
            text=text, icon_value=layout.enum_item_icon(row, "kind", row.kind), translate=False
        )
        end = layout.row(align=True)
        end.alignment = "RIGHT"
        if row.use_arrive and row.kind in ("GO_TO", "FOLLOW"):
            end.label(text=str(row.arrive))
        if row.target and row.target == context.active_object:
            end.label(icon="RESTRICT_SELECT_OFF")


class TP_CONTROLLER_PT_directions(FoldedPanel):
    bl_label = "Direct"

    def draw(self, context: Any) -> None:
        layout, rig = self.layout, active_character(context)
        layout.enabled = ui_state().view is None
        if rig is not None and (reason := why_unreadable(rig)):
            draw_warnings(layout, context, [reason])
        else:
            row = layout.row(align=True)
            row.operator("tp_controller.add_marks", icon="EMPTY_SINGLE_ARROW")
            row.operator_menu_enum("tp_controller.add_direction", "kind", text="Add")
        if rig is not None and (rows := rows_of(rig)):
            stored, both = directions_on(rig), layout.row()
            both.template_list(
                "TP_CONTROLLER_UL_directions", "", stored, "steps", stored, "active", rows=3
            )
            buttons = both.column(align=True)
            buttons.operator("tp_controller.remove_direction", text="", icon="REMOVE")
            for by, icon in ((-1, "TRIA_UP"), (1, "TRIA_DOWN")):
                buttons.operator("tp_controller.move_direction", text="", icon=icon).by = by
            if stored.active < len(rows):
                _draw_row(layout.column(), rows[stored.active])
        layout.operator("tp_controller.bake_directions", icon="KEYFRAME_HLT")
        scene_uid, warnings = ui_state().bake_warnings
        draw_warnings(layout, context, warnings if scene_uid == context.scene.session_uid else ())


class TP_CONTROLLER_PT_crowd(FoldedPanel):
    bl_label = "Crowd"
    bl_parent_id = "TP_CONTROLLER_PT_directions"

    def draw(self, context: Any) -> None:
        column = self.layout.column(align=True)
        column.operator("tp_controller.add_crowd", text="Add Crowd…", icon="COMMUNITY")
        operators: Any = bpy.ops
        if operators.tp_controller.add_extras.poll():
            column.operator("tp_controller.add_extras")


def _draw_row(form: Any, row: DirectionRow) -> None:
    form.use_property_split, form.use_property_decorate = True, False
    if row.kind in ("GO_TO", "LOOK_AT"):
        form.prop(row, "point" if row.use_point else "target")
        form.prop(row, "use_point")
    elif row.kind in ("FOLLOW", "WANDER"):
        form.prop(row, "target", text="Curve" if row.kind == "FOLLOW" else "Area")
    elif row.kind == "PLAY":
        for name in ("enter", "action", "exit"):
            form.prop(row, name)
    if row.kind in ("GO_TO", "FOLLOW", "WANDER"):
        form.prop(row, "gait")
    if row.kind in ("WAIT", "PLAY", "WANDER"):
        form.prop(row, "seconds")
    if row.kind in ("GO_TO", "FOLLOW"):
        form.prop(row, "face")
        if row.face in ("OBJECT", "POINT"):
            form.prop(row, "face_target" if row.face == "OBJECT" else "face_point")
        timing = form.row(heading="Arrive")
        timing.prop(row, "use_arrive", text="")
        frame = timing.row()
        frame.active = row.use_arrive
        frame.prop(row, "arrive", text="")
    if row.kind == "GO_TO":
        stop = form.row()
        stop.active = not must_stop(row)
        stop.prop(row, "use_stop")
