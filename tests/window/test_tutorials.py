"""Follows each tutorial with real clicks and keys, and takes the manual's screenshots."""

import math

import pytest

from support import lookalikes
from window.pictures import ManualWindow, keep, side_by_side
from window.playing import unfold

BLOCKOUT = """
    def block(name, place, size):
        bpy.ops.mesh.primitive_cube_add(size=1, location=place, scale=size)
        bpy.context.object.name = name
    block("Floor", (0, -4, -0.25), (16, 18, 0.5))
    for step in range(8):
        block("Step", (3.5, -3.15 - 0.3 * step, 0.09 * (step + 1)), (2, 0.3, 0.18 * (step + 1)))
    block("Terrace", (4.5, -8.4, 0.72), (7, 6, 1.44))
    block("Wall", (-5, -7, 1.5), (6, 0.3, 3))
    block("Lintel", (-0.5, -7, 2.7), (3, 0.3, 0.6))
    block("Tower", (-5.5, -11, 2), (2.5, 2.5, 4))
    block("Crate", (-3, -2.5, 0.45), (1.6, 1.6, 0.9))
    bpy.data.batch_remove([bpy.data.objects["Camera"], bpy.data.objects["Light"]])
    area().spaces.active.shading.show_cavity = True
    area().spaces.active.overlay.show_floor = False
    look((-3, -4, 0), 25, 58, 170)
"""


@pytest.fixture(scope="module")
def manual_window():
    with ManualWindow() as window:
        yield window


@pytest.fixture
def window(manual_window):
    manual_window.begin()
    with manual_window.without_tracebacks():
        yield manual_window


def add_playground(window):
    window.run("bpy.data.batch_remove(list(bpy.data.objects))")
    window.press("add_playground")
    window.wait_until("bpy.context.object")


def test_a_mixamo_character(window, scene):
    files = {"Idle": "Idle.fbx", "Walk": "Walking.fbx", "Run": "Running.fbx"}
    character, _ = lookalikes.write_set(window.folder, lookalikes.MIXAMO, {}, files)
    window.run(f"""
        bpy.ops.import_scene.fbx(filepath={str(character)!r})
        select("Armature"); look((0.45, 0, 0.95), 4.2, 82, 20)
        rig = bpy.context.object
    """)
    window.picture("mixamo-import", window.find_button("tp_controller.import_clips"))
    chosen = [{"name": name} for name in files.values()]
    window.run(
        f"bpy.ops.tp_controller.import_clips(directory={str(window.folder)!r}, files={chosen})"
    )
    window.press("borrow_role", across=0.7, picture="mixamo-borrow")
    window.wait_until("rig.tp_controller.clips['jump'].action")
    window.wait_for_work()
    assert window.run("rig.tp_controller.warnings, rig.tp_controller.clips['run'].action.name") == [
        "",
        "Running",
    ]
    window.press("play")
    window.wait_until("state().view")
    with window.holding("d"):
        window.wait_until("abs(place()[0]) > 3")
        window.picture("mixamo-play")
    window.stop()
    assert window.run("rig.matrix_world.translation[:]") == [0, 0, 0]


def test_a_blockout(window):
    window.run(BLOCKOUT)
    window.press("add_mannequin", picture="blockout-add")
    window.wait_until("bpy.context.object")
    window.press("play")
    window.wait_until("state().view")
    with window.holding("w"):
        window.wait_until("place()[1] < -3")
        window.picture("blockout-play")
    window.stop()

    window.run("select('Crate'); bpy.context.object.location.xy = (0, -3)")
    window.press("play", picture="blockout-again")
    window.wait_until("state().view")
    with window.holding("w"):
        window.wait_until("place()[1] < -1.7")
    assert window.run("place()[1]") > -2.2
    window.stop()

    unfold(window, "scene")
    window.press("show_reach")
    window.wait_until("state().reach")
    window.wait_for_work()
    window.picture("blockout-reach")
    assert not window.run("bpy.data.objects['Crate'].is_property_set('tp_controller')")
    window.run("state().hide_reach()")


def test_a_level_that_was_played_by_mistake_is_forgotten(window):
    window.run("bpy.ops.mesh.primitive_plane_add(size=20); floor = bpy.context.object")
    window.press("play")
    window.wait_until("state().view")
    window.stop()
    window.press("forget_character", across=0.7)
    window.wait_until("not floor.is_property_set('tp_controller')")
    window.press("add_mannequin")
    window.wait_until("'Mannequin' in bpy.data.objects")
    window.run("state().last_selected = None; select('Plane')")  # As in a file just opened.
    window.press("play")
    assert window.wait_until("state().live and state().live.rig.name") == "Mannequin"
    window.stop()


def test_a_path(window):
    window.run("bpy.data.batch_remove(list(bpy.data.objects))")
    window.run("bpy.ops.mesh.primitive_plane_add(size=20)")
    window.press("add_mannequin")
    window.run("""
        bpy.ops.curve.primitive_bezier_curve_add(radius=4, location=(0, -5, 0.01))
        bpy.context.object.rotation_euler.z = -math.pi / 2
        look((-1, -3, 0.3), 13, 62, 125)
    """)
    unfold(window, "main", "directions")
    x, y = window.find_button("tp_controller.add_marks")
    window.click(x + 100, y)  # The Add menu.
    window.tap("f")
    window.wait_until("bpy.data.objects['Mannequin'].tp_controller_directions.steps[:]")
    window.press("bake_directions", picture="path-follow")
    window.wait_until("len(takes())")
    window.wait_for_work()
    where = "bpy.context.scene.frame_set({}); bpy.data.objects['Mannequin'].location[:]"
    assert math.dist(window.run(where.format("takes()[0].last")), (0, -9, 0)) < 0.1
    window.run(where.format(90))
    unfold(window, "main", "takes")
    window.picture("path-baked")


def test_a_shot(window):
    add_playground(window)
    window.run("bpy.ops.tp_controller.set_feel(name='Film Walk'); scene = bpy.context.scene")
    window.press("record", picture="shot-record")
    window.wait_until("state().view")
    with window.holding("w"):
        window.wait_until("place()[1] < -5")
    window.stop()

    window.run("scene.frame_set(takes()[0].last - 30)")
    window.press("record", picture="shot-fix")
    window.wait_until("state().view")
    with window.holding("w"):
        window.wait_until("scene.frame_current > takes()[0].last - 25")
        for _ in range(5):
            window.move_mouse(90, 0)
            window.settle()
        window.wait_until("place()[0] < -1")
    window.stop()
    assert window.run("[each.name for each in takes()]") == ["Take 1", "Take 2"]

    window.run("scene.frame_set(1); scene.frame_end = 999; state().switches.add('status')")
    unfold(window, "film")
    window.press("camera_pass")
    window.wait_until("state().view")
    for _ in range(8):
        window.move_mouse(90, 0)
        window.settle()
    window.wait_until("scene.frame_current > 30")
    window.picture("shot-film")
    window.stop()
    window.run("scene.frame_set(30)")
    window.press("use_camera", across=0.3)
    assert window.run("scene.camera.name, view().view_perspective") == ["Camera Pass 1", "CAMERA"]
    window.picture("shot-cameras")


def test_the_pictures_of_panels(window):
    window.run("bpy.data.batch_remove(list(bpy.data.objects)); look((0, 0, 0), 9, 90, 0)")
    window.press("add_mannequin")
    window.run("rig = bpy.context.object; bpy.ops.tp_controller.set_up()")
    window.run("look((0, 2, 2), 17, 74, 90); display = module('ui.display').options()")
    window.run("display.show_rings = True")
    window.picture("camera-rings")
    window.run("display.show_rings = False; look((0, 0, 99), 1, 170, 0)")

    sidebars = []
    for opened in (("main", "takes"), ("tune",), ("movement",)):
        unfold(window, *opened)
        sidebars.append(window.sidebar())
    keep("sidebar", side_by_side(*sidebars))

    window.run("rig.tp_controller.active_clip = rig.tp_controller.clips.find('run')")
    unfold(window, "clips")
    keep("clip-list", window.sidebar())

    unfold(window, "bone_map")
    window.press("find_bones")
    assert window.wait_until("rig.tp_controller_bones.parts['head'].bone") == "head"
    keep("bone-map", window.sidebar().crop((0, 322, 290, 562)))


def test_the_picture_of_directions(window):
    add_playground(window)
    window.run("""
        def mark(name, *place):
            bpy.context.scene.collection.objects.link(made := bpy.data.objects.new(name, None))
            made.location, made.empty_display_size = place, 0.4
            return made
        module("api").direct(bpy.context.object, [
            {"go_to": mark("Window", 2.5, -3.5, 0), "arrive": 90},
            {"wait": 1},
            {"go_to": mark("Door", -1.5, -7, 0), "gait": "run"},
        ])
        look((-1.5, -4.5, 0), 14, 55, 190)
    """)
    unfold(window, "directions")
    window.picture("directing")
    assert window.run("bpy.ops.tp_controller.bake_directions.poll()")


def test_the_pictures_of_warnings(window):
    window.press("add_mannequin")
    window.run("""
        rig, actions = bpy.context.object, bpy.data.actions
        module("api").configure_clip(rig, "walk", action="Death")
        actions.remove(actions["Sprint"])
        look((0, 0, 99), 1, 170, 0)
        bpy.ops.tp_controller.set_up()
    """)
    assert len(window.run("rig.tp_controller.warnings").splitlines()) >= 2
    warnings = window.sidebar()
    window.run("bpy.ops.tp_controller.check_clips()")
    unfold(window, "check_clips")
    keep("check-clips", side_by_side(warnings, window.sidebar()))
