"""Actions that are no clean loops give clean gaits."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

from support.corpus import corpus_file
from support.fingerprint import curves_of
from support.raw_takes import RUNNING, WALKING, played, standing, striding, take
from support.rigs import IDLE, RUN, WALK, gait, hold, idle, joint, mannequin, stick
from tp_controller import api
from tp_controller.rig.footsteps import mark_footsteps


def assert_goes_straight(rig, command, speed):
    seen = played(rig, command)
    assert seen["speed"] == pytest.approx(speed, rel=0.02)
    assert seen["turn"] < 1e-4
    assert seen["askew"] < 2
    assert seen["slide"] < 0.12 * speed
    assert seen["floor"] == pytest.approx(0, abs=0.012)


def found(rig, role):
    row = rig.tp_controller.clips[role]
    return row.found_start, row.found_end


@pytest.mark.parametrize("seed", range(6))
def test_a_raw_take_at_any_heading_place_and_bend_walks_straight_ahead(scene, seed):
    random = np.random.default_rng(seed)
    rig = stick(root=bool(seed % 2))
    idle(rig)
    bend, phase = random.uniform(-1, 1), random.uniform()
    moments = striding(random.uniform(1.3, 3.8), **WALKING, turn=bend / 2, phase=phase)
    start = random.uniform(-1, 1, 3) * (5, 5, 0.05)
    take(rig, ("Walk", "07_03")[seed // 3], moments, random.uniform(-math.pi, math.pi), start)
    assert "walk" in api.set_up(rig).clips
    assert_goes_straight(rig, WALK, 1.4)
    with api.Play(rig) as play:
        assert play.step(IDLE).heading == pytest.approx(0, abs=1e-4)


def test_a_take_that_goes_out_and_comes_back(scene):
    rig = stick()
    out = striding(2, **RUNNING)
    take(rig, "Run", [*out, *standing(8, math.pi), *out, *standing(8, math.pi), out[0]])
    assert api.set_up(rig).clips["run"] == "Run"
    assert_goes_straight(rig, RUN, 3.6)


@pytest.mark.parametrize("held", ["before", "after"])
def test_an_action_that_runs_on_past_its_stride(scene, held):
    rig = stick()
    stride = striding(1, **WALKING)
    frozen = [stride[0]] * 20
    moments = [*frozen, *stride, stride[0]] if held == "before" else [*stride, *frozen]
    take(rig, "Walk", moments, travels=False)
    assert_goes_straight(rig, WALK, 1.4)
    assert found(rig, "walk") == pytest.approx((21, 45) if held == "before" else (1, 25), abs=0.4)


def test_all_clips_on_one_timeline(scene):
    rig = stick()
    walk, run = striding(1, **WALKING), striding(1, **RUNNING, phase=0.3)
    take(rig, "Take 001", [*standing(49), *walk, walk[0], *run, run[0]], travels=False)
    assert api.set_up(rig).clips == dict.fromkeys(("idle", "walk", "run"), "Take 001")
    assert 1 <= found(rig, "idle")[0] < found(rig, "idle")[1] - 24 < 26
    assert found(rig, "walk") == pytest.approx((50, 74), abs=0.4)
    assert found(rig, "run") == pytest.approx((75, 91), abs=0.4)
    assert_goes_straight(rig, WALK, 1.4)
    assert_goes_straight(rig, RUN, 3.6)
    assert [check.role for check in api.check_clips(rig)] == ["idle", "walk", "run"]
    mark_footsteps(rig, "run", scene, bpy.context.view_layer)
    assert all(75 <= each.frame <= 91 for each in bpy.data.actions["Take 001"].pose_markers)


@pytest.mark.parametrize("cycles", [1, 3])
def test_a_clean_loop_plays_whole(scene, cycles):
    rig = stick()
    gait(rig, "Walk", 1.4, frames=24 * cycles, cycles=cycles)
    api.set_up(rig)
    assert found(rig, "walk") == (0, 0)


def test_an_edit_moves_the_range_and_a_trim_overrules_it(scene):
    rig = stick()
    action = take(rig, "Walk", [*standing(10), *striding(1.1, **WALKING)])
    api.set_up(rig)
    first, last = found(rig, "walk")
    assert last - first == pytest.approx(24, abs=0.4)
    for curve in curves_of(action):
        for point in curve.keyframe_points:
            point.co.x += 100
    assert_goes_straight(rig, WALK, 1.4)
    assert found(rig, "walk")[0] == pytest.approx(first + 100, abs=3)
    api.configure_clip(rig, "walk", frame_start=101, frame_end=106)
    api.set_up(rig)
    assert [(e.frame_start, e.frame_end) for e in api.check_clips(rig)] == [(101, 106)]


def test_the_users_own_choice_is_cut_too(scene):
    rig = stick()
    api.configure_clip(rig, "run", action=take(rig, "Eating", striding(2.4, **RUNNING), 1.0))
    assert_goes_straight(rig, RUN, 3.6)


def test_a_take_too_long_to_play_still_gives_its_stride(scene):
    rig = stick()
    action = take(rig, "Walk", striding(2.5, **WALKING))
    action.use_frame_range, action.frame_start, action.frame_end = True, 1, 24 * 130
    assert not any("at most" in warning for warning in api.set_up(rig).warnings)
    assert_goes_straight(rig, WALK, 1.4)


def test_a_rest_pose_that_does_not_stand(scene):
    rig = stick(root=False)
    action = take(rig, "take", striding(2.5, **WALKING), 0.7)
    # The same motion, on bones that rest upside down about the hips.
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:
        head, tail = [(-x, y, 2 - z) for x, y, z in (bone.head, bone.tail)]
        bone.head, bone.tail, bone.roll = head, tail, math.pi
    bpy.ops.object.mode_set(mode="OBJECT")
    rotation = Quaternion((0, 1, 0), math.pi) @ Quaternion((0, 0, 1), 0.7)
    for curve in (each for each in curves_of(action) if "hips" in each.data_path):
        for point in curve.keyframe_points:
            is_location = curve.data_path.endswith("location")
            sign = -1 if curve.array_index != 1 else 1
            point.co.y = point.co.y * sign if is_location else rotation[curve.array_index]
    assert api.set_up(rig).clips == {"walk": "take"}
    assert_goes_straight(rig, WALK, 1.4)


@pytest.mark.parametrize(
    ("file", "roles"),
    [("B15_WalkTurnAround", {"walk", "pivot_walk"}), ("C5_WalkToRun", {"walk", "run"})],
)
def test_one_bvh_alone_is_a_character(scene, file, roles):
    path = corpus_file("mocap", "accad", f"Male2_{file}.bvh")
    bpy.ops.import_anim.bvh(filepath=str(path), use_fps_scale=True, global_scale=0.01)
    rig = bpy.context.object
    assert set(api.set_up(rig).clips) == roles
    assert 1.3 < api.settings(rig).walk_speed < 1.9
    with api.Play(rig) as play:
        start = hold(play, WALK, 60)[-1]
        toes, across = [], np.zeros(3)
        for _ in range(120):
            snap = play.step(WALK)
            play.show()
            toes.append([joint(rig, f"{side}ToeBase") for side in ("Left", "Right")])
            across += joint(rig, "LeftUpLeg") - joint(rig, "RightUpLeg")
    course = np.subtract(snap.position, start.position)
    assert np.cross(across, (0, 0, 1)) @ course > 0.99 * math.hypot(*across) * math.hypot(*course)
    lowest = np.array(toes)[..., 2].min(axis=1) - snap.position[2]
    assert -0.02 < lowest.min() < lowest.max() < 0.1


def test_one_bvh_dropped_on_a_character_makes_it_walk(scene):
    rig = mannequin()
    bpy.data.batch_remove([each for each in bpy.data.actions if each.name != "Idle"])
    api.import_clips(rig, corpus_file("mocap", "accad", "Male2_B3_Walk.bvh"))
    seen = played(rig, WALK)
    assert 1.3 < seen["speed"] < 2.0
    assert seen["turn"] < 1e-4


@pytest.mark.parametrize("hertz", [60, 120])
def test_a_take_imported_frame_for_frame_plays_in_real_time(scene, hertz):
    rig = stick()
    take(rig, "02_01", striding(1.4, 1.4, hertz), 0.5, start=(0, 0, 0.9))
    assert any("slow motion" in warning for warning in api.set_up(rig).warnings)
    assert rig.tp_controller.clips["walk"].rate == pytest.approx(hertz / 24)
    assert_goes_straight(rig, WALK, 1.4)


def test_a_slow_gait_whose_feet_skim_the_floor_is_a_walk(scene):
    rig = stick()
    moments = striding(1, 1.0, 24)
    hop = [Vector((0, 0, 0.06 * (frame % 12 > 7))) for frame in range(24)]
    moments = [((a + up, b + up), *rest) for ((a, b), *rest), up in zip(moments, hop, strict=True)]
    take(rig, "Anim_0", [*moments, moments[0]])
    assert api.set_up(rig).clips == {"walk": "Anim_0"}


def test_a_fast_walk_on_a_floor_that_is_not_level_is_no_run(scene):
    rig = stick()
    moments = [((a + Vector((0, 0, 0.06)), b), *rest) for (a, b), *rest in striding(2.2, 2.0, 24)]
    take(rig, "take", moments)
    assert api.set_up(rig).clips == {"walk": "take"}
