"""Feels the ground for a place that takes a whole sole."""

import math
from typing import NamedTuple

from ....maths.vectors import clamp
from ....physics.collision import KinematicBody, World
from ....settings.tuning import Tuning
from .stride import Bearing, LegDimensions, dot, unit

_DOWN = (0.0, 0.0, -1.0)
# Lengths are times the size.
EVEN = 0.006
"""Surfaces that differ by less are one plane."""
_EDGE = 0.035
"""A sole lies across a smaller ledge, and steps clear of a larger one."""
_EDGE_MARGIN = 0.018
_CREASE = 0.2
"""A change of gradient, as at the foot of a ramp, that a sole keeps to one side of."""
SPACING = 0.1
_SURVEY_SPACING = 0.25
_MOST_SAMPLES = 12
_HALVINGS = 6


class Patch(NamedTuple):
    """A point of the ground and the plane through it."""

    place: complex
    level: float
    slope: complex = 0j
    """The gradient."""
    body: KinematicBody | None = None

    def level_at(self, place: complex) -> float:
        return self.level + dot(self.slope, place - self.place)

    def at(self, place: complex) -> "Patch":
        return Patch(place, self.level_at(place), self.slope, self.body)


class Ground:
    def __init__(self, world: World) -> None:
        self._world = world
        self._revision = world.revision
        self._view = world.view()
        self.size = self.step = self._steepest = 1.0

    def attend(self, tuning: Tuning, centre: tuple[float, float, float]) -> None:
        """Call once a tick, before any question."""
        world = self._world
        if self._revision != world.revision:
            self._revision, self._view = world.revision, world.view()
        if world.bodies:
            near = world.bodies_near(centre, 2.0 * tuning.height)
            self._view.obstacles = [*world.fixtures, *near]
        self.size, self.step = tuning.size, tuning.step_height + 0.02 * tuning.size
        self._steepest = max(math.cos(tuning.slope_limit) - 0.02, 0.3)

    def under(self, place: complex, level: float, leeway: float = 0.0) -> Patch | None:
        """Ground that can be stood on, within a step of `level`."""
        reach = self.step + leeway
        hit = self._view.ray((place.real, place.imag, level + reach), _DOWN, 2.3 * reach)
        if hit is None:
            return None
        x, y, z = hit[4]
        return (
            Patch(place, hit[3], complex(-x / z, -y / z), hit[5])
            if abs(z) > self._steepest
            else None
        )

    def level_near(self, foot: Patch, body: Bearing) -> float:
        """A level from which to feel for the ground under a foot that may be far above it."""
        reach = self.step + 0.5 * abs(foot.place - body.origin)
        return clamp(foot.level, body.level - reach, body.level + reach)

    def survey(self, start: Patch, end: complex) -> Patch:
        """Follow the ground a step at a time, so that no table or ceiling is taken for it."""
        way = end - start.place
        count = min(int(abs(way) / (_SURVEY_SPACING * self.size)) + 1, _MOST_SAMPLES)
        leeway = 0.5 * max(abs(way) / count - SPACING * self.size, 0.0)
        last = start
        for index in range(1, count + 1):
            place = start.place + way * (index / count)
            last = self.under(place, last.level, leeway) or last
        return last if last.place == place else Patch(end, last.level, 0j, last.body)

    def rise_to(self, start: Patch, way: complex) -> float:
        """How much higher the ground is at the end of `way`, or 0."""
        end = self.under(start.place + way, start.level, 0.3 * abs(way))
        return max(end.level - start.level, 0.0) if end else 0.0

    def foothold(
        self, ball: Patch, facing: complex, build: LegDimensions, favoured: complex
    ) -> Patch:
        """Where the ball should go. Of two sides of an edge, that nearer `favoured` is likelier."""
        margin = _EDGE_MARGIN * self.size
        back, front = facing * (build.back + margin), facing * (build.front + margin)
        ends = (ball.place - back, ball.place + front)
        heel, tip = (self.under(end, ball.level) for end in ends)
        even = EVEN * self.size
        if heel is None or tip is None:
            return ball
        if (
            abs(heel.level - ball.level_at(ends[0])) + abs(tip.level - ball.level_at(ends[1]))
            < even
        ):
            return ball
        low, high = self._narrowed(heel, tip)
        if abs(high.level - low.level_at(high.place)) < _EDGE * self.size:
            across = _lying_across(heel, ball, tip, facing)
            misfit = across.level - ball.level + across.level_at(heel.place) - heel.level
            if misfit < 2 * even or abs(high.slope - low.slope) < _CREASE:
                return across

        sides = [(low.at(low.place - front), -back), (high.at(high.place + back), front)]
        side, outwards = min(
            sides, key=lambda s: abs(s[0].place - ball.place) + 0.3 * abs(s[0].place - favoured)
        )
        far = self.under(side.place + outwards, side.level)
        if far is None or abs(far.level - side.level_at(far.place)) < 2 * even:
            return side
        # The foot is longer than the tread, so it keeps clear of the riser and hangs over the nose.
        edge = low if outwards == -back else high
        other = self._narrowed(edge, far)[0].place - outwards
        clear, over = (other, side.place) if far.level > side.level else (side.place, other)
        # If only the margins are too long, both ends give up some of theirs.
        return side.at(clear + unit(over - clear) * min(abs(over - clear) / 2, 0.6 * margin))

    def _narrowed(self, low: Patch, high: Patch) -> tuple[Patch, Patch]:
        """Two points close on either side of where one plane gives way to the other."""
        for _ in range(_HALVINGS):
            place = (low.place + high.place) / 2
            if (middle := self.under(place, (low.level + high.level) / 2)) is None:
                break
            if abs(middle.level - low.level_at(place)) < abs(middle.level - high.level_at(place)):
                low = middle
            else:
                high = middle
        return low, high


def _lying_across(heel: Patch, ball: Patch, tip: Patch, facing: complex) -> Patch:
    rise = (tip.level - heel.level) / abs(tip.place - heel.place)
    slope = ball.slope + facing * (rise - dot(ball.slope, facing))
    level = max(heel.level + rise * abs(ball.place - heel.place), ball.level)
    return Patch(ball.place, level, slope, ball.body)
