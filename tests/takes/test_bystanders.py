"""To the others, a character that plays a take is a capsule where Blender shows it."""

import math

import bpy
import numpy as np
import pytest

from support import blockout, rigs
from support.fingerprint import differences, fingerprint
from support.shots import polish, push_down, reopen, walker
from support.takes import played_back, record
from tp_controller import api

CURVE = [api.Command(move=(0, 1), look=(0.02, 0))] * 120


@pytest.fixture
def actor(scene):
    blockout.block("Floor", (80, 80, 1), location=(0, 0, -1))
    rig = walker("Actor")
    body = blockout.block("Body", (0.5, 0.3, 1.7), parent=rig)
    body.modifiers.new("Skin", "ARMATURE").object = rig
    body.vertex_groups.new(name="root").add(range(8), 1.0, "REPLACE")
    return rig


def as_recorded(rig):
    pass


def polished(rig):
    polish(rig)


def with_deltas(rig):
    rig.delta_location.x = 2.0


def delayed(rig):
    push_down(rig).frame_start_ui = 15


def moved_by_a_layer(rig):
    push_down(rig)
    rig.animation_data.action_blend_type, rig.location.x = "ADD", 4.0
    rig.keyframe_insert("location", index=0)


def on_a_moving_parent(rig):
    rig.parent = blockout.add("Raft")
    blockout.key(rig.parent, "location", {1: (0, 0, 0), 50: (5, 0, 0)})


def on_a_turned_parent(rig):
    rig.parent = blockout.add("Mark", location=(2, 1, 0), rotation_euler=(0, 0, 1))


def stretched(rig):
    bpy.context.scene.render.frame_map_new = 170


EVALUATED = (with_deltas, delayed, moved_by_a_layer, on_a_moving_parent)
"""Where the keys alone do not tell, which takes a temporary scene."""


@pytest.mark.slow_after_first
@pytest.mark.parametrize("root_bone", [False, True])
@pytest.mark.parametrize(
    "edit",
    [
        as_recorded,
        polished,
        with_deltas,
        delayed,
        moved_by_a_layer,
        on_a_moving_parent,
        on_a_turned_parent,
        stretched,
    ],
)
def test_the_capsule_is_under_the_body_on_every_frame(actor, edit, root_bone):
    scene = bpy.context.scene
    record(actor, CURVE, root_bone=root_bone)
    edit(actor)
    roots = played_back([actor], 1, 45)[:, 1, :3, 3]
    scene.frame_set(1)
    player = blockout.add("Player", location=(20, 0, 0))
    api.set_up(player)
    before = fingerprint()
    with api.Play(player) as play:
        (capsule,) = play._session.game.player.neighbours
        assert (play._session._bystanders._temp_scene is not None) == (edit in EVALUATED)
        places = []
        for tick in range(111):
            if tick % 5 == 0:
                places.append(capsule.position)
            play.step()
    assert np.ptp(roots, axis=0).max() > 1.0
    assert np.abs(np.array(places) - roots[::2]).max() < 0.02
    assert not differences(before)


def nearest(point, side=4.0):
    """How near a walk from the side gets to the point, once the take has ended."""
    bpy.context.scene.frame_set(100)
    player = blockout.add("Player", location=(point[0], point[1] + side, 0))
    with api.Play(player) as play:
        way = [each.position for each in rigs.hold(play, rigs.RUN, 70)]
    bpy.data.objects.remove(player)
    return min(math.dist(each[:2], point[:2]) for each in way)


@pytest.mark.parametrize("root_bone", [False, True])
def test_it_blocks_where_it_is_and_not_where_it_started(actor, root_bone, tmp_path):
    record(actor, [api.Command(move=(1, 0))] * 120, root_bone=root_bone)
    reopen(tmp_path / "shot.blend")
    actor = bpy.data.objects["Actor"]
    end = played_back([actor], 100, 1)[0, 1, :3, 3]
    assert nearest((0, 0)) < 0.05
    assert nearest(end) == pytest.approx(api.settings(actor).radius + 0.3, abs=0.01)
    actor.tp_controller_collision = "IGNORE"
    assert nearest(end) < 0.05


def test_a_hidden_one_does_not_block(actor):
    record(actor, [api.Command()] * 5)
    for each in (actor, *actor.children):
        each.hide_set(True)
    assert nearest((0, 0)) < 0.05


def test_it_pushes_a_character_that_stands_in_its_way(actor):
    record(actor, [rigs.WALK] * 240)
    player = blockout.add("Player", location=(0.1, -2, 0))
    with api.Play(player) as play:
        (capsule,) = play._session.game.player.neighbours
        gaps = [math.dist(play.step().position, capsule.position) for _ in range(240)]
    assert min(gaps) == pytest.approx(capsule.radius + 0.3, abs=0.03)


@pytest.mark.parametrize("edit", [as_recorded, delayed])
@pytest.mark.parametrize("gone", ["objects", "actions"])
def test_deleting_it_or_its_action_during_play(actor, edit, gone):
    action = record(actor, CURVE).action
    edit(actor)
    with api.Play(blockout.add("Player", location=(9, 0, 0))) as play:
        getattr(bpy.data, gone).remove(actor if gone == "objects" else action)
        assert rigs.hold(play, rigs.RUN, 60)[-1].grounded


@pytest.mark.parametrize("where", ["background", "instance"])
def test_one_in_a_background_scene_or_an_instance_blocks_too(actor, where):
    scene = bpy.context.scene
    record(actor, [api.Command(move=(1, 0))] * 120, root_bone=True)
    end = played_back([actor], 100, 1)[0, 1, :3, 3]
    if where == "background":
        scene.background_set = bpy.data.scenes.new("Z set")
        home, start = scene.background_set.collection, np.zeros(3)
    else:
        home, start = blockout.collection("Extra"), np.array([10.0, 3.0, 0.0])
        blockout.instance(home, location=start)
    for each in (actor, *actor.children):
        home.objects.link(each)
        scene.collection.objects.unlink(each)
    assert nearest(start) < 0.05
    assert nearest(start + end) == pytest.approx(api.settings(actor).radius + 0.3, abs=0.01)
