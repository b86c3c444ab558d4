import bpy

from support.blockout import block
from tp_controller.blender.handles import ViewLayerHandle
from tp_controller.blender.temp_scene import TempScene, remove_leftovers
from tp_controller.rig.retarget.import_scene import ImportScene


def test_it_has_its_models_timing_unless_it_is_blank(scene):
    scene.render.fps, scene.render.frame_map_new = 50, 200
    scene.frame_set(-7)
    with TempScene(scene) as like, TempScene(scene, "import", blank=True) as blank:
        timings = [
            (each.render.fps, each.render.frame_map_new, each.frame_current)
            for each in (like.scene, blank.scene)
        ]
    assert timings == [(50, 200, -7), (50, 100, 1)]
    assert list(bpy.data.scenes) == [scene]


def test_removing_one_spares_another_and_the_users_objects(scene):
    wall, first, second = block("Wall"), TempScene(scene), TempScene(scene)
    for each in (first, second):
        each.link(wall)
        each.link(each.own(wall.copy(), "Copy"))
    first.remove()
    first.remove()
    assert first.evaluate() is None
    assert len(second.evaluate().objects) == len(bpy.data.objects) == 2


def test_leftovers_go_with_those_of_0_1_0_but_not_a_scene_of_the_users(scene):
    temp = TempScene(scene, "poses")
    temp.own(bpy.data.objects.new("Copy", None), "Copy")
    for name in ("stage", "stage", "import", "notes"):
        bpy.data.scenes.new(f"~tp_controller {name}")
    remove_leftovers()
    assert bpy.data.scenes.keys() == [scene.name, "~tp_controller notes"]
    assert not bpy.data.objects


def test_a_view_layer_handle_outlasts_renaming_and_tells_of_deletion(scene):
    other = bpy.data.scenes.new("Other")
    layer = other.view_layers.new("Second")
    handle = ViewLayerHandle(layer)
    other.name = "Renamed"
    assert (handle.scene, handle.view_layer, handle.get()) == (other, layer, layer)
    bpy.data.scenes.remove(other)
    assert handle.get() is None


def test_an_import_neither_uses_nor_leaves_another_scene_as_the_contexts_owner(scene):
    """Blender 4.2 would crash on that scene once it had been deleted."""
    other = bpy.data.scenes.new("Other")
    with bpy.context.temp_override(scene=other):
        assert bpy.context.tool_settings == other.tool_settings
    temp = ImportScene(scene)
    with temp.current():
        assert bpy.context.window.id_data != other
        assert bpy.context.layer_collection
    assert bpy.context.window.id_data != temp.scene
