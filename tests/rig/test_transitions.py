"""Starts, stops, pivots and turns: how they are found, prepared and lent."""

import math

import bpy
import numpy as np
import pytest

from support.corpus import corpus_file
from support.lookalikes import add_mannequin
from support.raw_takes import WALKING, standing, striding, take
from support.rigs import idle, stick
from tp_controller import api
from tp_controller.anim.roles import ENDS, TRANSITIONS
from tp_controller.blender import compat, keyframes
from tp_controller.rig.borrowing import borrow_clips
from tp_controller.rig.clips.posture import yaws_of
from tp_controller.rig.set_up import analyse

# The action, its seconds, metres forward, degrees to the left, and footsteps.
MANNEQUIN = {
    "start_walk": ("Walk_Start", 1.05, 1.11, 0, 2),
    "start_run": ("Run_Start", 0.95, 2.57, 0, 3),
    "stop_walk": ("Walk_Stop", 1.1, 0.675, 0, 2),
    "pivot_walk": ("Walk_Pivot", 1.2, -0.15, 180, 3),
    "pivot_run": ("Run_Pivot", 1.2, 0, 180, 4),
    "turn_left": ("Turn_Left_90", 0.7, 0, 90, 2),
    "turn_right": ("Turn_Right_90", 0.7, 0, -90, 2),
    "turn_around_left": ("Turn_Left_180", 1, 0, 180, 3),
    "turn_around_right": ("Turn_Right_180", 1, 0, -180, 3),
}


def analysed(rig):
    return analyse(rig, bpy.context.scene, bpy.context.view_layer, rematch=True)


def keep_only(*names):
    bpy.data.batch_remove([each for each in bpy.data.actions if each.name not in names])


def freeze_root(name, prop=""):
    for curve in compat.curves_of(bpy.data.actions[name]):
        if curve.data_path.startswith(f'pose.bones["root"].{prop}'):
            keyframes.scale_values(curve, 0.0, curve.evaluate(1))


def assert_on_spot(built, role):
    profile, motion = built.profile, built.sampled[built.clips[role].source]
    assert built.clips[role].path[0] == pytest.approx((0, 0, 0), abs=1e-6)
    assert np.degrees(abs(yaws_of(profile, motion) + profile.forward)).max() < 20
    assert abs(motion.position(profile.pelvis)[:, :2] - profile.pelvis_position).max() < 0.1


def assert_as_the_mannequins(built, metres, degrees):
    for role, (_, seconds, forward, left, steps) in MANNEQUIN.items():
        clip = built.clips[role]
        assert clip.duration == pytest.approx(seconds, abs=0.01), role
        assert clip.path[-1][:2] == pytest.approx((0, -forward), abs=metres), role
        assert math.degrees(clip.path[-1][2]) == pytest.approx(left, abs=degrees), role
        assert [name for _, name in clip.events] == ["footstep"] * steps, role
        assert_on_spot(built, role)


def test_the_root_gives_the_path(scene):
    built, report = analysed(add_mannequin())
    assert {role: report.clips[role] for role in TRANSITIONS} == {
        role: each[0] for role, each in MANNEQUIN.items()
    }
    assert not report.warnings
    assert_as_the_mannequins(built, 0.005, 0.1)
    assert built.clips["brake"].path[-1] == pytest.approx((0, -1.0125, 0), abs=1e-3)


def test_the_planted_feet_give_the_path_of_a_clip_in_place(scene):
    rig = add_mannequin()
    for name, *_ in MANNEQUIN.values():
        freeze_root(name)
    assert_as_the_mannequins(analysed(rig)[0], 0.25, 12)


@pytest.mark.slow
def test_the_pelvis_gives_the_path_on_a_rig_with_no_root(scene):
    rig = add_mannequin(clips=False)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.remove(rig.data.edit_bones["root"])
    bpy.ops.object.mode_set(mode="OBJECT")
    api.borrow_clips(rig)
    assert_as_the_mannequins(analysed(rig)[0], 0.05, 4)


def test_the_gait_phases_are_where_the_ends_meet_the_gait(scene):
    clips = analysed(add_mannequin())[0].clips
    # The fraction of each gait's action, at each end.
    meetings = {"start_run": (None, 0.5), "stop_walk": (0.5, None), "pivot_walk": (0, 0.5)}
    for role, fractions in meetings.items():
        ends = zip(clips[role].gait_phases, ENDS[role][:2], fractions, strict=True)
        for phase, gait, fraction in ends:
            wanted = 0.0 if fraction is None else fraction - clips[gait].phase
            assert abs(math.remainder(phase - wanted, 1)) < 0.02


def test_the_motion_decides_between_names(scene):
    rig = add_mannequin()
    names = {
        "Turn_Left_180": "Left Turn",
        "Turn_Right_90": "Quick 180 Turn",
        "Run_Pivot": "Change Direction",
        "Walk_Stop": "WalkToStand",
        "Walk_Start": "StandToWalk",
        "Run_Start": "StandToRun",
    }
    keep_only("Idle", "Walk", "Run", *names)
    for old, new in names.items():
        bpy.data.actions[old].name = new
    report = api.set_up(rig)
    assert {role: name for role, name in report.clips.items() if role in ENDS} == {
        "turn_around_left": "Left Turn",
        "turn_right": "Quick 180 Turn",
        "pivot_run": "Change Direction",
        "stop_walk": "WalkToStand",
        "start_walk": "StandToWalk",
        "start_run": "StandToRun",
    }
    assert not [each for each in report.warnings if "not used" in each]


def test_a_clip_that_does_not_do_what_its_name_says_is_not_used(scene):
    rig = add_mannequin()
    names = {
        "Walk_Left": "Walk_Turn_Left",
        "Jump": "Start",
        "Hit": "Right Turn 90",
        "Sprint": "Run_Start",
        "Walk_Pivot": "Left Turn",
        "Run_Pivot": "Jog_Fwd_Pivot",
    }
    keep_only("Idle", "Walk", "Run", *names)
    freeze_root("Run_Pivot", "rotation")
    for old, new in names.items():
        bpy.data.actions[old].name = new
    used = {role: name for role, name in api.set_up(rig).clips.items() if role in ENDS}
    assert used == {"pivot_walk": "Left Turn"}


def test_the_users_own_choice_plays_with_a_warning(scene):
    rig = add_mannequin()
    api.configure_clip(rig, "turn_left", action="Idle")
    api.configure_clip(rig, "start_walk", action="Hit")
    built, report = analysed(rig)
    assert '"Idle", used for turn_left, does not turn.' in report.warnings
    assert np.isfinite([*built.clips["turn_left"].path, *built.clips["start_walk"].path]).all()


def test_a_take_at_any_heading_gives_a_trimmed_start_and_still_its_walk(scene):
    rig = stick()
    idle(rig)
    stride = striding(4, **WALKING, phase=0.25)
    gathering = [
        (tuple(foot * min(frame / 12, 1) for foot in feet), distance * min(frame / 12, 1), turn)
        for frame, (feet, distance, turn) in enumerate(stride)
    ]
    take(rig, "StandToWalk", [*standing(48), *gathering], heading=2.0, start=(3, 1, 0))
    built, report = analysed(rig)
    assert report.clips["walk"] == report.clips["start_walk"] == "StandToWalk"
    clip = built.clips["start_walk"]
    assert 49 - 2.4 <= rig.tp_controller.clips["start_walk"].found_start <= 50
    assert 0.5 < clip.duration < 1.0
    assert clip.path[-1] == pytest.approx((0, -clip.distance, 0), abs=1e-6)
    assert clip.distance > 0.4
    assert_on_spot(built, "start_walk")
    assert set(TRANSITIONS) & set(built.clips) == {"start_walk"}


@pytest.mark.slow
def test_captured_takes(scene):
    files = {
        "idle": "A1_Stand",
        "start_walk": "B1_StandToWalk",
        "stop_walk": "B2_WalkToStand",
        "start_run": "C1_StandToRun",
        "brake": "C2_RunToStand",
        "pivot_walk": "B15_WalkTurnAround",
        "pivot_run": "C16_RunTurnAround",
    }
    rig = add_mannequin(clips=False)
    api.import_clips(rig, [corpus_file("mocap", "accad", f"Male2_{e}.bvh") for e in files.values()])
    built, report = analysed(rig)
    assert {"walk", "run"} <= set(report.clips)
    for role in files.keys() - {"idle"}:
        clip = built.clips[role]
        assert report.clips[role] == f"Male2_{files[role]}"
        assert clip.duration < (3.0 if "pivot" in role else 2.3)
        assert abs(clip.path[-1][2]) == pytest.approx(ENDS[role].turn, abs=0.2)
        assert np.diff([time for time, _ in clip.events]).min() > 0.15
        assert_on_spot(built, role)


def test_they_are_lent_only_with_their_gait(scene):
    rig = add_mannequin()
    keep_only("Idle", "Walk")
    assert set(api.borrow_clips(rig).clips) & set(TRANSITIONS) == {"start_run", "pivot_run"}
    assert not [each for each in bpy.data.actions if "Start_Walk" in each.name]
    borrow_clips(rig, None, scene, scene.view_layers[0], roles=["turn_left"])
    assert "turn_left" in api.set_up(rig).clips


def test_a_borrowed_start_gives_way_with_its_gait(scene):
    rig = add_mannequin()
    keep_only("Idle", "Walk", "Run")
    bpy.data.actions["Run"].name = "Swim"
    assert "start_run" in api.borrow_clips(rig).clips
    bpy.data.actions["Swim"].name = "Run"
    clips = api.set_up(rig).clips
    assert clips["run"] == "Run" and "start_run" not in clips
