"""Which bone is found for which part, on any naming, and what other builds make of a clip."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

from support.corpus import load_rig
from support.inventory import inventory
from support.limbs import LIMBS, limb_error
from support.lookalikes import NAMINGS, add_mannequin, add_rigify, edit_bones, poses, rename
from tp_controller import api
from tp_controller.anim.roles import ROLES
from tp_controller.rig.body_parts import ARM, LEG
from tp_controller.rig.borrowing import find_bones

SHARES = [0.0, 0.2, 0.45, 0.7]
MANNEQUIN = {
    "root": "root",
    "hips": "hips",
    "chest": "upper_chest",
    "neck": "neck",
    "head": "head",
} | {
    f"{side}_{part}": f"{bone}.{side[0].upper()}"
    for side in ("left", "right")
    for part, bone in ({p: p for p in (*ARM, *LEG, "thumb")} | {"middle": "fingers"}).items()
}


def found(rig):
    find_bones(rig, bpy.context.view_layer)
    return {row.name: row.bone for row in rig.tp_controller_bones.parts if row.bone}


def source_with(*roles):
    source = add_mannequin()
    for role in set(ROLES) - set(roles):
        api.configure_clip(source, role, action=None)
    return source


def test_each_naming_is_mapped(scene):
    for naming, names in NAMINGS.items():
        rig = add_mannequin(clips=False)
        rename(rig, names)
        rig.rotation_euler.z = 2.0
        assert found(rig) == {part: names[bone] for part, bone in MANNEQUIN.items()}, naming


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["quaternius-ual", "kaykit-knight", "ozz-pab", "boxman-blend", "DEF"]
)
def test_shape_alone_finds_the_limbs_that_names_do(scene, name):
    rig = add_rigify() if name == "DEF" else load_rig(name)
    by_name = {part: bone.replace("ORG-", "DEF-") for part, bone in found(rig).items()}
    names = {bone: f"j{index}" for index, bone in enumerate(rig.pose.bones.keys())}
    rename(rig, names)
    by_shape = found(rig)
    limbs = [p for p in by_name if p.partition("_")[2] in (*ARM[1:], *LEG)] + ["head"]
    assert len(limbs) >= 9
    assert {part: by_shape.get(part) for part in limbs} == {p: names[by_name[p]] for p in limbs}


def rebuild(bones, random):
    """An A-pose, other proportions, more spine, twist bones, no toes or fingers, and any axes."""
    for bone in bones:
        bone.use_connect = False
    for side, sign in (("L", 1), ("R", -1)):
        for name in ("toe", "fingertips", "fingers", "thumb"):
            bones.remove(bones[f"{name}.{side}"])
        shoulder = bones[f"upper_arm.{side}"].head.copy()
        for name in ("forearm", "hand"):
            bone = bones[f"{name}.{side}"]
            bone.head = (
                shoulder + Matrix.Rotation(sign * 0.9, 3, "Y") @ (bone.head - shoulder) * 1.2
            )
        bones[f"shin.{side}"].head.z += 0.07
    splits = [("spine", "chest"), ("chest", "upper_chest")]
    splits += [
        (f"{a}.{s}", f"{b}.{s}") for a, b in (("thigh", "shin"), ("forearm", "hand")) for s in "LR"
    ]
    for above, below in splits:
        extra = bones.new(f"{above}.001")
        extra.head = (bones[above].head + bones[below].head) / 2
        extra.parent, bones[below].parent = bones[above], extra
    for bone in bones:
        bone.head.z = min(bone.head.z, 0.94) * 0.7 + max(bone.head.z - 0.94, 0.0)
        bone.tail = bone.head + Vector(random.normal(size=3)).normalized() * 0.04
        bone.roll = random.uniform(-math.pi, math.pi)


@pytest.mark.slow_after_first
@pytest.mark.parametrize("seed", [0, 1])
def test_another_build_keeps_limb_directions_and_scales_its_stride(scene, seed):
    rig = add_mannequin(clips=False)
    bpy.data.batch_remove(list(rig.children))
    edit_bones(rig, lambda bones: rebuild(bones, np.random.default_rng(seed)))
    rest = {bone.name: bone.matrix_local.copy() for bone in rig.data.bones}
    source = source_with("walk")

    action = bpy.data.actions[api.borrow_clips(rig, source).clips["walk"]]

    theirs, ours = poses(source, bpy.data.actions["Walk"], SHARES), poses(rig, action, SHARES)
    assert limb_error(theirs, LIMBS["mannequin"], ours, LIMBS["mannequin"]) < 0.5
    assert api.settings(rig).walk_speed == pytest.approx(1.5 * 0.7, rel=0.01)
    for given, made in zip(theirs, ours, strict=True):
        for name in ("hips", "upper_chest", "head", "foot.L"):
            turn = given[name] @ source.data.bones[name].matrix_local.inverted()
            own = made[name] @ rest[name].inverted()
            assert np.abs(np.array(turn.to_3x3() - own.to_3x3())).max() < 0.01, name
        ankles = (min(pose[f"foot.{s}"].translation.z for s in "LR") for pose in (given, made))
        assert next(ankles) * 0.7 == pytest.approx(next(ankles), abs=0.03)


def test_an_edited_map_is_used_and_kept(scene):
    rig = add_mannequin(clips=False)
    rename(rig, NAMINGS["unreal"])
    found(rig)
    parts = rig.tp_controller_bones.parts
    parts["head"].bone, parts["neck"].bone = "neck_01", ""
    source = source_with("hit")

    action = bpy.data.actions[api.borrow_clips(rig, source).clips["hit"]]

    assert (parts["head"].bone, parts["neck"].bone) == ("neck_01", "")
    given, made = poses(source, bpy.data.actions["Hit"], [0.3])[0], poses(rig, action, [0.3])[0]
    assert rig.pose.bones["head"].matrix_basis == Matrix()
    assert np.allclose(made["head"].to_3x3(), given["head"].to_3x3(), atol=1e-3)
    parts["hips"].bone = 'gone"'
    with pytest.raises(api.Error, match='"gone"" as its hips'):
        api.borrow_clips(rig)
    rig.tp_controller_bones.format_version = 99
    with pytest.raises(api.Error, match="newer version"):
        api.borrow_clips(rig)


@pytest.mark.slow
def test_only_missing_roles_are_filled_unless_all_are_asked_for(scene):
    rig = add_mannequin()
    rig.name = "Hero"
    for track in list(rig.animation_data.nla_tracks):
        if track.name != "Walk":
            bpy.data.actions.remove(track.strips[0].action)
            rig.animation_data.nla_tracks.remove(track)
    api.configure_clip(rig, "death", action=None)
    before = inventory()

    clips = api.borrow_clips(rig).clips

    assert (clips["walk"], clips["run"], clips["attack_3"]) == ("Walk", "Hero|Run", "Hero|Attack_3")
    assert len(clips) >= 24
    assert "death" not in clips
    assert inventory() == before | {"actions": sorted(clips.values())}
    assert "Nothing was borrowed" in api.borrow_clips(rig).warnings[0]
    rename(source := source_with("walk"), NAMINGS["unknown"])
    assert api.borrow_clips(rig, source, everything=True).clips["walk"] == "Hero|Walk"
    assert api.set_up(rig).clips == clips | {"walk": "Hero|Walk"}
    assert "Walk" in bpy.data.actions


def without_arms():
    rig = add_mannequin(clips=False)
    arms = [b.name for s in "LR" for b in rig.data.bones[f"shoulder.{s}"].children_recursive]
    edit_bones(rig, lambda bones: [bones.remove(bones[name]) for name in arms])
    return rig


@pytest.mark.parametrize("make", [without_arms, lambda: load_rig("fox")], ids=["armless", "fox"])
def test_a_skeleton_that_is_not_humanoid_is_told_what_it_lacks(scene, make):
    rig, other = make(), add_mannequin(clips=False)
    before = inventory()
    for borrower, source in ((rig, None), (other, rig)):
        with pytest.raises(api.Error, match=r"not a humanoid.*left upper arm, right upper arm"):
            api.borrow_clips(borrower, source)
    assert inventory() == before
    assert not rig.is_property_set("tp_controller")
    assert not rig.is_property_set("tp_controller_bones")


def test_constraints_that_overrule_a_clip_are_reported(scene):
    rig = add_mannequin(clips=False)
    rename(rig, NAMINGS["mixamo"])
    target = bpy.data.objects.new("Star", None)
    target.location.z = 50
    scene.collection.objects.link(target)
    rig.pose.bones["LeftArm"].constraints.new("DAMPED_TRACK").target = target
    source = source_with("walk")

    report = api.borrow_clips(rig, source)

    assert 'pose.bones["LeftArm"].constraints["Damped Track"]' in report.warnings[0]
    given = poses(source, bpy.data.actions["Walk"], [0.3])[0]["upper_arm.L"]
    made = poses(rig, bpy.data.actions[report.clips["walk"]], [0.3])[0]["LeftArm"]
    assert math.degrees(given.col[1].xyz.angle(made.col[1].xyz)) < 1.0


def test_a_recorded_take_survives_borrowing(scene):
    rig = add_mannequin(clips=False)
    rename(rig, NAMINGS["mixamo"])
    with api.Play(rig) as play:
        for _ in range(10):
            play.step(api.Command(move=(0, 1)))
    api.bake(play.take, rig)
    take = rig.animation_data.action
    bpy.context.view_layer.objects.active = rig

    assert bpy.ops.tp_controller.borrow_clips(source=source_with("walk").name) == {"FINISHED"}

    assert rig.animation_data.action == take
    assert "Mannequin|Walk" in rig.animation_data.nla_tracks
