"""What a take set aside comes back exactly, whatever has happened to the character meanwhile."""

import bpy
import pytest

from support import blockout
from support.shots import (
    delete_all_takes,
    duplicate,
    inside,
    keyed,
    move_track,
    object_data,
    polish,
    reopen,
    whole_file,
)
from support.takes import assert_same, copy_of, played_back, record, run, takes
from tp_controller import api

ops = bpy.ops.tp_controller


def swap_names(one, other):
    first, second, one.name = one.name, other.name, "spare"
    other.name, one.name = first, second


def shuffle(rig):
    """Everything gets its lookalike's name and place."""
    tracks = rig.animation_data.nla_tracks
    swap_names(*rig.constraints)
    swap_names(*(each.target for each in rig.constraints))
    swap_names(tracks[0], tracks[1])
    swap_names(tracks[0].strips[0].action, tracks[1].strips[0].action)
    rig.constraints.move(0, 1)
    move_track(rig, 0, above=1)
    rig.data.bones["hand.L"].name = "paw"


@pytest.mark.parametrize("reopens", [False, True])
def test_after_renaming_and_reordering(hero, tmp_path, reopens):
    start = tmp_path / "start.blend"
    reopen(start)
    shuffle(bpy.data.objects["Hero"])
    wanted = whole_file()
    bpy.ops.wm.open_mainfile(filepath=str(start))
    record(bpy.data.objects["Hero"])
    if reopens:
        reopen(tmp_path / "shot.blend")
    hero = bpy.data.objects["Hero"]
    hero.animation_data.nla_tracks[-1].name = "Old stuff"
    shuffle(hero)
    ops.delete_take()
    assert whole_file() == wanted


def test_after_renaming_and_reordering_during_play(hero):
    with api.Play(hero) as play:
        play.step()
        shuffle(hero)
    assert [(each.target.location.x, each.enabled) for each in hero.constraints] == [
        (-30, False),
        (30, True),
    ]
    tracks = hero.animation_data.nla_tracks
    assert [(each.strips[0].name, each.mute) for each in tracks] == [
        ("Hero Walk", False),
        ("Hero Idle", True),
    ]


def test_an_unkeyed_edit_of_a_keyed_property_comes_back_on_its_frame(hero):
    hero.location.x = 0.7
    before = whole_file()
    record(hero)
    ops.delete_take()
    assert whole_file() == before and hero.location.x == pytest.approx(0.7)


def test_a_driver_that_switches_a_constraint_on_waits_too(hero):
    pin = hero.constraints.new("COPY_LOCATION")
    pin.target = blockout.add("Pin")
    pin.driver_add("enabled").driver.expression = "1"
    record(hero)
    assert played_back([hero], 9, 1)[0, 0, 1, 3] < -0.2
    pin.name = "Renamed"
    ops.delete_take()
    assert pin.enabled and not any(each.mute for each in hero.animation_data.drivers)


def test_a_new_constraint_is_not_taken_for_one_that_was_deleted(hero):
    record(hero)
    hero.constraints.remove(hero.constraints["Left"])
    new = hero.constraints.new("LIMIT_DISTANCE")
    new.target, new.distance, new.enabled = bpy.data.objects["Main"], 100, False
    ops.switch_take()
    assert not new.enabled


def second_scene(hero):
    other = bpy.data.scenes.new("Z other")
    for each in (hero, bpy.data.objects["Floor"]):
        other.collection.objects.link(each)
    return other


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_takes_of_one_character_in_two_scenes(hero, order):
    scenes = [bpy.context.scene, second_scene(hero)]
    before = whole_file()
    record(hero)
    with inside(scenes[1]):
        assert '"Take 1" in the scene "Scene" no longer plays' in record(hero).warnings[0]
    assert not takes().all[0].performers[0].is_on and scenes[0].camera.name == "Main"
    ops.switch_take()
    assert hero.animation_data.action.name == "Take 1" and scenes[1].camera is None
    for index in order:
        with inside(scenes[index]):
            ops.delete_take()
    assert whole_file() == before


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("kind", ["LINK_COPY", "FULL_COPY", "EMPTY"])
def test_a_scene_copied_with_its_take_on(hero, tmp_path, kind, order):
    start = tmp_path / "start.blend"
    reopen(start)
    bpy.ops.scene.new(type=kind)
    wanted = whole_file()
    bpy.ops.wm.open_mainfile(filepath=str(start))
    record(bpy.data.objects["Hero"], [*run(1, pressed=["jump"]), *run(19)], markers=True)
    bpy.ops.scene.new(type=kind)
    for index in order:
        with inside(bpy.data.scenes[index]):
            ops.delete_take()
    found = whole_file()
    if kind == "FULL_COPY":  # Blender copies an active action, and not one in a strip.
        for each in (found, wanted):
            each.pop(("action", "Mine.001"), None)
            each["object", "Hero.001"]["animation"].pop("action")
    if kind == "EMPTY":
        for each in (found, wanted):
            each["scene", "Scene.001"].pop("markers")
    assert found == wanted


def with_a_face(rig):
    """A shape key that the idle moves."""
    face = blockout.block("Face", (0.1, 0.1, 0.1), location=(0, 0, 1.6), parent=rig)
    face.modifiers.new("Skin", "ARMATURE").object = rig
    face.shape_key_add()
    smile, keys = face.shape_key_add(name="Smile"), face.data.shape_keys
    keys.name = "Face"
    for frame, smile.value in ((1, 0.0), (49, 1.0)):
        smile.keyframe_insert("value", frame=frame)
    keys.animation_data.action.name = "Face|Hero Idle"
    return keys


@pytest.mark.parametrize("order", [(0, 0), (1, 0)])
def test_linked_duplicates_with_a_take_each(hero, order):
    keys = with_a_face(hero)
    twin = copy_of(hero, "Twin", 5)
    hero.data.pose_position = "REST"
    before = whole_file()
    record(hero)
    first = played_back([hero], 1, 9)
    bpy.context.scene.frame_set(1)
    assert "shared with a character" in record(twin).warnings[-1]
    assert_same(played_back([hero], 1, 9), first)
    bpy.context.scene.frame_set(1)
    for takes().selected in order:
        assert hero.data.pose_position == "POSE"
        assert keys.animation_data.action.name.startswith("Take")
        ops.delete_take()
    assert whole_file() == before


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_made_with_the_take_on(hero, linked):
    earlier = object_data(hero)
    record(hero)
    twin = duplicate(hero, linked)
    walk = played_back([twin], 1, 9)
    ops.switch_take(index=0)
    assert [each.name for each in takes().all] == ["Take 1"] + ["Take 1.001"] * (not linked)
    assert (twin.animation_data.action.name == "Mine") == linked
    ops.switch_take(index=0)
    record(hero)
    assert_same(played_back([twin], 1, 9), walk)
    bpy.context.scene.frame_set(1)
    delete_all_takes()
    assert object_data(twin) == object_data(hero) == earlier
    assert not [each for each in bpy.data.actions if "Take" in each.name]


def test_a_linked_duplicate_can_be_switched_once_the_original_is_gone(hero):
    record(hero)
    twin = duplicate(hero, linked=True)
    ops.list_takes()
    bpy.data.objects.remove(hero)
    for name in ("Mine", "Take 1"):
        ops.switch_take()
        assert twin.animation_data.action.name == name


def brought_in(path, link):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(path), link=link) as (_, wanted):
        wanted.objects = ["Hero"]
    rig = wanted.objects[0]
    bpy.context.scene.collection.objects.link(rig)
    if link:
        rig = rig.override_create(remap_local_usages=True)
        rig.override_library.is_system_override = False
    bpy.context.view_layer.update()
    return rig


def local_hero():
    return bpy.data.objects["Hero", None]


@pytest.mark.parametrize("layered", [False, True])
@pytest.mark.parametrize("link", [False, True])
def test_a_character_brought_into_another_file(hero, tmp_path, link, layered):
    earlier, settings = played_back([hero], 1, 9), api.settings(hero)
    bpy.context.scene.frame_set(1)
    record(hero)
    if layered:
        polish(hero)
    walk = played_back([hero], 1, 9)
    hero = brought_in(tmp_path / "library.blend", link)
    api.set_up(hero)
    assert api.settings(hero) == settings
    assert_same(played_back([hero], 1, 9), walk)
    for wanted, is_enabled in ((earlier, True), (walk, False)):
        ops.switch_take()
        reopen(tmp_path / "shot.blend")
        assert_same(played_back([local_hero()], 1, 9), wanted)
        assert [each.enabled for each in local_hero().constraints] == [is_enabled, False]
    with pytest.raises(RuntimeError, match="has no input"):
        ops.replay_take()
    ops.trim_take(first=3, last=6)
    assert_same(played_back([local_hero()], 3, 4), walk[2:6])
    ops.delete_take()
    reopen(tmp_path / "shot.blend")
    assert_same(played_back([local_hero()], 1, 9), earlier)
    assert not ops.delete_take.poll()


def test_a_take_on_an_override_comes_off_after_a_reopen(hero, tmp_path):
    earlier = played_back([hero], 1, 9)
    record(brought_in(tmp_path / "library.blend", link=True))
    walk = played_back([local_hero()], 1, 9)
    reopen(tmp_path / "shot.blend")
    assert_same(played_back([local_hero()], 1, 9), walk)
    ops.delete_take()
    reopen(tmp_path / "shot.blend")
    assert_same(played_back([local_hero()], 1, 9), earlier)
    assert [each.enabled for each in local_hero().constraints] == [True, False]


def test_a_holders_own_action_comes_back(hero):
    hero.parent = holder = blockout.add("Holder")
    keyed(holder, "location", {1: 0.0, 9: 3.0}, "Drift", index=2)
    bpy.context.scene.frame_set(1)
    before = whole_file()
    with api.Play(holder) as play:
        for command in run(20):
            play.step(command)
        play.show()
        assert holder.matrix_world.translation.z == pytest.approx(0.0, abs=0.02)
    api.bake(play.take, holder)
    ops.delete_take()
    assert whole_file() == before
