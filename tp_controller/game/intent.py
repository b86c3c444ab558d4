"""What a controller asks of a character for one tick."""

from collections.abc import Set
from typing import NamedTuple

from ..maths.vectors import Vec2, rotate
from .command import Command


class Intent(NamedTuple):
    move: Vec2 = (0.0, 0.0)
    """Where to go, in world space, of length 1 at most."""
    aim_heading: float = 0.0
    """The way to face while strafing, and to look for a foe to lock on to."""
    held: Set[str] = frozenset()
    pressed: Set[str] = frozenset()
    watches_player: bool = False

    @classmethod
    def of(cls, command: Command, heading: float) -> "Intent":
        """For a command whose forward is `heading`."""
        move = rotate((-command.move[0], -command.move[1]), heading)
        return cls(move, heading, command.held, command.pressed)
