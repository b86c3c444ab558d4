"""Finds somewhere to stroll to."""

import math
from collections.abc import Callable
from random import Random

from ...maths.vectors import Vec3
from .frontier import Frontier
from .graph import Graph
from .obstacles import Obstacles
from .route import ANY_LEAP, LeapLimits
from .search import route_between
from .smoothing import straight
from .walker import STAND_WORK
from .work import Steps

_TRIES = 24
_REACH_HEIGHTS = 4.0
_MAX_NODES, _NODES_AFTER_FIRST = 300, 60


def random_point(
    graph: Graph,
    obstacles: Obstacles,
    random: Random,
    near: Vec3,
    inside: Callable[[Vec3], bool],
    towards: Vec3,
) -> Steps[Vec3 | None]:
    """A point that satisfies `inside`, and can be walked to from `near` within some strides.

    From further away, it is one that is as near to `towards` as can be reached.
    """
    if (start := graph.node_to_leave(near)) is None:
        return None
    for tries in range(_TRIES):
        reach = _REACH_HEIGHTS * graph.agent.height * math.sqrt(random.uniform(0.05, 1.0))
        reach *= 1.0 - tries / _TRIES  # so that a small area is hit too
        angle = random.uniform(0.0, math.tau)
        x, y, z = start.position
        if inside(point := (x + reach * math.cos(angle), y + reach * math.sin(angle), z)):
            end = graph.node_under(point, graph.agent.height)
            yield STAND_WORK + graph.grid.take_work()
            is_fit = end is not None and not end.is_low and inside(end.position)
            if end and is_fit and (yield from straight(graph, obstacles, start, end, "walk")):
                return end.position
    if not inside(start.position):
        route = yield from route_between(graph, obstacles, near, towards, ANY_LEAP)
        start = graph.node_under(route.waypoints[-1].position) or start
        if inside(start.position):
            return start.position
    frontier = Frontier(graph, obstacles, start, limits=LeapLimits(False, 0.0))
    found: list[Vec3] = []
    left = _MAX_NODES
    while left and (node := (yield from frontier.advance())) is not None:
        left -= 1
        if not node.is_low and inside(node.position):
            found.append(node.position)
            left = min(left, _NODES_AFTER_FIRST)
    return random.choice(found) if found else None
