"""Directed characters: marks, curves, clips and one another. A second has 24 frames."""

import math
import re
from random import Random

import bpy
import numpy as np
import pytest

from support import directing, motion, moves
from support.directing import degrees_between, distances_to, mark, outcomes, until_arrival
from tp_controller import api


@pytest.fixture
def hero(scene):
    moves.floor()
    return moves.capsule("Hero")


def frame_after(snapshots):
    return 1 + len(snapshots) * 24 / 60


def played(rig, *steps):
    api.direct(rig, steps)
    with api.Play(rig) as play:
        return until_arrival(play), play.warnings


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    ("gait", "goal", "arrive"),
    [
        ("walk", (3, -4), 140),
        ("run", (0.3, 8), 120),
        ("sprint", (0.3, 8), 200),
        ("walk", (0.2, 0), 40),
    ],
)
def test_a_mark_is_hit_in_place_facing_and_time(scene, gait, goal, arrive):
    moves.floor()
    moves.block((-2, 2), (4, 4.5), (0, 2))
    rig, target = moves.mannequin(*moves.GAITS), mark((*goal, 0.5))
    api.direct(rig, [{"go_to": target, "gait": gait, "face": (9, goal[1], 0), "arrive": arrive}])
    with api.Play(rig) as play:
        seen = until_arrival(play)
        later = moves.go(play, 40)[-1]
    assert [e.name for e in seen[-1].events if e.name != "state"] == ["arrive"]
    assert abs(frame_after(seen) - arrive) <= 2 and "earliest" not in str(play.warnings)
    for each in (seen[-1], later):
        assert math.dist(each.position, (*goal, 0)) < 0.05
        assert degrees_between(each.heading, math.pi / 2) < 3
    assert math.dist(seen[-75].position, (*goal, 0)) > 0.05, "it came early, and stood waiting"


def test_it_sets_off_in_time_for_a_crouch_and_a_slow_start(hero):
    moves.block((-100, 100), (-7, -3), (1.4, 5), "Roof")
    api.configure(hero, walk_to_run_time=2)
    seen, warnings = played(hero, {"go_to": (0, -8, 0), "gait": "run", "arrive": 260})
    assert "crouch" in moves.states(seen)
    assert warnings == [] and abs(frame_after(seen) - 260) <= 2


def test_an_arrival_that_cannot_be_made_names_a_frame_that_can(hero):
    seen, (warning,) = played(hero, {"go_to": (0, -9, 0), "arrive": 30})
    earliest = int(re.search(r"The earliest is frame (\d+)", warning)[1])
    assert earliest == math.ceil(frame_after(seen))
    seen, warnings = played(hero, {"go_to": (0, -9, 0), "arrive": earliest})
    assert warnings == [] and abs(frame_after(seen) - earliest) <= 2


def test_it_stops_beside_a_mark_that_is_solid(hero):
    crate = moves.block((-1, 1), (-5, -3), (0, 3))
    seen, warnings = played(hero, {"go_to": crate, "face": crate})
    assert "arrive" in [each.name for each in seen[-1].events] and warnings == []
    assert 1.3 <= math.dist(seen[-1].position, (0, -4, 0)) < 1.9


def test_a_mark_that_is_walled_in_blocks_and_the_next_direction_follows(hero):
    moves.block((-1, 1), (-5, -3), (0, 4))
    api.direct(hero, [{"go_to": (0, -4, 4)}, {"go_to": (2, 0, 0)}])
    with api.Play(hero) as play:
        first, second = until_arrival(play)[-1], until_arrival(play)[-1]
    assert "blocked" in [e.name for e in first.events]
    assert re.search(r"no way to \(0.00, -4.00, 4.00\), and stopped 4\.\d+ units", play.warnings[0])
    assert math.dist(second.position, (2, 0, 0)) < 0.05


@pytest.mark.slow
@pytest.mark.parametrize(
    ("gait", "most_acceleration", "most_turn"), [("walk", 6, 400), ("run", 12, 600)]
)
def test_a_curve_is_followed_naturally_whatever_the_style(
    scene, gait, most_acceleration, most_turn
):
    moves.floor()
    rig, line = moves.mannequin(*moves.GAITS, foot_ik=True), directing.slalom(1.0, 7.0)
    path = directing.curve(line)
    path.location.z = 1.5
    api.direct(rig, [{"follow": path, "gait": gait}])
    moved = motion.record(rig, [api.Command()] * (450 if gait == "walk" else 290))
    assert len(moves.ticks_of(moved.snapshots, "arrive")) == 1
    assert distances_to(line, moved.capsule).max() < 0.08
    assert math.dist(moved.capsule[-1], line[-1]) < 0.05
    assert np.percentile(motion.toe_slips(moved), 95) < 0.05
    assert motion.pelvis_acceleration(moved).max() < most_acceleration
    assert motion.turn_rate(moved).max() < most_turn


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS", "POLY"])
def test_it_goes_to_a_closed_curve_and_once_round_it(hero, kind):
    corners = [(3, 0, 0), (6, 3, 0), (9, 0, 0), (6, -3, 0)]
    path = directing.curve(corners, kind, is_cyclic=True)
    counts = len(bpy.data.curves), len(bpy.data.objects)
    seen, warnings = played(hero, {"follow": path, "gait": "run"})
    around = np.array([complex(*each.position[:2]) - 6 for each in seen])
    assert np.ptp(np.unwrap(np.angle(around))) > 0.98 * math.tau and warnings == []
    assert (len(bpy.data.curves), len(bpy.data.objects)) == counts


@pytest.mark.parametrize("aside", [0.0, 0.5])
def test_a_curve_that_doubles_back_is_followed_to_its_end(hero, aside):
    line = [(0, 0, 0), (0, -4, 0), (aside, -0.5, 0)]
    seen, warnings = played(hero, {"follow": directing.curve(line, "POLY")})
    assert warnings == []
    assert min(each.position[1] for each in seen) < -3.85
    assert math.dist(seen[-1].position, line[-1]) < 0.05


def test_a_chain_of_clips_plays_between_a_wait_and_a_walk(scene):
    moves.floor()
    rig = moves.mannequin(*moves.GAITS, "Land", "Crouch_Idle", "Attack_3")
    chain = {"play": "Crouch_Idle", "enter": "Land", "exit": "Attack_3", "seconds": 1}
    api.direct(rig, [{"wait": 0.5}, chain, {"go_to": (0, -2, 0)}])
    pelvis = motion.record(rig, [api.Command()] * 330)
    seen, heights = pelvis.snapshots, pelvis.pelvis[:, 2]
    assert moves.states(seen) == ["idle", "perform", "walk", "idle"]
    assert moves.seconds_in(seen, "perform") == pytest.approx(0.67 + 1 + 0.9, abs=0.05)
    assert seen[29].state == "idle" and seen[31].state == "perform"
    assert heights[110] < heights[0] - 0.2, "it crouches"
    assert seen[183].position[1] == pytest.approx(-1, abs=0.1), "the lunge carries it"


def test_it_looks_from_one_direction_until_another(scene):
    moves.floor()
    rig = moves.mannequin("Idle")
    api.direct(rig, [{"look_at": mark((3, -2, 1.6))}, {"wait": 1}, {"look_at": None}])
    yaws = []
    with api.Play(rig) as play:
        for ticks in (0, 58, 90):
            moves.go(play, ticks)
            play.show()
            yaws.append(rig.pose.bones["head"].matrix.to_euler().z)
    assert degrees_between(yaws[0], yaws[1]) > 30 and degrees_between(yaws[0], yaws[2]) < 10


def test_it_goes_after_a_character_and_stops_short_of_it(hero):
    api.direct(moves.capsule("Dog", (4, 0, 0)), [{"go_to": hero, "gait": "run", "face": hero}])
    with api.Play(hero) as play:
        moves.go(play, 60, moves.FORWARD)
        last = moves.go(play, 240)[-1]
    dog = last.opponents["Dog"]
    assert last.position[1] < -4 and 0.7 < math.dist(dog.position, last.position) < 1.5


def test_a_wanderer_keeps_to_its_area_and_stops_in_time(hero):
    api.direct(hero, [{"wander": mark((0, 0, 0), size=3), "seconds": 12}, {"go_to": (5, 0, 0)}])
    with api.Play(hero) as play:
        path = np.array([each.position for each in moves.go(play, 720)])
        assert math.dist(until_arrival(play)[-1].position, (5, 0, 0)) < 0.05
    assert np.abs(path[:, :2]).max() < 3.3
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() > 6


def test_the_players_move_overrides_directions_which_then_go_on(hero):
    api.direct(hero, [{"go_to": (0, -3, 0)}])
    with api.Play(hero) as play:
        assert moves.go(play, 60, moves.BACK)[-1].position[1] > 3
        assert math.dist(until_arrival(play)[-1].position, (0, -3, 0)) < 0.05


def test_a_directed_character_passes_the_player_and_is_no_foe(hero):
    api.direct(moves.capsule("Extra", (0, -4, 0), math.pi), [{"go_to": (0, 4, 0)}])
    with api.Play(hero) as play:
        seen = moves.go(play, 420, held={"strafe"})
    assert min(math.dist(e.opponents["Extra"].position, e.position) for e in seen) > 0.65
    assert math.dist(seen[-1].opponents["Extra"].position, (0, 4, 0)) < 0.05
    assert max(abs(each.heading) for each in seen) < 1e-6, "the player locked on to it"


def test_two_who_meet_head_on_pass_without_touching(hero):
    for name, side in (("A", 1), ("B", -1)):
        api.direct(moves.capsule(name, (9, 4 * side, 0)), [{"go_to": (9, -4 * side, 0)}])
    events, seen = outcomes(hero, 2, most=420)
    assert [each.name for each in events] == ["arrive"] * 2
    assert min(math.dist(*(e.position for e in s.opponents.values())) for s in seen) > 0.65


@pytest.mark.slow
@pytest.mark.parametrize("depth", [0.3, 3.0])
def test_three_from_each_side_get_through_a_doorway_for_one(hero, depth):
    hero.location.x, hero.location.y = 30, 30
    directing.doorway(0.85, depth)
    for x in (-1.5, 0, 1.5):
        for side in (-1, 1):
            api.direct(moves.capsule("Extra", (x, 3 * side, 0)), [{"go_to": (-x, -5 * side, 0)}])
    events, _ = outcomes(hero, 6, most=2400)
    assert [each.name for each in events] == ["arrive"] * 6


def test_a_player_who_stands_in_the_only_doorway_blocks_it(hero):
    directing.doorway(0.85)
    api.direct(moves.capsule("Extra", (0, 2, 0)), [{"go_to": (0, -3, 0)}])
    events, _ = outcomes(hero, 1, most=1200)
    assert [each.name for each in events] == ["blocked"]


@pytest.mark.parametrize("steps", [[{"wait": 0}], [{"wait": 4}, {"look_at": None}]])
def test_one_who_is_idle_in_the_only_doorway_steps_aside_and_goes_back(hero, steps):
    hero.location.x, hero.location.y = 30, 30
    directing.doorway(0.85)
    api.direct(moves.capsule("Guard", (0, 0, 0), 1.0), steps)
    api.direct(moves.capsule("Extra", (0, 2, 0)), [{"go_to": (0, -4, 0)}])
    with api.Play(hero) as play:
        guard, extra = map(moves.go(play, 900)[-1].opponents.get, ("Guard", "Extra"))
    assert math.dist(extra.position, (0, -4, 0)) < 0.05 and play.warnings == []
    assert math.dist(guard.position, (0, 0, 0)) < 0.05
    assert degrees_between(guard.heading, 1.0) < 3


def test_one_who_stands_on_a_mark_keeps_it(hero):
    api.direct(moves.capsule("First", (5, 0, 0)), [{"wait": 0}])
    api.direct(moves.capsule("Second", (5, 2, 0)), [{"go_to": (5, 0, 0)}])
    events, seen = outcomes(hero, 1, most=1200)
    assert [each.name for each in events] == ["blocked"]
    assert max(math.dist(e.opponents["First"].position, (5, 0, 0)) for e in seen) < 0.05


@pytest.mark.parametrize(("gait", "widest"), [("walk", 0.45), ("run", 0.8)])
def test_marks_without_a_stop_are_passed_in_stride(hero, gait, widest):
    line = [(0, 0, 0), (0, -6, 0), (1, -12, 0), (7, -12, 0), (7, -6, 0)]
    steps = [{"go_to": each, "gait": gait, "stop": False} for each in line[1:]]
    api.direct(hero, [steps[0], {"look_at": None}, *steps[1:]])
    events, seen = outcomes(hero, 4)
    path, first = [each.position for each in seen], moves.ticks_of(seen, "arrive")[0]
    assert [each.name for each in events] == ["arrive"] * 4
    assert moves.states(seen[: moves.ticks_of(seen, "arrive")[2] + 30]).count("idle") <= 1
    assert min(math.hypot(*each.velocity) for each in seen[first:-120]) > 0.7
    assert distances_to(line, path).max() < widest
    second, third = moves.ticks_of(seen, "arrive")[1:3]
    assert max(each.heading for each in seen[second:third]) < math.radians(110), "it zigzags"
    assert math.dist(path[-1], line[-1]) < 0.05, "it stops on the last"


@pytest.mark.slow
def test_two_groups_cross_a_narrow_bridge_and_nobody_is_driven_off_it(scene):
    moves.block((-0.5, 0.5), (-3, 3), (-1, 0))
    random = Random(0)
    for side in (-1, 1):
        moves.block((-5, 5), sorted((3 * side, 12 * side)), (-1, 0))
        for x in (-3, -1, 1, 3):
            rig = moves.capsule("Extra", (x, random.uniform(4, 7) * side, 0))
            api.direct(rig, [{"go_to": (x, -9 * side, 0)}])
    events, seen = outcomes(rig, 8)
    assert [each.name for each in events] == ["arrive"] * 8
    assert min(e.position[2] for s in seen for e in (s, *s.opponents.values())) > -0.2


@pytest.mark.parametrize("gait", ["walk", "run", "sprint"])
@pytest.mark.parametrize("danger", ["edge", "zone"])
def test_a_mark_with_no_room_to_swing_round_is_stopped_on(scene, gait, danger):
    moves.block((-2, 12), (-8.3 if danger == "edge" else -20, 2), (-1, 0))
    moves.block((-2, 12), (-12, -8.8), (0, 1)).tp_controller_zone = "KILL"
    rig = moves.capsule()
    api.direct(rig, [{"go_to": (e, -8, 0), "gait": gait, "stop": False} for e in (0, 8)])
    events, seen = outcomes(rig, 2)
    assert [each.name for each in events] == ["arrive"] * 2
    assert min(each.position[1] for each in seen) > -8.1


@pytest.mark.parametrize("gait", ["walk", "sprint"])
def test_it_stops_to_turn_back_and_on_a_mark_that_is_given_twice(hero, gait):
    marks = [(0, y, 0) for y in (-4, 0, -4, -4)]
    api.direct(hero, [{"go_to": each, "gait": gait, "stop": False} for each in marks])
    events, seen = outcomes(hero, 4)
    assert all(math.dist(e.position, at) < 0.05 for e, at in zip(events, marks, strict=True))
    assert min(each.position[1] for each in seen) > -4.1


def test_a_tiny_area_is_found_and_a_walled_in_one_is_soon_given_up(hero):
    for xs, ys in (
        ((6, 10), (2, 2.2)),
        ((6, 10), (-2.2, -2)),
        ((6, 6.2), (-2, 2)),
        ((10, 10.2), (-2, 2)),
    ):
        moves.block(xs, ys, (0, 4))
    tiny, walled = mark((0, -5, 0), size=0.1), mark((8, 0, 0))
    api.direct(hero, [{"wander": tiny, "seconds": 5}, {"wander": walled}])
    events, seen = outcomes(hero, 1)
    assert math.dist(seen[299].position, (0, -5, 0)) < 0.7
    assert events[0].name == "blocked" and len(seen) < 300 + 120
