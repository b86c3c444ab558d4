"""Filming, as a user does it: the camera key, Record from camera view, and a camera pass."""

import pytest

from window.playing import open_panels, wait_ticks
from window.test_record import ready, record_a_run, stop

HUD = """
    hud = module("ui.overlays.hud")
    def rows(): return {row.label: row.value for row in hud.status_rows(ui_state().view)}
    like_the_take = bpy.data.objects.new("Probe", bpy.data.cameras.new("Probe"))
    like_the_take.data.sensor_fit, like_the_take.data.angle = "HORIZONTAL", math.radians(60)
    def space(): return area().spaces.active
    def whole_view():
        camera = space().camera and space().camera.name
        return [*view_state(), view().view_camera_zoom, space().use_local_camera, camera]
    def height_filled(camera, matrix):
        from bpy_extras.view3d_utils import location_3d_to_region_2d as project
        corners = camera.data.view_frame(scene=bpy.context.scene)
        at = [project(region(), view(), matrix @ each) for each in corners]
        top = module("ui.viewport").uncovered_box(area(), region())[3]
        return max(abs(y - region().height / 2) for _, y in at) / (top - region().height / 2)
"""


def test_record_keeps_the_camera_view_and_the_key_leads_to_the_other_modes(window):
    ready(window, "bpy.context.scene.render.resolution_y = 2400")
    window.run(HUD)
    window.run("view().view_perspective = 'CAMERA'; own = bpy.context.scene.camera")
    before = window.run("whole_view(), own.matrix_world")
    window.run("bpy.ops.tp_controller.record('INVOKE_DEFAULT')")
    window.wait_until("len(ticks) > 3")
    window.wait_for_redraw()
    assert window.run("view().view_perspective, rows()['View']") == ["CAMERA", "Camera"]
    assert window.run("list(rows())") == ["Take", "Frame", "Time", "View", "Lens"]
    assert window.run("'Look' in help_keys(), help_keys()['Camera']") == [False, "V"]
    assert window.run("height_filled(own, own.matrix_world)") == pytest.approx(0.96, abs=0.01)
    window.tap("v")
    window.wait_until("rows()['View'] == 'Orbit' and view().view_perspective == 'PERSP'")
    wait_ticks(window, 5)
    window.wait_for_redraw()
    filled = "height_filled(like_the_take, ui_state().view.camera.matrix())"
    assert window.run(filled) == pytest.approx(0.96, abs=0.01)
    stop(window)
    assert window.run("whole_view(), own.matrix_world") == before
    assert window.run("bpy.context.scene.camera == own")
    assert window.run("at(1, 'Take 1 Camera')") == pytest.approx(window.run("own.location[:]"))


def test_a_camera_pass_adds_a_camera_as_one_undo_step(window):
    ready(window, "bpy.context.scene.tp_controller_film.mode = 'fly'")
    window.run(HUD)
    record_a_run(window)
    stop(window)
    window.run("bpy.context.scene.frame_end = 9999; bpy.ops.ed.undo_push(message='Longer')")
    open_panels(window, "film")
    before = window.run("whole_view(), bpy.data.objects.keys()")
    window.click(*window.find_button("tp_controller.camera_pass"))
    window.wait_until("ui_state().view and bpy.context.scene.frame_current > 2")
    assert window.run("help_keys()['Up'], 'Attack' in help_keys()") == ["Space", False]
    assert not window.run("space().show_region_ui")
    height = window.run("ui_state().view.camera.position[2]")
    with window.holding("space"):
        window.wait_until(f"ui_state().view.camera.position[2] > {height + 1}")
    stop(window)
    assert window.run("whole_view(), len(takes().all), action()") == [before[0], 1, "Take 1"]
    assert window.run("at(9999, 'Camera Pass 1')[2]") > height + 0.8
    window.point_at_viewport()
    window.tap("ctrl+z")
    window.wait_until(f"bpy.data.objects.keys() == {before[1]}")
    assert window.run("action(), bpy.context.scene.frame_end") == ["Take 1", 9999]
