"""Awkward starts, changes of size, and bad input."""

import dataclasses
import math

import pytest
from pytest import approx

from support import shapes
from support.mover_scene import DT, VARIANTS, MoverScene
from support.shapes import box, floor, wall
from tp_controller.errors import Error
from tp_controller.physics.collision import World
from tp_controller.physics.mover import Mover
from tp_controller.settings.tuning import Tuning


@pytest.mark.parametrize("z", [0.35, 0, -0.01, -0.2, -0.3, -0.5, -1.2, -1.7, -2.5])
@pytest.mark.parametrize("ground", [floor(), box((-9, -9, -9), (9, 9, 0))], ids=["sheet", "slab"])
def test_a_sunk_or_hovering_start_stands_on_the_floor(build, ground, z):
    s = build(ground, start=(1, 2, z))
    assert s.placed
    assert s.mover.grounded
    assert s.position == approx((1, 2, 0), abs=1e-3)


@pytest.mark.parametrize("x", [-0.2, -0.01, 0, 0.1])
def test_a_start_in_a_wall_is_moved_aside(build, x):
    s = build(floor(), wall((0, -5), (0, 5)), start=(x, 0, 0))
    assert s.placed
    assert abs(s.position) == approx((0.3, 0, 0), abs=0.16)
    assert s.gaps(s.run((0, 0), 3)).min() > -1e-3


@pytest.mark.parametrize(
    ("low", "high"),
    [((-1, -1, -1), (1, 1, 1)), ((-1.5, -1.5, 0), (1.5, 1.5, 3)), ((-4, -4, -4), (4, 4, 4))],
)
@pytest.mark.parametrize("grounded", [False, True])
def test_a_start_inside_a_solid_ends_outside(build, low, high, grounded):
    s = build(box(low, high), *[floor(z=low[2])] * grounded)
    assert s.placed
    track = s.run((0, 0), 3)
    assert track.end[2] > high[2] - 1e-3 or abs(track.end[:2]).max() > high[0]
    assert s.gaps(track).min() > -1e-3


@pytest.mark.parametrize("winding", [1, -1])
def test_a_cube_used_as_a_room_is_left_alone(build, winding):
    s = build(box((-4, -4, 0), (4, 4, 3))[:, ::winding], start=(1, 1, 0))
    assert s.placed
    assert s.position == approx((1, 1, 0), abs=1e-3)
    assert (s.mover.enclosure is not None) == (winding > 0)


def test_a_start_deep_in_a_solid_is_refused(build):
    s = build(box((-50, -50, -10), (50, 50, 10)))
    assert not s.placed
    assert s.position == approx((0, 0, 0), abs=1e-6)


def test_a_start_on_a_slope_keeps_its_place_on_the_ground_plan(build):
    s = build(shapes.ramp(30), start=(3, 1, 3 * math.tan(math.radians(30))))
    assert s.mover.grounded
    assert s.position[:2] == approx((3, 1), abs=1e-4)


def test_a_start_high_up_falls_from_there(build):
    s = build(floor(), start=(0, 0, 3))
    assert s.placed
    assert not s.mover.grounded
    assert s.position[2] == approx(3)


def test_a_mover_that_was_never_placed_finds_the_virtual_floor():
    world = World()
    mover = Mover(world, (1e6, 0, 2))
    mover.move(Tuning(), (0, 0), DT)
    world.add_floor(1.5)
    for _ in range(59):
        mover.move(Tuning(), (1, 0), DT)
    assert mover.position == approx((1e6 + 59 * DT, 0, 1.5), abs=1e-4)


def test_grows_away_from_a_wall_and_no_wider_than_a_corridor():
    s = MoverScene(
        VARIANTS["plain"], [floor(), wall((-0.3, -5), (-0.3, 5)), wall((1.2, -5), (1.2, 5))]
    )
    s.tuning = dataclasses.replace(s.tuning, radius=0.6)
    assert s.run((0, 0), 1).end == approx((0.3, 0, 0), abs=1e-3)
    s.tuning = dataclasses.replace(s.tuning, radius=0.85)
    track = s.run((0, 3), 30)
    assert track.grounded.all()
    assert 0.3 < track.end[0] < 0.6
    assert track.end[1] == approx(1.5, abs=1e-3)


def test_a_lower_slope_limit_takes_effect_at_rest():
    s = MoverScene(VARIANTS["plain"], [shapes.ramp(30)], (3, 0, 1.9))
    s.tuning = dataclasses.replace(s.tuning, slope_limit=math.radians(20))
    assert s.run((0, 0), 120).end[2] == approx(0, abs=1e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {"radius": 2.0},
        {"step_height": 0.0},
        {"slope_limit": 0.0},
        {"radius": 0.02},
        {"step_height": 5.0},
    ],
    ids=str,
)
def test_extreme_settings_still_walk_jump_and_stop(settings):
    s = MoverScene(VARIANTS["plain"], [floor(), wall((3, -5), (3, 5), 9)], **settings)
    s.run((5, 0), 10)
    radius = min(s.tuning.radius, 0.9)
    assert s.run((5, 0), 80, jump=5).end == approx((3 - radius, 0, 0), abs=1e-3)


def test_bad_numbers_are_refused_and_change_nothing():
    s = MoverScene(VARIANTS["plain"], [floor()])
    for wanted, dt in (((math.nan, 0), DT), ((0, math.inf), DT), ((1, 0), -DT)):
        with pytest.raises(Error, match="finite speeds"):
            s.mover.move(s.tuning, wanted, dt)
    with pytest.raises(Error, match="valid location"):
        s.mover.place(s.tuning, (math.nan, 0, 0))
    with pytest.raises(Error, match="positive"):
        s.mover.move(s.tuning, (1, 0), DT, height=-1)
    s.mover.move(s.tuning, (1, 0), 0)
    assert s.run((1, 0), 60).end == approx((1, 0, 0), abs=1e-4)
