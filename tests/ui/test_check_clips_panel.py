"""What is behind the Check Clips panel: its results, its preview and giving a role."""

import math

import bpy
import pytest

from support import rigs
from tp_controller import api
from tp_controller.blender.properties import stored_on
from tp_controller.ui import display, wording
from tp_controller.ui.operators.check_clips import TP_CONTROLLER_OT_preview_check
from tp_controller.ui.preview import ClipPreview
from tp_controller.ui.state import checks_of

operators = bpy.ops.tp_controller


@pytest.fixture
def rig(scene):
    made = rigs.stick()
    rigs.idle(made)
    rigs.gait(made, "Walk", 1.2)
    for name, bone in (("Wave", "hand.L"), ("Point", "hand.R")):
        rigs.add_clip(made, name, 24, lambda share, b=bone: {(b, "location"): (0, 0, share / 2)})
    operators.check_clips()
    return made


def choose(rig, name):
    display.options().active_check = [row.name for row in checks_of(rig).rows].index(name)


def test_the_list_has_every_action_and_belongs_to_one_character(rig):
    assert [row.check for row in checks_of(rig).rows] == api.check_clips(rig)
    assert sorted(row.name for row in checks_of(rig).rows) == ["Idle", "Point", "Walk", "Wave"]
    assert checks_of(rigs.stick("Other")) is None


def test_an_action_without_a_role_is_previewed_and_the_preview_follows_the_list(scene, rig):
    def hands():
        return [rigs.joint(rig, name)[2] for name in ("hand.L", "hand.R")]

    choose(rig, "Wave")
    actions = bpy.data.actions.keys()
    preview = ClipPreview(rig, scene, bpy.context.view_layer, TP_CONTROLLER_OT_preview_check.shown)
    try:
        preview.advance(0.5)
        assert hands() == pytest.approx([1.45, 1.2], abs=0.01)
        choose(rig, "Point")
        preview.advance(0.25)
        assert hands() == pytest.approx([1.2, 1.325], abs=0.01)
        choose(rig, "Walk")
        preview.advance(0.5)
        assert math.dist(rigs.joint(rig, "foot.L"), rigs.joint(rig, "foot.R")) > 0.6
    finally:
        preview.end()
    assert (bpy.data.actions.keys(), preview.needs_undo_step) == (actions, False)
    assert not checks_of(rig).is_outdated(rig)


def test_a_renamed_action_can_be_given_a_role_and_a_deleted_one_cannot(rig):
    api.configure_clip(rig, "attack", action="Walk", frame_start=3, frame_end=5)
    assert checks_of(rig).is_outdated(rig)
    rig.name, bpy.data.actions["Wave"].name = "Hero", "Salute"
    choose(rig, "Salute")
    operators.give_role(role="attack")
    check = checks_of(rig).chosen.check
    assert (check.action, check.role, check.frame_start, check.frame_end) == (
        "Salute",
        "attack",
        1,
        25,
    )
    assert api.set_up(rig).clips["attack"] == "Salute"
    with pytest.raises(RuntimeError, match='no clip role "waltz"'):
        operators.give_role(role="waltz")

    choose(rig, "Point")
    bpy.data.actions.remove(bpy.data.actions["Point"])
    bpy.data.actions.new("Point")
    assert checks_of(rig).chosen.action is None
    assert not operators.give_role.poll() and not operators.preview_check.poll()
    assert stored_on(rig).clips["attack"].is_manual


def test_results_are_not_saved(rig, tmp_path):
    path = tmp_path / "a.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
    assert b"cast_from" in path.read_bytes() and b"active_check" not in path.read_bytes()
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert checks_of(bpy.data.objects["Stick"]) is None


def test_a_name_wider_than_the_sidebar_is_broken_and_loses_nothing():
    assert wording.wrapped("a Armature|Layer0 b", 6, len) == ["a", "Armatu", "re|Lay", "er0 b"]
