"""Which roles Borrow Clips fills."""

import bpy
import pytest

from support.lookalikes import add_mannequin
from support.rigs import add_clip, joint
from tp_controller import api
from tp_controller.blender import compat, keyframes
from tp_controller.rig.borrowing import borrow_clips


def test_one_named_role_is_borrowed_in_place_of_its_clip(scene):
    rig = add_mannequin()
    before = api.set_up(rig).clips
    made = borrow_clips(rig, None, scene, scene.view_layers[0], roles=["run"]).clips
    assert list(made) == ["run"] and made["run"] != before["run"]
    assert api.set_up(rig).clips == before | made


def test_a_named_role_that_is_not_on_offer_is_refused(scene):
    rig = add_mannequin()
    actions = set(bpy.data.actions)
    with pytest.raises(api.Error, match="no clip for extra_1"):
        borrow_clips(rig, None, scene, scene.view_layers[0], roles=["run", "extra_1"])
    assert set(bpy.data.actions) == actions


def test_the_mannequin_lends_its_speed_at_any_frame_rate(scene):
    rig = add_mannequin(clips=False)
    scene.render.fps = 60
    borrow_clips(rig, None, scene, scene.view_layers[0], roles=["walk"])
    api.set_up(rig)
    assert api.settings(rig).walk_speed == pytest.approx(1.5, abs=0.02)


def test_a_walk_on_frozen_legs_does_not_block_a_borrowed_one(scene):
    rig = add_mannequin()
    for curve in compat.curves_of(bpy.data.actions["Walk"]):
        if not curve.data_path.startswith('pose.bones["root"]'):
            keyframes.scale_values(curve, 0.0, curve.evaluate(1))
    assert any('"Walk"' in each for each in api.set_up(rig).warnings)
    assert api.borrow_clips(rig).clips["walk"] == "Mannequin|Walk"


def test_its_own_idle_keeps_a_pose_that_only_borrowed_clips_key(scene):
    rig = add_mannequin(clips=False)
    add_clip(rig, "Idle", 8, lambda s: {("head", "location"): (0, 0, 0.01 * s * (1 - s))})
    rig.pose.bones["upper_arm.L"].rotation_quaternion = (0.8, 0.6, 0, 0)
    bpy.context.view_layer.update()
    hand = joint(rig, "hand.L")
    borrow_clips(rig, None, scene, scene.view_layers[0], roles=["walk"])
    with api.Play(rig) as play:
        play.step()
        play.show()
        assert joint(rig, "hand.L") == pytest.approx(hand, abs=0.02)
