"""The base of all controllers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import ClassVar, NamedTuple

from ...maths.vectors import Vec3
from ...physics.navigation import Navigators
from ..directions import Direction
from ..intent import Intent
from ..pawn import Pawn


class ControlContext(NamedTuple):
    pawn: Pawn
    """The character to drive. A controller only reads it."""
    player: Pawn
    """It is `pawn` in the player's own controllers."""
    start: Vec3
    start_heading: float
    random: Random
    """The only source of chance that a replay repeats."""
    navigators: Navigators
    directions: Sequence[Direction] = ()


class Controller(ABC):
    """Every character gets one of each kind, which lasts for the whole play."""

    priority: ClassVar[int]
    """The highest is asked first, and the first to give an intent drives the character."""

    def __init__(self, context: ControlContext) -> None:
        self.context = context

    @abstractmethod
    def intent(self, player_input: Intent) -> Intent | None:
        """What the character should do on this tick, or None to leave it to the next controller.

        `player_input` has the move and the buttons of the devices, a script or a replay. Look and
        zoom are the camera's alone, so that a take can be filmed again without changing its play.
        """
