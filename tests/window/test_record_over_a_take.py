"""Punching in and watching, with the real keys and buttons."""

import numpy as np
import pytest

from window.test_record import ready, stop


def test_record_rolls_in_and_takes_over_then_undo_and_watch(window):
    ready(
        window,
        """with api.Play(rig) as play:
    for _ in range(160): play.step(api.Command(move=(0, 1), held={'walk'}))
api.bake(play.take, rig, frame_start=11); takes().countdown = 1
bpy.context.scene.camera = bpy.data.objects.new('Own', bpy.data.cameras.new('Own'))
bpy.context.collection.objects.link(bpy.context.scene.camera)""",
    )
    path = "[at(frame) for frame in range(11, 75)]"
    old = np.array(window.run(path))
    window.run("at(70); bpy.ops.ed.undo_push(message='Baked')")
    window.run("ticks.clear(); bpy.ops.tp_controller.record('INVOKE_DEFAULT')")
    window.wait_until("recording() and ui_state().live")
    with window.holding("w"):
        assert window.run("ui_state().live.recording.view.title") == "Taking over"
        window.wait_until("bpy.context.scene.frame_current > 95")
    stop(window)
    assert window.run("action(), bpy.context.scene.frame_current") == ["Take 2", 70]
    assert np.abs(np.array(window.run(path)) - old).max() < 0.001
    # The take walked, so W alone goes on walking.
    before, after = np.diff(window.run("[at(frame)[1] for frame in (45, 70, 95)]"))
    assert after == pytest.approx(before, rel=0.1)
    window.tap("ctrl+z")
    window.wait_until("action() == 'Take 1' and len(takes().all) == 1")

    preview = "scene = bpy.context.scene\nscene.use_preview_range, scene.frame_preview_start, "
    preview += "scene.frame_preview_end"
    seen = "space = area().spaces.active\nview().view_perspective, space.use_local_camera, "
    seen += "space.camera.name, bpy.context.scene.camera.name"
    before, rotation = window.run(preview), window.run("view().view_rotation[:]")
    window.run("bpy.ops.tp_controller.watch_take()")
    assert window.run(preview) == [True, 11, 91]
    assert window.run(seen) == ["CAMERA", True, "Take 1 Camera", "Own"]
    window.wait_for_redraw()  # Drawing through a camera turns the view to it.
    window.run("bpy.ops.screen.animation_cancel()")
    assert window.run(preview) == before
    assert window.run(seen) == ["PERSP", False, "Own", "Own"]
    assert window.run("view().view_rotation[:]") == pytest.approx(rotation, abs=1e-5)
    assert window.run("area().spaces.active.overlay.show_overlays")
    window.wait_until("not bpy.app.handlers.animation_playback_post")


def test_a_toggle_that_is_pressed_in_the_countdown_is_on_from_the_start(window):
    ready(window, "takes().countdown = 2")
    window.run("ticks.clear(); bpy.ops.tp_controller.record('INVOKE_DEFAULT')")
    window.wait_until("recording() and ui_state().live")
    window.tap("c", "space")
    window.wait_until("len(ticks) > 10")
    states = window.run("[each.state for each in ticks]")
    stop(window)
    assert set(states) == {"crouch"}
