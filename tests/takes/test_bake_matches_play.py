"""A baked take looks as the play did."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Euler, Quaternion

import tp_controller
from support import corpus
from support.takes import (
    assert_plays_as_seen,
    assert_same,
    curves_of,
    everything,
    family,
    gap,
    key_count,
    played_back,
    run,
    set_rate,
    watch,
)
from tp_controller import api


def assert_no_flips(action):
    """Half-way between two keys, each rotation is on the short way from one to the other."""
    channels = {}
    for curve in curves_of(action):
        if "rotation" in curve.data_path:
            owner = getattr(curve.group, "as_pointer", int)()
            channels.setdefault((owner, curve.data_path), []).append(curve)
    assert channels
    first, last = map(int, action.frame_range)
    for (_, path), curves in channels.items():
        rows = np.array([[c.evaluate(frame) for c in curves] for frame in range(first, last + 1)])
        if path.endswith("quaternion"):
            assert np.einsum("ij,ij->i", rows[1:], rows[:-1]).min() >= 0.0, path
        else:
            assert np.abs(np.diff(rows, axis=0)).max() <= math.pi + 1e-3, path


def reopen_without_the_add_on(path, check):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    tp_controller.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path))
        check()
    finally:
        tp_controller.register()


def corpus_rig(name):
    rig = corpus.load_rig(name)
    if name == "ozz-pab":
        folder = corpus.corpus_file("rigs", name)
        api.import_clips(rig, [folder / f"{clip}.fbx" for clip in ("crossarms", "walk", "jog")])
    return rig


def check_saved_take(rig, rate, folder):
    set_rate(bpy.context.scene, rate)
    size = api.settings(rig).size
    names = [each.name for each in family(rig)]
    seen = watch(rig, everything())
    baked = api.bake(seen.take, rig, frame_start=1)
    assert rig.animation_data.action == baked.action
    assert_no_flips(baked.action)
    assert_no_flips(baked.camera.animation_data.action)
    assert gap(seen.poses[0], seen.poses[len(seen.poses) // 2])[0] > 0.2 * size
    reopen_without_the_add_on(
        folder / "take.blend",
        lambda: assert_plays_as_seen(seen, [bpy.data.objects[e] for e in names], size=size),
    )


@pytest.mark.slow
@pytest.mark.parametrize("rate", [24, 29.97, 30, 60])
def test_the_mannequin_reopened_without_the_add_on(rig, tmp_path, rate):
    check_saved_take(rig, rate, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", corpus.RIGS)
def test_corpus_rigs_reopened_without_the_add_on(scene, tmp_path, name):
    rig_name = corpus_rig(name).name
    for rate in (24, 29.97, 30, 60):
        bpy.context.scene.frame_set(1)
        check_saved_take(bpy.data.objects[rig_name], rate, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", corpus.RIGS)
def test_corpus_rigs_with_the_path_on_the_root_bone(scene, name):
    rig = corpus_rig(name)
    size = api.settings(rig).size
    seen = watch(rig, run(), [rig])
    baked = api.bake(seen.take, rig, root_bone=True)
    shown = played_back([rig], 1, len(seen.poses))
    # The robot's arms have IK with no pole, whose roll Blender takes from the object.
    if name in ("kenney-platformer", "tps-red-robot"):
        assert "so the path is on the object" in baked.warnings[0]
        assert_same(shown, seen.poses, size)
    else:
        assert not baked.warnings
        assert_same(shown[:, 1:], seen.poses[:, 1:], size)
        assert np.ptp(shown[:, 0], axis=0).max() == 0.0


def test_a_squashing_stand_in_on_the_root_bone_is_reported(rig):
    bpy.data.batch_remove([each for each in bpy.data.actions if "Crouch" in each.name])
    api.configure(rig, foot_ik=False)
    seen = watch(rig, run(20, held=["crouch"]), [rig])
    assert "squashed" in api.bake(seen.take, rig, root_bone=True).warnings[0]


def test_the_upper_body_layer_and_placed_feet(rig):
    api.configure(rig, upper_body_attacks=True, foot_ik=True)
    bpy.ops.mesh.primitive_plane_add(size=20, location=(0, -2, 0), rotation=(-0.3, 0.1, 0))
    commands = [api.Command(move=(0, 0.6), pressed=["attack"] * (t % 40 == 9)) for t in range(150)]
    seen = watch(rig, commands)
    assert any(each._presentation.player.upper for each in seen.snapshots)
    api.bake(seen.take, rig)
    assert_plays_as_seen(seen, family(rig))


def test_edits_during_play(rig):

    def edit(play, tick):
        if tick == 20:
            api.configure(rig, offset_right=0.2, field_of_view=1.4)
        if tick == 40:
            api.configure_clip(rig, "run", action=bpy.data.actions["Walk"])

    seen = watch(rig, run(80), during=edit)
    camera = api.bake(seen.take, rig).camera
    assert_plays_as_seen(seen, family(rig))
    assert camera.data.angle_x == pytest.approx(1.4, abs=1e-4)
    bpy.context.scene.frame_set(1)
    assert camera.data.angle_x == pytest.approx(math.radians(60), abs=1e-4)


def test_the_camera_dodges_between_ticks_as_it_did_live(rig):
    set_rate(bpy.context.scene, 24)
    for place in ((3, 0, 0), (-1.5, 2, 0), (0, -2, 0)):
        bpy.ops.mesh.primitive_cube_add(location=place, scale=(0.6, 0.6, 5))
    seen = watch(rig, [api.Command(look=(0.13, 0.0))] * 200)
    assert seen.take._recording.camera._off_path_poses
    api.bake(seen.take, rig)
    assert_plays_as_seen(seen, [rig, *rig.children_recursive])


def empty(name, **values):
    made = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(made)
    for attribute, value in values.items():
        setattr(made, attribute, value)
    return made


def with_a_turned_parent(rig):
    rig.parent = empty("Top", location=(1, 0, 0), rotation_euler=(0, 0, 1), scale=(0.5,) * 3)


def with_a_moving_parent(rig):
    rig.parent = top = empty("Top")
    top.keyframe_insert("location", frame=1)
    top.location = (3, 1, 0)
    top.keyframe_insert("location", frame=20)


def with_a_loose_skin(rig):
    for child in rig.children:
        child.parent = None


def with_a_constraint_and_a_driver(rig):
    rig.constraints.new("COPY_LOCATION").target = empty("Pin", location=(1, 0, 0))
    rig.driver_add("rotation_euler", 2).driver.expression = "0.5"


def with_deltas(rig):
    rig.delta_location, rig.delta_scale = (1, 0, 0), (1.1, 1.1, 1.1)
    rig.delta_rotation_euler = Euler((0, 0, 0.7))


def mirrored_in_axis_angle(rig):
    rig.rotation_mode, rig.scale.x = "AXIS_ANGLE", -1


def with_an_ik_target(rig):
    solver = rig.pose.bones[len(rig.pose.bones) - 1].constraints.new("IK")
    solver.target, solver.chain_count = empty("Target", location=(0.3, -0.3, 0.4)), 2


def with_a_prop_and_a_solo_track(rig):
    empty("Prop", location=(0, 0, 2), parent=rig)
    track = rig.animation_data_create().nla_tracks.new()
    track.strips.new("Dying", 1, bpy.data.actions["Jump"])
    track.is_solo = True
    rig.animation_data.action_influence = 0.3
    rig.data.pose_position = "REST"


def in_quaternions(rig):
    rig.rotation_mode, rig.rotation_quaternion = "QUATERNION", Quaternion((0, 0, 1), 3.0)


ODDITIES = [
    *(with_a_turned_parent, with_a_moving_parent, with_a_loose_skin, with_deltas),
    *(with_a_constraint_and_a_driver, mirrored_in_axis_angle, with_an_ik_target),
    *(with_a_prop_and_a_solo_track, in_quaternions),
]


@pytest.mark.slow_after_first
@pytest.mark.parametrize("root_bone", [False, True])
@pytest.mark.parametrize("oddity", ODDITIES)
def test_odd_rigs(rig, oddity, root_bone):
    skins = list(rig.children)
    oddity(rig)
    bpy.context.scene.frame_set(1)
    others = [e for name in ("Target", "Prop") if (e := bpy.data.objects.get(name))]
    objects = [rig, *others, *([] if root_bone else skins)]
    seen = watch(rig, run(), objects)
    assert not api.bake(seen.take, rig, root_bone=root_bone).warnings
    shown = played_back(objects, 1, len(seen.poses))
    assert_same(shown[:, int(root_bone) :], seen.poses[:, int(root_bone) :])


def test_a_holder_travels_with_all_that_it_holds(rig):
    rig.parent = holder = empty("Holder", location=(0.5, 0, 0), rotation_euler=(0, 0, 0.4))
    empty("Lamp", location=(0, 1, 2), parent=holder)
    seen = watch(holder, run())
    api.bake(seen.take, holder)
    assert_plays_as_seen(seen, family(holder))


def test_a_bare_empty_and_an_opponent(rig):
    opponent = rig
    opponent.location.y = -3
    api.configure(opponent, opponent="chase")
    player = empty("Player")
    objects = [player, opponent]
    seen = watch(player, [api.Command()] * 150, objects)
    assert seen.snapshots[-1].health < seen.snapshots[0].health
    api.bake(seen.take, player, frame_start=-20)
    assert_plays_as_seen(seen, objects, first=-20)


@pytest.mark.slow
@pytest.mark.parametrize("tolerance", [0.002, 0.02])
def test_reduced_keys_stay_within_the_tolerance(rig, tolerance):
    set_rate(bpy.context.scene, 60)
    seen = watch(rig, [*everything(), *[api.Command()] * 200])
    full = key_count(api.bake(seen.take, rig).action)
    baked = api.bake(seen.take, rig, tolerance=tolerance)
    assert key_count(baked.action) < 0.7 * full
    assert gap(played_back(family(rig), 1, len(seen.poses)), seen.poses)[0] <= tolerance
    assert gap(played_back([baked.camera], 1, len(seen.poses)), seen.cameras)[0] <= tolerance


@pytest.mark.slow_after_first
@pytest.mark.parametrize("root_bone", [False, True])
@pytest.mark.parametrize("kind", ["glb", "fbx"])
def test_an_exported_take_follows_the_same_path(rig, tmp_path, kind, root_bone):
    scene = bpy.context.scene
    seen = watch(rig, everything(120), [rig])
    baked = api.bake(seen.take, rig, root_bone=root_bone)
    scene.frame_end, names = baked.frame_end, rig.pose.bones.keys()
    for each in scene.objects:
        each.select_set(each in family(rig))
    path = str(tmp_path / f"take.{kind}")
    if kind == "glb":
        bpy.ops.export_scene.gltf(
            filepath=path,
            use_selection=True,
            export_animation_mode="ACTIVE_ACTIONS",
            export_anim_single_armature=False,
        )
    else:
        bpy.ops.export_scene.fbx(
            filepath=path,
            use_selection=True,
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0.0,
        )
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    set_rate(bpy.context.scene, 30)
    again = next(e for e in corpus.load(tmp_path / f"take.{kind}") if e.type == "ARMATURE")
    first = round(again.animation_data.action.frame_range[0])
    order = [1 + again.pose.bones.find(name) for name in names]
    shown = played_back([again], first, len(seen.poses))[:, order][..., :3, 3]
    assert np.linalg.norm(shown - seen.poses[:, 1:, :3, 3], axis=2).max() < 0.001
