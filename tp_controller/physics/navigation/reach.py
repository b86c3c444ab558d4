"""Sorts the ground around a start by whether, and how, a character gets there and back."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from ...maths.vectors import Vec3
from ..collision.query import DOWN
from .backwards import walk_back
from .graph import Graph
from .grid import AROUND, Node
from .links import Link
from .obstacles import Obstacles
from .work import Steps

Access = Literal["walk", "jump_or_crouch", "no_return", "none"]

_SURROUNDINGS_HEIGHTS = 5.0  # what cannot be reached is looked for this far beyond what can


@dataclass
class Reach:
    spacing: float
    tiles: dict[Access, list[tuple[Vec3, Vec3]]] = field(default_factory=dict)
    """Squares of ground, each as its middle and its normal."""
    is_cut_short: bool = False
    """The character can go further than the distance that was asked for."""


def survey(graph: Graph, obstacles: Obstacles, start: Vec3, distance: float) -> Steps[Reach]:
    reach = Reach(graph.grid.spacing)
    if (first := graph.node_under(start)) is None:
        return reach
    flood = _Flood(graph, obstacles, first, distance)
    yield from flood.spread(False)
    walked = set(flood.reached)
    yield from flood.spread(True)
    returning = yield from flood.returning()
    for node in flood.reached:
        way_there: Access = "walk" if node in walked else "jump_or_crouch"
        if node is not first:
            access = way_there if node in returning else "no_return"
            reach.tiles.setdefault(access, []).append((node.ground, node.normal))
    reach.tiles["none"] = yield from flood.unreached()
    reach.is_cut_short = flood.is_cut_short
    return reach


class _Flood:
    def __init__(self, graph: Graph, obstacles: Obstacles, first: Node, distance: float) -> None:
        self._graph, self._obstacles = graph, obstacles
        self._first, self._distance = first, distance
        self.reached = {first: None}
        self.is_cut_short = False

    def _is_in_range(self, point: Vec3) -> bool:
        return math.dist(point[:2], self._first.ground[:2]) <= self._distance

    def _is_safe(self, link: Link) -> bool:
        points = (link.end.position, *link.path) if self._obstacles else ()
        return not any(map(self._obstacles.block, points))

    def spread(self, uses_buttons: bool) -> Steps[None]:
        """Leaps are dear to try, so they wait until walking has got everywhere that it can."""
        graph, reached = self._graph, self.reached
        walks, leaps = deque(reached), deque[Node]()
        while walks or leaps:
            is_leap = not walks
            node = (leaps if is_leap else walks).popleft()
            if is_leap:
                landings = yield from graph.leaps.landings(node)
                ends = [each for each in landings if uses_buttons or not each[1]]
            else:
                ends = [(each, False) for each, _ in node.neighbours]
                leaps += () if node.is_open else (node,)
            yield 1
            for end, is_jump in ends:
                if end in reached:
                    continue
                if not self._is_in_range(end.ground):
                    self.is_cut_short = True
                    continue
                link = yield from (
                    graph.leaps.to(node, end, is_jump)
                    if is_leap
                    else graph.links.between(node, end)
                )
                is_allowed = link and (uses_buttons or link.move != "crouch")
                if link and is_allowed and link.end not in reached and self._is_safe(link):
                    reached[link.end] = None
                    walks.append(link.end)

    def returning(self) -> Steps[dict[Node, None]]:
        """The nodes from which the start can be reached, found backwards from it."""
        graph, is_reached = self._graph, self.reached.__contains__
        found: dict[Node, None] = {}
        yield from walk_back(graph, self._first, found, is_reached)
        count = 0
        while count < len(found):
            count = len(found)
            for node in self.reached:
                if node in found or node.is_open:
                    continue
                for end, is_jump in (yield from graph.leaps.landings(node)):
                    link = (yield from graph.leaps.to(node, end, is_jump)) if end in found else None
                    if link and link.end in found and self._is_safe(link):
                        yield from walk_back(graph, node, found, is_reached)
                        break
        return found

    def unreached(self) -> Steps[list[tuple[Vec3, Vec3]]]:
        graph, tiles = self._graph, []
        beyond = _SURROUNDINGS_HEIGHTS * graph.agent.height
        xs, ys, zs = zip(*(each.ground for each in self.reached), strict=True)
        i0, j0 = graph.grid.cell_of(min(xs) - beyond, min(ys) - beyond)
        i1, j1 = graph.grid.cell_of(max(xs) + beyond, max(ys) + beyond)
        low, high = min(zs) - beyond, max(zs) + beyond
        cells = {each.cell for each in self.reached}
        for i in range(i0, i1 + 1):
            for j in range(j0, j1 + 1):
                yield 2
                for node in self._floors_in(i, j, low, high):
                    if node in self.reached:
                        continue
                    # The strip along a wall, where no capsule fits, is not worth a colour.
                    if any((i + di, j + dj) in cells for di, dj in AROUND):
                        yield from graph.grid.settle(node)
                    if node.fits or not node.is_settled:
                        tiles.append((node.ground, node.normal))
        return tiles

    def _floors_in(self, i: int, j: int, low: float, high: float) -> Iterator[Node]:
        """A cell's surfaces that are flat enough to stand on, and have room above."""
        graph, ceiling, faces_up = self._graph, math.inf, False
        (x, y), tolerance = graph.grid.middle_of(i, j), graph.agent.radius / 100
        while self._is_in_range((x, y, high)) and high > low:
            if (hit := graph.walker.query.ray((x, y, high), DOWN, high - low)) is None:
                return
            z, is_flat = hit[3], abs(hit[4][2]) >= graph.walker.upright.min_normal_z
            # A face that looks down, below one that looks up, is the underside of a solid.
            is_underside, faces_up = faces_up and hit[4][2] < 0, hit[4][2] > 0
            if is_flat and not is_underside and ceiling - z > graph.agent.crouch_height:
                node = graph.grid.node_in(i, j, z - tolerance, z + tolerance)
                yield from (node,) if node else ()
            ceiling, high = z, z - tolerance
