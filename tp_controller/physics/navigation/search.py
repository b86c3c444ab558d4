"""One search for a route, which can be spread over many ticks."""

import math

from ...maths.vectors import Vec3
from .frontier import Frontier
from .graph import Graph
from .obstacles import Obstacles
from .route import Route, Waypoint
from .smoothing import smoothed, straight
from .walker import STAND_WORK, Steps

MAX_GOAL_HEIGHTS = 1.5
"""A goal that is further above the ground is in the air, and cannot be reached."""
MAX_NODES = 30_000
"""A search gives up when it has reached this many nodes without getting any nearer."""


class Search:
    def __init__(
        self, graph: Graph, obstacles: Obstacles, start: Vec3, goal: Vec3, max_drop: float
    ) -> None:
        self.route = Route([Waypoint(start)], False)
        """Until the search is done, it only holds the start."""
        self._steps = self._run(graph, obstacles, start, goal, max_drop)

    def advance(self, work: float) -> bool:
        """Does about that many collision queries' worth of work. True when it is done."""
        for done in self._steps:
            work -= done
            if work <= 0:
                return False
        return True

    def _run(
        self, graph: Graph, obstacles: Obstacles, start: Vec3, goal: Vec3, max_drop: float
    ) -> Steps[None]:
        first = graph.node_under(start)
        last = graph.node_under(goal, MAX_GOAL_HEIGHTS * graph.agent.height)
        yield 2 * STAND_WORK + graph.grid.take_work()
        if first is None:
            return
        if last is not None:
            goal = last.position
            is_upright = not (first.is_low or last.is_low)
            if is_upright and (yield from straight(graph, obstacles, first, last, "walk")):
                self.route = Route([Waypoint(first.position), Waypoint(goal)], True)
                return
        frontier = Frontier(graph, obstacles, first, goal, last, max_drop)
        nearest, least, patience = first, math.dist(first.position, goal), MAX_NODES
        while patience and (node := (yield from frontier.advance())) is not None:
            patience -= 1
            if node is last:
                nearest = node
                break
            # A long detour is not worth ending a hair nearer.
            if (distance := math.dist(node.position, goal)) < least - graph.agent.radius / 4:
                nearest, least, patience = node, distance, MAX_NODES
        waypoints = yield from smoothed(graph, obstacles, first, frontier.links_to(nearest))
        self.route = Route(waypoints, nearest is last)
