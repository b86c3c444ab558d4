"""Walls, corners, ceilings, wedges and flight."""

import math

import numpy as np
import pytest
from pytest import approx

from support import shapes
from support.mover_scene import DT, VARIANTS, MoverScene
from support.shapes import box, floor, profile, wall

APEX = 5**2 / (2 * 9.81)

BARRIERS = {
    "post": box((0, -0.01, 0), (0.02, 0.01, 3)),
    "beam": box((0, -5, 1.2), (0.03, 5, 1.23)),
    "shelf": shapes.quad((0, -5, 0.77), (1, -5, 0.77), (1, 5, 0.77), (0, 5, 0.77)),
    "wall": wall((0, -5), (0, 5)),
    "back of a wall": wall((0, 5), (0, -5)),
}


@pytest.mark.parametrize("speed", [1, 100])
@pytest.mark.parametrize("name", BARRIERS)
def test_thin_things_block(build, name, speed):
    track = build(floor(), BARRIERS[name], start=(-1, 0, 0)).run((speed, 0), 60)
    assert track.path[:, 0].max() == approx(-0.3, abs=2e-3)
    assert track.wander(10) < 1e-4


@pytest.mark.parametrize("height", np.linspace(0.45, 1.5, 15))
def test_a_shelf_cannot_hide_beside_a_wall(height):
    shelf = box((0, -5, height), (1, 5, height + 0.001))
    s = MoverScene(VARIANTS["plain"], [floor(), wall((-5, 0.3), (5, 0.3)), shelf], (-0.4, 0, 0))
    assert s.gaps(s.run((0.1, 1), 90)).min() > -0.005


@pytest.mark.parametrize("into", [0.05, 3])
def test_slides_along_a_wall_of_modules(build, into):
    modules = [box((x, 0.3, 0), (x + 1, 0.5, 3)) for x in range(-1, 19)]
    track = build(floor(), *modules).run((5, into), 200)
    assert track.velocities[:, 0] == approx(5, rel=0.01)
    assert abs(track.path[:, 1:]).max() < 1e-3


@pytest.mark.parametrize("degrees", [10, 30, 60, 90, 120, 170])
def test_rests_in_a_corner_and_leaves_at_once(build, degrees):
    half = math.radians(degrees) / 2
    x, y = -9 * math.cos(half), 9 * math.sin(half)
    rest = -0.3 / math.sin(half)
    s = build(floor(), wall((0, 0), (x, y)), wall((0, 0), (x, -y)), start=(rest - 1, 0.02, 0))
    track = s.run((5, 0.1), 60)
    assert track.wander(30) < 1e-4
    assert track.end == approx((rest, 0, 0), abs=2e-3)
    assert s.run((-5, 0), 1).velocities[0] == approx((-5, 0, 0), abs=0.01)


@pytest.mark.parametrize("degrees", [5, 30, 70])
def test_rests_under_a_sloping_ceiling_and_leaves_at_once(build, degrees):
    angle = math.radians(degrees)
    ceiling = profile([(0, 0), (-40 * math.cos(angle), 40 * math.sin(angle))])
    rest = -(1.5 + 0.3 / math.cos(angle)) / math.tan(angle)
    s = build(floor(), ceiling, start=(rest - 1, 0, 0))
    track = s.run((5, 0), 60)
    assert track.wander(30) < 1e-4
    assert track.end == approx((rest, 0, 0), abs=2e-3)
    assert s.run((-5, 0), 1).velocities[0] == approx((-5, 0, 0), abs=0.01)


def funnel(sides):
    rim = [(2 * math.cos(a), 2 * math.sin(a), 4) for a in np.linspace(0, math.tau, sides + 1)]
    return np.array([[(0, 0, 0), rim[k], rim[k + 1]] for k in range(sides)], float)


TRAPS = {
    "three faces": funnel(3),
    "cone": funnel(24),
    "gutter": profile([(-2, 4), (0, 0), (2, 4)]),
    "slot": shapes.join(box((-3, -3, -3), (-0.28, 3, 1)), box((0.28, -3, -3), (3, 3, 1))),
}


@pytest.mark.parametrize("name", TRAPS)
def test_comes_to_rest_in_a_wedge_and_can_jump(build, name):
    s = build(TRAPS[name], start=(0.05, 0.02, 3))
    fall = s.run((0, 0), 100)
    assert fall.grounded[-20:].all()
    assert fall.wander(20) < 1e-4
    assert np.count_nonzero(fall.landings) == 1
    assert abs(s.gaps(fall)[-1]) < 5e-3
    assert s.run((0, 0), 40, jump=5).path[:, 2].max() - fall.end[2] == approx(APEX, abs=5e-3)


@pytest.mark.parametrize("name", ["three faces", "cone", "gutter"])
def test_pushing_in_a_wedge_neither_climbs_nor_jitters(build, name):
    s = build(TRAPS[name], start=(0, 0, 1.5))
    rest = s.run((0, 0), 50).end
    track = s.run((4, 0), 40)
    assert track.grounded.all()
    assert track.wander(20) < 1e-4
    assert track.end == approx(rest, abs=0.01)


def test_walks_along_a_gutter_and_out_of_a_slot(build):
    gutter = build(TRAPS["gutter"], start=(0, 0, 0.5)).run((0, 3), 30)
    assert gutter.grounded.all()
    assert gutter.end[1] == approx(1.5, abs=0.01)
    slot = build(TRAPS["slot"], start=(0, 0, 1)).run((2, 0), 30)
    assert slot.end == approx((1, 0, 1), abs=0.02)


@pytest.mark.parametrize("rate", [30, 60, 240])
def test_a_jump_follows_the_formula_and_lands_once(build, rate):
    track = build(floor()).run((2, 0), 2 * rate, jump=5, dt=1 / rate)
    assert track.path[:, 2].max() == approx(APEX, abs=5e-3)
    (landing,) = np.flatnonzero(track.landings)
    assert (landing + 1) / rate == approx(2 * 5 / 9.81, abs=1 / rate)
    assert track.landings[landing] == approx(5, abs=9.81 / rate)
    assert track.end == approx((4, 0, 0), abs=1e-3)


def test_a_finely_meshed_wall_neither_brakes_nor_carries_a_jump(build):
    upright = shapes.matrix((0.3, 0, 1.6), (0, math.pi / 2, 0))
    mesh = shapes.moved(shapes.grid(64, 0.05, lambda x, y: 0 * x), upright)
    track = build(floor(), mesh).run((3, 0.5), 70, jump=5)
    assert track.path[:, 2].max() == approx(APEX, abs=5e-3)
    assert not track.grounded[:60].any()
    assert track.grounded[-1]


def test_a_ceiling_ends_the_rise(build):
    track = build(floor(), floor(z=2.3)).run((0, 0), 60, jump=5)
    assert track.path[:, 2].max() == approx(0.5, abs=1e-3)
    fall_ticks = track.landings.argmax() + 1 - track.path[:, 2].argmax()
    assert fall_ticks * DT == approx(math.sqrt(2 * 0.5 / 9.81), abs=1.5 * DT)


def test_a_jump_reaches_ledges_up_to_its_apex_and_not_a_step_more(build):
    for height, reached in ((APEX - 0.02, APEX - 0.02), (APEX + 0.12, 0)):
        s = build(floor(), box((0.3, -5, 0), (9, 5, height)))
        assert s.run((2, 0), 80, jump=5).end[2] == approx(reached, abs=1e-3)


def test_a_long_fall_with_a_hitch_lands_on_one_plane(build):
    s = build(floor(), start=(0, 0, 100))
    assert s.run((0, 0), 255).end[2] == approx(100 - 9.81 / 2 * (255 * DT) ** 2, abs=1e-3)
    hitch = s.run((0, 0), 1, dt=0.5)
    assert hitch.end == approx((0, 0, 0), abs=1e-3)
    assert hitch.landings[0] == approx(math.sqrt(2 * 9.81 * 100), rel=0.06)


def test_a_fall_stops_gaining_at_terminal_speed(build):
    assert build(start=(0, 0, 0)).run((0, 0), 400).velocities[-1] == approx((0, 0, -55), abs=1e-3)


def test_crouches_through_a_tunnel_and_waits_for_headroom(build):
    s = build(floor(), box((0, -2, 1.2), (2, 2, 3)), wall((-5, 0.3), (5, 0.3)), start=(-1, 0, 0))
    assert s.run((2, 1), 60).end[0] == approx(-0.3, abs=2e-3)
    assert s.mover.has_headroom(s.tuning, s.tuning.height)
    assert s.run((2, 1), 30, height=1.1).end[0] == approx(0.7, abs=2e-3)
    assert not s.mover.has_headroom(s.tuning, s.tuning.height)
    assert s.mover.has_headroom(s.tuning, 1.19 * s.size)
    # Asked to stand all the same, it grows only where there is room.
    out = s.run((2, 0), 60)
    assert abs(out.path[:, 2]).max() < 1e-3
    assert out.end[0] > 2.69
    assert s.run((-2, 0), 60).end[0] == approx(2.3, abs=2e-3)


def test_contacts_name_the_ground_and_the_wall():
    s = MoverScene(VARIANTS["plain"], [floor(), wall((1, -5), (1, 5))])
    s.run((3, 1), 30)
    (ground, up), (point, normal) = s.mover.contacts
    assert (ground[2], *up) == approx((0, 0, 0, 1), abs=1e-4)
    assert (point[0], *normal) == approx((1, -1, 0, 0), abs=1e-4)
    assert s.mover.velocity == approx((0, 1, 0), abs=1e-3)
    assert s.mover.own_velocity == approx((0, 1), abs=1e-3)
