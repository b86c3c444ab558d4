"""The player's own settings: bindings, the feel of keys and sticks, and the frame cap."""

import functools
import math
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import bpy

from ..input.actions import with_scripted_buttons
from ..input.bindings import Bindings
from ..input.response import InputSettings
from .untyped import current_context, props

PACKAGE = str(__package__).removesuffix(".ui")
_RUMBLE = 1.0
_FRAME_CAP = 120
_OF_PADS = ("move_dead_zone", "look_dead_zone", "look_curve", "rumble")

# Where the package was registered by a script, Blender keeps no preferences for it.
_unsaved = SimpleNamespace(
    **InputSettings()._asdict(),
    rumble=_RUMBLE,
    bindings="",
    use_gamepads=True,
    frame_cap=_FRAME_CAP,
)


def current() -> Any:
    addon = current_context().preferences.addons.get(PACKAGE)
    return addon.preferences if addon and addon.preferences else _unsaved


@functools.lru_cache(maxsize=1)
def _parsed(text: str, scripted: tuple[tuple[str, str], ...]) -> Bindings:
    return replace(Bindings.from_text(text), actions=with_scripted_buttons(dict(scripted)))


def bindings() -> Bindings:
    """The same object for as long as they do not change."""
    from ..game.registry import scripted_buttons

    return _parsed(current().bindings, tuple(scripted_buttons().items()))


def store_bindings(changed: Bindings) -> None:
    current().bindings = changed.to_text()
    current_context().preferences.is_dirty = True


def feel() -> InputSettings:
    stored = current()
    return InputSettings(*(getattr(stored, name) for name in InputSettings._fields))


def _feel(name: str, label: str, tooltip: str, low: float, high: float, **more: Any) -> Any:
    return props.FloatProperty(
        name=label,
        description=tooltip,
        default=getattr(InputSettings(), name),
        min=low,
        max=high,
        **more,
    )


class TP_CONTROLLER_preferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE
    __annotations__ = {
        "bindings": props.StringProperty(options={"HIDDEN"}),
        "key_rise": _feel(
            "key_rise",
            "Key Rise",
            "How quickly a key reaches full movement. At 10 it takes a tenth of a second",
            0.5,
            60.0,
        ),
        "key_decay": _feel(
            "key_decay", "Key Decay", "How quickly movement fades after a key is let go", 0.5, 60.0
        ),
        "move_dead_zone": _feel(
            "move_dead_zone",
            "Move Deadzone",
            "How far the stick must go before it counts. Raise it if the character creeps",
            0.0,
            0.9,
            subtype="FACTOR",
        ),
        "look_dead_zone": _feel(
            "look_dead_zone",
            "Look Deadzone",
            "How far the stick must go before it counts. Raise it if the view drifts",
            0.0,
            0.9,
            subtype="FACTOR",
        ),
        "look_speed": _feel(
            "look_speed",
            "Look Speed",
            "How far the view turns in a second, with the stick fully over or a look key held",
            math.radians(10),
            math.radians(1080),
            subtype="ANGLE",
        ),
        "look_curve": _feel(
            "look_curve",
            "Look Curve",
            "1 turns in proportion to the stick. More gives finer control near its centre",
            1.0,
            4.0,
        ),
        "rumble": props.FloatProperty(
            name="Rumble",
            description="How hard the pad shakes on hits and hard landings. 0 turns it off",
            default=_RUMBLE,
            min=0.0,
            max=1.0,
            subtype="FACTOR",
        ),
        "use_gamepads": props.BoolProperty(
            name="Gamepads",
            description="Read gamepads while playing. Turn it off if you use none and the first "
            "Play is slow to start, or to leave them to another program",
            default=True,
        ),
        "frame_cap": props.IntProperty(
            name="Frame Cap",
            description="The most pictures to draw in a second while playing. Lower it to spare "
            "the battery. The game and what is recorded run at the same speed at any value",
            default=_FRAME_CAP,
            min=15,
            max=240,
        ),
    }

    def draw(self, context: Any) -> None:
        from .bindings_table import draw_bindings

        draw_bindings(self.layout)
        self.layout.separator()
        draw_feel(self.layout)


def draw_feel(layout: Any) -> None:
    stored = current()
    if stored is _unsaved:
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


CLASSES = (TP_CONTROLLER_preferences,)
