"""The player's own settings: bindings, the response of keys and sticks, and the frame cap."""

from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import bpy

from ..input.actions import with_scripted_buttons
from ..input.bindings import Bindings
from ..input.response import InputSettings
from ..settings.declaration import Setting, settings_of
from .bindings_table import draw_bindings
from .state import ui_state
from .untyped import current_context, props

PACKAGE = str(__package__).removesuffix(".ui")
_SLIDERS = settings_of(InputSettings)
_DEFAULTS = vars(InputSettings()) | {"use_gamepads": True, "frame_cap": 120}
_PADS_ONLY = ("move_dead_zone", "look_dead_zone", "look_curve", "rumble")
_BLOCKS = (
    ("key_rise", "key_decay"),
    ("look_speed",),
    ("use_gamepads",),
    _PADS_ONLY,
    ("frame_cap",),
)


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
    return InputSettings(*(getattr(stored, name) for name in _SLIDERS))


def _slider(name: str, about: Setting) -> Any:
    text, (low, high) = {"name": about.label, "description": about.tooltip}, about.limits
    return props.FloatProperty(
        default=_DEFAULTS[name], min=low, max=high, subtype=about.unit, **text
    )


class TP_CONTROLLER_preferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE
    __annotations__ = {
        "bindings": props.StringProperty(options={"HIDDEN"}),
        **{name: _slider(name, about) for name, about in _SLIDERS.items()},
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
    for names in _BLOCKS:
        column = layout.column(align=True)
        column.active = stored.use_gamepads or names != _PADS_ONLY
        for name in names:
            column.prop(stored, name)
