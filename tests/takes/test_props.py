"""A prop's own animation goes on, in play and in a take."""

import bpy
import numpy as np
import pytest

from support import blockout, rigs
from support.shots import keyed, walker, whole_file
from support.takes import assert_plays_as_seen, record, run, watch
from tp_controller import api


@pytest.fixture
def hero(scene):
    blockout.block("Floor", (80, 80, 1), location=(0, 0, -1))
    rig = walker()
    blockout.block("Body", (0.5, 0.3, 1.8), parent=rig)
    return rig


def on_the_object(rig):
    prop = blockout.block("Prop", (0.2, 0.02, 0.02), location=(0, 0, 1.7), parent=rig)
    blockout.key(prop, "rotation_euler", {1: (0, 0, 0), 101: (0, 0, 50)})
    return prop, lambda: prop.rotation_euler.z / 50


def on_a_bone(rig):
    prop, progress = on_the_object(rig)
    prop.parent_type, prop.parent_bone, prop.location = "BONE", "hand.L", (0, 0, 0)
    return prop, progress


def in_a_strip(rig):
    prop, progress = on_a_bone(rig)
    data = prop.animation_data
    action, data.action = data.action, None
    data.nla_tracks.new().strips.new("Spin", 1, action)
    return prop, progress


def rigged(rig):
    prop = blockout.add("Prop", bpy.data.armatures.new("Bow"), location=(0, 0, 1), parent=rig)
    bpy.context.view_layer.objects.active = prop
    bpy.ops.object.mode_set(mode="EDIT")
    prop.data.edit_bones.new("string").tail = (0, 0, 0.1)
    bpy.ops.object.mode_set(mode="OBJECT")
    blockout.key(prop.pose.bones[0], "location", {1: (0, 0, 0), 101: (0.5, 0, 0)})
    return prop, lambda: 2 * prop.pose.bones[0].location.x


def a_face(rig):
    prop = blockout.block("Prop", (0.1, 0.1, 0.1), location=(0, 0, 1.6), parent=rig)
    prop.shape_key_add()
    speech = prop.shape_key_add(name="Speech")
    blockout.key(speech, "value", {1: 0.0, 101: 1.0})
    return prop, lambda: speech.value


def a_loose_skin(rig):
    prop = blockout.block("Prop", (0.1, 0.1, 0.1), location=(0, 0, 1.2))
    prop.modifiers.new("Skin", "ARMATURE").object = rig
    blockout.key(prop, "color", {1: (0, 0, 0, 1), 101: (1, 0, 0, 1)})
    return prop, lambda: prop.color[0]


@pytest.mark.slow_after_first
@pytest.mark.parametrize("root_bone", [False, True])
@pytest.mark.parametrize(
    "add", [on_the_object, on_a_bone, in_a_strip, rigged, a_face, a_loose_skin]
)
def test_it_keeps_time_with_the_scene(hero, add, root_bone):
    scene = bpy.context.scene
    prop, progress = add(hero)
    scene.frame_set(1)
    before, live = whole_file(), []
    for _ in range(2):
        scene.frame_set(1)
        seen = watch(hero, run(50), [prop], during=lambda *_: live.append(progress()))
        assert not api.bake(seen.take, hero, root_bone=root_bone).warnings
        if not (root_bone and add is a_loose_skin):
            assert_plays_as_seen(seen, [prop])
        scene.frame_set(16)
        if not (root_bone and add is on_the_object):  # There its keys hold the path as well.
            assert progress() == pytest.approx(0.15, abs=1e-4)
        assert live[-1] == pytest.approx(0.19, abs=0.01)
    scene.frame_set(1)
    for _ in range(2):
        bpy.ops.tp_controller.delete_take()
    assert whole_file() == before


def test_a_looping_prop_is_not_taken_for_the_idle(scene):
    rig = rigs.stick()
    prop = blockout.block("Prop", (0.2, 0.02, 0.02), location=(0, 0, 1.7), parent=rig)
    blockout.key(prop, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 2 * np.pi)})
    action = prop.animation_data.action
    assert not api.set_up(rig).clips
    record(rig)
    assert prop.animation_data.action == action


def test_an_animated_ik_target_is_no_prop(hero):
    solver = hero.pose.bones["hand.L"].constraints.new("IK")
    solver.target, solver.chain_count = blockout.add("Target", location=(0.4, 0, 1.2)), 1
    keyed(solver.target, "location", {1: 0.4, 9: 9.0}, "Reach", index=0)
    bpy.context.scene.frame_set(1)
    record(hero)
    bpy.context.scene.frame_set(9)
    assert (solver.target.matrix_world.translation - hero.location).length < 1.5
