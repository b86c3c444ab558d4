import json
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

from support.takes import save_small_scene
from tp_controller import api
from tp_controller.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def original(registered, tmp_path_factory):
    return save_small_scene(tmp_path_factory.mktemp("cli") / "small.blend").read_bytes()


@pytest.fixture
def folder(original, tmp_path, monkeypatch):
    (tmp_path / "in.blend").write_bytes(original)
    steps = [{"seconds": 0.5, "move": [0, 1]}, {"seconds": 0.5, "pressed": "jump"}]
    (tmp_path / "in.json").write_text(json.dumps(steps))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def simulate(*more, file="in.blend", rig="Mannequin", script="in.json"):
    return main(["simulate", file, "--rig", rig, "--script", script, *more])


def read_trace(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_the_trace_and_the_saved_take_agree(folder, original, capfd):
    assert simulate("--save", "out/a.blend", "--trace", "out/a.jsonl", rig="mannequin") == 0
    assert "100%" in capfd.readouterr().out
    assert (folder / "in.blend").read_bytes() == original
    trace = read_trace("out/a.jsonl")
    assert [row["tick"] for row in trace] == list(range(1, 61))
    assert [row["tick"] for row in trace for e in row["events"] if e["name"] == "jump"] == [31]
    bpy.ops.wm.open_mainfile(filepath=str(folder / "out/a.blend"))
    scene = bpy.context.scene
    scene.frame_set(31)
    assert trace[-1]["position"][1] < -1 and trace[-1]["position"][2] > 1
    assert scene.objects["Mannequin"].location[:] == pytest.approx(trace[-1]["position"], abs=1e-3)
    assert scene.camera.location[:] == pytest.approx(
        [r[3] for r in trace[-1]["camera"][:3]], abs=1e-3
    )


@pytest.mark.slow
def test_another_process_gives_the_same_trace(folder):
    script = str(ROOT / "samples" / "scripts" / "fight.json")
    assert simulate("--trace", "a.jsonl", script=script) == 0
    command = [sys.executable, "-m", "tp_controller.cli", "simulate", folder / "in.blend"]
    command += ["--rig", "Mannequin", "--script", script, "--trace", folder / "b.jsonl"]
    subprocess.run(command, cwd=ROOT, check=True, timeout=180, capture_output=True)
    assert (folder / "a.jsonl").read_bytes() == (folder / "b.jsonl").read_bytes()
    assert {"attack", "dodge", "hit", "death"} <= {row["state"] for row in read_trace("a.jsonl")}


@pytest.mark.slow
def test_the_video_has_the_scenes_rate_whatever_its_output_settings(folder):
    bpy.ops.wm.open_mainfile(filepath=str(folder / "in.blend"))
    render = bpy.context.scene.render
    render.fps, render.fps_base, render.image_settings.file_format = 30, 1.001, "OPEN_EXR"
    bpy.ops.wm.save_mainfile()
    (folder / "in.json").write_text('[{"ticks": 4}]')
    assert simulate("--video", "a.mp4") == 0
    clip = bpy.data.movieclips.load(str(folder / "a.mp4"))
    assert (clip.frame_duration, clip.fps) == (3, pytest.approx(29.97, abs=0.01))


def test_the_input_is_replaced_only_when_asked(folder, original):
    assert simulate("--save", "./in.blend") == 1
    assert (folder / "in.blend").read_bytes() == original
    assert simulate("--save", "in.blend", "--overwrite") == 0
    bpy.ops.wm.open_mainfile(filepath=str(folder / "in.blend"))
    assert "Take 1" in bpy.data.actions


def test_an_interruption_keeps_what_was_played(folder, monkeypatch):
    step = api.Play.step

    def interrupted(play, command):
        if command.pressed:
            raise KeyboardInterrupt
        return step(play, command)

    monkeypatch.setattr(api.Play, "step", interrupted)
    assert simulate("--save", "a.blend", "--trace", "a.jsonl") == 130
    assert len(read_trace("a.jsonl")) == 30
    bpy.ops.wm.open_mainfile(filepath=str(folder / "a.blend"))
    assert tuple(bpy.data.actions["Take 1"].frame_range) == (1, 16)


@pytest.mark.parametrize(
    ("more", "options", "cause"),
    [
        ((), {"file": "none.blend"}, "no file none.blend"),
        ((), {"file": "in.json"}, "Cannot open in.json"),
        ((), {"rig": "Manekin"}, 'Try "Mannequin"'),
        ((), {"script": "none.json"}, "Cannot read the script"),
        ((), {"script": "in.blend"}, "not JSON"),
        (("--trace", "in.json", "--overwrite"), {}, "would overwrite in.json"),
        (("--video", "in.blend", "--overwrite"), {}, "would overwrite in.blend"),
        (("--save", "a", "--trace", "a"), {}, "would overwrite a"),
        (("--save", "."), {}, "is a folder"),
        (("--trace", "in.json/a"), {}, "Cannot write"),
    ],
)
def test_failures_are_one_line_and_write_nothing(folder, capfd, more, options, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert simulate(*more, **options) == 1
    line, *others = capfd.readouterr().err.splitlines()
    assert not others, line
    assert cause in line
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_script_of_directions_plays_until_they_are_done(folder, capfd):
    steps = [{"Go_To": [1, -2, 0], "gait": "Run", "note": "Here"}]
    (folder / "in.json").write_text(json.dumps({"directions": {"mannequin": steps}}))
    assert simulate("--trace", "a.jsonl") == 0
    (arrival,) = (
        e for row in read_trace("a.jsonl") for e in row["events"] if e["name"] == "arrive"
    )
    assert arrival["position"] == pytest.approx([1, -2, 0], abs=0.05)
    (folder / "in.json").write_text('{"directions": [{"wait": 1},\n{"follow": "Path"}]}')
    assert simulate() == 1
    assert "line 2, direction 2: \"follow\" is 'Path'" in capfd.readouterr().err
