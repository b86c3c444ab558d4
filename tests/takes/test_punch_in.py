"""Recording from the playhead keeps what came before, and goes on from it without a jolt."""

import math
from contextlib import nullcontext
from pathlib import Path

import bpy
import numpy as np
import pytest

from support import blockout
from support.manual import run_examples
from support.punching import AHEAD, ASIDE, assert_joined, jolts, punch, resumed
from support.shots import delete_all_takes, keys_of, push_down, reopen, walker, whole_file
from support.takes import (
    assert_same,
    copy_of,
    curves_of,
    everything,
    gap,
    played_back,
    record,
    set_rate,
    takes,
)
from tp_controller import api
from tp_controller.blender import keyframes
from tp_controller.takes import recovery_log

ops = bpy.ops.tp_controller
RUN = [AHEAD] * 160
CUT = 70


@pytest.fixture
def stick(scene):
    """It is quicker than the mannequin."""
    blockout.block("Floor", (80, 80, 1), location=(0, 0, -1))
    set_rate(scene, 30)
    return walker()


def curve_of(action, path, index):
    return next(e for e in curves_of(action) if (e.data_path, e.array_index) == (path, index))


def speeds(poses):
    return np.linalg.norm(np.diff(poses[:, 0, :3, 3], axis=0), axis=1)


@pytest.mark.slow
@pytest.mark.parametrize(("rate", "cut"), [(24, 18), (29.97, 80)])
def test_the_same_input_after_the_cut_gives_the_same_take(rig, rate, cut):
    """The cuts fall in a jump and in a combo."""
    rate, commands = set_rate(bpy.context.scene, rate), everything(200)
    first = record(rig, commands)
    old = played_back([rig, first.camera], 1, first.frame_end)
    ticks = math.ceil((cut - 1) * 60 / rate - 1e-6)
    second = punch(rig, cut, 1, commands[ticks:])
    assert (second.frame_start, second.frame_end, second.warnings) == (1, first.frame_end, [])
    assert bpy.context.scene.frame_current == cut
    new = played_back([rig, second.camera], 1, first.frame_end)
    assert_same(new[:cut], old[:cut])
    assert_same(new[:, 0], old[:, 0])
    assert gap(new, old)[0] < 0.01
    ops.switch_take(index=0)
    assert_same(played_back([rig, first.camera], 1, first.frame_end), old)


def add_noise(rig, action):
    noise = curve_of(action, 'pose.bones["chest"].rotation_quaternion', 2).modifiers.new("NOISE")
    noise.scale, noise.strength = 10.0, 0.4


def move_the_path(rig, action):
    keyframes.scale_values(curve_of(action, "location", 0), 1.0, 5.0)


def turn_the_path(rig, action):
    x, y = (curve_of(action, "location", index) for index in range(2))
    keyframes.replace_keys(x, keyframes.read_keys(y))
    keyframes.scale_values(x, -1.0, 0.0)
    keyframes.scale_values(y, 0.0, 0.0)
    keyframes.scale_values(curve_of(action, "rotation_euler", 2), 1.0, math.pi / 2)


def slow_its_strip(rig, action):
    push_down(rig).scale = 1.1


def build_a_wall(rig, action):
    blockout.block("Wall", (20, 0.3, 3), location=(0, -9, 0))


def change_its_settings(rig, action):
    api.configure(rig, run_speed=1.5, motion_style="natural")


STRAYING = [move_the_path, turn_the_path, slow_its_strip, build_a_wall]


@pytest.mark.slow_after_first
@pytest.mark.parametrize("change", [add_noise, change_its_settings, *STRAYING])
def test_after_a_change_it_still_hands_over_at_full_speed(rig, change):
    full_speed = api.settings(rig).run_speed / 30
    change(rig, action := record(rig, RUN).action)
    action.update_tag()
    old, play = played_back([rig], 1, CUT + 9), resumed(rig, CUT, [AHEAD] * 20)
    baked = api.bake(play.take, rig)
    new = assert_joined([rig], old, 1, CUT)
    assert speeds(new)[CUT - 1 :] == pytest.approx(full_speed, rel=0.1)
    feet = [1 + rig.pose.bones.find(name) for name in ("foot.L", "foot.R")]
    in_step = gap(new[-1, [0, *feet]], old[len(new) - 1, [0, *feet]])[0]
    assert in_step < (0.35 if change is slow_its_strip else 0.15)  # That one runs slower.
    for told in (play.warnings, baked.warnings):
        assert any("no longer leads" in each for each in told) == (change in STRAYING)


def test_a_wall_at_the_cut_itself_is_left_smoothly(rig):
    record(rig, RUN)
    old = played_back([rig], 1, CUT)
    blockout.block("Wall", (20, 0.6, 3), location=(0, old[CUT - 1, 0, 1, 3], 0))
    assert punch(rig, CUT, 1, RUN[:30]).warnings
    new = played_back([rig], 1, CUT + 15)
    assert_same(new[:CUT], old)
    # It would stop dead in one frame, and be 0.6 m behind.
    assert np.abs(np.diff(new[CUT - 2 :, 0, 1, 3], 2)).max() < 0.2 * speeds(old)[-1]


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ({"root_bone": True, "tolerance": 0.01}, {}),
        ({"strips": True}, {"root_bone": True, "tolerance": 0.01}),
        ({"strips": True}, {"strips": True, "tolerance": 0.005}),
    ],
    ids=str,
)
def test_any_kind_of_bake_joins_any_other(rig, earlier, later):
    record(rig, RUN[:120], **earlier)
    old = played_back([rig], 1, 60)
    assert not punch(rig, 45, **later).warnings
    new = assert_joined([rig], old, 1, 45)
    assert (np.ptp(new[:, 0, 1, 3]) == 0) == ("root_bone" in earlier)


def test_the_users_own_keys_are_kept_as_they_are(rig):
    baked = record(rig, RUN, tolerance=0.01)
    path = 'pose.bones["head"].rotation_quaternion'
    points = curve_of(baked.action, path, 1).keyframe_points
    points.clear()
    for frame, value in ((1, 0.0), (30, 0.3), (60, 0.1), (100, -0.3)):
        points.insert(frame, value)
    rig.keyframe_insert("hide_render", frame=95)
    curve_of(baked.camera.animation_data.action, "location", 2).keyframe_points[0].co.y += 1.0
    old = played_back([rig, baked.camera], 1, 100)
    new = punch(rig, CUT)
    assert_same(played_back([rig, new.camera], 1, CUT), old[:CUT])
    assert [e.co.x for e in curve_of(new.action, path, 1).keyframe_points][:4] == [1, 30, 60, CUT]
    assert curve_of(new.action, "hide_render", 0).keyframe_points[0].co.x == 95


@pytest.mark.parametrize("by_strip", [False, True])
def test_a_trimmed_take_that_was_moved_in_time(stick, by_strip):
    rig, action = stick, record(stick, RUN, frame_start=-10).action
    ops.trim_take(first=10, last=69)
    if by_strip:
        push_down(rig).frame_start_ui += 25
    for curve in () if by_strip else curves_of(action):
        keyframes.scale_frames(curve, 1.0, 25.0)
    action.update_tag()
    old = played_back([rig], 20, 80)
    baked = punch(rig, 90, 15)
    assert (baked.frame_start, baked.frame_end, baked.warnings) == (35, 110, [])
    assert_joined([rig], old, 20, 90)


def test_a_take_is_extended_from_its_end_and_lets_go_until_a_later_playhead(rig):
    assert record(rig, RUN[:101]).frame_end == 52
    old = played_back([rig], 1, 52)
    assert punch(rig, 52).frame_end == 72
    assert speeds(assert_joined([rig], old, 1, 51))[45:] == pytest.approx(speeds(old)[45], rel=0.1)
    ops.switch_take(index=0)
    assert punch(rig, 100).frame_end == 120
    stopping = played_back([rig], 1, 100)
    ops.switch_take()
    record(rig, RUN[:101] + [api.Command()] * 100)
    assert gap(stopping, played_back([rig], 1, 100))[0] < 0.01


def test_twice_in_a_row_across_a_save_and_then_replayed(stick, tmp_path):
    record(rig := stick, RUN[:100])
    punch(rig, 40, 1, [ASIDE] * 80)
    old = played_back([rig], 1, 80)
    reopen(tmp_path / "shot.blend")
    rig = bpy.data.objects["Hero"]
    assert not punch(rig, 70, 1, [ASIDE] * 20 + [AHEAD] * 20).warnings
    assert_joined([rig], old, 1, 70)
    punched = played_back([rig], 1, 90)
    ops.replay_take()
    assert gap(played_back([rig], 1, 90), punched)[0] < 0.01
    assert [each.name for each in takes().all] == ["Take 1", "Take 2", "Take 3", "Take 4"]


def test_opponents_are_kept_and_other_takes_play_on(stick):
    rig, foe, passer = stick, copy_of(stick, "Foe", -6.0), copy_of(stick, "Passer", 0.0)
    passer.location.x = 4.0
    record(passer, RUN[:120])
    api.configure(foe, opponent="chase")
    bpy.context.scene.frame_set(1)
    record(rig, [ASIDE] * 100)
    old = played_back([rig, foe, passer], 1, 60)
    assert not punch(rig, 35, 1, [ASIDE] * 30).warnings
    assert_joined([rig, foe, passer], old, 1, 35)
    assert [each.performers[0].is_on for each in takes().all] == [True, False, True]


@pytest.mark.parametrize("who", ["Hero", "Other"])
def test_either_character_of_baked_directions(stick, who):
    rig, other = stick, copy_of(stick, "Other")
    other.location.x, bpy.context.scene.frame_end = 3.0, 10
    for each in (rig, other):
        api.direct(each, [{"go_to": (each.location.x, -3.0, 0.0)}])
    ops.bake_directions()
    old = played_back([rig, other], 1, 70)
    assert not punch(bpy.data.objects[who], 50, 1, [api.Command()] * 20).warnings
    assert_joined([rig, other], old, 1, 50)
    ops.bake_directions()
    assert len(takes().all) == 2


def test_a_take_without_input_is_taken_over_at_speed(stick):
    record(rig := stick, RUN)
    takes().all[0].inputs = ""
    old = played_back([rig], 1, CUT)
    punch(rig, CUT)
    new = assert_joined([rig], old, 1, CUT)
    assert speeds(new)[CUT - 1 :] == pytest.approx(speeds(old)[CUT - 2], rel=0.15)


def test_it_survives_a_crash_with_the_edits_before_the_cut(stick, tmp_path, monkeypatch):
    monkeypatch.setattr(recovery_log, "folder", lambda: tmp_path)
    move_the_path(stick, record(stick, RUN[:100], frame_start=5).action)
    reopen(tmp_path / "shot.blend")
    rig = bpy.data.objects["Hero"]
    take = resumed(rig, 40).take
    recovery_log.RecoveryLog(take._recording.inputs).write()
    api.bake(take, rig, 5)
    wanted = played_back([rig], 1, 65)
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    ops.recover_recording()
    assert_same(played_back([bpy.data.objects["Hero"]], 1, 65), wanted)


def test_it_needs_a_take_and_before_that_has_begun_it_is_a_plain_play(scene):
    rig = walker()
    with pytest.raises(api.Error, match="plays no take"):
        resumed(rig, 5)
    record(rig, frame_start=10)
    assert resumed(rig, 10).take.seconds == pytest.approx(40 / 60)


@pytest.mark.parametrize("fails", [False, True])
def test_the_file_and_the_settings_are_given_back(hero, fails):
    api.configure(hero, turn_time=0.3)
    record(hero, RUN)
    api.configure(hero, run_speed=1.5)
    hero.tp_controller.property_unset("turn_time")
    bpy.context.scene.frame_set(CUT)
    hero.pose.bones["hand.L"].location.z = 0.4
    before, settings = whole_file(), api.settings(hero)
    play = api.Play(hero, resume=True, progress=lambda done: 1 / (done <= 0.5 or not fails))
    with pytest.raises(ZeroDivisionError) if fails else nullcontext(), play:
        assert api.settings(hero).turn_time == 0.3
    assert whole_file() == before
    assert (bpy.context.scene.frame_current, api.settings(hero)) == (CUT, settings)
    assert not hero.tp_controller.is_property_set("turn_time")


@pytest.mark.parametrize("name", ["shot", "messy"])
def test_a_take_of_the_first_release_is_polished_and_punched_into(scene, name):
    fixtures = Path(__file__).parents[1] / "release/fixtures/0.1.0"
    bpy.ops.wm.open_mainfile(filepath=str(fixtures / f"{name}.blend"))
    hero, keys = bpy.data.objects["Hero"], keys_of(bpy.data.actions["Take 1"])
    plain = played_back([hero], 1, 30)
    ops.add_polish_layer()
    hero.pose.bones["hand.L"].location.z = 0.3
    hero.pose.bones["hand.L"].keyframe_insert("location", frame=1)
    old = played_back([hero], 1, 30)
    assert gap(old, plain)[0] > 0.05
    punch(hero, 17, 1, [AHEAD] * 30)
    assert_joined([hero], old, 1, 17)
    assert keys_of(bpy.data.actions["Take 1"]) == keys
    delete_all_takes()


@pytest.mark.parametrize(("moved", "is_cut"), [(0.2, False), (3.0, True)])
def test_a_camera_that_was_moved_is_blended_back_or_from_afar_cuts_back(stick, moved, is_cut):
    camera = record(stick, RUN).camera
    plain, action = played_back([camera], 1, 50), camera.animation_data.action
    keyframes.scale_values(curve_of(action, "location", 1), 1.0, moved)
    action.update_tag()
    gaps = (played_back([punch(stick, 30, 1, RUN[:60]).camera], 1, 50) - plain)[:, 0, 1, 3]
    assert gaps[:30] == pytest.approx(moved, abs=1e-4)
    assert gaps[30] == pytest.approx(0.0 if is_cut else moved, abs=0.01)
    assert gaps[-1] == pytest.approx(0.0, abs=1e-4)


@pytest.mark.parametrize("pans_in", ["old", "new"])
def test_a_smoothed_camera_is_no_rougher_at_the_join_than_in_an_unbroken_pan(stick, pans_in):
    api.configure(stick, camera_smoothing=0.4)
    pan = [api.Command(move=(0, 1), look=(math.radians(3), 0))] * 40 + RUN[:40]
    panning = played_back([record(stick, RUN[:60] + pan).camera], 1, 70)
    ops.switch_take()
    tails = (pan, RUN[:80]) if pans_in == "old" else (RUN[:80], pan)
    old = played_back([record(stick, RUN[:60] + tails[0]).camera], 1, 31)
    new = played_back([punch(stick, 31, 1, tails[1]).camera], 1, 70)
    assert_same(new[:31], old)
    # The new pan cannot begin ahead of the cut, so it has half as long to get up to speed.
    assert jolts(new).max() < 2 * jolts(panning).max()


def test_the_manuals_example(stick):
    baked = run_examples("editing-takes.md", api=api, bpy=bpy, rig=stick)["baked"]
    assert (baked.name, baked.frame_start, baked.frame_end) == ("Take 2", 1, 55)
    x, y = played_back([stick], 55, 1)[0, 0, :2, 3]
    assert x < -0.5 and y < -0.5


def test_a_take_that_moves_a_holder_under_time_stretching(stick):
    stick.parent = holder = blockout.add("Holder")
    bpy.context.scene.render.frame_map_old = 50
    with api.Play(holder) as play:
        for command in RUN[:80]:
            play.step(command)
    api.bake(play.take, stick)
    old = played_back([holder, stick], 1, 40)
    assert not punch(stick, 30, 1, RUN[:20]).warnings
    assert_same(played_back([holder, stick], 1, 40), old)
