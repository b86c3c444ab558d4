"""The real game walks routes, and opponents find their way."""

import math
from random import Random

import numpy as np
import pytest

from support import corpus, levels, moves, shapes
from support.routes import (
    box_zone,
    capsule_spec,
    corpus_routes,
    doorway,
    spiral,
    started,
    travel,
    two_platforms,
    walks_naively,
)
from tp_controller import api
from tp_controller.game.pawn import Bystander
from tp_controller.physics.navigation import Navigators

pytestmark = pytest.mark.usefixtures("scene")

WEST, EAST = (-3.0, -2.0, 0.0), (3.0, 2.5, 0.0)
CATWALK = shapes.join(
    shapes.box((-9, -0.5, -1), (0.5, 0.5, 0)),
    shapes.box((-0.5, 0, -1), (0.5, 8, 0)),
    shapes.box((-9, 7, -1), (0, 8, 0)),
)
COURSES = {
    "door": (doorway(0.66), WEST, EAST, None),
    "tunnel": (doorway(1.2, 1.4, 3), WEST, EAST, "crouch"),
    "spiral": (spiral()[0], WEST, spiral()[1], None),
    "catwalk": (CATWALK, (-8, 0, 0), (-8, 7.5, 0), None),
    "gap": (two_platforms(2.5), (-5, -2, 0), (7, 1, 0), "jump"),
    "gap from its edge": (two_platforms(2), (-0.4, 0, 0), (7, 1, 0), "jump"),
    "ledge": (two_platforms(0, 1.0), (-5, -2, 0), (4, 1, 1), "jump"),
    "drop": (two_platforms(0, -3), (-5, -2, 0), (4, 1, -3), "fall"),
}


@pytest.mark.slow_after_first
@pytest.mark.parametrize("held", [(), ("walk",)], ids=["run", "walk"])
@pytest.mark.parametrize("style", ["game", "natural"])
@pytest.mark.parametrize("course", COURSES)
def test_a_course_is_finished_at_the_first_try(course, style, held):
    shape, start, goal, state = COURSES[course]
    game, follower = started(capsule_spec(), shapes.world_of(shape), start, motion_style=style)
    trip = travel(game, follower, goal, held, 40)
    assert (follower.status, len(trip.routes)) == ("arrived", 1)
    assert math.dist(game.player.position, goal) < 0.3
    assert state is None or state in trip.states


@pytest.mark.parametrize("absorption", [0.0, 1.0])
@pytest.mark.parametrize("places_feet", [False, True])
def test_a_natural_jump_leaves_before_the_edge(places_feet, absorption):
    world, settings = shapes.world_of(two_platforms(2.5)), {"jump_absorption": absorption}
    game, follower = started(capsule_spec(), world, (-5, 0, 0), motion_style="natural", **settings)
    game.player.places_feet = places_feet
    trip = travel(game, follower, (7, 0, 0))
    assert -0.8 < next(x for x, _, z in trip.positions if z > 0.02) < 0.0


def test_an_unreachable_goal_is_blocked_and_says_how_near_it_got():
    game, follower = started(capsule_spec(), shapes.world_of(doorway(0.3)), WEST)
    travel(game, follower, EAST)
    assert follower.status == "blocked"
    assert follower.how_near == pytest.approx(3.5, abs=0.3)


def test_it_plans_again_round_what_the_map_does_not_hold():
    shape = shapes.join(
        shapes.floor(8), *(shapes.wall((0, a), (0, b)) for a, b in ((-9, -0.5), (0.5, 5)))
    )
    game, follower = started(capsule_spec(), shapes.world_of(shape), (-3, 0, 0))
    game.player.neighbours = [Bystander((0, 0, 0), 0.3, 1.8)]
    trip = travel(game, follower, (3, 0, 0))
    assert follower.status == "arrived"
    assert max(y for _, y, _ in trip.positions) > 5


@pytest.mark.parametrize("style", ["game", "natural"])
def test_it_plans_again_when_a_hazard_moves_into_its_way(style):
    world, zone = shapes.world_of(shapes.floor()), box_zone((0, 30, 0), (1, 2, 1))
    navigators = Navigators(world, [zone])
    game, follower = started(capsule_spec(), world, (-12, 0, 0), navigators, motion_style=style)
    travel(game, follower, (5, 0, 0), seconds=1)
    zone.centre = (0, 0, 0)
    trip = travel(game, follower, (5, 0, 0))
    assert follower.status == "arrived"
    assert all(
        math.hypot(max(abs(x) - 1, 0), max(abs(y) - 2, 0)) > 0.32 for x, y, _ in trip.positions
    )


def test_a_goal_that_moves_is_caught_with_few_searches():
    game, follower = started(capsule_spec(), shapes.world_of(shapes.floor()), (0, 0, 0))
    routes = []
    for tick in range(400):
        goal = (10.0, min(tick, 200) / 30, 0.0)
        follower.go_to(goal)
        game.step(follower.steer()._replace(held={"walk"}))
        routes += [] if routes and routes[-1] is follower.route else [follower.route]
    assert math.dist(game.player.position, goal) < 0.5
    assert len(routes) < 20


def foe_path(ticks, move=(0, 0), **settings):
    with api.Play(moves.capsule(**settings)) as play:
        seen = moves.go(play, ticks, move)
    return [each.opponents["Foe"] for each in seen]


@pytest.mark.slow_after_first
@pytest.mark.parametrize("style", ["game", "natural"])
@pytest.mark.parametrize("obstacle", ["fence", "hazard", "pit"])
def test_an_opponent_goes_round(obstacle, style):
    if obstacle == "pit":
        for x, y in (((-9, 9), (-2, 3)), ((-9, 9), (-9, -4)), ((3, 9), (-4, -2))):
            moves.block(x, y, (-1, 0))
    else:
        moves.floor()
        made = moves.block((-5, 3), (-4, -3), (0, 1))
        made.tp_controller_zone = "KILL" if obstacle == "hazard" else "NONE"
    moves.capsule("Foe", (0, -8, 0), opponent="follow", motion_style=style)
    seen = foe_path(480)
    assert math.dist(seen[-1].position, (0, 0, 0)) < 2.3
    assert all(each.health == 100 and abs(each.position[2]) < 0.1 for each in seen)


@pytest.mark.parametrize("style", ["game", "natural"])
def test_an_opponent_stops_at_a_hazard_that_has_no_way_round(style):
    moves.block((-3, 3), (-10, 3), (-1, 0))
    moves.block((-5, 5), (-4, -3), (0, 1)).tp_controller_zone = "KILL"
    moves.capsule("Foe", (0, -9, 0), opponent="chase", motion_style=style)
    seen = foe_path(300)
    assert {each.health for each in seen} == {100}
    assert -5.5 < seen[-1].position[1] < -4.3


def test_an_opponent_does_not_walk_off_a_high_moving_platform(scene):
    moves.floor()
    lift = moves.block((-2, 2), (-7, -4), (2.8, 3))
    for frame in (1, 200):
        lift.keyframe_insert("location", frame=frame)
        lift.location.x += 0.5
    scene.frame_set(1)
    moves.capsule("Foe", (0, -5.5, 3), opponent="chase")
    seen = foe_path(180)
    assert seen[-1].position[1] > -5.3
    assert min(each.position[2] for each in seen) > 2.9


def test_an_opponent_follows_behind_a_wall_and_comes_home_round_it():
    moves.floor()
    moves.block((0.8, 9), (-2.2, -2), (0, 3))
    moves.capsule("Foe", (0, 2, 0), opponent="chase", sight_range=6, run_speed=3)
    with api.Play(moves.capsule()) as play:
        seen = moves.go(play, 50, moves.FORWARD) + moves.go(play, 70, moves.LEFT)
        seen += moves.go(play, 150)
        assert math.dist(seen[-1].opponents["Foe"].position, seen[-1].position) < 2
        assert seen[-1].position[0] > 4
        seen += moves.go(play, 300, moves.FORWARD, {"sprint"}) + moves.go(play, 800)
    assert math.dist(seen[-1].opponents["Foe"].position, (0, 2, 0)) < 0.3


@pytest.mark.slow
@pytest.mark.parametrize("name", corpus.LEVELS)
def test_the_routes_of_a_real_level_are_walked_and_are_as_short_as_recasts(name):
    spec = capsule_spec()
    world = shapes.world_of(levels.corpus_level(name)[0])
    navigators = None
    for index, route in enumerate(corpus_routes(name)):
        style = ("game", "natural")[index % 2]
        game, follower = started(spec, world, route["from"], navigators, motion_style=style)
        navigators = game.navigators
        trip = travel(game, follower, tuple(route["to"]))
        assert follower.status == "arrived", route
        assert math.dist(game.player.position, route["to"]) < 0.4, route
        assert trip.length <= 1.1 * route["length"], route


@pytest.mark.slow
@pytest.mark.parametrize("name", corpus.LEVELS)
def test_whatever_is_found_to_random_goals_in_a_real_level_is_walked(name):
    spec, rng = capsule_spec(), Random(name)
    triangles, spawn = levels.corpus_level(name)
    world = shapes.world_of(triangles)
    navigators, walked = started(spec, world, spawn)[0].navigators, 0
    for index, known in enumerate(corpus_routes(name)):
        x, y, z = np.add(known["to"], (rng.uniform(-5, 5), rng.uniform(-5, 5), 2)).tolist()
        goal = (x, y, world.ground_below((x, y, z)) or z)
        route = navigators.of(spec.tuning).find(spawn, goal)
        if not route.is_complete:
            continue
        walked += 1
        if {each.move for each in route.waypoints} <= {"walk", "drop"}:
            assert walks_naively(world, spec.tuning, [e.position for e in route.waypoints]), goal
        style = ("game", "natural")[index % 2]
        game, follower = started(spec, world, spawn, navigators, motion_style=style)
        travel(game, follower, goal)
        assert follower.status == "arrived", goal
        assert math.dist(game.player.position, goal) < 0.6, goal
    assert walked >= 4
