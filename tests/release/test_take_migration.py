"""Takes of version 1 keep what they set aside, and know their data.

Release 0.1.0 wrote `messy.blend`: `support.shots.messy_shot` in Rest Position, with two takes
recorded under Recenter, the second on. A live constraint and a live track were then renamed.
`two_scenes.blend` is that shot with a take on in each of two scenes.
"""

from pathlib import Path

import bpy
import pytest

from support.shots import delete_all_takes, inside, keys_of, messy_shot, object_data, polish
from support.takes import assert_same, played_back, takes
from tp_controller import api

ops = bpy.ops.tp_controller


def opened(name="messy"):
    path = Path(__file__).with_name("fixtures") / f"0.1.0/{name}.blend"
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.data.objects["Hero"]


@pytest.mark.parametrize(
    "first", [lambda rig: None, api.set_up, lambda rig: ops.switch_take(index=0)]
)
def test_deleting_them_gives_the_character_back(scene, first):
    hero = messy_shot()
    hero.data.pose_position = "REST"
    hero.constraints["Left"].name, hero.animation_data.nla_tracks[1].name = "Leash", "Base"
    wanted = object_data(hero)
    hero = opened()
    first(hero)
    delete_all_takes()
    found = object_data(hero)
    for each in (found, wanted):  # Blender 4.2 had no slots to name.
        each["animation"]["action"] = each["animation"]["action"][0]
    assert found == wanted
    assert bpy.data.actions.keys() == ["Hero Idle", "Hero Walk", "Mine"]
    assert bpy.data.cameras.keys() == ["Main"] and bpy.context.scene.camera.name == "Main"
    assert not bpy.context.scene.timeline_markers


def test_the_users_action_on_an_old_takes_camera_is_left_alone(scene):
    opened()
    camera = takes().all[1].camera
    mine = camera.animation_data.action = camera.animation_data.action.copy()
    name, keys = mine.name, keys_of(mine)
    takes().all[1].name = "Shot"
    ops.trim_take(first=5, last=9)
    ops.delete_take()
    assert (mine.name, keys_of(mine)) == (name, keys)
    assert not [each for each in bpy.data.actions if "Shot" in each.name]


def test_layers_over_an_old_take_come_back_with_it(scene):
    hero = opened()
    polish(hero)
    shown = played_back([hero], 1, 20)
    for index in (0, 1):
        ops.switch_take(index=index)
    assert_same(played_back([hero], 1, 20), shown)


def test_old_input_replays_along_its_path_with_other_camera_settings(scene):
    hero = opened()
    path = played_back([hero], 1, 37)[:, 0]
    api.configure(hero, recenter=False)
    ops.replay_take()
    assert_same(played_back([hero], 1, 37)[:, 0], path)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_takes_that_were_on_over_each_other_in_two_scenes(scene, order):
    wanted = object_data(messy_shot())
    hero = opened("two_scenes")
    for index in order:
        with inside(bpy.data.scenes[index]):
            ops.delete_take()
    found = object_data(hero)
    assert found["animation"]["action"][0] == "Mine"
    assert found["animation"]["tracks"] == wanted["animation"]["tracks"]
    assert (found["constraints"], found["values"]) == (wanted["constraints"], wanted["values"])


def test_an_old_take_whose_camera_was_renamed_is_deleted_whole(scene):
    opened()
    takes().all[1].camera.name = "Hero cam"
    takes().all[1].name = "Shot"
    delete_all_takes()
    assert (bpy.data.cameras.keys(), len(bpy.data.actions)) == (["Main"], 3)
