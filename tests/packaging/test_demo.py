import itertools
import math

import bpy
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from PIL import Image

from tp_controller import api
from tp_controller.cli import staging, tour, video
from tp_controller.cli.render_cost import hide_out_of_view
from tp_controller.play.play import HostedPlay
from tp_controller.play.session import PlayOptions
from tp_controller.takes.bake import Baked


def played(rig, route=tour.ROUTE):
    """The play, and its snapshots by caption."""
    seen = {}
    with HostedPlay(rig, 0, PlayOptions(runs_on=True)) as play:
        for leg, snapshot in tour.tour(play, route):
            seen.setdefault(leg.caption, []).append(snapshot)
    return play, seen


@pytest.mark.parametrize(
    "speeds", [{}, pytest.param({"walk_speed": 1.0, "run_speed": 3.5}, marks=pytest.mark.slow)]
)
def test_the_player_does_what_the_captions_say(scene, speeds):
    rig = api.add_playground()
    bpy.data.collections["Arena"].hide_viewport = True
    api.configure(rig, **staging.SETTINGS, **speeds)
    _, seen = played(rig)

    def clips(caption):
        return {
            role for each in seen[caption] for role, share in each.weights.items() if share > 0.5
        }

    assert {"start_walk", "stop_walk"} <= clips(tour.STARTS)
    assert {"turn_around_left", "pivot_run"} <= clips(tour.PIVOTS)
    headings = [each.heading for each in seen[tour.LEANS] if math.hypot(*each.velocity) > 2.5]
    assert max(headings) - max(headings[0], headings[-1]) > math.radians(30)
    assert all(3 < each.position[0] < 5.5 for each in seen[tour.STAIRS])
    assert seen[tour.STAIRS][-1].position[2] - seen[tour.STAIRS][0].position[2] > 1.4
    assert seen[tour.CROWD][-1].position == pytest.approx((*staging.MARK, 0), abs=0.1)
    assert all(each.grounded for each in itertools.chain(*seen.values()))
    assert 15 < sum(map(len, seen.values())) / 60 < 22


@pytest.mark.slow
def test_the_runner_and_the_crowd_are_in_the_picture_and_keep_apart(scene):
    rig = api.add_playground()
    staging.stage(rig)
    play, seen = played(rig)
    assert not play.warnings
    crowd = [name for name in seen[tour.CROWD][0].opponents if name.startswith("Walker")]
    assert len(crowd) == staging.CROWD_SIZE

    lap = [each.opponents["Runner"].position for each in seen[tour.ON_CURVE]]
    assert math.dist(lap[0], lap[-1]) > staging.CURVE_RADIUS
    for each in lap:
        assert math.dist(each[:2], staging.MARK) == pytest.approx(staging.CURVE_RADIUS, abs=0.4)
    first, last = seen[tour.CROWD][0].opponents, seen[tour.CROWD][-1].opponents
    assert all(math.dist(first[name].position, last[name].position) > 1 for name in crowd)
    assert sum(last[name].position[2] > 0.2 for name in crowd) >= 2
    for each in itertools.chain(*seen.values()):
        places = [each.position, *(other.position for other in each.opponents.values())]
        assert min(itertools.starmap(math.dist, itertools.combinations(places, 2))) > 0.6

    scene.render.resolution_x, scene.render.resolution_y = video.SIZE
    baked = api.bake(play.take, rig)
    hide_out_of_view(scene, baked, api.settings(rig).field_of_view, video.SIZE)
    cast = [rig, *(bpy.data.objects[name] for name in ("Runner", *crowd))]

    def is_in_picture(character, height):
        point = character.matrix_world.translation + Vector((0, 0, height))
        x, y, depth = world_to_camera_view(scene, baked.camera, point)
        return 0 < x < 1 and 0 < y < 1 and 0 < depth < 20

    scene.frame_set(baked.frame_start)
    assert all(each.children[0].hide_render for each in cast[2:])
    for frame in range(baked.frame_start, baked.frame_end + 1):
        scene.frame_set(frame)
        shown = [each for each in cast if is_in_picture(each, 0) or is_in_picture(each, 1.8)]
        assert rig in shown
        assert not any(each.children[0].hide_render for each in shown)
    assert shown == cast


def test_a_tour_that_cannot_go_on_ends_with_a_message(scene):
    with pytest.raises(api.Error, match="Through the wall"):
        played(api.add_playground(), [tour.Waypoint("Through the wall", (0.0, 20.0), 0)])


def decoded_frames(path, folder):
    """The video's frames as Pillow images."""
    scene = bpy.data.scenes.new("Decoding")
    editor = scene.sequence_editor_create()
    strips = editor.strips if bpy.app.version >= (4, 4) else editor.sequences
    strips.new_movie("Video", str(path), 1, 1)
    clip = bpy.data.movieclips.load(str(path))
    scene.render.resolution_x, scene.render.resolution_y = clip.size
    scene.frame_end = clip.frame_duration
    scene.view_settings.view_transform = "Standard"
    scene.render.filepath = str(folder / "decoded")
    bpy.ops.render.render(animation=True, scene=scene.name)
    return [Image.open(each).convert("RGB") for each in sorted(folder.glob("decoded*"))]


def camera_in(scene):
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    return camera


def film_a_passing_cube(scene, path):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, -4))
    red = bpy.data.materials.new("Red")
    red.diffuse_color = (1, 0, 0, 1)
    if red.node_tree:
        red.node_tree.nodes["Principled BSDF"].inputs[0].default_value = red.diffuse_color
    bpy.context.object.data.materials.append(red)
    camera = camera_in(scene)
    for frame, x in ((-1, 1.2), (0, 0.0), (1, -1.2)):
        camera.location.x = x
        camera.keyframe_insert("location", frame=frame)
    scene.frame_step = 2
    with video.VideoWriter(scene, path, field_of_view=1.0, size=(96, 64)) as writer:
        writer.add_take(Baked("Take", None, camera, -1, 1, []))


@pytest.mark.parametrize("opengl", ["as found", "missing"])
def test_the_video_shows_what_the_camera_saw_in_order(scene, tmp_path, monkeypatch, opengl):
    if opengl == "missing":
        monkeypatch.setattr(video, "has_opengl", lambda: False)
    path = tmp_path / "take #1 {a} 走" / "tour.mp4"
    film_a_passing_cube(scene, path)
    assert list(path.parent.iterdir()) == [path]

    frames = decoded_frames(path, tmp_path)
    assert [frame.size for frame in frames] == [(96, 64)] * 3
    red_at = [
        [x for x in (18, 48, 78) if frame.getpixel((x, 32))[0] > frame.getpixel((x, 32))[2] + 50]
        for frame in frames
    ]
    assert red_at == [[18], [48], [78]]


def test_an_interrupted_film_keeps_the_earlier_video(scene, tmp_path, monkeypatch):
    monkeypatch.setattr(video, "has_opengl", lambda: False)
    path = tmp_path / "tour.mp4"
    path.write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt), video.VideoWriter(scene, path, 1.0, (16, 16)) as writer:
        writer.add_frames(camera_in(scene), range(1, 2))
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"earlier"
