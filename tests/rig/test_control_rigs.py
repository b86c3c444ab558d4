"""Clips on control rigs, measured on the deforming bones as Blender plays them."""

import math
import re
from functools import partial

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

from support import control_rigs
from support.control_rigs import CHAINS
from support.fingerprint import curves_of
from support.limbs import LIMBS, limb_error
from support.lookalikes import add_mannequin, edit_bones, play, poses
from support.rigs import IDLE, RUN, hold
from tp_controller import api
from tp_controller.anim.roles import ROLES

SHARES = np.linspace(0.0, 1.0, 7)
OWN = LIMBS["mannequin"]


def borrow_run(rig):
    """The new action, the run's poses on the mannequin, and the warnings about constraints."""
    source = add_mannequin()
    source.location.x = 20
    bpy.data.batch_remove([each for each in bpy.data.actions if each.name != "Run"])
    api.set_up(rig)
    for role in set(ROLES) - {"run"}:
        api.configure_clip(rig, role, action=None)
    report = api.borrow_clips(rig, source)
    warnings = [each for each in report.warnings if "onstraints" in each]
    given = poses(source, bpy.data.actions["Run"], SHARES)
    return bpy.data.actions[report.clips["run"]], given, warnings


def keyed_bones(action):
    return {curve.data_path.split('"')[1] for curve in curves_of(action)}


def assert_follows(rig, given, made, degrees=2.0):
    assert limb_error(given, OWN, made, OWN) < degrees
    bones = rig.data.bones
    for theirs, ours in zip(given, made, strict=True):
        for chain in CHAINS:
            for near, far in ((0, 1), (1, 2)):
                now = ours[chain[near]].translation - ours[chain[far]].translation
                at_rest = bones[chain[near]].head_local - bones[chain[far]].head_local
                assert now.length == pytest.approx(at_rest.length, abs=0.003)
            assert theirs[chain[2]].col[1].xyz.angle(ours[chain[2]].col[1].xyz) < math.radians(8)


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    ("build", "used", "unused"),
    [
        (control_rigs.with_tweaks, {"FK-thigh.L", "FK-hand.R"}, {"thigh.L", "STR-shin.L"}),
        (control_rigs.with_ik, {"grip foot.L", "aim hand.R"}, {"roll foot.L", "goal foot.L"}),
        (partial(control_rigs.with_ik, 0.5), {"aim foot.L"}, {"foot.L"}),
        (control_rigs.with_mmd_legs, {"足ＩＫ.L", "thigh.L"}, set()),
        (partial(control_rigs.with_switches, 1, 1.0), {"a shin.L"}, {"shin.L", "b foot.L"}),
        (partial(control_rigs.with_switches, 1, 0.0), {"b foot.L", "c hand.R"}, {"a shin.L"}),
        (partial(control_rigs.with_switches, 0, 0.625), {"a shin.L"}, {"shin.L"}),
    ],
    ids=["tweaks", "ik", "wrong pole angle", "mmd", "in fk", "in ik", "half switched"],
)
def test_a_rig_is_driven_through_the_controls_that_move_it(scene, build, used, unused):
    rig = build()
    settings = dict(rig.pose.bones["root"].items())

    action, given, warnings = borrow_run(rig)

    assert warnings == []
    assert dict(rig.pose.bones["root"].items()) == settings
    assert keyed_bones(action) >= used
    assert not keyed_bones(action) & unused
    with api.Play(rig) as session:
        end = hold(session, RUN, 40)[-1]
        session.show()
        ankles = [(rig.matrix_world @ rig.pose.bones[f"foot.{e}"].head) for e in "LR"]
    assert end.velocity[1] == pytest.approx(-4.5, rel=0.1)
    assert all(0.03 < e.z < 0.7 and abs(e.y - end.position[1]) < 0.8 for e in ankles)
    assert_follows(rig, given, poses(rig, action, SHARES))


def test_controls_in_any_rotation_mode_and_pose_on_a_rig_in_any_place(scene):
    rig, random = control_rigs.with_tweaks(), np.random.default_rng(3)
    for bone in rig.pose.bones:
        bone.rotation_mode = random.choice(["XYZ", "ZXY", "AXIS_ANGLE", "QUATERNION"])
        if bone.name.startswith(("FK-", "STR-")):
            bone.location = random.normal(size=3) * 0.05
    rig.matrix_world = Matrix.Rotation(2.0, 4, "Z") @ Matrix.Scale(0.01, 4)
    left = {bone.name: bone.location.copy() for bone in rig.pose.bones}

    action, given, warnings = borrow_run(rig)

    assert warnings == []
    assert {bone.name: bone.location for bone in rig.pose.bones} == left
    rig.matrix_world = Matrix()
    play(rig, action)
    for bone in rig.pose.bones:
        bone.location = left[bone.name]
    scene.frame_set(1)
    assert_follows(rig, given[:1], [{bone.name: bone.matrix for bone in rig.pose.bones}])


@pytest.mark.slow_after_first
@pytest.mark.parametrize("is_child", [True, False])
def test_an_armature_that_copies_another_follows(scene, is_child):
    rig, controls = control_rigs.copying_another(is_child)
    character = controls if is_child else rig

    action, given, warnings = borrow_run(character)

    assert ["Influence" in each for each in warnings] == ([] if is_child else [True])
    assert all(bone.constraints[0].influence == 1.0 for bone in rig.pose.bones)
    made = []
    for share in SHARES:
        poses(character, action, [share])
        made.append({bone.name: bone.matrix.copy() for bone in rig.pose.bones})
    assert_follows(rig, given, made)


def test_a_limit_that_bites_only_in_mid_clip_is_reported_with_its_figure(scene):
    rig = add_mannequin(clips=False)
    limit = rig.pose.bones["shin.L"].constraints.new("LIMIT_ROTATION")
    limit.owner_space, limit.use_limit_x, limit.min_x, limit.max_x = "LOCAL", True, -1.2, 1.2

    action, _, (warning,) = borrow_run(rig)

    shares = np.linspace(0.0, 1.0, 43)
    limited = poses(rig, action, shares)
    limit.enabled = False
    free = poses(rig, action, shares)
    assert limb_error(free[:1], OWN, limited[:1], OWN) < 0.1
    figure = float(re.search(r'"shin.L" is up to (\d+)° off', warning)[1])
    assert figure == pytest.approx(limb_error(free, OWN, limited, OWN), abs=1.0)


def test_a_limb_that_a_constraint_tears_off_is_reported(scene):
    rig = control_rigs.with_tweaks()
    control_rigs.constrain(rig, "shin.R", "COPY_LOCATION", "hips", influence=0.2)
    (warning,) = borrow_run(rig)[2]
    assert re.search(r'"shin.R" is torn off by up to [\d.]+ cm', warning)


def test_an_ik_arm_that_hangs_on_the_hips_goes_with_the_chest(scene):
    rig = control_rigs.with_ik()

    def rehang(bones):
        for side in "LR":
            arm = bones[f"upper_arm.{side}"]
            arm.use_connect, arm.parent = False, bones["hips"]

    edit_bones(rig, rehang)
    action, given, warnings = borrow_run(rig)
    assert warnings == []
    assert_follows(rig, given, poses(rig, action, SHARES))


def test_a_foot_that_hangs_on_the_root_stays_on_its_shin(scene):
    rig = add_mannequin(clips=False)

    def free_feet(bones):
        for side in "LR":
            bones[f"foot.{side}"].use_connect, bones[f"foot.{side}"].parent = False, bones["root"]

    edit_bones(rig, free_feet)
    for side in "LR":
        control_rigs.constrain(rig, f"shin.{side}", "IK", f"foot.{side}", chain_count=2)
        rig.pose.bones[f"shin.{side}"].lock_ik_x = True

    action, given, _ = borrow_run(rig)

    made = poses(rig, action, SHARES)
    assert_follows(rig, given, made)
    tail = Vector((0.0, rig.data.bones["shin.L"].length, 0.0))
    assert max((e["shin.L"] @ tail - e["foot.L"].translation).length for e in made) < 0.003


@pytest.mark.parametrize(
    "build", [control_rigs.with_ik, partial(control_rigs.with_switches, 1, 1.0)], ids=["ik", "fk"]
)
def test_feet_are_placed_on_a_slope_through_the_controls(scene, build):
    rig = build()
    api.set_up(rig)
    for role in set(ROLES) - {"idle"}:
        api.configure_clip(rig, role, action=None)
    api.borrow_clips(rig)
    bpy.ops.mesh.primitive_plane_add(size=40, rotation=(0, 0.35, 0))
    with api.Play(rig) as session:
        hold(session, IDLE, 40)
        session.show()
        ankles = [rig.matrix_world @ rig.pose.bones[f"foot.{side}"].head for side in "LR"]
    heights = [each.z + math.tan(0.35) * each.x for each in ankles]
    assert heights == pytest.approx([rig.data.bones["foot.L"].head_local.z] * 2, abs=0.015)


def test_a_control_rig_lends_its_clips_to_a_plain_one(scene):
    source = control_rigs.with_tweaks()
    given = borrow_run(source)[1]
    rig = add_mannequin(clips=False)
    action = bpy.data.actions[api.borrow_clips(rig, source).clips["run"]]
    assert_follows(rig, given, poses(rig, action, SHARES))


def test_a_foot_that_copies_its_control_about_other_axes_is_freed_from_it(scene):
    rig = add_mannequin(clips=False)

    def add_handles(bones):
        control_rigs.pre_bend(bones)
        for side in "LR":
            control_rigs.marker(bones, f"handle.{side}", bones[f"foot.{side}"].head.copy(), None)
            bones[f"foot.{side}"].use_inherit_rotation = False
            bones[f"handle.{side}"].roll = 1.5

    edit_bones(rig, add_handles)
    spaces = dict.fromkeys(("owner_space", "target_space"), "LOCAL_WITH_PARENT")
    for side in "LR":
        handle = f"handle.{side}"
        control_rigs.constrain(rig, f"shin.{side}", "IK", handle, chain_count=2)
        control_rigs.constrain(rig, f"foot.{side}", "COPY_ROTATION", handle, **spaces)

    action, given, (warning,) = borrow_run(rig)

    assert "key the Influence" in warning
    assert_follows(rig, given, poses(rig, action, SHARES))
