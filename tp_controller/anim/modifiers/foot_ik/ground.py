"""Probes the ground for a place that takes a whole sole."""

import math
from typing import NamedTuple

from ....maths.vectors import clamp
from ....physics.collision import KinematicBody, World
from ....settings.tuning import Tuning
from ...profile import LegChain
from .stride import BodyMotion, direction_of, dot

_DOWN = (0.0, 0.0, -1.0)
# Lengths are for a character 1.8 m tall, and grow with its size.
PLANE_TOLERANCE = 0.006
"""Surfaces that differ by less are one plane."""
_MIN_LEDGE = 0.035
"""A sole lies across a smaller ledge, and steps clear of a larger one."""
_EDGE_MARGIN = 0.018
_MIN_CREASE_GRADIENT = 0.2
"""A change of gradient, as at the foot of a ramp, that a sole keeps to one side of."""
SPACING = 0.1
_TRACE_SPACING = 0.25
_MAX_TRACE_RAYS = 12
_BISECTIONS = 6


class GroundPoint(NamedTuple):
    """A point of the ground and the plane through it."""

    position: complex
    height: float
    slope: complex = 0j
    """The gradient."""
    body: KinematicBody | None = None

    def height_at(self, position: complex) -> float:
        return self.height + dot(self.slope, position - self.position)

    def at(self, position: complex) -> "GroundPoint":
        return GroundPoint(position, self.height_at(position), self.slope, self.body)


class GroundProbe:
    def __init__(self, world: World) -> None:
        self._world = world
        self._revision = world.revision
        self._query = world.query()
        self.size = self.step = self._steepest = 1.0

    def update(self, tuning: Tuning, centre: tuple[float, float, float]) -> None:
        """Call once a tick, before any question."""
        world = self._world
        if self._revision != world.revision:
            self._revision, self._query = world.revision, world.query()
        if world.bodies:
            self._query.set_bodies(world.bodies_near(centre, 2.0 * tuning.height))
        self.size, self.step = tuning.size, tuning.step_height + 0.02 * tuning.size
        self._steepest = max(math.cos(tuning.slope_limit) - 0.02, 0.3)

    def under(self, position: complex, height: float, leeway: float = 0.0) -> GroundPoint | None:
        """Ground that can be stood on, within a step of `height`."""
        reach = self.step + leeway
        hit = self._query.ray((position.real, position.imag, height + reach), _DOWN, 2.3 * reach)
        if hit is None:
            return None
        x, y, z = hit[4]
        return (
            GroundPoint(position, hit[3], complex(-x / z, -y / z), hit[5])
            if abs(z) > self._steepest
            else None
        )

    def height_near(self, foot: GroundPoint, body: BodyMotion) -> float:
        """A height from which to probe for the ground under a foot that may be far above it."""
        reach = self.step + 0.5 * abs(foot.position - body.origin)
        return clamp(foot.height, body.height - reach, body.height + reach)

    def trace(self, start: GroundPoint, end: complex) -> GroundPoint:
        """Follow the ground a step at a time, so that no table or ceiling is taken for it."""
        way = end - start.position
        count = min(int(abs(way) / (_TRACE_SPACING * self.size)) + 1, _MAX_TRACE_RAYS)
        leeway = 0.5 * max(abs(way) / count - SPACING * self.size, 0.0)
        last = start
        for index in range(1, count + 1):
            position = start.position + way * (index / count)
            last = self.under(position, last.height, leeway) or last
        return last if last.position == position else GroundPoint(end, last.height, 0j, last.body)

    def rise_to(self, start: GroundPoint, way: complex) -> float:
        """How much higher the ground is at the end of `way`, or 0."""
        end = self.under(start.position + way, start.height, 0.3 * abs(way))
        return max(end.height - start.height, 0.0) if end else 0.0

    def foothold(
        self, ball: GroundPoint, facing: complex, leg: LegChain, favoured: complex
    ) -> GroundPoint:
        """Where the ball should go. Of two sides of an edge, that nearer `favoured` is likelier."""
        margin = _EDGE_MARGIN * self.size
        back, front = facing * (leg.sole.back + margin), facing * (leg.sole.front + margin)
        ends = (ball.position - back, ball.position + front)
        heel, tip = (self.under(end, ball.height) for end in ends)
        even = PLANE_TOLERANCE * self.size
        if heel is None or tip is None:
            return ball
        if (
            abs(heel.height - ball.height_at(ends[0])) + abs(tip.height - ball.height_at(ends[1]))
            < even
        ):
            return ball
        low, high = self._narrowed(heel, tip)
        if abs(high.height - low.height_at(high.position)) < _MIN_LEDGE * self.size:
            across = _lying_across(heel, ball, tip, facing)
            misfit = across.height - ball.height + across.height_at(heel.position) - heel.height
            if misfit < 2 * even or abs(high.slope - low.slope) < _MIN_CREASE_GRADIENT:
                return across

        sides = [(low.at(low.position - front), -back), (high.at(high.position + back), front)]
        side, outwards = min(
            sides,
            key=lambda s: abs(s[0].position - ball.position) + 0.3 * abs(s[0].position - favoured),
        )
        far = self.under(side.position + outwards, side.height)
        if far is None or abs(far.height - side.height_at(far.position)) < 2 * even:
            return side
        # The foot is longer than the tread, so it keeps clear of the riser and hangs over the nose.
        edge = low if outwards == -back else high
        other = self._narrowed(edge, far)[0].position - outwards
        clear, over = (other, side.position) if far.height > side.height else (side.position, other)
        # If only the margins are too long, both ends give up some of theirs.
        return side.at(
            clear + direction_of(over - clear) * min(abs(over - clear) / 2, 0.6 * margin)
        )

    def _narrowed(self, low: GroundPoint, high: GroundPoint) -> tuple[GroundPoint, GroundPoint]:
        """Two points close on either side of where one plane gives way to the other."""
        for _ in range(_BISECTIONS):
            position = (low.position + high.position) / 2
            if (middle := self.under(position, (low.height + high.height) / 2)) is None:
                break
            if abs(middle.height - low.height_at(position)) < abs(
                middle.height - high.height_at(position)
            ):
                low = middle
            else:
                high = middle
        return low, high


def _lying_across(
    heel: GroundPoint, ball: GroundPoint, tip: GroundPoint, facing: complex
) -> GroundPoint:
    rise = (tip.height - heel.height) / abs(tip.position - heel.position)
    slope = ball.slope + facing * (rise - dot(ball.slope, facing))
    height = max(heel.height + rise * abs(ball.position - heel.position), ball.height)
    return GroundPoint(ball.position, height, slope, ball.body)
