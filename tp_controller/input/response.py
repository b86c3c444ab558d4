"""How raw input is shaped. These belong to the player and the hardware, not to a character."""

import math
from typing import NamedTuple

from ..maths.vectors import Vec2, clamp


class InputSettings(NamedTuple):
    key_rise: float = 12.0
    """The fraction of full movement that a held key gains in a second."""
    key_decay: float = 20.0
    move_dead_zone: float = 0.2
    look_dead_zone: float = 0.15
    look_speed: float = math.radians(180)
    """Radians a second, with the stick fully over or a look key held."""
    look_curve: float = 2.0
    """The power that the stick's push is raised to."""


def shaped_stick(stick: Vec2, dead_zone: float, curve: float = 1.0) -> Vec2:
    """A radial dead zone: the direction is kept, and the length starts from 0 at its edge."""
    length = math.hypot(*stick)
    if length <= dead_zone:
        return (0.0, 0.0)
    scale = min((length - dead_zone) / (1.0 - dead_zone), 1.0) ** curve / length
    return (stick[0] * scale, stick[1] * scale)


class KeyRamp:
    """Keys as a stick. Only the length ramps, so changing direction costs no speed."""

    def __init__(self) -> None:
        self._direction: Vec2 = (0.0, 0.0)
        self._length = 0.0

    def advance(self, keys: Vec2, settings: InputSettings, seconds: float) -> Vec2:
        if length := math.hypot(*keys):
            self._direction = (keys[0] / length, keys[1] / length)
        rate = settings.key_rise if length else -settings.key_decay
        self._length = clamp(self._length + rate * seconds, 0.0, 1.0)
        return (self._direction[0] * self._length, self._direction[1] * self._length)
