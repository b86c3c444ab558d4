"""Mistakes that controllers of this design often make, and a button masher that frame for more."""

import math
from dataclasses import replace

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.moves import (
    ATTACKS,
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
)
from tp_controller import api
from tp_controller.game.game import Game
from tp_controller.game.simulation import Simulation, TickInput
from tp_controller.game.states import BUILT_IN
from tp_controller.ui.sound import FootstepPlayer


def spied(kind, log):
    """The same state, which also notes (character, layer, state, hook) for each call."""

    def noting(hook):
        def call(self, character):
            log.append((character.name, kind.layer, kind.name, hook))
            return getattr(kind, hook)(self, character)

        return call

    return type(kind.__name__, (kind,), {hook: noting(hook) for hook in ("enter", "tick", "exit")})


@pytest.fixture
def log(scene):
    floor()
    calls = []
    for kind in BUILT_IN:
        api.register_state(spied(kind, calls))
    return calls


def base_calls(log):
    return [f"{name}.{hook}" for _, layer, name, hook in log if layer == "base"]


def test_a_fatal_hit_makes_one_transition_and_death_does_not_fall_through(log):
    with api.Play(capsule()) as play:
        go(play, 5, FORWARD)
        log.clear()
        play.damage(60)
        play.damage(60)
        go(play, 200, FORWARD, press={"dodge", "attack", "jump"})
        assert base_calls(log) == ["run.exit", "death.enter", *["death.tick"] * 200]


def test_the_old_state_does_not_run_on_after_a_switch(log):
    with api.Play(capsule()) as play:
        log.clear()
        go(play, 2, press="jump")
        assert base_calls(log) == ["idle.exit", "jump.enter", "jump.tick", "jump.tick"]


def test_the_first_state_is_entered_once(log):
    with api.Play(capsule()) as play:
        go(play, 2)
    assert base_calls(log) == ["idle.enter", "idle.tick", "idle.tick", "idle.exit"]


def test_an_exit_time_is_read_from_the_states_own_clip(scene):
    floor()
    with api.Play(mannequin("Idle", *ATTACKS, "Hit")) as play:
        go(play, 235)  # The idle is at 98% of its four seconds.
        seen = [s for _ in range(15) for s in go(play, 4, press="attack")] + go(play, 70)
        assert seconds_in(seen, "attack") == pytest.approx(
            0.9 * (0.45 + 0.55) + 0.95 * 0.9, abs=3 * DT
        )
        go(play, 24, press="attack")
        assert seconds_in(go(play, 50, press="hurt"), "hit") == pytest.approx(0.475, abs=DT)


@pytest.mark.parametrize("tick", [1, 10, 26, 28])
def test_a_combo_press_is_not_erased(scene, tick):
    with api.Play(capsule()) as play:
        seen = go(play, tick, press="attack") + go(play, 90, press="attack")
    assert ticks_of(seen, "attack") == [0, max(27, tick)]
    assert states(seen) == ["attack", "idle"]


def test_a_dodge_with_no_input_goes_forwards(scene):
    with api.Play(capsule(heading=math.pi / 2)) as play:
        assert go(play, 40, press="dodge")[-1].position == pytest.approx((2.5, 0, 0), abs=0.01)


@pytest.mark.parametrize("damage", [0, 100])
def test_idle_and_death_do_not_keep_the_old_velocity(scene, damage):
    with api.Play(capsule()) as play:
        go(play, 60, FORWARD, {"sprint"})
        play.damage(damage)
        assert speed(go(play, 1 if damage else 30)[-1]) == 0


def test_a_fall_is_not_at_constant_speed(scene):
    floor()
    with api.Play(capsule(at=(0, 0, 20))) as play:
        assert go(play, 60)[-1].position[2] == pytest.approx(20 - 9.81 / 2, abs=0.01)


def test_the_apex_and_the_turn_do_not_depend_on_the_frame_rate(scene):
    rig, runs = capsule(), []
    for fps, ticks_a_redraw in ((12, 5), (60, 1), (144, 1)):
        scene.render.fps = fps
        with api.Play(rig) as play:
            seen = go(play, 1, RIGHT, press="jump")
            while len(seen) < 41:
                seen += go(play, ticks_a_redraw, RIGHT)
                for share in (0.4, 0.8) if fps > 60 else (1.0,):
                    play.show(share)
        runs.append([(*s.position, s.heading) for s in seen])
    assert runs[0] == runs[1] == runs[2]


def test_input_works_after_stop_and_start(scene):
    play, runs = api.Play(capsule()), []
    for _ in range(2):
        with play:
            runs.append(go(play, 40, FORWARD, press="dodge") + go(play, 5, press="attack"))
            play.damage(100)
    assert states(runs[1]) == ["dodge", "run", "attack"]
    assert runs[0] == runs[1]


def test_one_tick_without_input_does_not_reset_the_run_blend(scene):
    with api.Play(mannequin(*GAITS, "Brake", walk_to_run_time=1.0)) as play:
        go(play, 120, FORWARD)
        seen = go(play, 1) + go(play, 30, FORWARD)
    assert min(s.weights["run"] for s in seen) > 0.7
    assert states(seen) == ["run"]


def test_an_empty_sound_list_does_not_raise(scene):
    rig, sounds = mannequin(*GAITS), FootstepPlayer(seed=0)
    assert not rig.tp_controller.footstep_sounds
    heard = []
    api.subscribe("footstep", lambda event: heard.append(sounds.play(rig)))
    with api.Play(rig) as play:
        go(play, 60, FORWARD)
    sounds.close()
    assert len(heard) >= 2


def test_angles_of_0_and_360_are_one_heading(scene):
    with api.Play(capsule(heading=math.tau)) as play:
        for _ in range(4):
            play.step(api.Command(look=(math.pi / 2, 0)))
        assert max(abs(s.heading) for s in go(play, 30, FORWARD)) < 1e-5


@pytest.mark.parametrize("move", [(math.sqrt(0.5),) * 2, (1, 1)], ids=["round stick", "keys"])
def test_a_diagonal_is_as_fast_as_straight(scene, move):
    with api.Play(capsule()) as play:
        assert speed(go(play, 80, move)[-1]) == pytest.approx(5, abs=1e-3)


@pytest.fixture(
    scope="module",
    params=[
        "bare",
        *(pytest.param(each, marks=pytest.mark.slow) for each in ("clips", "upper body")),
    ],
)
def cast(request, registered):
    """A world with a ledge, a roof and a wall, and the specs that a real Play made for it."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    floor()
    block((-3, 3), (-2, 3), (0, 1.5))
    block((-3, 3), (1, 3), (2.9, 3.2))
    block((3, 4), (-9, 9), (0, 6))
    capsule("Foe", (1.5, 0, 1.5), opponent="chase")
    rig = capsule() if request.param == "bare" else mannequin()
    rig.location.z = 1.5
    api.configure(rig, upper_body_attacks=request.param == "upper body", dodge_cooldown=0.3)
    if request.param != "bare":
        api.configure_clip(rig, "extra_1", action="Attack_3")
        api.configure_clip(rig, "extra_2", action="Attack_2", trigger="hold", upper_body=True)
    with api.Play(rig) as play:
        session = play._session
    return session.game.world, session.specs


BUTTONS = ["jump", "dodge", "attack", "attack", "crouch", "sprint", "strafe", "extra_1", "extra_2"]
BURSTS = st.tuples(
    st.builds(
        api.Command,
        move=st.tuples(*[st.sampled_from([0, 1, -1, 0.3])] * 2),
        held=st.sets(st.sampled_from(BUTTONS), max_size=3),
        pressed=st.sets(st.sampled_from([*BUTTONS * 2, "respawn"]), max_size=3),
    ),
    st.lists(st.sampled_from([0, 0, 0, 1, 5, 60]), max_size=2),
    st.sampled_from([1, 1, 2, 7, 25]),
)


@pytest.mark.slow
@settings(max_examples=30)
@given(bursts=st.lists(BURSTS, min_size=12, max_size=40))
def test_mashing_buttons_breaks_no_invariant(cast, bursts):
    log = []
    world, specs = cast
    game = Game(
        world,
        [replace(e, states=[spied(s, log) for s in e.states]) for e in specs],
    )
    simulation = Simulation(game)

    def step(command):
        before, start = simulation.latest, len(log)
        simulation.step(TickInput(command))
        now = simulation.latest
        entries = [call[:2] for call in log[start:] if call[3] == "enter"]
        assert len(entries) == len(set(entries)), "two transitions in one tick"
        assert sum(now.weights.values()) == pytest.approx(1, abs=1e-9)
        for frame in now._presentation.frames:
            for heads in (frame.playheads, frame.upper):
                assert sum(head.weight for head in heads) == pytest.approx(1, abs=1e-9)
                assert min(head.weight for head in heads) >= 0
        if before.state == "death":
            assert (now.state != "death") == ("respawn" in command.pressed)
        assert (now.state == "death") == (now.health == 0)
        assert np.isfinite(now.position).all()

    for command, damages, ticks in bursts:
        for amount in damages:
            game.player.health.damage(amount)
        for tick in range(ticks):
            step(api.Command(command.move, held=command.held) if tick else command)

    # Left alone, both layers of both characters come to rest.
    foe = game.pawns[1]
    foe.tuning = replace(foe.tuning, opponent="stand")
    for _ in range(200):
        step(api.Command())
    for each in game.pawns:
        resting = "death" if not each.is_alive else "idle" if each.can_stand else "crouch"
        assert (each.base.state, each.upper.state) == (resting, "relaxed")

    game.stop()
    for machine in {call[:2] for call in log}:
        active = None
        for *_, name, hook in (call for call in log if call[:2] == machine):
            assert active == (None if hook == "enter" else name)
            active = None if hook == "exit" else name
        assert active is None
