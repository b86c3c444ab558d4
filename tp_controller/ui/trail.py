"""Where the character has lately been."""

from collections import deque

from ..game.snapshot import Snapshot
from ..maths.vectors import Vec3
from ..tick import TICK_RATE

_SECONDS = 10  # of movement; standing still uses none up
_FOOTPRINTS = 40


class Trail:
    def __init__(self) -> None:
        self.path: deque[Vec3] = deque(maxlen=_SECONDS * TICK_RATE)
        self.footprints: deque[tuple[Vec3, float]] = deque(maxlen=_FOOTPRINTS)
        """Each with its heading."""
        self.take_off: tuple[Vec3, float] | None = None
        """The last place and heading on the ground."""

    def add(self, snapshot: Snapshot, is_cut: bool) -> None:
        if is_cut:
            self.path.clear()
        if not self.path or self.path[-1] != snapshot.position:
            self.path.append(snapshot.position)
        if snapshot.grounded:
            self.take_off = (snapshot.position, snapshot.heading)
        self.footprints.extend(
            (event.position, snapshot.heading)
            for event in snapshot.events
            if event.name == "footstep"
        )
