"""What the mover's benchmarks share: a clock, routes and levels."""

import math
import os
import time
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from support import shapes
from tp_controller.maths.vectors import Vec2, Vec3
from tp_controller.physics.collision import Mesh, World
from tp_controller.physics.mover import Mover
from tp_controller.settings.tuning import Tuning

DT = 1 / 60
TUNING = Tuning()
# Processor time ignores other programs, but Windows counts it in steps of 16 ms.
clock = time.perf_counter if os.name == "nt" else time.thread_time


@cache
def _clock_cost() -> float:
    return float(np.median([-(clock() - clock()) for _ in range(1000)]))


def timed(action: Callable[[Any], object], inputs: Iterable[Any]) -> NDArray[Any]:
    """The seconds that the action took for each input."""
    times = []
    for each in inputs:
        start = clock()
        action(each)
        times.append(clock() - start)
    return np.array(times) - _clock_cost()


def circle(radius: float, speed: float, ticks: int) -> list[Vec2]:
    """The velocities that lead round the origin from (radius, 0)."""
    angles = (speed / radius * DT * (tick + 0.5) for tick in range(ticks))
    return [(-speed * math.sin(angle), speed * math.cos(angle)) for angle in angles]


def terrain(triangles: int) -> Mesh:
    """The same hills in one metre squares, so that more triangles make a wider level."""
    return shapes.grid_mesh(round(math.sqrt(triangles / 2)), 1.0, shapes.hills)


def scan() -> Mesh:
    """Ground in one centimetre squares with 2 mm of noise: 630,000 triangles."""
    rng = np.random.default_rng(0)
    return shapes.grid_mesh(
        561, 0.01, lambda x, y: 0.05 * np.sin(2 * x) * np.cos(3 * y) + rng.normal(0, 0.002, x.shape)
    )


def started(world: World, x: float, y: float) -> Mover:
    """A mover on the ground of a warmed world."""
    start: Vec3 = (x, y, world.ground_below((x, y, 1000.0)) or 0.0)
    world.warm(start)
    mover = Mover(world, start)
    if not mover.place(TUNING, start):
        raise RuntimeError(f"no room at {start}")
    return mover


def world_with(mesh: Mesh) -> World:
    world = World()
    world.add(mesh, np.eye(4)[None])
    return world


def rock(rings: int = 22) -> Mesh:
    """A lumpy ball of radius about 1; 968 triangles by default."""
    sheet = shapes.grid_mesh(rings, 1 / rings, lambda x, y: 0 * x)
    around, up = sheet.vertices[:, 0] * math.tau, sheet.vertices[:, 1] * math.pi
    radius = 1 + 0.15 * np.sin(3 * around) * np.cos(up) * np.sin(4 * up)
    directions = [np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)]
    return Mesh("Rock", (np.stack(directions, axis=1) * radius[:, None]), sheet.triangles)


def scattered(count: int = 10_000) -> NDArray[Any]:
    """Matrices for four things a square metre, each turned and stretched in its own way."""
    rng = np.random.default_rng(0)
    half = math.sqrt(count / 4) / 2
    return np.array(
        [
            shapes.matrix(
                (*rng.uniform(-half, half, 2), 0),
                rng.uniform(0, math.tau, 3).tolist(),
                rng.uniform(0.08, 0.3, 3).tolist(),
            )
            for _ in range(count)
        ]
    )


def clutter() -> World:
    world = World()
    world.add(shapes.mesh_of(shapes.floor(500)), np.eye(4)[None])
    world.add(rock(), scattered())
    return world
