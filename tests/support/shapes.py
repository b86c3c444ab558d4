"""Geometry for tests and benchmarks. A shape is an (n, 3, 3) float64 array of triangles."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tp_controller.physics.collision import Mesh, World

Shape = NDArray[Any]
Point = Sequence[float]


def join(*shapes: Shape) -> Shape:
    return np.concatenate(shapes)


def quad(a: Point, b: Point, c: Point, d: Point) -> Shape:
    return np.array([[a, b, c], [a, c, d]], float)


def floor(half: float = 50.0, z: float = 0.0) -> Shape:
    return quad((-half, -half, z), (half, -half, z), (half, half, z), (-half, half, z))


def wall(start: Point, end: Point, top: float = 4.0, bottom: float = 0.0) -> Shape:
    """Upright and without thickness, between two points of the ground plan."""
    return quad((*start, bottom), (*end, bottom), (*end, top), (*start, top))


def box(low: Point, high: Point) -> Shape:
    """Closed, with its faces outwards."""
    corners = [
        (x, y, z) for x, _, _ in (low, high) for _, y, _ in (low, high) for *_, z in (low, high)
    ]
    faces = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
    return join(*(quad(*(corners[k] for k in face)) for face in faces))


def profile(points: Sequence[Point], half_width: float = 30.0) -> Shape:
    """A line of (x, z) points, drawn out along y."""
    w = half_width
    return join(
        *(
            quad((x0, -w, z0), (x1, -w, z1), (x1, w, z1), (x0, w, z0))
            for (x0, z0), (x1, z1) in itertools.pairwise(points)
        )
    )


def ramp(degrees: float, length: float = 40.0) -> Shape:
    """Level ground, then from x = 0 a slope that rises towards +x."""
    angle = math.radians(degrees)
    return profile([(-30, 0), (0, 0), (length * math.cos(angle), length * math.sin(angle))])


def stairs(count: int, rise: float = 0.18, tread: float = 0.28, half_width: float = 30.0) -> Shape:
    """Level ground, steps from x = 0 towards +x, and a landing."""
    points = [(-30.0, 0.0)]
    for step in range(count):
        points += [(step * tread, step * rise), (step * tread, (step + 1) * rise)]
    return profile([*points, (count * tread + 30, count * rise)], half_width)


def grid_mesh(cells: int, spacing: float, height: Callable[[Shape, Shape], Shape]) -> Mesh:
    """A square height field of 2 * cells ** 2 triangles around the origin."""
    line = (np.arange(cells + 1) - cells / 2) * spacing
    x, y = np.meshgrid(line, line, indexing="ij")
    vertices = np.stack([x, y, height(x, y)], axis=-1).reshape(-1, 3).astype(np.float32)
    first = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    offsets = np.array([0, cells + 1, cells + 2, 0, cells + 2, 1])
    return Mesh("Grid", vertices, (first + offsets).reshape(-1, 3).astype(np.int32))


def grid(cells: int, spacing: float, height: Callable[[Shape, Shape], Shape]) -> Shape:
    return shape_of(grid_mesh(cells, spacing, height))


def hills(x: Shape, y: Shape) -> Shape:
    return 1.5 * np.sin(x / 7) * np.cos(y / 9) + 0.15 * np.sin(x * 0.9 + y * 0.7)


def slivers(shape: Shape, count: int) -> Shape:
    """The same surface, with each triangle cut into a fan of needles."""
    a, b, c = shape[:, None, 0], shape[:, None, 1], shape[:, None, 2]
    cuts = b + (c - b) * np.linspace(0, 1, count + 1)[:, None]
    return np.stack(np.broadcast_arrays(a, cuts[:, :-1], cuts[:, 1:]), axis=2).reshape(-1, 3, 3)


def matrix(
    location: Point = (0, 0, 0), rotation: Point = (0, 0, 0), scale: Point | float = 1.0
) -> Shape:
    """Scale, then XYZ Euler rotation, then location, as an object's transform in Blender."""
    result = np.diag([*np.broadcast_to(np.asarray(scale, float), 3), 1.0])
    for axis, angle in enumerate(rotation):
        turn = np.eye(4)
        u, v = (axis + 1) % 3, (axis + 2) % 3
        turn[u, u] = turn[v, v] = math.cos(angle)
        turn[v, u], turn[u, v] = math.sin(angle), -math.sin(angle)
        result = turn @ result
    result[:3, 3] = location
    return result


def moved(shape: Shape, transform: Shape) -> Shape:
    return shape @ transform[:3, :3].T + transform[:3, 3]


def mesh_of(shape: Shape, name: str = "Shape") -> Mesh:
    vertices = shape.reshape(-1, 3).astype(np.float32)
    return Mesh(name, vertices, np.arange(len(vertices), dtype=np.int32).reshape(-1, 3))


def shape_of(mesh: Mesh) -> Shape:
    return mesh.vertices[mesh.triangles].astype(float)


def world_of(*shapes: Shape, size: float = 1.0) -> World:
    world = World(size)
    for shape in shapes:
        world.add(mesh_of(shape), np.eye(4)[None])
    return world


def rubble(seed: int, half: float = 6.0) -> Shape:
    """A closed room with bumpy ground, tumbled blocks, posts, beams, shards, kerbs and stairs."""
    rng = np.random.default_rng(seed)
    roughness = rng.choice([0.0, 0.03, 0.15, 0.4])
    parts = [
        box((-half, -half, -2), (half, half, 9))[:, ::-1],
        grid(16, half / 7.9, lambda x, y: rng.uniform(-roughness, roughness, x.shape)),
    ]
    cube = box((-0.5, -0.5, -0.5), (0.5, 0.5, 0.5))
    for _ in range(rng.integers(15, 70)):
        x, y = rng.uniform(-half, half, 2)
        yaw, tumbled = (0, 0, rng.uniform(0, math.tau)), tuple(rng.uniform(0, math.tau, 3))
        kind = rng.integers(8)
        if kind < 3:
            shape, place = (
                cube,
                matrix((x, y, rng.uniform(0, 0.6)), tumbled, rng.uniform(0.1, 1.6, 3).tolist()),
            )
        elif kind == 3:
            shape, place = cube, matrix((x, y, rng.uniform(0, 2.2)), tumbled, (0.03, 0.05, 4))
        elif kind == 4:
            shape, place = rng.uniform(-1.2, 1.2, (1, 3, 3)), matrix((x, y, rng.uniform(0, 2)))
        elif kind == 5:
            shape, place = cube, matrix((x, y, 0), yaw, rng.uniform(0.1, (2.5, 2.5, 1.2)).tolist())
        elif kind == 6:
            shape, place = cube, matrix((x, y, rng.uniform(0.2, 2.4)), yaw, (2, 0.8, 0.02))
        else:
            rise, tread = rng.uniform(0.1, 0.45), rng.uniform(0.05, 0.4)
            shape, place = stairs(5, rise, tread, 0.7)[2:-2], matrix((x, y, 0), yaw)
        parts.append(moved(shape, place))
    return join(*parts).astype(np.float32).astype(float)
