"""Platforms, starts, scale and the camera, through the public API."""

import math

import bpy
import numpy as np
import pytest

from support import corpus, shapes
from support.blockout import add, block, key, mesh_data
from support.levels import corpus_level
from support.oracle import Oracle
from tp_controller import api

FORWARD = api.Command(move=(0, 1))
RESPAWN = api.Command(pressed={"respawn"})
CYCLE = 600  # ticks in 240 frames


@pytest.fixture
def player(scene):
    scene.frame_end = 240
    return add("Player")


def ground(size=60.0):
    return block("Ground", (size, size, size / 60), location=(0, 0, -size / 60))


def run(play, ticks, command=None):
    return [play.step(command) for _ in range(ticks)]


def path(snaps):
    return np.array([snap.position for snap in snaps])


def eyes(snaps):
    return np.array([snap.camera.translation for snap in snaps])


def platform():
    return block("Platform", (6, 6, 0.2))


def lift():
    key(platform(), "location", {1: (0, 0, 0), 121: (0, 0, 8), 241: (0, 0, 0)}, "BEZIER")


def slider():
    key(platform(), "location", {1: (0, 0, 0), 121: (15, 5, 0), 241: (0, 0, 0)})


def turntable():
    key(platform(), "rotation_euler", {1: (0, 0, 0), 241: (0, 0, math.tau)})


def driven():
    driver = platform().driver_add("location", 0).driver
    driver.expression = "4 * sin((frame - 1) * pi / 120)"


def carousel():
    hub = add("Hub", location=(-5, 0, 0))
    key(hub, "rotation_euler", {1: (0, 0, 0), 241: (0, 0, -math.tau)})
    deck = platform()
    deck.parent, deck.location = hub, (5, 0, 0)


def constrained():
    guide = add("Guide")
    key(guide, "location", {1: (0, 0, 0), 121: (0, 6, 3), 241: (0, 0, 0)}, "BEZIER")
    platform().constraints.new("COPY_LOCATION").target = guide


@pytest.mark.slow_after_first
@pytest.mark.parametrize("build", [lift, slider, turntable, driven, carousel, constrained])
def test_a_rider_stays_put_and_turns_with_its_platform_for_30_seconds(player, build):
    build()
    deck = bpy.data.objects["Platform"]
    player.location = (2, 0, 0.2)
    places, facings, travel = [], [], []
    with api.Play(player) as play:
        for tick in range(3 * CYCLE):
            snap = play.step()
            assert snap.grounded and snap.state == "idle"
            if tick % 20 == 0 or tick % CYCLE >= CYCLE - 2:
                for share in (0.3, 1.0):
                    play.show(share)
                    on_deck = deck.matrix_world.inverted() @ player.matrix_world
                    places.append(on_deck.translation)
                    facings.append(on_deck.to_euler().z)
                travel.append(snap.position)
    assert np.ptp(travel, axis=0).max() > 3.9
    assert np.abs(np.array(places) - places[0]).max() < 0.002
    assert np.abs(facings).max() < 0.001


def test_a_platform_moved_by_its_skin_carries_too(player):
    deck = platform()
    deck.shape_key_add()
    shifted = deck.shape_key_add()
    for point in shifted.data:
        point.co.x += 10
    key(shifted, "value", {1: 0, 241: 1})
    player.location.z = 0.2
    with api.Play(player) as play:
        assert run(play, 300)[-1].position[0] == pytest.approx(5, abs=0.005)


def test_a_jump_keeps_the_platforms_speed(player):
    key(platform(), "location", {1: (0, 0, 0), 241: (40, 0, 0)})
    player.location.z = 0.2
    with api.Play(player) as play:
        run(play, 30)
        snaps = [play.step(api.Command(pressed={"jump"})), *run(play, 89)]
    assert not snaps[20].grounded
    assert snaps[-1].position[0] == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize("end", [(12, 0, 0), (0, 0, 4), (1.5, 0, 0)])
@pytest.mark.parametrize("cut", ["wrap", "constant key"])
def test_a_platform_that_jumps_back_flings_nobody(scene, player, end, cut):
    ground()
    deck = platform()
    key(deck, "location", {1: (0, 0, 0), 49: end})
    if cut == "wrap":
        scene.frame_end = 48
    else:
        deck.keyframe_insert("location", frame=49.02)
    player.location.z = 0.2
    with api.Play(player) as play:
        snaps = run(play, 200)
    steps = np.diff(path(snaps), axis=0)
    assert snaps[115].position[0] + snaps[115].position[2] > 0.9 * sum(end)
    assert np.abs(steps[:, :2]).max() <= end[0] / 120 + 1e-3
    assert steps[:, 2].max() <= end[2] / 120 + 1e-3


def test_a_keyed_wall_pushes(player):
    ground()
    key(block("Wall", (1, 8, 3)), "location", {1: (-2, 0, 0), 49: (4, 0, 0)})
    with api.Play(player) as play:
        assert run(play, 150)[-1].position[0] == pytest.approx(4.8, abs=0.02)


def test_play_starts_at_the_cursor_and_gives_the_place_back(scene, player):
    ground()
    scene.tp_controller_start, scene.cursor.location = "CURSOR", (5, 6, 0)
    with api.Play(player) as play:
        assert play.step().position == pytest.approx((5, 6, 0), abs=0.01)
    assert player.location[:] == (0, 0, 0)


@pytest.mark.parametrize(
    ("start", "xs"), [("SPAWN", [2, 10, 20, 2]), ("CHARACTER", [0, 2, 10, 20])]
)
def test_the_respawn_key_cycles_through_the_spawn_points_by_name(scene, player, start, xs):
    ground()
    scene.tp_controller_start = start
    add("Spawn 10", location=(10, 0, 0), rotation_euler=(0, 0, 1), tp_controller_spawn=True)
    add("Spawn 2", location=(2, 0, 0), hide_viewport=True, tp_controller_spawn=True)
    block("Spawn pad", location=(20, 0, 0), tp_controller_spawn=True)
    with api.Play(player) as play:
        snaps = [play.step(), *run(play, 3, RESPAWN)]
    assert path(snaps) == pytest.approx(np.array([(x, 0, x == 20) for x in xs]), abs=0.01)
    assert [snap.heading for snap in snaps] == pytest.approx([float(x == 10) for x in xs])


def test_with_no_spawn_point_it_starts_where_it_stands_and_says_so(scene, player):
    ground()
    scene.tp_controller_start = "SPAWN"
    with api.Play(player) as play:
        assert play.step().position == pytest.approx((0, 0, 0), abs=0.01)
        assert "Spawn Point" in play.warnings[0]


def test_a_fall_out_of_the_world_respawns_with_the_camera_behind(player):
    ground(4.0)
    with api.Play(player) as play:
        first = play.step()
        snaps = run(play, 200, FORWARD)
    back = next(snap for snap in snaps if "respawn" in [event.name for event in snap.events])
    assert path(snaps)[:, 2].min() < -5
    assert (back.position, back.camera) == (pytest.approx(first.position), first.camera)


def tour(player, size):
    """Up stairs, into a wall and a look around, in a course built to a size."""
    course = shapes.join(shapes.stairs(8, half_width=4), shapes.wall((6, -4), (6, 4), top=9))
    add("Course", mesh_data(shapes.mesh_of(course)), scale=(size,) * 3)
    player.location, player.rotation_euler = (-2 * size, 0, 0), (0, 0, math.pi / 2)
    with api.Play(player) as play:
        return run(play, 130, FORWARD) + run(play, 60, api.Command(look=(0.05, 0)))


@pytest.mark.parametrize(
    ("height", "unit_scale"), [(0.1, None), (100.0, None), (180.0, 0.01), (0.18, 10.0)]
)
def test_any_height_or_unit_scale_plays_as_a_model_of_the_same_game(scene, height, unit_scale):
    expected = tour(add("Player"), 1.0)
    assert expected[-1].position == pytest.approx((5.7, 0, 1.44), abs=0.02)
    bpy.ops.wm.read_homefile(use_empty=True)
    size = height / 1.8
    if unit_scale:
        bpy.context.scene.unit_settings.scale_length = unit_scale
    player = add("Player") if unit_scale else block("Player", (0.6 * size, 0.6 * size, height))
    assert api.settings(player).height == pytest.approx(height, rel=0.01)
    api.configure(player, radius=0.3 * size)
    snaps = tour(player, size)
    assert path(snaps) / size == pytest.approx(path(expected), abs=0.02)
    assert eyes(snaps) / size == pytest.approx(eyes(expected), abs=0.1)


@pytest.mark.parametrize("speed", [1.0, 2.0, 5.0, 8.0])
@pytest.mark.parametrize("way", [1, -1])
def test_the_camera_glides_over_stairs(player, speed, way):
    add("Stairs", mesh_data(shapes.mesh_of(shapes.stairs(100, half_width=4))))
    player.location = (-1, 0, 0) if way > 0 else (29, 0, 18)
    player.rotation_euler.z = way * math.pi / 2
    api.configure(player, run_speed=speed, middle_height=7.0, top_height=9.0)
    with api.Play(player) as play:
        snaps = run(play, 200, FORWARD)[100:]
    climb = np.diff(eyes(snaps)[:, 2]) * way
    even = speed * 0.18 / 0.28 / 60
    assert climb.mean() == pytest.approx(even, rel=0.1)
    assert climb.min() > even / 2, "it pauses on the treads"
    # Following the steps as they are would stray by half a step, 90 mm, from an even ramp.
    assert np.ptp(np.cumsum(climb - climb.mean())) / 2 < 0.02


@pytest.mark.slow_after_first
@pytest.mark.parametrize("level", corpus.LEVELS)
def test_the_near_plane_stays_clear_on_a_wild_run_through_a_real_level(registered, level):
    triangles, spawn = corpus_level(level)
    rng, poses = np.random.default_rng(0), []
    with api.Play(add("Player", location=spawn)) as play:
        for _ in range(40):
            move, look = rng.uniform(-0.7, 0.7, 2), rng.normal(0, (0.1, 0.02))
            for _ in range(20):
                play.step(api.Command(move=tuple(move), look=tuple(look)))
                poses += [play.show(share)._presentation.camera for share in (0.5, 1.0)]
    reach = poses[0].near * math.hypot(1, math.tan(math.pi / 6), 3 * math.tan(math.pi / 6))
    assert Oracle(triangles).points([pose.position for pose in poses], 0.2).min() > reach
