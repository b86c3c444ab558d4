"""Operators that change bindings."""

import time
from typing import Any

from ...errors import Error
from ...input.bindings import INPUT_SLOTS, LAYOUTS, Bindings
from ...input.gamepads import Gamepads
from .. import preferences
from ..bindings_table import FROM_NEWER
from ..events import InputListener, without_emulation
from ..state import ui_state
from ..untyped import props
from ..viewport import redraw_viewports
from .base import INTERNAL, BaseOperator

_NOT_BINDABLE = ("TIMER", "NONE", "TEXTINPUT", "TRACKPAD", "NDOF_MOTION", "MOUSE", "INBETWEEN")


class BindingOperator(BaseOperator):
    bl_options = INTERNAL
    works_in_play = True

    def refuses(self) -> bool:
        """Changing bindings that cannot be read would throw the rest of them away."""
        if is_from_newer := preferences.bindings().is_from_newer:
            self.report({"ERROR"}, FROM_NEWER)
        return is_from_newer


class TP_CONTROLLER_OT_rebind(BindingOperator):
    """Click, then press the new input. Backspace clears it and Esc keeps the old one"""

    bl_idname = "tp_controller.rebind"
    bl_label = "Rebind"
    __annotations__ = {
        "action": props.StringProperty(),
        "slot": props.EnumProperty(items=[(slot, slot, "") for slot in INPUT_SLOTS]),
    }

    def invoke(self, context: Any, event: Any) -> set[Any]:
        state, uses_pad = ui_state(), self.slot == "pad"
        if state.listener or self.action not in preferences.bindings().actions or self.refuses():
            return {"CANCELLED"}
        if uses_pad and not preferences.current().use_gamepads:
            self.report({"ERROR"}, "Gamepads are switched off. Turn on Gamepads to bind one.")
            return {"CANCELLED"}
        if (pads := Gamepads(uses_pad)).problem:
            self.report({"ERROR"}, pads.problem)
            return {"CANCELLED"}
        state.listener = InputListener(self.action, self.slot, pads, context.window)
        context.window_manager.modal_handler_add(self)
        redraw_viewports(area_type=None)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        listener, is_press = ui_state().listener, event.value == "PRESS" and not event.is_repeat
        gives_up = event.type == "WINDOW_DEACTIVATE" or (is_press and event.type == "ESC")
        if listener is None or gives_up or time.monotonic() > listener.deadline:
            self.cancel(context)
            return {"CANCELLED"}
        if is_press and event.type == "BACK_SPACE":
            chosen: str | None = ""
        elif listener.slot != "pad":
            chosen = self._key_input(event.type) if is_press else None
        elif chosen := listener.pad_input():
            ui_state().pad_family = listener.pads.family
        if chosen is None:
            return {"RUNNING_MODAL"}
        changed = preferences.bindings().changed(listener.action, listener.slot, chosen)
        preferences.store_bindings(changed)
        self.cancel(context)
        return {"FINISHED"}

    def cancel(self, context: Any) -> None:
        ui_state().stop_listening()
        redraw_viewports(area_type=None)

    def run(self, context: Any) -> None:
        raise Error("Rebind waits for an input. Call it with 'INVOKE_DEFAULT'.")

    def _key_input(self, key: str) -> str | None:
        if not key:  # As for many media keys. Stored, it would clear the slot.
            self.warn("Blender has no name for that key. Press another.")
        return without_emulation(key) if key and not key.startswith(_NOT_BINDABLE) else None


class TP_CONTROLLER_OT_switch_mode(BindingOperator):
    """Hold: on while the input is down. Toggle: one press turns it on, the next off"""

    bl_idname = "tp_controller.switch_mode"
    bl_label = "Hold or Toggle"
    __annotations__ = {"action": props.StringProperty()}

    def execute(self, context: Any) -> set[Any]:
        if self.action not in preferences.bindings().actions or self.refuses():
            return {"CANCELLED"}
        bindings = preferences.bindings()
        mode = "hold" if bindings.toggles(self.action) else "toggle"
        preferences.store_bindings(bindings.changed(self.action, "mode", mode))
        return {"FINISHED"}


class TP_CONTROLLER_OT_use_layout(BindingOperator):
    bl_idname = "tp_controller.use_layout"
    bl_label = "Use Layout"
    __annotations__ = {
        "layout_name": props.EnumProperty(
            items=[
                *((name, each.label, each.description) for name, each in LAYOUTS.items()),
                ("RESET", "Reset All", ""),
            ]
        )
    }

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        layout = LAYOUTS.get(properties.layout_name)
        return layout.description if layout else "Put keys, mouse and pad back to their defaults"

    def execute(self, context: Any) -> set[Any]:
        if self.layout_name not in LAYOUTS:
            preferences.store_bindings(Bindings())
        elif self.refuses():
            return {"CANCELLED"}
        else:
            preferences.store_bindings(preferences.bindings().with_layout(self.layout_name))
        return {"FINISHED"}
