"""Answers where a character can go, and shares what it learns between like characters."""

import math
from collections.abc import Callable, Sequence
from random import Random

from ...maths.vectors import Vec3
from ...settings.tuning import Tuning
from ..collision import World
from .agent import Agent
from .frontier import Frontier
from .graph import Graph
from .obstacles import Hazard, Obstacles
from .reach import Reach, survey
from .route import ANY_LEAP, LeapLimits, Route
from .search import MAX_NODES, Search
from .smoothing import straight
from .walker import Steps, finished

WORK_PER_TICK = 340
"""For all searches together, and more in proportion for a crowd of over twenty."""
_MAX_ENTRIES = 300_000  # beyond this the graph is forgotten, which bounds its memory
_RANDOM_TRIES = 24
_RANDOM_REACH_HEIGHTS = 4.0
_RANDOM_NODES = 60


class Navigator:
    def __init__(self, world: World, tuning: Tuning, hazards: Sequence[Hazard] = ()) -> None:
        self.agent = Agent.of(tuning)
        self._world, self._hazards = world, hazards
        self._graph = Graph(world, self.agent)

    def search(
        self,
        start: Vec3,
        goal: Vec3,
        avoid: Sequence[Hazard] = (),
        limits: LeapLimits = ANY_LEAP,
    ) -> Search:
        if len(self._graph.grid) + len(self._graph.links) > _MAX_ENTRIES:
            self._graph = Graph(self._world, self.agent)
        obstacles = Obstacles(self._world, self.agent, [*self._hazards, *avoid])
        return Search(self._graph, obstacles, start, goal, limits)

    def find(self, start: Vec3, goal: Vec3) -> Route:
        search = self.search(start, goal)
        search.advance(math.inf)
        return search.route

    def is_hazardous(self, feet: Vec3, has_margin: bool = True) -> bool:
        return Obstacles(self._world, self.agent, self._hazards, False).block(feet, not has_margin)

    def survey(self, start: Vec3, distance: float) -> Steps[Reach]:
        """What can be reached within a distance of the start."""
        obstacles = Obstacles(self._world, self.agent, self._hazards)
        return survey(self._graph, obstacles, start, distance)

    def random_point(self, rng: Random, near: Vec3, inside: Callable[[Vec3], bool]) -> Vec3 | None:
        """A point that satisfies `inside` and can be walked to from `near`, within some strides.

        From outside, it is one of the first such points that a search comes to.
        """
        graph = self._graph
        if (start := graph.node_under(near)) is None:
            return None
        obstacles = Obstacles(self._world, self.agent, self._hazards)
        for tries in range(_RANDOM_TRIES):
            reach = _RANDOM_REACH_HEIGHTS * self.agent.height * math.sqrt(rng.uniform(0.05, 1.0))
            reach *= 1.0 - tries / _RANDOM_TRIES  # so that a small area is hit too
            angle = rng.uniform(0.0, math.tau)
            x, y, z = start.position
            point = (x + reach * math.cos(angle), y + reach * math.sin(angle), z)
            end = graph.node_under(point, self.agent.height) if inside(point) else None
            is_fit = end is not None and not end.is_low and inside(end.position)
            if end and is_fit and finished(straight(graph, obstacles, start, end, "walk")):
                return end.position
        frontier = Frontier(graph, obstacles, start, limits=LeapLimits(False, 0.0))
        found: list[Vec3] = []
        left = MAX_NODES
        while left and (node := finished(frontier.advance())) is not None:
            left -= 1
            if not node.is_low and inside(node.position):
                found.append(node.position)
                left = min(left, _RANDOM_NODES)
        return rng.choice(found) if found else None


class Navigators:
    """A play's navigators, and the work that its searches may do in a tick."""

    def __init__(self, world: World, hazards: Sequence[Hazard] = (), characters: int = 1) -> None:
        self._world, self.hazards = world, hazards
        self._navigators: dict[Agent, Navigator] = {}
        self._work = self._left = self._share = WORK_PER_TICK * max(characters / 20, 1.0)
        self._searches = 0

    def of(self, tuning: Tuning) -> Navigator:
        agent = Agent.of(tuning)
        if agent not in self._navigators:
            self._navigators[agent] = Navigator(self._world, tuning, self.hazards)
        return self._navigators[agent]

    def tick(self) -> None:
        self._share = self._work / max(self._searches, 1)
        self._left, self._searches = self._work, 0

    def advance(self, search: Search) -> bool:
        """Gives a search its share of this tick's work. True when it is done."""
        self._searches += 1
        if self._left < self._share / 2:
            return False
        self._left -= self._share
        return search.advance(self._share)
