"""The world's queries against the float64 oracle, its laziness, and bad geometry."""

import math

import numpy as np
import pytest
from pytest import approx

from support import shapes
from support.oracle import Oracle
from support.shapes import box, floor, matrix, mesh_of, wall, world_of
from tp_controller.errors import Error
from tp_controller.physics.collision import Mask, Mesh, World
from tp_controller.physics.collision.triangles import clip
from tp_controller.physics.mover import Mover
from tp_controller.settings.tuning import Tuning

CUBE = box((-0.5, -0.5, -0.5), (0.5, 0.5, 0.5))
IDENTITY = np.eye(4)[None]


def assert_distances(world, shape, points, tolerance=2e-5):
    found = [world.clearance(tuple(point), 1.5, Mask.CAMERA) for point in points.tolist()]
    exact = Oracle(shape).points(points, 1.5)
    assert (exact < 1.5).mean() > 0.2
    assert found == approx(exact, abs=tolerance)


@pytest.mark.parametrize("away", [0, 10_000])
@pytest.mark.parametrize("moving", [False, True])
def test_instances_of_any_scale_and_shear_are_exact(away, moving):
    rng = np.random.default_rng(1)
    world, parts = World(), []
    for mesh in (mesh_of(CUBE), shapes.grid_mesh(12, 0.1, shapes.hills)):
        matrices = np.array(
            [
                matrix(rng.uniform(-6, 6, 3) + away, scale=rng.uniform(0.5, 1.5, 3))
                @ matrix(
                    rotation=rng.uniform(0, 7, 3), scale=rng.uniform(-3, 3, 3) * (1, 1, k % 5 > 0)
                )
                for k in range(25)
            ]
        )
        parts += [shapes.moved(shapes.shape_of(mesh), each) for each in matrices]
        if moving:
            for each in matrices:
                world.add_moving(mesh, np.eye(4)).move(each)
        else:
            world.add(mesh, matrices)
    assert_distances(world, shapes.join(*parts), rng.uniform(-6, 6, (200, 3)) + away)
    assert world.warnings == []


def test_rounding_never_loses_a_face_that_lies_in_the_bounding_box():
    rng = np.random.default_rng(8)
    for _ in range(60):
        offset, place = (
            rng.uniform(-9, 9, 3),
            matrix(rng.uniform(-99, 99, 3), scale=rng.uniform(1, 9)),
        )
        world = World()
        world.add(mesh_of(CUBE + offset), place[None])
        for side in (*np.eye(3), *-np.eye(3)):
            point = shapes.moved(offset + 0.6 * side, place)
            assert world.clearance(tuple(point), 9, Mask.CAMERA) == approx(
                0.1 * place[0, 0], abs=1e-4
            )


def test_a_large_shuffled_mesh_is_exact():
    rng = np.random.default_rng(2)
    mesh = shapes.grid_mesh(100, 0.4, shapes.hills)
    world = World()
    world.add(Mesh("Land", mesh.vertices, rng.permutation(mesh.triangles)), IDENTITY)
    points = rng.uniform((-21, -21, -2), (21, 21, 2), (200, 3))
    assert_distances(world, shapes.shape_of(mesh), points)
    assert world.lowest == approx(mesh.vertices[:, 2].min())


@pytest.mark.parametrize(("half", "needles"), [(50, 1000), (5, 2000), (50_000, 1)])
def test_long_thin_and_vast_triangles_are_exact(half, needles):
    tilt = matrix(rotation=(0.2, 0.1, 0.7))
    shape = shapes.slivers(floor(half), needles)
    world = World()
    world.add(mesh_of(shape), tilt[None])
    points = np.random.default_rng(3).uniform((-4, -4, 0.2), (4, 4, 1), (60, 3))
    found = [world.clearance(tuple(p), 2, Mask.CAMERA) for p in shapes.moved(points, tilt).tolist()]
    assert found == approx(points[:, 2], abs=5e-5)


def test_both_ways_of_clipping_keep_the_same_area():
    def area(corners):
        a, b, c = corners.T.swapaxes(0, 1)
        return np.cross(b - a, c - a).sum(axis=0)  # signed, so that the winding counts too

    corners, cell = np.random.default_rng(4).uniform(-3, 3, (3, 3, 60)), (-1, -1, -1, 1, 1, 1)
    together = clip(corners, cell, 0)
    singly = sum(area(clip(corners[:, :, k : k + 1], cell, 0)) for k in range(60))
    assert area(together) == approx(singly)
    assert abs(together).max() == approx(1)


@pytest.mark.parametrize("radius", [0, 0.002, 0.15, 0.5])
def test_a_sweep_stops_at_the_first_touch(radius):
    rng = np.random.default_rng(5)
    shape = shapes.rubble(3)
    world, oracle = world_of(shape), Oracle(shape)
    hits = 0
    for start, end in rng.uniform((-5, -5, 0.3), (5, 5, 1.3), (70, 2, 3)):
        free = world.sweep(tuple(start), tuple(end), radius, Mask.CAMERA)
        length = math.dist(start, end)
        assert world.is_clear(tuple(start), tuple(end), Mask.CAMERA) == (
            oracle.segments(start, end, 0.1)[0] > 0
        )
        if oracle.points(start, 1)[0] < radius:
            assert free == 0
            continue
        stop = start + (end - start) * free / length
        if radius > 0.1:
            assert oracle.segments(start, stop, radius)[0] > 0.99 * radius
        else:
            assert oracle.segments(start, stop - (end - start) * 1e-4, 0.01)[0] > 0
        if free < length - 1e-9:
            hits += 1
            assert oracle.points(stop, 1)[0] < radius * 1.001 + 1e-5
    assert hits > 10


def test_a_sweep_through_nothing_ends_whatever_the_rounding():
    world = World()
    world.add_floor(-1)
    for x, radius in np.random.default_rng(6).uniform(0.01, 0.9, (300, 2)).tolist():
        assert world.sweep((0, 0, 0), (x, 0, 0), radius, Mask.CAMERA) == approx(x)


@pytest.mark.parametrize("moving", [False, True])
def test_what_the_camera_ignores_still_blocks_the_character(moving):
    world = world_of(floor())
    add, place = (world.add_moving, np.eye(4)) if moving else (world.add, IDENTITY)
    add(mesh_of(wall((1, -5), (1, 5))), place, mask=Mask.CHARACTER)
    assert world.sweep((0, 0, 1), (3, 0, 1), 0.2, Mask.CAMERA) == 3
    assert world.clearance((1, 0, 1), 0.5, Mask.CAMERA) == 0.5
    mover = Mover(world, (0, 0, 0))
    mover.move(Tuning(), (5, 0), 1)
    assert mover.position[0] == approx(0.7, abs=1e-3)


def test_finds_the_ground_at_any_depth():
    world = world_of(floor(1, 3), floor(2, -50_000))
    world.add_moving(mesh_of(CUBE), matrix((9, 0, -60_000)))
    assert world.ground_below((0, 0, 1e5)) == approx(3, abs=1e-4)
    assert world.ground_below((0, 0, 3)) == approx(3, abs=1e-4)
    assert world.ground_below((0, 0, 2.9)) == approx(-50_000, abs=1e-4)
    assert world.ground_below((9, 0, 0)) == approx(-59_999.5, abs=1e-4)
    assert world.ground_below((5, 0, 0)) is None
    assert world.lowest == -60_000.5
    world.add_floor(-7)
    assert world.ground_below((5, 0, 0)) == approx(-7)


@pytest.mark.parametrize("moving", [False, True])
@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e30])
@pytest.mark.filterwarnings("error")
def test_a_bad_vertex_costs_only_its_own_faces(bad, moving):
    mesh = shapes.grid_mesh(40, 0.25, shapes.hills)
    good = shapes.shape_of(mesh)[(mesh.triangles != 800).all(axis=1)]
    mesh.vertices[800, 1] = bad
    world = World()
    world.add(mesh_of(CUBE + 50), IDENTITY)
    world.add_moving(mesh, np.eye(4)) if moving else world.add(mesh, IDENTITY)
    (warning,) = world.warnings
    assert '"Grid"' in warning
    assert_distances(world, good, np.random.default_rng(7).uniform(-5, 5, (150, 3)) * (1, 1, 0.3))
    assert not abs(mesh.vertices[800, 1]) < 1e9  # the caller's array is not mended


@pytest.mark.filterwarnings("error")
def test_meshes_with_nothing_solid_are_harmless():
    world = world_of(floor())
    nothing = Mesh("Empty", np.zeros((0, 3), np.float32), np.zeros((0, 3), np.int32))
    lines = np.array([[(0, 0, 1)] * 3, [(0, 0, 1), (1, 0, 1), (2, 0, 1)]], float)
    for mesh in (nothing, mesh_of(lines), mesh_of(CUBE * math.nan, "Void")):
        world.add(mesh, IDENTITY)
        world.add_moving(mesh, np.eye(4))
    world.add(mesh_of(CUBE), np.zeros((0, 4, 4)))
    world.add(mesh_of(CUBE, "Dot"), matrix((0, 0, 1), scale=0)[None])
    world.add(mesh_of(CUBE, "Lost"), IDENTITY * math.nan)
    world.add_moving(mesh_of(CUBE, "Astray"), np.eye(4) * math.nan)
    assert world.clearance((0, 0, 1), 5, Mask.CAMERA) == approx(1)
    assert sorted(text.split('"')[1] for text in world.warnings) == [
        "Astray",
        "Dot",
        "Lost",
        "Void",
    ]


def test_an_empty_world_answers():
    world = World()
    world.add(mesh_of(CUBE * math.nan), IDENTITY)
    world.warm((0, 0, 0))
    assert world.ground_below((0, 0, 0)) is None
    assert world.clearance((0, 0, 0), 2, Mask.CAMERA) == 2
    assert world.lowest == math.inf


@pytest.mark.parametrize("number", [-1, 3])
def test_a_face_without_its_vertex_is_refused_by_name(number):
    world = world_of(floor())
    world.add(Mesh("Torn", np.eye(3, dtype=np.float32), np.array([[0, 1, number]])), IDENTITY)
    with pytest.raises(Error, match="Torn"):
        world.warm((0, 0, 0))
    with pytest.raises(Error, match="Quads"):
        Mesh("Quads", np.eye(3), np.zeros((1, 4), int))


def test_warming_reports_progress_and_builds_only_what_is_near():
    world, shares = World(), []
    tiles = np.array([matrix((x * 10, y * 10, 0)) for x in range(100) for y in range(100)])
    world.add(shapes.grid_mesh(100, 0.1, lambda x, y: 0 * x), tiles)  # 200 million triangles
    world.warm((0, 0, 0), shares.append)
    assert shares == sorted(shares)
    assert len(shares) > 2
    assert shares[-1] == 1
    assert 0 < world.cache.held < 100_000
    assert world.ground_below((700, 700, 5)) == approx(0, abs=1e-5)


def test_memory_is_bounded_and_forgetting_changes_nothing():
    def walk(limit):
        world = World()
        world.cache.limit = limit
        world.add(shapes.grid_mesh(220, 0.1, shapes.hills), IDENTITY)
        mover, path, most = Mover(world, (0, 0, 0)), [], 0
        mover.place(Tuning(), (8, 0, 2))
        for tick in range(700):
            mover.move(Tuning(), (-8 * math.sin(tick / 60), 8 * math.cos(tick / 60)), 1 / 60)
            path.append(mover.position)
            most = max(most, world.cache.held)
        return path, most

    (tight, held), (roomy, needed) = walk(12_000), walk(10**6)
    assert held < 15_000 < needed / 3
    assert tight == roomy


def test_a_deforming_body_leaves_nothing_behind():
    world = World()
    body = world.add_moving(mesh_of(CUBE), np.eye(4))
    for tick in range(20):
        body.reshape(mesh_of(CUBE * (1 + tick / 20)))
        assert world.clearance((0, 0, 1.2), 2, Mask.CAMERA) == approx(0.7 - tick / 40, abs=1e-5)
    world.remove(body)
    assert world.clearance((0, 0, 1.2), 2, Mask.CAMERA) == 2
    assert world.cache.held == 0
