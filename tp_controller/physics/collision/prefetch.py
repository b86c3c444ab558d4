"""Opens cells shortly before they are needed, so that no tick has to open many."""

import heapq
import math
from collections.abc import Iterable, Sequence

from ...maths.vectors import Vec3, clamp
from .cells import Cell, CellCache
from .query import CollisionQuery

# Metres are for a 1.8 m character, and are multiplied by the world's size.
_REACH_METRES = 9.0  # beyond the camera's orbit
_REPLAN_METRES = 2.0  # after moving this far, cells are queued from the new position
_IDLE_INTERVAL_TICKS = 3  # between two openings away from the path
_BUSY_TICKS = 12  # the path is prefetched for this long after any cell had to be opened
_AHEAD_RADII = (0.5, 1.1, 1.8)
_MIN_WORK, _MAX_WORK = 1000, 1900  # in a tick, depending on what recent ticks needed


class Prefetcher:
    def __init__(self, roots: Sequence[Cell], cache: CellCache) -> None:
        self._roots, self._cache = roots, cache
        self._query = CollisionQuery(roots, cache)
        self._centre: Vec3 = (math.inf, math.inf, math.inf)
        self._queue: list[tuple[float, int, Cell]] = []
        self._queued = 0
        self._idle_ticks, self._busy_ticks = 0, _BUSY_TICKS
        self._work_seen, self._mean_work = cache.work, 0.0

    def tick(self, feet: Vec3, velocity: Vec3, radius: float) -> None:
        """Tops this tick's work up to an even amount, first on the path and then all around."""
        self._idle_ticks -= 1
        cache = self._cache
        if cache.work != self._work_seen:  # something was not ready, so this is dense ground
            self._busy_ticks = _BUSY_TICKS
        if self._busy_ticks:
            before, allowed = cache.work, clamp(1.5 * self._mean_work, _MIN_WORK, _MAX_WORK)
            self._open_path(feet, velocity, radius, self._work_seen + int(allowed))
            self._mean_work += (cache.work - self._work_seen - self._mean_work) / 4
            self._busy_ticks = self._busy_ticks - 1 if cache.work == before else _BUSY_TICKS
        if self._idle_ticks <= 0 and self._busy_ticks < _BUSY_TICKS - _IDLE_INTERVAL_TICKS:
            self._idle_ticks = _IDLE_INTERVAL_TICKS
            self.open_nearest(feet, 1)
        self._work_seen = cache.work

    def _open_path(self, feet: Vec3, velocity: Vec3, radius: float, max_work: int) -> None:
        speed = math.hypot(*velocity)
        for radii in _AHEAD_RADII if speed else ():
            time = radii * radius / speed
            x, y, z = (feet[axis] + velocity[axis] * time for axis in range(3))
            if not self._query.prefetch(x, y, z + radius, 1.25 * radius, max_work):
                return

    def open_nearest(self, point: Vec3, work: int, metres: float = _REACH_METRES) -> None:
        """Opens cells outwards from the point until about that much work is done."""
        cache = self._cache
        if math.dist(point, self._centre) > _REPLAN_METRES * cache.size:
            self._centre, self._queue, self._queued = point, [], 0
            self._enqueue(self._roots, metres)
        work += cache.work
        # In dense geometry the reach holds more than may be kept, so stop at the nearest part.
        while self._queue and cache.work < work and self._queued < cache.limit // 500:
            cell = heapq.heappop(self._queue)[2]
            if cell.tree is None and cell.children is None:
                cell.open()
            self._enqueue(cell.children or (), metres)

    def _enqueue(self, cells: Iterable[Cell], metres: float) -> None:
        limit = (metres * self._cache.size) ** 2
        for cell in cells:
            if cell.tree is None and (square := cell.distance_squared(*self._centre)) <= limit:
                self._queued += 1
                heapq.heappush(self._queue, (square, self._queued, cell))
