"""A take that is baked as NLA strips shows what the flat one does, and can be edited by strip."""

import bpy
import numpy as np
import pytest

from support.shots import reopen, whole_file
from support.takes import assert_same, everything, family, gap, played_back, record, run, takes
from tp_controller import api
from tp_controller.blender import compat

ops = bpy.ops.tp_controller


def live_strips(rig):
    return [e for track in rig.animation_data.nla_tracks if not track.mute for e in track.strips]


def assert_strips_show_the_flat_take(rig, within=0.01, **options):
    with api.Play(rig) as play:
        for command in everything():
            play.step(command)
    count = api.bake(play.take, rig).frame_end + 6
    flat = played_back(family(rig), -2, count)
    api.bake(play.take, rig, strips=True, **options)
    skipped = options.get("root_bone", False)  # The objects then stay behind.
    bones = slice(skipped, 1 + len(rig.pose.bones) if skipped else None)
    shown = played_back(family(rig), -2, count)
    assert gap(shown[:, bones], flat[:, bones])[0] < within * api.settings(rig).size
    assert len(live_strips(rig)) > 8 and rig.animation_data.action is None


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"root_bone": True, "tolerance": 0.005}], ids=str)
def test_it_is_within_a_centimetre_of_the_flat_bake(rig, options):
    assert_strips_show_the_flat_take(rig, **options)


def test_with_upper_body_attacks_and_time_stretching(rig):
    api.configure(rig, upper_body_attacks=True)
    bpy.context.scene.render.frame_map_old = 75
    assert_strips_show_the_flat_take(rig)
    assert any("Upper Body" in each.action.name for each in live_strips(rig))


def test_the_clips_carry_the_motion_and_another_action_changes_it(rig):
    api.configure(rig, foot_ik=False)
    record(rig, run(120), strips=True)
    before, strips = played_back([rig], 1, 60), live_strips(rig)
    corrections = next(each for each in strips if each.blend_type == "COMBINE")
    corrections.mute = True
    assert gap(played_back([rig], 1, 60), before)[0] < 0.03
    corrections.mute = False
    running = max((e for e in strips if e.action.name == "Run"), key=lambda e: e.frame_end)
    assert running.action == rig.tp_controller.clips["run"].action
    compat.assign(running, rig.tp_controller.clips["walk"].action)
    after = played_back([rig], 1, 60)
    assert gap(after[40:], before[40:])[0] > 0.2
    assert_same(after[:, 0], before[:, 0])


def test_it_is_switched_renamed_trimmed_and_deleted_as_one(hero, tmp_path):
    earlier = played_back([hero], 1, 30)
    bpy.context.scene.frame_set(1)
    before = whole_file()
    record(hero, run(70), strips=True)
    shown = played_back([hero], 1, 30)
    takes().all[0].name = "Shot"
    assert all(e.name.startswith("Shot ") for e in hero.animation_data.nla_tracks if not e.mute)
    ops.switch_take()
    assert_same(played_back([hero], 1, 30), earlier)
    ops.trim_take(first=12, last=20)
    reopen(tmp_path / "shot.blend")
    hero = bpy.data.objects["Hero"]
    ops.switch_take()
    assert_same(played_back([hero], 1, 30), shown[np.clip(np.arange(30), 11, 19)])
    assert not [each for each in bpy.data.actions if "Untrimmed" in each.name]
    bpy.context.scene.frame_set(1)
    ops.delete_take()
    after = whole_file()
    assert after.keys() == before.keys()
    assert after["object", "Hero"]["animation"] == before["object", "Hero"]["animation"]


def test_a_character_without_bones_gets_keys_and_a_warning(scene):
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    baked = record(cube, strips=True)
    assert cube.animation_data.action == baked.action
    assert "has keys and no strips" in baked.warnings[0]
