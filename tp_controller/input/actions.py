"""The one table of what a player can do. Devices are bound to these, never to a state."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from ..anim.roles import EXTRAS
from .names import DIGITS

Group = Literal["Move", "Look", "Buttons", "Session"]


class Action(NamedTuple):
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

ACTIONS: dict[str, Action] = {
    "forward": Action("Forward", "Move", ("W", "UP_ARROW"), "lefty-"),
    "left": Action("Left", "Move", ("A", "LEFT_ARROW"), "leftx-"),
    "back": Action("Back", "Move", ("S", "DOWN_ARROW"), "lefty+"),
    "right": Action("Right", "Move", ("D", "RIGHT_ARROW"), "leftx+"),
    "look_up": Action("Look Up", "Look", (), "righty-"),
    "look_left": Action("Look Left", "Look", (), "rightx-"),
    "look_down": Action("Look Down", "Look", (), "righty+"),
    "look_right": Action("Look Right", "Look", (), "rightx+"),
    "zoom_in": Action("Zoom In", "Look", ("WHEELUPMOUSE",), "dpup"),
    "zoom_out": Action("Zoom Out", "Look", ("WHEELDOWNMOUSE",), "dpdown"),
    "jump": Action("Jump", "Buttons", ("SPACE",), "a"),
    "sprint": Action("Sprint", "Buttons", ("LEFT_SHIFT", "RIGHT_SHIFT"), "righttrigger", False),
    "walk": Action("Walk", "Buttons", ("X",), "leftstick", toggles=True),
    "crouch": Action("Crouch", "Buttons", ("C",), "rightstick", toggles=True),
    "strafe": Action("Strafe", "Buttons", ("RIGHTMOUSE",), "lefttrigger", toggles=False),
    "dodge": Action("Dodge", "Buttons", ("F",), "b"),
    "attack": Action("Attack", "Buttons", ("LEFTMOUSE",), "x"),
    "respawn": Action("Respawn", "Buttons", ("R",), "back"),
    "hurt": Action("Hurt (a Test)", "Buttons", ("H",)),
    "pause": Action("Pause", "Session", ("P",), "start"),
    "step": Action("Single Step", "Session", ("N",), "dpright"),
    "slow_motion": Action("Slow Motion", "Session", ("M",), "dpleft"),
    "cursor": Action("Free Cursor", "Session", ("TAB",)),
    "stop": Action("Stop", "Session", ("ESC",)),
    **{
        name: Action(
            name.replace("_", " ").title(), "Buttons", (key,), _SPARE_BUTTONS.get(name, "")
        )
        for name, key in zip(EXTRAS, DIGITS[1:], strict=True)
    },
}


def set_scripted_buttons(default_keys: Mapping[str, str]) -> None:
    """Make the table end with these buttons, which scripts' states read, and no others."""
    for name in [name for name in ACTIONS if name.startswith(_SCRIPTED)]:
        del ACTIONS[name]
    ours = actions_in("Buttons")
    for button, key in default_keys.items():
        if button not in ours:
            label = button.replace("_", " ").title()
            ACTIONS[_SCRIPTED + button] = Action(label, "Buttons", (key.upper(),), toggles=False)


def button_of(action: str) -> str:
    """Its name in a Command."""
    return action.removeprefix(_SCRIPTED)


def actions_in(group: Group) -> list[str]:
    return [name for name, action in ACTIONS.items() if action.group == group]
