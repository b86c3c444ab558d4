"""A mover on some shapes, seen in the shapes' own coordinates wherever they are put."""

from dataclasses import dataclass

import numpy as np

from support import shapes
from support.oracle import Oracle
from tp_controller.physics.collision import World
from tp_controller.physics.mover import Mover
from tp_controller.settings.tuning import Tuning, scaled_defaults

DT = 1 / 60


@dataclass(frozen=True)
class Variant:
    location: tuple = (0.0, 0.0, 0.0)
    scale: tuple = (1.0, 1.0, 1.0)
    yaw: float = 0.0
    needles: int = 1  # how many triangles each shape is cut into, at least


VARIANTS = {
    "plain": Variant(),
    "far mirrored": Variant((10_000.3, -10_000.7, 2_000.1), (-1.0, 1.0, 1.0), yaw=0.6),
    "slivers": Variant(needles=200, yaw=0.3),
    "tiny": Variant(scale=(0.1 / 1.8,) * 3),
    "huge": Variant(scale=(100 / 1.8,) * 3),
}


@dataclass
class Track:
    """What a run gave, a row a tick; `path` has the start as well."""

    path: np.ndarray
    grounded: np.ndarray
    stepped: np.ndarray
    landings: np.ndarray
    crushed: np.ndarray

    @property
    def end(self):
        return self.path[-1]

    @property
    def velocities(self):
        return np.diff(self.path, axis=0) / DT

    def wander(self, ticks):
        """How far it moved about in its last ticks."""
        return np.ptp(self.path[-ticks:], axis=0).max()


class MoverScene:
    def __init__(self, variant, parts, start=(0, 0, 0), **settings):
        self.size = variant.scale[2]
        self.matrix = shapes.matrix(variant.location, (0, 0, variant.yaw), variant.scale)
        self._inverse = np.linalg.inv(self.matrix)
        self.tuning = Tuning(**{**scaled_defaults(self.size), **settings})
        self.world = World(self.size)
        self.parts = parts
        self._needles = variant.needles
        for part in parts:
            self.world.add(self.mesh(part), self.matrix[None])
        self._animated = []
        self.ticks = 0
        self.mover = Mover(self.world, start)
        self.placed = self.place(start)

    def mesh(self, shape):
        return shapes.mesh_of(shapes.slivers(shape, -(-self._needles // len(shape))))

    def place(self, start):
        return self.mover.place(self.tuning, shapes.moved(np.array(start, float), self.matrix))

    def animate(self, shape, pose_at, period=None):
        """Adds a body whose matrix is `pose_at(seconds)`, on a timeline of `period` ticks."""
        body = self.world.add_moving(self.mesh(shape), self.matrix @ pose_at(0))
        self._animated.append((body, pose_at, period))
        return body

    @property
    def position(self):
        return shapes.moved(np.array(self.mover.position), self._inverse)

    def local(self, vector):
        return self._inverse[:3, :3] @ vector

    def run(self, velocity, ticks, jump=None, dt=DT, height=None, hop=False):
        """Holds a velocity. Jumps on the first tick, or with `hop` whenever it can."""
        mover = self.mover
        wanted = tuple((self.matrix[:2, :2] @ velocity).tolist())
        rows, path = [], [mover.position]
        for tick in range(ticks):
            self.ticks += 1
            for body, pose_at, period in self._animated:
                now = self.ticks % period if period else self.ticks
                body.move(self.matrix @ pose_at(now * DT), teleport=now == 0)
            jumping = jump and (mover.grounded if hop else tick == 0)
            speed = jump * self.size if jumping else None
            mover.move(self.tuning, wanted, dt, speed, height and height * self.size)
            path.append(mover.position)
            rows.append((mover.grounded, mover.stepped, mover.landing_speed, mover.crushed))
        grounded, stepped, landings, crushed = map(np.array, zip(*rows, strict=True))
        path = shapes.moved(np.array(path), self._inverse)
        return Track(path, grounded, stepped / self.size, landings / self.size, crushed)

    def gaps(self, track, height=1.8):
        return Oracle(shapes.join(*self.parts)).gaps(track.path, height=height)
