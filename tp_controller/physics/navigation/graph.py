"""All that has been learnt of where one kind of character can go."""

import math

from ...maths.vectors import Vec3
from ..collision import World
from ..collision.query import DOWN
from .agent import Agent
from .grid import AROUND, Grid, Node
from .leaps import Leaps
from .links import Links
from .walker import Walker


class Graph:
    def __init__(self, world: World, agent: Agent) -> None:
        self.agent, self.walker = agent, Walker(world, agent)
        self.grid = Grid(self.walker)
        self.links = Links(self.grid)
        self.leaps = Leaps(self.grid, self.links)

    def node_under(self, point: Vec3, depth: float = math.inf) -> Node | None:
        """Where the capsule stands on the ground below a point, which may be a little sunk."""
        x, y, z = point
        offset = 1e-3 * self.agent.radius  # keeps the ray out of seams
        for lift in (self.agent.radius, self.agent.height / 2):
            hit = self.walker.query.ray((x + offset, y + offset / 3, z + lift), DOWN, depth + lift)
            # A capsule can hang on an edge with nothing under its axis.
            is_level = hit is not None and z - hit[3] < self.agent.radius
            for height in (*(() if is_level else (z,)), *(hit[3:4] if hit else ())):
                if (node := self.grid.node_at((x, y, height))).fits:
                    return node
        return None

    def node_to_leave(self, feet: Vec3) -> Node | None:
        """One who hangs on the very rim of a ledge begins on the ground beside it."""
        node, reach = self.node_under(feet), 1.2 * self.agent.radius
        if node is not None and feet[2] - node.position[2] < self.agent.radius:
            return node
        x, y, z = feet
        for di, dj in AROUND:
            length = math.hypot(di, dj)
            beside = (x + reach * di / length, y + reach * dj / length, z)
            if self.walker.has_ground(*beside) and (rim := self.node_under(beside, reach)):
                return rim
        return node
