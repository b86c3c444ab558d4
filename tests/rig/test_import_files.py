"""Each format, files that cannot be read, and what an import leaves behind."""

import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import lookalikes, text_fbx
from support.inventory import inventory
from support.lookalikes import MIXAMO, NAMINGS, add_mannequin, joints, new_file, poses
from tp_controller import api
from tp_controller.blender import compat
from tp_controller.rig.clip_names import names_for_imported

READS_ANY_FBX = bpy.app.version >= (4, 5, 0)
needs_any_fbx = pytest.mark.skipif(not READS_ANY_FBX, reason="That importer came in Blender 4.5")
SHARES = [0.0, 0.2, 0.5, 1.0]
BONES = [name for name in NAMINGS["mixamo"] if name != "root"]


def keep_only(rig, names):
    for track in list(rig.animation_data.nla_tracks):
        if track.strips[0].action.name not in names:
            bpy.data.actions.remove(track.strips[0].action)
            rig.animation_data.nla_tracks.remove(track)


@pytest.fixture(scope="module")
def files(registered, tmp_path_factory):
    """The mannequin's walk in each format, and where its joints should be."""
    folder = tmp_path_factory.mktemp("clips")
    lookalikes.write_fbx(folder / "Walking.fbx", MIXAMO, "Walk")
    text_fbx.convert(folder / "Walking.fbx", folder / "walk as text.fbx")
    lookalikes.write_fbx(folder / "Character.fbx", MIXAMO)
    rig = lookalikes.build(replace(MIXAMO, unit=1.0, tilt=0.0, fps=60), "Walk")
    bpy.ops.export_anim.bvh(filepath=str(folder / "walk z up.bvh"), frame_start=1, frame_end=61)
    rig = lookalikes.build(replace(MIXAMO, prefix=""), "Walk")
    bpy.ops.export_anim.bvh(filepath=str(folder / "walk y up.bvh"), frame_start=1, frame_end=31)
    new_file()
    rig = add_mannequin()
    keep_only(rig, {"Walk", "Run"})
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "moves.blend"), copy=True)
    bpy.data.libraries.write(str(folder / "actions.blend"), set(bpy.data.actions), fake_user=True)
    walk = joints(rig, bpy.data.actions["Walk"], SHARES, BONES)
    lookalikes.build(replace(MIXAMO, prefix="mixamorig_"), "Walk")
    bpy.ops.export_scene.gltf(filepath=str(folder / "walk.glb"))
    new_file()
    keep_only(rig := add_mannequin(), {"Walk", "Run"})
    # The exporter fails on actions from an older Blender until they have been played.
    for action in bpy.data.actions:
        lookalikes.play(rig, action)
    bpy.ops.export_scene.gltf(filepath=str(folder / "pack.gltf"), export_format="GLTF_SEPARATE")
    return folder, walk


def seconds(action):
    render = bpy.context.scene.render
    return np.ptp(action.frame_range) * render.fps_base / render.fps


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("Walking.fbx", ["Walking"]),
        pytest.param("walk as text.fbx", ["walk as text"], marks=needs_any_fbx),
        ("walk.glb", ["walk"]),
        ("pack.gltf", ["Run", "Walk"]),
        ("walk y up.bvh", ["walk y up"]),
        ("walk z up.bvh", ["walk z up"]),
        ("moves.blend", ["Run", "Walk"]),
    ],
)
def test_each_format_fits_and_leaves_only_its_actions(files, scene, file, names):
    folder, walk = files
    rig = add_mannequin(clips=False)
    if file not in ("pack.gltf", "moves.blend"):
        lookalikes.rename(rig, NAMINGS["mixamo"], "mixamorig5:")
    bones = (
        BONES if "hips" in rig.pose.bones else [f"mixamorig5:{NAMINGS['mixamo'][b]}" for b in BONES]
    )
    scene.render.fps, scene.render.fps_base, scene.frame_end = 30, 1.001, 77
    bpy.ops.mesh.primitive_cube_add(location=(5, 0, 0))
    cube = bpy.context.object
    cube.keyframe_insert("location", frame=1)
    scene.frame_set(13)
    cube.location.z = 3.0
    rig.pose.bones[bones[3]].rotation_quaternion = (0.9, 0.1, 0.0, 0.0)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="POSE")
    before = inventory()

    report = api.import_clips(rig, [folder / file])

    assert (sorted(report.actions), report.errors) == (names, [])
    assert inventory() == before | {"actions": sorted(before["actions"] + names)}
    action = bpy.data.actions[names[-1]]
    assert [t.mute for t in rig.animation_data.nla_tracks] == [True] * len(names)
    assert seconds(action) == pytest.approx(1.0, abs=1e-3)
    assert np.abs(joints(rig, action, SHARES, bones) - walk).max() < 0.01


def test_a_blend_with_actions_alone_is_taken_for_the_character(files, scene):
    rig = add_mannequin(clips=False)
    before = inventory()
    api.import_clips(rig, files[0] / "actions.blend")
    assert inventory() == before | {"actions": ["Run", "Walk"]}
    assert np.abs(joints(rig, bpy.data.actions["Walk"], SHARES, BONES) - files[1]).max() < 1e-4


def test_a_clip_follows_the_characters_place_size_and_own_axes(files, scene):
    rig = add_mannequin(clips=False)
    lookalikes.rename(rig, NAMINGS["mixamo"])
    bones = [NAMINGS["mixamo"][name] for name in BONES]
    random = np.random.default_rng(4)

    def scramble(edit_bones):
        for bone in edit_bones:
            bone.use_connect = False
        for bone in edit_bones:
            bone.tail, bone.roll = (
                bone.head + type(bone.head)(random.normal(size=3) * 0.1),
                random.normal(),
            )

    lookalikes.edit_bones(rig, scramble)
    for bone, mode in zip(
        rig.pose.bones, ["XYZ", "ZXY", "AXIS_ANGLE", "QUATERNION"] * 9, strict=False
    ):
        bone.rotation_mode = mode
    place = Matrix.Translation((4, -7, 2)) @ Matrix.Rotation(2.4, 4, "Z") @ Matrix.Scale(3, 4)
    rig.matrix_world = place

    api.import_clips(rig, [files[0] / "Walking.fbx"])

    played = joints(rig, bpy.data.actions["Walking"], SHARES, bones)
    rig.matrix_world = Matrix()
    there = files[1] @ np.array(place)[:3, :3].T + place.translation
    assert np.abs(played - there).max() < 0.03


def test_files_that_cannot_be_read_are_named_and_the_others_import(files, scene, tmp_path):
    folder = files[0]
    tail = bpy.data.objects.new("Tail", bpy.data.armatures.new("Tail"))
    scene.collection.objects.link(tail)
    lookalikes.edit_bones(tail, lambda bones: setattr(bones.new("wag"), "tail", (0, 1, 0)))
    for frame in (1, 9):
        tail.pose.bones[0].location.x = frame
        tail.pose.bones[0].keyframe_insert("location", frame=frame)
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "tail.fbx"))
    causes = {"tail.fbx": "no bone in common", "gone.fbx": "no such file"}
    shutil.copy(folder / "Character.fbx", tmp_path)
    causes["Character.fbx"] = "no animation"
    for name in ("Walking.fbx", "walk.glb", "pack.gltf", "walk y up.bvh", "moves.blend"):
        whole = (folder / name).read_bytes()
        (tmp_path / f"cut {name}").write_bytes(whole[: len(whole) // 2])
        causes[f"cut {name}"] = "cut short"
    for name, content, cause in [
        (
            "text.fbx",
            b"; FBX 7.4.0 project file\nFBXHeaderExtension:  {\n}\n",
            "no animation"
            if READS_ANY_FBX
            else "ASCII FBX file, which Blender reads only from 4.5",
        ),
        (
            "old.fbx",
            b"Kaydara FBX Binary  \0\x1a\0" + (6100).to_bytes(4, "little") + b"?" * 99,
            "damaged" if READS_ANY_FBX else "FBX 6.1, which Blender reads only from 4.5",
        ),
        ("empty.glb", b"", "empty"),
        ("pointer.fbx", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("picture.png", b"PNG", "not an FBX, glTF, BVH or .blend"),
    ]:
        (tmp_path / name).write_bytes(content)
        causes[name] = cause
    new_file()
    rig = add_mannequin(clips=False)
    before, bad = inventory(), [tmp_path / name for name in causes]

    with pytest.raises(api.Error, match=r"pointer\.fbx.*Git LFS"):
        api.import_clips(rig, bad)
    assert inventory() == before
    report = api.import_clips(rig, [*bad[:5], folder / "Walking.fbx", *bad[5:]])

    assert report.actions == ["Walking"]
    assert inventory() == before | {"actions": ["Walking"]}
    for error, (name, cause) in zip(report.errors, causes.items(), strict=True):
        assert f'"{name}"' in error
        assert cause in error


@needs_any_fbx
def test_an_old_fbx_lasts_as_long_as_the_skeletons_own_keys(scene, tmp_path):
    text_fbx.write_old_arm(tmp_path / "wave.fbx", arm_seconds=10, prop_seconds=25)
    bpy.ops.wm.fbx_import(filepath=str(tmp_path / "wave.fbx"))
    assert scene.render.fps_base > 1 and seconds(bpy.data.actions[0]) == pytest.approx(25)
    rig = next(each for each in scene.objects if each.pose)
    bones = rig.pose.bones.keys()
    expected = joints(rig, bpy.data.actions[0], [0.0, 0.2, 0.4], bones)
    lookalikes.strip(rig)
    lookalikes.edit_bones(rig, lambda bones: setattr(bones[1], "roll", bones[1].roll + 1))
    scene.render.fps, scene.render.fps_base = 24, 1.0

    action = bpy.data.actions[api.import_clips(rig, tmp_path / "wave.fbx").actions[0]]

    assert seconds(action) == pytest.approx(10, abs=1e-3)
    assert np.ptp(expected, axis=0).max() > 0.5
    assert joints(rig, action, [0.0, 0.5, 1.0], bones) == pytest.approx(expected, abs=1e-3)


def test_nothing_in_a_blend_is_executed(scene, tmp_path):
    mark = tmp_path / "executed"
    code = f"__import__('pathlib').Path({str(mark)!r}).touch() or 0"
    preferences = bpy.context.preferences.filepaths
    rig = add_mannequin()
    keep_only(rig, {"Walk"})
    script = bpy.data.texts.new("script.py")
    script.write(code)
    script.use_module, rig["script"] = True, script
    helper = bpy.data.objects.new("Helper", bpy.data.meshes.new("Helper"))
    follow = rig.pose.bones["head"].constraints.new("DAMPED_TRACK")
    follow.target, follow.influence = helper, 0.0
    for owner, path in (
        (rig, "delta_location"),
        (helper, "location"),
        (rig.pose.bones["neck"], "scale"),
    ):
        owner.driver_add(path, 0).driver.expression = code
    bpy.data.libraries.write(str(tmp_path / "walk.blend"), {rig})
    was_trusting, preferences.use_scripts_auto_execute = preferences.use_scripts_auto_execute, True
    try:
        # Opened with trust, the file does run, and leaves Blender trusting what comes next.
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "trusted.blend"), copy=True)
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "trusted.blend"), use_scripts=True)
        assert mark.exists()
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.texts, *bpy.data.actions])
        rig = add_mannequin(clips=False)
        mark.unlink()

        assert api.import_clips(rig, [tmp_path / "walk.blend"]).actions == ["walk"]

        poses(rig, bpy.data.actions["walk"], SHARES)
        assert not mark.exists()
        assert not bpy.data.texts
        assert not rig.animation_data.drivers
    finally:
        preferences.use_scripts_auto_execute = was_trusting


def test_a_second_import_keeps_the_first_and_says_so(files, scene):
    rig = add_mannequin()
    lookalikes.play(rig, bpy.data.actions["Run"])
    report = api.import_clips(rig, [files[0] / "moves.blend"])
    assert sorted(report.actions) == ["Run.001", "Walk.001"]
    assert len([each for each in report.warnings if "already an action" in each]) == 2
    assert rig.animation_data.action.name == "Run"


def test_the_operator_imports_several_files(files, scene, capfd):
    bpy.context.view_layer.objects.active = add_mannequin(clips=False).children[0]
    names = [{"name": name} for name in ("Walking.fbx", "Character.fbx", "walk.glb")]
    assert bpy.ops.tp_controller.import_clips(directory=str(files[0]), files=names) == {"FINISHED"}
    assert bpy.data.actions.keys() == ["walk", "Walking"]
    assert "No role went to" in "".join(capfd.readouterr())


def test_a_mocap_take_longer_than_a_clip_may_be_imports_whole(scene, tmp_path):
    joint = "JOINT {} {{ OFFSET 0 1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
    text = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
    text += (joint.format("b") + joint.format("c")).replace("{ ", "\n{\n")
    text += "End Site\n{\nOFFSET 0 1 0\n}\n}\n}\n}\nMOTION\nFrames: 131\nFrame Time: 1.0\n"
    text += "".join(f"0 0 0 {n / 2} 0 0 0 0 0\n" for n in range(131))
    (tmp_path / "take.bvh").write_text(text)
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "take.bvh"))
    rig = lookalikes.strip(bpy.context.object)

    action = bpy.data.actions[api.import_clips(rig, tmp_path / "take.bvh").actions[0]]

    assert seconds(action) == pytest.approx(130.0)
    assert any(len(curves) for _, curves in compat.curve_sets(action))
    bend = np.radians(65.0)
    assert joints(rig, action, [1.0], ["c"])[0, 0] == pytest.approx(
        (-np.sin(bend), 0.0, 1.0 + np.cos(bend)), abs=1e-3
    )


@pytest.mark.parametrize(
    ("labels", "stem", "names"),
    [
        (["Armature|mixamo.com|Layer0"], "Fast Run", ["Fast Run"]),
        (["Unreal Take|Base Layer"], "MM_Jump", ["MM_Jump"]),
        (["Take 001|BaseLayer"], "0042", ["0042"]),
        (["Sprint"], "export final", ["Sprint"]),
        (["walk|walk:BaseAnimation"], "jog", ["jog"]),
        (["Armature|Idle|Base Layer", "Walk.001", "Take 001"], "hero", ["Idle", "Walk", "hero"]),
        (["Animation", "Animation.001"], "hero", ["hero 1", "hero 2"]),
    ],
)
def test_a_clip_is_named_after_its_file_where_its_own_name_says_nothing(labels, stem, names):
    assert names_for_imported(labels, stem, ["Armature.001"]) == names


def test_an_fbx_whose_joints_are_plain_nodes_is_a_clip(scene, tmp_path):
    rig = add_mannequin()
    frames = poses(rig, bpy.data.actions["Walk"], np.linspace(0, 1, 25))
    walk = joints(rig, bpy.data.actions["Walk"], SHARES[::2], BONES)
    parents = {bone.name: bone.parent and bone.parent.name for bone in rig.data.bones}
    new_file()
    for name, parent in parents.items():
        bpy.context.collection.objects.link(node := bpy.data.objects.new(name, None))
        node.parent, node.rotation_mode = parent and bpy.data.objects[parent], "QUATERNION"
        for number, frame in enumerate(frames, 1):
            node.matrix_basis = (frame[parent].inverted() if parent else Matrix()) @ frame[name]
            node.keyframe_insert("location", frame=number)
            node.keyframe_insert("rotation_quaternion", frame=number)
    bpy.context.scene.frame_end = len(frames)
    takes = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
    path = tmp_path / "Walk.fbx"
    bpy.ops.export_scene.fbx(filepath=str(path), bake_anim_simplify_factor=0.0, **takes)
    new_file()
    rig = add_mannequin(clips=False)

    assert api.import_clips(rig, path).actions == ["Walk"]

    made = joints(rig, bpy.data.actions["Walk"], SHARES[::2], BONES)
    assert made - made[0, 0] == pytest.approx(walk - walk[0, 0], abs=0.02)
