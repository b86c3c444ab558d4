"""Grabs and frees the cursor.

Blender grabs it for exactly as long as an operator runs, so Play, which goes on with the cursor
free, has a second operator for that.
"""

from typing import Any

import bpy

from .editing import set_preference
from .untyped import current_context
from .viewport import main_region


class Grab:
    """There is one cursor, so this state is the class's."""

    is_wanted = False
    is_held = False
    came_from: tuple[int, int] | None = None
    last_seen = (0, 0)

    @classmethod
    def take(cls, window: Any, area: Any) -> None:
        cls.is_wanted = True
        inputs = current_context().preferences.inputs
        was_continuous = inputs.use_mouse_continuous
        # Without Continuous Grab, looking would stop at the edge of the screen.
        set_preference(inputs, "use_mouse_continuous", True)
        try:
            with bpy.context.temp_override(window=window, area=area, region=main_region(area)):
                bpy.ops.tp_controller.grab_cursor("INVOKE_DEFAULT")  # type: ignore[attr-defined]
        finally:
            set_preference(inputs, "use_mouse_continuous", was_continuous)

    @classmethod
    def movement(cls, event: bpy.types.Event) -> tuple[int, int]:
        """Since the last call. An event's own previous position skips or repeats some."""
        (x, y), cls.last_seen = cls.last_seen, (event.mouse_x, event.mouse_y)
        return event.mouse_x - x, event.mouse_y - y

    @classmethod
    def put_back(cls, window: Any) -> None:
        if cls.came_from and not cls.is_held:
            window.cursor_warp(*cls.came_from)
            cls.came_from = None


class TP_CONTROLLER_OT_grab_cursor(bpy.types.Operator):
    """Hold the cursor while playing"""

    bl_idname = "tp_controller.grab_cursor"
    bl_label = "Grab Cursor"
    bl_options: Any = {"INTERNAL", "BLOCKING", "GRAB_CURSOR"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return Grab.is_wanted and not Grab.is_held

    def invoke(self, context: Any, event: Any) -> set[Any]:
        Grab.is_held = True
        Grab.came_from = Grab.last_seen = (event.mouse_x, event.mouse_y)
        context.window.cursor_modal_set("NONE")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if Grab.is_wanted:
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        Grab.is_held = False
        if context.window:
            context.window.cursor_modal_restore()
