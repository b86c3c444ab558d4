"""Play, as a user does it: the real button, keys and mouse."""

import math
from pathlib import Path

import numpy as np
import pytest

from support import corpus

WATCHING = Path(__file__).with_name("watching.py").read_text("utf-8")


def press_play(window):
    """Click Play, wait for the character to stand still, and return the file as it was."""
    window.show_sidebar()
    window.run(WATCHING)
    window.run("watch(rig.name)")
    button = window.find_button("tp_controller.play")
    before = window.run("everything(rig)")
    window.click(*button)
    window.wait_until("playing() and len(ticks) > 10 and at_rest()")
    window.wait_for_redraw()
    return before


def press_escape(window):
    window.tap("Escape")
    window.wait_until("not playing()")
    window.wait_for_redraw()
    return window.run("everything(rig)")


def add_playground(window):
    window.run("bpy.ops.tp_controller.add_playground(); rig = bpy.context.object")


def place(window):
    return np.array(window.run("rig.matrix_world.translation"))


def view_direction(window):
    return -np.array(window.run("eye()"))[:3, 2]


def turned_left(before, after):
    return math.remainder(
        math.atan2(after[1], after[0]) - math.atan2(before[1], before[0]), math.tau
    )


def assert_view_follows(window):
    """The viewport is in perspective, at the follow camera, with the chest in mid-picture."""
    assert window.run("view().is_perspective")
    window.wait_until("(eye().translation - ticks[-1].camera.translation).length < 0.01")
    chest = "rig.matrix_world.translation + mathutils.Vector((0, 0, 1.5))"
    x, y, _, depth = window.run(f"view().perspective_matrix @ ({chest}).to_4d()")
    assert 4 < depth < 7
    assert abs(x / depth) < 0.1 and abs(y / depth) < 0.1


def run_forward(window, metres):
    """Hold W until the limbs have swung and the rig itself has gone this far."""
    window.run("start = rig.matrix_world.translation.copy(); idle = pose_rotations(rig)")
    with window.holding("w"):
        window.wait_until("ticks[-1].state == 'run'")
        window.wait_until("largest_turn(rig, idle) > 0.6")
        window.wait_until(f"(rig.matrix_world.translation - start).length > {metres}")
    window.wait_until("at_rest()")
    window.wait_for_redraw()


def jump(window):
    """Tap Space, see the rig itself rise and come back, and return the states on the way."""
    floor = place(window)[2]
    window.run("del ticks[:-1]; heights.clear()")
    window.tap("space")
    window.wait_until("len(states()) > 1 and at_rest()")
    window.wait_for_redraw()
    assert window.run("max(heights)") > floor + 0.5
    assert place(window)[2] == pytest.approx(floor, abs=0.02)
    return window.run("states()")


@pytest.mark.parametrize("projection", ["PERSP", "ORTHO", "CAMERA"])
def test_run_jump_look_and_stop(window, projection):
    add_playground(window)
    window.run(f"view().view_perspective = {projection!r}; bpy.context.scene.frame_set(17)")
    before = press_play(window)
    start = place(window)
    assert_view_follows(window)
    assert view_direction(window)[1] < -0.9, "the camera starts behind the character"

    run_forward(window, 2.0)
    right, back, up = place(window) - start
    assert back < -2.0 and abs(right) < 0.05 and abs(up) < 0.02
    assert_view_follows(window)

    assert jump(window) == ["idle", "jump", "fall", "land", "idle"]
    assert window.run("max(tick.position[2] for tick in ticks)") == pytest.approx(1.27, abs=0.05)

    stood, looked = place(window), view_direction(window)
    window.move_mouse(150, 0)
    window.wait_for(lambda: turned_left(looked, view_direction(window)) < -0.1, "a turn right")
    assert_view_follows(window)
    assert place(window) == pytest.approx(stood, abs=0.01)

    # Forward is now where the camera looks.
    looked = view_direction(window)
    run_forward(window, 1.5)
    assert turned_left(looked, place(window) - stood) == pytest.approx(0, abs=0.1)

    assert press_escape(window) == before


def test_the_mouse_turns_the_view_past_the_edge_of_the_screen(window):
    add_playground(window)
    press_play(window)
    turns = []
    for _ in range(8):  # 1600 pixels on a screen of 1280
        looked = view_direction(window)
        window.move_mouse(200, 0)
        window.wait_for(
            lambda was=looked: turned_left(was, view_direction(window)) < -0.01, "a turn"
        )
        assert_view_follows(window)
        turns.append(turned_left(looked, view_direction(window)))
    assert turns == pytest.approx([turns[0]] * 8, rel=0.1)


def test_a_key_let_go_while_the_focus_is_away_does_not_stick(window):
    add_playground(window)
    before = press_play(window)
    with window.holding("w"):
        window.wait_until("ticks[-1].state == 'run'")
        with window.focus_elsewhere():
            window.xdotool("keyup", "w")
        window.wait_until("at_rest()")
    # A stuck key would also end at rest, against the far wall.
    assert window.run("abs(ticks[-1].position[1] - ticks[0].position[1])") < 20
    assert window.run("playing()")
    assert press_escape(window) == before


def test_play_works_again_after_stop(window):
    add_playground(window)
    for _ in range(2):
        before = press_play(window)
        run_forward(window, 1.0)
        assert press_escape(window) == before


@pytest.mark.parametrize("name", ["quaternius-ual", "kaykit-knight"])
def test_a_fresh_import_plays_in_the_dungeon_at_one_press(window, name):
    level, spawn = corpus.LEVELS["recast-dungeon"]
    level_file = corpus.corpus_file("levels", "recast-dungeon", level)
    rig_file = corpus.corpus_file("rigs", name, corpus.RIGS[name])
    window.run(f"""
        bpy.ops.wm.obj_import(filepath={str(level_file)!r})
        bpy.context.tool_settings  # See compat.refresh_context.
        bpy.ops.import_scene.gltf(filepath={str(rig_file)!r})
        rig = next(each for each in bpy.data.objects if each.type == "ARMATURE")
        rig.location = {spawn}
    """)
    before = press_play(window)
    assert window.run("ticks[-1].grounded and ticks[-1].weights['idle'] > 0.99")
    assert place(window) == pytest.approx(spawn, abs=0.1)

    assert jump(window) == ["idle", "jump", "fall", "land", "idle"]
    assert {"jump", "fall", "land"} <= set(window.run("roles_shown()"))
    run_forward(window, 1.5)
    assert "run" in window.run("roles_shown()")
    assert window.run("ticks[-1].grounded")

    assert press_escape(window) == before
