"""Routes in scenes whose answers are known. The mover itself says whether one can be walked."""

import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from support import shapes
from support.routes import box_zone, doorway, spiral, two_platforms, walks_naively
from tp_controller.physics.navigation import Navigator, Navigators
from tp_controller.settings.tuning import Tuning, scaled_defaults

TUNING = Tuning()
WEST, EAST = (-3.0, -2.0, 0.0), (3.0, 2.5, 0.0)


def found(shape, start=WEST, goal=EAST, hazards=(), tuning=TUNING):
    """A route that is complete and needs no button is also walked."""
    world = shapes.world_of(shape, size=tuning.size)
    route = Navigator(world, tuning, hazards).find(start, goal)
    if route.is_complete:
        assert route.waypoints[-1].position == pytest.approx(goal, abs=0.1 * tuning.size)
        if moves(route) <= {"walk", "drop"}:
            assert walks_naively(world, tuning, points(route), 2.0 * tuning.size)
    return route


def points(route):
    return [each.position for each in route.waypoints]


def moves(route):
    return {each.move for each in route.waypoints}


def test_open_ground_is_crossed_in_one_line():
    assert len(found(shapes.floor()).waypoints) == 2


def test_a_route_round_a_wall_is_short_and_keeps_clear_of_its_end():
    route = found(shapes.join(shapes.floor(), shapes.wall((0, -20), (0, 4))), WEST, (3, -2, 0))
    assert 2 * math.hypot(3, 6) < route.length < 1.1 * 2 * math.hypot(3, 6)
    line = np.array(points(route))[:, :2]
    along = np.concatenate([np.linspace(*line[k : k + 2], 200) for k in range(len(line) - 1)])
    assert np.linalg.norm(along - (0, 4), axis=1).min() > 1.1 * TUNING.radius


@pytest.mark.slow_after_first
@pytest.mark.parametrize("angle", [0, 0.3, math.pi / 4])
@pytest.mark.parametrize("thickness", [0.02, 1.0])
@pytest.mark.parametrize("at", [0.0, 0.11, 0.23, 0.34])
def test_a_door_is_passed_only_if_it_is_wide_enough(at, thickness, angle):
    turn = shapes.matrix(rotation=(0, 0, angle))
    start, goal = map(tuple, shapes.moved(np.array([WEST, EAST]), turn).tolist())
    for width in (0.64, 0.58):
        door = shapes.moved(doorway(width, 3, thickness, at), turn)
        assert found(door, start, goal).is_complete == (width > 0.6)


@pytest.mark.parametrize("thickness", [0.05, 3.0])
@pytest.mark.parametrize(("top", "needs"), [(1.85, set()), (1.7, {"crouch"}), (1.3, {"crouch"})])
def test_a_low_opening_needs_a_crouch(top, needs, thickness):
    route = found(doorway(1.5, top, thickness))
    assert (route.is_complete, moves(route)) == (True, {"walk", *needs})


def test_an_opening_below_the_crouch_ends_the_route_at_the_wall():
    route = found(doorway(1.5, 1.2))
    assert not route.is_complete
    assert route.waypoints[-1].position == pytest.approx((-0.5, EAST[1], 0), abs=0.4)


@pytest.mark.parametrize(("size", "offset"), [(1, 0), (0.05, 0), (50, 0), (1, 10_000)])
def test_a_spiral_stair_is_climbed_at_any_size_and_place(size, offset):
    shape, top = spiral()
    place = shapes.matrix((offset, offset, 0), scale=size)
    start, goal = map(tuple, shapes.moved(np.array([WEST, top]), place).tolist())
    tuning = replace(TUNING, **{**scaled_defaults(size), "jump_speed": 0.0})
    route = found(shapes.moved(shape, place), start, goal, tuning=tuning)
    assert (route.is_complete, moves(route)) == (True, {"walk"})


@pytest.mark.parametrize(("degrees", "limit"), [(40, 45), (50, 45), (50, 55), (25, 20)])
def test_the_slope_limit_is_the_characters_own(degrees, limit):
    tuning = replace(TUNING, slope_limit=math.radians(limit))
    ramp = shapes.profile([(-4, 0), (0, 0), (3 / math.tan(math.radians(degrees)), 3), (9, 3)], 2)
    assert found(ramp, (-2, 0, 0), (8, 0, 3), tuning=tuning).is_complete == (degrees < limit)


@pytest.mark.parametrize(
    ("gap", "rise", "move"),
    [
        *[(0, 0.38, "walk"), (0, 0.45, "jump"), (0, 1.1, "jump"), (0, 1.5, None)],
        *[(0, -1, "drop"), (0, -4, "drop"), (0, -6, None)],
        *[(1, 0, "jump"), (2.5, 0, "jump"), (1.5, 0.6, "jump"), (2, -1, "jump"), (6, 0, None)],
    ],
)
def test_ledges_and_gaps(gap, rise, move):
    route = found(two_platforms(gap, rise), (-4, 0, 0), (gap + 4, 1, rise))
    assert (route.is_complete, moves(route)) == (move is not None, {"walk", move or "walk"})


def test_a_hazard_is_avoided_where_it_is_now():
    zone = box_zone((0, 0, 0), (1, 3, 0.1))
    navigator = Navigator(shapes.world_of(shapes.floor()), TUNING, [zone])
    assert max(abs(y) for _, y, _ in points(navigator.find((-4, 0, 0), (4, 0, 0)))) > 3.3
    assert not navigator.find((-4, 0, 0), (0, 0, 0)).is_complete
    assert navigator.find((0, 0, 0), (4, 0, 0)).is_complete
    zone.centre = (0, 20, 0)
    assert len(navigator.find((-4, 0, 0), (4, 0, 0)).waypoints) == 2


def test_a_moving_door_blocks_while_it_is_shut():
    world = shapes.world_of(doorway(1.5))
    leaf = shapes.mesh_of(shapes.box((-0.05, -1, 0), (0.05, 1, 3)))
    door, navigator = world.add_moving(leaf, np.eye(4)), Navigator(world, TUNING)
    assert not navigator.find(WEST, EAST).is_complete
    world.remove(door)
    assert navigator.find(WEST, EAST).is_complete


def work_of(search):
    """In slices of 100."""
    return next(count for count in range(10**6) if search.advance(100))


def test_a_huge_floor_costs_no_more_than_a_room():
    costs = []
    for half in (8, 5000):
        world = shapes.world_of(shapes.floor(half), shapes.wall((0, -3), (0, 3)))
        costs.append(work_of(Navigator(world, TUNING).search(WEST, EAST)))
    assert 0 < costs[1] <= costs[0]


@pytest.mark.parametrize("goal", [(5, 0, 0), (5, 0, 4), (0, 9, 30)], ids=["in", "on", "air"])
def test_a_hopeless_search_on_an_endless_floor_ends_soon(goal):
    world = shapes.world_of(shapes.box((3, -2, -1), (7, 2, 4)))
    world.add_floor(0.0)
    search = Navigator(world, TUNING).search((0, 0, 0), goal)
    assert work_of(search) < 1000
    assert not search.result.is_complete


def test_a_pit_that_is_entered_only_by_a_drop_is_not_given_up(monkeypatch):
    monkeypatch.setattr("tp_controller.physics.navigation.search._NODES_BEFORE_DOUBT", 1)
    level = shapes.join(two_platforms(0, -3), shapes.wall((-3, -4), (-3, 2)))
    assert found(level, (-5, -2, 0), (4, -2, -3)).is_complete


def test_a_route_is_the_same_in_slices_and_after_other_searches():
    world = shapes.world_of(shapes.rubble(3))
    start, goal = (-4, -4, 1), (4, 4, 1)
    used = Navigator(world, TUNING)
    used.find(goal, (-4, 4, 1))
    search = used.search(start, goal)
    assert work_of(search) > 3
    assert len(search.result.waypoints) > 2
    assert search.result == Navigator(world, TUNING).find(start, goal)


@pytest.mark.slow_after_first
@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_found_in_rubble_is_walked(seed):
    world, rng = shapes.world_of(shapes.rubble(seed)), Random(seed)
    navigator, walked = Navigator(world, TUNING), 0
    for _ in range(10):
        start, goal = ((rng.uniform(-5, 5), rng.uniform(-5, 5), 0.6) for _ in range(2))
        route = navigator.find(start, goal)
        if moves(route) <= {"walk", "drop"}:
            assert walks_naively(world, TUNING, points(route)), (start, goal)
            walked += route.length > 3
    assert walked


def test_random_points_are_inside_and_on_this_side_of_a_wall():
    navigator, rng = Navigator(shapes.world_of(doorway(0.3)), TUNING), Random(1)
    seen = {navigator.random_point(rng, WEST, lambda p: p[1] > 1, WEST).finish() for _ in range(20)}
    assert len(seen) > 10
    assert all(x < 0 and y > 1 for x, y, _ in seen)
    search = navigator.random_point(rng, WEST, lambda p: p[0] > 1, EAST)
    assert work_of(search) > 1 and search.result is None


def test_a_far_area_is_found_without_searching_all_the_ground_before_it():
    navigator = Navigator(shapes.world_of(shapes.floor(200)), TUNING)
    search = navigator.random_point(Random(0), WEST, lambda p: p[0] > 90, (95, 0, 0))
    assert work_of(search) < 200 and search.result[0] > 90


def test_like_characters_share_a_navigator():
    navigators = Navigators(shapes.world_of(shapes.floor()))
    assert navigators.of(TUNING) is navigators.of(replace(TUNING, run_speed=5.4, walk_speed=1))
    assert navigators.of(TUNING) is not navigators.of(replace(TUNING, radius=0.4))


def test_reach_tells_walking_from_jumping_from_no_way_back_from_not_at_all():
    level = shapes.join(
        shapes.box((-3, -3, -4), (3, 3, 0)),
        shapes.box((3, -3, -4), (6, 3, 0.9)),
        shapes.box((-7, -3, -4), (-3, 3, -3)),
        shapes.box((-3, 3, -4), (3, 6, 3)),
    )
    reach = Navigator(shapes.world_of(level), TUNING).survey((0, 0, 0), 50).finish()
    areas = {
        (access, height): reach.spacing**2 * sum(abs(p[2] - height) < 0.01 for p, _ in tiles)
        for access, tiles in reach.tiles.items()
        for height in (0, 0.9, -3, 3)
    }
    expected = {
        ("walk", 0): 36,
        ("jump_or_crouch", 0.9): 18,
        ("no_return", -3): 24,
        ("none", 3): 18,
    }
    assert {key: area for key, area in areas.items() if area} == pytest.approx(expected, rel=0.2)
    assert not reach.is_cut_short


@pytest.mark.parametrize("over", [0.05, 0.15, 0.2])
def test_one_who_hangs_on_the_rim_of_a_ledge_finds_its_way(over):
    navigator = Navigator(shapes.world_of(shapes.box((-6, -3, -1), (0, 3, 0))), TUNING)
    sunk = TUNING.radius - math.sqrt(TUNING.radius**2 - over**2)
    assert navigator.find((over, 0, -sunk), (-4, 0, 0)).is_complete


@pytest.mark.parametrize(("edge", "clearance"), [(9, 0.95), (1.7, 0.45)])
def test_with_room_a_corner_is_taken_wide_but_not_past_the_middle(edge, clearance):
    wall = shapes.box((-0.5, -9, 0), (0.5, 0, 3))
    world = shapes.world_of(shapes.join(shapes.box((-20, -8, -1), (20, edge, 0)), wall))
    navigator, ends = Navigator(world, TUNING), ((-15, -5, 0), (15, -5, 0))
    tight, wide = navigator.find(*ends), navigator.search(*ends, room=0.8).finish()
    assert max(y for _, y, _ in points(tight)) < 0.8
    assert clearance < max(y for _, y, _ in points(wide)) < edge - 0.45
    assert wide.length < 1.04 * tight.length and walks_naively(world, TUNING, points(wide))
