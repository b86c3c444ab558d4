"""Grabs and frees the cursor.

Blender grabs it for exactly as long as an operator runs, so Play, which goes on with the cursor
free, has a second operator for that.
"""

from typing import Any

import bpy

from .editing import set_preference
from .events import native_pixel_size
from .untyped import current_context
from .viewport import main_region


class Grab:
    """There is one cursor, so this state is the class's."""

    is_wanted = False
    is_held = False
    is_confined = False
    """Blender skips the grab if the pointer was last moved by a pen, though the operator runs."""
    came_from: tuple[int, int] | None = None
    last_seen = (0, 0)
    _spans = (range(0), range(0))
    """The pixels across and up the viewport, at whose edges Blender wraps the cursor round."""

    @classmethod
    def take(cls, window: Any, area: Any) -> None:
        cls.is_wanted, region = True, main_region(area)
        cls._spans = (
            range(region.x, region.x + region.width),
            range(region.y, region.y + region.height),
        )
        inputs = current_context().preferences.inputs
        was_continuous = inputs.use_mouse_continuous
        # Without Continuous Grab, looking would stop at the edge of the screen.
        set_preference(inputs, "use_mouse_continuous", True)
        try:
            with bpy.context.temp_override(window=window, area=area, region=region):
                bpy.ops.tp_controller.grab_cursor("INVOKE_DEFAULT")  # type: ignore[attr-defined]
        finally:
            set_preference(inputs, "use_mouse_continuous", was_continuous)

    @classmethod
    def movement(cls, event: bpy.types.Event, window: Any) -> tuple[float, float]:
        """Since the last call. An event's own previous position skips or repeats some."""
        before, cls.last_seen = cls.last_seen, (event.mouse_x, event.mouse_y)
        # On X11 a flick can leave the window. That is reported without the wraps so far added
        # in, which looks like a leap by whole viewports and would spin the view.
        for old, new, span in zip(before, cls.last_seen, cls._spans, strict=True):
            if abs(new - old) > len(span) / 2 and not (old in span and new in span):
                return (0, 0)
        pixel = native_pixel_size(window)
        return (event.mouse_x - before[0]) / pixel, (event.mouse_y - before[1]) / pixel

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
        Grab.is_held, Grab.is_confined = True, not event.is_mouse_absolute
        Grab.last_seen = (event.mouse_x, event.mouse_y)
        Grab.came_from = Grab.last_seen if Grab.is_confined else None
        if Grab.is_confined:  # A pointer that can leave the window has to be seen.
            context.window.cursor_modal_set("NONE")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        # Ending makes Play grab again, which works now that a mouse has moved.
        can_confine = event.type == "MOUSEMOVE" and not event.is_mouse_absolute
        if Grab.is_wanted and (Grab.is_confined or not can_confine):
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        Grab.is_held = False
        if context.window:
            context.window.cursor_modal_restore()


def register() -> None:
    if bpy.app.timers.is_registered(unregister):
        bpy.app.timers.unregister(unregister)
    else:
        bpy.utils.register_class(TP_CONTROLLER_OT_grab_cursor)


def unregister() -> float | None:
    """Waits until the operator has finished: taken away sooner, it would never let go."""
    Grab.is_wanted = False
    if Grab.is_held:
        if not bpy.app.timers.is_registered(unregister):
            bpy.app.timers.register(unregister, persistent=True)
        return 0.05
    if TP_CONTROLLER_OT_grab_cursor.is_registered:
        bpy.utils.unregister_class(TP_CONTROLLER_OT_grab_cursor)
    return None
