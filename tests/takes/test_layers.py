"""What the user layers over a take goes off and comes on with it."""

import bpy
import numpy as np
import pytest

from support import rigs
from support.shots import animation_of, keys_of, polish, push_down, reopen
from support.takes import assert_same, gap, played_back, record, run, takes
from tp_controller import api

ops = bpy.ops.tp_controller


def shown():
    return played_back([bpy.data.objects["Hero"]], 1, 9)


def two_layers(rig):
    polish(rig, "First")
    strip = push_down(rig)
    strip.blend_type = "COMBINE"
    rig.pose.bones["head"].location.x = 0.3
    rig.pose.bones["head"].keyframe_insert("location", frame=3)
    rig.animation_data.action_blend_type, rig.animation_data.action_influence = "ADD", 0.5


def tweaking(rig):
    polish(rig)
    rig.animation_data.use_tweak_mode = True
    assert rig.animation_data.action.name == "Take 1"


def soloed(rig):
    push_down(rig)
    rig.animation_data.nla_tracks[-1].is_solo = True


def weakened(rig):
    rig.animation_data.action_influence = 0.4


def constrained(rig):
    limit = rig.constraints.new("LIMIT_LOCATION")
    limit.use_min_y, limit.min_y = True, -0.1
    polish(rig)


LAYERINGS = [push_down, polish, two_layers, tweaking, soloed, weakened, constrained]


@pytest.mark.parametrize("layer", LAYERINGS)
def test_off_shows_the_earlier_animation_and_on_the_layers(hero, layer, tmp_path):
    earlier = shown()
    record(hero)
    layer(hero)
    layered, state = shown(), animation_of(hero)
    for _ in range(2):
        ops.switch_take()
        assert_same(shown(), earlier)
        reopen(tmp_path / "shot.blend")
        ops.switch_take()
        assert_same(shown(), layered)
        now = animation_of(bpy.data.objects["Hero"])
        assert (now["action"], now["options"]) == (state["action"], state["options"])
        assert sorted(now["tracks"]) == sorted(state["tracks"])
    assert gap(layered, earlier)[0] > 0.05


@pytest.mark.parametrize("layer", LAYERINGS)
def test_playing_leaves_the_layers_and_starts_where_they_show_it(hero, layer):
    record(hero)
    layer(hero)
    layered, state = shown(), animation_of(hero)
    place = hero.matrix_world.translation.copy()
    with api.Play(hero) as play:
        assert play.step().position[:2] == pytest.approx(place[:2], abs=0.01)
    assert animation_of(hero) == state
    assert_same(shown(), layered)


def test_a_layer_keeps_its_blend_mode_while_the_take_under_it_is_muted(hero):
    earlier = shown()
    record(hero)
    polish(hero)
    layered = shown()
    hero.animation_data.nla_tracks["Layer Take 1"].mute = True
    ops.switch_take()
    assert_same(shown(), earlier)
    ops.switch_take()
    hero.animation_data.nla_tracks["Layer Take 1"].mute = False
    assert_same(shown(), layered)


def test_each_take_has_its_own_layers(hero):
    looks = []
    for angle in (0.5, -1.0):
        bpy.context.scene.frame_set(1)
        record(hero)
        polish(hero, angle=angle)
        looks.append(shown())
    for index in (0, 1, 0):
        ops.switch_take(index=index)
        assert_same(shown(), looks[index])


def test_deleting_a_take_keeps_its_layers_silent(hero):
    earlier = shown()
    record(hero)
    layer = polish(hero)
    keys = keys_of(layer)
    ops.delete_take()
    assert_same(shown(), earlier)
    assert keys_of(layer) == keys
    assert animation_of(hero)["tracks"][-1][1:] == (True, False, [(layer.name, "COMBINE")])


def test_a_take_whose_strip_was_deleted_meanwhile_comes_on_by_itself(hero):
    record(hero)
    plain = shown()
    polish(hero)
    ops.switch_take()
    tracks = hero.animation_data.nla_tracks
    tracks.remove(tracks["Layer Take 1"])
    ops.switch_take()
    assert_same(shown(), plain)


def test_a_strip_that_the_user_makes_of_a_take_that_is_off_is_theirs(hero):
    action = record(hero).action
    ops.switch_take()
    hero.animation_data.nla_tracks.new().strips.new("Later", 30, action)
    state = animation_of(hero)
    for _ in range(2):
        ops.switch_take()
    ops.delete_take()
    assert animation_of(hero) == state


def test_trimming_a_layered_take_leaves_the_layers(hero):
    record(hero, run(30))
    layer = polish(hero)
    layered, keys = shown(), keys_of(layer)
    ops.trim_take(first=7, last=9)
    assert_same(shown()[6:], layered[6:])
    assert keys_of(layer) == keys and takes().all[0].first == 7
    ops.switch_take()
    ops.trim_take(first=8)
    assert [tuple(e.frame_range) for e in bpy.data.actions if e.name[:4] == "Take"] == [(8, 9)] * 2


def test_an_earlier_tweak_mode_comes_back(scene):
    rig = rigs.stick()
    rigs.idle(rig)
    data = rig.animation_data
    data.nla_tracks[0].mute, data.use_tweak_mode = False, True
    state = animation_of(rig)
    assert state["options"][1]
    record(rig)
    assert np.ptp(played_back([rig], 1, 9)[:, 0, 1, 3]) > 0.1
    ops.delete_take()
    assert animation_of(rig) == state
