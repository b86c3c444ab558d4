"""Things that happen to a file while it is being played."""

from pathlib import Path

import bpy
import pytest

import tp_controller
from support import blockout
from support.fingerprint import differences, fingerprint
from support.processes import run_in_new_blender
from support.rigs import RUN, gait, hold, idle, stick
from tp_controller import api
from tp_controller.scene.display import Display
from tp_controller.scene.scenery.scenery import Scenery
from tp_controller.sim.camera import Camera
from tp_controller.sim.mixer import Mixer
from tp_controller.sim.mover import Mover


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


@pytest.mark.parametrize(
    ("owner", "stage"),
    [
        *((Scenery, "__init__"), (Scenery, "advance"), (Scenery, "show"), (Mixer, "advance")),
        *((Camera, "reset"), (Camera, "turn"), (Camera, "follow"), (Mover, "move")),
        *((Display, "_add_lane"), (Display, "show")),
    ],
)
def test_a_failure_at_any_stage_restores_the_file(rig, monkeypatch, owner, stage):
    before = fingerprint()
    real = getattr(owner, stage)
    calls = iter(range(1 if stage in ("__init__", "reset", "_add_lane") else 5, 0, -1))

    def failing(*arguments, **options):
        if next(calls, 0) == 1:
            raise MemoryError
        return real(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(owner, stage, failing)
        play = api.Play(rig)
        with pytest.raises(MemoryError):
            play.start()
            for _ in range(9):
                play.step(RUN)
                play.show()
    assert not play.running
    assert not differences(before)
    assert_plays(rig)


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
