"""The roles that clips can play."""

import math
from collections.abc import Collection
from typing import Literal, NamedTuple

from ..maths.vectors import Vec2

BASE, UPPER = "base", "upper"
"""The layers: the whole body, and the upper body over it."""
MATCHED = "matched"
"""The role under which the motion library plays. It has no row in the clip list."""
GAITS = ("walk", "run", "sprint")

Kind = Literal["stand", "gait", "air", "move", "react", "transition", "extra"]
"""`move` plays once and may travel. `react` plays once, and moving hips are only a pose.
A `transition` plays once, between standing and a gait or from one heading to another.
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


class Transition(NamedTuple):
    before: str
    after: str
    """The roles that it leads from and to."""
    turn: float = 0.0
    """About how far it turns to the left. Between two gaits, either way round will do."""


ENDS: dict[str, Transition] = {
    "start_walk": Transition("idle", "walk"),
    "start_run": Transition("idle", "run"),
    "stop_walk": Transition("walk", "idle"),
    "brake": Transition("run", "idle"),
    "pivot_walk": Transition("walk", "walk", math.pi),
    "pivot_run": Transition("run", "run", math.pi),
    "turn_left": Transition("idle", "idle", math.pi / 2),
    "turn_right": Transition("idle", "idle", -math.pi / 2),
    "turn_around_left": Transition("idle", "idle", math.pi),
    "turn_around_right": Transition("idle", "idle", -math.pi),
}
"""What each transition joins. `brake` is a `move`, since it may be no more than a skid's pose."""
TRANSITIONS = tuple(role for role in ENDS if role != "brake")
"""They are optional, and nothing stands in for them."""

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
    **dict.fromkeys(TRANSITIONS, Role("transition")),
}

EXTRAS = tuple(f"extra_{number}" for number in range(1, 10))
"""Roles, and buttons of the same names, for any clip that the user wants to trigger."""
PREVIEW = "preview"
"""The role in which an action that has no other is shown."""


def suits_lent(role: str, borrowed: Collection[str]) -> bool:
    """Whether a borrowed clip suits `role`. One body's start looks wrong on another's walk."""
    if role not in TRANSITIONS:
        return True
    gaits = {ENDS[role].before, ENDS[role].after} - {"idle"}
    return not (gaits or {"idle", "walk"}).isdisjoint(borrowed)


def attack_role(stage: int) -> str:
    return "attack" if stage == 1 else f"attack_{stage}"


def is_attack(role: str) -> bool:
    return role.rstrip("0123456789") in ("attack", "attack_")
