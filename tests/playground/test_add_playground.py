"""Add Playground fits the scene it is given and leaves nothing else behind."""

import itertools
import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from tp_controller import api
from tp_controller.blender import assets
from tp_controller.errors import Error
from tp_controller.playground import append


@pytest.fixture(autouse=True)
def empty_arena(monkeypatch):
    """Its opponents double the time of each test here, and test_arena.py covers them."""
    monkeypatch.setattr(append, "fill_arena", lambda *_: None)


def add(scene):
    return append.add_playground(scene, scene.view_layers[0])


def add_cube(location, size=2):
    bpy.ops.mesh.primitive_cube_add(size=size, location=location)
    return bpy.context.object


def bounds(objects):
    points = np.array(
        [o.matrix_world @ v.co for o in objects if o.type == "MESH" for v in o.data.vertices]
    )
    return points.min(axis=0), points.max(axis=0)


def apart(first, second):
    return bool((first[0][:2] > second[1][:2]).any() or (second[0][:2] > first[1][:2]).any())


def members(mannequin):
    return list(mannequin.users_collection[0].all_objects)


def go_to(scene, frame):
    scene.frame_set(math.floor(frame), subframe=frame % 1)


def test_in_an_empty_scene_it_stands_at_the_origin_in_its_own_collection(scene):
    mannequin = add(scene)
    assert mannequin.type == "ARMATURE"
    assert mannequin.matrix_world.is_identity
    assert list(scene.collection.children) == list(mannequin.users_collection)
    assert set(scene.objects) == set(members(mannequin))


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_the_mannequin_alone_is_selected_and_active(scene, mode):
    cube = add_cube((0, 0, 0))
    bpy.ops.object.mode_set(mode=mode)
    mannequin = add(scene)
    assert bpy.context.selected_objects == [mannequin]
    assert bpy.context.active_object == mannequin
    assert cube.mode == "OBJECT"


def test_it_keeps_clear_of_objects_and_of_itself(scene):
    hidden = add_cube((5, -70, 0))
    hidden.hide_set(True)
    groups = [[add_cube((0, 0, 0))], [hidden], members(add(scene)), members(add(scene))]
    for first, second in itertools.combinations(map(bounds, groups), 2):
        assert apart(first, second)


def test_it_keeps_clear_of_instances(scene):
    source = bpy.data.collections.new("Source")
    cube = add_cube((0, 0, 0))
    scene.collection.objects.unlink(cube)
    source.objects.link(cube)
    bpy.ops.object.collection_instance_add(collection=source.name, location=(100, 0, 0))
    source.instance_offset = (100, 0, 0)
    assert apart(bounds(members(add(scene))), bounds([cube]))


def test_objects_out_of_the_way_do_not_move_it(scene):
    add_cube((40, 0, 0))
    add_cube((0, -200, 0))
    assert add(scene).location.length == 0


def test_no_library_or_stray_data_is_left(scene):
    add(scene)
    add(scene)
    assert not bpy.data.libraries
    assert len(bpy.data.scenes) == 1
    for kind in ("objects", "meshes", "armatures", "materials", "actions", "collections"):
        for block in getattr(bpy.data, kind):
            assert block.library is None
            assert block.users > block.use_fake_user, block.name


def test_it_is_whole_after_saving_and_reopening(scene, tmp_path):
    add(scene)
    before = (bpy.data.objects.keys(), bpy.data.actions.keys())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert (bpy.data.objects.keys(), bpy.data.actions.keys()) == before


def test_it_goes_into_the_scene_that_was_asked_for(scene):
    other = bpy.data.scenes.new("Other")
    assert other.view_layers[0].objects.active is None
    mannequin = add(other)
    assert other.view_layers[0].objects.active == mannequin
    assert not scene.objects


@pytest.mark.slow_after_first
@pytest.mark.parametrize(("fps", "base"), [(12, 1), (24, 1), (30, 1.001), (60, 1)])
def test_clips_keep_their_duration_at_any_frame_rate(scene, fps, base):
    scene.render.fps, scene.render.fps_base = fps, base
    scene.frame_start, scene.frame_end = 10, 90
    mannequin = add(scene)
    assert (scene.render.fps, scene.frame_start, scene.frame_end) == (fps, 10, 90)
    assert scene.render.fps_base == pytest.approx(base)
    track = mannequin.animation_data.nla_tracks["Run"]
    strip = track.strips[0]
    for first, last in (strip.action.frame_range, (strip.frame_start, strip.frame_end)):
        assert (first, last) == pytest.approx((1, 1 + 0.7 * fps / base), abs=1e-4)
    track.mute = False
    scene.collection.objects.link(bpy.data.objects.new("Rebuilds the depsgraph", None))
    go_to(scene, 1 + 0.5 * fps / base)
    assert mannequin.pose.bones["root"].head.y == pytest.approx(-4.5 * 0.5, abs=1e-3)


@pytest.mark.parametrize("unit", [0.01, 10])
def test_it_is_scaled_for_the_unit_scale(scene, unit):
    scene.unit_settings.scale_length = unit
    cube = add_cube((0, 0, 0), size=2 / unit)
    mannequin = add(scene)
    low, high = bounds(mannequin.children)
    assert (high - low)[2] * unit == pytest.approx(1.8, abs=1e-3)
    assert apart(bounds([cube]), bounds(members(mannequin)))
    scene.frame_set(140)
    top = bounds([scene.objects["Lift"]])[1] - mannequin.location
    assert top * unit == pytest.approx((13, -20.02, 3.6), abs=1e-3)


@pytest.mark.parametrize(("fps", "start", "end"), [(24, 1, 250), (30, 1, 250), (60, 101, 1500)])
def test_platforms_loop_with_the_timeline(scene, fps, start, end):
    scene.render.fps, scene.frame_start, scene.frame_end = fps, start, end
    add(scene)

    def platforms_at(frame):
        scene.frame_set(frame)
        return np.array([scene.objects[n].matrix_world for n in ("Lift", "Slider", "Turntable")])

    assert platforms_at(end + 1) == pytest.approx(platforms_at(start), abs=1e-4)
    moved = abs(platforms_at(start + 4 * fps) - platforms_at(start)).max(axis=(1, 2))
    assert (moved > 1).all()


def test_a_short_timeline_does_not_speed_the_platforms_up(scene):
    scene.render.fps, scene.frame_end = 48, 20
    add(scene)
    assert scene.objects["Lift"].animation_data.action.frame_range[:] == (1, 501)


@pytest.mark.parametrize("content", [None, b"not a blend file"])
def test_a_damaged_install_is_reported_and_changes_nothing(scene, monkeypatch, tmp_path, content):
    monkeypatch.setattr(assets, "PLAYGROUND_BLEND", tmp_path / "playground.blend")
    if content:
        assets.PLAYGROUND_BLEND.write_bytes(content)
    cube = add_cube((0, 0, 0))
    with pytest.raises(Error, match="Reinstall"):
        add(scene)
    assert list(bpy.data.objects) == bpy.context.selected_objects == [cube]
    assert not bpy.data.libraries


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="Actions have no slots")
def test_the_clips_slots_have_the_type_that_exporters_need(scene):
    tracks = add(scene).animation_data.nla_tracks
    assert {track.strips[0].action.slots[0].target_id_type for track in tracks} == {"OBJECT"}


def test_the_course_has_its_documented_measures(scene):
    add(scene).children[0].hide_viewport = True
    depsgraph = bpy.context.evaluated_depsgraph_get()

    def cast(origin, direction):
        hit, point, normal, *_ = scene.ray_cast(depsgraph, origin, direction)
        assert hit
        return point, normal

    def top(x, y):
        return cast((x, y, 10), (0, 0, -1))[0].z

    steps = [top(4, -10.96 - 0.32 * i) for i in range(10)]
    assert steps == pytest.approx([0.18 * (i + 1) for i in range(10)], abs=1e-4)
    slopes = [cast((x, -13.5, 10), (0, 0, -1))[1].angle(Vector((0, 0, 1))) for x in (7, 9, 12)]
    assert np.degrees(slopes) == pytest.approx([20, 40, 50], abs=0.01)
    ledges = [top(x, -14.5) for x in (-4, -6, -8, -10)]
    assert ledges == pytest.approx([0.3, 0.5, 1.1, 1.7], abs=1e-4)
    gaps = [y - cast((5.9, y, 1.7), (0, -1, 0))[0].y + 0.1 for y in (-17.1, -24.1, -33.6)]
    assert gaps == pytest.approx([2, 3.5, 6], abs=1e-4)
    assert cast((-5, -24, 0.5), (0, 0, 1))[0].z == pytest.approx(1.4)
    assert cast((0, -26, 1), (1, 0, 0))[0].x == pytest.approx(1)
    for x in (-1.9, 0, 1.9):
        assert not scene.ray_cast(depsgraph, (x, 6, 0.1), (0, -1, 0), distance=27.9)[0]


@pytest.mark.slow_after_first
@pytest.mark.parametrize(("unit", "fps"), [(1.0, 24), (0.01, 60)])
def test_the_mannequin_alone_stands_at_the_cursor_and_runs_at_its_true_speed(scene, unit, fps):
    scene.unit_settings.scale_length, scene.render.fps = unit, fps
    scene.cursor.location = Vector((3, 4, 5)) / unit
    for _ in range(2):
        bpy.ops.tp_controller.add_mannequin()
    rig = bpy.context.object
    assert (len(bpy.data.objects), len(bpy.data.libraries)) == (4, 0)
    assert bpy.context.selected_objects == [rig] and rig.name == "Mannequin.001"
    low, high = bounds(rig.children)
    assert (low[2] * unit, high[2] * unit) == pytest.approx((5, 6.8), abs=0.02)
    assert rig.location[:] == pytest.approx(scene.cursor.location[:])
    assert api.settings(rig).run_speed * unit == pytest.approx(4.5, rel=0.01)
