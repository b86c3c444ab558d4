"""A walk between bodies that rest, end and are named in other ways, measured on the skin."""

import itertools

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion, Vector

from support import builds
from support.builds import SIGNS, merge, rest_as_posed, skin_over, turn, vertices_of
from support.corpus import corpus_file
from support.lookalikes import NAMINGS, add_mannequin, edit_bones, poses, rename, strip
from support.rigs import skin_points
from tp_controller import api
from tp_controller.blender import compat
from tp_controller.maths.transforms import best_rotation, degrees_between, degrees_of
from tp_controller.rig.clips.sources import ActionBinder
from tp_controller.rig.hierarchy import RigHierarchy
from tp_controller.rig.retarget.retargeter import retargeting
from tp_controller.rig.retarget.sampled_rig import sampling


def borrowed_walk(rig, source=None):
    """Without the Set Ups around it, which would take most of the time."""
    rename(rig, {"chest": "ribs"})  # So that it is not the lender's own skeleton.
    source, where = source or add_mannequin(), (bpy.context.scene, bpy.context.view_layer)
    with (
        retargeting(rig, *where) as retargeter,
        sampling(RigHierarchy(source), source, *where) as lender,
    ):
        walk = lender.clip(ActionBinder(lender.hierarchy).of(bpy.data.actions["Walk"]))
        return source, retargeter.actions_for(lender, [walk])[0]


def turn_between(one, other):
    """The angle in degrees between two copies of some skin."""
    return degrees_of(best_rotation(one - one.mean(axis=0), other - other.mean(axis=0)))


def toeless(rig):
    for side in SIGNS:
        merge(rig, [f"toe.{side}"], f"foot.{side}")
    builds.make_up_tails(rig, np.random.default_rng(0))


def tiny(rig):
    toeless(rig)
    rig.scale = [0.05 / 1.8] * 3


def huge(rig):
    rig.scale = [80 / 1.8] * 3


def in_mid_stride(rig):
    for name, degrees in (("thigh.L", -25), ("foot.L", 10), ("thigh.R", 15), ("shin.R", 25)):
        turn(rig, name, "X", degrees)
    turn(rig, "foot.R", "X", -12)
    turn(rig, "chest", "Z", 15)
    turn(rig, "hips", "Z", -8)
    rest_as_posed(rig)
    lowest = skin_points(rig.children)[:, 2].min()
    moved(rig, Matrix.Translation((0, 0, -lowest)))


def splayed_on_flat_feet(rig):
    for side, sign in SIGNS.items():
        turn(rig, f"thigh.{side}", "Y", -18 * sign)
        turn(rig, f"foot.{side}", "Y", 18 * sign)
    rest_as_posed(rig)
    moved(rig, Matrix.Translation((0, 0, -skin_points(rig.children)[:, 2].min())))


def turned_out(rig):
    turn(rig, "foot.L", "Z", 50)
    turn(rig, "foot.R", "Z", -50)
    rest_as_posed(rig)


def moved(rig, matrix):
    for data in (rig.data, rig.children[0].data):
        data.transform(matrix)


def lying(rig):
    moved(rig, Matrix.Rotation(-np.pi / 2, 4, "X"))


def leaning_back(rig):
    turn(rig, "hips", "X", -35)
    rest_as_posed(rig)
    moved(rig, Matrix.Translation((0, 0, -skin_points(rig.children)[:, 2].min())))


def without_a_pelvis(rig):
    merge(rig, ["hips", "spine"], "chest")

    def change(bones):
        for name in ("chest", "thigh.L", "thigh.R"):
            bones[name].parent = None
        bones.remove(bones["root"])

    edit_bones(rig, change)


def connected_hips(rig):
    def change(bones):
        bones["root"].tail = bones["hips"].head
        bones["hips"].use_connect = True

    edit_bones(rig, change)


def feet_on_the_root(rig):
    def change(bones):
        for side in SIGNS:
            bones[f"foot.{side}"].use_connect = False
            bones[f"foot.{side}"].parent = bones["root"]

    edit_bones(rig, change)
    rename(rig, {name: f"j{n}" for n, name in enumerate(rig.pose.bones.keys())})


def skin_on_the_root(rig):
    rig.children[0].vertex_groups.new(name="root").add(vertices_of(rig, "hips"), 0.5, "ADD")
    rig.data.bones["root"].use_deform = True
    lying(rig)


def swapped_sides(rig):
    rename(rig, {bone.name: bpy.utils.flip_name(bone.name) for bone in rig.pose.bones})


def posed_at_its_size(rig):
    moved(rig, Matrix.Scale(0.01, 4))
    rig.pose.bones["root"].scale = (100, 100, 100)


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    ("trait", "max_gap", "max_degrees"),
    [
        (toeless, 0.04, 2),
        (tiny, 0.04, 2),
        (huge, 0.002, 0.5),
        (in_mid_stride, 0.07, 4),
        (splayed_on_flat_feet, 0.03, 2),
        (turned_out, 0.05, 11),
        (lying, 0.002, 0.5),
        (leaning_back, 0.03, 2),
        (without_a_pelvis, 0.04, 2),
        (connected_hips, 0.002, 0.5),
        (feet_on_the_root, 0.03, 2),
        (skin_on_the_root, 0.003, 0.5),
        (swapped_sides, 0.002, 0.5),
        (posed_at_its_size, 0.002, 0.5),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_the_same_skin_walks_the_same_however_it_is_rigged(scene, trait, max_gap, max_degrees):
    rig = add_mannequin(clips=False)
    feet = [vertices_of(rig, f"foot.{side}") for side in SIGNS]
    trait(rig)
    source, action = borrowed_walk(rig)
    ours, theirs = skin_over(rig, action) / rig.scale.x, skin_over(source, bpy.data.actions["Walk"])
    assert np.abs(ours[..., 2].min(axis=1)).max() < 0.006
    assert np.linalg.norm(ours - theirs, axis=2).mean(axis=1).max() < max_gap
    for foot in feet:
        flattest = theirs[:, foot, 2].mean(axis=1).argmin()
        assert turn_between(ours[flattest, foot], theirs[flattest, foot]) < max_degrees


def test_high_heels_and_long_feet_both_touch_the_floor_in_a_stride(scene):
    rig = add_mannequin(clips=False)
    feet = [vertices_of(rig, f"foot.{side}", f"toe.{side}") for side in SIGNS]
    toeless(rig)
    for index in (*feet[0], *feet[1]):
        point = rig.children[0].data.vertices[index].co
        point.y *= 1.8
        point.z -= 0.1 * (point.z < 0.04)
    moved(rig, Matrix.Translation((0, 0, 0.1)))
    source, action = borrowed_walk(rig)
    clouds = (skin_over(rig, action, 25), skin_over(source, bpy.data.actions["Walk"], 25))
    ours, theirs = (np.array([c[:, foot, 2].min(axis=1) for foot in feet]) for c in clouds)
    assert np.abs(ours.min(axis=0)).max() < 0.006
    assert (theirs < 0.002).all(axis=0).any()
    assert ours[theirs < 0.002].max() < 0.02


def test_a_limb_of_one_bone_points_from_the_first_joint_to_the_last(scene):
    rig = add_mannequin(clips=False)
    ends = {"thigh": "foot", "upper_arm": "hand"}
    for name in (f"{top}.{side}" for top in ends for side in SIGNS):
        merge(rig, [bone.name for bone in rig.data.bones[name].children_recursive], name)
    source, action = borrowed_walk(rig)
    assert np.abs(skin_over(rig, action)[..., 2].min(axis=1)).max() < 0.006
    shares = np.linspace(0, 1, 7)
    walk = poses(source, bpy.data.actions["Walk"], shares)
    for given, made in zip(walk, poses(rig, action, shares), strict=True):
        for top, end in ends.items():
            wanted = given[f"{end}.L"].translation - given[f"{top}.L"].translation
            assert degrees_between(np.array(wanted), np.array(made[f"{top}.L"].col[1].xyz)) < 4


def test_scale_keys_go_to_the_same_part_along_the_same_direction(scene):
    rig, source = add_mannequin(clips=False), add_mannequin()
    head = vertices_of(rig, "head")
    curves = next(compat.curve_sets(bpy.data.actions["Walk"]))[1]
    curve = curves.new('pose.bones["head"].scale', index=1)
    for frame, value in zip(
        np.linspace(*bpy.data.actions["Walk"].frame_range, 3), (1, 1.6, 1), strict=True
    ):
        curve.keyframe_points.insert(frame, value)

    def change(bones):
        bones["head"].tail = bones["head"].head + Vector((0.2, 0, 0))

    edit_bones(rig, change)
    action = borrowed_walk(rig, source)[1]
    ours, theirs = (
        skin_over(*e, 3)[:, head] for e in ((rig, action), (source, bpy.data.actions["Walk"]))
    )
    assert np.ptp(ours[1, :, 2]) > 1.5 * np.ptp(ours[0, :, 2])
    assert np.abs(ours - theirs).max() < 0.005


def write_capture(path, random, names, raised):
    """The walk, on a skeleton with no skin that rests with every joint bent at random."""
    rig = add_mannequin()
    frames = poses(rig, bpy.data.actions["Walk"], np.linspace(0, 1, 25))
    bpy.data.batch_remove(list(rig.children))
    for bone in strip(rig).pose.bones:
        if bone.name.startswith(
            ("hips", "spine", "neck", "upper", "fore", "thigh", "shin", "foot")
        ):
            bone.matrix_basis = Quaternion(random.normal(size=4)).normalized().to_matrix().to_4x4()
    rest_as_posed(rig)
    for number, frame in enumerate(frames, 1):
        for bone in rig.pose.bones:
            mount = Matrix.Translation((0, 0, -raised)) @ bone.bone.matrix_local
            if bone.parent:
                rests = bone.parent.bone.matrix_local.inverted() @ bone.bone.matrix_local
                mount = frame[bone.parent.name] @ rests
            before = bone.rotation_quaternion.copy()
            bone.matrix_basis = mount.inverted() @ frame[bone.name]
            bone.rotation_quaternion.make_compatible(before)
            for channel in ("location", "rotation_quaternion"):
                bone.keyframe_insert(channel, frame=number)
    rename(rig, names or {bone.name: bpy.utils.flip_name(bone.name) for bone in rig.pose.bones})
    bpy.data.libraries.write(str(path), {bpy.context.scene})
    bpy.data.batch_remove([rig, *bpy.data.actions])


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    ("seed", "naming", "raised"), [(0, "mixamo", 0.0), (1, "unknown", 0.07), (2, "swapped", -0.9)]
)
def test_a_clip_whose_rest_pose_does_not_stand_walks_on_the_floor(
    scene, tmp_path, seed, naming, raised
):
    write_capture(tmp_path / "Take.blend", np.random.default_rng(seed), NAMINGS.get(naming), raised)
    rig, source = add_mannequin(clips=False), add_mannequin()
    parts = [vertices_of(rig, name) for name in ("foot.L", "foot.R", "thigh.L", "hips", "head")]
    report = api.import_clips(rig, [tmp_path / "Take.blend"])
    assert report.errors == []
    ours = skin_over(rig, bpy.data.actions[report.actions[0]])
    theirs = skin_over(source, bpy.data.actions["Walk"])
    assert np.abs(ours[..., 2].min(axis=1)).max() < 0.015
    assert np.linalg.norm(ours - theirs, axis=2).mean(axis=1).max() < 0.04
    turns = [max(map(turn_between, ours[:, part], theirs[:, part])) for part in parts]
    assert max(turns) < 8, turns


def test_real_capture_walks_upright_with_its_toes_ahead(scene):
    rig = add_mannequin(clips=False)
    report = api.import_clips(rig, [corpus_file("mocap", "accad", "Male2_B3_Walk.bvh")])
    action = bpy.data.actions[report.actions[0]]
    heights = skin_over(rig, action, 20)[..., 2]
    assert np.abs(heights.min(axis=1)).max() < 0.015
    assert heights.max(axis=1).min() > 1.68
    walk = poses(rig, action, np.linspace(0.1, 0.9, 20))
    course = (walk[-1]["hips"].translation - walk[0]["hips"].translation).xy
    for side in SIGNS:
        pose = min(walk, key=lambda each: each[f"foot.{side}"].translation.z)
        ahead = pose[f"toe.{side}"].translation - pose[f"foot.{side}"].translation
        assert np.degrees(ahead.xy.angle(course)) < 25


def test_a_capture_that_never_stands_keeps_its_feet_in_line_with_its_knees(scene):
    rig = add_mannequin(clips=False)
    report = api.import_clips(rig, [corpus_file("mocap", "accad", "Male2_A10_LieToCrouch.bvh")])
    taken = poses(rig, bpy.data.actions[report.actions[0]], np.linspace(0, 1, 8))
    assert taken[0]["head"].translation.z < 0.35 < taken[-1]["head"].translation.z
    for pose, side in itertools.product(taken, SIGNS):
        ankle, knee = (np.array(pose[f"{name}.{side}"].col[0].xyz) for name in ("foot", "shin"))
        assert degrees_between(ankle, knee) < 45
