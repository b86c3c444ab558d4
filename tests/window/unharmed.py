"""Runs in the Blender under test: a small file with much to harm, and checks that nothing was."""
# ruff: noqa: F821

import gc
import weakref

import bpy


def build_file():
    """A rig with an active action, a stashed one and an unkeyed edit, a floor and a lift."""
    lift = bpy.data.objects["Cube"]
    for frame, height in ((50, 3), (1, 0)):
        lift.location = (9, 0, height)
        lift.keyframe_insert("location", frame=frame)
    bpy.ops.mesh.primitive_plane_add(size=2000)
    bpy.ops.object.armature_add(radius=1.8)
    rig = bpy.context.object
    bone, data = rig.pose.bones[0], rig.animation_data_create()
    for name, sway in (("Run", 0.2), ("Idle", 0.02)):
        data.action = None
        for frame, x in ((1, 0), (9, sway), (17, 0)):
            bone.location.x = x
            bone.keyframe_insert("location", frame=frame)
        data.action.name = name
    track = data.nla_tracks.new()
    track.strips.new("Run", 1, bpy.data.actions["Run"])
    track.mute = True
    bpy.context.scene.tp_controller_takes.countdown = 0
    module("api").set_up(rig)


def modal_operators():
    windows = bpy.context.window_manager.windows
    return [name for each in windows for name in each.modal_operators.keys()]  # noqa: SIM118


def begin(operator):
    global run
    ticks.clear()
    getattr(bpy.ops.tp_controller, operator)("INVOKE_DEFAULT")
    run = weakref.ref(ui_state().live)


def still_held():
    """A handler, a drawing or a timer that was left behind would keep the run alive."""
    gc.collect()
    held = {
        "run": run(),
        "timers": ui_state().timers,
        "cursor": ui_state().grab.is_held,
        "play": module("blender.guards").is_playing(),
        "undo": not bpy.context.preferences.edit.undo_steps,
    }
    return [name for name, is_held in held.items() if is_held]


def remember():
    global found, found_view
    found, found_view = fingerprint(), repr(view_state())


def changes():
    changed = {str(key): repr(pair) for key, pair in differences(found).items()}
    return changed | ({} if repr(view_state()) == found_view else {"view": view_state()})


def reports():
    """All that the Info editor lists."""
    editor = next(each for each in main_window().screen.areas if each.type == "OUTLINER")
    editor.type = "INFO"
    with bpy.context.temp_override(area=editor):
        bpy.ops.info.select_all(action="SELECT")
        bpy.ops.info.report_copy()
    editor.type = "OUTLINER"
    return bpy.context.window_manager.clipboard


def takes():
    return bpy.context.scene.tp_controller_takes.all


def lost():
    return module("takes.recovery_log").lost_in(bpy.context.scene)


def end_of_take():
    """Where the only take leaves the rig. The take is deleted."""
    scene, (take,) = bpy.context.scene, takes()
    frame = scene.frame_current
    scene.frame_set(take.last)
    place = take.performers[0].rig.matrix_world.translation[:]
    scene.frame_set(frame)
    bpy.ops.tp_controller.delete_take()
    return place


def fail_once(owner, name, error=None):
    real = getattr(owner, name)

    def failing(*_):
        setattr(owner, name, real)
        raise (error or module("api").Error)("On purpose")

    setattr(owner, name, failing)
