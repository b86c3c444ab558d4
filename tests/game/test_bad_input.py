"""Whatever a script passes to the API either works or raises api.Error, and harms nothing."""

import contextlib
import math
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Vector

from support import rigs
from support.fingerprint import differences, fingerprint
from support.moves import FORWARD, capsule, floor, go, states
from tp_controller import api
from tp_controller.game import registry
from tp_controller.play.replay import Replay
from tp_controller.rig import clip_list
from tp_controller.settings.declaration import settings_of
from tp_controller.settings.tuning import Tuning


def removed(blocks, *arguments):
    block = blocks.new("Gone", *arguments)
    blocks.remove(block)
    return block


@pytest.fixture
def rig(scene):
    floor()
    rig = rigs.stick()
    rigs.idle(rig)
    api.set_up(rig)
    return rig


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda play: play.show(math.nan), "share is nan. Give a number from 0 to 1"),
        (lambda play: play.show(None), "share is None. Give a number from 0 to 1"),
        (lambda play: play.damage("5"), "damage is '5'. Give a number that is 0 or more"),
        (lambda play: play.step((0, 1)), r"is \(0, 1\). Give an api.Command"),
    ],
)
def test_a_bad_call_is_refused_and_play_goes_on(rig, call, message):
    with api.Play(rig) as play:
        with pytest.raises(api.Error, match=message):
            call(play)
        assert go(play, 30, FORWARD)[-1].position[1] < -0.1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rig: api.Play(rig, progress=3), "progress is 3. Give a function"),
        (lambda rig: api.Play(rig, progress=lambda: None), "function that takes one number"),
        (lambda rig: api.import_clips(rig, None), "is None. Give a path or a list of paths"),
        (lambda rig: api.import_clips(rig, ["Walk.fbx", 3]), "Give a path or a list of paths"),
        (
            lambda rig: api.configure_clip(rig, "idle", action=removed(bpy.data.actions)),
            "action has been deleted.*Look it up again",
        ),
        (lambda rig: api.configure(rig, look_bone="a\0b"), "look_bone.*Give a name"),
        (lambda rig: api.configure(rig, run_speed=np.True_), "run_speed.*Give a number"),
        (lambda rig: api.Command(move=np.zeros(3)), "move is array.*Give two numbers"),
    ],
)
def test_the_error_has_the_cause_and_the_fix(rig, call, message):
    with pytest.raises(api.Error, match=message):
        call(rig)


def test_numpy_values_do_what_python_values_do(rig):
    def play_with(real, whole, truth, pair):
        api.configure(rig, run_speed=real(3.5), combo_length=whole(2), foot_ik=truth(False))
        api.configure_clip(rig, "idle", rate=real(0.5), fade=whole(1), loop=truth(False))
        api.configure_clip(rig, "extra_1", upper_body=truth(True))
        idle, extra = rig.tp_controller.clips["idle"], rig.tp_controller.clips["extra_1"]
        stored = api.settings(rig), idle.rate, idle.fade, idle.loop, extra.upper_body
        with api.Play(rig, whole(7)) as play:
            for _ in range(20):
                play.step(api.Command(pair([0, 1]), pair([0.25, 0]), zoom=whole(1)))
            play.damage(real(2.5))
            play.step()
            shown = play.show(real(0.5))
        return stored, shown.position, shown.health, play.take._recording.inputs.as_text()

    with_numpy = play_with(np.float32, np.int64, np.bool_, np.array)
    assert with_numpy == play_with(float, int, bool, tuple)


@pytest.mark.parametrize("seed", [np.int64(3), np.float32(0.1), None, (1, 2)])
def test_a_take_of_any_seed_is_baked_and_replays_the_same_fight(scene, seed):
    floor()
    player = capsule()
    capsule("Foe", at=(0, -2, 0), opponent="chase")
    with api.Play(player, seed) as play:
        played = [each.opponents for each in go(play, 240)]
    api.bake(play.take, player)
    replay = Replay.of_take(scene.tp_controller_takes.all[0])
    with replay.new_play(scene, None) as play:
        assert [replay.step(play).opponents for _ in played] == played


def test_a_share_beyond_the_last_tick_shows_its_nearer_end(rig):
    with api.Play(rig) as play:
        *_, before, latest = go(play, 30, FORWARD)
        assert play.show(-3).position == before.position != latest.position
        assert play.show(math.inf).position == latest.position


def test_built_in_buttons_work_in_any_letter_case(rig):
    api.configure_clip(rig, "extra_1", action="Idle")
    with api.Play(rig) as play:
        assert go(play, 90, FORWARD, held="SPRINT")[-1].state == "sprint"
        assert go(play, 120, press="Jump")[0].state == "jump"
        assert go(play, 1, press="Extra_1")[0].state == "extra_1"


@pytest.mark.parametrize(("declared", "expected"), [({"Jump": "J"}, "idle"), ({}, "jump")])
def test_a_states_own_button_is_read_as_it_is_spelled(rig, declared, expected):
    heard = []

    class Listening(api.State):
        name, buttons = "listening", declared

        def interrupts(self, character):
            heard.extend(name for name in ("Jump", "Wave") if character.take_press(name))
            return False

    api.register_state(Listening)
    with api.Play(rig) as play:
        assert states(go(play, 2, press={"Jump", "WAVE"})) == [expected]
        assert heard == ["Jump"]
        assert states(go(play, 2, press="JUMP")) == ["jump"]
        assert heard == ["Jump"]


def awkward_values():
    return [
        *(None, True, 0, -1, 2, 2**63, 10**400, 0.5, 1e308, -1e308, math.nan, math.inf, 1j),
        *("", "1", "idle", "a\0b", "\ud800", "x" * 5000, b"idle", Path("missing.fbx")),
        *(Decimal("0.5"), Decimal("NaN"), Fraction(1, 2), object(), print, len, int),
        *(np.float16(1), np.uint8(2), np.True_, np.float32("nan"), np.str_("idle")),
        *(np.array(1.0), np.array([]), np.array([0.0, 1.0]), np.eye(2), np.array(["a", "b"])),
        *((), [], {}, {"a": 1}, {1, 2}, [[]], [None], (1e308, 1e308), ("1", "2"), Vector((0, 1))),
        *(bpy.context.scene, bpy.data.actions, bpy.data.actions["Idle"]),
        *(removed(bpy.data.objects, None), removed(bpy.data.actions)),
    ]


def state_with(**members):
    return type("Odd", (api.State,), {"name": "dodge", **members})


def calls_outside_play(rig):
    def played(*arguments, **options):
        with api.Play(*arguments, **options) as play:
            play.step()
        play.take._recording.inputs.as_text()

    def registered(state):
        api.register_state(state)
        try:
            played(rig)
        finally:
            api.unregister_state(state)

    def subscribed(*arguments):
        api.subscribe(*arguments)
        api.unsubscribe(*arguments)

    return {
        "set_up": api.set_up,
        "settings": api.settings,
        "configure": api.configure,
        "Play": played,
        "seed": lambda junk: played(rig, junk),
        # What a function raises when it is called is the script's own affair.
        "progress": lambda junk: api.Play(rig, progress=junk),
        "import rig": lambda junk: api.import_clips(junk, []),
        "import paths": lambda junk: api.import_clips(rig, junk),
        "import path": lambda junk: api.import_clips(rig, [junk]),
        "borrow rig": api.borrow_clips,
        "borrow source": lambda junk: api.borrow_clips(rig, junk),
        "borrow everything": lambda junk: api.borrow_clips(rig, rig, everything=junk),
        "register": registered,
        "unregister": api.unregister_state,
        "event": lambda junk: subscribed(junk, print),
        "listener": lambda junk: subscribed("land", junk),
        "unsubscribe event": lambda junk: api.unsubscribe(junk, print),
        "unsubscribe listener": lambda junk: api.unsubscribe("death", junk),
        "state role": lambda junk: registered(state_with(roles=[junk])),
        **{
            f"state {name}": lambda junk, name=name: registered(state_with(**{name: junk}))
            for name in ("name", "layer", "buttons", "roles", "priority", "is_final")
        },
    }


def calls_in_play(play):
    return {
        "step": play.step,
        "show": play.show,
        "damage": play.damage,
        **{
            name: lambda junk, name=name: play.step(api.Command(**{name: junk}))
            for name in ("move", "look", "held", "pressed", "zoom")
        },
        "in move": lambda junk: play.step(api.Command(move=(junk, 0))),
        "in look": lambda junk: play.step(api.Command(look=(junk, junk))),
        "in held": lambda junk: play.step(api.Command(held=[junk])),
    }


def for_junk(check):
    """Every awkward value, and then whatever else Hypothesis makes up."""
    awkward = awkward_values()
    for value in awkward:
        check(value)
    leaves = st.sampled_from(awkward) | st.floats() | st.integers() | st.text() | st.binary()
    junk = leaves | st.lists(leaves, max_size=3) | st.tuples(leaves, leaves)

    @settings(max_examples=25)
    @given(junk)
    def search(value):
        check(value)

    search()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The truth value of an empty array")
def test_junk_outside_play_leaves_the_file_alone(rig):
    api.subscribe("death", repr)
    before = fingerprint()

    def check(junk):
        for call in calls_outside_play(rig).values():
            with contextlib.suppress(api.Error):
                call(junk)
        assert not differences(before)
        assert not registry._registered and registry._listeners == [("death", repr)]

    for_junk(check)


@pytest.mark.slow
def test_junk_in_play_neither_stops_it_nor_spoils_its_take(rig):
    before = fingerprint()

    def check(junk):
        with api.Play(rig) as play:
            for name, call in calls_in_play(play).items():
                with contextlib.suppress(api.Error):
                    call(junk)
                assert play.running, name
            play.step(api.Command(move=FORWARD))
            shown = play.show(0.5)
            assert np.isfinite([*shown.position, shown.health, *np.ravel(shown.camera)]).all()
        kept = play.take._recording.inputs
        assert kept.from_text(kept.as_text()).ticks == kept.ticks
        assert not differences(before)

    for_junk(check)


@pytest.mark.slow
def test_a_refused_setting_or_clip_option_changes_none_of_the_others(rig):
    def stored():
        rows = rig.tp_controller.clips
        return api.settings(rig), [[getattr(e, name) for name in clip_list._OPTIONS] for e in rows]

    def check(junk):
        calls = [
            *((api.configure, (), {"max_health": 7, name: junk}) for name in settings_of(Tuning)),
            *((api.configure_clip, ["hit"], {"fade": 7, e: junk}) for e in clip_list._OPTIONS),
            (api.configure_clip, [junk], {"fade": 7}),
        ]
        api.configure(rig, max_health=100)
        api.configure_clip(rig, "hit", fade=0.1)
        for call, arguments, changes in calls:
            before = stored()
            try:
                call(rig, *arguments, **changes)
            except api.Error:
                assert stored() == before
            else:
                api.configure(rig, max_health=100)
                api.configure_clip(rig, "hit", fade=0.1)

    for_junk(check)
