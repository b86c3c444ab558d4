"""Grass and particles: ignoring them, their limits, and the advice when there are too many."""

import re

import bpy
import pytest

from support.blockout import add, block, collection, instance, key, scatter
from support.fingerprint import differences, fingerprint
from support.meadows import BLADE, Tree, ground, meadow, particles
from tp_controller.blender.colliders import limits, pruning
from tp_controller.errors import Error

SOURCES = ["object", "instance", "relative", "collection", "picked", "input", "nested", "primitive"]
WINDS = ["keyed", "driven", "driven input", "wind object", "swayed last", "second modifier"]
WIRINGS = [
    *((source, then) for source in SOURCES for then in ("", "swayed", "swayed and realized")),
    *(("object", then) for then in WINDS),
]


def ignore(floor, blade):
    (blade or floor).tp_controller_collision = "IGNORE" if blade else "NO_INSTANCES"


def state():
    """The fingerprint, with the node trees and everything's number of users."""
    kinds = ("objects", "collections", "meshes", "actions", "node_groups", "particles")
    users = [{(each.name, each.users) for each in getattr(bpy.data, kind)} for kind in kinds]
    trees = [(len(each.nodes), len(each.links)) for each in bpy.data.node_groups]
    return fingerprint(), users, trees


@pytest.mark.parametrize(("source", "then"), WIRINGS)
def test_ignored_grass_leaves_a_solid_ground_that_is_not_followed(read, source, then):
    floor, blade = meadow(source, then)
    solid = read()
    assert solid.top() == 0.5 and bool(solid.world.bodies) == bool(then)
    solid.close()
    ignore(floor, blade)
    before = state()
    colliders = read().run(3)
    assert (colliders.top(), colliders.world.bodies, colliders.warnings) == (0, [], [])
    colliders.close()
    assert state() == before


@pytest.mark.parametrize("where", ["instanced", "linked", "background", "scattered", "on a lift"])
def test_grass_is_ignored_wherever_its_ground_is_used(scene, read, where, tmp_path):
    floor, blade = meadow("input", "swayed and realized")
    ignore(floor, blade)
    asset = collection("Level")
    if where == "on a lift":
        key(floor, "location", {1: (0, 0, -1), 13: (0, 0, 0)})
    else:
        asset.objects.link(floor)
        scene.collection.objects.unlink(floor)
    if where == "linked":
        bpy.data.libraries.write(str(tmp_path / "level.blend"), {asset})
        bpy.ops.wm.read_homefile(use_empty=True)
        with bpy.data.libraries.load(str(tmp_path / "level.blend"), link=True) as (_, wanted):
            wanted.collections = ["Level"]
        (asset,) = wanted.collections
    if where in ("instanced", "linked"):
        instance(asset)
    elif where == "background":
        scene.background_set = bpy.data.scenes.new("Set")
        scene.background_set.collection.children.link(asset)
    elif where == "scattered":
        scatter("Fields", floor, 2, 1)
    colliders = read().run(31)
    assert (colliders.top(), len(colliders.world.bodies)) == (0, where == "on a lift")


@pytest.mark.parametrize("realized", [False, True])
def test_rocks_stay_where_they_were_picked_among_ignored_grass(read, realized):
    _, group = meadow("picked", "realized" * realized)
    for name, height in (("Blade.001", 2), ("Blade 2", 3), ("A rock", 4)):
        block(name, (0.2, 0.2, height), into=group)
    block("Fern", (0.2, 0.2, 0.4), into=collection("Blade 1", group))

    def tops():
        return [read().top(x / 2, 0) for x in range(-4, 4)]

    expected = [each if each > 1 else 0 for each in tops()]
    for name in ("Blade", "Fern"):
        bpy.data.objects[name].tp_controller_collision = "IGNORE"
    assert tops() == expected and {0, 2, 3, 4} == set(expected)


def test_an_ignored_object_still_shapes_what_is_solid(read):
    cutter = block("Cutter", (0.5, 0.5, 9), tp_controller_collision="IGNORE")
    tree = Tree("Holes")
    shape = tree.node("ObjectInfo", {0: cutter})
    cutters = tree.node("InstanceOnPoints", {0: tree.node("Points"), "Instance": shape})
    lowered = tree.node("Transform", {0: cutters, "Translation": (0, 0, -1)})
    holed = tree.node(
        "MeshBoolean", {0: tree.geometry, 1: tree.node("RealizeInstances", {0: lowered})}
    )
    block().modifiers.new("Holes", "NODES").node_group = tree.ending_in(holed)
    colliders = read()
    assert (colliders.top(), colliders.top(0.7)) == (None, 1)


def test_a_ground_that_deforms_is_followed_without_its_grass(read):
    floor, blade = meadow("object", "swayed and realized")
    ignore(floor, blade)
    key(floor.modifiers.new("Swell", "DISPLACE"), "strength", {1: 0, 25: 4})
    assert abs(read().run(30).top()) == 1


def test_a_few_swaying_things_are_followed_on_a_detailed_ground(read):
    floor, _ = meadow("instance", "swayed", cells=60)
    tree = floor.modifiers[0].node_group
    first = tree.nodes.new("ShaderNodeMath")
    first.operation, first.inputs[1].default_value = "LESS_THAN", 5
    tree.links.new(tree.nodes.new("GeometryNodeInputIndex").outputs[0], first.inputs[0])
    tree.links.new(first.outputs[0], tree.nodes["Instance on Points"].inputs["Selection"])
    colliders = read().run(3)
    assert (len(colliders.world.bodies), colliders.warnings) == (6, [])


def test_a_failure_while_pruning_leaves_the_file_as_it_was(read, monkeypatch):
    ignore(*meadow("nested", "swayed"))
    before = state()
    monkeypatch.setattr(pruning.PrunedTree, "apply", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        read()
    assert state() == before


@pytest.mark.parametrize("kind", ["EMITTER", "HAIR"])
@pytest.mark.parametrize("by", ["source", "emitter", "undrawn emitter"])
def test_ignored_particles_leave_nothing_to_follow(read, kind, by):
    floor, blade = ground(60), block("Blade", BLADE, location=(90, 0, 0))
    particles(floor, blade, 2000, kind)
    floor.show_instancer_for_viewport = by != "undrawn emitter"
    ignore(floor, None if by == "emitter" else blade)
    before = state()
    colliders = read().run(30)
    tops = {colliders.top(x, y) for x in range(-5, 5) for y in range(-5, 5)}
    assert tops == {None if by == "undrawn emitter" else 0}
    assert (colliders.world.bodies, colliders.warnings) == ([], [])
    colliders.close()
    assert state() == before


def test_hair_that_nothing_moves_is_solid_and_not_followed(read):
    particles(ground(), block("Blade", BLADE, location=(90, 0, 0)), 400, "HAIR")
    colliders = read()
    assert colliders.top() > 0 and (colliders.world.bodies, colliders.warnings) == ([], [])


def test_ignored_leaves_that_sway_do_not_make_a_forest_move(read):
    asset = collection("Tree")
    block("Trunk", into=asset)
    block("Leaves", into=asset, tp_controller_collision="IGNORE").modifiers.new("Wind", "WAVE")
    swinging = scatter("Twigs", None, 2, 1)
    asset.objects.link(swinging)
    key(swinging, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    swinging.tp_controller_collision = "IGNORE"
    instance(asset)
    colliders = read()
    assert (colliders.top(), colliders.world.bodies) == (1, [])


@pytest.mark.parametrize("own_scene", [False, True])
@pytest.mark.parametrize("count", [200, 2000])
def test_particles_born_during_play_count_against_the_limit(scene, read, count, own_scene):
    lift = block("Lift")
    key(lift, "location", {1: (0, 0, 0), 241: (0, 0, 10)})
    particles(lift, block("Spark", (0.01,) * 3, location=(90, 0, 0)), count).normal_factor = 30
    if own_scene:
        bpy.context.view_layer.objects.active = block("Crate", location=(50, 0, 0))
        bpy.ops.rigidbody.object_add()
    scene.frame_set(1)
    before = fingerprint()
    colliders, most = read(), 0
    deck = next(body for body in colliders.world.bodies if body.name == "Lift")
    for _ in range(60):
        most = max(most, len(colliders.run(1).world.bodies))
    warnings = [each for each in colliders.warnings if "300" in each]
    assert 50 < most <= 300 and deck in colliders.world.bodies and deck.pose.origin[2] > 0.99
    if count > 300:
        assert len(colliders.world.bodies) == 1 + own_scene
        assert '"Spark"' in warnings[0] and '"Lift"' not in warnings[0]
    assert len(warnings) == (count > 300)
    colliders.close()
    assert differences(before) == {}


@pytest.mark.parametrize("frame", [1, 30])
def test_too_much_rain_in_an_instanced_level_does_not_stop_its_lift(scene, read, frame):
    level = collection("Level")
    key(block("Lift", into=level), "location", {frame: (0, 0, 0), frame + 24: (0, 0, 1)})
    cloud = block("Cloud", location=(50, 0, 9))
    level.objects.link(cloud)
    particles(cloud, block("Drop", (1e-3,) * 3, location=(90, 0, 0)), 2000)
    for each in range(1, frame + 1):
        scene.frame_set(each)
    scene.collection.objects.unlink(cloud)
    instance(level)
    colliders = read().run(45)
    assert (colliders.top(), colliders.top(50)) == (1.75, 10)
    assert '"Drop"' in colliders.warnings[0] and len(colliders.world.bodies) <= 2


def growing(realized):
    """A row of tiles along X that gains ten a frame."""
    tree = Tree("Bridge")
    frame = tree.node("InputSceneTime").node.outputs["Frame"]
    count = tree.node("ShaderNodeMath", {0: frame, 1: 10}, operation="MULTIPLY")
    line = tree.node("MeshLine", {"Count": count, "Offset": (1, 0, 0)})
    shape = tree.node("ObjectInfo", {0: block("Tile", hide_viewport=True), "As Instance": True})
    tiles = tree.node("InstanceOnPoints", {0: line, "Instance": shape})
    result = tree.node("RealizeInstances", {0: tiles}) if realized else tiles
    bridge = add("Bridge", bpy.data.meshes.new("Bridge"))
    bridge.modifiers.new("Bridge", "NODES").node_group = tree.ending_in(result)


@pytest.mark.parametrize("realized", [False, True])
def test_what_grows_past_a_limit_stays_solid_as_far_as_it_got(read, realized):
    growing(realized)
    colliders = read().run(140)
    assert (colliders.top(250), colliders.top(450)) == (1, None)
    (warning,) = colliders.warnings
    assert ("5,000" if realized else "300") in warning and '"Tile"' in warning


@pytest.mark.parametrize("deleted", ["the solid", "the temporary scene"])
def test_a_limit_can_be_passed_after_a_deletion_during_play(scene, read, deleted):
    growing(realized=False)
    bridge = bpy.data.objects["Bridge"]
    if deleted == "the solid":  # Its proxy goes on growing.
        bridge.hide_viewport, bridge.tp_controller_collision = True, "SOLID"
    else:  # With a rigid body about, colliders are evaluated in the user's scene.
        bpy.context.view_layer.objects.active = block("Crate", location=(0, 50, 0))
        bpy.ops.rigidbody.object_add()
    colliders = read().run(5)
    bpy.data.batch_remove([bridge if deleted == "the solid" else bpy.data.scenes[-1]])
    assert "300" in colliders.run(140).warnings[-1]
    assert (colliders.top(250), colliders.top(450)) == (1, None)


def follow(advice):
    """Does what a message says. Returns the names in it."""
    names = set(re.findall(r'"(.+?)"', advice))
    grounds = re.findall(r'what "(.+?)" scatters', advice)
    assert ("Ignore Instances" in advice) == bool(grounds)
    for name in names:
        rule = "NO_INSTANCES" if name in grounds else "IGNORE"
        bpy.data.objects[name, None].tp_controller_collision = rule
    return names


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("then", ["", "realized", "swayed"])
@pytest.mark.parametrize("instanced", [False, True])
def test_the_advice_names_the_grass_and_works(scene, read, monkeypatch, source, then, instanced):
    floor, blade = meadow(source, then, cells=24)
    if instanced:
        instance(collection("Level")).instance_collection.objects.link(floor)
        scene.collection.objects.unlink(floor)
    before = state()
    if then == "swayed":
        colliders = read()
        advice = " ".join(colliders.warnings)
        colliders.close()
    else:
        monkeypatch.setattr(limits, "MAX_INSTANCES", 500)
        monkeypatch.setattr(limits, "MAX_TRIANGLES", 5000)
        with pytest.raises(Error) as refusal:
            read()
        advice = str(refusal.value)
    assert state() == before
    assert follow(advice) == {"Blade" if blade else "Ground"}
    colliders = read()
    assert (colliders.top(), colliders.warnings) == (0, [])


def test_a_heavy_ground_is_named_and_not_the_little_that_is_realized_on_it(read, monkeypatch):
    floor, _ = meadow("object", "realized", cells=2)
    floor.modifiers.new("Detail", "SUBSURF").levels = 1
    floor.modifiers.move(1, 0)
    floor.modifiers[1].node_group.nodes["Instance on Points"].inputs[1].default_value = False
    monkeypatch.setattr(limits, "MAX_TRIANGLES", 20)
    with pytest.raises(Error, match=r'are "Ground" \(32\)\. Set their Collision to Ignore'):
        read()


def test_a_refusal_names_what_comes_after_the_limit_was_reached(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_INSTANCES", 1000)
    for name in ("Clover", "Daisy"):
        particles(ground(), block(name, location=(90, 0, 0)), 1500, "HAIR")
    with pytest.raises(Error) as refusal:
        read()
    assert follow(str(refusal.value)) == {"Clover", "Daisy"}
    assert read().top() == 0


def test_grass_from_a_library_is_named_by_its_ground(read, monkeypatch, tmp_path):
    path = str(tmp_path / "plants.blend")
    bpy.data.libraries.write(path, {block("Fern")})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.objects = ["Fern"]
    particles(ground(), wanted.objects[0], 200, "HAIR")
    monkeypatch.setattr(limits, "MAX_INSTANCES", 100)
    with pytest.raises(Error) as refusal:
        read()
    assert follow(str(refusal.value)) == {"Ground"}
    assert read().top() == 0
