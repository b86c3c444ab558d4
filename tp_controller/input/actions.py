"""The one table of what a player can do. Devices are bound to these, never to a state."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from ..anim.roles import EXTRAS
from ..settings.declaration import as_label

Group = Literal["Move", "Look", "Buttons", "Session"]

DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
"""Blender's names for the keys of the top row."""


class InputAction(NamedTuple):
    """`Buttons` reach the game under their name; `Session` actions steer Play itself."""

    label: str
    group: Group
    keys: tuple[str, ...] = ()
    """Blender's event types, mouse buttons and the wheel included."""
    pad: str = ""
    """SDL's name of a button or trigger, or of a stick's axis with + or - after it."""
    toggles: bool | None = None
    """Whether a press switches it on until the next. None where the user has no such choice."""


_SPARE_BUTTONS = {"extra_1": "y", "extra_2": "leftshoulder", "extra_3": "rightshoulder"}
_SCRIPTED = "script:"  # Keeps a script's "left" or "pause" apart from ours.

ACTIONS: Mapping[str, InputAction] = {
    "forward": InputAction("Forward", "Move", ("W", "UP_ARROW"), "lefty-"),
    "left": InputAction("Left", "Move", ("A", "LEFT_ARROW"), "leftx-"),
    "back": InputAction("Back", "Move", ("S", "DOWN_ARROW"), "lefty+"),
    "right": InputAction("Right", "Move", ("D", "RIGHT_ARROW"), "leftx+"),
    "look_up": InputAction("Look Up", "Look", (), "righty-"),
    "look_left": InputAction("Look Left", "Look", (), "rightx-"),
    "look_down": InputAction("Look Down", "Look", (), "righty+"),
    "look_right": InputAction("Look Right", "Look", (), "rightx+"),
    "zoom_in": InputAction("Zoom In", "Look", ("WHEELUPMOUSE",), "dpup"),
    "zoom_out": InputAction("Zoom Out", "Look", ("WHEELDOWNMOUSE",), "dpdown"),
    "jump": InputAction("Jump", "Buttons", ("SPACE",), "a"),
    "sprint": InputAction(
        "Sprint", "Buttons", ("LEFT_SHIFT", "RIGHT_SHIFT"), "righttrigger", False
    ),
    "walk": InputAction("Walk", "Buttons", ("X",), "leftstick", toggles=True),
    "crouch": InputAction("Crouch", "Buttons", ("C",), "rightstick", toggles=True),
    "strafe": InputAction("Strafe", "Buttons", ("RIGHTMOUSE",), "lefttrigger", toggles=False),
    "dodge": InputAction("Dodge", "Buttons", ("F",), "b"),
    "attack": InputAction("Attack", "Buttons", ("LEFTMOUSE",), "x"),
    "respawn": InputAction("Respawn", "Buttons", ("R",), "back"),
    "hurt": InputAction("Hurt (a Test)", "Buttons", ("H",)),
    "camera": InputAction("Next Camera", "Session", ("V",)),
    "pause": InputAction("Pause", "Session", ("P",), "start"),
    "step": InputAction("Single Step", "Session", ("N",), "dpright"),
    "slow_motion": InputAction("Slow Motion", "Session", ("M",), "dpleft"),
    "cursor": InputAction("Free Cursor", "Session", ("TAB",)),
    "stop": InputAction("Stop", "Session", ("ESC",)),
    **{
        name: InputAction(as_label(name), "Buttons", (key,), _SPARE_BUTTONS.get(name, ""))
        for name, key in zip(EXTRAS, DIGITS[1:], strict=True)
    },
}


def with_scripted_buttons(default_keys: Mapping[str, str]) -> dict[str, InputAction]:
    """ACTIONS, followed by the buttons that scripts' states read."""
    actions = dict(ACTIONS)
    for button, key in default_keys.items():
        if button not in ACTIONS or ACTIONS[button].group != "Buttons":
            label = as_label(button)
            actions[_SCRIPTED + button] = InputAction(label, "Buttons", (key.upper(),), "", False)
    return actions


def button_of(action: str) -> str:
    """The action's name in a Command."""
    return action.removeprefix(_SCRIPTED)
