"""The parts that clips can play."""

import math
from dataclasses import dataclass
from typing import Literal

from .vectors import Vec2

Kind = Literal["stand", "gait", "air", "move", "react"]
"""`move` plays once and may travel. `react` plays once, and moving hips are only a pose."""

_DIAGONAL = math.sqrt(0.5)
DIRECTIONS: dict[str, Vec2] = {
    "": (0.0, -1.0),
    "forward_left": (_DIAGONAL, -_DIAGONAL),
    "left": (1.0, 0.0),
    "back_left": (_DIAGONAL, _DIAGONAL),
    "back": (0.0, 1.0),
    "back_right": (-_DIAGONAL, _DIAGONAL),
    "right": (-1.0, 0.0),
    "forward_right": (-_DIAGONAL, -_DIAGONAL),
}
"""At heading 0, anticlockwise from forward, by the ending of a role's name."""


@dataclass(frozen=True)
class Role:
    kind: Kind
    loop: bool = False
    direction: Vec2 = DIRECTIONS[""]


ROLES: dict[str, Role] = {
    "idle": Role("stand", loop=True),
    "walk": Role("gait", loop=True),
    "run": Role("gait", loop=True),
    "sprint": Role("gait", loop=True),
    "jump": Role("air"),
    "fall": Role("air", loop=True),
    "land": Role("air"),
}
