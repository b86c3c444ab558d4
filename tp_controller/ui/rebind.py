"""Operators that change bindings."""

import time
from typing import Any

import bpy

from ..input.bindings import INPUT_SLOTS, LAYOUTS, Bindings
from ..input.gamepads import Gamepads
from ..input.labels import PadFamily
from . import preferences
from .events import without_emulation
from .untyped import props

_PATIENCE = 15.0  # seconds
_PUSHED = 0.6
_NOT_BINDABLE = ("TIMER", "NONE", "TEXTINPUT", "TRACKPAD", "NDOF_MOTION", "MOUSE", "INBETWEEN")
FROM_NEWER = "Your bindings are from a newer version of this add-on. Update it, or use Reset All."


class Listening:
    """The slot that waits for an input, if any, and the kind of pad last seen."""

    slot: tuple[str, str] | None = None
    family: PadFamily = "xbox"


def _refuses(operator: Any) -> bool:
    """Changing bindings that cannot be read would throw the rest of them away."""
    if is_from_newer := preferences.bindings().is_from_newer:
        operator.report({"ERROR"}, FROM_NEWER)
    return is_from_newer


class TP_CONTROLLER_OT_rebind(bpy.types.Operator):
    """Click, then press the new input. Backspace clears it and Esc keeps the old one"""

    bl_idname = "tp_controller.rebind"
    bl_label = "Rebind"
    bl_options: Any = {"INTERNAL"}  # noqa: RUF012
    __annotations__ = {
        "action": props.StringProperty(),
        "slot": props.EnumProperty(items=[(slot, slot, "") for slot in INPUT_SLOTS]),
    }

    def invoke(self: Any, context: Any, event: Any) -> set[Any]:
        if Listening.slot or self.action not in preferences.bindings().actions or _refuses(self):
            return {"CANCELLED"}
        if self.slot == "pad" and not preferences.current().use_gamepads:
            self.report({"ERROR"}, "Gamepads are switched off. Turn on Gamepads to bind one.")
            return {"CANCELLED"}
        self._pads = Gamepads() if self.slot == "pad" else None
        if self._pads and self._pads.problem:
            self.report({"ERROR"}, self._pads.problem)
            return {"CANCELLED"}
        # What is already pushed, such as a worn stick, has to come back before it counts.
        self._resting = _pushed(self._pads.poll()[-1]) if self._pads else set()
        self._deadline = time.monotonic() + _PATIENCE
        self._timer = context.window_manager.event_timer_add(0.02, window=context.window)
        Listening.slot = (self.action, self.slot)
        context.window_manager.modal_handler_add(self)
        _redraw(context)
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: Any, event: Any) -> set[Any]:
        is_press = event.value == "PRESS" and not event.is_repeat
        gives_up = event.type == "WINDOW_DEACTIVATE" or time.monotonic() > self._deadline
        if gives_up or (is_press and event.type == "ESC"):
            self.cancel(context)
            return {"CANCELLED"}
        if is_press and event.type == "BACK_SPACE":
            chosen: str | None = ""
        elif self._pads:
            chosen = self._pad_input()
        else:
            chosen = self._key_input(event.type) if is_press else None
        if chosen is None:
            return {"RUNNING_MODAL"}
        preferences.store_bindings(preferences.bindings().changed(self.action, self.slot, chosen))
        self.cancel(context)
        return {"FINISHED"}

    def cancel(self: Any, context: Any) -> None:
        Listening.slot = None
        context.window_manager.event_timer_remove(self._timer)
        if self._pads:
            self._pads.close()
        _redraw(context)

    def _key_input(self: Any, key: str) -> str | None:
        if not key:  # As for many media keys. Stored, it would clear the slot.
            self.report({"WARNING"}, "Blender has no name for that key. Press another.")
        return without_emulation(key) if key and not key.startswith(_NOT_BINDABLE) else None

    def _pad_input(self: Any) -> str | None:
        for reading in self._pads.poll():
            if fresh := _pushed(reading) - self._resting:
                Listening.family = self._pads.family
                return max(fresh, key=reading.get)
            self._resting &= _pushed(reading)
        return None


def _pushed(reading: dict[str, float]) -> set[str]:
    return {name for name, value in reading.items() if value > _PUSHED}


def _redraw(context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


class TP_CONTROLLER_OT_switch_mode(bpy.types.Operator):
    """Hold: on while the input is down. Toggle: one press turns it on, the next off"""

    bl_idname = "tp_controller.switch_mode"
    bl_label = "Hold or Toggle"
    bl_options: Any = {"INTERNAL"}  # noqa: RUF012
    __annotations__ = {"action": props.StringProperty()}

    def execute(self: Any, context: Any) -> set[Any]:
        if self.action not in preferences.bindings().actions or _refuses(self):
            return {"CANCELLED"}
        bindings = preferences.bindings()
        mode = "hold" if bindings.toggles(self.action) else "toggle"
        preferences.store_bindings(bindings.changed(self.action, "mode", mode))
        return {"FINISHED"}


class TP_CONTROLLER_OT_use_layout(bpy.types.Operator):
    bl_idname = "tp_controller.use_layout"
    bl_label = "Use Layout"
    bl_options: Any = {"INTERNAL"}  # noqa: RUF012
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

    def execute(self: Any, context: Any) -> set[Any]:
        if self.layout_name not in LAYOUTS:
            preferences.store_bindings(Bindings())
        elif _refuses(self):
            return {"CANCELLED"}
        else:
            preferences.store_bindings(preferences.bindings().with_layout(self.layout_name))
        return {"FINISHED"}


CLASSES = (TP_CONTROLLER_OT_rebind, TP_CONTROLLER_OT_switch_mode, TP_CONTROLLER_OT_use_layout)
