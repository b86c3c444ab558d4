"""Answers where a character can go, and shares what it learns between like characters."""

from collections.abc import Callable, Sequence
from random import Random

from ...maths.vectors import Vec3
from ...settings.tuning import Tuning
from ..collision import World
from .agent import Agent
from .graph import Graph
from .obstacles import Hazard, Obstacles
from .reach import Reach, survey
from .route import ANY_LEAP, LeapLimits, Route
from .search import route_between
from .wandering import random_point
from .work import Search, T

WORK_PER_TICK = 450
"""For all searches together, and more in proportion for a crowd of over twenty."""
_MAX_ENTRIES = 300_000  # beyond this the graph is forgotten, which bounds its memory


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
        room: float = 0.0,
    ) -> Search[Route]:
        """`room` is how much wider than it must the route takes its corners, where it can."""
        return Search(route_between(*self._map(avoid), start, goal, limits, room))

    def find(self, start: Vec3, goal: Vec3) -> Route:
        return self.search(start, goal).finish()

    def is_hazardous(self, feet: Vec3, has_margin: bool = True) -> bool:
        return Obstacles(self._world, self.agent, self._hazards, False).block(feet, not has_margin)

    def survey(self, start: Vec3, distance: float) -> Search[Reach]:
        """What can be reached within a distance of the start."""
        return Search(survey(*self._map(), start, distance))

    def random_point(
        self, random: Random, near: Vec3, inside: Callable[[Vec3], bool], towards: Vec3
    ) -> Search[Vec3 | None]:
        return Search(random_point(*self._map(), random, near, inside, towards))

    def _map(self, avoid: Sequence[Hazard] = ()) -> tuple[Graph, Obstacles]:
        if len(self._graph.grid) + len(self._graph.links) > _MAX_ENTRIES:
            self._graph = Graph(self._world, self.agent)
        return self._graph, Obstacles(self._world, self.agent, [*self._hazards, *avoid])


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

    def advance(self, search: Search[T]) -> bool:
        """Gives a search its share of this tick's work. True when it is done."""
        self._searches += 1
        if self._left < self._share / 2:
            return False
        self._left -= self._share
        return search.advance(self._share)
