"""The manual's examples do what it says, and its links and generated page are current."""

import re
import shlex

import bpy
import pytest

from support import blockout, lookalikes, moves
from support.manual import PAGES, examples, run_examples
from support.rigs import RUN, gait, hold, idle, stick
from tools import settings_page
from tools.environment import ROOT
from tp_controller import api, cli
from tp_controller.game.states import BUTTONS
from tp_controller.input.script import parse_script


@pytest.fixture
def rig(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    moves.floor()
    rig = stick()
    idle(rig)
    gait(rig, "Run", 2.4, frames=16)
    return rig


def test_every_page_with_python_is_run_by_some_test():
    tests = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    run = set(re.findall(r'run_examples\(\s*"(?:\w+/)?([\w.-]+)"', tests))
    assert {page.name for page in PAGES if examples(page)} == run


def test_scripting(scene):
    names = run_examples("scripting.md")
    scene.frame_set(49)
    assert names["rig"].matrix_world.translation[:] == pytest.approx(
        names["snap"].position, abs=1e-3
    )


def test_directing(scene):
    names = run_examples("directing.md", api=api, bpy=bpy)
    scene.frame_set(130)
    assert names["rig"].matrix_world.translation[:] == pytest.approx((0, -6, 0), abs=0.05)


def test_recording(rig):
    baked = run_examples("recording.md", api=api, rig=rig)["baked"]
    assert (rig.animation_data.action, baked.frame_end) == (baked.action, 49)


def test_foot_placement(rig):
    run_examples("foot-placement.md", api=api, rig=rig)
    assert not api.settings(rig).foot_ik


def test_motion(rig):
    run_examples("motion.md", api=api, rig=rig)
    assert api.settings(rig).motion_style == "natural"


def test_looking(rig):
    run_examples("looking.md", api=api, bpy=bpy, rig=rig)
    assert rig.tp_controller.look_at_object == bpy.data.objects["Lamp"]


def test_the_scene(rig):
    blockout.block("Invisible Wall", (9, 1, 3), location=(0, -5, 0)).hide_set(True)
    grass = blockout.collection("Grass", bpy.context.scene.collection)
    blockout.block("Hedge", (9, 1, 3), location=(0, -2, 0), into=grass)
    run_examples("scene.md", bpy=bpy)
    with api.Play(rig) as play:
        stopped_at = hold(play, RUN, 120)[-1].position[1]
    assert stopped_at == pytest.approx(-4.5 + api.settings(rig).radius, abs=0.03)


def test_tuning(rig, tmp_path):
    run_examples("tuning.md", bpy=bpy)
    assert "gravity" in (tmp_path / "heavy.json").read_text()
    (tmp_path / "typed.json").write_text(examples("tuning.md", "json")[0])
    api.configure(rig, height=1.8)
    bpy.ops.tp_controller.import_preset(filepath="typed.json")
    assert api.settings(rig).gravity == 20


def test_importing(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"Idle": "Idle.fbx", "Walk": "Walking.fbx", "Run": "Running.fbx"}
    character, _ = lookalikes.write_set(tmp_path, lookalikes.MIXAMO, {}, files)
    lookalikes.new_file()
    bpy.ops.import_scene.fbx(filepath=str(character))
    rig = next(each for each in bpy.data.objects if each.type == "ARMATURE")
    report = run_examples("importing.md", api=api, rig=rig)["report"]
    assert (len(report.actions), report.errors) == (3, [])


@pytest.mark.slow
def test_borrowing(scene):
    other = moves.mannequin(*moves.GAITS)
    rig = lookalikes.add_mannequin(clips=False)
    lookalikes.rename(rig, {}, prefix="own:")
    run_examples("borrowing.md", api=api, rig=rig, other=other)
    assert {"idle", "walk", "run", "dodge"} <= api.set_up(rig).clips.keys()


def test_the_script_of_input():
    assert parse_script(examples("simulate.md", "json")[0], BUTTONS).ticks == 300


def test_commands_are_understood_and_name_files_that_exist():
    blocks = "".join(code for page in PAGES for code in examples(page, "sh")).replace("\\\n", "")
    commands = [shlex.split(line, comments=True) for line in blocks.splitlines()]
    ours = [words[1:] for words in commands if words[0] == "tp-controller"]
    assert {cli._parser().parse_args(words).command for words in ours} == {"demo", "simulate"}
    for word in (word for words in commands for word in words):
        assert not word.startswith(("tools/", "samples/")) or (ROOT / word).exists()


def test_the_settings_page_is_up_to_date():
    assert settings_page.PAGE.read_text("utf-8") == settings_page.page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in titles
            ]
