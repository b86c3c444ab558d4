"""Long work that a person starts shows its progress, and Esc takes it back."""

from pathlib import Path

import pytest

FINGERPRINT = (Path(__file__).parents[1] / "support/fingerprint.py").read_text("utf-8")


@pytest.fixture
def slowed(window):
    """A mannequin whose work pauses after each step, and has more steps while `is_held` says so."""
    window.run(FINGERPRINT)
    window.run("""
        bpy.ops.tp_controller.add_mannequin()
        rig, progress = bpy.context.object, module("rig.progress")
        rig.property_unset("tp_controller")
        Analysis = module("rig.set_up").Analysis
        real, is_held, pauses = Analysis.run, lambda: True, 0
        def held_run(self, *arguments):
            global pauses
            result = real(self, *arguments)
            while is_held():
                pauses += 1
                progress.step(pauses, "Waiting", lambda: __import__("time").sleep(0.1))
            return result
        Analysis.run = held_run
        def working(): return main_window().modal_operators.keys()
        before = fingerprint()
    """)
    yield window
    window.run("Analysis.run = real")


def wait_for_a_pause(window):
    window.wait_until("pauses > 0 and working()")


def cancel(window):
    window.tap("Escape")
    window.wait_until("not working()")
    assert window.run("list(differences(before))") == []
    assert not window.run("rig.is_property_set('tp_controller')")
    assert not window.run("module('ui.state').ui_state().timers")


def test_esc_cancels_the_start_of_play_and_a_key_held_through_a_second_try_counts(slowed):
    slowed.click_button("tp_controller.play")
    wait_for_a_pause(slowed)
    slowed.tap("x", "Return")
    cancel(slowed)

    slowed.run("pauses = 0")
    slowed.click_button("tp_controller.play")
    wait_for_a_pause(slowed)
    start = slowed.run("rig.matrix_world.translation.y")
    with slowed.holding("w"):
        slowed.settle()
        slowed.run("is_held = lambda: False")
        slowed.wait_until(f"abs(rig.matrix_world.translation.y - {start}) > 0.5")
    slowed.tap("Escape")
    slowed.wait_until("not working()")


def test_esc_takes_back_the_clips_that_borrow_has_made(slowed):
    slowed.run("""
        count = len(bpy.data.actions)
        is_held = lambda: len(bpy.data.actions) > count
        bpy.ops.tp_controller.borrow_clips("INVOKE_DEFAULT", everything=True)
    """)
    slowed.wait_for_redraw()
    left, top, right, bottom = slowed.box()
    # The dialog opens under the pointer, with its Borrow button just below.
    slowed.click((left + right) // 2 - 45, (top + bottom) // 2 + 68)
    wait_for_a_pause(slowed)
    cancel(slowed)


def test_a_script_gets_its_result_at_once(slowed):
    slowed.run("is_held = lambda: pauses < 15")
    assert slowed.run("list(bpy.ops.tp_controller.set_up('INVOKE_DEFAULT'))") == ["FINISHED"]
