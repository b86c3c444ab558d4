"""One tick of input from the devices or a script, relative to the view."""

import math
from collections.abc import Container, Iterable, Sequence, Set
from dataclasses import dataclass

from .. import checks
from ..maths.vectors import Vec2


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
            zoom=checks.number("Command zoom", zoom),
        )


def with_built_in_names(
    command: Command, built_in: Container[str], scripted: Container[str]
) -> Command:
    """The command with "jump" beside "Jump", unless a script has a button of that very name.

    The spelling that was given stays, since a state may read a button that it did not declare.
    """

    def meant(buttons: Set[str]) -> Set[str]:
        others = (name.lower() for name in buttons if name not in scripted)
        return buttons | {name for name in others if name in built_in}

    held, pressed = meant(command.held), meant(command.pressed)
    if (held, pressed) == (command.held, command.pressed):
        return command
    return Command(command.move, command.look, held, pressed, command.zoom)


def _pair(name: str, value: Sequence[float]) -> Vec2:
    try:
        first, second = map(checks.as_float, value)
        if math.isfinite(first) and math.isfinite(second):
            return first, second
    except (TypeError, ValueError, ReferenceError):
        pass
    checks.refuse(f"Command {name}", value, "two numbers that are finite, such as (0, 1)")


def _buttons(name: str, value: Iterable[str]) -> frozenset[str]:
    try:
        buttons = frozenset([value] if isinstance(value, str) else value)
        if all(isinstance(button, str) for button in buttons):
            return buttons
    except (TypeError, ReferenceError):
        pass
    checks.refuse(f"Command {name}", value, 'button names, such as {"jump"}')
