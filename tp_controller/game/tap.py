"""From standing, a short push aside or back turns the character round on the spot."""

import math

from ..maths.vectors import Vec2, heading_of, wrap_angle
from ..tick import TICK

_MIN_ANGLE = math.radians(60)
"""A tap that is more nearly ahead is meant as a small step."""


class Tap:
    def __init__(self) -> None:
        self.facing: float | None = None
        """What a tap has asked for, until the character faces that way."""
        self._seconds, self._push, self._heading = math.inf, 0.0, 0.0

    def tick(self, move: Vec2, heading: float, is_standing: bool, longest: float) -> bool:
        """True on the tick at which a tap ends."""
        before, self._push = self._push, math.hypot(*move)
        if self._push:
            self.facing, self._heading = None, heading_of(move)
            if not before:
                is_turn = is_standing and abs(wrap_angle(self._heading - heading)) > _MIN_ANGLE
                self._seconds = 0.0 if is_turn else math.inf
            # A key that has been let go still pushes while its ramp dies away.
            self._seconds += TICK * (self._push > before - 0.01)
        elif before and self._seconds <= longest + 1e-6:
            self.facing = self._heading
            return True
        elif self.facing is not None and abs(wrap_angle(self.facing - heading)) < 1e-3:
            self.facing = None
        return False
