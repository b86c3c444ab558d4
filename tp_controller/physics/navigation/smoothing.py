"""Pulls a chain of grid links into a few straight lines."""

import math
from collections.abc import Iterator
from itertools import groupby

from ...maths.vectors import Vec3, direction_of
from .graph import Graph
from .grid import Node
from .links import Link
from .obstacles import Obstacles
from .route import Move, Waypoint
from .work import Steps

_MAX_CELLS = 64  # in one line, which bounds what a failed try costs


def smoothed(
    graph: Graph, obstacles: Obstacles, start: Node, links: list[Link]
) -> Steps[list[Waypoint] | None]:
    """None if one of the links did not hold, and has been taken out of the graph."""
    waypoints, at = [Waypoint(start.position)], start
    for move, group in groupby(_with_run_ups(links), lambda link: link.move):
        if move in ("jump", "drop"):
            for link in group:
                waypoints += [Waypoint(each.position) for each in link.run_up[1:]]
                waypoints.append(Waypoint(link.end.position, move))
                at = link.end
            continue
        nodes, index = [at, *(link.end for link in group)], 0
        while index < len(nodes) - 1:
            last, index = index, (yield from _furthest(graph, obstacles, nodes, index, move))
            if not (yield from graph.links.confirm(nodes[last], nodes[index], move)):
                return None
            waypoints.append(Waypoint(nodes[index].position, move))
        at = nodes[-1]
    return waypoints


def _with_run_ups(links: list[Link]) -> Iterator[Link]:
    """The walk to the start of a run-up is smoothed too, or it would visit the edge first."""
    for link in links:
        if link.run_up:
            yield Link(link.run_up[0], "walk")
        yield link


def straight(graph: Graph, obstacles: Obstacles, start: Node, end: Node, move: Move) -> Steps[bool]:
    link = yield from graph.links.shortcut(start, end, move)
    for point in link.path if link and obstacles else ():
        yield obstacles.work
        if obstacles.block(point, math.dist(point, end.position) < 2 * graph.agent.radius):
            return False
    return link is not None and (yield from graph.links.confirm(start, end, move))


def _furthest(
    graph: Graph, obstacles: Obstacles, nodes: list[Node], first: int, move: Move
) -> Steps[int]:
    """Rays propose how far one line can go, and the capsule confirms it."""
    seen, hidden = first + 1, min(len(nodes), first + _MAX_CELLS)
    trial = hidden - 1
    while hidden - seen > 1:
        yield 6
        if _is_in_sight(graph, nodes[first].position, nodes[trial].position):
            seen = trial
        else:
            hidden = trial
        trial = (seen + hidden) // 2
    back = 1
    while seen > first + 1:
        if (yield from straight(graph, obstacles, nodes[first], nodes[seen], move)):
            break
        seen, back = max(seen - back, (first + seen + 1) // 2), back * 3
    return seen


def _is_in_sight(graph: Graph, a: Vec3, b: Vec3) -> bool:
    side = direction_of(complex(b[0] - a[0], b[1] - a[1])) * 1.3j * graph.agent.radius
    return all(
        graph.walker.is_clear(
            (a[0] + each.real, a[1] + each.imag, a[2]),
            (b[0] + each.real, b[1] + each.imag, b[2]),
            0.6 * graph.agent.crouch_height,
        )
        for each in (side, -side)
    )
