"""Moves a route's corners outwards where there is room, since nobody walks along a wall's face."""

from itertools import pairwise

from ...maths.vectors import direction_of, flat
from .graph import Graph
from .grid import Node
from .obstacles import Obstacles
from .route import Route, Waypoint
from .smoothing import straight
from .walker import STAND_WORK
from .work import Steps

MAX_ADDED_SHARE = 0.04
"""Of the route's length."""
_MIN_BEND = 0.05


def widened(graph: Graph, obstacles: Obstacles, route: Route, room: float) -> Steps[Route]:
    """Each corner between two walks moves by up to `room`, if both walks still hold."""
    points = list(route.waypoints)
    ways = [direction_of(flat(b.position) - flat(a.position)) for a, b in pairwise(points)]
    corners = {
        index: before - after
        for index, (before, after) in enumerate(pairwise(ways), 1)
        if abs(before - after) > _MIN_BEND
        # The two stretches before a jump are its run-up.
        if all(each.move == "walk" for each in points[index : index + 3])
    }
    if not corners or not room:
        return route
    room = min(room, MAX_ADDED_SHARE * route.length / sum(map(abs, corners.values())))
    for index, outwards in corners.items():
        before, after = (graph.node_under(points[index + e].position) for e in (-1, 1))
        for share in (1.0, 0.5):
            node = _moved(graph, points[index], direction_of(outwards) * room * share)
            yield 3 * STAND_WORK + graph.grid.take_work()
            if (
                before
                and node
                and after
                and (yield from _holds(graph, obstacles, before, node, after))
            ):
                points[index] = Waypoint(node.position)
                break
    return Route(points, route.is_complete)


def _moved(graph: Graph, corner: Waypoint, offset: complex) -> Node | None:
    """None unless there is as much room again beyond it, so that it never passes the middle."""
    walker, (x, y, z) = graph.walker, corner.position
    beyond = offset * 2 + direction_of(offset) * graph.agent.radius
    far = (x + beyond.real, y + beyond.imag, z)
    if not (walker.has_ground(*far) and walker.is_clear((x, y, z), far, graph.agent.height / 2)):
        return None
    node = graph.node_under((x + offset.real, y + offset.imag, z), graph.agent.step_height)
    return None if node is None or node.is_low else node


def _holds(graph: Graph, obstacles: Obstacles, *nodes: Node) -> Steps[bool]:
    for start, end in pairwise(nodes):
        if not (yield from straight(graph, obstacles, start, end, "walk")):
            return False
    return not obstacles.block(nodes[1].position)
