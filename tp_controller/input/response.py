"""How raw input is shaped. These belong to the player and the hardware, not to a character."""

import math
from dataclasses import dataclass

from ..maths.vectors import Vec2, clamp
from ..settings.declaration import setting

_KEY_RATES = (0.5, 60.0)
_DEAD_ZONE_TOOLTIP = "How far the stick must go before it counts. Raise it if the "


@dataclass(frozen=True)
class InputSettings:
    """The preferences show a slider for each."""

    key_rise: float = setting(
        12.0,
        "Key Rise",
        "How quickly a key reaches full movement. At 10 it takes a tenth of a second",
        limits=_KEY_RATES,
    )
    key_decay: float = setting(
        20.0, "Key Decay", "How quickly movement fades after a key is let go", limits=_KEY_RATES
    )
    move_dead_zone: float = setting(
        0.2, "Move Deadzone", _DEAD_ZONE_TOOLTIP + "character creeps", "FACTOR", limits=(0.0, 0.9)
    )
    look_dead_zone: float = setting(
        0.15, "Look Deadzone", _DEAD_ZONE_TOOLTIP + "view drifts", "FACTOR", limits=(0.0, 0.9)
    )
    look_speed: float = setting(
        math.radians(180),
        "Look Speed",
        "How far the view turns in a second, with the stick fully over or a look key held",
        "ANGLE",
        limits=(math.radians(10), math.radians(1080)),
    )
    look_curve: float = setting(
        2.0,
        "Look Curve",
        "1 turns in proportion to the stick. More gives finer control near its centre",
        limits=(1.0, 4.0),
    )
    rumble: float = setting(
        1.0,
        "Rumble",
        "How hard the pad shakes on hits and hard landings. 0 turns it off",
        "FACTOR",
        limits=(0.0, 1.0),
    )


def shaped_stick(stick: Vec2, dead_zone: float, curve: float = 1.0) -> Vec2:
    """A radial dead zone: the direction is kept, and the length starts from 0 at its edge.

    The length is then raised to the power `curve`.
    """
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
