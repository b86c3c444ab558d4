"""Play borrows the viewport and gives everything back. For interruptions, see test_harm.py."""

import math

import pytest

from window.playing import open_panels, play, prepare, stop, wait_ticks

PLAYGROUND = "bpy.ops.tp_controller.add_playground()"
RIG_STATE = """(lambda rig: [
    rig.matrix_basis, [track.name for track in rig.animation_data.nla_tracks],
    sorted(bpy.data.actions.keys()), bpy.data.scenes.keys(),
])(bpy.data.objects["Mannequin"])"""


def assert_view_is_the_camera(window):
    window.wait_for_redraw()
    eye, camera = window.run("eye(), ui_state().view.play.snapshot.camera")
    size = window.run("ui_state().live.tuning.size")
    for row, wanted in zip(eye, camera, strict=True):
        assert row == pytest.approx(wanted, abs=2e-3 * max(size, 1))
    across = window.run("view().window_matrix[0][0]")
    assert 2 * math.atan(1 / across) == pytest.approx(math.radians(60), abs=1e-3)


@pytest.mark.parametrize(
    "arrange",
    [
        "bpy.ops.view3d.view_axis(type='TOP')",
        "bpy.ops.view3d.view_camera(); area().spaces.active.lock_camera = True",
        "area().spaces.active.lock_object = bpy.data.objects['Light']",
        "bpy.ops.screen.region_quadview()",
        "bpy.ops.screen.area_split(direction='VERTICAL', factor=0.48)",
    ],
    ids=["top", "locked camera", "locked to object", "quad", "taller than wide"],
)
def test_the_viewport_is_exactly_the_camera_and_comes_back(window, arrange):
    prepare(window)
    window.run(arrange)
    window.wait_for_redraw()
    assert window.run("region().width < region().height") == ("split" in arrange)
    state = "view_state(), bpy.data.objects['Camera'].matrix_world, leftovers()"
    before = window.run(state)
    play(window)
    assert_view_is_the_camera(window)
    stop(window)
    assert window.run(state) == before


@pytest.mark.parametrize("height", [0.1, 100.0])
def test_clipping_suits_the_character(window, height):
    prepare(window)
    window.run(f"""
        size = {height} / 1.8
        api.configure(rig, **module("settings.tuning").scaled_defaults(size))
    """)
    play(window)
    assert_view_is_the_camera(window)
    near, far = window.run("area().spaces.active.clip_start, area().spaces.active.clip_end")
    assert near < 0.05 * height and 200 * height < far < 1.01e6 * near


def test_local_view_shows_the_level_and_playback_stops(window):
    prepare(window)
    window.run("bpy.ops.view3d.localview(); bpy.ops.screen.animation_play()")
    shown = "[o.name for o in bpy.data.objects if o.visible_get(viewport=area().spaces.active)]"
    play(window)
    assert "Plane" in window.run(shown)
    assert not window.run("main_window().screen.is_animation_playing or ui_state().view.warnings")
    stop(window)
    assert window.run(shown) == ["Empty"]


@pytest.mark.parametrize("mode", ["EDIT", "POSE", "WEIGHT_PAINT"])
def test_mode_and_selection_come_back(window, mode):
    prepare(window, PLAYGROUND)
    window.run(f"""
        if {mode == "WEIGHT_PAINT"}:
            rig.children[0].select_set(True)
            bpy.context.view_layer.objects.active = rig.children[0]
        bpy.data.objects["Light"].select_set(True)
        bpy.ops.object.mode_set(mode={mode!r})
    """)
    before = window.run("everything(rig)")
    play(window)
    with window.holding("w"):
        window.wait_until("ticks[-1].state == 'run'")
    stop(window)
    assert window.run("everything(rig)") == before


def test_the_cursor_comes_back_and_an_untouched_file_stays_saved(window, tmp_path):
    prepare(window)
    window.run(f"api.set_up(rig); bpy.ops.wm.save_mainfile(filepath={str(tmp_path / 'a.blend')!r})")
    window.point_at(400, 300)
    play(window)
    window.move_mouse(120, 40)
    wait_ticks(window, 5)
    stop(window)
    window.settle()
    assert window.xdotool("getmouselocation").startswith("x:400 y:300 ")
    assert not window.run("bpy.data.is_dirty")


def test_undo_never_brings_working_data_back(window):
    prepare(window, PLAYGROUND)
    window.run("api.set_up(rig); bpy.ops.ed.undo_push(message='Start')")
    before = window.run(RIG_STATE)
    play(window)
    with window.holding("w"):
        window.wait_until("ticks[-1].state == 'run'")
    assert window.run(RIG_STATE) != before
    window.run("rig.tp_controller.turn_time = 0.5; bpy.ops.ed.undo_push(message='Turn Time')")
    stop(window)
    turn_time = "round(bpy.data.objects['Mannequin'].tp_controller.turn_time, 3)"
    assert window.run(turn_time) == 0.5
    for keys, expected in (("ctrl+z", 0.12), ("ctrl+shift+z", 0.5)):
        window.tap(keys)
        window.wait_until(f"{turn_time} == {expected}", timeout=20)
        assert window.run(RIG_STATE) == before


def test_a_second_play_is_refused_and_one_right_after_stop_works(window):
    prepare(window)
    before = window.run("view_state(), leftovers()")
    play(window)
    assert not window.run("bpy.ops.tp_controller.play.poll()")
    window.run("bpy.ops.tp_controller.steer(request='stop'); bpy.ops.tp_controller.play()")
    window.wait_until(
        "main_window().modal_operators.keys()"
        " == ['TP_CONTROLLER_OT_grab_cursor', 'TP_CONTROLLER_OT_play']"
    )
    with window.holding("w"):
        window.wait_until("ticks[-1].state == 'run'")
    stop(window)
    assert window.run("view_state(), leftovers()") == before


def test_every_panel_and_overlay_draws(window):
    prepare(window, PLAYGROUND)
    window.run("bpy.ops.tp_controller.set_up(); display = module('ui.display')")
    panels = window.run("[n[17:] for n in dir(bpy.types) if n.startswith('TP_CONTROLLER_PT_')]")
    open_panels(window, *(name for name in panels if "presets" not in name))
    window.run("area().spaces.active.show_region_ui = False")

    def changes_the_picture(switch):
        box = (300, 230, 740, 570)  # Clear of the HUD, whose frame time keeps changing.
        before = window.screenshot().crop(box)
        window.run(f"display.options().show_{switch} = True")
        after = window.screenshot().crop(box)
        window.run(f"display.options().show_{switch} = False")
        return after.tobytes() != before.tobytes()

    assert all(map(changes_the_picture, ("capsule", "rings", "arc")))
    assert not changes_the_picture("trail")
    play(window)
    with window.holding("d"):
        window.wait_until("events('footstep') > 1")
    window.wait_until("at_rest()")
    wait_ticks(window, 60)
    window.tap("p")
    window.wait_until("ui_state().live.is_paused")
    assert all(map(changes_the_picture, ("capsule", "rings", "arc", "trail", "contacts")))
    assert not changes_the_picture("help"), "the picture is otherwise still"
    window.run("display.options().show_help = True")


def test_capsule_size_and_clip_choice_change_during_play(window):
    prepare(window, PLAYGROUND)
    play(window)
    window.run("""
        idle = pose_rotations(rig)
        rig.tp_controller.clips["idle"].action = rig.tp_controller.clips["sprint"].action
        rig.tp_controller.radius = 0.5
    """)
    window.wait_until("largest_turn(rig, idle) > 0.8 and ui_state().live.tuning.radius == 0.5", 30)
    stop(window)
    assert window.run("rig.tp_controller.clips['idle'].action.name") == "Sprint"


def test_the_last_character_plays_again_while_the_level_is_being_edited(window):
    prepare(window)
    play(window)
    stop(window)
    window.run("""
        bpy.context.view_layer.objects.active = bpy.data.objects["Plane"]
        bpy.ops.object.mode_set(mode="EDIT")
        ticks.clear()
    """)
    window.click_button("tp_controller.play")
    window.wait_until("ticks")
    assert window.run("ui_state().live.rig.name, ui_state().view.warnings") == ["Empty", []]
    window.tap("Escape")
    window.wait_until("not main_window().modal_operators")
    assert window.run("bpy.context.object.name, bpy.context.mode") == ["Plane", "EDIT_MESH"]
