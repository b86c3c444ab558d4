"""Every state of the sidebar. Each function changes the file, and yields to have it drawn."""

from types import SimpleNamespace
from unittest import mock

import bpy

from support import blockout, captures, lookalikes, rigs, shots, takes
from tp_controller import api
from tp_controller.blender import motion_libraries, presets
from tp_controller.blender.directions import directions_on
from tp_controller.blender.handles import Handle
from tp_controller.errors import WarningText
from tp_controller.input.bindings import Bindings
from tp_controller.rig.set_up_warnings import Fix, SetUpWarning, store_warnings
from tp_controller.takes import recovery_log
from tp_controller.takes.film_options import film_options
from tp_controller.ui import display, preferences
from tp_controller.ui.panels import clips, general
from tp_controller.ui.state import ui_state
from tp_controller.ui.view import PadsView

operators = bpy.ops.tp_controller


def select(part):
    bpy.context.view_layer.objects.active = part
    return part


def without_a_character(folder):
    yield
    select(blockout.block("Wall", tp_controller_zone="DAMAGE"))
    layer = bpy.context.view_layer
    level = blockout.collection("Level", bpy.context.scene.collection)
    layer.active_layer_collection = layer.layer_collection.children[level.name]
    yield
    unselected = rigs.stick()
    select(bpy.data.objects["Wall"])
    yield
    bpy.data.objects.remove(unselected)
    operators.set_up()
    yield
    operators.forget_character()
    select(blockout.add("Empty"))
    yield
    operators.set_up()
    yield


def characters_that_cannot_play(folder):
    rig = shots.walker()
    rig.tp_controller.format_version += 1
    directions_on(rig).format_version = 99
    yield
    asset = blockout.collection("Asset")
    asset.objects.link(rigs.stick("Inside"))
    select(blockout.instance(asset))
    yield


def a_character(folder):
    rig = select(rigs.stick())
    yield
    rigs.idle(rig)
    rigs.gait(rig, "Walk", 1.2)
    operators.set_up()
    stored = rig.tp_controller
    yield
    store_warnings(stored, [SetUpWarning(WarningText(e.name, e.name * 3), e, "run") for e in Fix])
    yield
    operators.dismiss_warning(warning=Fix.BORROW.name)
    stored.look_at = "Gone"
    for stored.camera_mode in ("scene", "first_person", "group"):
        yield
    presets.save("movement", "Mine", api.settings(rig))
    yield
    ui_state().player = Handle(rig)
    for other in (blockout.block("Wall"), rigs.stick("Other"), None):
        select(other)
        yield


def clips_and_checks(folder):
    rig = shots.walker()
    stored, wave = rig.tp_controller, rigs.gait(rig, "Wave", 1.0)
    operators.add_extra()
    yield
    for role in ("attack", "extra_1", "walk"):
        stored.active_clip = stored.clips.find(role)
        yield
    row = stored.clips["walk"]
    row.found_start, row.found_end = 2, 12
    yield
    row.use_range = display.options().all_clips = True
    if hasattr(row.action, "slots"):
        row.action.slots.new("OBJECT", "Second")
    for has_sound in (True, False):  # Some builds of Blender have none.
        with mock.patch.object(clips, "audio_module", return_value=has_sound or None):
            yield
        operators.add_sound()
    for index in range(6):
        rigs.gait(rig, f"Stroll {index}", 1.0)
    operators.check_clips()
    yield
    display.options().check_column = "SLIDE"
    row.rate = 2.0
    bpy.data.batch_remove([wave, *bpy.data.actions])
    yield
    operators.check_clips()
    yield
    operators.close_checks()


def a_humanoid(folder):
    rig = select(lookalikes.add_mannequin(clips=False))
    operators.find_bones()
    api.add_motion_library(rig, captures.write_bvh(folder / "Walk.bvh", captures.walk(3)))
    yield
    rig.tp_controller.motion_style = "game"
    yield
    library = rig.tp_controller.motion_library
    library[motion_libraries.KEY]["summary"] = "{"
    yield
    operators.add_playground()
    yield


def directions(folder):
    rig, mark = shots.walker(), blockout.add("Mark")
    stored = directions_on(rig)
    for kind in ("GO_TO", "FOLLOW", "WAIT", "PLAY", "LOOK_AT", "WANDER"):
        operators.add_direction(kind=kind)
        row = stored.steps[stored.active]
        yield
        row.target, row.face, row.use_point = mark, "POINT", kind == "LOOK_AT"
        row.use_arrive = True
        select(mark)
        yield
        select(rig)
        yield


def recordings(folder):
    rig, scene = shots.walker(), bpy.context.scene
    takes.record(rig)
    yield
    scene.frame_set(4)
    film_options(scene).use_focus = True
    other = blockout.add("Wide", bpy.data.cameras.new("Wide"))
    scene.timeline_markers.new("Cut", frame=2).camera = other
    yield
    shots.duplicate(rig, linked=True)
    yield
    with api.Play(rig) as play:
        play.step(rigs.RUN)
    recovery_log.RecoveryLog(play.take._recording.inputs).write()
    yield


def in_play(folder):
    rig, state = shots.walker(), ui_state()
    state.player, state.play_warnings = Handle(rig), [WarningText("No floor.", "No ground")]
    pads = PadsView(("Pad",), "", "", None)
    view = SimpleNamespace(is_paused=False, slow_rate=None, pads=pads)
    with mock.patch.object(state, "live", SimpleNamespace(view=view)):
        yield
        view.pads = pads._replace(problem="SDL is missing.")
        yield


def input_and_reach(folder):
    preferences.store_bindings(Bindings().changed("jump", "key", "W"))
    with mock.patch.object(ui_state(), "reach", object()):
        yield
    with mock.patch.object(general, "why_unavailable", lambda: None):
        yield
    preferences.current().use_gamepads = False
    yield
    # As when it is installed, and not only registered.
    addon = bpy.context.preferences.addons.new()
    try:
        addon.module = preferences.PACKAGE
        yield
    finally:
        bpy.context.preferences.addons.remove(addon)


STATES = (
    without_a_character,
    characters_that_cannot_play,
    a_character,
    clips_and_checks,
    a_humanoid,
    directions,
    recordings,
    in_play,
    input_and_reach,
)
