"""Turning, the gaits, braking, crouching and strafing."""

import math

import numpy as np
import pytest

from support.moves import (
    BACK,
    DT,
    FORWARD,
    GAITS,
    RIGHT,
    block,
    capsule,
    floor,
    go,
    leading,
    mannequin,
    speed,
    states,
    until,
)
from support.rigs import joint
from tp_controller import api

pytestmark = [pytest.mark.usefixtures("scene"), pytest.mark.slow]


@pytest.mark.parametrize("start", [0, 170, -170, 360])
@pytest.mark.parametrize("turn", [30, -90, 150, -179])
def test_it_turns_the_short_way_as_a_critically_damped_spring(start, turn):
    floor()
    start, turn = math.radians(start), math.radians(turn)
    with api.Play(capsule(heading=start)) as play:
        seen = go(play, 40, (-math.sin(turn), math.cos(turn)))
    swing = 2 / 0.12 * DT * np.arange(1, 41)
    expected = start + turn * (1 - (1 + swing) * np.exp(-swing))
    assert np.exp(1j * np.array([s.heading for s in seen])) == pytest.approx(
        np.exp(1j * expected), abs=1e-4
    )


def test_moving_follows_the_cameras_yaw():
    floor()
    with api.Play(capsule()) as play:
        play.step(api.Command(look=(math.pi / 2, 0)))
        assert go(play, 90, FORWARD)[-1].velocity == pytest.approx((-5, 0, 0), abs=1e-3)


@pytest.mark.parametrize("speeds", [(2, 5, 8), (3, 3, 3), (6, 2, 4), (8, 5, 2), (0, 4, 0)])
@pytest.mark.parametrize(
    "make", [capsule, lambda: mannequin(*GAITS, "Sprint")], ids=["bare", "clips"]
)
def test_each_gait_reaches_its_speed_in_any_order(make, speeds):
    floor()
    rig = make()
    api.configure(rig, walk_speed=speeds[0], run_speed=speeds[1], sprint_speed=speeds[2])
    with api.Play(rig) as play:
        for gait, wanted in zip(("walk", "run", "sprint"), speeds, strict=True):
            last = go(play, 80, FORWARD, {gait})[-1]
            assert (last.state, leading(last)) == (gait, gait)
            assert speed(last) == pytest.approx(wanted, abs=0.02)
            landed = go(play, 110, FORWARD, {gait}, "jump")[-1]
            assert speed(landed) == pytest.approx(wanted, abs=0.05)


def test_a_half_pushed_stick_walks_and_walk_by_default_runs_on_sprint():
    floor()
    rig = capsule()
    with api.Play(rig) as play:
        ends = [go(play, 80, (0, 0.5))[-1]]
        api.configure(rig, walk_by_default=True)
        ends += [go(play, 80, FORWARD, held)[-1] for held in ((), {"sprint"})]
    assert [(s.state, round(speed(s), 2)) for s in ends] == [("walk", 2), ("walk", 2), ("run", 5)]


@pytest.mark.parametrize(
    ("clips", "held", "expected"),
    [
        (("Brake",), (), ["run", "brake", "idle"]),
        (("Brake",), {"walk"}, ["idle"]),
        ((), (), ["idle"]),
    ],
)
def test_letting_go_at_a_run_brakes_where_there_is_a_clip(clips, held, expected):
    floor()
    with api.Play(mannequin(*GAITS, *clips)) as play:
        go(play, 60, FORWARD, held)
        seen = go(play, 70)
        assert states(seen) == expected
        assert speed(seen[-1]) == 0
        go(play, 60, FORWARD)
        go(play, 8)
        assert go(play, 1, BACK)[0].state == "run"


@pytest.mark.parametrize("clips", [None, GAITS, (*GAITS, "Crouch_Idle", "Crouch_Walk")])
def test_crouching_fits_under_a_roof_and_standing_waits_for_headroom(clips):
    floor()
    block((-3, 3), (-4, -2), (1.4, 2))
    rig = mannequin(*clips) if clips else capsule()
    with api.Play(rig) as play:
        assert go(play, 60, FORWARD)[-1].position[1] > -2
        under = until(play, lambda s: s.position[1] < -3, FORWARD, {"crouch"})
        assert speed(under[-1]) == pytest.approx(1.2, abs=0.02)
        assert states(go(play, 30, press={"jump", "attack"})) == ["crouch"]
        if clips:
            play.show()
            assert joint(rig, "head")[2] < 1.25
        out = until(play, lambda s: s.state != "crouch", FORWARD)
        assert out[-1].position[1] < -4.1
        assert out[-1].state == "run"


def test_strafing_blends_eight_directions_and_keeps_facing_the_view():
    floor()
    ways = {
        0: {"run"}, 45: {"run", "run_right"}, 90: {"run_right"}, 135: {"run_back_right"},
        180: {"run_back"}, 225: {"run_back_left"}, 270: {"run_left"}, 315: {"run", "run_left"},
    }  # fmt: skip
    with api.Play(mannequin()) as play:
        for degrees, roles in ways.items():
            right, forward = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
            last = go(play, 60, (right, forward), {"strafe"})[-1]
            assert last.heading == pytest.approx(0, abs=1e-3)
            assert {role for role, weight in last.weights.items() if weight > 0.05} == roles
            assert np.array(last.velocity[:2]) / speed(last) == pytest.approx(
                (-right, -forward), abs=0.01
            )
            assert 3 < speed(last) < 4.6


@pytest.mark.parametrize("make", [capsule, lambda: mannequin(*GAITS)], ids=["bare", "forward only"])
def test_strafing_needs_no_directional_clips(make):
    floor()
    with api.Play(make()) as play:
        for move in (RIGHT, BACK):
            last = go(play, 60, move, {"strafe"})[-1]
            assert last.heading == pytest.approx(0, abs=1e-3)
            assert -np.dot(last.velocity[:2], move) > 4


def test_a_crouched_strafe_walks_the_way_it_faces():
    floor()
    with api.Play(capsule()) as play:
        last = go(play, 60, RIGHT, {"strafe", "crouch"})[-1]
    assert (last.heading, last.velocity[0]) == pytest.approx((-math.pi / 2, -1.2), abs=0.01)
