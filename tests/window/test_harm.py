"""Whatever interrupts Play or Record, the file, the cursor and the recording are safe."""

import re
import subprocess
from functools import partial
from pathlib import Path

import bpy
import pytest

from support import fingerprint
from tools import blender_app
from tp_controller.takes import recovery_log
from window.harness import PATIENCE, Window, windowed_blender
from window.playing import prepare

SOURCES = [Path(fingerprint.__file__), Path(__file__).with_name("unharmed.py")]
SAVE = "bpy.ops.wm.save_mainfile(filepath=FILE)"
OPEN = "bpy.ops.wm.open_mainfile(filepath=FILE)"
both = pytest.mark.parametrize("operator", ["play", "record"])


def ready(window, arrange=""):
    for source in SOURCES:
        window.run(source.read_text("utf-8"))
    prepare(window, "build_file()")
    path = window.folder / '骑士 "1" v1.2.blend'
    window.run(f"""
        FILE = {str(path)!r}
        watch("Camera")
        {arrange}
        for each in lost(): module("takes.recovery_log").discard(each.path)
        {SAVE}
        for name in "One", "Two", "Three": bpy.ops.ed.undo_push(message=name)
        remember()
    """)
    return path


def under_way(window, operator):
    window.run(f"begin({operator!r})")
    walk(window)


def walk(window):
    window.run("ui_state().live.controls.key('W', True)")
    window.wait_until("ticks and math.hypot(*ticks[-1].position[:2]) > 0.1")


def assert_let_go(window):
    window.wait_until("not modal_operators()")
    assert window.run("still_held()") == []
    window.xdotool("mousemove", 1270, 710)
    window.settle()
    assert window.xdotool("getmouselocation").startswith("x:1270 y:710 "), "the cursor is free"


def assert_recording_is_kept(window, operator, kept_as):
    counts = window.run("len(takes()), len(lost())")
    if operator == "play":
        assert counts == [0, 0]
        return
    assert counts == {"take": [1, 0], "log": [0, 1]}[kept_as]
    reached = window.run("ticks[-1]._presentation.feet")
    if kept_as == "log":
        window.run("bpy.ops.tp_controller.recover_recording()")
    assert window.run("end_of_take()") == pytest.approx(reached, abs=0.01)


def assert_as_found_and_plays_again(window):
    assert window.run("changes()") == {}
    under_way(window, "play")
    window.tap("Escape")
    window.wait_until("not modal_operators()")
    assert window.run("changes()") == {}


# What happens, what brings the user back to the rig, and how a recording is kept.
ENDINGS = {
    "undo": ("bpy.ops.ed.undo()", "", "take"),
    "redo": ("bpy.ops.ed.redo()", "", "take"),
    "save": (SAVE, "", "take"),
    "load": (OPEN, "", "log"),
    "revert": ("bpy.ops.wm.revert_mainfile()", "", "log"),
    "new file": ("bpy.ops.wm.read_homefile()", OPEN, "log"),
    "scene": (
        "main_window().scene = bpy.data.scenes.new('Other')",
        "bpy.data.scenes.remove(bpy.data.scenes['Other'])",
        "take",
    ),
    "our own scene": ("main_window().scene = bpy.data.scenes[-1]", "", "take"),
    "workspace": (
        "main_window().workspace = bpy.data.workspaces['Scripting']",
        "main_window().workspace = bpy.data.workspaces['Layout']",
        "take",
    ),
    "mode": (
        "bpy.ops.object.mode_set(mode='EDIT')",
        "assert bpy.context.mode == 'EDIT_ARMATURE'; bpy.ops.object.mode_set(mode='OBJECT')",
        "take",
    ),
    "editor": ("mine = area(); mine.type = 'TEXT_EDITOR'", "mine.type = 'VIEW_3D'", "take"),
    "tick fails": ("fail_once(ui_state().live.play._session.game, 'step')", "", "take"),
    "view fails": ("fail_once(ui_state().live.viewport, 'look_through')", "", "take"),
    "HUD fails": ("fail_once(module('ui.overlays.hud'), 'status_rows')", "", "take"),
}


@both
@pytest.mark.parametrize("ending", ENDINGS)
def test_an_interruption_ends_it_and_harms_nothing(window, operator, ending):
    interrupt, come_back, kept_as = ENDINGS[ending]
    ready(window)
    if ending == "redo":
        window.run("bpy.ops.ed.undo()")
    under_way(window, operator)
    window.run(interrupt, in_viewport=kept_as == "take")
    assert_let_go(window)
    if "fails" in ending:
        assert "On purpose" in window.run("reports()")
    window.run(come_back, in_viewport=kept_as == "take")
    window.wait_until("main_window().workspace.name == 'Layout'")
    assert_recording_is_kept(window, operator, kept_as)
    assert_as_found_and_plays_again(window)
    if ending == "save":
        window.run(OPEN, in_viewport=False)
        assert window.run("changes()") == {}


@both
def test_renaming_and_deleting_others_does_not_end_it(window, operator):
    ready(window, "api.configure_clip(rig, 'run', action=bpy.data.actions['Run'].copy())")
    under_way(window, operator)
    window.run("""
        renamed = {e: e.name for e in (rig, bpy.data.actions["Idle"], bpy.data.objects["Plane"])}
        for each in renamed: each.name += ' "新" \\\\'
        bpy.data.actions.remove(bpy.data.actions["Run.001"])
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        assert not bpy.ops.tp_controller.play.poll() and not bpy.ops.tp_controller.record.poll()
        ticks.clear()
    """)
    window.wait_until("len(ticks) > 20")
    window.tap("Escape")
    assert_let_go(window)
    assert_recording_is_kept(window, operator, "take")
    window.run("for each, name in renamed.items(): each.name = name")
    assert all(
        "Cube" in key or "Run.001" in key for key in window.run("changes()").keys() - {"blocks"}
    )
    assert window.run("bpy.data.actions.keys()") == ["CubeAction", "Idle", "Run"]
    window.run("remember()")
    assert_as_found_and_plays_again(window)


@both
def test_undo_brings_a_deleted_rig_back_as_it_was(window, operator):
    # Blender only unlinks an object that something else refers to, as a take does.
    ready(window, "bpy.context.scene['mine'] = rig" if operator == "play" else "")
    under_way(window, operator)
    window.run("bpy.ops.object.delete()")
    assert_let_go(window)
    assert '"Armature" was deleted' in window.run("reports()")
    window.run("bpy.ops.ed.undo()")
    assert_recording_is_kept(window, operator, "log")
    assert_as_found_and_plays_again(window)


@both
def test_closing_the_area(window, operator):
    ready(window, "bpy.ops.screen.area_split(direction='VERTICAL', factor=0.4)")
    window.wait_for_redraw()
    under_way(window, operator)
    window.run("bpy.ops.screen.area_close()")
    assert_let_go(window)
    assert_recording_is_kept(window, operator, "take")
    assert_as_found_and_plays_again(window)


@both
def test_closing_a_second_window(window, operator):
    ready(window)
    window.run("bpy.ops.wm.window_new()")
    window.wait_for(lambda: window.xdotool("getactivewindow") != window.window_id, "the window")
    window.settle()
    window.run(f"""
        second = bpy.context.window_manager.windows[1]
        with bpy.context.temp_override(window=second, area=second.screen.areas[0]):
            begin({operator!r})
    """, in_viewport=False)  # fmt: skip
    walk(window)
    window.run("with bpy.context.temp_override(window=second): bpy.ops.wm.window_close()", False)
    assert_let_go(window)
    window.xdotool("windowactivate", "--sync", window.window_id)
    assert_recording_is_kept(window, operator, "log")
    assert_as_found_and_plays_again(window)


@both
def test_disabling_the_extension(window, operator):
    ready(window)
    under_way(window, operator)
    window.run("bpy.ops.preferences.addon_disable(module=EXTENSION)")
    window.move_mouse(5, 5)
    window.wait_until("not hasattr(bpy.types, 'TP_CONTROLLER_OT_grab_cursor')")
    try:
        assert not window.run("bpy.app.timers.is_registered(module('ui.cursor').unregister)")
        assert window.run("changes()") == {}
    finally:
        window.run("bpy.ops.preferences.addon_enable(module=EXTENSION)")
    assert_let_go(window)
    assert_recording_is_kept(window, operator, "log")
    assert_as_found_and_plays_again(window)


def test_a_recording_is_not_baked_into_the_next_play(window):
    ready(window)
    under_way(window, "record")
    window.run("""
        bpy.ops.tp_controller.steer(request='stop')
        script = api.Play(rig); script.start()
    """)
    window.wait_until("not modal_operators()")
    window.run("script.stop()")
    assert_recording_is_kept(window, "record", "log")
    assert window.run("changes()") == {}


def test_a_countdown_that_is_cut_off_leaves_nothing_to_recover(window):
    ready(window, "bpy.context.scene.tp_controller_takes.countdown = 10")
    window.run("begin('record'); ui_state().live.play._session.look(api.Command(look=(1, 0)))")
    window.run(OPEN, in_viewport=False)
    assert_let_go(window)
    assert window.run("lost()") == []


@pytest.mark.parametrize("leave", ["workspace", "scene"])
def test_leaving_a_play_that_began_in_local_view_and_edit_mode(window, leave):
    ready(window, "bpy.ops.view3d.localview(); bpy.ops.object.mode_set(mode='EDIT')")
    window.run("remember()", in_viewport=False)  # What local view shows cannot be put back.
    under_way(window, "play")
    window.run(ENDINGS[leave][0])
    assert_let_go(window)
    window.run(ENDINGS[leave][1])
    window.wait_until("main_window().workspace.name == 'Layout'")
    window.settle()
    assert window.run("changes()", in_viewport=False) == {}


def test_a_mode_that_cannot_be_left_is_refused(window):
    ready(window, "bpy.ops.object.mode_set(mode='EDIT'); rig.hide_viewport = True")
    with pytest.raises(AssertionError, match="cannot leave its mode"):
        window.run("bpy.ops.tp_controller.play()")
    assert window.run("changes(), preferences.edit.undo_steps") == [{}, 32]


def test_entering_sculpt_mode_keeps_the_undo_history_and_keeps_it_clean(window):
    ready(window)
    under_way(window, "play")
    window.run("""
        bpy.context.view_layer.objects.active = bpy.data.objects["Plane"]
        bpy.ops.sculpt.sculptmode_toggle("EXEC_DEFAULT", True)
    """)
    assert_let_go(window)
    window.run("bpy.ops.sculpt.sculptmode_toggle('EXEC_DEFAULT', True)")
    for _ in range(4):
        window.run("bpy.ops.ed.undo()")
        assert window.run("changes()").keys() <= {"active", "('object', 'Plane')"}
    assert window.run("changes()") == {}


def test_a_bug_is_reported_once_with_its_traceback(shared_window):
    window = shared_window  # Unlike `window`, this allows a traceback.
    window.new_file()
    ready(window)
    printed = len(window.log())
    under_way(window, "play")
    window.run("fail_once(module('ui.overlays.hud'), 'notices', ZeroDivisionError)")
    assert_let_go(window)
    assert "Play stopped: ZeroDivisionError" in window.run("reports()")
    assert window.log()[printed:].count("Traceback") == 1
    assert window.run("changes()") == {}


@pytest.mark.parametrize(
    ("operator", "edit"),
    [
        ("play", "bpy.data.objects['Plane'].name = 'Floor'"),
        ("record", "rig.tp_controller.clips['run'].action = bpy.data.actions['Idle']"),
    ],
    ids=["play", "record"],
)
def test_an_edit_made_in_another_window_is_one_clean_undo_step(window, operator, edit):
    ready(window)
    under_way(window, operator)
    with window.focus_elsewhere():
        window.run(f"{edit}; bpy.ops.ed.undo_push(message='Edit')")
    window.run("bpy.ops.tp_controller.steer(request='stop')")
    assert_let_go(window)
    edited = window.run("changes()")
    assert edited and "tp_controller" not in str(edited)
    window.run("bpy.ops.ed.undo()")
    assert window.run("changes()") == {}
    assert (
        window.run("bpy.data.objects['Armature'].tp_controller.clips['run'].action.name") == "Run"
    )
    window.run("bpy.ops.ed.redo()")
    assert window.run("changes()") == edited


def saved_undo_steps(window):
    """As the next Blender to start with that profile finds them."""
    ask = "import bpy; print('Undo Steps', bpy.context.preferences.edit.undo_steps)"
    printed = subprocess.check_output(
        [windowed_blender(), "--background", "--python-expr", ask],
        env=blender_app.profile_environment(window.folder / "profile"),
        text=True,
        timeout=PATIENCE,
    )
    return int(re.search(r"Undo Steps (\d+)", printed)[1])


@both
def test_quitting(scene, operator, monkeypatch):
    with Window() as window:
        saved = ready(window, "preferences.edit.undo_steps = 40")
        window.run("preferences.view.use_save_prompt = False; preferences.is_dirty = True")
        under_way(window, operator)
        window.run("bpy.app.timers.register(lambda: bpy.ops.wm.quit_blender() and None)")
        assert window.process.wait(PATIENCE) == 0
        assert "Traceback" not in window.log(), window.log()
        assert saved_undo_steps(window) == 40
        bpy.ops.wm.open_mainfile(filepath=str(saved))
        before = fingerprint.fingerprint()
        bpy.ops.wm.recover_auto_save(filepath=str(window.folder / "quit.blend"))
        assert not fingerprint.differences(before)
        logged = [path.parent for path in window.folder.rglob("*.recording")]
        assert len(logged) == (operator == "record")
        for folder in logged:
            monkeypatch.setattr(recovery_log, "folder", partial(Path, folder))
            assert len(recovery_log.lost_in(bpy.context.scene)) == 1
