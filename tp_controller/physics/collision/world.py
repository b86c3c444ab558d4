"""Everything solid in a scene."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ...errors import Error
from ...maths.vectors import Vec3
from .body import KinematicBody
from .cells import Budget, Cell
from .collider import Collider, nearest_of
from .floor import Floor
from .lookahead import Lookahead
from .mask import Mask
from .mesh import Array, Mesh
from .pool import Placement, Pool, Progress
from .sweep import sweep
from .view import Hit, Obstacle, View

_WARM_WORK = 160_000
_WARM_REACH = 50.0  # times the size
_CLOSE = 2.0  # times the size
_ON_SURFACE = 1e-3  # times the size: more than the rounding of a hit


class World:
    """`size` is the character's height over 1.8. Adding is cheap: indexing waits for a query."""

    def __init__(self, size: float = 1.0) -> None:
        if not 0 < size < math.inf:
            raise Error(f"A world cannot have the size {size}. Give the character a height.")
        self.size = size
        self.budget = Budget(size)
        self.bodies: list[KinematicBody] = []
        self.fixtures: list[Obstacle] = []  # solid, still, and not made of triangles
        self.revision = 0  # changes when something is added or removed
        self._indexed = self._triangles = 0
        self._warnings: dict[str, None] = {}
        self._waiting: dict[Mask, tuple[list[Placement], list[str]]] = {}
        self._pools: list[tuple[Pool, list[str]]] = []  # each with its instances' labels
        masks = (Mask.CHARACTER, Mask.CAMERA, Mask.ALL)
        self._roots: dict[Mask, list[Cell]] = {mask: [] for mask in masks}  # by a query's mask
        # Short queries keep a neighbourhood of their own, or long ones would spoil it.
        self._views = {
            mask: [View(roots, self.budget) for _ in range(2)]
            for mask, roots in self._roots.items()
        }
        self._lowest = math.inf

    def add(
        self,
        mesh: Mesh,
        matrices: Array,
        mask: Mask = Mask.ALL,
        labels: Sequence[str] | None = None,
    ) -> None:
        """Adds a static instance of the mesh for each 4x4 matrix, and for each label if given."""
        if len(mesh.triangles):
            matrices = np.array(matrices, float).reshape(-1, 4, 4)
            placements, all_labels = self._waiting.setdefault(mask, ([], []))
            placements.append((mesh, matrices))
            all_labels += labels or [f'"{mesh.name}"'] * len(matrices)
            self.revision += 1

    def add_moving(
        self, mesh: Mesh, matrix: Array, mask: Mask = Mask.ALL, label: str = ""
    ) -> KinematicBody:
        body = KinematicBody(mesh, matrix, mask, label or f'"{mesh.name}"', self.budget, self.warn)
        self.bodies.append(body)
        self._lowest = min(self._lowest, body.lowest())
        self.revision += 1
        return body

    def remove(self, body: KinematicBody) -> None:
        if body in self.bodies:
            self.bodies.remove(body)
            body.release()
            self.revision += 1

    def add_floor(self, z: float) -> None:
        """Adds an endless horizontal floor."""
        self.fixtures.append(Floor(float(z)))
        self._lowest = min(self._lowest, float(z))
        self.revision += 1

    def warm(self, point: Vec3, progress: Progress | None = None) -> None:
        """Does the slow work before the first frame. `progress` is told the share done."""
        self._index(progress)
        for body in self.bodies:
            body.warm()
        # What indexing a small level saves is spent on building most of it.
        work = max(_WARM_WORK - self._triangles // 6, _WARM_WORK // 4)
        self.lookahead().open_nearest(point, work, _WARM_REACH)
        if progress:
            progress(1.0)

    @property
    def warnings(self) -> list[str]:
        self._index()
        return list(self._warnings)

    @property
    def lowest(self) -> float:
        """Nothing is lower, with moving bodies where they were added. Infinite if all is empty."""
        self._index()
        return self._lowest

    def view(self, mask: Mask = Mask.CHARACTER) -> View:
        """A view of what is static now; the caller sets its `obstacles` to add moving bodies."""
        self._index()
        view = View(self._roots[mask], self.budget)
        view.obstacles = self.fixtures
        return view

    def lookahead(self) -> Lookahead:
        return Lookahead(self._roots[Mask.ALL], self.budget)

    def bodies_near(
        self, point: Vec3, distance: float, mask: Mask = Mask.CHARACTER
    ) -> list[KinematicBody]:
        return [
            body
            for body in self.bodies
            if body.solid
            and math.dist(point, body.centre) <= body.reach + distance
            and int.__and__(body.mask, mask)  # a flag's own operator is ten times slower
        ]

    def hit_below(self, point: Vec3) -> Hit | None:
        """The first surface that would hold a character straight down, at any distance."""
        view = self.view()
        view.obstacles = [*self.fixtures, *self.bodies_near(point, math.inf)]
        x, y, z = point
        hair = 1e-4 * self.size  # finds a surface that the point lies on, and bridges seams
        for dx, dy in ((0.0, 0.0), (0.7 * hair, 0.3 * hair)):
            if hit := view.ray((x + dx, y + dy, z + hair), (0.0, 0.0, -1.0), math.inf):
                return hit
        return None

    def ground_below(self, point: Vec3) -> float | None:
        """The height of `hit_below`."""
        hit = self.hit_below(point)
        return hit[3] if hit else None

    def clearance(self, point: Vec3, limit: float, mask: Mask) -> float:
        """The distance to the nearest surface, at most `limit`."""
        hit = self._view_around(point, limit, mask).nearest(*point, limit)
        return min(hit[0], limit) if hit else limit

    def sweep(self, start: Vec3, end: Vec3, radius: float, mask: Mask) -> float:
        """How far a sphere gets from `start` towards `end`; 0 if it starts in contact."""
        view = self._view_around(start, math.dist(start, end) + radius, mask)
        return sweep(view, start, end, radius)

    def is_clear(self, start: Vec3, end: Vec3, mask: Mask) -> bool:
        """Whether nothing lies on the line between two points."""
        length = math.dist(start, end)
        if not length:
            return True
        x, y, z = start
        direction = ((end[0] - x) / length, (end[1] - y) / length, (end[2] - z) / length)
        return self._view_around(start, length, mask).ray(start, direction, length) is None

    def collider_of(self, hit: Hit) -> Collider | None:
        """What was hit; None for a fixture. Trees do not keep this, so it is too slow for ticks."""
        if isinstance(hit[5], KinematicBody):
            return hit[5].collider
        point = hit[1:4]
        return nearest_of(self._static_near(point), point, _ON_SURFACE * self.size)

    def _static_near(self, point: Vec3) -> Iterator[tuple[Collider, Array]]:
        for pool, labels in self._pools:
            for instance, corners in pool.near(point, _ON_SURFACE * self.size):
                whole = pool.roots.select(pool.roots.instances == instance)
                label, count = labels[pool.numbers[instance]], int(pool.sizes[whole.groups[0]])
                yield Collider(label, count, partial(pool.fetch, whole)), corners

    def _view_around(self, point: Vec3, distance: float, mask: Mask) -> View:
        self._index()
        view = self._views[mask][distance > _CLOSE * self.size]
        view.obstacles = self.fixtures
        if self.bodies:
            view.obstacles = [*self.fixtures, *self.bodies_near(point, distance, mask)]
        return view

    def warn(self, message: str) -> None:
        """Adds to `warnings`, once."""
        self._warnings[message] = None

    def _index(self, progress: Progress | None = None) -> None:
        if self._indexed == self.revision:
            return
        for mask in sorted(self._waiting, reverse=True):
            placements, labels = self._waiting[mask]
            # The other masks are the exceptions, and are too small to be worth a report.
            pool = Pool(placements, self.warn, progress if mask == Mask.ALL else None)
            self._triangles += int(pool.sizes[pool.roots.groups].sum())
            del self._waiting[mask]
            if root := Cell.around(pool, self.budget):
                self._pools.append((pool, labels))
                self._lowest = min(self._lowest, root.box[2])
                for asked in filter(mask.__and__, self._roots):
                    self._roots[asked].append(root)
                    for view in self._views[asked]:
                        view.forget()
        self._indexed = self.revision
