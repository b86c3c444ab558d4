"""Which events shake the pad, and how hard."""

from typing import NamedTuple

from ..game.snapshot import Event
from ..settings.tuning import Tuning

_HARD_LANDING_RATIO = 1.25  # Relative to the impact of a jump on level ground.


class Rumble(NamedTuple):
    strength: float
    seconds: float


_BY_EVENT = {"hit": Rumble(0.8, 0.2), "death": Rumble(1.0, 0.5)}


def rumble_for(event: Event, tuning: Tuning) -> Rumble | None:
    if event.name != "land":
        return _BY_EVENT.get(event.name)
    ordinary = max(tuning.jump_speed, Tuning.jump_speed * tuning.size)
    excess = event.strength / ordinary - _HARD_LANDING_RATIO
    return Rumble(min(0.3 + 0.5 * excess, 1.0), 0.15) if excess > 0.0 else None
