"""Jumping, falling and landing."""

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
    mannequin,
    seconds_in,
    speed,
    states,
    ticks_of,
    until,
)
from tp_controller import api

pytestmark = [pytest.mark.usefixtures("scene"), pytest.mark.slow]


@pytest.mark.parametrize(("launch", "gravity"), [(5, 9.81), (9, 25), (2, 3)])
def test_a_jump_leaves_on_the_press_and_falls_from_its_apex(launch, gravity):
    floor()
    with api.Play(capsule(jump_speed=launch, gravity=gravity)) as play:
        seen = go(play, 120, press="jump")
    heights = [s.position[2] for s in seen]
    assert heights[0] > 0.02
    assert max(heights) == pytest.approx(launch**2 / (2 * gravity), abs=0.005)
    assert states(seen) == ["jump", "fall", "land", "idle"]
    assert seconds_in(seen, "jump") == pytest.approx(launch / gravity, abs=2 * DT)
    (landing,) = (e for s in seen for e in s.events if e.name == "land")
    assert landing.strength == pytest.approx(launch, abs=gravity * DT + 1e-9)


@pytest.mark.parametrize(
    ("coyote", "late", "jumps"), [(0.12, 7, True), (0.12, 9, False), (0.4, 22, True), (0, 1, False)]
)
def test_coyote_time(coyote, late, jumps):
    floor((-3, 3))
    block((-50, 50), (-50, 50), (-9, -8))
    with api.Play(capsule(coyote_time=coyote)) as play:
        until(play, lambda s: not s.grounded, FORWARD)
        go(play, late - 1, FORWARD)
        assert (go(play, 1, FORWARD, press="jump")[0].state == "jump") == jumps


def test_coyote_time_gives_no_second_jump():
    floor()
    with api.Play(capsule()) as play:
        seen = [s for _ in range(15) for s in go(play, 3, press="jump")]
    assert ticks_of(seen, "jump") == [0]


@pytest.mark.parametrize(("early", "jumps"), [(2, True), (7, True), (12, False)])
def test_a_press_just_before_landing_is_kept(early, jumps):
    floor()
    with api.Play(capsule()) as play:
        flight = next(i for i, s in enumerate(go(play, 100, press="jump")) if s.grounded)
        go(play, flight - early, press="jump")
        assert bool(ticks_of(go(play, 30, press="jump"), "jump")) == jumps


def test_air_control_bends_a_jump_by_its_setting():
    floor()
    ends = []
    for control in (0, 0.5, 1):
        with api.Play(capsule(air_control=control)) as play:
            go(play, 60, FORWARD)
            go(play, 1, FORWARD, press="jump")
            ends.append(go(play, 20, BACK)[-1].velocity[1])
    assert ends[0] == pytest.approx(-5, abs=0.01)
    assert 0 < ends[1] < 4
    assert ends[2] == pytest.approx(5, abs=0.1)


def test_a_fall_speeds_up_to_the_terminal_speed():
    floor()
    with api.Play(capsule(at=(0, 0, 80), terminal_speed=12)) as play:
        seen = go(play, 150)
    expected = np.minimum(9.81 * DT * np.arange(1, 151), 12)
    assert [-s.velocity[2] for s in seen] == pytest.approx(expected, abs=9.81 * DT)


def test_a_ceiling_ends_the_rise():
    floor()
    block((-3, 3), (-3, 3), (2.2, 3))
    with api.Play(capsule()) as play:
        seen = go(play, 60, press="jump")
    assert max(s.position[2] for s in seen) == pytest.approx(0.4, abs=0.02)
    assert seconds_in(seen, "jump") < 0.14
    assert states(seen) == ["jump", "fall", "land", "idle"]


@pytest.mark.parametrize("gait", ["walk", "run", "sprint"])
@pytest.mark.parametrize(("rise", "tread"), [(0.18, 0.3), (0.25, 0.27), (0.38, 1.0)])
def test_stairs_and_small_drops_never_show_the_fall(gait, rise, tread):
    floor()
    for step in range(8):
        block((-2, 2), (-20 + step * tread, -3 - step * tread), (0, (step + 1) * rise))
    with api.Play(capsule()) as play:
        seen = until(play, lambda s: s.position[1] < -22, FORWARD, {gait})
    assert max(s.position[2] for s in seen) == pytest.approx(8 * rise, abs=0.02)
    assert states(seen) == [gait]


def test_moving_jumping_or_dodging_cuts_a_landing_within_a_tenth_of_a_second():
    floor()
    with api.Play(mannequin(*GAITS, "Jump", "Fall", "Land")) as play:
        assert seconds_in(go(play, 130, press="jump"), "land") == pytest.approx(
            0.95 * 2 / 3, abs=0.03
        )
        for move, press, then in (
            (RIGHT, (), "run"),
            ((0, 0), "jump", "jump"),
            ((0, 0), "dodge", "dodge"),
        ):
            go(play, 1, press="jump")
            until(play, lambda s: s.state == "land")
            assert go(play, 5, move, press=press)[-1].state == then
            until(play, lambda s: s.state == "idle")


def test_a_running_jump_keeps_its_speed_through_the_landing():
    floor()
    with api.Play(mannequin(*GAITS, "Jump", "Fall", "Land")) as play:
        go(play, 60, FORWARD)
        seen = go(play, 100, FORWARD, press="jump")
    assert states(seen) == ["jump", "fall", "land", "run"]
    assert [speed(s) for s in seen] == pytest.approx([4.5] * 100, abs=0.05)
