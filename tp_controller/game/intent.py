"""What a controller asks of a character for one tick."""

import math
from collections.abc import Set
from typing import NamedTuple

from ..maths.vectors import Vec2, rotate
from .command import Command


class Course(NamedTuple):
    """What a directed character tells those around it, so that one of two can give way."""

    direction: complex
    rank: tuple[float, str]
    """The lower has the right of way."""
    is_held_up: bool
    length: float = math.inf
    """Of the way that is left."""


class Intent(NamedTuple):
    move: Vec2 = (0.0, 0.0)
    """Where to go, in world space, of length 1 at most."""
    aim_heading: float = 0.0
    """The way to face while strafing, and to look for a foe to lock on to."""
    held: Set[str] = frozenset()
    pressed: Set[str] = frozenset()
    watches_player: bool = False
    gait: int = 0
    """Only directions set it: the level of pace of a full move, whatever buttons are held."""
    facing: float | None = None
    """The heading to turn to, whichever way it moves."""
    clip: str = ""
    """The role to perform in place of the gaits."""
    event: str = ""
    """It is emitted after the tick."""
    course: Course | None = None

    @classmethod
    def of(cls, command: Command, heading: float) -> "Intent":
        """For a command whose forward is `heading`."""
        move = rotate((-command.move[0], -command.move[1]), heading)
        return cls(move, heading, command.held, command.pressed)
