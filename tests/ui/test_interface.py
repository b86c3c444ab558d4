import math
import re
from pathlib import Path
from types import SimpleNamespace

import bpy
import pytest

import tp_controller
from support.processes import run_in_new_blender
from tp_controller import api, ui
from tp_controller.settings.declaration import settings_of
from tp_controller.settings.tuning import Tuning
from tp_controller.ui import wording
from tp_controller.ui.overlays import shapes
from tp_controller.ui.panels import settings
from tp_controller.ui.state import ui_state
from tp_controller.ui.view import Trail


def test_enabling_loads_nothing_heavy_and_leaves_nothing_running(tmp_path):
    script = f"""
import sys
import bpy

def handlers():
    lists = {{name: getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)}}
    return {{name: len(each) for name, each in lists.items() if isinstance(each, list)}}

modules, before = set(sys.modules), handlers()
sys.path.insert(0, {str(Path(api.__file__).parents[1])!r})
import tp_controller
for _ in range(2):
    tp_controller.register()
    added = [name for name, count in handlers().items() if count != before[name]]
    assert added == (["load_post", "save_pre"] if bpy.app.version >= (5, 0) else [])
    tp_controller.unregister()
    assert handlers() == before
assert not [name for name in dir(bpy.types) if name.startswith("TP_CONTROLLER")]
result = list(set(sys.modules) - modules)
# Some builds of bpy load numpy themselves, so ask who uses it.
for name in result.copy():
    if sys.modules.get("numpy", sys) is vars(sys.modules[name]).get("np"):
        result.append("numpy")
"""
    loaded = set(run_in_new_blender(script, tmp_path))
    assert "tp_controller.ui.panels.main" in loaded
    assert not loaded & {"numpy", "sdl2", "tp_controller.api", "tp_controller.physics.collision"}
    assert "tp_controller.takes.recovery_log" not in loaded


def test_play_says_what_it_needs(scene):
    with pytest.raises(RuntimeError, match="Select a character, or add the mannequin"):
        bpy.ops.tp_controller.play()
    bpy.ops.object.empty_add()
    with pytest.raises(RuntimeError, match=r"needs Blender's window.*api\.Play"):
        bpy.ops.tp_controller.play()


def test_set_up_keeps_a_change_and_reset_forgets_it(scene):
    bpy.ops.object.empty_add()
    api.configure(rig := bpy.context.object, run_speed=3.0)
    bpy.ops.tp_controller.set_up()
    assert api.settings(rig).run_speed == 3.0
    bpy.ops.tp_controller.reset_settings()
    assert api.settings(rig).run_speed == Tuning.run_speed


def test_every_setting_is_in_exactly_one_panel():
    shown = [name for panel in settings.PANELS for block in panel.blocks for name in block.split()]
    assert sorted(shown) == sorted([*settings_of(Tuning), "jump_height", "lens"])


def test_every_icon_exists_in_this_blender():
    known = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items.keys()
    source = "".join(path.read_text("utf-8") for path in Path(ui.__file__).parent.rglob("*.py"))
    used = set(re.findall(r'icon ?= ?"(\w+)"', source))
    assert "PLAY" in used and used <= set(known)


def test_the_jump_arc_is_the_jump_that_is_played(scene):
    bpy.ops.object.empty_add(rotation=(0, 0, 0.7))
    api.configure(rig := bpy.context.object, jump_speed=7.0, gravity=15.0)
    tuning, forward = api.settings(rig), api.Command(move=(0, 1))
    with api.Play(rig) as play:
        start = [play.step(forward) for _ in range(120)][-1]
        flight = [play.step(api.Command(move=(0, 1), pressed={"jump"}))]
        while not flight[-1].grounded:
            flight.append(play.step(forward))
    arc = shapes.jump_arc(tuning, tuning.run_speed, start.position, start.heading)
    assert arc[len(arc) // 2][2] == pytest.approx(max(s.position[2] for s in flight), abs=0.005)
    assert math.dist(arc[-1], flight[-1].position) <= 1.01 * tuning.run_speed / 60


@pytest.mark.parametrize(
    ("system", "scale", "text"),
    [("METRIC", 1, "3.00 m"), ("METRIC", 0.01, "0.03 m"), ("IMPERIAL", 1, "9.8 ft")],
)
def test_lengths_are_in_the_scenes_units(scene, system, scale, text):
    scene.unit_settings.system, scene.unit_settings.scale_length = system, scale
    assert wording.length(3.0) == text


def test_nothing_that_the_interface_remembers_survives_a_disable(scene):
    options = bpy.context.window_manager.tp_controller
    options.show_help, options.show_capsule = False, True
    old, closed = ui_state(), []
    old.listener = SimpleNamespace(close=lambda: closed.append("listener"))
    assert old.draw_handlers
    tp_controller.unregister()
    try:
        assert (closed, old.draw_handlers) == (["listener"], [])
        with pytest.raises(AttributeError):
            ui_state()
    finally:
        tp_controller.register()
    assert ui_state().switches == {"help", "status", "directions"}
    assert ui_state().listener is None and ui_state().grab is not old.grab


def test_a_trail_is_bounded_is_cut_by_a_respawn_and_never_changes(scene):
    bpy.ops.object.empty_add()
    trails = [Trail()]
    with api.Play(bpy.context.object) as play:
        for tick in range(700):
            snapshot = play.step(api.Command(move=(0, tick >= 10)))
            trails.append(trails[-1].after(snapshot, is_cut=False))
    assert [len(trails[tick].path) for tick in (0, 10, 700)] == [0, 1, 600]
    assert trails[-1].take_off == (snapshot.position, snapshot.heading)
    assert trails[-1].after(snapshot, is_cut=True).path == (snapshot.position,)
