"""Edits a character's directions, and bakes everybody's."""

import math
from dataclasses import replace
from typing import Any

import bpy

from ...blender.directions import (
    KINDS,
    add_row,
    directions_on,
    editable_directions,
    library_rows_refused,
    rows_of,
    why_unreadable,
)
from ...blender.properties import is_set_up, stored_on
from ...rig.set_up_warnings import open_warnings
from ..characters import active_character
from ..picking import ground_under_pointer
from ..state import ui_state
from ..untyped import props
from ..viewport import is_in_view, redraw_viewports
from .base import INTERNAL, UNDO, CharacterOperator
from .long_work import LongOperator
from .takes import StoppedOperator, report_take

_MARK_SIZE_HEIGHTS = 0.2
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "NUMPAD", "MOUSEMOVE", "TIMER")


class DirectionsOperator(CharacterOperator):
    bl_options = UNDO | INTERNAL

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        rig = active_character(context)
        return super().why_not(context) or (rig and why_unreadable(rig)) or None


class RowOperator(DirectionsOperator):
    @classmethod
    def why_not(cls, context: Any) -> str | None:
        rig = active_character(context)
        has_row = rig and rows_of(rig) and directions_on(rig).active < len(rows_of(rig))
        return super().why_not(context) or (None if has_row else "Select a direction first")


class TP_CONTROLLER_OT_add_direction(DirectionsOperator):
    """Add a direction to the end of the character's list"""

    bl_idname = "tp_controller.add_direction"
    bl_label = "Add Direction"
    __annotations__ = {"kind": props.EnumProperty(name="Do", items=KINDS)}

    def run(self, context: Any) -> None:
        rig, seconds = self.rig(context), float(self.kind == "WAIT")
        curve = _likely_curve(context, rig) if self.kind == "FOLLOW" else None
        add_row(rig, kind=self.kind, seconds=seconds, target=curve)
        redraw_viewports()


def _likely_curve(context: Any, rig: bpy.types.Object) -> bpy.types.Object | None:
    """The one that is selected along with the character, or else the only one left to follow."""
    followed = {row.target for row in rows_of(rig)}
    curves = [e for e in context.visible_objects if e.type == "CURVE" and e not in followed]
    likely = [each for each in curves if each.select_get()] or curves
    return likely[0] if len(likely) == 1 else None


class TP_CONTROLLER_OT_remove_direction(RowOperator):
    """Remove the selected direction. Its mark or curve stays in the scene"""

    bl_idname = "tp_controller.remove_direction"
    bl_label = "Remove Direction"

    def run(self, context: Any) -> None:
        stored = editable_directions(self.rig(context))
        with library_rows_refused():
            stored.steps.remove(stored.active)
        stored.active = min(stored.active, max(len(stored.steps) - 1, 0))
        redraw_viewports()


class TP_CONTROLLER_OT_move_direction(RowOperator):
    """Move the selected direction up or down the list"""

    bl_idname = "tp_controller.move_direction"
    bl_label = "Move Direction"
    __annotations__ = {"by": props.IntProperty(name="Places", default=1)}

    def run(self, context: Any) -> None:
        stored = editable_directions(self.rig(context))
        index = min(max(stored.active + self.by, 0), len(stored.steps) - 1)
        with library_rows_refused():
            stored.steps.move(stored.active, index)
        stored.active = index
        redraw_viewports()


class TP_CONTROLLER_OT_add_marks(DirectionsOperator):
    """Click on the ground for each place that the character is to go to. Esc finishes"""

    bl_idname = "tp_controller.add_marks"
    bl_label = "Add Marks"

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if context.area is None or context.area.type != "VIEW_3D":
            self.report({"ERROR"}, "Marks are placed in a 3D Viewport. Use the button in one.")
            return {"CANCELLED"}
        self._count = 0
        context.window.cursor_modal_set("CROSSHAIR")
        context.workspace.status_text_set("Click on the ground to add a mark.  Esc finishes")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Any) -> None:
        """Without a pointer, as from a script, the mark goes to the 3D cursor."""
        _add_mark(context, self.rig(context), context.scene.cursor.location)

    def modal(self, context: Any, event: Any) -> set[Any]:
        is_press = event.value == "PRESS"
        is_click = is_press and event.type == "LEFTMOUSE"
        is_over = context.area is None or bool(self.why_not(context))
        is_over = is_over or (is_press and event.type in ("ESC", "RET", "RIGHTMOUSE"))
        if is_over or (is_click and not is_in_view(context.area, event.mouse_x, event.mouse_y)):
            self.cancel(context)
            return {"FINISHED" if self._count else "CANCELLED"}
        if event.type.startswith(_NAVIGATION) or (is_click and event.alt):
            return {"PASS_THROUGH"}
        if is_click:
            rig = self.rig(context)
            level = rig.matrix_world.translation.z
            if (point := ground_under_pointer(context, context.area, event, level)) is None:
                self.report({"INFO"}, "That is no ground to stand on. Click on a floor")
            else:
                _add_mark(context, rig, point)
                self._count += 1
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        if context.window:
            context.window.cursor_modal_restore()
            context.workspace.status_text_set(None)


def _add_mark(context: Any, rig: bpy.types.Object, point: Any) -> None:
    """Its -Y axis goes on the way that the character comes, and its gait is the last mark's."""
    earlier = [row for row in rows_of(rig) if row.kind == "GO_TO" and row.target]
    source: Any = earlier[-1].target if earlier else rig
    way = point - source.matrix_world.translation
    mark = bpy.data.objects.new(f"{rig.name} Mark", None)
    mark.location, mark.rotation_euler.z = point, math.atan2(way.x, -way.y)
    mark.empty_display_size = _MARK_SIZE_HEIGHTS * (stored_on(rig).height if is_set_up(rig) else 2)
    context.scene.collection.objects.link(mark)
    add_row(rig, kind="GO_TO", target=mark, gait=earlier[-1].gait if earlier else "WALK")
    context.view_layer.update()
    redraw_viewports()


class TP_CONTROLLER_OT_bake_directions(LongOperator, StoppedOperator):
    """Turn every character's directions into a take, in place of the last such take"""

    bl_idname = "tp_controller.bake_directions"
    bl_label = "Bake Directions"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        is_any = any(map(rows_of, context.view_layer.objects))
        return None if is_any else "Give a character directions first"

    def run(self, context: Any) -> None:
        from ...play.directions_bake import bake_directions

        baked = bake_directions(context.scene, context.view_layer)
        rigs = (each for each in context.view_layer.objects if rows_of(each) and is_set_up(each))
        # The Play panel has those of Set Up.
        known = {each.text for rig in rigs for each in open_warnings(stored_on(rig))}
        warnings = [each for each in baked.warnings if each not in known]
        ui_state().bake_warnings = context.scene.session_uid, warnings
        report_take(self, replace(baked, warnings=warnings))
        redraw_viewports()
