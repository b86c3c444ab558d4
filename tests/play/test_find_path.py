"""`api.find_path` and Show Reach, which read the open scene."""

import math

import bpy
import pytest

from support.fingerprint import differences, fingerprint
from support.manual import run_examples
from support.moves import FORWARD, block, capsule, floor, go, mannequin
from tp_controller import api
from tp_controller.play.session import Session
from tp_controller.ui.state import ui_state

pytestmark = pytest.mark.usefixtures("scene")


def test_a_path_goes_round_a_wall_and_leaves_the_file_alone():
    floor()
    block((-9, 2), (-3, -2), (0, 3))
    rig = mannequin("Idle", "Walk")
    api.set_up(rig)
    before = fingerprint()
    path = api.find_path(rig, (0, -5, 0))
    assert math.dist(path[0], (0, 0, 0)) < 0.1
    assert path[-1] == pytest.approx((0, -5, 0), abs=0.01)
    assert max(x for x, _, _ in path) > 2.2
    bpy.context.scene.frame_set(1)  # It listens for changes until there is one.
    assert not differences(before)


def test_it_reads_the_scene_and_the_settings_as_they_are_now():
    floor((-6, 2))
    block((-101, -0.4), (-3, -2), (0, 3))
    other, rig = block((0.4, 101), (-3, -2), (0, 3)), capsule()
    assert api.find_path(rig, (0, -5, 0))
    api.configure(rig, radius=0.45)
    assert api.find_path(rig, (0, -5, 0)) is None
    other.location.x += 1
    assert api.find_path(rig, (0, -5, 0))


def _shut_by_a_new_block(door):
    block((-1, 1), (-3, -2), (0, 3))


def _shut_by_vertices(door):
    for vertex in door.data.vertices:
        vertex.co.x -= 5 / door.scale.x
    door.data.update()


def _shut_by_a_zone(door):
    bpy.data.objects["Mat"].tp_controller_zone = "KILL"


def _shut_by_a_collection(door):
    bpy.context.scene.collection.children["Props"].tp_controller_collision = "AUTO"


def _shut_by_showing(door):
    bpy.data.objects["Hidden"].hide_viewport = False


def _shut_by_time(door):
    bpy.context.scene.frame_set(50)


def _shut_unheard(door):
    kept = bpy.app.handlers.depsgraph_update_post[:]
    bpy.app.handlers.depsgraph_update_post.clear()
    door.location.x -= 5
    return kept


@pytest.mark.slow_after_first
@pytest.mark.parametrize("shut", [e for name, e in dict(globals()).items() if "_shut_" in name])
def test_the_scene_is_read_once_until_it_changes(shut, monkeypatch):
    floor((-6, 2))
    for xs in ((-101, -0.6), (0.6, 101)):
        block(xs, (-3, -2), (0, 3))
    door, rig = block((4, 6), (-2, -1.9), (0, 3)), capsule()
    block((-1, 1), (-3, -2), (-0.1, 0.05), "Mat")
    block((-1, 1), (-3, -2), (0, 3), "Hidden").hide_viewport = True
    props, prop = bpy.data.collections.new("Props"), block((-1, 1), (-3, -2), (0, 3))
    bpy.context.scene.collection.children.link(props)
    props.objects.link(prop)
    props.tp_controller_collision = "IGNORE"
    if shut is _shut_by_time:
        door.keyframe_insert("location", frame=1)
        door.location.x -= 5
        door.keyframe_insert("location", frame=50)
        bpy.context.scene.frame_set(1)
    assert api.find_path(rig, (0, -5, 0))
    with monkeypatch.context() as patch:
        patch.setattr(Session, "__init__", None)
        assert api.find_path(rig, (2, -5, 0))
    handlers = shut(door) or []
    try:
        assert api.find_path(rig, (0, -5, 0)) is None
    finally:
        bpy.app.handlers.depsgraph_update_post.extend(handlers)


def test_a_mark_that_is_in_no_scene_is_where_its_location_says():
    floor()
    mark = bpy.data.objects.new("Mark", None)
    mark.location = (3, 2, 0)
    assert api.find_path(capsule(), mark)[-1] == pytest.approx((3, 2, 0), abs=0.01)


def test_objects_serve_as_start_and_goal_and_a_solid_goal_is_walked_up_to():
    floor()
    rig, pillar = capsule(), block((5, 7), (-1, 1), (0, 4))
    bpy.ops.object.empty_add(location=(-4, 1, 1))
    mark = bpy.context.object
    assert api.find_path(rig, mark)[-1] == pytest.approx((-4, 1, 0), abs=0.01)
    path = api.find_path(rig, pillar, start=mark)
    assert path[0] == pytest.approx((-4, 1, 0), abs=0.01)
    assert 1.29 < math.dist(path[-1], (6, 0, 0)) < 1.7
    assert api.find_path(rig, (6, 0, 2)) is None


def test_a_goal_in_a_hazard_or_in_the_air_has_no_path():
    floor()
    block((2, 4), (-1, 1), (0, 1)).tp_controller_zone = "DAMAGE"
    assert api.find_path(capsule(), (3, 0, 0)) is None
    assert api.find_path(capsule(), (-3, 0, 9)) is None


def test_in_play_a_path_starts_where_the_character_is():
    floor()
    rig = capsule()
    with api.Play(rig) as play:
        last = go(play, 60, FORWARD)[-1]
        assert api.find_path(rig, (3, 0, 0))[0] == pytest.approx(last.position, abs=0.01)
        assert go(play, 1, FORWARD)[-1].position[1] < last.position[1]
    assert api.find_path(rig, (3, 0, 0))[0] == pytest.approx((0, 0, 0), abs=0.01)


@pytest.mark.parametrize("bad", [None, "abc", "Mark", (1, 2), (0, math.nan, 0), 3])
def test_a_bad_goal_is_named(bad):
    with pytest.raises(api.Error, match=r"find_path's goal is .* Give"):
        api.find_path(capsule(), bad)


def test_the_manuals_example():
    floor()
    path = run_examples("navigation.md", api=api, rig=capsule())["path"]
    assert path[-1] == pytest.approx((4, -6, 0), abs=0.01)


def test_a_removed_object_is_refused():
    gone = block((0, 1), (0, 1), (0, 1))
    bpy.data.objects.remove(gone)
    with pytest.raises(api.Error, match="find_path's start"):
        api.find_path(capsule(), (0, 0, 0), gone)


def test_show_reach_keeps_to_its_range_and_adds_nothing_to_the_file():
    floor()
    block((1, 3), (-1, 1), (0, 3))
    rig = bpy.context.view_layer.objects.active = capsule()
    api.set_up(rig)
    before = fingerprint()
    assert bpy.ops.tp_controller.show_reach(heights=3) == {"FINISHED"}
    reach = ui_state().reach.reach
    assert reach.is_cut_short
    assert max(math.hypot(x, y) for (x, y, _), _ in reach.tiles["walk"]) == pytest.approx(
        5.3, abs=0.1
    )
    assert any(point[2] == pytest.approx(3) for point, _ in reach.tiles["none"])
    assert not differences(before)
    bpy.ops.tp_controller.hide_reach()
    assert ui_state().reach is None
