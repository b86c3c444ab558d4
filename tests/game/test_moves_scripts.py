"""States and listeners written by users, the samples, and the manual's examples."""

import math
import re
from pathlib import Path

import bpy
import pytest

from support.fingerprint import differences, fingerprint
from support.manual import run_examples
from support.moves import (
    DT,
    FORWARD,
    GAITS,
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
from tp_controller import api

pytestmark = pytest.mark.usefixtures("scene")
ROOT = Path(__file__).parents[2]


def run_in_text_editor(code):
    text = bpy.data.texts.get("Script") or bpy.data.texts.new("Script")
    text.from_string(code)
    with bpy.context.temp_override(edit_text=text):
        assert bpy.ops.text.run_script() == {"FINISHED"}


def run_sample(name):
    run_in_text_editor((ROOT / "samples" / "states" / f"{name}.py").read_text())


def state(name="mine", **members):
    """Registers a state that the button of its name starts."""
    members.setdefault("interrupts", lambda self, character: character.take_press(name))
    api.register_state(type("Mine", (api.State,), {"name": name, **members}))


def test_the_double_jump_doubles_the_apex_once_a_flight():
    floor()
    run_sample("double_jump")
    with api.Play(capsule()) as play:
        for _ in range(2):
            seen = (
                go(play, 31, press="jump")
                + go(play, 20, press="jump")
                + go(play, 100, press="jump")
            )
            assert max(s.position[2] for s in seen) == pytest.approx(25 / 9.81, abs=0.02)
            assert [s for s in states(seen) if "jump" in s] == ["jump", "double_jump"]
            assert states(seen)[-2:] == ["land", "idle"]


@pytest.mark.slow_after_first
@pytest.mark.parametrize("clip", ["Fall", "Glide"])
def test_the_glide_sinks_slowly_and_uses_a_clip_of_its_name(clip):
    floor()
    rig = mannequin(*GAITS, "Fall")
    if clip == "Glide":
        bpy.data.actions["Fall"].copy().name = "Glide"
    rig.location.z = 5
    run_sample("glide")
    run_sample("double_jump")
    with api.Play(rig) as play:
        last = go(play, 90, held={"glide"})[-1]
        assert (last.state, leading(last)) == ("glide", clip.lower())
        assert last.velocity == pytest.approx((0, -4.5, -1), abs=0.02)
        assert go(play, 10)[-1].velocity[2] < -2
        assert states(go(play, 300, held={"glide"})) == ["glide", "land", "idle"]


def test_the_examples_of_the_states_page():
    floor()
    names = run_examples("states.md")
    with api.Play(capsule("Hero")) as play:
        seen = go(play, 30, press="dash") + go(play, 30, press="dash")
        assert states(seen) == ["dash", "idle"]
        assert seen[-1].position[1] == pytest.approx(-3)
        go(play, 70, press="jump")
        api.unsubscribe("land", names["note"])
        go(play, 70, press="jump")
    assert names["landings"] == [("Hero", pytest.approx(5, abs=0.2))]
    api.unregister_state("dash")
    with api.Play(capsule()) as play:
        assert states(go(play, 5, press="dash")) == ["idle"]


def test_the_examples_of_the_moves_page():
    floor()
    rig, other = mannequin("Idle", "Attack_2"), capsule("Other", (0, -7, 0))
    run_examples("moves.md", api=api, rig=rig, other=other, lava=block((-1, 1), (-1, 1), (0, 1)))
    with api.Play(rig) as play:
        last = go(play, 30)[-1]
    assert (last.health, last.opponents["Other"].health, last.opponents["Other"].state) == (
        75,
        50,
        "run",
    )


def test_every_member_that_the_manual_promises_exists():
    promised = set(re.findall(r"`character\.(\w+)", (ROOT / "docs" / "states.md").read_text()))
    found = set()
    state(enter=lambda self, character: found.update(dir(character)))
    with api.Play(capsule()) as play:
        go(play, 1, press="mine")
    assert len(promised) > 25
    assert promised <= found


def test_hooks_run_in_order_and_a_held_button_enters_once():
    calls = []
    hooks = {
        h: lambda self, c, h=h: calls.append(h)
        for h in ("enter", "input", "tick", "redraw", "exit")
    }
    state(interrupts=lambda self, character: character.is_held("mine"), **hooks)
    with api.Play(capsule()) as play:
        go(play, 2, held={"mine"})
        play.show()
    assert calls == ["enter", "tick", "input", "tick", "redraw", "exit"]


def test_a_state_can_walk_as_the_built_in_ones_do():
    floor()
    state(tick=lambda self, character: (character.steer(), character.play_gaits()))
    with api.Play(capsule()) as play:
        last = go(play, 60, FORWARD, press="mine")[-1]
    assert (last.state, speed(last)) == ("mine", pytest.approx(5, abs=0.01))


def test_a_final_state_ignores_hits_but_not_death():
    state(is_final=True)
    with api.Play(capsule()) as play:
        go(play, 1, press="mine")
        assert states(go(play, 5, press={"hurt", "dodge"})) == ["mine"]
        play.damage(100)
        assert states(go(play, 5, press="mine")) == ["death"]


@pytest.mark.parametrize("name", ["idle", "jump", "dodge", "attack", "hit", "death"])
def test_a_replacement_starts_when_the_built_in_state_would(name):
    replacement = type("Mine", (api.State,), {"name": name, "tick": lambda self, c: c.emit("mine")})
    api.register_state(replacement)
    rig = capsule()
    for is_replaced in (True, False):
        with api.Play(rig) as play:
            play.damage({"hit": 1, "death": 100}.get(name, 0))
            last = go(play, 3, press=name)[-1]
        assert last.state == name
        assert ("mine" in [event.name for event in last.events]) == is_replaced
        if is_replaced:
            api.unregister_state(replacement)


def test_an_upper_state_runs_beside_the_legs_until_death():
    floor()
    state(layer="upper", tick=lambda self, character: character.emit("aiming"))
    with api.Play(capsule()) as play:
        last = go(play, 30, FORWARD, press="mine")[-1]
        assert (last.state, [event.name for event in last.events]) == ("run", ["aiming"])
        play.damage(100)
        assert not go(play, 2)[-1].events


@pytest.mark.parametrize(
    "hook", ["__init__", "interrupts", "enter", "input", "tick", "redraw", "exit"]
)
def test_an_exception_stops_play_restores_the_scene_and_names_the_state(hook):
    floor()
    state(**{hook: lambda *_: 1 / 0})
    rig = mannequin("Idle") if hook in ("tick", "exit") else capsule()
    api.set_up(rig)
    before, play = fingerprint(), api.Play(rig)
    with pytest.raises(
        api.Error, match=rf'"mine" failed in {hook}\(\): ZeroDivisionError.*line \d+'
    ):
        play.start()
        go(play, 20, FORWARD)
        go(play, 2, press="mine")
        play.show()
        play.stop()
    assert not play.running
    assert not differences(before)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda character: character.move(None),
        lambda character: character.move((1, 2, 3)),
        lambda character: character.move((math.nan, 0)),
        lambda character: character.jump("high"),
        lambda character: character.face((math.nan, 1)),
        lambda character: character.limit_fall(None),
        lambda character: character.play("mine", math.nan),
        lambda character: "nowhere",
        lambda character: True,
    ],
)
def test_a_bad_value_is_blamed_on_the_state_that_gave_it(mistake):
    state(input=lambda self, character: mistake(character))
    with pytest.raises(api.Error, match='state "mine"'), api.Play(capsule()) as play:
        go(play, 2, press="mine")


@pytest.mark.parametrize(
    ("members", "says"),
    [
        ({"name": ""}, "no name"),
        ({"layer": "legs"}, "layer"),
        ({"buttons": ["glide"]}, "buttons"),
        ({"roles": "glide"}, "roles"),
        ({"priority": "high"}, "priority"),
    ],
)
def test_a_malformed_state_is_refused(members, says):
    with pytest.raises(api.Error, match=says):
        state(**members)


def test_other_misuses_say_what_to_do():
    with pytest.raises(api.Error, match="subclass"):
        api.register_state(api.State())
    with pytest.raises(api.Error, match="No state 'idle' was registered"):
        api.unregister_state("idle")
    with pytest.raises(api.Error, match="a function"):
        api.subscribe(print, "land")


def test_listeners_hear_the_player_and_the_opponents():
    floor()
    heard = []
    for name in ("state", "footstep", "land", "hit", "death"):
        api.subscribe(name, heard.append)
    capsule("Foe", (0, -9, 0), opponent="stand", max_health=10)
    with api.Play(mannequin(*GAITS)) as play:
        seen = go(play, 80, press="jump") + until(play, lambda s: s.position[1] < -8.3, FORWARD)
        seen += go(play, 40, press="attack")
    own = [event for event in heard if event.character == "Mannequin"]
    assert [event.state for event in own if event.name == "state"] == states(seen)
    assert {event.name for event in own} == {"state", "footstep", "land"}
    running = sum(s.state == "run" for s in seen) * DT
    assert sum(event.name == "footstep" for event in own) == pytest.approx(running / 0.35, abs=1.5)
    assert [event.name for event in heard if event.character == "Foe"] == ["hit", "death", "state"]


def test_running_a_script_again_replaces_its_listener(capsys):
    for _ in range(3):
        # It must not import bpy: the module hangs at exit once a text has done so.
        run_in_text_editor(
            "from tp_controller import api\n"
            "def cheer(event): print('hop')\napi.subscribe('jump', cheer)"
        )
    with api.Play(capsule()) as play:
        go(play, 2, press="jump")
    assert capsys.readouterr().out.count("hop") == 1


def test_a_failing_listener_stops_play_and_is_named():
    def clumsy(event):
        raise KeyError(event.name)

    api.subscribe("jump", clumsy)
    with api.Play(capsule()) as play:
        with pytest.raises(api.Error, match=r'"clumsy".*state "jump": KeyError'):
            go(play, 2, press="jump")
        assert not play.running
