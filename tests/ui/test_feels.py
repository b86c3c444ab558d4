"""The Feel menu sets movement and camera together, and names the feel that is in force."""

import itertools

import bpy
import pytest

from support import rigs, shots
from support.sidebar import draw_sidebar
from tp_controller import api
from tp_controller.blender import feels, presets

operators = bpy.ops.tp_controller
SHIPPED = ["Default", "Action Game", "Film Walk", "Platformer", "Realistic"]


@pytest.fixture(autouse=True)
def own_folder(scene, tmp_path, monkeypatch):
    monkeypatch.setattr(presets, "_user_folder", lambda kind: tmp_path / kind)


def shown():
    (menu,) = draw_sidebar("main").named("TP_CONTROLLER_MT_feel")
    return menu.text


def test_one_click_before_any_set_up_sets_both_for_the_characters_size():
    rig = bpy.context.view_layer.objects.active = rigs.stick()
    rig.scale *= 4
    drawn = draw_sidebar("main")
    assert "Feel" in drawn.texts() and shown() == "Default"
    assert [each.text for each in drawn.named("set_feel")] == SHIPPED
    drawn.named("set_feel")[2].button.press()
    tuning = api.settings(rig)
    assert (tuning.motion_style, tuning.walk_by_default, shown()) == ("natural", True, "Film Walk")
    assert tuning.middle_radius == pytest.approx(7.5 * tuning.height / 1.8)


def test_no_feel_leaves_anything_behind_for_the_next():
    rig, reached = shots.walker(), {}
    rig.scale *= 0.37
    api.set_up(rig)
    fresh = api.settings(rig)
    assert shown() == "Default"
    for name in itertools.chain(*itertools.permutations(SHIPPED, 2)):
        operators.set_feel(name=name)
        assert shown() == name
        assert reached.setdefault(name, api.settings(rig)) == api.settings(rig)
    assert vars(reached["Default"]) == pytest.approx(vars(fresh))


def test_a_change_makes_it_custom_and_saving_both_presets_makes_a_feel(tmp_path):
    rig = shots.walker()
    rig.tp_controller.height, rig.tp_controller.run_speed = 2.5, 1.0
    assert shown() == "Default"
    api.configure(rig, gravity=3.0)
    assert shown() == "Custom"
    for kind, expected in (("movement", "Custom"), ("camera", "Moon")):
        operators.add_preset(kind=kind, name="Moon")
        assert shown() == expected
    (tmp_path / "camera/Moon.json").write_text("{")
    assert shown() == "Custom"
    with pytest.raises(RuntimeError, match=r"Moon.json: Line 1"):
        operators.set_feel(name="Moon")
    with pytest.raises(RuntimeError, match='no feel "Mars"'):
        operators.set_feel(name="Mars")


def test_motion_matching_stays_on():
    rig = shots.walker()
    rig.tp_controller.motion_style = "matched"
    operators.set_feel(name="Realistic")
    assert (rig.tp_controller.motion_style, feels.feel_of(rig)) == ("matched", "Realistic")
