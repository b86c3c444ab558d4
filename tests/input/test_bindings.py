import json

import bpy
import pytest

from tp_controller.game.command import Command
from tp_controller.game.snapshot import Event
from tp_controller.input.actions import ACTIONS, with_scripted_buttons
from tp_controller.input.bindings import LAYOUTS, Bindings
from tp_controller.input.controls import InputMapper
from tp_controller.input.labels import help_items
from tp_controller.input.response import InputSettings
from tp_controller.input.rumble import rumble_for
from tp_controller.settings.tuning import Tuning
from tp_controller.tick import TICK


def effect(bindings, use):
    controls = InputMapper(bindings, InputSettings())
    use(controls)
    return controls.commands([1.0], TICK, Tuning()), controls.take_requests()


@pytest.mark.parametrize("action", ACTIONS)
def test_every_action_can_be_rebound_to_a_key_a_mouse_button_and_the_pad(action):
    bindings = Bindings()
    uses = {
        ("key", "K"): lambda controls: controls.key("K", True),
        ("other_key", "BUTTON4MOUSE"): lambda controls: controls.key("BUTTON4MOUSE", True),
        ("pad", "paddle1"): lambda controls: controls.pad({"paddle1": 1.0}),
    }
    for (slot, name), use in uses.items():
        assert effect(bindings, use) == ([Command()], [])
        bindings = bindings.changed(action, slot, name)
        assert effect(bindings, use) != ([Command()], [])
    for old in ACTIONS[action].keys:
        assert effect(bindings, lambda c, old=old: c.key(old, True)) == ([Command()], [])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_use_real_keys_without_conflict_and_leave_the_pad(layout):
    bindings = Bindings().changed("jump", "pad", "guide").changed("jump", "key", "W")
    bindings = bindings.with_layout(layout)
    events = {item.identifier for item in bpy.types.Event.bl_rna.properties["type"].enum_items}
    assert {key for action in ACTIONS for key in bindings.keys(action)} <= events
    assert bindings.conflicts == {}
    assert bindings.get("jump", "pad") == "guide"


def test_conflicts_name_the_input_and_its_actions():
    bindings = Bindings().changed("jump", "other_key", "W").changed("walk", "pad", "a")
    assert bindings.conflicts == {"W": ["forward", "jump"], "a": ["jump", "walk"]}
    assert Bindings().changed("jump", "other_key", "SPACE").conflicts == {}


def test_text_keeps_changes_only_also_of_actions_that_are_not_registered_now():
    bindings = Bindings().with_layout("AZERTY").changed("glide", "key", "G")
    read = Bindings.from_text(bindings.changed("jump", "key", "").to_text())
    assert read.changes == {
        "forward": {"key": "Z"},
        "left": {"key": "Q"},
        "jump": {"key": ""},
        "glide": {"key": "G"},
    }


@pytest.mark.parametrize(
    "text",
    ["", "{", "[]", "3", '{"version": 0}', '{"version": 1, "changes": {"jump": 3}}', "[" * 10**5],
    ids=lambda text: text[:20],
)
def test_damaged_text_gives_the_defaults(text):
    assert Bindings.from_text(text) == Bindings()


def test_help_follows_the_device_and_the_bindings():
    def keys(bindings, pad=None):
        return [key for key, _ in help_items(bindings, pad, ["Move", "Look", "jump", "stop"])]

    assert keys(Bindings()) == ["WASD", "Mouse", "Space", "Esc"]
    assert keys(Bindings().with_layout("AZERTY"))[0] == "ZQSD"
    assert keys(Bindings().with_layout("LAPTOP"))[1] == "Arrows"
    assert keys(Bindings().changed("jump", "key", "MIDDLEMOUSE"))[2] == "Middle Click"
    assert keys(Bindings(), "xbox") == ["Left Stick", "Right Stick", "A", "Esc"]
    assert keys(Bindings(), "playstation")[2] == "Cross"
    assert keys(Bindings().changed("jump", "pad", "b"), "switch")[2] == "A"
    assert keys(Bindings().changed("jump", "key", "")) == ["WASD", "Mouse", "Esc"]


@pytest.mark.parametrize("size", [0.1, 1, 40])
def test_only_hits_and_hard_landings_rumble(size):
    tuning = Tuning(height=1.8 * size, jump_speed=5 * size)

    def shake(name, strength=0.0):
        return rumble_for(Event(name, (0, 0, 0), strength * size), tuning)

    assert shake("land", 5.1) is None and shake("footstep") is None
    assert 0 < shake("land", 8).strength < shake("land", 50).strength == 1
    assert shake("hit").strength > 0


def test_a_scripts_buttons_are_bound_whatever_they_are_called():
    before = dict(ACTIONS)
    bindings = Bindings(actions=with_scripted_buttons({"glide": "g", "pause": "K", "jump": "J"}))
    for key, pressed in {"G": {"glide"}, "K": {"pause"}, "J": set()}.items():
        (command,), requests = effect(bindings, lambda c, key=key: c.key(key, True))
        assert (command.pressed, requests) == (pressed, [])
    assert bindings.with_layout("AZERTY").to_text() == Bindings().with_layout("AZERTY").to_text()
    assert before == ACTIONS


def test_stored_bindings_gain_the_camera_key_without_a_conflict():
    def stored(**changes):
        return Bindings.from_text(json.dumps({"version": 1, "changes": changes}))

    assert stored(jump={"key": "J"}).keys("camera") == ["V"]
    taken = stored(dodge={"key": "V"}, jump={"other_key": "B"})
    assert taken.keys("camera") == ["T"] and not taken.conflicts
    assert Bindings.from_text(taken.with_layout("AZERTY").to_text()).keys("camera") == ["V"]
    chosen = Bindings.from_text(taken.changed("camera", "key", "V").to_text())
    assert chosen.conflicts == {"V": ["dodge", "camera"]}
    scripted = Bindings(actions=with_scripted_buttons({"vault": "v"}))
    assert scripted.keys("camera") == ["B"] and not scripted.with_layout("LAPTOP").conflicts
