"""Preview, footstep sounds and the clip list's buttons."""

import sys
from pathlib import Path

import bpy
import numpy as np
import pytest

from tp_controller import api
from tp_controller.blender.properties import stored_on
from tp_controller.ui.preview import ClipPreview
from tp_controller.ui.sound import FootstepPlayer
from tp_controller.ui.state import ui_state

operators = bpy.ops.tp_controller


@pytest.fixture
def mannequin(scene):
    rig = api.add_playground()
    api.set_up(rig)
    return rig


@pytest.fixture
def capsule(scene):
    bpy.ops.object.empty_add()
    api.set_up(bpy.context.object)
    return bpy.context.object


def joints(rig):
    bpy.context.view_layer.update()
    return np.array([rig.matrix_world @ bone.head for bone in rig.pose.bones])


def file_state(rig):
    tracks = [(track.name, track.mute) for track in rig.animation_data.nla_tracks]
    steps = bpy.context.preferences.edit.undo_steps
    return joints(rig).tolist(), tracks, rig.animation_data.action, bpy.data.actions.keys(), steps


@pytest.mark.slow_after_first
@pytest.mark.parametrize("ending", ["stop", "save"])
def test_a_preview_loops_on_the_spot_and_leaves_no_trace(scene, mannequin, tmp_path, ending):
    stored = stored_on(mannequin)
    stored.active_clip = stored.clips.find("run")
    start, end = stored.clips["run"].action.frame_range
    before, standing = file_state(mannequin), joints(mannequin)
    preview = ClipPreview(mannequin, scene, bpy.context.view_layer)
    try:
        poses = []
        for _ in range(3):
            preview.advance((end - start) / scene.render.fps / 2)
            poses.append(joints(mannequin))
        assert np.abs(poses[1] - poses[0]).max() > 0.3
        assert poses[2] == pytest.approx(poses[0], abs=1e-3)
        assert np.abs((poses[2] - standing).mean(axis=0)).max() < 0.3

        stored.clips["run"].rate = 2.0
        preview.advance((end - start) / scene.render.fps / 4)
        assert joints(mannequin) == pytest.approx(poses[1], abs=1e-3)
        if ending == "save":
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
            assert ui_state().preview is None
    finally:
        preview.end()
    assert file_state(mannequin) == before


def test_mark_steps_marks_the_active_row(mannequin):
    stored = stored_on(mannequin)
    stored.active_clip = stored.clips.find("walk")
    markers = stored.clips["walk"].action.pose_markers
    for marker in list(markers):
        markers.remove(marker)
    operators.mark_footsteps()
    assert [marker.name for marker in markers] == ["footstep"] * 2
    with pytest.raises(RuntimeError, match='no clip role "waltz"'):
        operators.mark_footsteps(role="waltz")


def test_extras_are_added_and_removed_but_roles_are_not(capsule):
    stored = stored_on(capsule)
    roles = stored.clips.keys()
    for _ in range(9):
        operators.add_extra()
    with pytest.raises(RuntimeError, match="are in use"):
        operators.add_extra()
    stored.active_clip = stored.clips.find("extra_4")
    operators.remove_extra()
    with pytest.raises(RuntimeError, match="Only extra actions"):
        operators.remove_extra()
    assert stored.clips.keys() == [*roles, *(f"extra_{n}" for n in range(1, 10) if n != 4)]


def steps(rig, seed, count=20):
    footsteps = FootstepPlayer(seed)
    played = [footsteps.play(rig) for _ in range(count)]
    footsteps.close()
    return played


def test_an_empty_list_plays_our_sounds_by_the_seed_and_never_one_twice(capsule):
    pytest.importorskip("aud", reason="This Blender was built without sound")
    played = steps(capsule, 1)
    assert {path.name for path in played} == {f"footstep_{n}.wav" for n in range(1, 5)}
    assert all(played[index] != played[index - 1] for index in range(1, len(played)))
    assert played == steps(capsule, 1) != steps(capsule, 2)


def test_the_characters_own_sounds_play_and_bad_files_are_silent(capsule, tmp_path):
    pytest.importorskip("aud", reason="This Blender was built without sound")
    good, bad = tmp_path / "Schritt ü.wav", tmp_path / "bad.wav"
    good.write_bytes((Path(api.__file__).parent / "assets/footstep_1.wav").read_bytes())
    bad.write_text("no sound")
    stored = stored_on(capsule)
    for path in (good, bad, tmp_path / "missing.wav", ""):
        operators.add_sound()
        stored.footstep_sounds[-1].path = str(path)
    assert set(steps(capsule, 0)) == {good, None}
    stored.footstep_volume = 0
    assert set(steps(capsule, 0)) == {None}
    operators.remove_sound(index=0)
    stored.footstep_volume = 1
    assert set(steps(capsule, 0)) == {None}


def test_without_aud_steps_are_silent(capsule, monkeypatch):
    monkeypatch.setitem(sys.modules, "aud", None)
    assert steps(capsule, 0, 1) == [None]
