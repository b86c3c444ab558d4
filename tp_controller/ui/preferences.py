"""The player's own settings: bindings, the response of keys and sticks, and the frame cap."""

import math
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import bpy

from ..input.actions import with_scripted_buttons
from ..input.bindings import Bindings
from ..input.response import InputSettings
from .bindings_table import draw_bindings
from .state import ui_state
from .untyped import current_context, props

PACKAGE = str(__package__).removesuffix(".ui")
_DEFAULTS = InputSettings()._asdict() | {"rumble": 1.0, "use_gamepads": True, "frame_cap": 120}
_OF_PADS = ("move_dead_zone", "look_dead_zone", "look_curve", "rumble")


def current() -> Any:
    addon, state = current_context().preferences.addons.get(PACKAGE), ui_state()
    if addon and addon.preferences:
        return addon.preferences
    # Where the package was registered by a script, Blender keeps no preferences for it.
    if state.unsaved_preferences is None:
        state.unsaved_preferences = SimpleNamespace(**_DEFAULTS, bindings="")
    return state.unsaved_preferences


def bindings() -> Bindings:
    """They are parsed again only after a change, because play asks on every frame."""
    from ..game.registry import scripted_buttons

    state, text, buttons = ui_state(), current().bindings, dict(scripted_buttons())
    if state.bindings_source != (text, buttons):
        state.bindings = replace(Bindings.from_text(text), actions=with_scripted_buttons(buttons))
        state.bindings_source = (text, buttons)
    return state.bindings


def store_bindings(changed: Bindings) -> None:
    current().bindings = changed.to_text()
    current_context().preferences.is_dirty = True


def input_settings() -> InputSettings:
    stored = current()
    return InputSettings(*(getattr(stored, name) for name in InputSettings._fields))


def _slider(
    name: str, label: str, tooltip: str, low: float, high: float, subtype: str = "NONE"
) -> dict[str, Any]:
    values = {"default": _DEFAULTS[name], "min": low, "max": high, "subtype": subtype}
    return {name: props.FloatProperty(name=label, description=tooltip, **values)}


class TP_CONTROLLER_preferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE
    __annotations__ = {
        "bindings": props.StringProperty(options={"HIDDEN"}),
        **_slider(
            "key_rise",
            "Key Rise",
            "How quickly a key reaches full movement. At 10 it takes a tenth of a second",
            0.5,
            60.0,
        ),
        **_slider(
            "key_decay", "Key Decay", "How quickly movement fades after a key is let go", 0.5, 60.0
        ),
        **_slider(
            "move_dead_zone",
            "Move Deadzone",
            "How far the stick must go before it counts. Raise it if the character creeps",
            0.0,
            0.9,
            "FACTOR",
        ),
        **_slider(
            "look_dead_zone",
            "Look Deadzone",
            "How far the stick must go before it counts. Raise it if the view drifts",
            0.0,
            0.9,
            "FACTOR",
        ),
        **_slider(
            "look_speed",
            "Look Speed",
            "How far the view turns in a second, with the stick fully over or a look key held",
            math.radians(10),
            math.radians(1080),
            "ANGLE",
        ),
        **_slider(
            "look_curve",
            "Look Curve",
            "1 turns in proportion to the stick. More gives finer control near its centre",
            1.0,
            4.0,
        ),
        **_slider(
            "rumble",
            "Rumble",
            "How hard the pad shakes on hits and hard landings. 0 turns it off",
            0.0,
            1.0,
            "FACTOR",
        ),
        "use_gamepads": props.BoolProperty(
            name="Gamepads",
            description="Read gamepads while playing. Turn it off if you use none and the first "
            "Play is slow to start, or to leave them to another program",
            default=_DEFAULTS["use_gamepads"],
        ),
        "frame_cap": props.IntProperty(
            name="Frame Cap",
            description="The most pictures to draw in a second while playing. Lower it to spare "
            "the battery. The game and what is recorded run at the same speed at any value",
            default=_DEFAULTS["frame_cap"],
            min=15,
            max=240,
        ),
    }

    def draw(self, context: Any) -> None:
        draw_bindings(self.layout, bindings())
        self.layout.separator()
        draw_input_settings(self.layout)


def draw_input_settings(layout: Any) -> None:
    stored = current()
    if stored is ui_state().unsaved_preferences:
        return
    layout = layout.column()
    layout.use_property_split, layout.use_property_decorate = True, False
    for names in (
        ("key_rise", "key_decay"),
        ("look_speed",),
        ("use_gamepads",),
        _OF_PADS,
        ("frame_cap",),
    ):
        column = layout.column(align=True)
        column.active = stored.use_gamepads or names != _OF_PADS
        for name in names:
            column.prop(stored, name)
