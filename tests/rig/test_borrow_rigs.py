"""Borrowed clips on real rigs, measured on the actions as Blender plays them."""

from itertools import pairwise

import bpy
import numpy as np
import pytest

from support.corpus import load_rig
from support.limbs import LIMBS, limb_error
from support.lookalikes import add_mannequin, add_rigify, joints, poses, rename, strip
from tp_controller import api
from tp_controller.anim.roles import ROLES
from tp_controller.blender import compat
from tp_controller.blender.properties import stored_on

SHARES = [0.0, 0.27, 0.61, 1.0]


def rig_named(name):
    if name == "mannequin":
        return add_mannequin()
    return add_rigify() if name == "rigify" else load_rig(name)


def offer_only(rig, roles):
    for role in set(ROLES) - set(roles):
        api.configure_clip(rig, role, action=None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source_name", "target_name"),
    [
        (source_name, target_name)
        for source_name in ("mannequin", "quaternius-ual")
        for target_name in ("quaternius-ual", "kaykit-knight", "ozz-pab", "rigify")
        if source_name != target_name
    ],
)
def test_limbs_point_as_the_sources_do_and_the_rig_plays(scene, source_name, target_name):
    rig = strip(rig_named(target_name))
    source = rig_named(source_name)
    offer_only(source, ("idle", "walk", "run", "dodge", "attack"))

    report = api.borrow_clips(rig, source)

    given = api.set_up(source).clips
    assert report.clips.keys() == given.keys()
    assert not [each for each in report.warnings if "Constraints" in each]
    for role, name in report.clips.items():
        theirs = poses(source, bpy.data.actions[given[role]], SHARES)
        ours = poses(rig, bpy.data.actions[name], SHARES)
        assert limb_error(theirs, LIMBS[source_name], ours, LIMBS[target_name]) < 5.0, role

    def leg(each, name):
        bones = [each.data.bones[bone] for bone in LIMBS[name][2]]
        return sum((a.head_local - b.head_local).length for a, b in pairwise(bones)) * each.scale.x

    speed = api.settings(source).run_speed * leg(rig, target_name) / leg(source, source_name)
    assert api.settings(rig).run_speed == pytest.approx(
        speed, rel=0.02 if source_name == "mannequin" else 0.1
    )
    source.location.x += 20  # It is as solid as anything else.
    with api.Play(rig) as play:
        end = [play.step(api.Command(move=(0, 1))) for _ in range(40)][-1]
    assert end.state == "run"
    assert end.velocity[1] < -0.7 * speed


@pytest.mark.parametrize(
    "name", ["mannequin", pytest.param("kaykit-knight", marks=pytest.mark.slow)]
)
def test_a_rig_retargeted_on_to_itself_keeps_its_joints(scene, name):
    rig = rig_named(name)
    offer_only(rig, ("run", "dodge"))
    before, bones = api.set_up(rig).clips, rig.pose.bones.keys()
    after = api.borrow_clips(rig, rig, everything=True).clips
    for role, action in before.items():
        assert after[role] != action
        old, new = (joints(rig, bpy.data.actions[a], SHARES, bones) for a in (action, after[role]))
        assert np.linalg.norm(new - old, axis=2).max() < 1e-3


def test_a_copy_with_no_name_in_common_keeps_its_joints(scene):
    """Nothing can be copied here, so the whole of the fitting is measured."""
    rig = add_mannequin(clips=False)
    bones = rig.pose.bones.keys()
    rename(rig, {bone: f"j{index}" for index, bone in enumerate(bones)})
    source = add_mannequin()
    offer_only(source, ("walk", "dodge", "death"))
    for role, name in api.borrow_clips(rig, source).clips.items():
        theirs = joints(source, stored_on(source).clips[role].action, SHARES, bones)
        ours = joints(rig, bpy.data.actions[name], SHARES, [f"j{i}" for i in range(len(bones))])
        assert np.linalg.norm(ours - theirs, axis=2).max() < 1e-3, role


@pytest.mark.slow
@pytest.mark.parametrize("full", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_rigify_is_driven_through_its_controls_in_fk_and_ik(scene, full):
    rig, source = add_rigify(full), add_mannequin()
    offer_only(source, ("run",))
    switches = [bone for bone in rig.pose.bones if "IK_FK" in bone]

    report = api.borrow_clips(rig, source)

    assert [bone["IK_FK"] for bone in switches] == [0.0] * 4
    assert not [each for each in report.warnings if "Constraints" in each]
    action = bpy.data.actions[report.clips["run"]]
    curves = next(compat.curve_sets(action))[1]
    keyed = {curve.data_path.split('"')[1] for curve in curves}
    assert keyed >= {"root", "torso", "head", "thigh_fk.L", "foot_ik.R", "hand_fk.L", "hand_ik.L"}
    assert ("f_index.02.L" in keyed) == full
    assert not [name for name in keyed if name.startswith(("DEF-", "ORG-", "MCH-"))]
    theirs = poses(source, bpy.data.actions["Run"], SHARES)
    assert limb_error(theirs, LIMBS["mannequin"], poses(rig, action, SHARES), LIMBS["rigify"]) < 1.0
    assert rig.tp_controller_bones.parts["head"].bone == "ORG-spine.006"
    for given, made in zip(theirs, poses(rig, action, SHARES), strict=True) if full else ():
        finger, hand = made["DEF-f_middle.01.L"], made["DEF-hand.L"]
        assert np.degrees(given["fingers.L"].col[1].xyz.angle(finger.col[1].xyz)) < 5.0
        assert (finger.translation - hand.translation).length < 0.12
    for curve in [curve for curve in curves if "IK_FK" in curve.data_path]:
        curves.remove(curve)
    for bone in switches:
        bone["IK_FK"] = 0.0
    assert limb_error(theirs, LIMBS["mannequin"], poses(rig, action, SHARES), LIMBS["rigify"]) < 5.0


def test_a_rig_with_live_ik_is_driven_through_its_targets(scene):
    rig = strip(load_rig("boxman-blend"))
    bpy.context.scene.render.fps = 24
    source = add_mannequin()
    offer_only(source, ("run",))
    action = bpy.data.actions[api.borrow_clips(rig, source).clips["run"]]
    theirs, ours = (
        poses(source, stored_on(source).clips["run"].action, SHARES),
        poses(rig, action, SHARES),
    )
    for bone, own in {
        "thigh.L": "leg_upper.L",
        "shin.R": "leg_lower.R",
        "forearm.L": "arm_lower.L",
    }.items():
        for given, made in zip(theirs, ours, strict=True):
            assert np.degrees(given[bone].col[1].xyz.angle(made[own].col[1].xyz)) < 5.0, own
