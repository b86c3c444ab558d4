"""Data from a later format gets a clear message, and stays as it is."""

import json
from pathlib import Path

import bpy
import pytest

from release.stored import stored_values
from support.fingerprint import differences, fingerprint
from tp_controller import api
from tp_controller.takes.properties import FORMAT_VERSION as TAKE_VERSION
from tp_controller.ui import bindings_table, preferences

SHOT = Path(__file__).with_name("fixtures") / "0.1.0/shot.blend"


@pytest.fixture
def hero(scene):
    bpy.ops.wm.open_mainfile(filepath=str(SHOT))
    return bpy.data.objects["Hero"]


def assert_refused(attempt):
    before, stored = fingerprint(), stored_values()
    with pytest.raises((api.Error, RuntimeError), match=r"newer version.*Update"):
        attempt()
    assert not differences(before)
    assert stored_values() == stored


@pytest.mark.parametrize(
    "attempt",
    [
        api.set_up,
        api.settings,
        api.borrow_clips,
        lambda rig: api.Play(rig).start(),
        lambda rig: api.configure(rig, radius=0.5),
        lambda rig: api.configure_clip(rig, "run", rate=2),
        lambda rig: api.import_clips(rig, SHOT),
        lambda rig: bpy.ops.tp_controller.set_up(),
        lambda rig: bpy.ops.tp_controller.reset_settings(),
        lambda rig: bpy.ops.tp_controller.add_extra(),
        lambda rig: bpy.ops.tp_controller.add_sound(),
        lambda rig: bpy.ops.tp_controller.remove_sound(),
        lambda rig: bpy.ops.tp_controller.import_preset(filepath=str(SHOT.parent / "camera.json")),
        lambda rig: bpy.ops.tp_controller.replay_take(),
    ],
)
def test_a_character(hero, attempt):
    hero.tp_controller.format_version += 1
    assert_refused(lambda: attempt(hero))


def test_the_sidebar_offers_none_of_its_settings(hero):
    assert bpy.types.TP_CONTROLLER_PT_movement.poll(bpy.context)
    hero.tp_controller.format_version += 1
    assert not bpy.types.TP_CONTROLLER_PT_movement.poll(bpy.context)


def test_an_opponent_sits_out_with_a_warning(hero):
    bpy.data.objects["Rival"].tp_controller.format_version += 1
    stored = stored_values()
    with api.Play(hero) as play:
        assert not play.step().opponents
        assert any('"Rival" was set up by a newer version' in each for each in play.warnings)
    rivals = [path for path in stored if path.startswith("objects[Rival]")]
    assert [stored_values()[path] for path in rivals] == [stored[path] for path in rivals]


@pytest.mark.parametrize("operator", ["switch_take", "trim_take", "delete_take", "replay_take"])
def test_a_take(hero, operator):
    bpy.context.scene.tp_controller_takes.all[0].format_version = TAKE_VERSION + 1
    assert_refused(getattr(bpy.ops.tp_controller, operator))


def test_playing_a_character_that_such_a_take_moves(hero):
    bpy.context.scene.tp_controller_takes.all[0].format_version = TAKE_VERSION + 1
    assert_refused(api.Play(hero).start)


def test_bindings_stay_until_they_are_reset(scene, monkeypatch):
    text = json.dumps({"version": 2, "changes": {"jump": {"chord": ["J", "K"]}}})
    monkeypatch.setattr(preferences.current(), "bindings", text)
    assert preferences.bindings().keys("jump") == ["SPACE"]
    assert "newer version" in bindings_table.problem_lines(preferences.bindings())[0]
    assert_refused(lambda: bpy.ops.tp_controller.switch_mode(action="sprint"))
    assert_refused(lambda: bpy.ops.tp_controller.use_layout(layout_name="AZERTY"))
    assert preferences.current().bindings == text
    bpy.ops.tp_controller.use_layout(layout_name="RESET")
    assert not bindings_table.problem_lines(preferences.bindings())
