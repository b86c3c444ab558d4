"""Ground that nobody prepared, on which the capsule must never lose speed or gain a foothold."""

import math

import numpy as np
import pytest
from pytest import approx

from support import shapes
from support.mover_scene import DT, VARIANTS, MoverScene
from support.shapes import box, floor, matrix

PLAIN = VARIANTS["plain"]


def assert_full_speed(track, velocity):
    assert track.grounded.all()
    assert abs(track.velocities[:, :2] - velocity).max() < 0.01 * math.hypot(*velocity)


@pytest.mark.parametrize("seed", range(6))
def test_rough_walkable_ground_costs_no_speed(seed):
    rng = np.random.default_rng(seed)
    spacing = (0.1, 0.3, 1.0)[seed % 3]
    ground = shapes.grid(60, spacing, lambda x, y: rng.uniform(0, 0.65 * spacing, x.shape))
    s = MoverScene(PLAIN, [ground], (0, 0, 0.65 * spacing))
    s.run((0, 0), 30)
    for angle, speed in rng.uniform((0, 0.5), (math.tau, 8), (3, 2)):
        for sign in (1, -1):
            velocity = sign * speed * np.array([math.cos(angle), math.sin(angle)])
            assert_full_speed(s.run(velocity, 20), velocity)


@pytest.mark.parametrize("seed", range(4))
def test_paving_of_uneven_heights_costs_no_speed(seed):
    rng = np.random.default_rng(seed)
    cells = [(x * 0.5, y * 0.5) for x in range(-7, 7) for y in range(-7, 7)]
    slabs = [box((x, y, -1), (x + 0.48, y + 0.48, rng.uniform(0, 0.19))) for x, y in cells]
    s = MoverScene(PLAIN, [shapes.join(*slabs)], (0.24, 0.24, 0.2))
    for angle, speed in rng.uniform((0, 0.5), (math.tau, 8), (4, 2)):
        for sign in (1, -1):
            velocity = sign * speed * np.array([math.cos(angle), math.sin(angle)])
            assert_full_speed(s.run(velocity, 20), velocity)


@pytest.mark.parametrize("speed", [1, 5])
def test_climbs_a_spiral_staircase(speed):
    tread = box((0.1, -0.2, -0.04), (1.5, 0.2, 0))
    treads = [shapes.moved(tread, matrix((0, 0, 0.18 * k), (0, 0, 0.3 * k))) for k in range(30)]
    s = MoverScene(PLAIN, [floor(), shapes.join(*treads)], (1, 0, 0))
    for tick in range(round(6 / speed / DT)):
        angle = (tick + 0.5) * speed * DT
        velocity = (-speed * math.sin(angle), speed * math.cos(angle))
        assert_full_speed(s.run(velocity, 1), velocity)
    assert s.position[2] == approx(0.18 * 20, abs=0.18)


@pytest.mark.parametrize("radius", [0.02, 0.5])
def test_slips_round_a_pillar_that_it_meets_off_centre(radius):
    ring = [(radius * math.cos(a), radius * math.sin(a)) for a in np.linspace(0, math.tau, 25)]
    pillar = shapes.join(*(shapes.wall(ring[k], ring[k + 1]) for k in range(24)))
    track = MoverScene(PLAIN, [floor(), pillar], (-1.5, 0.1, 0)).run((4, 0), 90)
    assert track.end[0] > 2
    assert track.end[1] == approx(radius + 0.3, abs=0.03)


@pytest.mark.parametrize("speed", [0.5, 8])
def test_is_guided_into_a_door_a_centimetre_wider_than_itself(speed):
    jambs = box((0, -3, 0), (1, -0.305, 3)), box((0, 0.305, 0), (1, 3, 3))
    track = MoverScene(PLAIN, [floor(), *jambs], (-0.5, 0.1, 0)).run(
        (speed, 0), round(2.5 / speed / DT)
    )
    assert track.end[0] > 1.5


def test_a_rough_cliff_gives_no_foothold():
    rng = np.random.default_rng(0)
    face = shapes.grid(100, 0.05, lambda x, y: rng.uniform(-0.005, 0.005, x.shape))
    cliff = shapes.moved(face, matrix((1, 0, 2), (0, -math.radians(60), 0)))
    s = MoverScene(PLAIN, [floor(), cliff], (-1, 0, 0))
    track = s.run((4, 0.2), 240, jump=5, hop=True)
    assert track.path[1:][track.grounded, 2].max() < 0.01


@pytest.mark.parametrize("slant", [50, 65])
def test_slides_down_a_steep_ridge(slant):
    beam = shapes.moved(
        box((-3, -0.05, -0.05), (3, 0.05, 0.05)),
        matrix((0, 0, 2), (math.pi / 4, -math.radians(slant), 0)),
    )
    track = MoverScene(PLAIN, [floor(), beam], (0.3, 0, 3.5)).run((0, 0), 120)
    assert track.path[1:][track.grounded, 2].max() < 0.41
    assert track.grounded[-1]


def test_blenders_float32_matrices_neither_drift_nor_rebuild_a_platform():
    s = MoverScene(PLAIN, [])

    def pose(t):
        return matrix((300, 0, 0), (0, 0, t * math.pi), (4, 2.7, 0.1)).astype(np.float32)

    s.animate(box((-1, -1, -1), (1, 1, 0)), pose)
    s.place((302, 0, 0))
    opened = s.world.cache.clock
    track = s.run((0, 0), 600)
    assert track.end == approx((302, 0, 0), abs=1e-3)
    assert s.world.cache.clock == opened
