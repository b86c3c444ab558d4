"""Standing, slopes, stairs and ledges, with radius 0.3, height 1.8, step 0.4 and 45 degrees."""

import math

import numpy as np
import pytest
from pytest import approx

from support import shapes
from support.mover_scene import DT, VARIANTS, MoverScene
from support.shapes import box, floor, profile, ramp, stairs


def towards(degrees, speed):
    return (speed * math.cos(math.radians(degrees)), speed * math.sin(math.radians(degrees)))


def resting_height(x, degrees):
    """Of the lowest point of a sphere that lies on the slope of `ramp`."""
    angle = math.radians(degrees)
    return x * math.tan(angle) + 0.3 / math.cos(angle) - 0.3


def ledge(height):
    return profile([(-30, 0), (0, 0), (0, height), (30, height)])


@pytest.mark.parametrize("degrees", [0, 20, 44, 45])
def test_stands_still_on_walkable_ground(build, degrees):
    s = build(ramp(degrees), start=(3, 0, resting_height(3, degrees) + 0.05))
    track = s.run((0, 0), 600)
    assert track.grounded.all()
    assert track.wander(601) < 1e-4
    assert track.end == approx((3, 0, resting_height(3, degrees)), abs=2e-4)
    assert s.mover.ground_normal[2] == approx(math.cos(math.radians(degrees)), abs=1e-3)


@pytest.mark.parametrize("heading", [0, 40])
@pytest.mark.parametrize("degrees", [5, 25, 44, 45])
def test_climbs_slopes_up_to_the_limit_at_full_speed(build, degrees, heading):
    track = build(ramp(degrees), start=(-1, 0, 0)).run(towards(heading, 5), 60)
    x, y = towards(heading, 5)
    assert track.grounded.all()
    assert track.end == approx((x - 1, y, resting_height(x - 1, degrees)), abs=2e-3)
    assert not track.stepped.any()


@pytest.mark.parametrize("heading", [0, 50])
@pytest.mark.parametrize("degrees", [46, 55, 70, 85])
def test_gains_no_height_on_steeper_slopes(build, degrees, heading):
    s = build(ramp(degrees), start=(-1, -10, 0))
    walk = s.run(towards(heading, 5), 40)
    assert walk.grounded.all()
    assert walk.path[:, 2].max() < 1e-3
    assert walk.end[0] == approx(-0.3 * math.tan(math.radians(degrees) / 2), abs=2e-3)
    assert walk.velocities[:, 1] == approx(towards(heading, 5)[1], abs=0.03)
    hops = s.run(towards(heading, 5), 200, jump=5, hop=True)
    assert hops.path[:, 2].max() < 5**2 / (2 * 9.81) + 5e-3
    assert hops.path[1:][hops.grounded, 2].max() < 1e-3


def test_hops_up_a_walkable_slope(build):
    track = build(ramp(40), start=(-1, 0, 0)).run((3, 0), 180, jump=5, hop=True)
    assert track.end[0] == approx(8, abs=0.02)
    assert track.end[2] >= resting_height(8, 40) - 0.02


@pytest.mark.parametrize(
    "shape", [ramp(45), stairs(30), stairs(30, 0.25, 0.22)], ids=["ramp", "stairs", "steep"]
)
def test_sprints_downhill_without_leaving_the_ground_and_can_jump(build, shape):
    s = build(shape, start=(6, 0, 9))
    s.run((0, 0), 80)
    top = s.position
    track = s.run((-8, 0), 60)
    assert track.grounded.all()
    assert track.end == approx((top[0] - 8, 0, 0), abs=2e-3)
    s.place(top)
    s.run((-8, 0), 10)
    jump = s.run((-8, 0), 35, jump=5)
    assert jump.path[:, 2].max() - jump.path[0, 2] == approx(5**2 / (2 * 9.81), abs=5e-3)


@pytest.mark.parametrize("heading", [0, 35, 75])
@pytest.mark.parametrize("speed", [0.2, 2, 8])
def test_climbs_stairs_from_rest_at_full_speed(build, speed, heading):
    vx, vy = towards(heading, speed)
    ticks = min(math.ceil(1.6 / vx / DT), 200)
    s = build(stairs(4), start=(-0.3, 0, 0))
    track = s.run((vx, vy), ticks)
    assert track.grounded.all()
    assert track.velocities[:, :2] == approx(np.tile((vx, vy), (ticks, 1)), abs=0.01 * speed)
    assert abs(s.gaps(track)).max() < 1e-3
    # All of the rise is marked as steps, for the model and the camera to smooth.
    assert track.stepped.sum() == approx(track.end[2], abs=0.01)
    assert track.end[2] > 0.05


def test_stays_where_it_stops_on_stairs(build):
    s = build(stairs(4), start=(-0.4, 0, 0))
    for _ in range(25):
        s.run((2, 0), 1)
        rest = s.run((0, 0), 5)
        assert rest.grounded.all()
        assert rest.wander(6) < 1e-4


@pytest.mark.parametrize("heading", [0, 45, 80])
@pytest.mark.parametrize("speed", [0.3, 3, 30])
def test_climbs_only_ledges_under_the_step_height(build, speed, heading):
    velocity = towards(heading, speed)
    ticks = min(math.ceil(0.5 / velocity[0] / DT), 150)
    low = build(ledge(0.39), start=(-0.31, 0, 0)).run(velocity, ticks)
    assert low.grounded.all()
    x = velocity[0] * ticks * DT - 0.31
    assert low.end[0] == approx(x, abs=2e-3)
    assert low.end[2] == approx(0.09 + math.sqrt(0.09 - min(x, 0) ** 2), abs=2e-3)
    for shape in (ledge(0.41), stairs(12, 0.3, 0.05), stairs(12, 0.39, 0.05)):
        high = build(shape, start=(-0.31, 0, 0)).run(velocity, ticks)
        assert high.grounded.all()
        assert high.path[:, 2].max() < 1e-3
        assert high.end[:2] == approx((-0.3, velocity[1] * ticks * DT), abs=2e-3)


@pytest.mark.parametrize("step", [0.1, 0.2, 0.3, 0.7])
@pytest.mark.parametrize("speed", [0.5, 8])
def test_the_step_height_is_a_setting(step, speed):
    for height, reached in ((step - 0.01, step - 0.01), (step + 0.01, 0)):
        s = MoverScene(VARIANTS["plain"], [ledge(height)], (-0.5, 0, 0), step_height=step)
        assert s.run((speed, 0), 100).end[2] == approx(reached, abs=1e-3)


LOW_OBSTACLES = {
    "sheet": shapes.wall((0, -9), (0, 9), 0.25),
    "plank": box((0, -9, 0.33), (1, 9, 0.36)),
    "bank": profile([(0, 0), (0.17, 0.3), (1, 0.3), (1.17, 0)]),
    "log": profile(
        [(0.17 * math.cos(a), 0.17 + 0.17 * math.sin(a)) for a in np.linspace(0, math.tau, 25)]
    ),
    "open stairs": shapes.join(
        *(
            box((0.3 * k, -9, z - 0.03), (0.3 * k + 0.2, 9, z))
            for k, z in enumerate([0.2, 0.4, 0.6, 0.4, 0.2])
        )
    ),
}


@pytest.mark.parametrize("speed", [1, 6])
@pytest.mark.parametrize("name", LOW_OBSTACLES)
def test_walks_over_low_obstacles_of_any_form(build, name, speed):
    track = build(floor(), LOW_OBSTACLES[name], start=(-1, 0, 0)).run((speed, 0), 180 // speed)
    assert track.grounded.all()
    assert track.end == approx((2, 0, 0), abs=0.02)


@pytest.mark.parametrize("speed", [0.5, 3, 8])
def test_passes_a_step_under_a_ceiling_and_a_door_with_a_sill(build, speed):
    ticks = round(2 / speed / DT)
    step = build(ledge(0.2), floor(z=2.02), start=(-1, 0, 0)).run((speed, 0), ticks)
    assert step.end == approx((1, 0, 0.2), abs=2e-3)
    sill, lintel = box((0, -0.4, 0), (0.15, 0.4, 0.1)), box((0, -0.4, 2), (0.15, 0.4, 3))
    jambs = box((0, -3, 0), (0.15, -0.4, 3)), box((0, 0.4, 0), (0.15, 3, 3))
    door = build(floor(), sill, lintel, *jambs, start=(-1, 0, 0)).run((speed, 0), ticks)
    assert door.end == approx((1, 0, 0), abs=2e-3)


def test_a_step_with_no_headroom_blocks_without_jitter(build):
    s = build(ledge(0.3), floor(z=2.0), start=(-1, 0, 0))
    track = s.run((3, 0), 90)
    assert track.end[0] < -0.2
    assert track.wander(30) < 1e-4
    assert s.gaps(track).min() > -1e-3


def test_climbs_stairs_while_pressed_against_their_wall(build):
    s = build(stairs(10), shapes.wall((-9, 0.3), (9, 0.3), 6), start=(-1, 0, 0))
    for direction in (1, -1):
        track = s.run((4 * direction, 3), 60)
        assert track.grounded.all()
        assert track.velocities[:, 0] == approx(4 * direction, rel=0.01)


@pytest.mark.parametrize("speed", [0.5, 5])
def test_falls_off_a_tall_ledge_but_steps_down_a_low_one(build, speed):
    ticks = round(1 / speed / DT) + 45
    low = build(ledge(0.39), start=(0.3, 0, 0.39)).run((-speed, 0), ticks)
    assert low.grounded.all()
    assert low.stepped.sum() == approx(-0.39, abs=0.01)
    tall = build(ledge(2), start=(0.3, 0, 2)).run((-speed, 0), ticks)
    assert np.count_nonzero(tall.landings) == 1
    assert tall.end[2] == approx(0, abs=1e-3)


def test_seams_and_bad_faces_in_a_floor_cost_no_speed(build):
    def tile(x, y, side):
        return shapes.quad((x, y, 0), (x + side, y, 0), (x + side, y + side, 0), (x, y + side, 0))

    tiles = []
    for x in range(-1, 11):
        small = [tile(x + dx, dy, 0.5) for dx in (0, 0.5) for dy in (-0.5, 0)]
        whole = tile(x, -0.5, 1)
        tiles += [small, [whole, whole], [whole[:, ::-1]]][x % 3]
    track = build(*tiles).run((5, 0.1), 110)
    assert track.grounded.all()
    assert track.velocities == approx(np.tile((5, 0.1, 0), (110, 1)), abs=0.01)
