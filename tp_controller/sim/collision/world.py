"""Everything solid in a scene."""

import math

import numpy as np

from ..errors import Error
from ..vectors import Vec3
from .body import Body
from .cells import Budget, Cell
from .floor import Floor
from .lookahead import Lookahead
from .mesh import Array, Mesh
from .pool import Placement, Pool, Progress
from .sweep import sweep
from .view import Obstacle, View

_WARM_WORK = 160_000
_WARM_REACH = 50.0  # times the size
_CLOSE = 2.0  # times the size


class World:
    """`size` is the character's height over 1.8. Adding is cheap: indexing waits for a query."""

    def __init__(self, size: float = 1.0) -> None:
        if not 0 < size < math.inf:
            raise Error(f"A world cannot have the size {size}. Give the character a height.")
        self.size = size
        self.budget = Budget(size)
        self.bodies: list[Body] = []
        self.fixtures: list[Obstacle] = []  # solid, still, and not made of triangles
        self.revision = 0  # changes when something is added or removed
        self._indexed = self._triangles = 0
        self._warnings: dict[str, None] = {}
        self._waiting: dict[bool, list[Placement]] = {True: [], False: []}
        self._roots: list[Cell] = []
        self._camera_roots: list[Cell] = []
        self._camera_views = [View(self._camera_roots, self.budget) for _ in range(2)]
        self._lowest = math.inf

    def add(self, mesh: Mesh, matrices: Array, blocks_camera: bool = True) -> None:
        """Adds a static instance of the mesh for each 4x4 matrix."""
        if len(mesh.triangles):
            self._waiting[blocks_camera].append((mesh, np.array(matrices, float).reshape(-1, 4, 4)))
            self.revision += 1

    def add_moving(self, mesh: Mesh, matrix: Array, blocks_camera: bool = True) -> Body:
        body = Body(mesh, matrix, blocks_camera, self.budget, self.warn)
        self.bodies.append(body)
        self._lowest = min(self._lowest, body.lowest())
        self.revision += 1
        return body

    def remove(self, body: Body) -> None:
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

    def view(self) -> View:
        """A view of what is static now; the caller sets its `obstacles` to add moving bodies."""
        self._index()
        view = View(self._roots, self.budget)
        view.obstacles = self.fixtures
        return view

    def lookahead(self) -> Lookahead:
        return Lookahead(self._roots, self.budget)

    def bodies_near(self, point: Vec3, distance: float) -> list[Body]:
        return [
            body
            for body in self.bodies
            if body.solid and math.dist(point, body.centre) <= body.reach + distance
        ]

    def ground_below(self, point: Vec3) -> float | None:
        """The height of the first surface straight down, at any distance."""
        view = self.view()
        view.obstacles = [*self.fixtures, *self.bodies]
        x, y, z = point
        hair = 1e-4 * self.size  # finds a surface that the point lies on, and bridges seams
        for dx, dy in ((0.0, 0.0), (0.7 * hair, 0.3 * hair)):
            if hit := view.ray((x + dx, y + dy, z + hair), (0.0, 0.0, -1.0), math.inf):
                return hit[3]
        return None

    def camera_clearance(self, point: Vec3, limit: float) -> float:
        """The distance to the nearest surface that blocks the camera, at most `limit`."""
        hit = self._camera_view(point, limit).nearest(*point, limit)
        return min(hit[0], limit) if hit else limit

    def camera_sweep(self, start: Vec3, end: Vec3, radius: float) -> float:
        """How far a sphere gets from `start` towards `end`; 0 if it starts in contact."""
        view = self._camera_view(start, math.dist(start, end) + radius)
        return sweep(view, start, end, radius)

    def camera_sees(self, start: Vec3, end: Vec3) -> bool:
        """Whether nothing that blocks the camera lies on the line between two points."""
        length = math.dist(start, end)
        if not length:
            return True
        x, y, z = start
        direction = ((end[0] - x) / length, (end[1] - y) / length, (end[2] - z) / length)
        return self._camera_view(start, length).ray(start, direction, length) is None

    def _camera_view(self, point: Vec3, distance: float) -> View:
        self._index()
        # Short queries keep a neighbourhood of their own, or long ones would spoil it.
        view = self._camera_views[distance > _CLOSE * self.size]
        view.obstacles = self.fixtures
        if self.bodies:
            near = [body for body in self.bodies_near(point, distance) if body.blocks_camera]
            view.obstacles = [*self.fixtures, *near]
        return view

    def warn(self, message: str) -> None:
        """Adds to `warnings`, once."""
        self._warnings[message] = None

    def _index(self, progress: Progress | None = None) -> None:
        if self._indexed == self.revision:
            return
        for blocks_camera, placements in self._waiting.items():
            if not placements:
                continue
            # The layer that the camera ignores is the small one, and is not worth a report.
            pool = Pool(placements, self.warn, progress if blocks_camera else None)
            self._triangles += int(pool.sizes[pool.roots.groups].sum())
            placements.clear()
            if root := Cell.around(pool, self.budget):
                self._roots.append(root)
                self._lowest = min(self._lowest, root.box[2])
                if blocks_camera:
                    self._camera_roots.append(root)
                    for view in self._camera_views:
                        view.forget()
        self._indexed = self.revision
