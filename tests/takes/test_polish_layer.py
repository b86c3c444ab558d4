"""A polish layer adds to its take, and goes along to the takes that are made from that one."""

import bpy
import pytest
from mathutils import Quaternion

from support.punching import AHEAD, punch, resumed
from support.shots import keys_of, push_down, whole_file
from support.takes import assert_same, gap, played_back, record, takes
from tp_controller import api
from tp_controller.blender import nla

ops = bpy.ops.tp_controller


def raise_hand(rig, frame, height):
    bpy.context.scene.frame_set(frame)
    hand = rig.pose.bones["hand.L"]
    hand.location.z += height
    hand.keyframe_insert("location")


def polished(hero, **options):
    bpy.context.view_layer.objects.active = hero
    record(hero, [AHEAD] * 60, **options)
    plain = played_back([hero], 1, 25)
    ops.add_polish_layer()
    assert_same(played_back([hero], 1, 25), plain)
    for frame, height in ((1, 0.0), (12, 0.3)):
        raise_hand(hero, frame, height)
    ops.add_polish_layer()
    hero.pose.bones["hips"].rotation_quaternion @= Quaternion((1, 0, 0), 0.4)
    hero.pose.bones["hips"].keyframe_insert("rotation_quaternion", frame=12)
    shown = played_back([hero], 1, 25)
    assert gap(shown, plain)[0] > 0.2
    return shown


@pytest.mark.parametrize("strips", [False, True])
def test_it_follows_the_take_through_trim_punch_in_and_replay(hero, strips):
    shown = polished(hero, strips=strips)
    layer = hero.animation_data.action
    keys = keys_of(layer)
    ops.trim_take(first=4, last=24)
    assert_same(played_back([hero], 4, 20), shown[3:23])
    punch(hero, 15, 1, [AHEAD] * 25)
    assert_same(played_back([hero], 4, 20), shown[3:23])
    assert hero.animation_data.action.name.startswith("Take 2 Polish")
    assert not [each for each in api.check_clips(hero) if "Polish" in str(each.action)]
    raise_hand(hero, 20, 0.5)
    assert keys_of(layer) == keys
    ops.switch_take(index=0)
    ops.switch_take(index=0)
    ops.replay_take()
    assert_same(played_back([hero], 4, 20), shown[3:23])


def test_layers_that_were_made_by_hand_come_along_as_they_are_and_when_baked_later(hero):
    polished(hero)
    strip = push_down(hero)
    strip.blend_type, strip.scale, strip.repeat, strip.blend_in = "ADD", 1.5, 4.0, 3.0
    lower = hero.animation_data.nla_tracks[-2].strips[0]
    lower.use_animated_influence = True
    for frame, lower.influence in ((1, 0.2), (14, 0.9)):
        lower.keyframe_insert("influence", frame=frame)
    limit = hero.constraints.new("LIMIT_LOCATION")
    limit.use_min_y, limit.min_y = True, -0.4
    shown = played_back([hero], 1, 20)
    punch(hero, 20, 31)
    assert_same(played_back([hero], 31, 20), shown)


def test_it_switches_the_take_on_and_says_if_its_character_has_gone(hero):
    record(hero)
    ops.switch_take()
    ops.add_polish_layer()
    assert takes().all[0].performers[0].is_on
    assert hero.animation_data.action_blend_type == "COMBINE"
    bpy.data.objects.remove(hero)
    with pytest.raises(RuntimeError, match="nothing to polish"):
        ops.add_polish_layer()


@pytest.mark.parametrize("strips", [False, True])
def test_a_punch_in_that_fails_at_its_last_step_leaves_nothing(hero, monkeypatch, strips):
    polished(hero)
    take, before = resumed(hero, 15).take, whole_file()
    monkeypatch.setattr(nla.StripCopy, "add_to", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        api.bake(take, hero, strips=strips)
    after = whole_file()
    for each in (before, after):  # The order of muted tracks says nothing.
        each["object", "Hero"]["animation"]["tracks"].sort()
    assert after == before


def test_layers_made_by_hand_are_no_clips_but_a_clip_in_a_layer_stays_one(hero):
    bpy.context.view_layer.objects.active = hero
    record(hero, [AHEAD] * 30)

    def offered():
        api.set_up(hero)
        rows = [each.action.name for each in hero.tp_controller.clips if each.action]
        return sorted(rows), sorted(str(each.action) for each in api.check_clips(hero))

    before, data = offered(), hero.animation_data
    for name in ("Jump", "Wave"):
        push_down(hero).blend_type = data.action_blend_type
        data.action_blend_type = "COMBINE"
        for frame, height in ((1, 0.0), (12, 0.3)):
            raise_hand(hero, frame, height)
        data.action.name = f"{name} Fix"
    clip = next(each.action for each in hero.tp_controller.clips if each.action)
    data.nla_tracks.new().strips.new("Clip", 1, clip).blend_type = "COMBINE"
    assert offered() == before
    ops.switch_take()
    assert offered() == before
