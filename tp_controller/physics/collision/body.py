"""A collider that moves, rotates, scales or deforms."""

from __future__ import annotations

import math

import numpy as np

from ...maths.vectors import ZERO, Vec3
from .cells import Cell, CellCache
from .mesh import MAX_COORDINATE, Array, Collider, Mask, Mesh
from .pool import MeshPool, OnWarning, unusable_transform
from .query import CollisionQuery, SurfaceHit

_MAX_LAZY_TRIANGLES = 10_000  # a heavier mesh is indexed before the first frame
_RESCALE_METRES = 2e-5  # a change of scale that moves no vertex further is rounding


class BodyTransform:
    """A matrix, taken apart into a rigid motion and the stretch that comes before it."""

    def __init__(self, matrix: Array, rows: list[list[float]], teleports: int) -> None:
        self.matrix, self.rows = matrix, rows  # the same, for numpy and for plain Python
        self.teleports = teleports  # how many the body has made so far
        self.origin: Vec3 = (rows[0][3], rows[1][3], rows[2][3])
        self._decomposed: tuple[list[float], Array] | None = None

    def decomposed(self) -> tuple[list[float], Array]:
        """The rotation (or reflection) row by row, and the stretch. Only near bodies need them."""
        if self._decomposed is None:
            left, scales, right = np.linalg.svd(self.matrix[:3, :3])
            self._decomposed = (left @ right).ravel().tolist(), (right.T * scales) @ right
        return self._decomposed

    def follow(self, earlier: BodyTransform, point: Vec3) -> Vec3:
        """Where the point of the body that was at `point` under the earlier transform is now."""
        offset = np.subtract(point, earlier.origin)
        (before, old), (now, new) = earlier.decomposed(), self.decomposed()
        local = offset @ np.reshape(before, (3, 3))
        if np.abs(new - old).max() > 1e-5 * np.abs(old).max():
            local = local + (new - old) @ np.linalg.lstsq(old, local, rcond=1e-6)[0]
        x, y, z = (np.reshape(now, (3, 3)) @ local + self.origin).tolist()
        return x, y, z

    def yaw_since(self, earlier: BodyTransform) -> float:
        a, b = self.decomposed()[0], earlier.decomposed()[0]
        sine = sum(a[3 + k] * b[k] - a[k] * b[3 + k] for k in range(3))
        cosine = sum(a[k] * b[k] + a[3 + k] * b[3 + k] for k in range(3))
        return math.atan2(sine, cosine)


class KinematicBody:
    """Made by `World.add_moving`. Its trees are in its own space, so moving it builds nothing."""

    def __init__(
        self, mesh: Mesh, matrix: Array, mask: Mask, label: str, cache: CellCache, warn: OnWarning
    ) -> None:
        self.mask, self._label = mask, label
        self.pose = self.first_transform = BodyTransform(np.eye(4), np.eye(4).tolist(), 0)
        self.is_solid = False
        self._cache, self._warn = cache, warn
        self._roots: list[Cell] = []
        self._query = CollisionQuery(self._roots, cache)
        self._stretch: Array | None = None  # what the trees were built for
        self._checked: BodyTransform | None = None
        self._scale = 0.0
        self.centre, self.radius = ZERO, 0.0  # of a ball around the body
        self.last_travel = 0.0  # how far the centre went in the last move
        self.reshape(mesh)
        self.move(matrix, teleport=True)
        self.first_transform = self.pose

    @property
    def name(self) -> str:
        return self._mesh.name

    @property
    def collider(self) -> Collider:
        return Collider(self._label, len(self._mesh.triangles), self._corners)

    def _corners(self) -> Array:
        pool = MeshPool([(self._mesh, self.pose.matrix[None])], self._warn)
        return pool.fetch(pool.roots)

    def move(self, matrix: Array, teleport: bool = False) -> None:
        """Call once a tick, before any `Mover` moves. A teleport gives nobody any speed."""
        matrix = np.array(matrix, float).reshape(4, 4)
        if self.is_solid and matrix.tobytes() == self.pose.matrix.tobytes():
            return
        rows, appearing = matrix.tolist(), not self.is_solid
        (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = rows
        valid = math.hypot(a, b, c, d, e, f, g, h, i, x, y, z) < MAX_COORDINATE
        longest = max(math.hypot(a, d, g), math.hypot(b, e, h), math.hypot(c, f, i))
        self.is_solid = valid and longest > 0  # keying the scale to zero is a way to hide things
        if not valid:
            self._warn(unusable_transform(self.name))
        if self.is_solid:
            shear = (
                abs(a * b + d * e + g * h) + abs(a * c + d * f + g * i) + abs(b * c + e * f + h * i)
            )
            self._scale = math.sqrt(longest * longest + shear)  # nothing is stretched more
            self.pose = BodyTransform(matrix, rows, self.pose.teleports + (teleport or appearing))
            before = self.centre
            self._update_bounds()
            self.last_travel = 0.0 if appearing else math.dist(before, self.centre)

    def _update_bounds(self) -> None:
        u, v, w = self._local_centre
        x, y, z, _ = [a * u + b * v + c * w + d for a, b, c, d in self.pose.rows]
        self.centre, self.radius = (x, y, z), self._local_radius * self._scale * 1.0001

    def reshape(self, mesh: Mesh) -> None:
        self._mesh = mesh
        columns = mesh.vertices.reshape(-1, 3).T.astype(float, order="C")
        valid = (np.abs(columns) < MAX_COORDINATE).all(axis=0)
        columns = columns.compress(valid, axis=1) if valid.any() else np.zeros((3, 1))
        low, high = columns.min(axis=1), columns.max(axis=1)
        self._local_centre = ((low + high) / 2).tolist()
        self._local_radius = math.dist(low, high) / 2
        self._extent = math.hypot(*self._local_centre) + self._local_radius
        self._update_bounds()
        self.release()
        if not valid.all():
            self._build()  # for its warning, which should not wait until somebody comes near

    def warm(self) -> None:
        """Indexes a heavy mesh now, and not in the tick in which somebody comes near."""
        if self.is_solid and len(self._mesh.triangles) > _MAX_LAZY_TRIANGLES:
            self._build()

    def lowest(self) -> float:
        row = self.pose.matrix[2]
        vertices = self._mesh.vertices.reshape(-1, 3)
        heights = vertices[(np.abs(vertices) < MAX_COORDINATE).all(axis=1)] @ row[:3] + row[3]
        return float(heights.min(initial=math.inf)) if self.is_solid else math.inf

    def release(self) -> None:
        """Drops the trees; they are built again when needed."""
        for root in self._roots:
            self._cache.release(root)
        self._roots.clear()
        self._query.invalidate()
        self._stretch = self._checked = None

    def _has_stretch(self, by: Array | None) -> bool:
        tolerance = max(_RESCALE_METRES * self._cache.size, 1e-6 * self._extent * self._scale)
        stretch = self.pose.decomposed()[1]
        return by is not None and abs(stretch - by).max() * self._extent <= tolerance

    def _build(self) -> None:
        if not self._has_stretch(self._stretch):
            self.release()
            # The first stretch is preferred, so that rounding does not depend on when it is built.
            stretch = self.first_transform.decomposed()[1]
            if not self._has_stretch(stretch):
                stretch = self.pose.decomposed()[1]
            self._stretch = stretch
            matrix = np.eye(4)
            matrix[:3, :3] = stretch
            if len(self._mesh.triangles):
                pool = MeshPool([(self._mesh, matrix[None])], self._warn)
                self._roots.extend(filter(None, [Cell.around(pool, self._cache)]))
        self._checked = self.pose

    def _to_local(self, x: float, y: float, z: float) -> Vec3:
        a, b, c, d, e, f, g, h, i = self.pose.decomposed()[0]
        return a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z

    def _to_world(self, hit: SurfaceHit) -> SurfaceHit:
        a, b, c, d, e, f, g, h, i = self.pose.decomposed()[0]
        ox, oy, oz = self.pose.origin
        distance, x, y, z, (u, v, w), _ = hit
        return (
            distance,
            a * x + b * y + c * z + ox,
            d * x + e * y + f * z + oy,
            g * x + h * y + i * z + oz,
            (a * u + b * v + c * w, d * u + e * v + f * w, g * u + h * v + i * w),
            self,
        )

    def _local_if_near(self, x: float, y: float, z: float, limit: float) -> Vec3 | None:
        """The point in the body's space, if anything of the body may be within `limit` of it."""
        ox, oy, oz = self.pose.origin
        if not self.is_solid or math.dist((x, y, z), self.centre) > self.radius + limit:
            return None
        if self._checked is not self.pose:
            self._build()
        return self._to_local(x - ox, y - oy, z - oz)

    def nearest(self, x: float, y: float, z: float, limit: float) -> SurfaceHit | None:
        local = self._local_if_near(x, y, z, limit)
        hit = local and self._query.nearest(*local, limit)
        return self._to_world(hit) if hit else None

    def ray(self, start: Vec3, direction: Vec3, limit: float) -> SurfaceHit | None:
        local = self._local_if_near(*start, limit)
        hit = local and self._query.ray(local, self._to_local(*direction), limit)
        return self._to_world(hit) if hit else None
