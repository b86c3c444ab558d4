"""What inputs are called on screen."""

from typing import Literal

Family = Literal["xbox", "playstation", "switch"]

DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
"""Blender's names for the keys of the top row."""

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
_FAMILIES: tuple[Family, ...] = ("xbox", "playstation", "switch")
# Buttons go by their place, so "a" is the lowest of the four on every pad.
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


def input_label(name: str, family: Family = "xbox") -> str:
    if name in _PRINTED:
        return _PRINTED[name][_FAMILIES.index(family)]
    return _KEYS.get(name) or _ANY_PAD.get(name) or name.replace("_", " ").title()
