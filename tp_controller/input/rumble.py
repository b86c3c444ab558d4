"""Which events shake the pad, and how hard."""

from typing import NamedTuple

from ..game.snapshot import Event
from ..settings.tuning import Tuning

_HARD_LANDING = 1.25  # Times the impact of a jump on level ground.


class Shake(NamedTuple):
    strength: float
    seconds: float


_BY_EVENT = {"hit": Shake(0.8, 0.2), "death": Shake(1.0, 0.5)}


def rumble_for(event: Event, tuning: Tuning) -> Shake | None:
    if event.name != "land":
        return _BY_EVENT.get(event.name)
    ordinary = max(tuning.jump_speed, Tuning.jump_speed * tuning.size)
    excess = event.strength / ordinary - _HARD_LANDING
    return Shake(min(0.3 + 0.5 * excess, 1.0), 0.15) if excess > 0.0 else None
