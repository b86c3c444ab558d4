"""Marks by clicking, baking, and sending the player, with real events."""

import math

from window.playing import free_cursor, open_panels, play, prepare, stop

_PIXEL = """
from bpy_extras.view3d_utils import location_3d_to_region_2d
def pixel(point):
    main = region("WINDOW")
    x, y = location_3d_to_region_2d(main, view(), point)
    return round(main.x + x), round(main_window().height - main.y - y)
def place_at(frame):
    bpy.context.scene.frame_set(frame)
    return bpy.data.objects["Empty"].matrix_world.translation[:]
def take_count(): return len(bpy.context.scene.tp_controller_takes.all)
"""


def test_a_clicked_mark_is_baked_as_one_undo_step_and_esc_cancels_a_bake(window):
    prepare(window)
    window.run(_PIXEL)
    open_panels(window, "directions")
    window.run("bpy.context.scene.frame_end = 30; bpy.ops.ed.undo_push()")
    window.click(*window.find_button("tp_controller.add_marks", across=0.3))
    window.click(*window.run("pixel((-2, -3, 0))"))
    window.tap("Escape")
    window.wait_until("not main_window().modal_operators", 30)
    spot = window.run("bpy.data.objects['Empty Mark'].location[:]")
    assert math.dist(spot, (-2, -3, 0)) < 0.1

    button = window.find_button("tp_controller.bake_directions", across=0.3)
    window.click(*button)
    window.wait_until("take_count() == 1 and not main_window().modal_operators", 30)
    assert math.dist(window.run("place_at(bpy.context.scene.frame_end)"), spot) < 0.05
    window.run("bpy.ops.ed.undo()")
    assert window.run("take_count(), 'Empty Mark' in bpy.data.objects") == [0, True]

    before = window.run("bpy.context.scene.frame_end = 40000; leftovers(), place_at(7)")
    window.click(*button)
    window.wait_until("main_window().modal_operators.keys()", 30)
    window.tap("Escape")
    window.wait_until("not main_window().modal_operators", 30)
    assert window.run("bpy.context.scene.frame_current, take_count()") == [7, 0]
    assert window.run("leftovers(), place_at(7)") == before


def test_with_the_cursor_free_a_click_sends_the_player(window):
    prepare(window)
    window.run(_PIXEL)
    window.point_at_viewport()
    play(window)
    free_cursor(window)
    window.wait_for_redraw()
    window.click(*window.run("pixel((1, -2, 0))"))
    window.wait_until("events('arrive')", 30)
    assert math.dist(window.run("ticks[-1].position"), (1, -2, 0)) < 0.15
    assert not window.run("ui_state().live.is_captured")
    stop(window)
