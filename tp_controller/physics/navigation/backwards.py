"""Searches against the direction of travel, for the places from which a node can be reached."""

from collections import deque
from collections.abc import Callable

from .graph import Graph
from .grid import SIDES, Node
from .leaps import MAX_DROP_HEIGHTS, MAX_JUMP_CELLS
from .obstacles import Obstacles
from .work import Steps

_MAX_ISLAND_NODES = 1500


def walk_back(
    graph: Graph, end: Node, found: dict[Node, None], admits: Callable[[Node], bool]
) -> Steps[None]:
    """Adds `end` to `found`, with the admitted nodes from which it can be walked to."""
    found[end], queue = None, deque([end])
    while queue:
        node = queue.popleft()
        yield 2
        for other, _ in node.neighbours:
            if other not in found and admits(other):
                yield from graph.grid.settle(other)
                if other.fits and (yield from graph.links.between(other, node)):
                    found[other] = None
                    queue.append(other)


def is_cut_off(graph: Graph, obstacles: Obstacles, goal: Node, start: Node) -> Steps[bool]:
    """Whether the goal is on a small island that nothing leads to. False if that is not sure."""
    island: dict[Node, None] = {}
    beside_start = [each for each, _ in start.neighbours]

    def admits(node: Node) -> bool:
        return len(island) < _MAX_ISLAND_NODES and not obstacles.block(node.position)

    if obstacles.block(goal.position, True):
        return True
    yield from walk_back(graph, goal, island, admits)
    if len(island) >= _MAX_ISLAND_NODES or any(each in island for each in beside_start):
        return False
    for node in island:
        if (yield from _may_be_leapt_to(graph, node, island)):
            return False
    return True


def _may_be_leapt_to(graph: Graph, node: Node, island: dict[Node, None]) -> Steps[bool]:
    """From off the island. A leap lands on the second cell from an edge."""
    agent, grid, ((i, j), z) = graph.agent, graph.grid, (node.cell, node.ground[2])
    is_inland = node.is_open and all(each.is_open for each, _ in node.neighbours)
    for di, dj in () if is_inland else SIDES:
        for k in range(2, MAX_JUMP_CELLS + 1):
            high = z + MAX_DROP_HEIGHTS * agent.height
            while other := grid.node_in(i + di * k, j + dj * k, z - agent.apex, high):
                high = other.ground[2] - agent.radius / 2
                if other in island:
                    continue
                yield from grid.settle(other)
                is_edge = other.fits and not other.is_open
                for end, is_jump in (yield from graph.leaps.landings(other)) if is_edge else ():
                    if end is node and (yield from graph.leaps.to(other, end, is_jump)):
                        return True
            yield 1 + grid.take_work()
    return False
