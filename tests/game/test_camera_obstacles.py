"""The camera among obstacles, checked by exact distances that share no code with it."""

import math
import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from support.cameras import subject
from support.oracle import Oracle
from support.shapes import box, floor, join, matrix, mesh_of, moved, rubble, wall, world_of
from tp_controller.game.cameras.orbit import OrbitCamera
from tp_controller.physics.collision import Mask, World
from tp_controller.settings.tuning import Tuning, scaled_defaults
from tp_controller.tick import TICK

FEET = (0.0, 0.0, 0.0)
TUNING = Tuning()
FREE = math.hypot(6, 1)


def pole(x, y, width, height=6.0):
    return box((x - width / 2, y - width / 2, 0), (x + width / 2, y + width / 2, height))


def fence(y, spacing, width):
    return join(*(pole(x, y, width) for x in np.arange(2, 40, spacing)))


def film(shape, ticks, feet=lambda t: FEET, look=lambda t: (0, 0), tuning=TUNING):
    """The camera, and its pose at the start and after each tick."""
    camera = OrbitCamera(world_of(shape, size=tuning.size))
    poses = [camera.reset(subject(tuning, feet(0), 0.0))]
    for n in range(1, ticks + 1):
        camera.turn(tuning, look(n), 0)
        poses.append(camera.follow(subject(tuning, feet(n), 0.0, feet(n) != feet(n - 1)), TICK))
    return camera, poses


def with_redraws(camera, poses, shares=(0.2, 0.5, 0.8)):
    pairs = pairwise(poses)
    return [camera.between(a, b, share) for a, b in pairs for share in (*shares, 1.0)]


def assert_near_plane_is_clear(shape, poses):
    """Nothing is within reach of the near plane's corners, even in a view as tall as 1:3."""
    across = math.tan(poses[0].field_of_view / 2)
    corners = np.array([pose.near for pose in poses]) * math.sqrt(1 + across**2 * (1 + 3**2))
    clearances = Oracle(shape).points([pose.position for pose in poses], 2 * corners.max())
    assert (clearances > corners).all()


def hidden(shape, poses):
    lines = [pose.pivot for pose in poses], [pose.position for pose in poses]
    return Oracle(shape).segments(*lines, 0.01) == 0


def distances(poses):
    return np.array([pose.distance for pose in poses])


def flicks(seed):
    rng = random.Random(seed)

    def look(_):
        strength = rng.choice([0.0, 0.05, 0.3, 1.5])
        return rng.uniform(-strength, strength), rng.uniform(-strength, strength) / 3

    return look


def test_it_comes_in_at_once_and_goes_out_over_the_return_time():
    turns = {10: (math.pi / 2, 0), 20: (-math.pi / 2, 0)}
    shape = wall((2, -9), (2, 9), top=9)
    _, poses = film(shape, 120, look=lambda n: turns.get(n, (0, 0)))
    assert poses[9].distance == pytest.approx(FREE)
    assert poses[10].position[0] == pytest.approx(2 - poses[10].radius, abs=1e-3)
    gap = FREE - poses[19].distance
    assert FREE - poses[19 + 24].distance == pytest.approx(0.01 * gap)
    assert poses[-1] == poses[-2]


PLACES = {
    "wall": wall((0.31, -9), (0.31, 9), top=9),
    "corner": join(wall((0.31, -9), (0.31, 0.31)), wall((0.31, 0.31), (-9, 0.31))),
    "low ceiling": floor(z=1.82),
    "corridor": join(box((0.5, -3, 0), (1, 3, 3)), box((-1, -3, 0), (-0.5, 3, 3)), floor(z=2.2)),
    "poles": join(
        *(
            pole(r * math.cos(a), r * math.sin(a), width)
            for r, width in ((1.2, 0.04), (3, 0.2), (5.2, 0.34), (6, 0.1), (5.6, 1.0))
            for a in np.arange(r, r + 6, 0.75)
        )
    ),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("tuning", [TUNING, Tuning(shoulder_offset=0.8, field_of_view=2.0)])
def test_flicks_never_cut_geometry_even_between_ticks_and_then_it_rests(place, tuning):
    shape, look = join(floor(), PLACES[place]), flicks(1)
    camera, poses = film(shape, 420, look=lambda n: look(n) if n < 300 else (0, 0), tuning=tuning)
    drawn = with_redraws(camera, poses)
    assert_near_plane_is_clear(shape, drawn)
    assert distances(drawn).min() < 4
    assert len(set(poses[-20:])) == 1
    assert not hidden(shape, poses[-1:] if place == "poles" else drawn).any()


def test_it_is_never_inside_a_pillar_that_it_would_fit_into():
    centres = np.array([(6 * math.cos(a), 6 * math.sin(a)) for a in np.arange(0, 6, 0.3)])
    shape = join(*(pole(x, y, 0.33) for x, y in centres))
    camera, poses = film(shape, 900, look=lambda n: (0.013 * (1 + n // 300 * 7), 0))
    places = np.array([pose.position[:2] for pose in with_redraws(camera, poses)])
    assert np.abs(places[:, None] - centres).max(axis=2).min() > 0.33 / 2


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("size", [0.1 / 1.8, 1.0, 100 / 1.8])
def test_flicks_in_rubble_at_any_size(seed, size):
    shape, rng = rubble(seed), np.random.default_rng(seed)
    spots = rng.uniform((-5, -5, 0), (5, 5, 1), (200, 3))
    spot = spots[Oracle(shape).gaps(spots) > 0][0]
    shape, feet = shape * size, tuple((spot * size).tolist())
    tuning = Tuning(**scaled_defaults(size))
    camera, poses = film(shape, 150, lambda n: feet, flicks(seed), tuning)
    assert_near_plane_is_clear(shape, with_redraws(camera, poses))


def test_ten_kilometres_out_it_is_the_same():
    shape, far = join(floor(), PLACES["corridor"]), np.array([1e4, -1e4, 0])
    _, here = film(shape, 100, look=flicks(2))
    world = World(1.0)
    world.add(mesh_of(shape), matrix(far)[None])
    camera, look = OrbitCamera(world), flicks(2)
    camera.reset(subject(TUNING, tuple(far), 0.0))
    for pose in here[1:]:
        camera.turn(TUNING, look(0), 0)
        there = camera.follow(subject(TUNING, tuple(far), 0.0, False), TICK)
        assert there.position - far == pytest.approx(pose.position, abs=2e-3)


def test_a_lagging_camera_does_not_cut_the_corner_that_the_character_went_round():
    shape = join(floor(), box((0.31, -0.31, 0), (9, 9, 5)))

    def feet(n):
        travelled = n * 8 * TICK - 4
        return (0.0, -travelled, 0.0) if travelled < 0.62 else (travelled - 0.62, -0.62, 0.0)

    camera, poses = film(shape, 90, feet, tuning=Tuning(follow_damping=2.0))
    drawn = with_redraws(camera, poses)
    assert_near_plane_is_clear(shape, drawn)
    assert not hidden(shape, drawn).any()


@pytest.mark.slow_after_first
@pytest.mark.parametrize("speed", [1.0, 2.0, 5.0, 8.0])
@pytest.mark.parametrize(
    ("y", "spacing", "width"),
    [
        *((1.0, 2.0, 0.1), (3.0, 1.0, 0.1), (3.0, 0.5, 0.08), (3.0, 0.2, 0.1), (2.0, 0.3, 0.2)),
        *((3.0, 1.5, 0.25), (5.7, 1.0, 0.1), (6.0, 1.0, 0.1), (3.0, 1.4, 0.8)),
    ],
)
def test_running_past_a_fence_does_not_pump(y, spacing, width, speed):
    shape = join(floor(), fence(y, spacing, width))
    ticks = round(min(12, 6 * speed + 2) / speed / TICK)
    camera, poses = film(shape, ticks, lambda n: (n * speed * TICK, 0.0, 0.0))
    rises = np.maximum(np.diff(distances(poses)), 0)
    # It may go back out once before it has seen that obstacles keep coming.
    past_two_posts = np.array([pose.pivot[0] for pose in poses[1:]]) > 2 + spacing + width
    assert rises[past_two_posts].sum() < 0.05
    assert_near_plane_is_clear(shape, with_redraws(camera, poses, (0.5,)))


def test_thin_posts_do_not_move_the_camera_at_all():
    shape = fence(3.0, 1.0, 0.1)
    _, poses = film(shape, 200, lambda n: (n * 5 * TICK, 0.0, 0.0))
    assert hidden(shape, poses).any()
    assert distances(poses) == pytest.approx(FREE)


def test_after_a_colonnade_it_goes_back_out():
    shape = join(*(pole(x, 3, 0.8) for x in (2, 4, 6)))
    _, poses = film(shape, 200, lambda n: (n * 5 * TICK, 0.0, 0.0))
    assert distances(poses).min() < 2.6
    assert poses[-1].distance == pytest.approx(FREE, abs=1e-3)


@pytest.mark.parametrize(("patience", "ticks"), [(0.5, 30), (0.0, 0)])
def test_a_pole_hides_the_character_only_briefly(patience, ticks):
    shape = pole(3, 0, 0.1)
    tuning = Tuning(camera_hide_time=patience)
    _, poses = film(shape, 90, look=lambda n: (math.pi / 2 * (n == 1), 0), tuning=tuning)
    assert hidden(shape, poses).sum() == pytest.approx(ticks, abs=1)
    assert poses[-1].position[0] == pytest.approx(2.95 - poses[-1].radius, abs=1e-3)


def test_backing_into_a_wall_brings_it_in_smoothly_and_hides_the_model_last():
    shape = join(floor(), wall((-9, 8), (9, 8), top=9))
    path = [*np.linspace(0, 7.7, 300), *[7.7] * 30, *np.linspace(7.7, 0, 300)]
    _, poses = film(shape, len(path) - 1, lambda n: (0.0, float(path[n]), 0.0))
    assert np.abs(np.diff(distances(poses))).max() < 0.03
    hides = np.array([pose.hides_character for pose in poses])
    gaps = np.array([pose.position[1] for pose in poses]) - path
    assert hides[gaps < 0.45].all()
    assert not hides[gaps > 0.7].any()
    goes, returns = np.flatnonzero(np.diff(hides)) + 1
    assert gaps[returns] > gaps[goes] + 0.1


def test_under_a_ceiling_below_the_aim_it_stays_inside_and_keeps_some_distance():
    shape = join(floor(), floor(z=1.4))
    camera = OrbitCamera(world_of(shape))
    camera.reset(subject(TUNING, FEET, 0.0))
    poses = [camera.follow(subject(TUNING, FEET, 0.0, False, height=1.1), TICK) for _ in range(90)]
    assert_near_plane_is_clear(shape, poses)
    assert max(pose.position[2] for pose in poses) < 1.4
    assert poses[-1].distance > 1.5


def test_a_closing_door_pushes_it_in_and_a_camera_only_exception_does_not():
    door = box((-2, 0, 0), (2, 0.1, 5))
    for blocks in (True, False):
        world = World(1.0)
        body = world.add_moving(
            mesh_of(door), matrix((0, 8, 0)), Mask.ALL if blocks else Mask.CHARACTER
        )
        camera = OrbitCamera(world)
        camera.reset(subject(TUNING, FEET, 0.0))
        for y in np.linspace(8, 1, 100):
            body.move(matrix((0, y, 0)))
            pose = camera.follow(subject(TUNING, FEET, 0.0, False), TICK)
            if blocks:
                assert_near_plane_is_clear(moved(door, matrix((0, y, 0))), [pose])
        assert pose.position[1] == pytest.approx(1 - pose.radius if blocks else 6, abs=1e-3)


def test_a_squeezed_character_gets_a_smaller_near_plane():
    shape = join(wall((0.05, -9), (0.05, 9)), wall((-0.05, -9), (-0.05, 9)))
    _, poses = film(shape, 30, look=flicks(3), tuning=replace(TUNING, shoulder_offset=0.3))
    assert_near_plane_is_clear(shape, poses)
