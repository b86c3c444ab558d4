import bpy
import pytest
from mathutils import Matrix
from PIL import Image

from tp_controller import api
from tp_controller.cli import video
from tp_controller.cli.tour import Waypoint, tour


@pytest.mark.parametrize("speeds", [{}, {"walk_speed": 1.0, "run_speed": 3.5, "sprint_speed": 9.0}])
def test_the_tour_does_what_its_captions_say(scene, speeds):
    rig = api.add_playground()
    api.configure(rig, **speeds)
    seen = {}
    with api.Play(rig) as play:
        for leg, snapshot in tour(play.step):
            seen.setdefault(leg.caption, []).append(snapshot)

    def states(caption):
        return {snapshot.state for snapshot in seen[caption]}

    def final_height(caption):
        return pytest.approx(seen[caption][-1].position[2], abs=0.1)

    assert "walk" in states("Walk") and "run" in states("Run")
    assert "sprint" in states("Sprint through the corridor")
    assert {"jump", "fall"} <= states("Jump the gap")
    assert final_height("Up the stairs") == 1.8
    assert final_height("Down the 20° ramp") == 0
    assert final_height("Up the 40° ramp") == 1.8
    assert min(snapshot.position[2] for snapshot in seen["Jump the gap"]) > 1.7
    assert seen["Orbit"][-1].position[1] < -30
    assert 15 < sum(map(len, seen.values())) / 60 < 30


def test_a_tour_that_cannot_go_on_ends_with_a_message(scene):
    into_the_wall = [Waypoint("Through the wall", (0.0, 20.0), 0)]
    with api.Play(api.add_playground()) as play, pytest.raises(api.Error, match="Through the wall"):
        list(tour(play.step, into_the_wall))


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


def film_a_passing_cube(scene, path):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, -4))
    red = bpy.data.materials.new("Red")
    red.diffuse_color = (1, 0, 0, 1)
    if red.node_tree:
        red.node_tree.nodes["Principled BSDF"].inputs[0].default_value = red.diffuse_color
    bpy.context.object.data.materials.append(red)
    with video.VideoWriter(scene, path, field_of_view=1.0, size=(96, 64)) as writer:
        for x in (1.2, 0.0, -1.2):
            writer.add_frame(Matrix.Translation((x, 0, 0)))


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
        writer.add_frame(Matrix())
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"earlier"
