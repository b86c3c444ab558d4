"""Storing directions, baking them, and what adds directed characters."""

import math

import bpy
import numpy as np
import pytest

from support import directing, moves
from support.directing import mark
from support.fingerprint import differences, fingerprint
from support.shots import reopen
from support.takes import takes
from tp_controller import api
from tp_controller.blender.directions import add_row, directions_on, rows_of
from tp_controller.blender.duplicates import linked_copy
from tp_controller.play import directions_bake
from tp_controller.play.play import HostedPlay
from tp_controller.play.session import PlayOptions

ops = bpy.ops.tp_controller


@pytest.fixture
def hero(scene):
    moves.floor()
    scene.frame_end = 20
    rig = moves.capsule("Hero")
    bpy.context.view_layer.objects.active = rig
    return rig


def place_at(frame, rig):
    bpy.context.scene.frame_set(frame)
    return rig.matrix_world.translation[:]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ({"wait": 1}, "Give a list"),
        ([{"wait": 1}, "wait"], "Direction 2 is 'wait'"),
        ([{"goto": (0, 0, 0)}], "has 'goto'. Give each direction one of: go_to"),
        ([{"wait": 1, "play": "Idle"}], "has 'wait' and 'play'"),
        ([{"wait": 1, "gait": "run"}], "takes nothing else"),
        ([{"go_to": (0, 0)}], "three finite numbers"),
        ([{"go_to": (0, math.nan, 0)}], "three finite numbers"),
        ([{"go_to": "Nowhere"}], "an object that is in this file"),
        ([{"go_to": "Hero"}], "itself"),
        ([{"go_to": (0, 0, 0), "gait": "jog"}], "walk, run, sprint"),
        ([{"go_to": (0, 0, 0), "arrive": 2.5}], "whole frame"),
        ([{"go_to": (0, 0, 0), "stop": "no"}], "true or false"),
        ([{"go_to": (0, 0, 0), "stop": False, "arrive": 9}], "has to stop"),
        ([{"follow": "Floor"}], "no curve"),
        ([{"wait": -1}], "from 0 to 1800"),
        ([{"play": "Nothing"}], "an action that is in this file"),
    ],
)
def test_a_wrong_direction_is_named_and_the_old_ones_stay(hero, steps, message):
    api.direct(hero, [{"wait": 7}])
    with pytest.raises(api.Error, match=message):
        api.direct(hero, steps)
    assert [row.seconds for row in rows_of(hero)] == [7]


def test_directions_outlast_saving_and_renaming_and_a_deleted_mark_is_skipped(hero, tmp_path):
    api.direct(hero, [{"go_to": mark((9, 0, 0), name="Gone")}, {"go_to": mark((0, -2, 0))}])
    bpy.data.objects["Mark"].name = "Spot"
    bpy.context.collection.objects.unlink(bpy.data.objects["Gone"])
    reopen(tmp_path / "shot.blend")
    with api.Play(rig := bpy.data.objects["Hero"]) as play:
        assert math.dist(directing.until_arrival(play)[-1].position, (0, -2, 0)) < 0.05
    assert "skips direction 1: its object is missing" in play.warnings[0]
    api.direct(rig, [])
    with api.Play(rig) as play:
        assert moves.go(play, 30)[-1].position[:2] == (0, 0)


def test_directions_of_a_newer_version_are_left_alone(hero):
    api.direct(hero, [{"go_to": (0, -2, 0)}])
    directions_on(hero).format_version += 1
    with pytest.raises(api.Error, match="newer version"):
        api.direct(hero, [])
    with api.Play(hero) as play:
        assert moves.go(play, 30)[-1].position[:2] == (0, 0)
    assert "newer version" in play.warnings[0] and len(directions_on(hero).steps) == 1


def test_baking_again_replaces_the_take_and_starts_from_the_same_places(hero, scene):
    spot, other = mark((0, -3, 0)), moves.capsule("Other", (4, 0, 0))
    moves.capsule("Foe", (2, 2, 0), opponent="chase")
    api.direct(hero, [{"go_to": spot, "arrive": 70}])
    api.direct(other, [{"go_to": (4, 2, 0)}])
    scene.frame_set(15)
    assert ops.bake_directions() == {"FINISHED"} and scene.frame_current == 15
    assert scene.camera is None
    assert place_at(70, hero) == pytest.approx((0, -3, 0), abs=0.05)
    spot.location.x, takes().all[0].name = 1, "Blocking"
    counts = len(bpy.data.actions), len(bpy.data.objects)
    ops.bake_directions()
    (take,) = takes().all
    assert take.name == "Blocking" and [e.rig for e in take.performers] == [hero, other]
    assert (len(bpy.data.actions), len(bpy.data.objects)) == counts
    for _ in range(2):
        assert place_at(1, hero) == pytest.approx((0, 0, 0), abs=0.02)
        assert place_at(70, hero) == pytest.approx((1, -3, 0), abs=0.05)
        assert place_at(70, other) == pytest.approx((4, 2, 0), abs=0.05)
        ops.replay_take()
        assert len(takes().all[-1].performers) == 2


def test_baking_again_keeps_the_polish(hero, scene):
    spot = mark((0, -3, 0))
    api.direct(hero, [{"go_to": spot, "arrive": 70}])
    ops.bake_directions()
    ops.add_polish_layer()
    scene.frame_set(70)
    hero.location.z += 0.5
    hero.keyframe_insert("location", index=2)
    for spot.location.x in (1, 2):
        ops.bake_directions()
        assert place_at(70, hero) == pytest.approx((spot.location.x, -3, 0.5), abs=0.05)
    ops.switch_take()
    assert place_at(70, hero) == pytest.approx((0, 0, 0), abs=0.02)


def test_a_failed_bake_keeps_the_last_one(hero):
    api.direct(hero, [{"go_to": (0, -1, 0)}])
    ops.bake_directions()
    before = fingerprint()

    def fail(_):
        raise api.Error("Stop here")

    api.subscribe("arrive", fail)
    try:
        with pytest.raises(RuntimeError, match="Stop here"):
            ops.bake_directions()
    finally:
        api.unsubscribe("arrive", fail)
    assert list(differences(before)) == [] and len(takes().all) == 1


@pytest.mark.parametrize(("end", "wait"), [(60, 0), (20, 3)])
def test_a_bake_past_the_limit_is_refused_and_leaves_nothing(hero, scene, monkeypatch, end, wait):
    monkeypatch.setattr(directions_bake, "MAX_CHARACTER_FRAMES", 100)
    for rig in (hero, moves.capsule("Extra", (3, 0, 0))):
        api.direct(rig, [{"wait": wait}])
        api.set_up(rig)
    scene.frame_end = end
    before = fingerprint()
    with pytest.raises(RuntimeError, match="2 directed characters can be baked for at most 50"):
        ops.bake_directions()
    assert not differences(before)


def test_directions_on_a_library_override_outlast_reopening(hero, tmp_path):
    api.direct(hero, [{"go_to": (0, -2, 0)}])
    bpy.data.libraries.write(library := str(tmp_path / "cast.blend"), {hero})
    bpy.data.objects.remove(hero)
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Hero"]
    bpy.context.collection.objects.link(linked.objects[0])
    rig = linked.objects[0].override_create(remap_local_usages=True)
    with pytest.raises(api.Error, match="can only add to them"):
        api.direct(rig, [{"wait": 1}])
    add_row(rig, kind="GO_TO", target=mark((3, -2, 0)))
    reopen(tmp_path / "shot.blend")
    ops.bake_directions()
    (rig,) = [each for each in bpy.context.scene.objects if rows_of(each)]
    assert len(rows_of(rig)) == 2
    assert math.dist(place_at(bpy.context.scene.frame_end, rig)[:2], (3, -2)) < 0.05


def test_a_click_sends_the_player_and_replays_the_same(hero):
    moves.block((-1, 1), (-3, -2), (0, 3))
    with HostedPlay(hero, 0, PlayOptions()) as play:
        moves.go(play, 5)
        assert not play.send_along((0, 0, 5), (0, 0, 1))
        assert play.send_along((0, -5, 9), (0, 0, -1))
        assert math.dist(directing.until_arrival(play)[-1].position, (0, -5, 0)) < 0.05
    last = api.bake(play.take, hero).frame_end
    first = [place_at(frame, hero) for frame in range(1, last + 1)]
    ops.replay_take()
    assert len(takes().all) == 2
    assert [place_at(frame, hero) for frame in range(1, last + 1)] == first


def test_the_list_is_edited_by_its_buttons(hero, scene):
    scene.cursor.location = (2, 0, 0)
    ops.add_marks()
    ops.add_direction(kind="WAIT")
    ops.move_direction(by=-1)
    assert [row.kind for row in rows_of(hero)] == ["WAIT", "GO_TO"]
    ops.remove_direction()
    assert [row.target.location[:] for row in rows_of(hero)] == [(2, 0, 0)]


def test_a_crowd_stands_on_free_ground_and_each_goes_to_its_own_spot(scene):
    moves.floor()
    moves.block((-1, 1), (-9, -3), (0, 3))
    rig, goals = moves.mannequin(*moves.GAITS), bpy.data.collections.new("Goals")
    goals.objects.link(mark((6, -6, 0)))
    mark((0, -6, 0), name="Square", size=3)
    bpy.context.view_layer.objects.active = rig
    ops.add_crowd(count=5, area="Square", goals="Goals")
    crowd = [each for each in bpy.data.collections["Crowd"].objects if each.pose]
    assert len({api.settings(each).walk_speed for each in crowd}) == 5
    assert len({rows_of(each)[0].seconds for each in crowd}) == 5
    for each in crowd:
        assert 1.25 < abs(each.location.x) <= 3 and abs(each.location.y + 6) <= 3
        assert each.children[0].modifiers[0].object == each and each.data == rig.data
    with api.Play(rig) as play:
        ends = [each.position for each in moves.go(play, 900)[-1].opponents.values()]
    spots = [rows_of(each)[1].point[:] for each in sorted(crowd, key=lambda e: e.name)]
    assert np.array(ends) == pytest.approx(np.array(spots), abs=0.05)


def test_a_crowd_with_no_ground_adds_nothing(hero, scene):
    api.set_up(hero)
    scene.cursor.location.x, before = 500, len(bpy.data.objects)
    with pytest.raises(RuntimeError, match="no free ground round the 3D cursor"):
        ops.add_crowd(count=3)
    assert len(bpy.data.objects) == before


@pytest.mark.slow
def test_the_playgrounds_extras_reach_their_marks(scene):
    rig, events = api.add_playground(), []
    ops.add_extras()
    api.subscribe("arrive", events.append)
    try:
        with api.Play(rig) as play:
            moves.until(play, lambda _: len(events) == 2, most=1200)
    finally:
        api.unsubscribe("arrive", events.append)
    assert {each.character for each in events} == {"Lookout", "Runner"} and play.warnings == []


def test_a_copys_constraints_drivers_and_props_refer_to_the_copy(scene):
    rig, prop = moves.mannequin("Idle"), mark((0, 0, 0), name="Prop")
    prop.parent, prop.parent_type, prop.parent_bone = rig, "BONE", "head"
    rig.pose.bones["head"].constraints.new("DAMPED_TRACK").target = rig.children[0]
    prop.driver_add("location", 0).driver.variables.new().targets[0].id = rig
    copy = linked_copy(rig, scene.collection)
    (held,) = (each for each in copy.children if each.type == "EMPTY")
    assert (held.parent_type, held.parent_bone) == ("BONE", "head")
    assert held.animation_data.drivers[0].driver.variables[0].targets[0].id == copy
    assert copy.pose.bones["head"].constraints[0].target.parent == copy
    assert not copy.select_get()


def test_it_goes_to_where_a_keyed_mark_comes_to_rest(hero):
    spot = mark((0, -3, 0))
    spot.keyframe_insert("location", frame=1)
    spot.location.x = 4
    spot.keyframe_insert("location", frame=30)
    bpy.context.scene.frame_set(1)
    api.direct(hero, [{"go_to": spot}])
    ops.bake_directions()
    assert place_at(bpy.context.scene.frame_end, hero) == pytest.approx((4, -3, 0), abs=0.05)
