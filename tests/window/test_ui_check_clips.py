"""The buttons of warnings and of Check Clips, with real events."""

from window.playing import open_panels, prepare

SCENE = """
bpy.data.objects.remove(bpy.data.objects["Cube"])
bpy.ops.tp_controller.add_mannequin()
tracks = bpy.context.object.animation_data.nla_tracks
for track in [each for each in tracks if each.name not in ("Idle", "Walk", "Run", "Death")]:
    action = track.strips[0].action
    tracks.remove(track)
    bpy.data.actions.remove(action)
bpy.data.actions["Death"].name = "Zzz"
bpy.ops.tp_controller.set_up()
"""


def test_a_warning_is_dismissed_and_its_dialogs_open(window):
    prepare(window, SCENE)
    count = "len(rig.tp_controller.warnings.splitlines())"
    before = window.run(count)
    window.show_sidebar()
    window.click(*window.find_button("tp_controller.dismiss_warning", across=0.82))
    window.wait_until(f"{count} == {before - 1}", 30)
    for call in ("choose_clip('INVOKE_DEFAULT', role='run')", "edit_bone_map('INVOKE_DEFAULT')"):
        window.run("rig.tp_controller.warnings = 'Old'")
        window.point_at_viewport()
        window.run(f"bpy.ops.tp_controller.{call}")
        window.wait_for_redraw()
        window.point_at(60, 200)  # Return would press the button under the pointer.
        window.tap("Return")
        window.wait_until("rig.tp_controller.warnings != 'Old'", 30)


def test_an_action_without_a_role_is_previewed_and_the_list_outlasts_undo(window):
    prepare(window, SCENE)
    open_panels(window, "clips")
    window.run("bpy.ops.ed.undo_push(); checks_of = module('ui.state').checks_of")
    window.click(*window.find_button("tp_controller.check_clips", across=0.75))
    names = window.wait_until("checks_of(rig) and [row.name for row in checks_of(rig).rows]", 30)
    open_panels(window, "check_clips")
    window.run(f"module('ui.display').options().active_check = {names.index('Zzz')}")
    before = window.run("idle = pose_rotations(rig); everything(rig), leftovers()")
    window.click(*window.find_button("tp_controller.preview_check", across=0.25))
    window.wait_until("ui_state().preview is not None and largest_turn(rig, idle) > 0.6", 30)
    window.tap("Escape")
    window.wait_until("not main_window().modal_operators", 30)
    assert window.run("everything(rig), leftovers()") == before

    window.run("bpy.data.actions.remove(bpy.data.actions['Zzz']); bpy.ops.ed.undo_push()")
    window.wait_for_redraw()
    assert window.run("checks_of(rig).chosen.action is None")
    window.run("bpy.ops.ed.undo()")
    window.wait_for_redraw()
    assert window.run("checks_of(bpy.context.object).chosen.action.name") == "Zzz"
