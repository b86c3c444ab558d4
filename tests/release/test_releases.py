"""Every release's programs and files work in this version."""

import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

from release.stored import performance, stored_values
from release.surface import signature, surface
from support.rigs import RUN, hold, joint
from tools.environment import ROOT, toml_value
from tp_controller import api, cli
from tp_controller.input.bindings import Bindings
from tp_controller.takes import recovery_log

FIXTURES = Path(__file__).with_name("fixtures")
every_release = pytest.mark.parametrize("release", sorted(FIXTURES.iterdir()), ids=lambda e: e.name)
since_directing = pytest.mark.parametrize(
    "release", sorted(set(FIXTURES.iterdir()) - {FIXTURES / "0.1.0"}), ids=lambda e: e.name
)


def opened(release):
    bpy.ops.wm.open_mainfile(filepath=str(release / "shot.blend"))
    return json.loads((release / "expected.json").read_text("utf-8"))


def promised(release):
    return set((release / "surface.txt").read_text("utf-8").splitlines())


@every_release
def test_no_public_name_or_signature_has_gone(registered, release):
    assert promised(release) - set(surface()) == set()


def test_nothing_has_become_public_unnoticed(registered):
    kept = promised(FIXTURES / toml_value(ROOT / "pyproject.toml", "version"))
    assert set(surface()) - kept == set(), "Raise the version, and run tools/release.py"


@pytest.mark.parametrize(
    ("later", "breaks"),
    [
        (lambda rig, seed=0, more=1, *, fast=False: 0, False),
        (lambda rig, seed=1: 0, True),
        (lambda rig, more=1, seed=0: 0, True),
        (lambda obj, seed=0: 0, True),
        (lambda rig, seed=0, *, needed: 0, True),
    ],
)
def test_the_record_of_a_signature_tells_a_break_from_an_addition(later, breaks):
    assert bool(set(signature("f", lambda rig, seed=0: 0)) - set(signature("f", later))) == breaks


@every_release
def test_its_settings_open_whole_and_play(scene, release):
    expected, found = opened(release)["stored"], stored_values()
    assert {path: found.get(path) for path in expected} == expected
    hero = bpy.data.objects["Hero"]
    with api.Play(hero) as play:
        last = hold(play, RUN, 60)[-1]
    assert (last.state, list(last.opponents)) == ("run", ["Rival"])
    assert api.settings(hero).run_speed == pytest.approx(
        expected["objects[Hero].tp_controller.run_speed"]
    )


@every_release
def test_its_take_plays_replays_and_gives_the_earlier_animation_back(scene, release):
    expected = opened(release)["performance"]
    take = bpy.context.scene.tp_controller_takes.all[0]
    first, last = take.name, take.last
    assert np.allclose(performance(last), expected, atol=1e-4)

    bpy.ops.tp_controller.replay_take()
    assert bpy.data.objects["Hero"].animation_data.action.name != first
    # The game may be corrected later, so the same input need only go much the same way.
    assert np.allclose(performance(last), expected, atol=0.3)

    bpy.ops.tp_controller.delete_take()
    bpy.ops.tp_controller.delete_take()
    assert bpy.data.objects["Hero"].animation_data.action.name == "Hero Idle"


@since_directing
def test_its_directions_strips_and_polish_play_and_bake_again(scene, release):
    bpy.ops.wm.open_mainfile(filepath=str(release / "directed.blend"))
    expected, found = json.loads((release / "directed.json").read_text("utf-8")), stored_values()
    assert {path: found.get(path) for path in expected["stored"]} == expected["stored"]
    last = bpy.context.scene.frame_end
    assert np.allclose(performance(last), expected["performance"], atol=1e-4)
    bpy.ops.tp_controller.bake_directions()
    assert np.allclose(performance(50), expected["performance"][:10], atol=0.3)


@since_directing
def test_its_motion_library_plays(scene, release):
    bpy.ops.wm.open_mainfile(filepath=str(release / "directed.blend"))
    actor = bpy.data.objects["Mannequin"]
    with api.Play(actor) as play:
        strides = []
        for _ in range(40):
            hold(play, api.Command(move=(0, 1), held={"walk"}), 3)
            play.show()
            strides.append(joint(actor, "foot.L")[1] - joint(actor, "foot.R")[1])
    assert min(strides) < -0.3 and max(strides) > 0.3


@every_release
def test_its_unfinished_recording_is_recovered(scene, release, tmp_path, monkeypatch):
    monkeypatch.setattr(recovery_log, "folder", lambda: tmp_path)
    shutil.copy(next(release.glob("unfinished.*")), tmp_path)
    expected = opened(release)["performance"]
    bpy.ops.tp_controller.recover_recording()
    takes = bpy.context.scene.tp_controller_takes.all
    assert len(takes) == 2
    assert np.allclose(performance(takes[1].last), expected, atol=0.3)


@every_release
@pytest.mark.parametrize("kind", ["movement", "camera"])
def test_its_presets_apply(scene, release, kind):
    preset = json.loads((release / f"{kind}.json").read_text("utf-8"))
    bpy.ops.object.empty_add()
    rig = bpy.context.object
    api.configure(rig, height=preset["height"])
    bpy.ops.tp_controller.import_preset(filepath=str(release / f"{kind}.json"))
    now = api.settings(rig)
    for name, value in preset["settings"].items():
        expected = value if isinstance(value, str) else pytest.approx(value, rel=1e-5)
        assert getattr(now, name) == expected, name


@every_release
def test_its_script_runs(scene, release, tmp_path):
    trace = tmp_path / "trace.jsonl"
    inputs = [str(release / "shot.blend"), "--script", str(release / "script.json")]
    assert cli.main(["simulate", *inputs, "--rig", "Hero", "--trace", str(trace)]) == 0
    states = {json.loads(line)["state"] for line in trace.read_text("utf-8").splitlines()}
    assert {"attack", "dodge", "hit", "death"} <= states


@every_release
def test_its_bindings_are_read(release):
    bindings = Bindings.from_text((release / "bindings.json").read_text("utf-8"))
    assert (bindings.keys("jump"), bindings.toggles("sprint")) == (["J"], True)
