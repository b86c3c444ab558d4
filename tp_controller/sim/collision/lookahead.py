"""Opens cells shortly before they are needed, so that no tick has to open many."""

import heapq
import math
from collections.abc import Iterable, Sequence

from ..vectors import Vec3
from .cells import Budget, Cell

_REACH = 9.0  # times the size: beyond the camera's orbit
_REPLAN = 2.0
_EVERY = 3  # ticks


class Lookahead:
    def __init__(self, roots: Sequence[Cell], budget: Budget) -> None:
        self._roots, self._budget = roots, budget
        self._centre: Vec3 = (math.inf, math.inf, math.inf)
        self._queue: list[tuple[float, int, Cell]] = []
        self._order = 0
        self._wait = 0
        self._clock = -1

    def tick(self, point: Vec3) -> None:
        """Opens one cell now and then, but none while others are being opened on demand."""
        self._wait -= 1
        if self._wait > 0:
            return
        self._wait = _EVERY
        if self._clock == self._budget.clock:
            self.open_nearest(point, 1)
        self._clock = self._budget.clock

    def open_nearest(self, point: Vec3, count: int) -> None:
        if math.dist(point, self._centre) > _REPLAN * self._budget.size:
            self._centre, self._queue = point, []
            self._enqueue(self._roots)
        # In dense geometry the reach holds more than may be kept, so stop at the nearest part.
        while self._queue and count and self._order < self._budget.limit // 500:
            cell = heapq.heappop(self._queue)[2]
            if cell.tree is None and cell.children is None:
                cell.open()
                count -= 1
            self._enqueue(cell.children or ())

    def _enqueue(self, cells: Iterable[Cell]) -> None:
        if cells is self._roots:
            self._order = 0
        for cell in cells:
            square = cell.distance_squared(*self._centre)
            if cell.tree is None and square <= (_REACH * self._budget.size) ** 2:
                self._order += 1
                heapq.heappush(self._queue, (square, self._order, cell))
