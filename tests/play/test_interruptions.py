"""Things that happen to a file while it is being played."""

from pathlib import Path

import bpy
import pytest

import tp_controller
from support import blockout
from support.fingerprint import curves_of, differences, fingerprint
from support.processes import run_in_new_blender
from support.rigs import RUN, add_clip, gait, hold, idle, stick
from tools.environment import ROOT
from tp_controller import api
from tp_controller.blender import compat


@pytest.fixture
def rig(scene):
    blockout.block("Floor", (80, 80, 1), location=(0, 0, -1))
    blockout.key(blockout.block("Lift"), "location", {1: (9, 0, 0), 50: (9, 0, 3)})
    rig = stick()
    idle(rig)
    gait(rig, "Run", 2.4, frames=16)
    return rig


def started(rig):
    play = api.Play(rig)
    play.start()
    hold(play, RUN, 30)
    play.show()
    return play


def assert_plays(rig):
    with api.Play(rig) as play:
        assert hold(play, RUN, 60)[-1].position[1] < -2


def test_a_file_saved_during_play_holds_no_working_data(rig, tmp_path):
    before = fingerprint()
    play = started(rig)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / '骑士 "1".blend'))
    assert not play.running
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    assert not differences(before)
    assert_plays(bpy.data.objects["Stick"])


def test_other_add_ons_handlers_each_run_once_on_the_restored_file(rig, tmp_path):
    seen = []
    handlers = [lambda _: seen.append(rig.location.y), lambda *_: seen.append("second")]
    bpy.app.handlers.save_pre.extend(handlers)
    try:
        started(rig)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    finally:
        for each in handlers:
            bpy.app.handlers.save_pre.remove(each)
    assert seen == [0, "second"]


@pytest.mark.parametrize("leave", ["revert_mainfile", "read_homefile"])
def test_loading_ends_play(rig, tmp_path, leave):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    before = fingerprint()
    play = started(rig)
    getattr(bpy.ops.wm, leave)()
    with pytest.raises(api.Error, match="not running"):
        play.step()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert not differences(before)


def test_undo_and_redo_end_play(rig):
    bpy.ops.ed.undo_push(message="Start")
    bpy.data.objects["Floor"].location.x = 1
    bpy.ops.ed.undo_push(message="Move")
    before = fingerprint()
    play = started(rig)
    bpy.ops.ed.undo()
    assert not play.running
    play = started(bpy.data.objects["Stick"])
    bpy.ops.ed.redo()
    assert not play.running
    assert not differences(before)


@pytest.mark.parametrize(
    ("kind", "name"), [("objects", "Stick"), ("objects", "Lift"), ("actions", "Run")]
)
def test_renaming_changes_nothing_else(rig, kind, name):
    before = fingerprint()
    play = started(rig)
    block = getattr(bpy.data, kind)[name]
    block.name = 'new "name" \\'
    snap = hold(play, RUN, 10)[-1]
    play.show()
    assert rig.location[:] == pytest.approx(snap.position, abs=1e-4)
    play.stop()
    block.name = name
    assert not differences(before)


@pytest.mark.parametrize(
    ("kind", "name"), [("objects", "Lift"), ("objects", "Floor"), ("actions", "Run")]
)
def test_play_goes_on_when_a_clip_or_a_collider_is_deleted(rig, kind, name):
    before = fingerprint()
    play = started(rig)
    getattr(bpy.data, kind).remove(getattr(bpy.data, kind)[name])
    assert hold(play, RUN, 10)[-1].state == "run"
    play.show()
    play.stop()
    assert (
        not {("object", "Stick"), ("pose", "Stick"), "frame", "handlers"}
        & differences(before).keys()
    )
    assert set(bpy.data.actions.keys()) <= set(before["blocks"]["actions"])


def test_deleting_the_rig_ends_play_with_a_message(rig):
    before = fingerprint()
    play = started(rig)
    bpy.data.objects.remove(rig)
    with pytest.raises(api.Error, match='"Stick" was deleted'):
        play.step(RUN)
        play.show()
    after = fingerprint()
    assert not play.running
    assert (after["frame"], after["handlers"]) == (before["frame"], before["handlers"])
    assert {**after["blocks"], "objects": 0} == {**before["blocks"], "objects": 0}


def test_a_second_play_is_refused_and_the_first_goes_on(rig):
    with api.Play(rig) as play:
        for call in (api.Play(rig).start, lambda: api.set_up(rig), api.add_playground):
            with pytest.raises(api.Error, match="A play is running"):
                call()
        assert hold(play, RUN, 30)[-1].state == "run"


def test_disabling_the_add_on_ends_play(rig):
    before = fingerprint()
    play = started(rig)
    tp_controller.unregister()
    tp_controller.register()
    assert not play.running
    assert not differences(before)
    assert_plays(rig)


def make_active(rig, name):
    """With no NLA strip, as after keying it by hand."""
    data, action = rig.animation_data, bpy.data.actions[name]
    data.nla_tracks.remove(next(e for e in data.nla_tracks if e.strips[0].action == action))
    compat.assign(data, action)
    bpy.context.scene.frame_set(1)
    return action


def test_purging_unused_data_spares_the_action_that_play_set_aside(rig):
    add_clip(rig, "Shot", 8, lambda share: {("hand.L", "location"): (share, 0, 0)})
    make_active(rig, "Shot")
    before = fingerprint()
    play = started(rig)
    bpy.data.orphans_purge(do_recursive=True)
    play.stop()
    assert not differences(before)


def test_a_renamed_bone_is_renamed_in_the_action_that_play_set_aside(rig):
    action = make_active(rig, "Idle")
    play = started(rig)
    rig.data.bones["head"].name = "头"
    hold(play, RUN, 5)
    play.show()
    play.stop()
    assert {curve.data_path for curve in curves_of(action)} == {'pose.bones["头"].location'}


@pytest.mark.parametrize("mode", ["EDIT", "POSE"])
def test_changing_mode_changes_nothing_else(rig, mode):
    before = fingerprint()
    play = started(rig)
    bpy.ops.object.mode_set(mode=mode)
    hold(play, RUN, 5)
    play.show()
    play.stop()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert not differences(before)


def test_deleting_the_only_scene_leaves_an_ordinary_one(rig, scene):
    play = started(rig)
    bpy.data.scenes.remove(scene)
    play.stop()
    assert [(each.name, list(each.keys())) for each in bpy.data.scenes] == [("Scene", [])]
    assert sorted(bpy.data.actions.keys()) == ["Idle", "LiftAction", "Run"]


def test_a_copy_made_during_play_keeps_no_working_data(rig):
    action = make_active(rig, "Idle")
    play = started(rig)
    twin = rig.copy()
    play.stop()
    assert (len(twin.animation_data.nla_tracks), twin.animation_data.action) == (1, action)


@pytest.mark.parametrize("then", [assert_plays, api.set_up])
def test_working_data_that_got_into_a_file_is_cleared_away(rig, tmp_path, then):
    """As with an autosave during a script's play, of which Blender tells no handler."""
    make_active(rig, "Idle")
    before = fingerprint()
    play = started(rig)
    handler = bpy.app.handlers.save_pre.pop(0)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "autosave.blend"), copy=True)
    bpy.app.handlers.save_pre.insert(0, handler)
    play.stop()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "autosave.blend"))
    assert len(bpy.data.scenes) == 2
    then(rig := bpy.data.objects["Stick"])
    assert "blocks" not in differences(before)
    assert (len(rig.animation_data.nla_tracks), rig.animation_data.action.name) == (1, "Idle")


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["play.stop()", "pass"])
def test_a_script_exits_cleanly_without_unregistering(tmp_path, ending):
    script = f"""
        import sys
        sys.path.insert(0, {str(Path(tp_controller.__file__).parents[1])!r})
        import bpy, tp_controller
        from tp_controller import api
        tp_controller.register()
        play = api.Play(bpy.data.objects["Cube"])
        play.start()
        result = play.step().state
        {ending}
    """
    assert run_in_new_blender(script, tmp_path) == "idle"


@pytest.mark.slow
def test_a_script_that_only_imports_the_api_exits(tmp_path):
    code = f"""
        import sys
        sys.path.insert(0, {str(ROOT)!r})
        import bpy
        from tp_controller import api
        result = api.__name__
    """
    assert run_in_new_blender(code, tmp_path) == "tp_controller.api"
