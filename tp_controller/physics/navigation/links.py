"""Whether the capsule gets from one node to another on foot."""

import math
from typing import NamedTuple

from ...maths.vectors import Vec3
from .grid import Grid, Node
from .route import Move
from .walker import LEDGE_MARGIN_RADII, STAND_WORK, SUBSTEP_WORK, Steps

_CROUCH_COST = 1.5  # more for each unit of length
_SCRAPE_COST_RADII = 2.0
_MIN_PROGRESS = 0.25  # of a substep, while sliding along a wall
_SHORTCUT_MARGIN_RADII = 1.15  # less than the nodes', or no line could leave them along a wall


class Link(NamedTuple):
    end: Node
    move: Move
    penalty: float = 0.0
    """What it costs beyond its length."""
    path: tuple[Vec3, ...] = ()
    """Points on the way, to be tested against hazards."""
    run_up: tuple[Node, ...] = ()
    """For a jump, where the run-up starts and where it takes off."""


class Links:
    def __init__(self, grid: Grid) -> None:
        self._grid, self._walker = grid, grid.walker
        self.known: dict[tuple[Node, Node], Link | None] = {}
        self._shortcuts: dict[tuple[Node, Node], Link | None] = {}

    def between(self, start: Node, end: Node) -> Steps[Link | None]:
        """For neighbours. The capsule may slide along a wall, as in a narrow door."""
        if (start, end) not in self.known:
            yield from self._grid.settle(end)
            link = None
            if start.is_open and end.is_open:
                link = Link(end, "walk")
            elif end.fits:
                if not (start.is_low or end.is_low):
                    link = yield from self._walk(start, end, "walk", False)
                if link is None and self._may_crouch(start, end):
                    link = yield from self._walk(start, end, "crouch", False)
            self.known[start, end] = link
        return self.known[start, end]

    def shortcut(self, start: Node, end: Node, move: Move) -> Steps[Link | None]:
        """A straight line of any length that keeps clear of walls and ledges."""
        if move != "walk":
            return (yield from self._walk(start, end, move, True))
        if (start, end) not in self._shortcuts:
            self._shortcuts[start, end] = yield from self._walk(start, end, move, True)
        return self._shortcuts[start, end]

    def _may_crouch(self, start: Node, end: Node) -> bool:
        agent, walker = self._walker.agent, self._walker
        if start.is_low or end.is_low:
            return True
        # Only something overhead, such as a thin lintel, can be passed by crouching.
        x, y, z = ((a + b) / 2 for a, b in zip(start.position, end.position, strict=True))
        hit = walker.query.nearest(x, y, z + agent.height - agent.radius, 1.5 * agent.radius)
        return hit is not None and not walker.wall_near((x, y, z), agent.radius)

    def _walk(self, start: Node, end: Node, move: Move, keeps_clear: bool) -> Steps[Link | None]:
        grid, walker = self._grid, self._walker
        capsule = walker.crouched if move == "crouch" else walker.upright
        position, (ex, ey, ez) = start.position, end.position
        support = start.support if start.is_low == (move == "crouch") else None
        if not keeps_clear and not walker.is_clear(position, end.position, capsule.height / 2):
            yield 2
            return None
        path: list[Vec3] = []
        penalty = _CROUCH_COST * math.dist(position, end.position) if move == "crouch" else 0.0
        scraped, radius, longest = False, capsule.radius, capsule.max_substep
        left = math.hypot(ex - position[0], ey - position[1])
        while left > 0.1 * radius:
            x, y, z = position
            ux, uy = (ex - x) / left, (ey - y) / left
            if keeps_clear:
                length = min(left, grid.spacing / 2)
                if (ahead := (yield from self._across_open(x, y, z, ux, uy, length))) is not None:
                    position, support, left = ahead, None, left - length
                    path.append(position)
                    continue
            if support is None:
                yield STAND_WORK
                if (footing := walker.stand(capsule, position)) is None:
                    return None
                position, support = footing
            length = min(left, longest)
            position, support, touched = walker.step(
                capsule, (position, support), ux * length, uy * length
            )
            yield SUBSTEP_WORK * (4 if touched else 2 if keeps_clear else 1)
            before, left = left, math.hypot(ex - position[0], ey - position[1])
            if support is None or support.contact is None or before - left < _MIN_PROGRESS * length:
                return None
            scraped = scraped or touched
            if keeps_clear:
                is_near_end = min(left, math.dist(position, start.position)) < 2 * radius
                is_tested = len(path) % 2 and not is_near_end
                if touched or (is_tested and not self._has_margin(position, ux, uy)):
                    return None
            path.append(position)
        if abs(position[2] - ez) > radius:
            return None
        penalty += _SCRAPE_COST_RADII * radius * scraped
        return Link(end, move, penalty, tuple(path) if keeps_clear else ())

    def _across_open(
        self, x: float, y: float, z: float, ux: float, uy: float, length: float
    ) -> Steps[Vec3 | None]:
        """The point further on, if it is in an open cell."""
        grid = self._grid
        x, y = x + ux * length, y + uy * length
        node = grid.node_in(*grid.cell_of(x, y), z - grid.max_rise, z + grid.max_rise)
        if node is None:
            return None
        if not node.is_settled:
            yield from grid.settle(node)
        yield 1
        return (x, y, node.height_at(x, y)) if node.is_open else None

    def _has_margin(self, position: Vec3, ux: float, uy: float) -> bool:
        walker, (x, y, z) = self._walker, position
        side = 0.7 * LEDGE_MARGIN_RADII * walker.agent.radius
        return (
            walker.wall_near(position, _SHORTCUT_MARGIN_RADII * walker.agent.radius) is None
            and walker.has_ground(x - uy * side, y + ux * side, z)
            and walker.has_ground(x + uy * side, y - ux * side, z)
        )
