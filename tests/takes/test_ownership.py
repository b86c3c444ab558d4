"""Trim, Rename and Delete touch only what the take made, and nothing that the user now uses."""

import bpy
import pytest

from support import blockout
from support.shots import keyed, keys_of, object_data, whole_file
from support.takes import played_back, record, run, takes
from tp_controller.blender.sequencer import strips_of
from tp_controller.takes.sounds import sound_files

ops = bpy.ops.tp_controller
with_audio = pytest.mark.skipif(not bpy.app.build_options.audaspace, reason="no audio")


def trim_rename_delete():
    ops.trim_take(first=3, last=6)
    takes().all[0].name = "Hero shot"
    ops.delete_take()


@pytest.mark.parametrize("has_fake_user", [False, True])
@pytest.mark.parametrize("on_lens", [False, True])
def test_the_users_action_on_the_takes_camera_is_left_alone(hero, on_lens, has_fake_user):
    camera = record(hero).camera
    owner, path = (camera.data, "lens") if on_lens else (camera, "empty_display_size")
    camera.animation_data.action = None if on_lens else camera.animation_data.action
    mine = keyed(owner, path, {1: 20.0, 90: 80.0}, "Crane")
    mine.use_fake_user, keys = has_fake_user, keys_of(mine)
    trim_rename_delete()
    assert (mine.name, keys_of(mine), mine.use_fake_user) == ("Crane", keys, has_fake_user)
    assert mine.users, "it would be lost on saving"
    assert not [each for each in bpy.data.actions if each.name.startswith("Hero shot")]


def test_the_users_lens_on_the_takes_camera_is_left_alone(hero):
    record(hero).camera.data = bpy.data.cameras["Main"]
    trim_rename_delete()
    assert bpy.data.cameras.keys() == ["Main"]


def test_a_copy_of_the_takes_action_is_the_users(hero):
    mine = hero.animation_data.action = record(hero).action.copy()
    name, keys = mine.name, keys_of(mine)
    trim_rename_delete()
    assert (mine.name, keys_of(mine)) == (name, keys)
    assert hero.animation_data.action.name == "Mine"


def test_data_that_the_user_has_renamed_still_goes(hero):
    before = whole_file()
    baked = record(hero)
    for number, block in enumerate(
        (baked.action, baked.camera, baked.camera.data, baked.camera.animation_data.action)
    ):
        block.name = f"Other {number}"
    shelf = blockout.collection("Cameras", bpy.context.scene.collection)
    shelf.objects.link(baked.camera)
    bpy.context.scene.collection.objects.unlink(baked.camera)
    ops.delete_take()
    assert whole_file() == before


def in_a_strip(camera):
    edit = bpy.data.scenes.new("Z edit")
    edit.sequence_editor_create()
    strips_of(edit).new_scene("Shot", bpy.context.scene, 1, 1).scene_camera = camera


def in_a_modifier(camera):
    bpy.data.objects["Floor"].modifiers.new("Cards", "UV_PROJECT").projectors[0].object = camera


def in_a_material(camera):
    material = bpy.data.materials.new("Projected")
    if material.node_tree is None:
        material.use_nodes = True
    material.node_tree.nodes.new("ShaderNodeTexCoord").object = camera


def in_the_scenes_own_driver(camera):
    bpy.context.scene.driver_add("gravity", 0).driver.variables.new().targets[0].id = camera


USES = {
    "strip": in_a_strip,
    "modifier": in_a_modifier,
    "material": in_a_material,
    "scene driver": in_the_scenes_own_driver,
    "other scene's camera": lambda e: setattr(bpy.data.scenes.new("Z"), "camera", e),
    "other scene's object": lambda e: bpy.data.scenes.new("Z").collection.objects.link(e),
    "constraint": lambda e: setattr(blockout.add("A").constraints.new("TRACK_TO"), "target", e),
    "focus": lambda e: setattr(bpy.data.cameras["Main"].dof, "focus_object", e),
    "marker": lambda e: setattr(bpy.context.scene.timeline_markers.new("Cut"), "camera", e),
    "parent": lambda e: setattr(blockout.add("Lamp"), "parent", e),
    "fake user": lambda e: setattr(e, "use_fake_user", True),
}


@pytest.mark.parametrize("use", USES)
def test_a_camera_in_use_stays_in_the_scene_with_its_move(hero, use):
    camera = record(hero).camera
    move = played_back([camera], 1, 8)
    USES[use](camera)
    ops.delete_take()
    assert camera.visible_get() and (played_back([camera], 1, 8) == move).all()
    assert "Take 1" not in bpy.data.actions


def test_an_action_in_use_elsewhere_keeps_its_keys_through_trim_and_delete(hero):
    baked, other = record(hero), blockout.add("Shadow")
    other.animation_data_create().nla_tracks.new().strips.new("Path", 1, baked.action)
    keys, shown = keys_of(baked.action), played_back([hero], 3, 4)
    ops.trim_take(first=3, last=6)
    assert tuple(hero.animation_data.action.frame_range) == (3, 6)
    assert (played_back([hero], 3, 4) == shown).all()
    ops.delete_take()
    assert keys_of(other.animation_data.nla_tracks[0].strips[0].action) == keys
    assert [e.name for e in bpy.data.actions if "Take" in e.name] == ["Take 1 Untrimmed"]


def test_markers_of_the_users_stay_however_alike(hero):
    markers = bpy.context.scene.timeline_markers
    jumps = [*run(4), *run(1, pressed=["jump"]), *run(80)]
    record(hero, jumps, markers=True)
    (jump, land), frame = list(markers), markers[0].frame
    assert (jump.name, land.name) == ("jump", "land")
    land.frame = 99
    ops.switch_take()
    markers.new("jump", frame=frame)
    for _ in range(3):
        ops.switch_take()
    ops.delete_take()
    assert [(each.name, each.frame) for each in markers] == [("land", 99), ("jump", frame)]


@with_audio
def test_a_footstep_that_the_user_has_copied_stays(hero):
    scene = bpy.context.scene
    record(hero, run(120), sounds=True)
    step = strips_of(scene)[0]
    mine = strips_of(scene).new_sound(step.name, step.sound.filepath, 20, 500)
    for key, value in step.items():
        mine[key] = value
    name = mine.name
    trim_rename_delete()
    assert [(each.name, each.mute) for each in strips_of(scene)] == [(name, False)]


@with_audio
def test_the_users_sound_of_the_same_file_is_left_alone(hero):
    theirs = [bpy.data.sounds.load(str(path)) for path in sound_files(hero)]
    record(hero, run(120), sounds=True)
    ops.delete_take()
    assert bpy.data.sounds[:] == theirs and not any(each.packed_file for each in theirs)


def test_the_range_shrinks_with_the_takes_unless_the_user_has_set_it(hero):
    scene = bpy.context.scene
    record(hero, run(30))
    record(hero, run(60))
    ends = [scene.frame_end]
    for _ in range(2):
        ops.delete_take()
        ends.append(scene.frame_end)
    assert ends == [25, 13, 8]
    record(hero, run(60))
    scene.frame_end = 20
    ops.delete_take()
    assert scene.frame_end == 20


def test_what_the_user_keys_beside_the_take_in_its_action_is_theirs(hero):
    action = record(hero).action
    hero.pose.bones["head"]["nod"] = 0.0
    for frame in (1, 100):
        hero.keyframe_insert("hide_render", frame=frame)
        hero.pose.bones["head"].keyframe_insert('["nod"]', frame=frame)
    mine = [row for row in keys_of(action) if row[0] == "hide_render" or "nod" in row[0]]
    assert len(mine) == 2
    trim_rename_delete()
    assert keys_of(action) == mine and action.use_fake_user


@pytest.mark.parametrize("is_on", [False, True])
def test_trimming_spares_the_users_strip_of_it_on_the_same_character(hero, is_on):
    action = record(hero).action
    ops.switch_take()
    strip = hero.animation_data.nla_tracks.new().strips.new("Again", 30, action)
    keys = keys_of(action)
    if is_on:
        ops.switch_take()
    ops.trim_take(first=3, last=6)
    assert keys_of(strip.action) == keys
    assert tuple(bpy.data.actions["Take 1"].frame_range) == (3, 6)


@pytest.mark.parametrize("gone", ["action", "camera"])
def test_all_comes_back_after_the_user_has_removed_the_takes_data(hero, gone):
    before = object_data(hero)
    bpy.data.batch_remove([getattr(record(hero), gone)])
    ops.delete_take()
    assert object_data(hero) == before and bpy.context.scene.camera.name == "Main"


@pytest.mark.parametrize("name", ["A", "Z"])
def test_naming_a_take_never_takes_a_name_from_the_users_data(hero, name):
    main = bpy.context.scene.camera
    theirs = {hero.animation_data.action: name, main: f"{name} Camera", main.data: f"{name} Camera"}
    theirs[bpy.data.objects["Left"]] = "Take 1 Camera"
    for block, each in theirs.items():
        block.name = each
    record(hero)
    takes().all[0].name = name
    assert {block: block.name for block in theirs} == theirs
