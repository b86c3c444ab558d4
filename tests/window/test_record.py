"""Record, as a user does it: the real button and keys, then undo and redo."""

import numpy as np
import pytest

from support import corpus
from window.playing import open_panels, play, prepare, wait_ticks

HELPERS = """
    name = rig.name
    def recording(): return bool(ui_state().live or main_window().modal_operators)
    def takes(): return bpy.context.scene.tp_controller_takes
    def lost(): return module("takes.recovery_log").lost_in(bpy.context.scene)
    def action():
        data = bpy.data.objects[name].animation_data
        return data and data.action and data.action.name
    def at(frame, of=None):
        bpy.context.scene.frame_set(frame)
        return bpy.data.objects[of or name].matrix_world.translation[:]
    takes().countdown = 0
    bpy.context.scene.render.fps = 30
"""


def ready(window, code=""):
    prepare(window)
    window.run(HELPERS)
    window.run(code + "\nbpy.ops.ed.undo_push(message='Ready')")


def stop(window):
    window.tap("Escape")
    window.wait_until("not recording()")


def record_a_run(window):
    window.run("ticks.clear(); bpy.ops.tp_controller.record('INVOKE_DEFAULT')")
    window.wait_until("recording() and len(ticks) > 0")
    with window.holding("w"):
        window.wait_until("ticks[-1].position[1] < -2")


def test_record_with_real_keys_then_undo_and_redo(window):
    ready(
        window,
        "rig.keyframe_insert('scale', frame=1); rig.animation_data.action.name = 'Mine'\n"
        "takes().countdown, bpy.context.scene.frame_end = 1, 12; bpy.context.scene.frame_set(10)",
    )
    window.show_sidebar()
    before = window.run("leftovers()")
    window.click_button("tp_controller.record")
    window.wait_until("recording() and ui_state().live")
    assert window.run("ui_state().live.recording.countdown == 0 or not ticks")
    window.wait_until("len(ticks) > 0")
    with window.holding("w"):
        window.wait_until("ticks[-1].position[1] < -3")
        window.tap("space")
        window.wait_until("events('land')")
    assert window.run("bpy.context.scene.frame_current") > 30
    stop(window)

    places = np.array(window.run("[tick._presentation.feet for tick in ticks]"))[1::2]
    last = window.run("takes().all[0].last")
    assert window.run("bpy.context.scene.frame_end, bpy.context.scene.frame_current") == [last, 10]
    assert window.run("leftovers()") | {"data": None} == before | {"data": None}

    def check_the_take():
        assert window.run("action(), bpy.context.scene.camera.name") == ["Take 1", "Camera"]
        keyed = window.run(f"[at(11 + frame) for frame in range({len(places)})]")
        assert np.abs(np.array(keyed) - places).max() < 0.001

    check_the_take()
    assert places[:, 2].max() > 1.0 and not window.run("lost()")
    window.tap("ctrl+z")
    window.wait_until("action() == 'Mine'")
    assert window.run("bpy.data.actions.keys(), len(takes().all)") == [["Mine"], 0]
    assert window.run("bpy.context.scene.frame_end, bpy.context.scene.camera.name") == [
        12,
        "Camera",
    ]
    window.tap("ctrl+shift+z")
    window.wait_until("action() == 'Take 1'")
    check_the_take()


def test_steering_the_camera_leaves_the_performance_as_it_was(window):
    ready(window, "takes().replace_camera = True")
    record_a_run(window)
    wait_ticks(window, 150)
    stop(window)
    path = "[at(frame) for frame in range(1, takes().all[0].last + 1)]"
    view = "at(takes().all[0].last, bpy.context.scene.camera.name)"
    first_path, first_view = window.run(path), window.run(view)

    window.run("takes().countdown = 2; bpy.ops.tp_controller.record_camera('INVOKE_DEFAULT')")
    window.wait_until("recording() and ui_state().live.recording.countdown < 1.5")
    with window.holding("d"):
        window.move_mouse(200, 0)
        window.wait_until("not recording()")
    assert window.run("action()") == "Take 2"
    assert window.run(path) == first_path
    assert np.linalg.norm(np.array(window.run(view)) - first_view) > 1.0


def test_a_recording_that_was_cut_off_is_offered_again(window):
    ready(window)
    window.run("bpy.ops.wm.save_as_mainfile(filepath=bpy.app.tempdir + 'shot.blend')")
    record_a_run(window)
    window.wait_until("lost()")
    window.run("bpy.ops.wm.revert_mainfile()")
    window.wait_until("not recording()")
    reached = window.run("ticks[-1]._presentation.feet")
    window.show_sidebar()
    window.click_button("tp_controller.recover_recording")
    window.wait_until("len(takes().all) == 1 and not lost()")
    assert np.allclose(window.run("at(takes().all[0].last)"), reached, atol=0.001)


def test_the_last_play_can_be_kept_but_not_after_a_reopen(window):
    ready(window, "bpy.ops.wm.save_as_mainfile(filepath=bpy.app.tempdir + 'shot.blend')")
    play(window)
    stop(window)
    window.run("bpy.ops.tp_controller.keep_last_play()")
    assert window.run("action(), ui_state().player.get() == rig") == ["Take 1", True]
    window.run("bpy.ops.wm.revert_mainfile()", in_viewport=False)
    polls = "bpy.ops.tp_controller.keep_last_play.poll(), ui_state().player.get() is not None"
    assert window.run(polls) == [False, False]


def test_watch_plays_a_take_back_through_its_camera(window):
    ready(window, "bpy.context.scene.camera = None")
    record_a_run(window)
    stop(window)
    window.run("bpy.ops.tp_controller.switch_take(); bpy.context.scene.frame_set(200)")
    open_panels(window, "takes")
    window.click(*window.find_button("tp_controller.watch_take", across=0.15))
    window.wait_until("main_window().screen.is_animation_playing")
    seen = "action(), view().view_perspective, bpy.context.scene.camera.name"
    assert window.run(seen) == ["Take 1", "CAMERA", "Take 1 Camera"]
    window.run("bpy.ops.screen.animation_cancel()")
    assert window.run("bpy.context.scene.frame_current") == 1


def test_a_corpus_rig_is_recorded_in_a_corpus_level_and_given_back(window):
    level, spawn = corpus.LEVELS["recast-dungeon"]
    level_file = corpus.corpus_file("levels", "recast-dungeon", level)
    rig_file = corpus.corpus_file("rigs", "kaykit-knight", corpus.RIGS["kaykit-knight"])
    scene = f"""
        bpy.ops.wm.obj_import(filepath={str(level_file)!r})
        bpy.context.tool_settings  # See compat.refresh_context.
        bpy.ops.import_scene.gltf(filepath={str(rig_file)!r})
        rig = next(each for each in bpy.data.objects if each.type == "ARMATURE")
        rig.location, bpy.context.view_layer.objects.active = {spawn}, rig
    """
    prepare(window, scene)
    window.run(HELPERS)
    state = "action(), at(1), bpy.data.actions.keys(), bpy.data.objects.keys()"
    before = window.run(state)
    window.show_sidebar()
    window.click_button("tp_controller.record")
    window.wait_until("recording() and len(ticks) > 0")
    with window.holding("w"):
        window.wait_until(f"math.dist(ticks[-1].position, {spawn}) > 2")
    stop(window)
    reached = window.run("ticks[-1]._presentation.feet")
    assert window.run("action()") == "Take 1"
    assert window.run("at(takes().all[0].last)") == pytest.approx(reached, abs=0.05)
    open_panels(window, "takes")
    window.click(*window.find_button("tp_controller.delete_take", across=0.75))
    window.wait_until("not takes().all")
    assert window.run(state) == before
