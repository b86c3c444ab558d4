"""Characters and clips as Mixamo, Unreal and Biped write them play with no manual step."""

import math
from dataclasses import replace

import bpy
import numpy as np
import pytest

from support import lookalikes
from support.corpus import corpus_file, load
from support.lookalikes import DURATIONS, MIXAMO, SPEEDS, UNREAL, joints, new_file
from tp_controller import api

SHARES = np.linspace(0.0, 1.0, 4)
MIXAMO_FILES = {"Idle": "Breathing Idle.fbx", "Walk": "Walking.fbx", "Run": "Running.fbx"}
UNREAL_FILES = {"Idle": "MM_Idle.FBX", "Walk": "MM_Walk_Fwd.FBX", "Run": "MM_Run_Fwd.FBX"}

# The character's style, and what its clip files change. All key the object, and have no skin.
TRAITS = {
    "mixamo, another prefix and rate": (MIXAMO, {"prefix": "mixamorig1:", "fps": 60}),
    "mixamo, another rest pose, end bones as empties": (
        MIXAMO,
        {"rests_in_clip": True, "end_empty": True, "prefix": ""},
    ),
    "mixamo, in place": (MIXAMO, {"in_place": True}),
    "mixamo, facing +Y at 0.9989": (replace(MIXAMO, unit=0.9989, tilt=-90.0, yaw=180.0), {}),
    "mixamo, clips at another scale and facing": (
        replace(MIXAMO, prefix=""),
        {"unit": 0.9989, "tilt": -90.0, "yaw": 180.0, "prefix": "mixamorig:"},
    ),
    "mixamo, resting below the floor": (replace(MIXAMO, sunk=0.97), {"rests_in_clip": True}),
    "unreal, under a scaled empty": (replace(UNREAL, under_empty=True), {}),
    "unreal, with a root bone": (replace(UNREAL, root="bone"), {"root": "object"}),
}


def armature_in(path):
    if path.suffix == ".FBX":
        before = set(bpy.data.objects)
        bpy.ops.import_scene.fbx(filepath=str(path))
        return next(e for e in bpy.data.objects if e not in before and e.type == "ARMATURE")
    return next(each for each in load(path) if each.type == "ARMATURE")


def skin_heights(rig):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    skins = [e.evaluated_get(depsgraph) for e in rig.children if e.type == "MESH"]
    heights = [(skin.matrix_world @ v.co).z for skin in skins for v in skin.data.vertices]
    return min(heights), max(heights)


def check_play(rig, speeds, facing, height, thighs):
    """At its size, on the floor, going the way that it faces at its clips' speeds."""
    bpy.ops.mesh.primitive_plane_add(size=200)
    with api.Play(rig) as play:
        for _ in range(20):
            play.step()
        play.show()
        low, high = skin_heights(rig)
        assert abs(low) < 0.03
        assert high == pytest.approx(height, rel=0.04)
        for gait, speed in speeds.items():
            command = api.Command(move=(0, 1), held={gait} - {"run"})
            start = [play.step(command) for _ in range(60)][-1]
            # A whole number of strides, in which the speed rises and falls.
            end = [play.step(command) for _ in range(round(speed[1] * 120))][-1]
            gone = (np.array(end.position) - start.position)[:2] / (2 * speed[1])
            assert np.linalg.norm(gone - np.multiply(facing, speed[0])) < 0.02 * speed[0], gait
        play.show()
        left, right = (rig.matrix_world @ rig.pose.bones[name].head for name in thighs)
        assert np.dot(((left - right).y, -(left - right).x), facing) > 0.15
        assert math.dist(((left + right) / 2).xy, end.position[:2]) < 0.25


QUICK = ("mixamo, another rest pose, end bones as empties", "unreal, under a scaled empty")


@pytest.mark.slow
@pytest.mark.parametrize(
    "trait", [pytest.param(t, marks=() if t in QUICK else pytest.mark.slow) for t in TRAITS]
)
def test_a_lookalike_plays_like_its_files(scene, tmp_path, trait):
    character, change = TRAITS[trait]
    files = UNREAL_FILES if character.naming == "unreal" else MIXAMO_FILES
    model, paths = lookalikes.write_set(tmp_path, character, change, files)
    style = replace(character, **change)
    names = [name for bone, name in lookalikes.NAMINGS[style.naming].items() if bone != "root"]
    new_file()
    walker = armature_in(paths[1])
    given = joints(walker, walker.animation_data.action, SHARES, [style.prefix + n for n in names])
    given[..., :2] *= 1 if style.yaw == character.yaw else -1

    new_file()
    rig = armature_in(model)
    bpy.context.scene.render.fps = 25
    report = api.import_clips(rig, paths)

    assert (report.errors, report.warnings) == ([], [])
    assert api.set_up(rig).clips == {clip.lower(): name[:-4] for clip, name in files.items()}
    for clip, name in files.items():
        start, end = bpy.data.actions[name[:-4]].frame_range
        assert (end - start) / 25 == pytest.approx(DURATIONS[clip], abs=1e-3)
    own = [character.prefix + name for name in names]
    played = joints(rig, bpy.data.actions[paths[1].stem], SHARES, own)
    # With no floor to go by, it stands where its rest pose does.
    if character.sunk:
        assert np.ptp((played - given)[..., 2]) < 1e-3
        played[..., 2] = given[..., 2]
    assert np.abs(played - given).max() < 1e-3
    rig.animation_data.action = None
    speeds = {gait: (speed, DURATIONS[gait.title()]) for gait, speed in SPEEDS.items()}
    thighs = [character.prefix + lookalikes.NAMINGS[style.naming][f"thigh.{s}"] for s in "LR"]
    check_play(rig, speeds, (0, 1 if character.yaw else -1), 1.8, thighs)


@pytest.mark.slow
def test_keys_go_on_the_control_that_the_root_only_follows(scene, tmp_path):
    paths = [
        lookalikes.write_fbx(tmp_path / name, UNREAL, clip) for clip, name in UNREAL_FILES.items()
    ]
    rig = lookalikes.build(replace(UNREAL, root="bone"))

    def add_control(bones):
        control = bones.new("ctrl_root")
        control.tail, control.use_deform = (0, 0, 30), False
        control.matrix = bones["root"].matrix

    lookalikes.edit_bones(rig, add_control)
    follow = rig.pose.bones["root"].constraints.new("COPY_TRANSFORMS")
    follow.target, follow.subtarget = rig, "ctrl_root"

    assert api.import_clips(rig, paths).warnings == []

    control, pelvis = joints(rig, bpy.data.actions["MM_Run_Fwd"], [1.0], ["ctrl_root", "pelvis"])[0]
    assert control == pytest.approx((0.0, -4.5 * 0.7, 0.0), abs=1e-3)
    assert math.dist(control[:2], pelvis[:2]) < 0.1
    rig.animation_data.action = None
    check_play(rig, {"run": (4.5, 0.7)}, (0, -1), 1.8, ["thigh_l", "thigh_r"])


@pytest.mark.slow
def test_a_biped_whose_object_is_its_hips_plays_like_its_files(scene):
    paths = [
        corpus_file("rigs", "ozz-pab", f"{n}.fbx") for n in ("crossarms", "walk", "jog", "run")
    ]
    rig = armature_in(corpus_file("rigs", "ozz-pab", "arnaud.fbx"))
    objects, names = set(bpy.data.objects), rig.pose.bones.keys()

    api.import_clips(rig, paths)

    assert set(bpy.data.objects) == objects
    clips = {"idle": "crossarms", "walk": "walk", "run": "jog", "sprint": "run"}
    assert api.set_up(rig).clips == clips
    fps = scene.render.fps
    lengths = {
        role: np.ptp(bpy.data.actions[name].frame_range) / fps for role, name in clips.items()
    }
    speeds = {"walk": 1.07, "run": 3.13, "sprint": 5.02}
    speeds = {gait: (speed, lengths[gait]) for gait, speed in speeds.items()}
    check_play(rig, speeds, (0, -1), 1.83, ["LeftUpLeg", "RightUpLeg"])
    for path in paths[1:]:
        played = joints(rig, bpy.data.actions[path.stem], SHARES, names)
        source = armature_in(path)
        assert (
            np.abs(played - joints(source, source.animation_data.action, SHARES, names)).max()
            < 2e-3
        )
