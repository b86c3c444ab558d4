"""Moving colliders, the timeline, and putting the file back."""

import bpy
import pytest

from support.blockout import add, block, collection, instance, key, mesh_data, scatter
from support.shapes import grid_mesh, hills
from tp_controller import api
from tp_controller.physics.collision import Mask

RISE = {1: (0, 0, 0), 241: (0, 0, 10)}  # 1 m a second


def rising(obj):
    key(obj, "location", RISE)
    return obj


def drive(obj, expression):
    driver = obj.driver_add("location", 2).driver
    driver.expression = expression
    return driver


def by_scene_property(kind):
    scene = bpy.context.scene
    scene["height"] = 0.0
    for frame, value in ((1, -1.0), (25, 1.0)):  # symmetric, so 0 half way with any easing
        scene["height"] = value
        scene.keyframe_insert('["height"]', frame=frame)
    variable = drive(block(), "var + 0.5").variables.new()
    variable.type = kind
    if kind == "SINGLE_PROP":
        variable.targets[0].id_type, variable.targets[0].id = "SCENE", scene
    variable.targets[0].data_path = '["height"]'


def by_constraint():
    block().constraints.new("COPY_LOCATION").target = rising(add("Guide", hide_viewport=True))


def by_nla():
    animation = rising(block()).animation_data
    animation.nla_tracks.new().strips.new("Rise", 1, animation.action)
    animation.action = None


def by_path():
    path = bpy.data.curves.new("Path", "CURVE")
    path.dimensions = "3D"
    points = path.splines.new("POLY").points
    points.add(1)
    points[0].co, points[1].co = (0, 0, 0, 1), (0, 0, 10, 1)
    key(path, "eval_time", {1: 0, 241: 100})
    block().constraints.new("FOLLOW_PATH").target = add("Path", path)


def rising_bone():
    rig = bpy.context.view_layer.objects.active = add("Crane", bpy.data.armatures.new("Crane"))
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Hook").tail = (0, 0.001, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    rising(rig.pose.bones[0])
    return rig


def skinned(obj):
    obj.vertex_groups.new(name="Hook").add(range(len(obj.data.vertices)), 1, "REPLACE")
    obj.modifiers.new("Skin", "ARMATURE").object = rising_bone()
    return obj


def by_shape_key():
    obj = block()
    obj.shape_key_add()
    tall = obj.shape_key_add()
    for point in tall.data:
        point.co.z *= 11
    key(tall, "value", {1: 0, 241: 1})


def inside_instance(depth):
    asset = collection("Asset")
    rising(block(into=asset))
    for _ in range(depth):
        asset, inner = collection("Outer"), asset
        instance(inner, into=asset)
    instance(asset)


def moving_instance(**properties):
    asset = collection("Asset")
    block(into=asset, **properties)
    rising(instance(asset))


def by_nodes():
    obj = scatter("Scatter", block(hide_viewport=True), 2, 0.5)
    tree = obj.modifiers[0].node_group
    shift, output = tree.nodes.new("GeometryNodeTranslateInstances"), tree.nodes["Group Output"]
    key(shift.inputs["Translation"], "default_value", RISE)
    tree.links.new(tree.nodes["Instance on Points"].outputs[0], shift.inputs[0])
    tree.links.new(shift.outputs[0], output.inputs[0])


LIFTS = {
    "keys": lambda: rising(block()),
    "NLA": by_nla,
    "driver": lambda: drive(block(), "(frame - 1) / 24"),
    "scene property": lambda: by_scene_property("SINGLE_PROP"),
    "active scene's property": lambda: by_scene_property("CONTEXT_PROP"),
    "parent": lambda: block(parent=add("Middle", parent=rising(add("Top")))),
    "constraint": by_constraint,
    "path": by_path,
    "bone parent": lambda: block(parent=rising_bone(), parent_type="BONE", parent_bone="Hook"),
    "skin": lambda: skinned(block()),
    "shape key": by_shape_key,
    "scale": lambda: key(block(), "scale", {1: (1, 1, 1), 241: (1, 1, 11)}),
    "inside an instance": lambda: inside_instance(0),
    "inside nested instances": lambda: inside_instance(2),
    "instance": moving_instance,
    "proxy": lambda: moving_instance(hide_viewport=True, tp_controller_collision="SOLID"),
    "vertex instance": lambda: block(parent=rising(block(size=(1, 1, 0), instance_type="VERTS"))),
    "nodes": by_nodes,
}


def census():
    kinds = ("scenes", "objects", "collections", "meshes", "actions")
    return [{(each.name, each.users) for each in getattr(bpy.data, kind)} for kind in kinds]


@pytest.mark.parametrize("kind", LIFTS)
def test_a_collider_follows_whatever_moves_it(scene, read, kind):
    LIFTS[kind]()
    scene.frame_set(1)
    before = census()
    colliders = read().run(30)
    assert (colliders.top(), colliders.warnings) == (1.5, [])
    assert colliders.world.clearance((0, 0, 0.9), 1.0, Mask.CAMERA) > 0.3, "a copy stayed behind"
    colliders.close()
    assert census() == before


def test_a_driver_that_reads_the_active_scene_still_works_afterwards(read):
    by_scene_property("CONTEXT_PROP")
    obj = bpy.data.objects["Block"]
    obj.display_type, obj.tp_controller_collision = "WIRE", "SOLID"
    obj.hide_set(True)
    read().run(3).close()
    assert obj.animation_data.drivers[0].driver.is_valid


@pytest.mark.parametrize("with_lift", [False, True])
def test_a_tick_evaluates_only_the_moving_colliders_and_tells_no_handler(read, with_lift):
    rig = skinned(block("Body")).modifiers[0].object
    bird = rising(block("Bird", tp_controller_collision="IGNORE"))
    painted = block("Painted", location=(5, 0, 0))
    painted.data.materials.append(bpy.data.materials.new("Paint"))
    key(painted.data.materials[0], "roughness", {1: 0, 9: 1})
    if with_lift:
        rising(block("Lift"))
    colliders, heard = read(rig), []
    lists = (bpy.app.handlers.depsgraph_update_post, bpy.app.handlers.frame_change_post)
    for handlers in lists:
        handlers.append(lambda scene, _: heard.append(scene))
    listening = [handlers[:] for handlers in lists]
    colliders.run(30)
    assert [handlers[:] for handlers in lists] == listening
    for handlers in lists:
        handlers.pop()
    # Evaluating writes animated values back to the originals.
    assert (heard, bird.location.z, rig.pose.bones[0].location.z) == ([], 0, 0)
    assert [body.name for body in colliders.world.bodies] == ["Lift"] * with_lift
    assert colliders.top() == (1.5 if with_lift else None)


def test_keys_that_never_change_cost_nothing_unless_an_unkeyed_edit_will_be_lost(read):
    for name, x in (("Still", 0), ("Edited", 5)):
        key(block(name), "location", {1: (x, 0, 0), 9: (x, 0, 0)})
        block(f"On {name}", parent=bpy.data.objects[name], location=(0, 5, 0))
    bpy.context.view_layer.update()
    bpy.data.objects["Edited"].location.z = 3
    colliders = read().run(1)
    assert sorted(body.name for body in colliders.world.bodies) == ["Edited", "On Edited"]
    assert [colliders.top(x, y) for x in (0, 5) for y in (0, 5)] == [1] * 4
    assert bpy.data.scenes[0] == bpy.context.scene


def test_one_lift_in_an_instanced_level_leaves_the_rest_static(read):
    level = collection("Level")
    level.instance_offset = (0, 0, -1)
    rising(block("Lift", into=level))
    wall = block("Wall", into=level, location=(5, 0, 0))
    for _ in range(600):
        level.objects.link(wall.copy())
    instance(level, location=(0, 0, 2))
    colliders = read().run(30)
    assert [body.name for body in colliders.world.bodies] == ["Lift"]
    assert (colliders.top(), colliders.top(5)) == (4.5, 4)


@pytest.mark.parametrize("path", ["hide_viewport", "scale"])
@pytest.mark.parametrize("shown_first", [True, False])
def test_keys_can_make_a_collider_vanish_and_appear(scene, read, path, shown_first):
    values = {"hide_viewport": (True, False), "scale": ((0, 0, 0), (1, 1, 1))}[path]
    order = [shown_first, not shown_first, shown_first]
    key(block(), path, {1 + 12 * n: values[shown] for n, shown in enumerate(order)}, "CONSTANT")
    scene.frame_set(1)
    colliders = read()
    assert [colliders.run(ticks).top() == 1 for ticks in (15, 30, 30)] == order


def test_it_runs_from_the_current_frame_at_the_scenes_rate_and_loops(scene, read):
    scene.render.fps, scene.render.fps_base = 30, 1.001
    scene.frame_start, scene.frame_end = 10, 39
    scene.frame_set(35, subframe=0.5)
    colliders = read()
    for tick in range(1, 200):
        colliders.advance()
        assert scene.frame_float == pytest.approx(10 + (25.5 + tick / 2.002) % 30, abs=1e-4)
    colliders.close()
    assert (scene.frame_current, scene.frame_subframe) == (35, 0.5)


@pytest.mark.parametrize(("frame", "then"), [(0, 0.4), (900, 1.4), (-20, -19.6)])
def test_a_frame_outside_the_range_joins_it_and_is_put_back(scene, read, frame, then):
    rising(block())
    scene.frame_set(frame)
    colliders = read()
    assert scene.frame_current == frame
    colliders.advance()
    assert scene.frame_float == pytest.approx(then)
    colliders.close()
    assert scene.frame_current == frame


def test_a_negative_frame_with_two_view_layers_and_a_hidden_solid(scene, read):
    scene.view_layers.new("Second")
    lift = block(tp_controller_collision="SOLID", hide_viewport=True)
    key(lift, "location", {-40: (0, 0, 4), 0: (0, 0, 0)})
    scene.tp_controller_run_timeline = False
    scene.frame_set(-20)
    assert read().top() == pytest.approx(3.0)
    scene.tp_controller_run_timeline = True
    colliders = read().run(5)
    colliders.show(1.0)
    assert scene.frame_float == pytest.approx(-18.0)
    colliders.close()
    assert scene.frame_current == -20


def test_another_scene_stays_on_its_negative_frame(scene, read):
    other = bpy.data.scenes.new("Z other")
    other.frame_set(-7)
    read().run(3).close()
    assert other.frame_current == -7


def test_time_stretching_moves_the_collider_as_it_moves_the_picture(scene, read):
    scene.render.frame_map_new = 200
    lift = rising(block())
    colliders = read().run(60)
    bpy.context.view_layer.update()
    assert colliders.top() == pytest.approx(lift.matrix_world.translation.z + 1, abs=1e-3)


@pytest.mark.parametrize("more_layers", [False, True])
def test_show_draws_platforms_between_ticks_without_moving_colliders(scene, read, more_layers):
    if more_layers:
        scene.view_layers.new("Second")
    lift = rising(block())
    colliders = read().run(30)
    for share in (0.0, 0.25, 1.0):
        colliders.show(share)
        bpy.context.view_layer.update()
        assert lift.matrix_world.translation.z == pytest.approx((29 + share) / 60, abs=1e-5)
        assert colliders.top() == 1.5


def test_with_the_timeline_off_nothing_moves(scene, read):
    scene.tp_controller_run_timeline = False
    rising(block())
    scene.frame_set(25)
    colliders = read().run(30)
    colliders.show(0.5)
    assert (colliders.top(), scene.frame_float, colliders.world.bodies) == (2, 25, [])


@pytest.mark.parametrize("more_layers", [False, True])
def test_unkeyed_edits_and_the_scene_camera_survive(scene, read, more_layers):
    if more_layers:
        scene.view_layers.new("Second")
    lift = rising(block('Lift "A"'))
    bone = rising_bone().pose.bones[0]
    bone.name = 'Odd ["name"].x'
    lift['odd"]key'] = 1.0
    lift.keyframe_insert('["odd\\"]key"]')
    lamp = add("Lamp", bpy.data.lights.new("Lamp", "POINT")).data
    key(lamp, "energy", {1: 5, 9: 50})
    lamp.use_nodes = True
    socket = lamp.node_tree.nodes["Emission"].inputs[1]
    key(socket, "default_value", {1: 1, 9: 2})
    cameras = [add(name, bpy.data.cameras.new(name)) for name in "AB"]
    scene.timeline_markers.new("Cut", frame=1).camera = cameras[1]
    scene.frame_set(3)
    scene.camera = cameras[0]
    lift.location.x, bone.location.x, lamp.energy, socket.default_value = 7, 7, 7, 7
    lift['odd"]key'] = 7.0

    def edits():
        bpy.context.view_layer.update()
        shown = lift.matrix_world.translation.x
        return {shown, bone.location.x, lamp.energy, socket.default_value, lift['odd"]key']}

    colliders = read()
    assert edits() == {7}
    colliders.run(9).show(1.0)
    assert 7 not in edits()
    colliders.close()
    assert (edits(), scene.camera, scene.frame_current) == ({7}, cameras[0], 3)


@pytest.mark.parametrize("edited", ["grease pencil", "compositor"])
def test_unkeyed_edits_survive_where_blender_has_moved_the_data(scene, read, edited):
    if edited == "grease pencil":
        pencils = getattr(bpy.data, "grease_pencils_v3", bpy.data.grease_pencils)
        if bpy.app.version < (4, 3):
            pencils = bpy.data.grease_pencils
        holder, path = add("Sketch", pencils.new("Sketch")).data.layers.new("Ink"), "opacity"
    else:
        if bpy.app.version < (5, 0):
            scene.use_nodes, kind = True, "CompositorNodeValue"
            tree = scene.node_tree
        else:
            tree, kind = bpy.data.node_groups.new("Grade", "CompositorNodeTree"), "ShaderNodeValue"
            scene.compositing_node_group = tree
        holder, path = tree.nodes.new(kind).outputs[0], "default_value"
    key(holder, path, {1: 0.0, 9: 0.25})
    scene.frame_set(3)
    setattr(holder, path, 0.75)
    read().run(9).close()
    assert getattr(holder, path) == 0.75


def test_deleting_and_renaming_during_play_is_harmless(scene, read):
    gone, renamed = rising(block("Gone")), block("Renamed")
    key(renamed, "location", {1: (5, 0, 0), 241: (5, 0, 10)})
    colliders = read().run(15)
    bpy.data.objects.remove(gone)
    renamed.name, scene.name, bpy.context.view_layer.name = "New", "New", "New"
    colliders.run(15)
    assert (colliders.top(), colliders.top(5)) == (None, 1.5)
    colliders.close()
    assert (scene.frame_float, list(bpy.data.scenes)) == (1, [scene])


def test_a_file_saved_during_play_is_cleaned_by_the_next_play(read, tmp_path):
    rising(block(hide_viewport=True, tp_controller_collision="SOLID"))
    before, path = census(), str(tmp_path / "saved.blend")
    colliders = read().run(3)
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    colliders.run(3).close()
    assert bpy.context.scene.frame_float == 1
    bpy.ops.wm.open_mainfile(filepath=path)
    assert census() != before
    player = add("Player")
    with api.Play(player):
        pass
    bpy.data.objects.remove(player)
    assert census() == before


def test_what_is_too_costly_to_follow_stands_still_and_is_named(read):
    add("Sea", mesh_data(grid_mesh(60, 1.0, hills))).modifiers.new("Wave", "WAVE")
    rising(scatter("Swarm", None, 30, 0.1))
    rising(block("Lift"))
    colliders = read()
    assert [body.name for body in colliders.world.bodies] == ["Lift"]
    sea, swarm = colliders.warnings
    assert '"Sea"' in sea and '"Swarm"' in swarm
    assert colliders.top(20, 20) is not None


def test_baked_rigid_bodies_move_and_unbaked_ones_are_named(scene, read):
    crate = bpy.context.view_layer.objects.active = block("Crate", location=(0, 0, 9))
    bpy.ops.rigidbody.object_add()
    colliders = read()
    assert '"Crate"' in colliders.warnings[0]
    colliders.close()
    scene.rigidbody_world.point_cache.frame_end = 30
    bpy.ops.ptcache.bake_all()
    scene.frame_set(13)
    expected = crate.matrix_world.translation.z + 1
    scene.frame_set(1)
    colliders = read().run(30)
    assert expected < 9.5
    assert (colliders.top(), colliders.warnings) == (pytest.approx(expected, abs=1e-3), [])
    colliders.close()
    assert scene.rigidbody_world.point_cache.is_baked
