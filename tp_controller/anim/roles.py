"""The roles that clips can play."""

import math
from typing import Literal, NamedTuple

from ..maths.vectors import Vec2

BASE, UPPER = "base", "upper"
"""The layers: the whole body, and the upper body over it."""
GAITS = ("walk", "run", "sprint")

Kind = Literal["stand", "gait", "air", "move", "react", "extra"]
"""`move` plays once and may travel. `react` plays once, and moving hips are only a pose.
An `extra` may be anything: it travels and turns if it clearly does."""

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


class Role(NamedTuple):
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
    "brake": Role("move"),
    "crouch": Role("stand", loop=True),
    "crouch_walk": Role("gait", loop=True),
    **{
        f"{gait}_{way}": Role("gait", loop=True, direction=direction)
        for gait in ("walk", "run")
        for way, direction in DIRECTIONS.items()
        if way
    },
    "dodge": Role("move"),
    **{
        f"dodge_{way}": Role("move", direction=DIRECTIONS[way]) for way in ("back", "left", "right")
    },
    "attack": Role("move"),
    "attack_2": Role("move"),
    "attack_3": Role("move"),
    "hit": Role("react"),
    "death": Role("react"),
}

EXTRAS = tuple(f"extra_{number}" for number in range(1, 10))
"""Roles, and buttons of the same names, for any clip that the user wants to trigger."""
PREVIEW = "preview"
"""The role in which an action that has no other is shown."""


def attack_role(stage: int) -> str:
    return "attack" if stage == 1 else f"attack_{stage}"


def is_attack(role: str) -> bool:
    return role.rstrip("0123456789") in ("attack", "attack_")
