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
    is_wanted = False
    is_held = False
    is_confined = False
    """Blender skips the grab if the pointer was last moved by a pen, though the operator runs."""
    came_from: tuple[int, int] | None = None
    last_seen = (0, 0)
    _spans = (range(0), range(0))
    """The pixels across and up the viewport, at whose edges Blender wraps the cursor round."""

    def take(self, window: Any, area: Any) -> None:
        self.is_wanted, region = True, main_region(area)
        self._spans = (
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

    def movement(self, event: bpy.types.Event, window: Any) -> tuple[float, float]:
        """The movement since the last call. An event's `mouse_prev` skips or repeats some."""
        before, self.last_seen = self.last_seen, (event.mouse_x, event.mouse_y)
        # On X11 a flick can leave the window. That is reported without the wraps so far added
        # in, which looks like a leap by whole viewports and would spin the view.
        for old, new, span in zip(before, self.last_seen, self._spans, strict=True):
            if abs(new - old) > len(span) / 2 and not (old in span and new in span):
                return (0, 0)
        pixel = native_pixel_size(window)
        return (event.mouse_x - before[0]) / pixel, (event.mouse_y - before[1]) / pixel

    def put_back(self, window: Any) -> None:
        if self.came_from and not self.is_held:
            window.cursor_warp(*self.came_from)
            self.came_from = None


class TP_CONTROLLER_OT_grab_cursor(bpy.types.Operator):
    """Hold the cursor while playing"""

    bl_idname = "tp_controller.grab_cursor"
    bl_label = "Grab Cursor"
    bl_options: Any = {"INTERNAL", "BLOCKING", "GRAB_CURSOR"}  # noqa: RUF012
    grab: Grab

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.grab.is_wanted and not cls.grab.is_held

    def invoke(self, context: Any, event: Any) -> set[Any]:
        grab = self.grab
        grab.is_held, grab.is_confined = True, not event.is_mouse_absolute
        grab.last_seen = (event.mouse_x, event.mouse_y)
        grab.came_from = grab.last_seen if grab.is_confined else None
        if grab.is_confined:  # A pointer that can leave the window has to be seen.
            context.window.cursor_modal_set("NONE")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        # Ending makes Play grab again, which works now that a mouse has moved.
        can_confine = event.type == "MOUSEMOVE" and not event.is_mouse_absolute
        if self.grab.is_wanted and (self.grab.is_confined or not can_confine):
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        self.grab.is_held = False
        if context.window:
            context.window.cursor_modal_restore()


def register() -> Grab:
    operator = TP_CONTROLLER_OT_grab_cursor
    if bpy.app.timers.is_registered(unregister):
        bpy.app.timers.unregister(unregister)
    else:
        bpy.utils.register_class(operator)
        operator.grab = Grab()
    return operator.grab


def unregister() -> float | None:
    """Waits until the operator has finished: taken away sooner, it would never let go."""
    operator = TP_CONTROLLER_OT_grab_cursor
    operator.grab.is_wanted = False
    if operator.grab.is_held:
        if not bpy.app.timers.is_registered(unregister):
            bpy.app.timers.register(unregister, persistent=True)
        return 0.05
    if operator.is_registered:  # An update of the add-on may have replaced it meanwhile.
        bpy.utils.unregister_class(operator)
    del operator.grab
    return None
