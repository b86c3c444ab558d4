"""A camera pass films what is there, and adds one camera."""

import math
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import blockout, cameras, fingerprint, moves
from support.cameras import distance_to_boxes, in_picture, on_each_frame
from support.shots import polish
from support.takes import assert_same, played_back, record, run, takes
from tp_controller import api
from tp_controller.blender import guards, keyframes
from tp_controller.play.camera_pass import CameraPass

ops = bpy.ops.tp_controller
RELEASED = Path(__file__).parents[1] / "release/fixtures/0.1.0/shot.blend"
STILL, TURN = api.Command(), api.Command(look=(0.02, 0))
LOOKING_NORTH = Matrix.Translation((0, -5, 2)) @ Matrix.Rotation(math.pi / 2, 4, "X")


def options():
    return bpy.context.scene.tp_controller_film


def film(subject, commands=None, view=None):
    """To the end, or as long as the commands last. It checks that the file is given back."""
    options(), bpy.context.view_layer.update()
    before = fingerprint.fingerprint()
    filming = CameraPass(bpy.context.view_layer, subject, view)
    for tick, command in enumerate(commands or [TURN] * 9999):
        if not filming.is_complete:
            filming.step(command)
        if tick % 7 == 0 and not filming.is_complete:
            filming.show(0.5)
    filming.close()
    assert not fingerprint.differences(before)
    return filming.bake()


def off_centre(camera, first, last, point):
    return abs(on_each_frame(first, last, lambda: in_picture(camera, point())[:2]) - 0.5).max()


@pytest.mark.slow_after_first
@pytest.mark.parametrize("root_bone", [False, True])
def test_a_polished_take_is_filmed_twice_and_stays_as_it_is(rig, root_bone):
    scene = bpy.context.scene
    scene.frame_end = 10
    baked = record(rig, run(120), root_bone=root_bone)
    rig.delta_location.x = 3
    polish(rig)
    performance = played_back([rig, baked.camera], 1, 61)
    scene.frame_set(1)
    objects = set(bpy.data.objects)
    whole = film(rig)
    scene.frame_set(21)
    early = film(rig, [STILL] * 41)
    assert set(bpy.data.objects) - objects == {whole, early}
    assert (whole.name, early.name) == ("Camera Pass 1", "Camera Pass 2")
    assert whole.animation_data.action.frame_range[:] == (1, 61)
    assert early.animation_data.action.frame_range[:] == (21, 41)
    assert (scene.frame_current, scene.frame_end, scene.camera) == (21, 61, baked.camera)
    assert len(takes().all) == 1
    assert np.array_equal(played_back([rig, baked.camera], 1, 61), performance)
    assert off_centre(whole, 1, 61, lambda: rig.matrix_world @ rig.pose.bones["head"].head) < 0.15
    ops.delete_take()
    assert whole.animation_data.action.frame_range[1] == 61


def test_a_take_of_the_first_release_is_filmed_without_being_upgraded(scene):
    bpy.ops.wm.open_mainfile(filepath=str(RELEASED))
    hero, take = bpy.data.objects["Hero"], takes().all[0]
    bpy.context.scene.frame_set(1)
    bpy.context.scene.frame_end, options().mode = take.last, "group"
    camera = film(hero)
    assert take.format_version == 1
    for each in (hero, bpy.data.objects["Rival"]):
        assert off_centre(camera, 1, take.last, lambda e=each: e.matrix_world.translation) < 0.5


def parented_block(name, size):
    root = blockout.add(name)
    blockout.block("Body", size, parent=root)
    return root


def instanced_block(name, size):
    asset = blockout.collection("Asset")
    blockout.block("Body", size, into=asset)
    return blockout.instance(asset, name)


@pytest.mark.parametrize(
    ("make", "size"), [(blockout.block, 0.2), (parented_block, 40), (instanced_block, 9)]
)
def test_any_animated_object_is_followed_and_a_teleport_is_a_cut(scene, make, size):
    scene.render.fps, scene.frame_end, scene.tp_controller_run_timeline = 24, 40, False
    car = make("Car", (size, size, size))
    places = {1: (0, 0, 0), 20: (2 * size, 0, 0), 21: (50 * size, 0, 0), 40: (52 * size, 0, 0)}
    blockout.key(car, "location", places)
    car.scale.x = 1.01
    camera = film(car)
    assert scene.camera == camera and car.scale.x == pytest.approx(1.01)
    assert off_centre(camera, 1, 40, lambda: (*car.location[:2], size / 2)) < 0.05
    away = on_each_frame(1, 40, lambda: math.dist(camera.location, car.location)) / size
    assert away.min() > 3 and away.max() < 4


def test_keys_follow_the_preview_range_and_time_stretching(scene):
    scene.render.frame_map_old, scene.render.fps, scene.use_preview_range = 200, 120, True
    scene.frame_preview_start, scene.frame_preview_end = -10, 31
    scene.frame_set(200)
    car = blockout.block("Car")
    blockout.key(car, "location", {-20: (0, 0, 0), 62: (1, 0, 0)})
    camera = film(car)
    assert camera.animation_data.action.frame_range[:] == (-20, 62)
    assert off_centre(camera, -10, 31, lambda: (*car.location[:2], 0.5)) < 0.05


def test_free_flight_starts_at_the_view_and_goes_where_it_is_steered(scene):
    scene.render.fps, scene.frame_end = 30, 999
    options().mode, options().lens, options().camera_smoothing = "fly", 50, 0
    up, right = api.Command(held=["jump"]), api.Command(move=(1, 0), held=["sprint"])
    commands = [api.Command(move=(0, 1))] * 60 + [up] * 30 + [right] * 20 + [STILL] * 150
    camera = film(None, commands, LOOKING_NORTH)
    path = played_back([camera], 1, 131)[:, 0]
    assert_same(path[0], LOOKING_NORTH)
    assert path[-1, :3, 3] == pytest.approx((3, -2, 3.5), abs=0.01)
    assert camera.data.lens == pytest.approx(50, abs=1e-3)


def test_free_flight_slides_along_walls_and_never_goes_through(scene):
    walls = [((-9, 9), (0, 0.02), (-9, 9)), ((4, 4.02), (-9, 9), (-9, 9))]
    for each in walls:
        moves.block(*each)
    scene.frame_end, options().mode = 999, "fly"
    camera = film(None, [api.Command(move=(0.3, 1), held=["sprint"])] * 200, LOOKING_NORTH)
    path = played_back([camera], 1, 81)[:, 0, :3, 3]
    assert distance_to_boxes(path, walls).min() > 0.13 and (path[:, :2] < (4, 0)).all()
    assert path[-1] == pytest.approx((3.85, -0.15, 2), abs=0.03)


def test_moving_the_camera_in_a_pause_is_a_cut_that_smoothing_leaves(scene):
    scene.render.fps = 30
    filming = CameraPass(bpy.context.view_layer, None)
    filming.look(api.Command(look=(-0.5, 0)))
    for tick in range(40):
        if tick == 20:
            filming.look(api.Command(look=(-1, 0)))
        filming.step(STILL)
    filming.close()
    camera = filming.bake()
    turns = on_each_frame(1, 21, lambda: camera.rotation_euler.z - math.pi)
    assert turns == pytest.approx([0.5] * 11 + [1.5] * 10, abs=1e-5)


def test_a_save_ends_it_and_the_file_holds_nothing_of_it(scene, tmp_path):
    filming = CameraPass(bpy.context.view_layer, blockout.block("Car"))
    for _ in range(30):
        filming.step(TURN)
    with pytest.raises(api.Error, match="Stop it before"):
        api.Play(bpy.data.objects["Car"]).start()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert not filming.is_running and not guards.is_playing()
    assert filming.bake().animation_data.action.frame_range[1] == 13
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert (len(bpy.data.scenes), bpy.context.scene.frame_current) == (1, 1)


def test_a_failure_or_an_empty_pass_leaves_nothing(scene, monkeypatch):
    assert film(None, [STILL]) is None
    monkeypatch.setattr(keyframes, "add_curves", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        film(None, [TURN] * 9)
    assert not (bpy.data.objects or bpy.data.cameras or bpy.data.actions)
    scene.frame_end = 1
    with pytest.raises(api.Error, match="Set a later End"):
        film(None)


def test_a_cut_keeps_the_camera_of_the_frames_before_it(scene):
    scene.camera, _ = cameras.camera("Wide"), cameras.camera("Close")
    for frame, name in ((8, "Close"), (4, "Close"), (8, "Wide")):
        scene.frame_set(frame)
        ops.use_camera(camera=name, cut=True)
    shown = on_each_frame(1, 9, lambda: scene.camera.name[0])
    assert "".join(shown) == "WWWCCCCWW" and len(scene.timeline_markers) == 3
    with pytest.raises(RuntimeError, match='A marker shows "Wide"'):
        ops.use_camera(camera="Close")
