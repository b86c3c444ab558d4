"""Hidden solids of every kind, and background scenes."""

import bpy
import pytest

from support.blockout import add, block, collection, instance, key
from support.fingerprint import differences, fingerprint
from support.meadows import particles

RISE = {1: (0, 0, 0), 25: (0, 0, 1)}


def layer_of(group, scene):
    return scene.view_layers[0].layer_collection.children[group.name]


HIDINGS = {
    "eye": lambda obj, group, scene: obj.hide_set(True, view_layer=scene.view_layers[0]),
    "disabled": lambda obj, group, scene: setattr(obj, "hide_viewport", True),
    "collection's eye": lambda _, group, scene: setattr(layer_of(group, scene), "hide_viewport", 1),
    "collection disabled": lambda _, group, scene: setattr(group, "hide_viewport", True),
    "collection excluded": lambda _, group, scene: setattr(layer_of(group, scene), "exclude", True),
}


def rigid(obj, kind):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.rigidbody.object_add(type="PASSIVE" if kind == "passive" else "ACTIVE")
    obj.rigid_body.kinematic = kind == "animated"
    return obj


@pytest.mark.parametrize("hiding", HIDINGS)
@pytest.mark.parametrize("kind", ["passive", "animated", "unbaked"])
def test_a_hidden_rigid_body_that_is_solid_collides(scene, read, hiding, kind):
    group = collection("Group", scene.collection)
    body = rigid(block("Body", into=group, tp_controller_collision="SOLID"), kind)
    body.modifiers.new("Array", "ARRAY").relative_offset_displace = (0, 0, 1)
    if kind == "animated":
        key(body, "location", RISE)
    HIDINGS[hiding](body, group, scene)
    before = fingerprint()
    colliders = read()
    assert colliders.top() == 2
    assert scene.rigidbody_world.collection.objects[:] == [body]
    assert ['"Body"' in each for each in colliders.warnings] == [True] * (kind == "unbaked")
    if kind != "unbaked":
        assert colliders.run(30).top() == (2.5 if kind == "animated" else 2)
    colliders.close()
    assert differences(before) == {}


@pytest.mark.parametrize("hiding", HIDINGS)
@pytest.mark.parametrize("what", ["body", "child", "child, timeline off"])
def test_a_hidden_solid_goes_with_a_baked_rigid_body(scene, read, hiding, what):
    group = collection("Group", scene.collection)
    body = rigid(block("Body", into=group if what == "body" else None, location=(0, 0, 9)), "baked")
    solid = body if what == "body" else block("Proxy", into=group, parent=body, location=(5, 0, 0))
    cache = scene.rigidbody_world.point_cache
    cache.frame_end = 20
    bpy.ops.ptcache.bake_all()
    tops = {}
    for frame in (19, 7):
        scene.frame_set(frame)
        tops[frame] = pytest.approx(body.matrix_world.translation.z + 1, abs=1e-3)
    solid.tp_controller_collision = "SOLID"
    scene.tp_controller_run_timeline = "off" not in what
    HIDINGS[hiding](solid, group, scene)
    before = fingerprint()
    colliders, x = read(), solid.location.x
    assert colliders.top(x) == tops[7]
    assert (colliders.run(30).top(x), colliders.warnings) == (tops[7 if "off" in what else 19], [])
    colliders.close()
    assert differences(before) == {} and cache.is_baked


def background(scene, depth, tmp_path, build):
    """Builds in a scene `depth` sets behind the present one, or in a linked one for 0."""
    behind = bpy.data.scenes.new("Set")
    build(behind)
    if not depth:
        bpy.data.libraries.write(str(tmp_path / "set.blend"), {behind})
        bpy.ops.wm.read_homefile(use_empty=True)
        with bpy.data.libraries.load(str(tmp_path / "set.blend"), link=True) as (_, wanted):
            wanted.scenes = ["Set"]
        (behind,) = wanted.scenes
    if depth > 1:
        behind, last = bpy.data.scenes.new("Between"), behind
        behind.background_set = last
    bpy.context.scene.background_set = behind


@pytest.mark.parametrize("depth", [1, 2, 0])
@pytest.mark.parametrize("hiding", HIDINGS)
def test_a_background_scene_collides_and_moves_like_any_other(scene, read, tmp_path, depth, hiding):
    def build(behind):
        group = collection("Group", behind.collection)
        key(block("Lift", into=behind.collection), "location", RISE)
        hub = add("Hub", into=behind.collection)
        key(hub, "location", RISE)
        block("Wall", into=behind.collection, location=(5, 0, 0))
        hidden = [
            block("Solid", into=group, parent=hub, location=(10, 0, 0)),
            block("Hidden", into=group, parent=hub, location=(15, 0, 0)),
        ]
        hidden[0].tp_controller_collision = "SOLID"
        door = block("Door", into=behind.collection, location=(20, 0, 0))
        key(door, "hide_viewport", {1: True, 5: False}, "CONSTANT")
        behind.view_layers[0].update()
        for each in hidden:
            HIDINGS[hiding](each, group, behind)

    background(scene, depth, tmp_path, build)
    before, colliders = fingerprint(), read()
    assert [colliders.top(x) for x in range(0, 25, 5)] == [1, 1, 1, None, None]
    assert [colliders.run(6).top(x) for x in range(0, 25, 5)] == [1.1, 1, 1.3, None, 1]
    colliders.close()
    assert differences(before) == {}


def test_a_closed_eye_in_the_scene_does_not_hide_its_background(scene, read, tmp_path):
    layer_of(collection("Notes", scene.collection), scene).hide_viewport = True
    background(scene, 1, tmp_path, lambda behind: block(into=behind.collection))
    assert read().top() == 1


@pytest.mark.parametrize("where", ["disabled collection", "nested instance", "rigid body"])
@pytest.mark.parametrize("moving", [False, True])
def test_a_hidden_solid_deep_in_an_asset_collides(scene, read, where, moving):
    asset, inner = collection("Asset"), collection("Inner")
    proxy = block("Proxy", into=inner, tp_controller_collision="SOLID")
    block("Draft", (2, 2, 5), into=inner, hide_viewport=where != "disabled collection")
    if where == "rigid body":
        scene.collection.objects.link(proxy)
        scene.collection.objects.unlink(rigid(proxy, "animated"))
    if where == "nested instance":
        instance(inner, into=asset)
    else:
        asset.children.link(inner)
    (inner if where == "disabled collection" else proxy).hide_viewport = True
    if moving:
        key(proxy, "location", RISE)
    instance(asset, location=(9, 0, 0))
    colliders = read().run(30)
    assert (colliders.top(), colliders.top(9)) == (None, 1.5 if moving else 1)


@pytest.mark.parametrize("hiding", HIDINGS)
def test_a_hidden_vertex_instancer_that_is_solid_keeps_its_instances(scene, read, hiding):
    group = collection("Group", scene.collection)
    posts = block("Posts", (8, 8, 0), into=group, instance_type="VERTS")
    posts.tp_controller_collision = "SOLID"
    block("Post", into=group, parent=posts)
    bpy.context.view_layer.update()
    HIDINGS[hiding](posts, group, scene)
    assert read().top(4.5, 4.5) == 1


def test_a_proxy_leaves_a_bake_on_disk_alone(scene, read, tmp_path):
    emitter = block(tp_controller_collision="SOLID")
    particles(emitter, block("Spark", location=(90, 0, 0)), 20)
    scene.frame_end = 10
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    cache = emitter.particle_systems[0].point_cache
    cache.name, cache.use_disk_cache = "Sparks", True
    bpy.ops.ptcache.bake_all()
    emitter.hide_viewport = True
    baked = {path: path.read_bytes() for path in tmp_path.glob("*/*")}
    read().run(20).close()
    assert baked and baked == {path: path.read_bytes() for path in tmp_path.glob("*/*")}
    assert cache.is_baked and cache.use_disk_cache
