"""Operators that add a character, or set one up."""

import math
from typing import Any

import bpy
from mathutils import Euler, Vector

from ...blender import directions
from ...blender.properties import is_set_up
from ...rig import progress
from ..viewport import redraw_viewports
from .base import INTERNAL, UNDO, BaseOperator, CharacterOperator
from .long_work import LongOperator


class TP_CONTROLLER_OT_add_mannequin(BaseOperator):
    """Add an animated mannequin 1.8 m tall at the 3D cursor, to walk your own level with"""

    bl_idname = "tp_controller.add_mannequin"
    bl_label = "Add Mannequin"

    def run(self, context: Any) -> None:
        from ...blender import guards
        from ...playground import append

        guards.require_stopped("add a mannequin")
        append.add_mannequin(context.scene, context.view_layer)


class TP_CONTROLLER_OT_add_playground(BaseOperator):
    """Add a test course and an animated mannequin, in a collection of their own"""

    bl_idname = "tp_controller.add_playground"
    bl_label = "Add Playground"

    def run(self, context: Any) -> None:
        from ... import api

        mannequin = api.add_playground()
        if context.area and context.area.type == "VIEW_3D":
            _frame(context.area.spaces.active, mannequin)


def _frame(space: Any, mannequin: Any) -> None:
    """Looks from behind and a little to the side, with the course ahead."""
    if space.local_view:
        bpy.ops.view3d.localview(frame_selected=False)
    height, view = mannequin.dimensions.z, space.region_3d
    view.view_perspective = "PERSP"
    view.view_rotation = Euler((math.radians(80), 0.0, math.radians(186))).to_quaternion()
    view.is_orthographic_side_view = False
    view.view_location = mannequin.matrix_world.translation + Vector((0.0, 0.0, 0.8 * height))
    view.view_distance = 3.4 * height * space.lens / 50.0


class TP_CONTROLLER_OT_set_up(LongOperator, CharacterOperator):
    """Measure the character and find its clips. Settings that you changed are kept"""

    bl_idname = "tp_controller.set_up"
    bl_label = "Set Up"

    def run(self, context: Any) -> None:
        from ... import api

        report = api.set_up(self.rig(context))
        self.report({"INFO"}, f"Set up with {len(report.clips)} clips")


class TP_CONTROLLER_OT_reset_settings(LongOperator, CharacterOperator):
    """Forget your changes to this character's settings, and set it up afresh"""

    bl_idname = "tp_controller.reset_settings"
    bl_label = "Reset Settings"
    bl_options = UNDO | INTERNAL

    def run(self, context: Any) -> None:
        from ... import api
        from ...rig.set_up import forget_overrides

        if is_set_up(rig := self.rig(context)):
            progress.kept("forgotten", lambda: forget_overrides(rig))
        api.set_up(rig)


class TP_CONTROLLER_OT_forget_character(CharacterOperator):
    """Remove its character settings and directions, so that it is an ordinary object again"""

    bl_idname = "tp_controller.forget_character"
    bl_label = "Forget Character"
    bl_options = UNDO | INTERNAL

    def run(self, context: Any) -> None:
        rig = self.rig(context)
        for group in ("tp_controller", directions.GROUP):
            rig.property_unset(group)
        redraw_viewports()
