"""The dodge, the combo, being hit and dying, with clips and without."""

import math

import numpy as np
import pytest

from support.moves import (
    ATTACKS,
    BACK,
    DT,
    FORWARD,
    GAITS,
    LEFT,
    RIGHT,
    block,
    capsule,
    floor,
    go,
    leading,
    mannequin,
    seconds_in,
    speed,
    states,
    ticks_of,
    until,
)
from support.rigs import joint
from tp_controller import api

pytestmark = [pytest.mark.usefixtures("scene"), pytest.mark.slow]
DODGES = ("Dodge_Forward", "Dodge_Back", "Dodge_Left", "Dodge_Right")


def travel(snapshots, state, start=(0, 0, 0)):
    return np.subtract([s for s in snapshots if s.state == state][-1].position, start)


def mash(play, ticks):
    return [s for _ in range(ticks // 4) for s in go(play, 4, press="attack")]


@pytest.mark.parametrize(
    ("clips", "length", "far"), [(None, 0.5, 2.5), (GAITS, 0.5, 2.5), (GAITS + DODGES, 0.967, 3)]
)
def test_a_dodge_keeps_the_direction_it_began_with(clips, length, far):
    floor()
    with api.Play(mannequin(*clips) if clips else capsule()) as play:
        seen = go(play, 1, RIGHT, press="dodge") + go(play, 70, LEFT)
    assert seconds_in(seen, "dodge") == pytest.approx(length, abs=DT)
    assert travel(seen, "dodge") == pytest.approx((-far, 0, 0), abs=0.06)


def test_a_strafing_dodge_uses_the_clip_of_its_direction():
    floor()
    with api.Play(mannequin(*GAITS, *DODGES, dodge_cooldown=0)) as play:
        for move, role in ((BACK, "dodge_back"), (LEFT, "dodge_left"), (RIGHT, "dodge_right")):
            start = go(play, 1)[0].position
            seen = go(play, 1, move, {"strafe"}, "dodge") + go(play, 70, held={"strafe"})
            assert leading(seen[15]) == role
            assert max(abs(s.heading) for s in seen) < 0.02
            assert travel(seen, "dodge", start)[:2] == pytest.approx(
                -1.8 * np.array(move), abs=0.05
            )


@pytest.mark.parametrize("interrupted", [False, True])
def test_the_cooldown_starts_when_a_dodge_ends_however_it_ends(interrupted):
    floor()
    with api.Play(capsule()) as play:
        go(play, 5, press="dodge")
        if interrupted:
            play.damage(1)
        until(play, lambda s: s.state != "dodge")
        seen = [go(play, 1, press="dodge")[0] for _ in range(130)]
    assert [s.state for s in seen].index("dodge") * DT == pytest.approx(2, abs=2 * DT)


@pytest.mark.parametrize(
    ("window", "tick", "health"),
    [((0, 0), 12, 90), ((0.2, 0.6), 2, 90), ((0.2, 0.6), 12, 100), ((0.2, 0.6), 24, 90)],
)
def test_the_safe_window(window, tick, health):
    floor()
    with api.Play(capsule(invulnerable_start=window[0], invulnerable_end=window[1])) as play:
        go(play, tick, press="dodge")
        play.damage(10)
        after = play.step()
    assert (after.health, after.state) == (health, "dodge" if health == 100 else "hit")


@pytest.mark.parametrize("button", ["dodge", "attack"])
@pytest.mark.parametrize("obstacle", [None, "wall", "ledge"])
def test_a_roll_or_a_lunge_goes_through_the_mover(button, obstacle):
    floor((-0.4, 9) if obstacle == "ledge" else (-9, 9))
    block((-30, 30), (-30, 30), (-4, -3))
    if obstacle == "wall":
        block((-5, 5), (-0.72, -0.7), (0, 3))
    rig = mannequin("Idle", "Dodge_Forward", "Attack_3")
    api.configure_clip(rig, "attack", action="Attack_3")
    with api.Play(rig) as play:
        seen = go(play, 1, press=button)
        for _ in range(15):
            seen += go(play, 10)
            play.show()
            assert math.dist(joint(rig, "hips")[:2], seen[-1].position[:2]) < 0.5
    _, y, z = seen[-1].position
    if obstacle == "ledge":
        assert z == pytest.approx(-3, abs=0.02)
        assert seen[-1].grounded
    else:
        assert -y == pytest.approx(0.4 if obstacle else {"dodge": 3, "attack": 1}[button], abs=0.03)


def test_a_lunge_stops_short_of_the_foe_that_it_hits():
    floor()
    rig, _ = mannequin("Idle", "Attack_3"), capsule("Dummy", (0, -1.5, 0), opponent="stand")
    api.configure_clip(rig, "attack", action="Attack_3")
    with api.Play(rig) as play:
        last = go(play, 70, press="attack")[-1]
    assert last.opponents["Dummy"].health == 90
    assert last.position[1] == pytest.approx(-1.5 + 0.3 + 0.6 * 1.2, abs=0.1)


@pytest.mark.parametrize("length", [1, 2, 3, 5, 12])
def test_a_combo_of_any_length_chains_at_90_and_ends_at_95_percent(length):
    floor()
    with api.Play(capsule(combo_length=length, attack_time=1.0)) as play:
        seen = mash(play, 54 * (length - 1) + 56) + go(play, 40)
    assert ticks_of(seen, "attack") == [54 * stage for stage in range(length)]
    assert seconds_in(seen, "attack") == pytest.approx(0.9 * (length - 1) + 0.95, abs=1e-6)
    assert leading(seen[54 * (length - 1) + 20]) == (
        "attack" if length == 1 else f"attack_{length}"
    )
    assert states(seen) == ["attack", "idle"]


def test_movement_drops_to_a_third_while_attacking():
    floor()
    with api.Play(capsule()) as play:
        go(play, 60, FORWARD)
        assert speed(go(play, 15, FORWARD, press="attack")[-1]) == pytest.approx(5 / 3, abs=0.01)


@pytest.mark.parametrize(("pressed_at", "chained_at"), [(10, []), (28, [42]), (50, [50])])
def test_the_combo_window_is_editable(pressed_at, chained_at):
    floor()
    rig = capsule(attack_time=1.0)
    api.configure_clip(rig, "attack", combo_start=0.5, chain_at=0.7)
    with api.Play(rig) as play:
        seen = go(play, pressed_at, press="attack") + go(play, 80, press="attack")
    assert ticks_of(seen, "attack") == [0, *chained_at]


@pytest.mark.parametrize(("cancel_start", "state"), [(0.0, "dodge"), (0.8, "attack")])
def test_a_dodge_cancels_an_attack_inside_the_cancel_window(cancel_start, state):
    floor()
    rig = capsule(attack_time=1.0)
    api.configure_clip(rig, "attack", cancel_start=cancel_start)
    with api.Play(rig) as play:
        go(play, 10, press="attack")
        assert states(go(play, 20, press="dodge")) == [state]


@pytest.mark.parametrize("window", [(0.25, 0.6), (0.5, 0.5), (0.0, 1.0)])
def test_a_swing_hurts_once_as_its_window_opens(window):
    floor()
    rig, _ = capsule(attack_time=1.0), capsule("Dummy", (0, -1, 0), opponent="stand")
    api.configure_clip(rig, "attack", hit_start=window[0], hit_end=window[1], damage=7)
    with api.Play(rig) as play:
        healths = [s.opponents["Dummy"].health for s in go(play, 80, press="attack")]
    assert healths.index(93) == 60 * window[0]
    assert healths[-1] == 93


@pytest.mark.parametrize(
    ("at", "wall", "is_hit"),
    [
        ((0, -2.2, 0), False, True),
        ((0, -2.4, 0), False, False),
        ((0, 1, 0), False, False),
        ((0, -1.5, 0), True, False),
    ],
)
def test_a_swing_reaches_only_so_far_ahead_and_not_through_walls(at, wall, is_hit):
    floor()
    if wall:
        block((-2, 2), (-0.8, -0.7), (0, 3))
    rig, _ = capsule(), capsule("Dummy", at, opponent="stand")
    api.configure_clip(rig, "attack", reach=2.0)
    with api.Play(rig) as play:
        assert (go(play, 40, press="attack")[-1].opponents["Dummy"].health < 100) == is_hit


@pytest.mark.parametrize(("clips", "length"), [(None, 0.4), (GAITS, 0.4), ((*GAITS, "Hit"), 0.475)])
def test_a_hit_interrupts_anything_lets_it_move_and_ends_on_time(clips, length):
    floor()
    with api.Play(mannequin(*clips) if clips else capsule()) as play:
        for button in ("attack", "dodge", "jump", "crouch"):
            go(play, 5, held={button}, press=button)
            play.damage(1)
            seen = go(play, 100, RIGHT)
            assert seen[0].state == "hit"
            assert seconds_in(seen, "hit") == pytest.approx(length, abs=DT)
            assert seen[22].velocity[0] < -2


def test_two_hits_count_twice_and_the_second_starts_the_stagger_again():
    floor()
    with api.Play(capsule()) as play:
        play.damage(10)
        play.damage(15)
        seen = go(play, 12)
        seen += go(play, 60, press="hurt")
    assert [e.strength for s in seen for e in s.events if e.name == "hit"] == [10, 15, 10]
    assert seen[-1].health == 65
    assert seconds_in(seen, "hit") == pytest.approx(0.2 + 0.4)


@pytest.mark.parametrize("clips", [None, GAITS, (*GAITS, *ATTACKS, "Death")])
def test_the_dead_only_look_and_respawn(clips):
    floor()
    rig = mannequin(*clips) if clips else capsule()
    everything = {"jump", "attack", "dodge", "crouch", "sprint", "strafe", "hurt"}
    with api.Play(rig) as play:
        go(play, 40, FORWARD)
        play.damage(500)
        seen = [
            play.step(api.Command(RIGHT, (0.01, 0), everything, everything)) for _ in range(150)
        ]
        assert states(seen) == ["death"]
        assert ticks_of(seen, "death") == ticks_of(seen, "hit") == [0]
        assert (seen[-1].health, seen[-1].position, seen[-1].heading) == (
            0,
            seen[0].position,
            seen[0].heading,
        )
        assert seen[-1].camera != seen[30].camera
        if clips:
            play.show()
            assert joint(rig, "head")[2] < 0.45
        back = go(play, 1, press="respawn")[0]
        assert (back.state, back.health, dict(back.weights)) == ("idle", 100, {"idle": 1})
        assert back.position == pytest.approx((0, 0, 0), abs=0.05)
        assert [e.name for e in back.events] == ["respawn", "state"]
        assert go(play, 30, FORWARD)[-1].state == "run"


def test_death_in_the_air_still_falls():
    floor()
    with api.Play(capsule()) as play:
        go(play, 20, press="jump")
        play.damage(100)
        last = go(play, 90)[-1]
    assert (last.state, last.grounded) == ("death", True)
