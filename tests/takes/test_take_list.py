"""Takes replace the user's animation for a while, and never harm it."""

import bpy
import numpy as np
import pytest

from support.takes import (
    assert_plays_as_seen,
    assert_same,
    copy_of,
    curves_of,
    everything,
    family,
    key_count,
    played_back,
    record,
    run,
    takes,
    watch,
)
from tp_controller import api
from tp_controller.blender.sequencer import first_frame_of, strips_of
from tp_controller.takes import inputs, take
from tp_controller.ui.state import ui_state

ops = bpy.ops.tp_controller


def animate(rig):
    """Some of everything that a take has to set aside."""
    data = rig.animation_data_create()
    data.nla_tracks.new().strips.new("Walking", 1, bpy.data.actions["Walk"])
    for frame, x in ((1, 0.0), (20, 2.0)):
        rig.location.x = x
        rig.keyframe_insert("location", frame=frame, index=0)
    data.action.name, data.action_influence = "Mine", 0.8
    rig.constraints.new("LIMIT_SCALE")
    rig.driver_add("rotation_euler", 2).driver.expression = "0.25"
    rig.location.y = 1.5
    bpy.ops.object.camera_add()
    bpy.context.scene.camera = bpy.context.object
    bpy.context.scene.frame_set(1)


def inventory(rig):
    scene, data = bpy.context.scene, rig.animation_data
    kinds = (bpy.data.actions, bpy.data.objects, bpy.data.cameras, bpy.data.sounds)
    return (
        [each.keys() for each in kinds],
        data and (data.action, data.action_influence, [(t.name, t.mute) for t in data.nla_tracks]),
        data and [driver.mute for driver in data.drivers],
        [constraint.enabled for constraint in rig.constraints],
        (scene.camera, len(scene.timeline_markers), len(strips_of(scene))),
        played_back([rig], 1, 20).round(5).tolist(),
    )


@pytest.mark.slow_after_first
@pytest.mark.parametrize("is_animated", [False, True])
@pytest.mark.parametrize("order", [(0, 0), (1, 0)])
def test_deleting_all_takes_leaves_the_file_as_it_was(rig, is_animated, order):
    if is_animated:
        animate(rig)
    before = inventory(rig)
    for _ in order:
        bpy.context.scene.frame_set(1)
        record(rig, everything(45), markers=True, sounds=True)
    assert inventory(rig) != before
    for takes().selected in order:
        ops.delete_take()
    assert inventory(rig) == before


def test_switching_after_a_reopen_and_putting_back(rig, tmp_path):
    animate(rig)
    mine = played_back([rig], 1, 20)
    bpy.context.scene.frame_set(1)
    seen = []
    for commands in (run(30), everything(40)):
        seen.append(watch(rig, commands, [rig]))
        api.bake(seen[-1].take, rig)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    rig = bpy.data.objects["Mannequin"]
    stashed = [s.action.name for t in rig.animation_data.nla_tracks for s in t.strips]
    assert stashed[-2:] == ["Walk", "Mine"]
    for index in (0, 1, 0):
        ops.switch_take(index=index)
        assert rig.animation_data.action.name == f"Take {index + 1}"
        assert_plays_as_seen(seen[index], [rig])
    ops.switch_take(index=0)
    assert_same(played_back([rig], 1, 20), mine)
    assert bpy.context.scene.camera.name == "Camera"


def test_an_action_chosen_since_is_not_replaced_and_the_earlier_one_is_kept(rig):
    animate(rig)
    record(rig, run(10))
    rig.animation_data.action = bpy.data.actions["Jump"]
    ops.delete_take()
    assert rig.animation_data.action.name == "Jump"
    assert rig.animation_data.nla_tracks[-1].strips[0].action.name == "Mine"


@pytest.mark.slow_after_first
@pytest.mark.parametrize("root_bone", [False, True])
def test_playing_again_measures_the_same_and_starts_where_the_take_shows_it(rig, root_bone):
    clips, settings = api.set_up(rig).clips, api.settings(rig)
    first = watch(rig, everything(90))
    baked = api.bake(first.take, rig, root_bone=root_bone)
    baked.action.name = "Walk Run Idle"
    assert watch(rig, everything(90)).snapshots == first.snapshots

    bpy.context.scene.frame_set(11)
    shown = played_back([rig], 11, 1)
    assert (api.set_up(rig).clips, api.settings(rig)) == (clips, settings)
    with api.Play(rig) as play:
        start = play.show()
    assert start.position == pytest.approx(first.snapshots[19].position, abs=0.02)
    model = first.snapshots[19]._presentation.player
    assert start.heading == pytest.approx(model.heading, abs=0.01)
    assert rig.animation_data.action == baked.action
    assert_same(rig.matrix_world, shown[0, 0])
    assert_same(played_back([rig], 11, 1), shown)


def test_a_scene_is_built_one_character_at_a_time(rig):
    opponent, third = copy_of(rig, "Foe", -3), copy_of(rig, "Third", 6)
    api.configure(opponent, opponent="follow")
    fight = watch(rig, run(40), [rig, opponent])
    api.bake(fight.take, rig)
    assert opponent.animation_data.action.name == "Take 1 Foe"

    beside = watch(third, run(40), [rig, opponent])
    assert not beside.snapshots[-1].opponents
    assert_same(beside.poses, fight.poses)
    api.bake(beside.take, third)
    assert_same(played_back([rig, opponent], 1, 21), fight.poses)

    bpy.context.scene.frame_set(1)
    assert watch(rig, run(40)).snapshots == fight.snapshots


def test_renaming_renames_the_data(rig):
    baked = record(rig, run(5))
    takes().all[0].name = 'Run "A"'
    assert (baked.action.name, baked.camera.name) == ('Run "A"', 'Run "A" Camera')


@pytest.mark.parametrize("tolerance", [0.0, 0.02])
def test_trimming_keeps_the_middle_as_it_was(rig, tolerance):
    scene = bpy.context.scene
    baked = record(rig, everything(180), tolerance=tolerance, markers=True, sounds=True)
    whole, keys = played_back([rig, baked.camera], 1, 91), key_count(baked.action)
    assert {"jump", "land"} <= {marker.name for marker in scene.timeline_markers}
    ops.trim_take(first=21, last=70)
    assert key_count(baked.action) < keys
    assert tuple(baked.action.frame_range) == (21, 70)
    assert all(len(curve.keyframe_points) for curve in curves_of(baked.action))
    assert_same(played_back([rig, baked.camera], 21, 50), whole[20:70])
    assert_same(played_back([rig], 90, 1), whole[69:70, :-1])
    assert "jump" not in scene.timeline_markers and "land" in scene.timeline_markers
    assert all(21 <= first_frame_of(strip) <= 70 for strip in strips_of(scene))
    with pytest.raises(RuntimeError, match="runs from frame 21 to 70"):
        ops.trim_take(first=5)


def test_markers_and_footsteps_fall_on_their_events(rig):
    scene = bpy.context.scene
    scene.timeline_markers.new("jump", frame=3)
    seen = watch(rig, everything(150))
    baked = api.bake(seen.take, rig, frame_start=100, markers=True, sounds=True)

    def frames_of(name):
        ticks = [t for t, s in enumerate(seen.snapshots, 1) for e in s.events if e.name == name]
        return pytest.approx([100 + tick / 2 for tick in ticks], abs=0.5)

    assert [m.frame for m in scene.timeline_markers if m.name == "jump"][1:] == frames_of("jump")
    strips = list(strips_of(scene))
    if bpy.app.build_options.audaspace:
        assert strips and sorted(first_frame_of(e) for e in strips) == frames_of("footstep")
        assert all(each.sound for each in strips)
    else:
        assert not strips and "has no audio" in baked.warnings[0]
    assert all(sound.packed_file for sound in bpy.data.sounds) and len(bpy.data.sounds) <= 4
    ops.switch_take()
    assert [marker.frame for marker in scene.timeline_markers] == [3]
    assert all(strip.mute for strip in strips)


def test_the_last_play_can_be_kept(rig, monkeypatch):
    bpy.context.scene.frame_set(7)
    seen = watch(rig, run(20))
    monkeypatch.setattr(ui_state(), "last_recording", seen.take._recording)
    ops.keep_last_play()
    assert_plays_as_seen(seen, family(rig), first=7)
    bpy.ops.wm.revert_mainfile()
    assert not ops.keep_last_play.poll()


def test_an_error_in_play_keeps_the_take_so_far(rig):
    def fail(event):
        raise ValueError

    api.subscribe("jump", fail)
    try:
        with pytest.raises(api.Error), api.Play(rig) as play:
            for command in everything():
                play.step(command)
    finally:
        api.unsubscribe("jump", fail)
    assert api.bake(play.take, rig).frame_end == 16
    ops.replay_take()
    assert takes().all[1].last == 16


def test_a_take_stops_growing_at_its_limit(rig, monkeypatch):
    monkeypatch.setattr(take, "MAX_TICKS", 30)
    with api.Play(rig) as play:
        places = [play.step(command).position for command in run(50)]
        play.damage(1)
    assert places[-1] != places[-2] and "Only the first" in play.warnings[-1]
    assert (play.take.seconds, len(play.take._recording.inputs)) == (0.5, 30)
    assert inputs.MAX_TICKS == 30 * 60 * 60


def test_a_take_can_be_baked_on_a_copy_but_not_on_another_character(rig):
    seen = watch(rig, run(20), [rig])
    twin = copy_of(rig, "Twin", 4)
    api.bake(seen.take, twin)
    assert_plays_as_seen(seen, [twin])
    with pytest.raises(api.Error, match="other bones"):
        api.bake(seen.take, bpy.data.objects["Plane"])


def test_bad_arguments_change_nothing(rig):
    with pytest.raises(api.Error, match="not started"):
        api.Play(rig).take  # noqa: B018
    with api.Play(rig) as idle:
        pass
    with api.Play(rig) as play:
        play.step()
        with pytest.raises(api.Error, match="Stop it"):
            api.bake(play.take, rig)
    before = inventory(rig)
    for given, options, cause in (
        (idle.take, {}, "Nothing has been played"),
        (play, {}, "Give it the `take`"),
        (play.take, {"frame_start": 1.5}, "whole frame"),
        (play.take, {"frame_start": 10**7}, "whole frame"),
        (play.take, {"tolerance": np.nan}, "tolerance"),
    ):
        with pytest.raises(api.Error, match=cause):
            api.bake(given, rig, **options)
    assert inventory(rig) == before and not takes().all
