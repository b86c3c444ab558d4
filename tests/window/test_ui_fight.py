"""The move set's buttons and the clip preview, with real events."""

from window.playing import open_panels, play, prepare, stop


def test_the_move_sets_keys_reach_their_states(window):
    prepare(window)
    window.run("api.configure(rig, hit_time=0.1)")
    play(window)
    for use, state in (
        (lambda: window.xdotool("click", 1), "attack"),
        (lambda: window.tap("f"), "dodge"),
        (lambda: window.tap("c"), "crouch"),
        (lambda: window.tap("c"), "idle"),
        (lambda: window.tap("h"), "hit"),
    ):
        window.run("del ticks[:-1]")
        use()
        window.wait_until(f"{state!r} in states() and ticks[-1].state in ('idle', 'crouch')", 30)
    window.run("ui_state().live.play.damage(1000)")
    window.wait_until("ui_state().view.play.snapshot.state == 'death'")
    assert window.run("sorted(help_keys())") == ["Free Cursor", "Look", "Respawn", "Stop"]
    window.tap("r")
    window.wait_until("ticks[-1].health == 100")


def test_a_scripts_button_gets_its_key_and_its_help(window):
    prepare(window)
    window.run("""
        class Bow(api.State):
            name, buttons = "bow", {"bow": "B"}

            def interrupts(self, character):
                return character.take_press("bow")

        api.register_state(Bow)
    """)
    try:
        play(window)
        assert window.run("help_keys()['Bow']") == "B"
        window.tap("b")
        window.wait_until("'bow' in states()", 30)
    finally:
        window.run("api.unregister_state(Bow)")


def test_preview_ends_on_esc_on_other_work_and_on_play(window):
    prepare(window, "bpy.ops.tp_controller.add_playground(); bpy.ops.tp_controller.set_up()")
    window.run("rig.tp_controller.active_clip = rig.tp_controller.clips.find('run')")
    open_panels(window, "clips")
    button = window.find_button("tp_controller.preview_clip", across=0.25)
    before = window.run("everything(rig), leftovers()")

    def preview():
        window.run("idle = pose_rotations(rig)")
        window.click(*button)
        window.wait_until("ui_state().preview is not None and largest_turn(rig, idle) > 0.6", 30)

    for end in (
        lambda: window.tap("Escape"),
        lambda: window.click(*button),
        lambda: window.tap("F6"),
    ):
        preview()
        end()
        window.wait_until("not main_window().modal_operators", 30)
        assert window.run("everything(rig), leftovers()") == before
    preview()
    play(window)
    window.wait_until("ui_state().grab.is_held and len(main_window().modal_operators) == 2")
    stop(window)
    assert window.run("everything(rig), leftovers()") == before
