"""One search for a route, which can be spread over many ticks."""

import math

from ...maths.vectors import Vec3
from .backwards import is_cut_off
from .frontier import Frontier
from .graph import Graph
from .grid import Node
from .obstacles import Obstacles
from .route import LeapLimits, Route, Waypoint
from .smoothing import smoothed, straight
from .walker import STAND_WORK
from .widening import widened
from .work import Steps

MAX_GOAL_HEIGHTS = 1.5
"""A goal that is further above the ground is in the air, and cannot be reached."""
MAX_NODES = 30_000
"""A search gives up when it has reached this many nodes without getting any nearer."""
_NODES_BEFORE_DOUBT = 2000
"""After this many it looks from the goal's side, to see whether anything leads there."""


def route_between(
    graph: Graph,
    obstacles: Obstacles,
    start: Vec3,
    goal: Vec3,
    limits: LeapLimits,
    room: float = 0.0,
) -> Steps[Route]:
    first = graph.node_to_leave(start)
    last = graph.node_under(goal, MAX_GOAL_HEIGHTS * graph.agent.height)
    yield 2 * STAND_WORK + graph.grid.take_work()
    if first is None:
        return Route([Waypoint(start)], False)
    if last is not None:
        goal = last.position
        is_upright = not (first.is_low or last.is_low)
        if is_upright and (yield from straight(graph, obstacles, first, last, "walk")):
            return Route([Waypoint(first.position), Waypoint(goal)], True)
    waypoints = None
    while waypoints is None:
        frontier = Frontier(graph, obstacles, first, goal, last, limits)
        nearest = yield from _nearest(graph, obstacles, frontier, first, goal, last)
        waypoints = yield from smoothed(graph, obstacles, first, frontier.links_to(nearest))
    return (yield from widened(graph, obstacles, Route(waypoints, nearest is last), room))


def _nearest(
    graph: Graph,
    obstacles: Obstacles,
    frontier: Frontier,
    first: Node,
    goal: Vec3,
    last: Node | None,
) -> Steps[Node]:
    """`last` if the frontier gets there, or else the node that is nearest to the goal."""
    nearest, least, futile = first, math.dist(first.position, goal), 0
    is_hopeless = True if last is None else None
    while futile < MAX_NODES and (node := (yield from frontier.advance())) is not None:
        futile += 1
        if node is last:
            return node
        # A long detour is not worth ending a hair nearer.
        if (distance := math.dist(node.position, goal)) < least - graph.agent.radius / 20:
            nearest, least, futile = node, distance, 0
        if futile >= _NODES_BEFORE_DOUBT:
            if last is not None and is_hopeless is None:
                is_hopeless = yield from is_cut_off(graph, obstacles, last, first)
            if is_hopeless:
                break
    return nearest
