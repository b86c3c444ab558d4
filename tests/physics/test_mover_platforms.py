"""Moving colliders carry, turn, push and crush."""

import math

import numpy as np
import pytest
from pytest import approx

from support import shapes
from support.mover_scene import DT, VARIANTS, MoverScene
from support.oracle import Oracle
from support.shapes import box, floor, matrix, wall

DECK = box((-3, -3, -0.2), (3, 3, 0))
CYCLES = {
    "lift": lambda t: matrix((0, 0, 4 * (1 - math.cos(t * math.pi)))),
    "slider": lambda t: matrix((4 * math.sin(t * math.pi), 0, 0)),
    "turntable": lambda t: matrix(rotation=(0, 0, t * math.pi)),
    "see-saw": lambda t: matrix(rotation=(0, 0.3 * math.sin(t * math.pi), 0)),
}


def on_deck(build, pose_at, *parts, start=(2, 0, 0), period=None):
    s = build(*parts)
    s.deck = s.animate(DECK, pose_at, period)
    s.place(start)
    return s


@pytest.mark.slow_after_first
@pytest.mark.parametrize("name", CYCLES)
def test_rides_a_looping_platform_without_drift(build, name):
    s = on_deck(build, CYCLES[name], period=120)
    ticks = 1800 if s.matrix.tolist() == np.eye(4).tolist() else 240
    track = s.run((0, 0), ticks)
    assert track.grounded.all()
    assert s.mover.ground_body is s.deck
    centres = [shapes.moved(np.array([2, 0, 0.3]), CYCLES[name](k * DT)) for k in range(ticks + 1)]
    assert abs(track.path + np.array([0, 0, 0.3]) - centres).max() < 2e-3
    assert s.mover.own_velocity == approx((0, 0), abs=1e-3 * s.size)
    assert not track.stepped.any()


def test_turns_with_a_turntable(build):
    s = on_deck(build, CYCLES["turntable"])
    track = s.run((0, 0), 10)
    assert s.mover.platform_yaw == approx(math.pi * DT * np.sign(np.linalg.det(s.matrix)))
    assert s.local(s.mover.carried) == approx(track.velocities[-1] * DT, abs=1e-4)


def test_a_jump_keeps_the_platforms_velocity(build):
    s = on_deck(build, lambda t: matrix((3 * t, 0, 2 * t)))
    s.run((0, 0), 5)
    track = s.run((0, 0), 70, jump=5)
    assert track.velocities[:, 0] == approx(3, abs=0.01)
    above = track.path[:, 2] - 2 * DT * np.arange(5, 76)
    assert above.max() == approx(5**2 / (2 * 9.81), abs=5e-3)
    assert track.grounded[-1]


def test_walking_off_keeps_the_velocity_until_the_landing(build):
    s = on_deck(build, lambda t: matrix((0, 3 * t, 0)), floor(z=-3), start=(2.8, 0, 0))
    track = s.run((2, 0), 90)
    landing = track.landings.argmax()
    assert track.velocities[:landing, 1] == approx(3, abs=0.05)
    assert track.velocities[landing + 1 :, 1] == approx(0, abs=0.01)


def test_the_timelines_wrap_flings_nobody(build):
    s = on_deck(build, lambda t: matrix((10 * t, 0, 0)), floor(z=-1), period=60)
    s.run((0, 0), 59)
    track = s.run((0, 0), 30)
    assert abs(track.velocities[:, :2]).max() < 1e-3
    assert track.end[2] == approx(-1, abs=1e-3)


def test_a_block_that_wraps_on_to_the_character_lets_it_walk_out(build):
    s = build(floor())
    block = s.world.add_moving(s.mesh(box((4, -1, -1), (6, 1, 3))), s.matrix)
    block.move(s.matrix @ matrix((-5, 0, 0)), teleport=True)
    track = s.run((-2, 0), 60)
    assert track.crushed[0]
    assert not track.crushed[-1]
    assert track.end[0] < -1.99


def test_a_wall_scrapes_the_rider_off(build):
    s = on_deck(build, lambda t: matrix((3 * t, 0, 0)), wall((3, -5), (3, 5), 4, 0.1), floor(z=-1))
    track = s.run((0, 0), 180)
    assert track.path[:, 0].max() == approx(2.7, abs=2e-3)
    assert not track.crushed.any()
    assert track.end[2] == approx(-1, abs=1e-3)


def test_a_lift_picks_up_and_sets_down(build):
    s = build(floor())
    s.animate(DECK, lambda t: matrix((0, 0, -math.cos(t * math.pi))))
    track = s.run((0, 0), 120)
    assert track.grounded.all()
    expected = np.maximum(-np.cos(np.arange(121) * DT * math.pi), 0)
    assert track.path[:, 2] == approx(expected, abs=2e-3)
    assert not track.crushed.any()


@pytest.mark.parametrize("speed", [1, 10, 60])
@pytest.mark.parametrize(
    "shape", [wall((0, -5), (0, 5)), box((-4, -5, 0), (0, 5, 3))], ids=["sheet", "block"]
)
def test_a_moving_wall_pushes_and_then_crushes(build, speed, shape):
    s = build(floor(), wall((2, -5), (2, 5)))
    s.animate(shape, lambda t: matrix((min(speed * t - 0.55, 1.6), 0, 0)))
    ticks = math.ceil(2.5 / speed / DT)
    track = s.run((0, 0), ticks)
    face = np.minimum(speed * DT * np.arange(1, ticks + 1) - 0.55, 1.6)
    roomy = face < 1.399
    assert track.path[1:][roomy, 0] == approx(np.maximum(face[roomy] + 0.3, 0), abs=2e-3)
    assert not track.crushed[roomy].any()
    assert track.crushed[face > 1.41].all()
    assert s.gaps(track).min() > -2e-3
    assert track.path[:, 0].max() < 1.702


def test_a_press_crushes_for_as_long_as_it_holds_and_never_sinks_its_victim(build):
    s = on_deck(build, lambda t: matrix(), start=(0, 0, 0))
    s.animate(box((-1, -1, 0), (1, 1, 3)), lambda t: matrix((0, 0, abs(3 - 3 * t) - 0.1)))
    track = s.run((0, 0), 120)
    underside = abs(3 - 3 * DT * np.arange(1, 121)) - 0.1
    assert track.crushed[underside < 1.78].all()
    assert not track.crushed[underside > 1.81].any()
    assert abs(track.path).max() < 2e-3


def test_a_lift_crushes_against_a_ceiling_without_passing_the_rider_through(build):
    s = on_deck(build, lambda t: matrix((0, 0, min(t, 0.8))), floor(z=2.3))
    track = s.run((0, 0), 60)
    assert track.crushed[33:].all()
    assert not track.crushed[:29].any()
    assert track.path[:, 2].max() < 0.502
    assert track.end[2] > 0.45


def test_a_spinning_bar_sweeps_the_character_along(build):
    bar = box((-4, -0.05, 0.8), (4, 0.05, 0.9))
    s = build(floor(), start=(1.5, 1, 0))
    s.animate(bar, lambda t: matrix(rotation=(0, 0, 3 * t)))
    track = s.run((0, 0), 60)
    for tick, position in enumerate(track.path):
        now = shapes.moved(bar, matrix(rotation=(0, 0, 3 * tick * DT)))
        assert Oracle(now).gaps([position])[0] > -5e-3
    assert math.atan2(track.end[1], track.end[0]) % math.tau > 2.5


def test_rides_a_body_that_is_scaled_or_reshaped_and_falls_when_it_goes():
    s = MoverScene(VARIANTS["plain"], [floor(z=-2)])
    body = s.world.add_moving(shapes.mesh_of(box((-1, -1, 0), (1, 1, 1))), matrix())
    s.place((0.5, 0, 1))
    for tick in range(1, 31):
        body.move(matrix(scale=(1 + tick / 30, 1, 1 + tick / 15)))
        assert s.run((0, 0), 1).end == approx((0.5 + tick / 60, 0, 1 + tick / 15), abs=2e-3)
    for tick in range(1, 31):
        top = 1 + 0.2 * math.sin(tick / 5)
        body.reshape(shapes.mesh_of(box((-1, -1, 0), (1, 1, top))))
        assert s.run((0, 0), 1).end[2] == approx(3 * top, abs=2e-3)
        assert s.mover.grounded
    s.world.remove(body)
    assert s.run((0, 0), 90).end[2] == approx(-2, abs=1e-3)


def test_a_body_scaled_to_nothing_is_gone_until_it_grows_again():
    s = on_deck(
        lambda *parts: MoverScene(VARIANTS["plain"], parts),
        lambda t: matrix(scale=float(t < 0.1 or t > 0.2)),
    )
    track = s.run((0, 0), 30)
    assert not track.grounded[8]
    assert track.end == approx((2, 0, 0), abs=1e-3)


def test_two_movers_share_a_world_and_its_platforms():
    s = on_deck(lambda *parts: MoverScene(VARIANTS["plain"], parts), CYCLES["slider"])
    other = type(s.mover)(s.world, (0, 0, 0))
    other.place(s.tuning, (-2, 1, 0))
    for _ in range(40):
        s.run((0, 0), 1)
        other.move(s.tuning, (0, 0), DT)
    assert s.position - other.position == approx((4, -1, 0), abs=1e-3)
