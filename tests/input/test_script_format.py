import json
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tp_controller.errors import Error
from tp_controller.game.command import Command
from tp_controller.game.states import BUTTONS
from tp_controller.input import script
from tp_controller.input.script import parse_script, read_script
from tp_controller.takes.inputs import MAX_TICKS

SAMPLES = sorted((Path(__file__).parents[2] / "samples" / "scripts").glob("*.json"))


def test_steps_become_ticks():
    text = """[{"ticks": 2, "move": [0, 3], "turn": [90, 0], "held": "walk", "pressed": ["jump"]},
               {"damage": 5}]"""
    look = (math.pi / 4, 0)
    assert list(parse_script(text, BUTTONS)) == [
        (Command((0, 1), look, ["walk"], ["jump"]), 0),
        (Command((0, 1), look, ["walk"]), 0),
        (Command(), 5),
    ]


def test_rounding_does_not_add_up_and_the_longest_script_fits_a_take():
    assert parse_script(json.dumps([{"seconds": 0.04}] * 100), BUTTONS).ticks == 240
    assert parse_script('[{"seconds": 1800}]', BUTTONS).ticks == MAX_TICKS


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.upper().encode(),
        lambda text: text.title().encode(),
        lambda text: text.replace('"note": "', '"note": "é').encode("cp1252"),
    ],
)
def test_files_as_people_save_them(tmp_path, save):
    assert SAMPLES
    for sample in SAMPLES:
        (tmp_path / "a.json").write_bytes(save(sample.read_text()))
        assert read_script(tmp_path / "a.json", BUTTONS) == read_script(sample, BUTTONS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("3", "a script looks like"),
        ("{}", "no steps"),
        ('{"version": 2, "new": 1}', "version 2"),
        ('{"seed": 1.5, "steps": [{}]}', "whole number"),
        ("[{},\n 4]", "step 2: 4 is no step"),
        ('[{},\n\n{"secs": 1}]', 'line 3, step 2: "secs" is not known here. Perhaps "seconds"'),
        ('[{},\r\n{"pressed": "jupm"}]', 'line 2, step 2: .*not a button. Perhaps "jump"'),
        ('[{"seconds": "2"}]', "with no quotes"),
        ('[{"seconds": true}]', "Give a number"),
        ('[{"seconds": null}]', "holds null"),
        ("```json\n[{}]\n```", "backticks"),
        ('[{"seconds": NaN}]', "NaN"),
        ('[{"seconds": -1}]', "more than 0"),
        ('[{"seconds": 1e300}]', "limit of 1800 s"),
        ('[{"seconds": 1000}, {"seconds": 801}]', "step 2: .* limit is 1800 s"),
        ('[{"seconds": 1, "ticks": 3}]', "not both"),
        ('[{"move": [1]}]', "two numbers"),
        ('[{"move": [1, 0], "MOVE": [0, 1]}]', "twice"),
        ('[{"damage": -1}]', "0 or more"),
        ("[{},\n]", r"line \d, column \d: .*comma"),
        ("[{} // run\n]", "no comments"),
        ("[{'seconds': 1}]", "straight double quotes"),
        pytest.param("[" * 100_000, "nested", id="deep"),
    ],
)
def test_a_wrong_script_is_refused_with_the_place_and_the_cause(text, message):
    with pytest.raises(Error, match=message) as caught:
        parse_script(text, BUTTONS, "in.json")
    assert str(caught.value).startswith("in.json") and "\n" not in str(caught.value)


_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["jump", "", "\n"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("a"), inner),
)


@given(st.lists(st.dictionaries(st.sampled_from(script._STEP_KEYS), _VALUES), max_size=3))
def test_any_values_give_a_script_or_one_line(steps):
    try:
        assert len(steps) <= parse_script(json.dumps(steps), BUTTONS).ticks <= MAX_TICKS
    except Error as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize("buttons", [("jump", "Jump"), ("Jump", "jump")])
def test_a_states_button_is_told_from_a_built_in_one_by_its_exact_spelling(buttons):
    text = '[{"pressed": "Jump"}, {"pressed": "jump"}, {"pressed": "JUMP"}]'
    pressed = [command.pressed for command, _ in parse_script(text, buttons)]
    assert pressed == [{"Jump"}, {"jump"}, {"jump"}]
