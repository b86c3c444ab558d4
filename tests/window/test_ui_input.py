"""Pads, rebinding and tuning, with real events."""

import time

import pytest

from window.harness import Window
from window.playing import (
    VIRTUAL_PAD,
    free_cursor,
    open_panels,
    play,
    prepare,
    stop,
    wait_ticks,
)


@pytest.fixture
def window(window):
    prepare(window)
    yield window
    window.run("""
        if pad := globals().get("pad"):
            pad.unplug()
        bpy.ops.tp_controller.use_layout(layout_name="RESET")
        preferences.inputs.use_emulate_numpad = False
        module("ui.preferences").current().property_unset("use_gamepads")
    """)


def plug_in(window):
    window.run(VIRTUAL_PAD)
    window.run("pad = VirtualPad('DualSense', 0x054C, 0x0CE6)")


def rebind(window, action, slot):
    window.run(f"bpy.ops.tp_controller.rebind('INVOKE_DEFAULT', action={action!r}, slot={slot!r})")


def wait_for_binding(window):
    window.wait_until("module('ui.state').ui_state().listener is None")


def test_a_pad_plugged_in_during_play_drives_and_may_be_pulled_out(window):
    play(window)
    plug_in(window)
    window.run("pad.set(lefty=-1)")
    window.wait_until("ticks[-1].state == 'run' and rig.location.y < -1")
    assert window.run("help_keys()['Jump']") == "Cross"
    window.tap("space")
    window.wait_until("events('land') == 1 and speed() > 4.9")
    assert window.run("pad.rumbles") == []

    window.run("pad.unplug()")
    window.wait_until("at_rest()")
    assert window.run("help_keys()['Jump']") == "Space"
    plug_in(window)
    window.run("pad.set(leftx=0.55)")
    window.wait_until("ticks[-1].state == 'walk' and rig.location.x < -0.5")
    window.run("module('ui.preferences').current().use_gamepads = False")
    window.wait_until("at_rest() and not ui_state().live.pads.names")


def test_a_hard_landing_rumbles(window):
    window.run("rig.location.z = 12")
    plug_in(window)
    window.run("pad.set(lefty=-1); bpy.ops.tp_controller.play()")
    window.wait_until("events('land') == 1")
    assert window.run("pad.rumbles[0]") > 0.5


def test_a_speed_typed_in_the_sidebar_takes_effect_while_the_pad_drives(window):
    window.run("api.set_up(rig); bpy.ops.ed.undo_push(message='Start')")
    open_panels(window, "movement")
    field = window.find_button("run_speed", across=0.68)
    window.point_at_viewport()
    play(window)
    plug_in(window)
    window.run("pad.set(lefty=-1)")
    free_cursor(window)
    window.wait_until("abs(speed() - 5) < 0.01")
    window.click(*field)
    wait_ticks(window, 10)  # The game runs on while the field is open.
    window.tap("ctrl+a", "7", "Return")
    window.wait_until("abs(speed() - 7) < 0.01")

    window.point_at_viewport()
    window.tap("Tab")
    window.wait_until("ui_state().live.is_captured")
    stop(window)
    assert window.run("api.settings(rig).run_speed, rig.location") == [7, [0, 0, 0]]
    window.point_at_viewport()
    state = "(lambda o: [o.tp_controller.run_speed, *o.location])(bpy.data.objects['Empty'])"
    window.tap("ctrl+z")
    window.wait_until(f"{state} == [5, 0, 0, 0]", timeout=20)


def test_rebound_inputs_work_and_the_old_ones_do_not(window):
    rebind(window, "forward", "key")
    window.tap("i")
    wait_for_binding(window)
    rebind(window, "jump", "other_key")
    window.xdotool("click", 2)
    wait_for_binding(window)
    plug_in(window)
    rebind(window, "jump", "pad")
    window.run("pad.tap('guide')")
    wait_for_binding(window)
    rebind(window, "left", "key")
    window.tap("Escape")
    wait_for_binding(window)

    play(window)
    assert window.run("help_keys()['Move']") == "IASD"
    with window.holding("w"):
        wait_ticks(window, 20)
    assert window.run("states()") == ["idle"]
    with window.holding("i"):
        window.wait_until("rig.location.y < -1")
    window.xdotool("click", 2)
    window.wait_until("events('land') == 1 and at_rest()")
    window.run("pad.tap('guide')")
    window.wait_until("events('jump') == 2")


def test_rebinding_works_after_a_disable_that_cut_it_off(window):
    rebind(window, "forward", "key")
    window.run("bpy.ops.preferences.addon_disable(module=EXTENSION)")
    # Blender frees the dead handler at the next event, and 4.3 crashes if another is added sooner.
    window.point_at(300, 300)
    window.run("bpy.ops.preferences.addon_enable(module=EXTENSION)")
    rebind(window, "forward", "key")
    window.tap("i")
    wait_for_binding(window)
    assert window.run("module('ui.preferences').bindings().keys('forward')[0]") == "I"


def test_emulate_numpad_and_keys_without_a_name(window):
    window.run("preferences.inputs.use_emulate_numpad = True")
    rebind(window, "jump", "key")
    window.tap("XF86AudioMute", "0")
    wait_for_binding(window)
    assert window.run("module('ui.preferences').bindings().keys('jump')") == ["ZERO"]
    # As it was stored by a release that did not see through the emulation.
    window.run("""
        stored = module("ui.preferences")
        stored.store_bindings(stored.bindings().changed("dodge", "key", "NUMPAD_5"))
    """)
    play(window)
    window.tap("0")
    window.wait_until("events('land') == 1 and at_rest()")
    window.tap("5")
    window.wait_until("'dodge' in states()")


def test_a_popup_frees_the_cursor_and_leaves_no_key_down(window):
    def run_into_a_popup():
        with window.holding("w"):
            window.wait_until("ticks[-1].state == 'run'")
            window.run("bpy.ops.wm.quit_blender('INVOKE_DEFAULT')")
            window.wait_for_redraw()

    assert window.run(
        "bpy.ops.ed.undo_push(); bpy.data.is_dirty and preferences.view.use_save_prompt"
    )
    play(window)
    window.run("lost = []; ui_state().live.controls.release_keys = lambda: lost.append(1)")
    for arrow in ("Up", "Left"):  # Blender moves the pointer for these, and they are no popup.
        window.move_mouse(700, 0)
        window.tap(arrow)
        wait_ticks(window, 20)
    assert window.run("del ui_state().live.controls.release_keys; lost") == []

    run_into_a_popup()
    window.tap("Escape")
    window.wait_until("at_rest()")

    run_into_a_popup()
    window.wait_for(
        lambda: window.move_mouse(1, 0) or not window.run("ui_state().grab.is_held"),
        "the cursor",
    )
    window.wait_until("at_rest()")
    window.tap("Escape")
    window.settle()


def test_a_paused_game_draws_and_evaluates_only_for_a_change(window):
    def counts_over_frames():
        start = window.run("frames, redraws, shows")
        window.wait_until(f"frames > {start[0] + 10}")
        return [now - was for now, was in zip(window.run("redraws, shows"), start[1:], strict=True)]

    play(window)
    window.tap("p")
    window.wait_until("ui_state().live.is_paused")
    window.run("""
        frames = shows = 0
        def counting(name, call):
            def counted(*arguments):
                globals()[name] += 1
                return call(*arguments)
            return counted
        ui_state().live.advance = counting("frames", ui_state().live.advance)
        ui_state().live.play.show = counting("shows", ui_state().live.play.show)
    """)
    window.wait_for(lambda: counts_over_frames() == [0, 0], "a still picture")

    drawn, shown, looked = window.run("redraws, shows, eye()[0][0]")
    window.move_mouse(200, 0)
    window.wait_until(f"redraws > {drawn} and abs(eye()[0][0] - {looked}) > 0.05")
    assert window.run("shows") == shown
    window.run("rig.location.x = 3")
    window.wait_until("abs(rig.location.x) < 0.01")


class Restartable(Window):
    def start(self, *arguments, **options):
        self._last_started = arguments
        return super().start(*arguments, **options)

    def restart(self):
        """Quit as a user does, with Blender saving its preferences by itself."""
        self.run("bpy.app.timers.register(lambda: bpy.ops.wm.quit_blender() and None)")
        self.process.wait(60)
        self.process = self.start(*self._last_started)
        self.wait_until("redraws > 0")


def test_bindings_survive_a_restart():
    with Restartable() as window:
        rebind(window, "forward", "key")
        window.tap("i")
        wait_for_binding(window)
        window.restart()
        assert window.run("module('ui.preferences').bindings().keys('forward')[0]") == "I"


def test_shortcuts_do_not_fire(window):
    state = (
        "len(bpy.data.objects), bpy.context.mode, rig.hide_get(), len(bpy.context.selected_objects)"
    )
    before = window.run(state)
    play(window)
    for _ in ("grabbed", "free"):
        window.tap("Delete", "h", "a", "g", "space", "ctrl+z", "t")
        window.tap("Tab")
        wait_ticks(window, 5)
    assert not window.run("main_window().screen.is_animation_playing")
    stop(window)
    assert window.run(state) == before


def test_another_timer_does_not_change_the_speed(window):
    play(window)
    window.run("timer = bpy.context.window_manager.event_timer_add(0.001, window=main_window())")
    began, first = time.monotonic(), window.run("len(ticks)")
    wait_ticks(window, 120)
    count = window.run("bpy.context.window_manager.event_timer_remove(timer); len(ticks)") - first
    # A busy machine may drop time, but nothing may make it up. One frame may be caught up with.
    assert count <= (time.monotonic() - began + 0.25) * 60 + 1


def test_pause_step_and_slow_motion(window):
    play(window)
    window.tap("p")
    window.wait_until("ui_state().live.is_paused")
    count, looked = window.run("len(ticks), eye()[0][0]")
    window.move_mouse(200, 0)
    window.wait_until(f"abs(eye()[0][0] - {looked}) > 0.05")
    window.tap("space", "n", "n")
    window.wait_until(f"len(ticks) > {count + 1}")
    window.wait_for_redraw()
    assert window.run("len(ticks), ticks[-1].state") == [count + 2, "jump"]

    began = time.monotonic()
    window.tap("m", "p")
    wait_ticks(window, 20)
    assert window.run("len(ticks)") - count - 2 <= (time.monotonic() - began) * 15 + 2


def test_a_flick_out_of_the_window_does_not_spin_the_view(window):
    window.point_at(900, 100)
    play(window)
    for move in ((250, 0), (0, -150), (0, 150)):  # Wrap round, leave by the top, and come back.
        window.move_mouse(*move)
        wait_ticks(window, 20)
        assert window.run("ui_state().view.camera.heading") == pytest.approx(
            -250 * 0.0025, abs=0.01
        )
