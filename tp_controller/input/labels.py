"""What inputs are called on screen, and the help that lists them as they are really bound."""

from collections.abc import Iterable
from typing import Literal, get_args

from ..settings.declaration import as_label
from .actions import DIGITS, Group
from .bindings import Bindings

PadFamily = Literal["xbox", "playstation", "switch"]

_KEYS = {
    "LEFTMOUSE": "Left Click",
    "RIGHTMOUSE": "Right Click",
    "MIDDLEMOUSE": "Middle Click",
    "WHEELUPMOUSE": "Wheel Up",
    "WHEELDOWNMOUSE": "Wheel Down",
    **{f"BUTTON{number}MOUSE": f"Mouse {number}" for number in range(4, 8)},
    "LEFT_SHIFT": "Shift",
    "LEFT_CTRL": "Ctrl",
    "LEFT_ALT": "Alt",
    "RET": "Enter",
    "OSKEY": "OS Key",
    "UP_ARROW": "Up",
    "DOWN_ARROW": "Down",
    "LEFT_ARROW": "Left",
    "RIGHT_ARROW": "Right",
    **{word: str(digit) for digit, word in enumerate(DIGITS)},
}
_ANY_PAD = {
    **{
        f"{side}{axis}": f"{side.title()} Stick {way}"
        for side in ("left", "right")
        for axis, way in {"x-": "Left", "x+": "Right", "y-": "Up", "y+": "Down"}.items()
    },
    **{f"dp{way}": f"D-pad {way.title()}" for way in ("up", "down", "left", "right")},
}
# SDL names buttons by position, so "a" is the lowest of the four on every pad.
_PRINTED = {
    "a": ("A", "Cross", "B"),
    "b": ("B", "Circle", "A"),
    "x": ("X", "Square", "Y"),
    "y": ("Y", "Triangle", "X"),
    "back": ("View", "Share", "Minus"),
    "start": ("Menu", "Options", "Plus"),
    "guide": ("Guide", "PS", "Home"),
    "leftshoulder": ("LB", "L1", "L"),
    "rightshoulder": ("RB", "R1", "R"),
    "lefttrigger": ("LT", "L2", "ZL"),
    "righttrigger": ("RT", "R2", "ZR"),
    "leftstick": ("LS Click", "L3", "LS Click"),
    "rightstick": ("RS Click", "R3", "RS Click"),
}


def input_label(name: str, family: PadFamily = "xbox") -> str:
    if name in _PRINTED:
        return _PRINTED[name][get_args(PadFamily).index(family)]
    return _KEYS.get(name) or _ANY_PAD.get(name) or as_label(name)


def help_items(
    bindings: Bindings, pad: PadFamily | None, actions: Iterable[str]
) -> list[tuple[str, str]]:
    """(input, what it does) for each of `actions`, which may also hold "Move" and "Look".

    With a `pad`, an action that only has a key is shown with that key.
    """
    items = []
    for action in actions:
        if action == "Move":
            items.append((_directions(bindings, pad, "Move"), action))
        elif action == "Look":
            items.append((_directions(bindings, pad, "Look") or "Mouse", action))
        else:
            items.append((_label(bindings, pad, action), bindings.actions[action].label))
    return [item for item in items if item[0]]


def _label(bindings: Bindings, pad: PadFamily | None, action: str) -> str:
    if pad and (name := bindings.get(action, "pad")):
        return input_label(name, pad)
    keys = bindings.keys(action) or (["ESC"] if action == "stop" else [])
    return input_label(keys[0]) if keys else ""


def _directions(bindings: Bindings, pad: PadFamily | None, group: Group) -> str:
    labels = [_label(bindings, pad, action) for action in bindings.actions_in(group)[:4]]
    for whole in ("Left Stick", "Right Stick", "D-pad", ""):
        if labels == [f"{whole} {way}".strip() for way in ("Up", "Left", "Down", "Right")]:
            return whole or "Arrows"
    return ("" if all(len(label) == 1 for label in labels) else " / ").join(filter(None, labels))
