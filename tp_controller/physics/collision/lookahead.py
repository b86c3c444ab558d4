"""Opens cells shortly before they are needed, so that no tick has to open many."""

import heapq
import math
from collections.abc import Iterable, Sequence

from ...maths.vectors import Vec3
from .cells import Budget, Cell
from .view import View

_REACH = 9.0  # times the size: beyond the camera's orbit
_REPLAN = 2.0
_EVERY = 3  # ticks
_ALERT = 12  # ticks for which the path is prepared after any cell on it had to be opened
_AHEAD = (0.5, 1.1, 1.8)  # radii
_WORK_A_TICK = (1000, 1900)  # the more, the more recent ticks needed


class Lookahead:
    def __init__(self, roots: Sequence[Cell], budget: Budget) -> None:
        self._roots, self._budget = roots, budget
        self._centre: Vec3 = (math.inf, math.inf, math.inf)
        self._queue: list[tuple[float, int, Cell]] = []
        self._order = 0
        self._wait = 0
        self._view = View(roots, budget)
        self._work = budget.work
        self._alert = _ALERT
        self._usual = 0.0

    def tick(self, feet: Vec3, velocity: Vec3, radius: float) -> None:
        """Tops this tick's work up to an even amount, first on the path and then all around."""
        self._wait -= 1
        budget = self._budget
        if budget.work != self._work:  # something was not ready: this is dense ground
            self._alert = _ALERT
        if self._alert:
            self._alert -= 1
            before = budget.work
            allowed = min(max(1.5 * self._usual, _WORK_A_TICK[0]), _WORK_A_TICK[1])
            self._prepare_path(feet, velocity, radius, self._work + int(allowed))
            self._usual += (budget.work - self._work - self._usual) / 4
            if budget.work != before:
                self._alert = _ALERT
        if self._wait <= 0 and self._alert < _ALERT - _EVERY:
            self._wait = _EVERY
            self.open_nearest(feet, 1)
        self._work = budget.work

    def _prepare_path(self, feet: Vec3, velocity: Vec3, radius: float, work: int) -> None:
        speed = math.hypot(*velocity)
        if not speed:
            return
        for radii in _AHEAD:
            time = radii * radius / speed
            x, y, z = (feet[axis] + velocity[axis] * time for axis in range(3))
            if not self._view.prepare(x, y, z + radius, 1.25 * radius, work):
                return

    def open_nearest(self, point: Vec3, work: int, reach: float = _REACH) -> None:
        """Opens cells outwards from the point until about that much work is done."""
        budget = self._budget
        if math.dist(point, self._centre) > _REPLAN * budget.size:
            self._centre, self._queue, self._order = point, [], 0
            self._enqueue(self._roots, reach)
        work += budget.work
        # In dense geometry the reach holds more than may be kept, so stop at the nearest part.
        while self._queue and budget.work < work and self._order < budget.limit // 500:
            cell = heapq.heappop(self._queue)[2]
            if cell.tree is None and cell.children is None:
                cell.open()
            self._enqueue(cell.children or (), reach)

    def _enqueue(self, cells: Iterable[Cell], reach: float) -> None:
        for cell in cells:
            square = cell.distance_squared(*self._centre)
            if cell.tree is None and square <= (reach * self._budget.size) ** 2:
                self._order += 1
                heapq.heappush(self._queue, (square, self._order, cell))
