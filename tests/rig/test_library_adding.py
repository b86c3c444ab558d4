"""Add Motion Library: what it keeps of a capture, and what it does with bad input."""

import lzma
import shutil

import bpy
import numpy as np
import pytest

from support.captures import SHIN, SPEED, THIGH, walk, write_bvh
from support.corpus import corpus_file
from support.fingerprint import differences, fingerprint
from support.libraries import add_floor, leg, recorded
from support.lookalikes import add_mannequin
from support.manual import run_examples
from support.slices import in_slices
from tp_controller import api
from tp_controller.anim.matching.body import LEG_LENGTH, both, joints_of
from tp_controller.anim.matching.contacts import soles_of
from tp_controller.anim.matching.library import Stretch
from tp_controller.maths.quaternions import about_axis, rotated
from tp_controller.rig import progress
from tp_controller.rig.importing.duration import stated_seconds
from tp_controller.rig.mocap import adding
from tp_controller.rig.mocap.floor import with_bending_toes
from tp_controller.rig.motion_library.storage import library_of

PACE = SPEED * LEG_LENGTH / (THIGH + SHIN)


@pytest.fixture
def rig(scene):
    """A library does not depend on its character, so any armature will do."""
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    scene.collection.objects.link(rig)
    return rig


def kept_times(rig):
    """The moments of a steady walk that were kept, known by how far along each frame is."""
    return np.concatenate([-each.pelvis[:, 1] / PACE for each in library_of(rig).stretches])


@pytest.mark.parametrize("rate", [24, 30, 100])
def test_a_walk_is_kept_whole_at_its_speed_on_a_floor_that_sinks(rig, tmp_path, rate):
    motion = walk(5, rate)
    motion["place"][:, 1] += np.linspace(0.3, 0.1, len(motion["place"]))
    report = api.add_motion_library(rig, write_bvh(tmp_path / "Kick.bvh", motion, rate))
    assert report.kept == {"Kick.bvh": pytest.approx(5, abs=0.07)}
    assert (report.left_out, report.errors, report.warnings) == ({}, [], [])
    (stretch,) = library_of(rig).stretches
    assert np.diff(stretch.pelvis[:, 1]) * -30 == pytest.approx(PACE, rel=0.03)
    assert soles_of(stretch)[..., 2].min(axis=(1, 2)) == pytest.approx(0, abs=0.012)
    joints = joints_of(stretch.rotations, stretch.pelvis)
    assert (joints[:, both("hand"), 2] < 1.0).all()


def _arc(start, seconds):
    return np.sin(np.pi * np.clip((np.arange(241) / 30 - start) / seconds, 0, 1))


def _spoil(motion, reason):
    """At 4 s."""
    if reason == "glitches":
        motion["place"][120, 0] += 1.0
    elif reason == "T-poses":
        for arm in ("LeftArm", "RightArm"):
            motion[arm] *= 1 - np.minimum(2 * _arc(3.4, 1.2), 1)[:, None]
    elif reason == "gestures":
        motion["LeftArm"][:, 0] += 150 * _arc(3.4, 1.2)
    elif reason == "kicks":
        motion["RightUpLeg"][:, 1] -= 90 * _arc(3.7, 0.6)
    elif reason == "jumps and hops":
        motion["place"][:, 1] += 0.35 * _arc(3.7, 0.6)
    elif reason == "climbing":
        motion["place"][:, 1] += np.clip(np.arange(241) / 30 - 3.5, 0, 1) * 0.3
    elif reason == "stumbles":
        motion["place"][:, 0] += 0.25 * _arc(3.7, 0.6) ** 2
    else:
        motion["Spine"] = 88 * _arc(3.2, 1.6)[:, None] * (0, 1, 0)
        motion["Hips"] = motion["Spine"] / 4


@pytest.mark.parametrize(
    "reason",
    [
        *("glitches", "T-poses", "gestures", "kicks", "jumps and hops", "climbing", "stumbles"),
        "lying and sitting",
    ],
)
def test_what_is_not_locomotion_is_cut_out_of_a_walk(rig, tmp_path, reason):
    _spoil(motion := walk(8), reason)
    report = api.add_motion_library(rig, write_bvh(tmp_path / "Walk.bvh", motion))
    times = kept_times(rig)
    assert reason in report.left_out
    assert np.abs(times - 4).min() > (0.02 if reason == "glitches" else 0.3)
    assert (times < 2.5).sum() >= 74
    assert (times > 5.5).sum() >= 74
    assert report.seconds + sum(report.left_out.values()) == pytest.approx(8, abs=0.07)


def test_a_walk_on_the_spot_is_refused(rig, tmp_path):
    motion = walk(3)
    motion["place"][:, 2] = 0
    with pytest.raises(api.Error, match=r"Treadmill.*sliding feet.*really walking"):
        api.add_motion_library(rig, write_bvh(tmp_path / "Treadmill.bvh", motion))
    assert library_of(rig) is None


def test_stiff_toes_stay_flat_as_the_heel_rises_and_straighten_in_the_air():
    rotations = np.tile([1.0, 0, 0, 0], (2, 21, 1))
    rotations[:, both("foot") + both("toe")] = about_axis(0, np.radians([[[35.0]]]))[0]
    stretch = Stretch(rotations, np.array([[0, 0, 1.02], [0, 0, 1.3]]))
    heights = soles_of(stretch)[0, 0, :, 2]
    assert heights == pytest.approx([0, 0.1], abs=0.02)
    tips = rotated(with_bending_toes(stretch).rotations[:, both("toe")[0]], np.array([0, -1.0, 0]))
    assert np.degrees(np.arcsin(tips[:, 2])) == pytest.approx([0, -35], abs=0.1)


def test_bad_files_are_named_and_the_rest_of_a_folder_loads_once(rig, tmp_path):
    good = write_bvh(tmp_path / "b.bvh", walk(2))
    shutil.copy(good, tmp_path / "copy.bvh")
    (tmp_path / "a cut.bvh").write_bytes(good.read_bytes()[:-900])
    (tmp_path / "empty.fbx").touch()
    (tmp_path / "junk.glb").write_bytes(b"glTF" * 9)
    (tmp_path / "notes.txt").write_text("Not motion")
    before = fingerprint()
    report = api.add_motion_library(rig, [tmp_path, tmp_path / "gone.bvh"])
    assert list(report.kept) == ["b.bvh"]
    named = [each.split('"')[1] for each in report.errors]
    assert named == ["a cut.bvh", "empty.fbx", "junk.glb", "gone.bvh"]
    assert not differences(before)

    first = library_of(rig)
    assert "already has" in api.add_motion_library(rig, good).warnings[0]
    assert library_of(rig) is first
    more = write_bvh(tmp_path / "slow.bvh", walk(3, speed=0.8))
    assert api.add_motion_library(rig, [good, more]).seconds == pytest.approx(5, abs=0.14)
    assert bpy.data.texts.keys() == [report.name]
    assert rig.tp_controller.motion_style != "matched"


def test_adding_to_a_shared_library_leaves_the_others_as_they_were(rig, tmp_path):
    api.add_motion_library(rig, write_bvh(tmp_path / "a.bvh", walk(2)))
    twin, before = rig.copy(), library_of(rig)
    report = api.add_motion_library(rig, write_bvh(tmp_path / "b.bvh", walk(2, speed=0.8)))
    assert twin.name in report.warnings[0]
    assert library_of(twin) is before
    assert len(library_of(rig).stretches) == 2


@pytest.mark.parametrize("given", [None, 3, [], "", [None], ["a\0.bvh"], "x" * 5000])
def test_what_is_no_file_is_refused(rig, given):
    with pytest.raises(api.Error, match=r"Give|Choose|Check"):
        api.add_motion_library(rig, given)


def test_too_much_is_refused_before_anything_is_read(rig, tmp_path, monkeypatch):
    path = write_bvh(tmp_path / "0.bvh", walk(600))
    for number in range(1, 25):
        (tmp_path / f"{number}.bvh").hardlink_to(path)
    monkeypatch.setattr(adding, "captures_in_file", lambda *_: pytest.fail("It was read"))
    with pytest.raises(api.Error, match=r"250 minutes.*at most 240"):
        api.add_motion_library(rig, tmp_path)


@pytest.mark.parametrize("suffix", ["fbx", "glb"])
def test_other_formats_give_the_same_walk_and_state_their_length(rig, tmp_path, suffix):
    scene, path = bpy.context.scene, tmp_path / f"Walk.{suffix}"
    scene.render.fps, scene.frame_end = 30, 91
    bpy.ops.import_anim.bvh(filepath=str(write_bvh(tmp_path / "Walk.bvh", walk(3))))
    if suffix == "fbx":
        bpy.ops.export_scene.fbx(filepath=str(path), use_selection=True)
    else:
        bpy.ops.export_scene.gltf(filepath=str(path), use_selection=True)
    assert stated_seconds(path) == pytest.approx(3, abs=0.04)
    api.add_motion_library(rig, path)
    assert np.ptp(kept_times(rig)) == pytest.approx(3, abs=0.1)


def test_it_pauses_after_each_file_and_stores_nothing_until_the_end(rig, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "SLICE_SECONDS", -1.0)
    monkeypatch.setattr(progress, "_WORK_PER_CATCHING_UP", -1.0)
    paths = [write_bvh(tmp_path / f"{e}.bvh", walk(2, speed=e)) for e in (0.8, 1.0)]
    stop = iter([False, False, True])
    assert in_slices(lambda: api.add_motion_library(rig, paths), lambda: next(stop))[0] is None
    assert not bpy.data.texts
    report, shown = in_slices(lambda: api.add_motion_library(rig, paths))
    assert list(report.kept) == ["0.8.bvh", "1.0.bvh"]
    assert shown[-1] == 'Read "1.0.bvh", 2 of 2'


@pytest.mark.slow
def test_a_take_is_read_with_its_path_and_the_buttons_switch_the_style(scene, tmp_path):
    rig = bpy.context.view_layer.objects.active = add_mannequin()
    add_floor()
    api.configure(rig, motion_style="natural")
    action = recorded(rig, leg(2) + leg(1.5, degrees=90))
    scene.frame_set(106)
    travel, before = rig.matrix_world.translation.xy.length, fingerprint()
    assert bpy.ops.tp_controller.add_library_action(action=action.name) == {"FINISHED"}
    (stretch,) = library_of(rig).stretches
    assert np.hypot(*(stretch.pelvis[-1] - stretch.pelvis[0])[:2]) == pytest.approx(travel, rel=0.1)
    assert rig.tp_controller.motion_style == "matched"
    assert not differences(before)
    write_bvh(tmp_path / "Walk.bvh", walk(2))
    assert bpy.ops.tp_controller.add_motion_library(directory=str(tmp_path)) == {"FINISHED"}
    assert len(library_of(rig).stretches) == 2


def test_the_manual(rig, tmp_path, monkeypatch):
    (tmp_path / "mocap").mkdir()
    write_bvh(tmp_path / "mocap" / "Walk.bvh", walk(2))
    monkeypatch.chdir(tmp_path)
    assert run_examples("motion-library.md", api=api, rig=rig)["report"].kept


@pytest.mark.slow
def test_short_real_takes_are_told_apart_by_their_motion_alone(rig, tmp_path):
    """Their names, which the add-on never sees, say what they show."""
    files = sorted(corpus_file("mocap", "accad").glob("*.bvh"))
    for number, path in enumerate(files):
        shutil.copy(path, tmp_path / f"{number}.bvh")
    report = api.add_motion_library(rig, tmp_path)
    assert not report.errors
    for number, path in enumerate(files):
        share = report.kept.get(f"{number}.bvh", 0.0) / stated_seconds(path)
        if path.stem.endswith(("_Lie", "_Skip", "SwingArms")):
            assert share < 0.15, path.stem
        elif any(word in path.stem for word in ("Lie", "Skip", "Hop", "Leap")):
            assert share < 0.7, path.stem
        elif "QuickSidestep" not in path.stem:  # He dodges, with an arm held up.
            assert share > 0.97, path.stem


@pytest.mark.slow
def test_long_real_takes_lose_their_first_frames_their_jumps_and_their_drift(rig, tmp_path):
    for name in ("Jumps1", "Pushes1", "Crouching1", "RunPivotTurn1"):
        packed = corpus_file("mocap", "o3de", f"{name}.fbx.xz").read_bytes()
        (tmp_path / f"{name}.fbx").write_bytes(lzma.decompress(packed))
    report = api.add_motion_library(rig, tmp_path)
    shares = {name: e / stated_seconds(tmp_path / name) for name, e in report.kept.items()}
    assert max(shares["Jumps1.fbx"], shares["Pushes1.fbx"]) < 0.6
    assert min(shares["Crouching1.fbx"], shares["RunPivotTurn1.fbx"]) > 0.9
    for stretch in library_of(rig).stretches:
        lowest = soles_of(stretch)[..., 2].min(axis=(1, 2))
        assert abs(np.median(lowest)) < 0.01
        assert -0.04 < lowest.min() < lowest.max() < 0.15
        assert np.abs(np.diff(stretch.pelvis, axis=0)).max() < 0.15
