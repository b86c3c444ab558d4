"""What a player, a script or a brain asks of a character for one tick."""

import math
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from .errors import Error
from .vectors import Vec2

TICK_RATE = 60
TICK = 1.0 / TICK_RATE


@dataclass(frozen=True, init=False)
class Command:
    """One tick of input.

    `move` is (right, forward) relative to the camera; a longer vector is cut to length 1.
    `look` is (yaw, pitch) in radians of view angle, positive right and up.
    `held` are the buttons that are down, `pressed` those that went down on this tick.
    `zoom` is in wheel notches, positive closer.
    """

    move: Vec2
    look: Vec2
    held: Set[str]
    pressed: Set[str]
    zoom: float

    def __init__(
        self,
        move: Sequence[float] = (0.0, 0.0),
        look: Sequence[float] = (0.0, 0.0),
        held: Iterable[str] = (),
        pressed: Iterable[str] = (),
        zoom: float = 0.0,
    ) -> None:
        right, forward = _pair("move", move)
        # The slack leaves a vector that was already cut as it is, so stored ones replay exactly.
        if (length := math.hypot(right, forward)) > 1.0 + 1e-12:
            right, forward = right / length, forward / length
        self.__dict__.update(
            move=(right, forward),
            look=_pair("look", look),
            held=_buttons("held", held),
            pressed=_buttons("pressed", pressed),
            zoom=_number("zoom", zoom),
        )


def _number(name: str, value: float) -> float:
    try:
        if math.isfinite(value):
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise Error(f"Command {name} holds {value!r}. Give a finite number.")


def _pair(name: str, value: Sequence[float]) -> Vec2:
    try:
        first, second = value
    except (TypeError, ValueError):
        raise Error(f"Command {name} is {value!r}. Give two numbers, such as (0, 1).") from None
    return _number(name, first), _number(name, second)


def _buttons(name: str, value: Iterable[str]) -> frozenset[str]:
    try:
        buttons = frozenset([value] if isinstance(value, str) else value)
        if all(isinstance(button, str) for button in buttons):
            return buttons
    except TypeError:
        pass
    raise Error(f'Command {name} is {value!r}. Give button names, such as {{"jump"}}.')
