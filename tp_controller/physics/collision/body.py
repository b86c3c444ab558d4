"""A collider that moves, turns, scales or deforms."""

from __future__ import annotations

import math

import numpy as np

from ...maths.vectors import Vec3
from .cells import Budget, Cell
from .collider import Collider
from .mask import Mask
from .mesh import FARTHEST, Array, Mesh
from .pool import Pool, Warn, unusable_transform
from .view import Hit, View

_HEAVY = 10_000  # triangles
_RESCALE = 2e-5  # times the size: a change of scale that moves no vertex further is rounding


class BodyTransform:
    """A matrix, taken apart into a rigid motion and the stretch that comes before it."""

    def __init__(self, matrix: Array, teleports: int) -> None:
        self.matrix = matrix
        self.teleports = teleports  # how many the body has made so far
        self.origin: Vec3 = tuple(matrix[:3, 3].tolist())
        self._parts: tuple[list[float], Array] | None = None

    def parts(self) -> tuple[list[float], Array]:
        """The rotation (or reflection) row by row, and the stretch. Only near bodies need them."""
        if self._parts is None:
            left, scales, right = np.linalg.svd(self.matrix[:3, :3])
            self._parts = (left @ right).ravel().tolist(), (right.T * scales) @ right
        return self._parts

    def follow(self, earlier: BodyTransform, point: Vec3) -> Vec3:
        """Where the point of the body that was at `point` in the earlier pose is now."""
        offset = np.subtract(point, earlier.origin)
        (before, old), (now, new) = earlier.parts(), self.parts()
        local = offset @ np.reshape(before, (3, 3))
        if np.abs(new - old).max() > 1e-5 * np.abs(old).max():
            local = local + (new - old) @ np.linalg.lstsq(old, local, rcond=1e-6)[0]
        x, y, z = (np.reshape(now, (3, 3)) @ local + self.origin).tolist()
        return x, y, z

    def yaw_since(self, earlier: BodyTransform) -> float:
        a, b = self.parts()[0], earlier.parts()[0]
        sine = sum(a[3 + k] * b[k] - a[k] * b[3 + k] for k in range(3))
        cosine = sum(a[k] * b[k] + a[3 + k] * b[3 + k] for k in range(3))
        return math.atan2(sine, cosine)


class KinematicBody:
    """Made by `World.add_moving`. Its trees are in its own space, so moving it builds nothing."""

    def __init__(
        self, mesh: Mesh, matrix: Array, mask: Mask, label: str, budget: Budget, warn: Warn
    ) -> None:
        self.mask, self._label = mask, label
        self.pose = self.first_pose = BodyTransform(np.eye(4), 0)
        self.solid = False
        self._budget, self._warn = budget, warn
        self._roots: list[Cell] = []
        self._view = View(self._roots, budget)
        self._stretch: Array | None = None  # what the trees were built for
        self._checked: BodyTransform | None = None
        self._scale = 0.0
        self.centre: Vec3 = (0.0, 0.0, 0.0)  # of a ball of radius `reach` around the body
        self.reach = 0.0
        self.swept = 0.0  # how far the centre went in the last move
        self.reshape(mesh)
        self.move(matrix, teleport=True)
        self.first_pose = self.pose

    @property
    def name(self) -> str:
        return self._mesh.name

    @property
    def collider(self) -> Collider:
        return Collider(self._label, len(self._mesh.triangles), self._corners)

    def _corners(self) -> Array:
        pool = Pool([(self._mesh, self.pose.matrix[None])], self._warn)
        return pool.fetch(pool.roots)

    def move(self, matrix: Array, teleport: bool = False) -> None:
        """Call once a tick, before the movers. A teleport gives nobody any speed."""
        matrix = np.array(matrix, float).reshape(4, 4)
        if self.solid and matrix.tobytes() == self.pose.matrix.tobytes():
            return
        appearing = not self.solid
        (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = matrix.tolist()
        valid = math.hypot(a, b, c, d, e, f, g, h, i, x, y, z) < FARTHEST
        longest = max(math.hypot(a, d, g), math.hypot(b, e, h), math.hypot(c, f, i))
        self.solid = valid and longest > 0  # keying the scale to zero is a way to hide things
        if not valid:
            self._warn(unusable_transform(self.name))
        if self.solid:
            shear = (
                abs(a * b + d * e + g * h) + abs(a * c + d * f + g * i) + abs(b * c + e * f + h * i)
            )
            self._scale = math.sqrt(longest * longest + shear)  # nothing is stretched more
            self.pose = BodyTransform(matrix, self.pose.teleports + (teleport or appearing))
            before = self.centre
            self._bound()
            self.swept = 0.0 if appearing else math.dist(before, self.centre)

    def _bound(self) -> None:
        x, y, z, _ = (self.pose.matrix @ self._middle).tolist()
        self.centre, self.reach = (x, y, z), self._half * self._scale * 1.0001

    def reshape(self, mesh: Mesh) -> None:
        self._mesh = mesh
        columns = mesh.vertices.reshape(-1, 3).T.astype(float, order="C")
        sound = (np.abs(columns) < FARTHEST).all(axis=0)
        columns = columns.compress(sound, axis=1) if sound.any() else np.zeros((3, 1))
        low, high = columns.min(axis=1), columns.max(axis=1)
        self._middle = np.append((low + high) / 2, 1.0)
        self._half = math.dist(low, high) / 2
        self._radius = math.hypot(*self._middle[:3]) + self._half
        self._bound()
        self.release()
        if not sound.all():
            self._prepare()  # for its warning, which should not wait until somebody comes near

    def warm(self) -> None:
        """Indexes a heavy mesh now, and not in the tick in which somebody comes near."""
        if self.solid and len(self._mesh.triangles) > _HEAVY:
            self._prepare()

    def lowest(self) -> float:
        row = self.pose.matrix[2]
        vertices = self._mesh.vertices.reshape(-1, 3)
        heights = vertices[(np.abs(vertices) < FARTHEST).all(axis=1)] @ row[:3] + row[3]
        return float(heights.min(initial=math.inf)) if self.solid else math.inf

    def release(self) -> None:
        """Drops the trees; they are built again when needed."""
        for root in self._roots:
            self._budget.release(root)
        self._roots.clear()
        self._view.forget()
        self._stretch = self._checked = None

    def _is_stretched(self, by: Array | None) -> bool:
        tolerance = max(_RESCALE * self._budget.size, 1e-6 * self._radius * self._scale)
        return by is not None and abs(self.pose.parts()[1] - by).max() * self._radius <= tolerance

    def _prepare(self) -> None:
        if not self._is_stretched(self._stretch):
            self.release()
            # The first pose's if it will do, so that rounding does not depend on when it is built.
            stretch = self.first_pose.parts()[1]
            if not self._is_stretched(stretch):
                stretch = self.pose.parts()[1]
            self._stretch = stretch
            matrix = np.eye(4)
            matrix[:3, :3] = stretch
            if len(self._mesh.triangles):
                pool = Pool([(self._mesh, matrix[None])], self._warn)
                self._roots.extend(filter(None, [Cell.around(pool, self._budget)]))
        self._checked = self.pose

    def _inwards(self, x: float, y: float, z: float) -> Vec3:
        a, b, c, d, e, f, g, h, i = self.pose.parts()[0]
        return a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z

    def _outwards(self, hit: Hit) -> Hit:
        a, b, c, d, e, f, g, h, i = self.pose.parts()[0]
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

    def _offset_within(self, x: float, y: float, z: float, limit: float) -> Vec3 | None:
        """The point in the body's space, if anything of the body may be within `limit` of it."""
        ox, oy, oz = self.pose.origin
        if not self.solid or math.dist((x, y, z), self.centre) > self.reach + limit:
            return None
        if self._checked is not self.pose:
            self._prepare()
        return self._inwards(x - ox, y - oy, z - oz)

    def nearest(self, x: float, y: float, z: float, limit: float) -> Hit | None:
        local = self._offset_within(x, y, z, limit)
        hit = local and self._view.nearest(*local, limit)
        return self._outwards(hit) if hit else None

    def ray(self, start: Vec3, direction: Vec3, limit: float) -> Hit | None:
        local = self._offset_within(*start, limit)
        hit = local and self._view.ray(local, self._inwards(*direction), limit)
        return self._outwards(hit) if hit else None
