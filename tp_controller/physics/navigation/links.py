"""Whether the capsule gets from one node to another on foot."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from ...maths.vectors import Vec3, direction_of
from ..mover.capsule import Capsule, Contact
from ..mover.motions import Support
from .grid import Grid, Node
from .route import Move
from .walker import LEDGE_MARGIN_RADII, STAND_WORK, SUBSTEP_WORK
from .work import Steps

_CROUCH_COST = 1.5  # more for each unit of length
_SCRAPE_COST_RADII = 2.0
_NUDGE_COST = 2.0  # for each unit that a wall or a ledge moved a node, so room is preferred
# Ordinary stairs stay within these two.
_ROUGH_RISE_RADII = 0.65
_ROUGH_NORMAL_Z = 0.35
_ROUGH_LEAD_SUBSTEPS = 4
_ASIDE_RADII = 0.3
_WALKING_SUBSTEP_RADII = 0.12
_MIN_PROGRESS = 0.25  # of a substep, while sliding along a wall
_SHORTCUT_MARGIN_RADII = 1.25  # less than the nodes', or no line could leave them along a wall


class Link(NamedTuple):
    end: Node
    move: Move
    penalty: float = 0.0
    """What it costs beyond its length."""
    path: tuple[Vec3, ...] = ()
    """Points on the way, to be tested against hazards."""
    run_up: tuple[Node, ...] = ()
    """For a jump, where the run-up starts and where it takes off."""


@dataclass(slots=True)
class _Trace:
    path: list[Vec3] = field(default_factory=list)
    has_scraped: bool = False
    rough: list[int] = field(default_factory=list)
    """The substeps that met a wall, a high step or the side of an edge."""


class Links:
    def __init__(self, grid: Grid) -> None:
        self._grid, self._walker = grid, grid.walker
        self.known: dict[tuple[Node, Node], Link | None] = {}
        self._shortcuts: dict[tuple[Node, Node, Move], Link | None] = {}
        self._unconfirmed: dict[tuple[Node, Node, Move], tuple[Vec3, Vec3]] = {}

    def __len__(self) -> int:
        return len(self.known) + len(self._shortcuts)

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
        if (key := (start, end, move)) not in self._shortcuts:
            self._shortcuts[key] = yield from self._walk(start, end, move, True)
        return self._shortcuts[key]

    def confirm(self, start: Node, end: Node, move: Move) -> Steps[bool]:
        """Walks the rough part of a link again, as play would: in short steps and off the line.

        That is too dear for every link, so it is done for those of a route. One that fails is gone.
        """
        if (stretch := self._unconfirmed.get((start, end, move))) is None:
            return True
        capsule, (a, b) = self._capsule_for(move), stretch
        side = direction_of(complex(b[0] - a[0], b[1] - a[1])) * capsule.radius * _ASIDE_RADII
        substep, holds = _WALKING_SUBSTEP_RADII * capsule.radius, True
        for shift in (0j, side * (1j - 0.5), side * (-1j - 0.5)):
            beside = (a[0] + shift.real, a[1] + shift.imag, a[2])
            if not (yield from self._trace(capsule, beside, None, b, substep, False, True)):
                self.known[start, end] = self._shortcuts[start, end, move] = None
                holds = False
                break
        self._unconfirmed.pop((start, end, move), None)
        return holds

    def _capsule_for(self, move: Move) -> Capsule:
        return self._walker.crouched if move == "crouch" else self._walker.upright

    def _may_crouch(self, start: Node, end: Node) -> bool:
        agent, walker = self._walker.agent, self._walker
        if start.is_low or end.is_low:
            return True
        # Only something overhead, such as a thin lintel, can be passed by crouching.
        x, y, z = ((a + b) / 2 for a, b in zip(start.position, end.position, strict=True))
        hit = walker.query.nearest(x, y, z + agent.height - agent.radius, 1.5 * agent.radius)
        return hit is not None and not walker.wall_near((x, y, z), agent.radius)

    def _walk(self, start: Node, end: Node, move: Move, keeps_clear: bool) -> Steps[Link | None]:
        walker, capsule = self._walker, self._capsule_for(move)
        a, b = start.position, end.position
        if not keeps_clear and not walker.is_clear(a, b, capsule.height / 2):
            yield 2
            return None
        support = start.support if start.is_low == (move == "crouch") else None
        trace = yield from self._trace(capsule, a, support, b, capsule.max_substep, keeps_clear)
        if trace is None:
            return None
        penalty = _CROUCH_COST * math.dist(a, b) if move == "crouch" else 0.0
        penalty += _SCRAPE_COST_RADII * capsule.radius * trace.has_scraped
        penalty += _NUDGE_COST * math.dist(b[:2], end.ground[:2])
        if trace.rough:
            path, lead = [a, *trace.path, b], _ROUGH_LEAD_SUBSTEPS
            first, last = max(trace.rough[0] - lead, 0), min(trace.rough[-1] + lead, len(path) - 1)
            self._unconfirmed[start, end, move] = (path[first], path[last])
        return Link(end, move, penalty, tuple(trace.path) if keeps_clear else ())

    def _trace(
        self,
        capsule: Capsule,
        start: Vec3,
        support: Support | None,
        end: Vec3,
        substep: float,
        keeps_clear: bool,
        skips_open: bool = False,
    ) -> Steps[_Trace | None]:
        """Steers straight at `end`. None if that stalls, or leaves the ground."""
        walker, radius, trace = self._walker, capsule.radius, _Trace()
        position, (ex, ey, ez) = start, end
        left = math.hypot(ex - start[0], ey - start[1])
        while left > 0.1 * radius:
            x, y, z = position
            ux, uy = (ex - x) / left, (ey - y) / left
            if keeps_clear or skips_open:
                length = min(left, self._grid.spacing / 2)
                if (ahead := (yield from self._across_open(x, y, z, ux, uy, length))) is not None:
                    position, support, left = ahead, None, left - length
                    trace.path.append(position)
                    continue
            if support is None:
                yield STAND_WORK
                if (footing := walker.stand(capsule, position)) is None:
                    return None
                position, support = footing
            length, height = min(left, substep), position[2]
            position, support, touched = walker.step(
                capsule, (position, support), ux * length, uy * length
            )
            is_abrupt = abs(position[2] - height) > _ROUGH_RISE_RADII * radius
            yield SUBSTEP_WORK * (4 if touched or is_abrupt else 2 if keeps_clear else 1)
            before, left = left, math.hypot(ex - position[0], ey - position[1])
            if support is None or support.contact is None or before - left < _MIN_PROGRESS * length:
                return None
            trace.has_scraped |= touched
            if touched or is_abrupt or _is_precarious(capsule, support.contact):
                trace.rough.append(len(trace.path) + 1)
            if keeps_clear:
                is_near_end = min(left, math.dist(position, start)) < 2 * radius
                is_tested = len(trace.path) % 2 and not is_near_end
                if touched or (is_tested and not self._has_margin(position, ux, uy)):
                    return None
            trace.path.append(position)
        return trace if abs(position[2] - ez) <= radius else None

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


def _is_precarious(capsule: Capsule, ground: Contact) -> bool:
    """It hangs on the side of an edge, or on something tilted that is no stair."""
    is_tilted = 0.05 < ground.face[2] < 0.98
    return ground.nz < (capsule.min_normal_z if is_tilted else _ROUGH_NORMAL_Z)
