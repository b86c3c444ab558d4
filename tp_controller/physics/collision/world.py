"""Everything solid in a scene."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ...errors import Error
from ...maths.vectors import ZERO, Vec3
from .body import KinematicBody
from .cells import Cell, CellCache
from .mesh import Array, Collider, Mask, Mesh
from .pool import MeshInstances, MeshPool, OnProgress
from .prefetch import Prefetcher
from .query import DOWN, CollisionQuery, SurfaceHit, VirtualFloor
from .sphere_cast import sphere_cast
from .triangles import build_tree

_WARM_WORK = 160_000
# Metres are for a 1.8 m character, and are multiplied by the world's size.
_WARM_METRES = 50.0
_SHORT_QUERY_METRES = 2.0
_ON_SURFACE_METRES = 1e-3  # more than the rounding of a hit


class World:
    """`size` is the character's height over 1.8. Adding is cheap: indexing waits for a query."""

    def __init__(self, size: float = 1.0) -> None:
        if not 0 < size < math.inf:
            raise Error(f"A world cannot have the size {size}. Give the character a height.")
        self.size = size
        self.cache = CellCache(size)
        self.bodies: list[KinematicBody] = []
        self.floors: list[VirtualFloor] = []
        self.revision = 0  # changes when something is added or removed
        self._triangle_count, self._lowest = 0, math.inf
        self._warnings: dict[str, None] = {}
        self._unindexed: dict[Mask, tuple[list[MeshInstances], list[str]]] = {}
        self._pools: list[tuple[MeshPool, list[str]]] = []  # each with its instances' labels
        masks = (Mask.CHARACTER, Mask.CAMERA, Mask.ALL)
        self._roots: dict[Mask, list[Cell]] = {mask: [] for mask in masks}  # by a query's mask
        # Short queries keep a neighbourhood of their own, or long ones would spoil it.
        self._queries = {mask: (self.query(mask), self.query(mask)) for mask in masks}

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
            instances, all_labels = self._unindexed.setdefault(mask, ([], []))
            instances.append((mesh, matrices))
            all_labels += labels or [f'"{mesh.name}"'] * len(matrices)
            self.revision += 1

    def add_moving(
        self, mesh: Mesh, matrix: Array, mask: Mask = Mask.ALL, label: str = ""
    ) -> KinematicBody:
        body = KinematicBody(mesh, matrix, mask, label or f'"{mesh.name}"', self.cache, self.warn)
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
        self.floors.append(VirtualFloor(float(z)))
        self._lowest = min(self._lowest, float(z))
        self.revision += 1

    def warm(self, point: Vec3, progress: OnProgress | None = None) -> None:
        """Does the slow work before the first frame. `progress` is told the fraction done."""
        self._index(progress)
        for body in self.bodies:
            body.warm()
        # What indexing a small level saves is spent on building most of it.
        work = max(_WARM_WORK - self._triangle_count // 6, _WARM_WORK // 4)
        self.prefetcher().open_nearest(point, work, _WARM_METRES)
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

    def query(self, mask: Mask = Mask.CHARACTER) -> CollisionQuery:
        """A query of what is static now. Its `set_bodies` adds kinematic bodies."""
        self._index()
        return CollisionQuery(self._roots[mask], self.cache, self.floors)

    def prefetcher(self) -> Prefetcher:
        return Prefetcher(self._roots[Mask.ALL], self.cache)

    def bodies_near(
        self, point: Vec3, distance: float, mask: Mask = Mask.CHARACTER
    ) -> list[KinematicBody]:
        return [
            body
            for body in self.bodies
            if body.is_solid
            and math.dist(point, body.centre) <= body.radius + distance
            and int.__and__(body.mask, mask)  # a flag's own operator is ten times slower
        ]

    def hit_below(self, point: Vec3) -> SurfaceHit | None:
        """The first surface that would hold a character straight down, at any distance."""
        query = self.query()
        query.set_bodies(self.bodies_near(point, math.inf))
        x, y, z = point
        offset = 1e-4 * self.size  # finds a surface that the point lies on, and bridges seams
        for dx, dy in ((0.0, 0.0), (0.7 * offset, 0.3 * offset)):
            if hit := query.ray((x + dx, y + dy, z + offset), DOWN, math.inf):
                return hit
        return None

    def ground_below(self, point: Vec3) -> float | None:
        """The height of `hit_below`."""
        hit = self.hit_below(point)
        return hit[3] if hit else None

    def clearance(self, point: Vec3, limit: float, mask: Mask) -> float:
        """The distance to the nearest surface, at most `limit`."""
        hit = self._query_around(point, limit, mask).nearest(*point, limit)
        return min(hit[0], limit) if hit else limit

    def sweep(self, start: Vec3, end: Vec3, radius: float, mask: Mask) -> float:
        """How far a sphere gets from `start` towards `end`; 0 if it starts in contact."""
        length = math.dist(start, end)
        if not 0 < length < math.inf:
            return 0.0
        query = self._query_around(start, length + radius, mask)
        return sphere_cast(query, start, _direction(start, end, length), length, radius)

    def is_clear(self, start: Vec3, end: Vec3, mask: Mask) -> bool:
        """Whether nothing lies on the line between two points."""
        length = math.dist(start, end)
        query = self._query_around(start, length, mask)
        return not (length and query.ray(start, _direction(start, end, length), length))

    def collider_of(self, hit: SurfaceHit) -> Collider | None:
        """What was hit, or None for the virtual floor. Trees do not know, so this is slow."""
        if isinstance(hit[5], KinematicBody):
            return hit[5].collider
        point, found, least = hit[1:4], None, _ON_SURFACE_METRES * self.size
        for pool, labels in self._pools:
            for instance, corners in pool.near(point, _ON_SURFACE_METRES * self.size):
                tree = build_tree(corners, point, 0.0)
                distance = tree.find_nearest(ZERO)[3] if tree else None
                if distance is not None and distance < least:
                    whole = pool.roots.select(pool.roots.instances == instance)
                    label, count = labels[pool.numbers[instance]], int(pool.sizes[whole.nodes[0]])
                    found, least = Collider(label, count, partial(pool.fetch, whole)), distance
        return found

    def _query_around(self, point: Vec3, distance: float, mask: Mask) -> CollisionQuery:
        if self._unindexed:
            self._index()
        query = self._queries[mask][distance > _SHORT_QUERY_METRES * self.size]
        if self.bodies:
            query.set_bodies(self.bodies_near(point, distance, mask))
        else:
            query.obstacles = self.floors
        return query

    def warn(self, message: str) -> None:
        """Adds to `warnings`, once."""
        self._warnings[message] = None

    def _index(self, progress: OnProgress | None = None) -> None:
        if not self._unindexed:
            return
        for mask in sorted(self._unindexed, reverse=True):
            instances, labels = self._unindexed[mask]
            # The other masks are the exceptions, and are too small to be worth a report.
            pool = MeshPool(instances, self.warn, progress if mask == Mask.ALL else None)
            self._triangle_count += int(pool.sizes[pool.roots.nodes].sum())
            del self._unindexed[mask]
            if root := Cell.around(pool, self.cache):
                self._pools.append((pool, labels))
                self._lowest = min(self._lowest, root.box[2])
                for asked in filter(mask.__and__, self._roots):
                    self._roots[asked].append(root)
                    for query in self._queries[asked]:
                        query.invalidate()


def _direction(start: Vec3, end: Vec3, length: float) -> Vec3:
    return (end[0] - start[0]) / length, (end[1] - start[1]) / length, (end[2] - start[2]) / length
