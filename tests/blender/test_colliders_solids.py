"""What collides."""

import math

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Vector

from support.blockout import add, block, collection, instance, key, mesh_data, scatter
from support.shapes import grid_mesh, hills
from tp_controller.blender.colliders import limits
from tp_controller.errors import Error
from tp_controller.physics.collision import Mask


def modified():
    obj = block()
    obj.modifiers.new("Array", "ARRAY").count = 2
    obj.modifiers.new("Subdivision", "SUBSURF")


def curve():
    bpy.ops.curve.primitive_bezier_circle_add(radius=1.5)
    bpy.context.object.data.bevel_depth = 0.5


def text():
    bpy.ops.object.text_add(location=(-3, -1, 0))
    bpy.context.object.data.size = 4
    bpy.context.object.data.extrude = 0.1


def nested_instances():
    inner, outer = collection("Inner"), collection("Outer")
    block(into=inner, location=(1, 0, 0))
    inner.instance_offset = (0.5, 0, 0)
    instance(inner, into=outer, rotation_euler=(0.2, 0, 0.5))
    instance(outer, scale=(1, -2, 0.5))
    instance(outer, location=(-2, 0, 1))


def vertex_instances():
    parent = block(size=(4, 4, 1), instance_type="VERTS", show_instancer_for_viewport=False)
    block("Child", parent=parent)


def sheared():
    parent = add("Parent", scale=(3, -1, 0.5))
    block(parent=parent, rotation_euler=(0.4, 0.3, 0.7))


def warped_quad():
    mesh = bpy.data.meshes.new("Warped")
    mesh.from_pydata([(-3, -1, 0), (0, -3, 2), (3, 1, 0), (0, 3, 2)], [], [(0, 1, 2, 3)])
    add("Warped", mesh)


def shape_key():
    obj = block()
    obj.shape_key_add()
    raised = obj.shape_key_add()
    raised.data[1].co.z, raised.value = 3, 0.5


KINDS = {
    "modifiers": modified,
    "curve": curve,
    "text": text,
    "metaball": lambda: bpy.ops.object.metaball_add(radius=3),
    "surface": lambda: bpy.ops.surface.primitive_nurbs_surface_sphere_add(radius=2),
    "nested instances": nested_instances,
    "vertex instances": vertex_instances,
    "node instances": lambda: scatter("Scatter", None, 4, 1.5),
    "node instances of a hidden object": lambda: scatter("S", block(hide_viewport=True), 2, 3),
    "mirrored and sheared": sheared,
    "warped quad": warped_quad,
    "shape key": shape_key,
}


@pytest.mark.parametrize("kind", KINDS)
def test_it_collides_where_blenders_own_rays_hit(scene, read, kind):
    KINDS[kind]()
    world = read().world
    if bpy.context.object and bpy.context.object.type != "MESH":
        bpy.ops.object.convert(target="MESH")  # the rays of Blender 4.2 miss curves
    depsgraph = bpy.context.evaluated_depsgraph_get()
    hits = 0
    for x, y in np.random.default_rng(0).uniform(-3, 3, (150, 2)).tolist():
        hit, point, _, _, obj, _ = scene.ray_cast(depsgraph, (x, y, 9), Vector((0, 0, -1)))
        if hit and not obj.show_instancer_for_viewport:
            continue  # Blender's rays hit an instancer that is not drawn
        expected = pytest.approx(point.z, abs=1e-3) if hit else None
        assert world.ground_below((x, y, 9)) == expected
        hits += hit
    assert hits >= 5


def test_linked_objects_and_collections(scene, read, tmp_path):
    asset = collection("Asset")
    block(into=asset, size=(2, 2, 3))
    path = str(tmp_path / "library.blend")
    bpy.data.libraries.write(path, {asset})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Asset"]
    bpy.context.collection.children.link(wanted.collections[0])
    instance(wanted.collections[0], location=(5, 0, 1))
    block(location=(10, 0, 0))  # of the same name as the linked one
    colliders = read()
    assert [colliders.top(x) for x in (0, 5, 10)] == [3, 4, 1]


@pytest.mark.parametrize("modifier", [None, "SOLIDIFY"])
def test_a_mesh_being_edited_collides_as_it_is_now(read, modifier):
    obj = bpy.context.view_layer.objects.active = block()
    if modifier:
        obj.modifiers.new("Modifier", modifier)
    bpy.ops.object.mode_set(mode="EDIT")
    for vertex in bmesh.from_edit_mesh(obj.data).verts:
        vertex.co.z *= 2
    bmesh.update_edit_mesh(obj.data)
    asset = collection("Asset")
    asset.objects.link(obj)
    instance(asset, location=(5, 0, 1))
    colliders = read()
    assert (colliders.top(), colliders.top(5), obj.mode) == (2, 3, "EDIT")


def layer_of(group):
    return bpy.context.view_layer.layer_collection.children[group.name]


HIDINGS = {
    "eye": lambda obj, group: obj.hide_set(True),
    "disabled": lambda obj, group: setattr(obj, "hide_viewport", True),
    "wire": lambda obj, group: setattr(obj, "display_type", "WIRE"),
    "bounds": lambda obj, group: setattr(obj, "display_type", "BOUNDS"),
    "collection's eye": lambda obj, group: setattr(layer_of(group), "hide_viewport", True),
    "collection disabled": lambda obj, group: setattr(group, "hide_viewport", True),
    "collection excluded": lambda obj, group: setattr(layer_of(group), "exclude", True),
}


@pytest.mark.parametrize("hiding", HIDINGS)
@pytest.mark.parametrize("solid", [None, "object", "collection"])
def test_hidden_things_collide_only_if_set_to_solid_and_then_move_too(scene, read, hiding, solid):
    group = collection("Group", scene.collection)
    wall, lift = block("Wall", into=group, location=(5, 0, 1)), block("Lift", into=group)
    wall.modifiers.new("Array", "ARRAY").relative_offset_displace = (0, 0, 1)
    key(lift, "location", {1: (0, 0, 0), 25: (0, 0, 1)})
    bpy.context.view_layer.update()
    for obj in (wall, lift):
        HIDINGS[hiding](obj, group)
        if solid:
            (obj if solid == "object" else group).tp_controller_collision = "SOLID"
    was_visible = wall.visible_get()
    colliders = read().run(30)
    assert (colliders.top(5), colliders.top()) == ((3, 1.5) if solid else (None, None))
    colliders.close()
    assert wall.visible_get() == was_visible
    assert (len(bpy.data.scenes), len(bpy.data.objects), len(bpy.data.collections)) == (1, 2, 1)


def test_the_nearest_override_wins(scene, read):
    outer = collection("Outer", scene.collection)
    inner, other = collection("Inner", outer), collection("Other", outer)
    outer.tp_controller_collision, other.tp_controller_collision = "IGNORE", "SOLID"
    block(into=inner)
    block(into=inner, location=(5, 0, 0), tp_controller_collision="SOLID")
    block(into=other, location=(10, 0, 0))
    block(into=other, location=(15, 0, 0), tp_controller_collision="IGNORE")
    colliders = read()
    assert [colliders.top(x) for x in (0, 5, 10, 15)] == [None, 1, 1, None]


@pytest.mark.parametrize("moving", [False, True])
def test_camera_passes_stops_only_the_character(read, moving):
    rail, wall = block(tp_controller_collision="NO_CAMERA"), block(location=(5, 0, 0))
    if moving:
        key(rail, "location", {1: (0, 0, 0), 9: (0, 0, 1)})
    colliders = read()
    assert colliders.top() == 1
    assert colliders.world.clearance((0, 0, 1.5), 1.0, Mask.CAMERA) == 1.0
    assert colliders.world.clearance((wall.location.x, 0, 1.5), 1.0, Mask.CAMERA) == pytest.approx(
        0.5
    )


def test_overrides_reach_instances_from_the_source_and_from_the_instancer(read):
    tree = collection("Tree")
    block("Leaves", (4, 4, 5), into=tree, tp_controller_collision="IGNORE")
    block("Cutter", (4, 4, 4), into=tree, display_type="WIRE")
    block("Proxy", (1, 1, 3), into=tree, hide_viewport=True, tp_controller_collision="SOLID")
    block("Roots", (4, 4, 1), into=tree)
    instance(tree, location=(10, 0, 0))
    instance(tree, location=(20, 0, 0), tp_controller_collision="IGNORE")
    instance(tree, location=(30, 0, 0), hide_viewport=True)
    scatter("Grass", block(tp_controller_collision="IGNORE"), 2, 1)
    colliders = read()
    assert [colliders.top(x) for x in (0, 10, 11.5, 20, 30)] == [None, 3, 1, None, None]


def test_the_character_is_left_out_with_all_it_wears_or_carries(read):
    rig = bpy.context.view_layer.objects.active = add("Rig", bpy.data.armatures.new("Rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Hand").tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones[0].custom_shape = block("Shape")
    body = block("Body", tp_controller_collision="SOLID")
    body.modifiers.new("Skin", "ARMATURE").object = rig
    block("Cloak").modifiers.new("Bind", "SURFACE_DEFORM").target = body
    sword = block("Sword")
    sword.constraints.new("CHILD_OF").target = rig
    block("Gem", parent=sword)
    block("Pack").constraints.new("ARMATURE").targets.new().target = rig
    hat = collection("Hat")
    block("Brim", into=hat)
    instance(hat, parent=rig, parent_type="BONE", parent_bone="Hand")
    scatter("Fur", None, 3, 0.5).parent = body
    turret = block("Turret", location=(0, 9, 0)).constraints.new("LOCKED_TRACK")
    turret.target, turret.lock_axis = rig, "LOCK_Z"
    colliders = read(rig)
    assert (colliders.top(), colliders.top(0, 9)) == (None, 1)


def test_bad_meshes_are_named_and_spoil_nothing_else(read):
    ground = add("Ground", mesh_data(grid_mesh(8, 1.0, lambda x, y: 0 * x + 1), quads=True))
    ground.data.vertices[0].co.x = math.nan
    block('Flat "zero" {0}', scale=(0, 0, 0))
    add("Empty Mesh", bpy.data.meshes.new("Empty"))
    edges = bpy.data.meshes.new("Edges")
    edges.from_pydata([(0, 0, 2), (1, 0, 2), (2, 0, 2)], [(0, 1)], [(0, 1, 2)])
    add("Degenerate", edges)
    colliders = read()
    assert {colliders.top(x, y) for x in range(-2, 3) for y in range(-2, 3)} == {1}
    nan, zero = colliders.warnings
    assert '"Ground"' in nan and "NaN" in nan
    assert 'Flat "zero" {0}' in zero and "zero scale" in zero


def test_an_empty_scene_is_no_error(read):
    colliders = read().run(3)
    assert (colliders.top(), colliders.warnings) == (None, [])


def test_too_many_triangles_are_refused_before_any_is_copied(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TRIANGLES", 1000)
    scan = add("Scan", mesh_data(grid_mesh(20, 1.0, hills), quads=True))
    add("Statue", mesh_data(grid_mesh(15, 1.0, hills)), hide_viewport=True)
    bpy.data.objects["Statue"].tp_controller_collision = "SOLID"
    add("Twin", scan.data)
    shares = []
    with pytest.raises(
        Error, match=r'1,250 triangles.*"Scan" \(800\), "Twin" .*"Statue" \(450\).*Ignore'
    ):
        read(progress=shares.append)
    assert (shares, len(bpy.data.scenes), len(bpy.data.objects)) == ([], 1, 3)
    bpy.data.objects["Statue"].tp_controller_collision = "IGNORE"
    read(progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == 1


def test_too_many_instances_are_refused_by_their_instancers_name(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_INSTANCES", 1000)
    scatter("Meadow", None, 40, 1.0)
    with pytest.raises(Error, match=r'over 1,000 objects and instances.*"Meadow"'):
        read()
