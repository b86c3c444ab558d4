"""A* over the graph. A link is tried with the capsule only when it is the best one left."""

import heapq
import math
from itertools import count

from ...maths.vectors import Vec3
from .graph import Graph
from .grid import Node
from .leaps import LEAP_COST_HEIGHTS
from .links import Link
from .obstacles import Obstacles
from .route import ANY_LEAP, LeapLimits
from .work import Steps

_GREED = 1.4  # an overestimate of the way left saves most of the work on open ground
_WALK, _LOOK_FOR_LEAPS, _DROP, _JUMP = range(4)

# The estimate of the whole way, a tie-breaker, the cost so far, from, to, and how.
_Entry = tuple[float, int, float, Node, Node, int | Link]


class Frontier:
    """With no `towards` it spreads evenly."""

    def __init__(
        self,
        graph: Graph,
        obstacles: Obstacles,
        start: Node,
        towards: Vec3 | None = None,
        goal: Node | None = None,
        limits: LeapLimits = ANY_LEAP,
    ) -> None:
        self._graph, self._obstacles, self._limits = graph, obstacles, limits
        self._towards, self._goal = towards, goal
        self._before_goal = dict(goal.neighbours) if goal else {}
        self._heap: list[_Entry] = []
        self._order = count()
        self._cheapest: dict[Node, float] = {}
        self._has_obstacles = bool(obstacles)
        self._is_blocked = {start: obstacles.block(start.position)}
        self.reached: dict[Node, tuple[Node, Link] | None] = {start: None}
        """Each node with the one before it."""
        self._expand(start, 0.0)

    def advance(self) -> Steps[Node | None]:
        """Reaches one more node. None if there is none."""
        heap, reached, graph = self._heap, self.reached, self._graph
        while heap:
            _, _, cost, start, end, how = heapq.heappop(heap)
            if how == _LOOK_FOR_LEAPS:
                for landing, is_jump in (yield from graph.leaps.landings(start)):
                    drop = (start.position[2] - landing.ground[2]) / graph.agent.height
                    if self._limits.jumps if is_jump else drop < self._limits.max_drop_heights:
                        length = math.dist(start.ground, landing.ground)
                        self._push(cost + length, start, landing, _JUMP if is_jump else _DROP)
                continue
            if end in reached:
                continue
            if isinstance(how, Link):
                link: Link | None = how
            else:
                if how != _WALK:
                    link = yield from graph.leaps.to(start, end, how == _JUMP)
                    cost -= LEAP_COST_HEIGHTS * graph.agent.height
                elif (link := graph.links.known.get((start, end))) is None:
                    link = yield from graph.links.between(start, end)
                if link and self._has_obstacles and not (yield from self._is_free(start, link)):
                    continue
                if link and link.penalty:
                    further = math.dist(end.ground, link.end.ground)
                    self._push(cost + link.penalty + further, start, link.end, link)
                    continue
            if link is not None:
                reached[end] = (start, link)
                self._expand(end, cost)
                yield 2
                return end
        return None

    def _is_free(self, start: Node, link: Link) -> Steps[bool]:
        obstacles, known, end = self._obstacles, self._is_blocked, link.end
        if end not in known:
            known[end] = obstacles.block(end.position, end is self._goal)
        yield obstacles.work * (1 + len(link.path))
        if link.path:
            return not known[end] and not any(map(obstacles.block, link.path))
        # Whoever starts too near to a hazard may leave it, but not go deeper in.
        return not known[end] or (known[start] and self._is_leaving(start, end))

    def _is_leaving(self, start: Node, end: Node) -> bool:
        block = self._obstacles.block
        return block(start.position, True) or not block(end.position, True)

    def _push(self, cost: float, start: Node, end: Node, how: int | Link) -> None:
        left = _GREED * math.dist(end.ground, self._towards) if self._towards else 0.0
        heapq.heappush(self._heap, (cost + left, next(self._order), cost, start, end, how))

    def _expand(self, node: Node, cost: float) -> None:
        reached, cheapest, is_open = self.reached, self._cheapest, node.is_open
        for other, length in node.neighbours:
            if other not in reached and cost + length < cheapest.get(other, math.inf):
                if is_open and other.is_open:  # this link is sure to hold
                    cheapest[other] = cost + length - 1e-9 * length
                self._push(cost + length, node, other, _WALK)
        if self._goal is not None and node in self._before_goal:
            self._push(cost + self._before_goal[node], node, self._goal, _WALK)
        if not is_open and any(self._limits):
            penalty = LEAP_COST_HEIGHTS * self._graph.agent.height
            self._push(cost + penalty, node, node, _LOOK_FOR_LEAPS)

    def links_to(self, node: Node) -> list[Link]:
        links = []
        while before := self.reached[node]:
            node, link = before
            links.append(link)
        return links[::-1]
