"""Measurements are kept across restarts, and never outlast an edit that changes them."""

import os

import bpy
import numpy as np
import pytest

from support.sampling import FRAMES, add_clip, add_rig, constrain, drive, played, sampled
from tp_controller.blender import compat
from tp_controller.rig import cache, disk_cache
from tp_controller.rig.set_up import analyse


class Case:
    """A limb with a limit, an IK chain and a driver, and an Empty that another bone looks at."""

    def __init__(self):
        parents = {"a": "", "b": "a", "c": "b", "d": "a", "e": "d", "goal": "", "f": "a", "g": "f"}
        self.rig = rig = add_rig(parents)
        self.bones, self.empty = rig.pose.bones, bpy.data.objects.new("Empty", None)
        bpy.context.scene.collection.objects.link(self.empty)
        self.bones["a"].rotation_mode = self.bones["b"].rotation_mode = "XYZ"
        self.limit = constrain(
            rig, "b", "LIMIT_ROTATION", owner_space="LOCAL", use_limit_x=True, max_x=0.6
        )
        self.ik = constrain(rig, "e", "IK", "goal", chain_count=2)
        self.track = constrain(rig, "g", "DAMPED_TRACK", target=self.empty)
        rig["reach"], self.empty["lift"] = 0.2, 0.1
        self.driver = drive(rig, 'pose.bones["c"].location', 0, "x * 2", '["reach"]')
        drive(rig, 'pose.bones["c"].location', 1, "x", '["lift"]', self.empty)
        ramp = np.linspace((0, 0, 0), (1, 0, 0), FRAMES)
        keys = {f'pose.bones["{name}"].rotation_euler': ramp for name in "ab"}
        self.action = add_clip(rig, keys | {'pose.bones["a"].scale': 1 + ramp})

    def sampled(self):
        self.rig.update_tag()
        self.empty.update_tag()
        return sampled(self.rig, self.action)


@pytest.fixture
def case(scene, tmp_path, monkeypatch):
    monkeypatch.setenv(disk_cache.FOLDER_VARIABLE, str(tmp_path / "kept"))
    cache.forget()
    return Case()


def add_driver_modifier(case):
    case.driver.modifiers.new("LIMITS").use_max_y = True


EDITS = {
    "limit": lambda e: setattr(e.limit, "max_x", 0.3),
    "space": lambda e: setattr(e.limit, "owner_space", "POSE"),
    "influence": lambda e: setattr(e.limit, "influence", 0.5),
    "muted": lambda e: setattr(e.limit, "enabled", False),
    "chain": lambda e: setattr(e.ik, "chain_count", 1),
    "target": lambda e: setattr(e.ik, "subtarget", "c"),
    "ik lock": lambda e: setattr(e.bones["d"], "lock_ik_x", True),
    "unkeyed pose": lambda e: setattr(e.bones["goal"], "location", (0.2, 0, 0)),
    "hinge": lambda e: setattr(e.bones["c"].bone, "use_inherit_rotation", False),
    "inherit scale": lambda e: setattr(e.bones["c"].bone, "inherit_scale", "NONE"),
    "expression": lambda e: setattr(e.driver.driver, "expression", "x * 3"),
    "driver's curve": add_driver_modifier,
    "property": lambda e: e.rig.__setitem__("reach", 0.4),
    "outside property": lambda e: e.empty.__setitem__("lift", 0.3),
    "outside target": lambda e: setattr(e.empty, "location", (3, 0, 0)),
    "place beside that target": lambda e: setattr(e.rig, "location", (0, 3, 0)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_never_missed(case, edit):
    before, _ = case.sampled()
    EDITS[edit](case)
    after, _ = case.sampled()
    assert np.abs(after - before).max() > 0.01
    assert np.abs(after - played(case.rig, case.action)).max() < 1e-3


def test_edits_to_a_curve_that_move_no_key_are_not_missed(case):
    curve = next(compat.curves_of(case.action))
    curve.keyframe_points[4].interpolation = "BACK"
    for _ in range(2):
        curve.keyframe_points.remove(curve.keyframe_points[5])
    bump = curve.modifiers.new("GENERATOR")
    bump.use_additive = bump.use_restricted_range = True
    bump.frame_end, bump.frame_start, bump.coefficients = 9.1, 8.9, (0.1, 0)
    for holder, name, value in ((curve.keyframe_points[4], "back", 9), (bump, "mute", True)):
        before = case.sampled()[0]
        setattr(holder, name, value)
        assert np.abs(case.sampled()[0] - before).max() > 0.005


def test_an_edit_to_a_mesh_that_a_bone_clings_to_is_not_missed(case):
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    constrain(case.rig, "f", "SHRINKWRAP", target=cube)
    case.sampled()
    for vertex in cube.data.vertices:
        vertex.co *= 3
    assert np.abs(case.sampled()[0] - played(case.rig, case.action)).max() < 1e-3


def test_nothing_is_measured_again_after_reopening_in_another_pose(case, tmp_path):
    before, count = case.sampled()
    played(case.rig, case.action)
    case.action.use_fake_user = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rig.blend"))
    bpy.ops.wm.revert_mainfile()
    cache.forget()
    after, again = sampled(bpy.data.objects["Rig"], bpy.data.actions[0])
    assert count > 0 and again == 0 and np.array_equal(after, before)


def test_moving_a_rig_that_looks_at_nothing_outside_measures_nothing(case):
    case.bones["g"].constraints.remove(case.track)
    constrain(case.rig, "g", "TRACK_TO", "c")
    case.sampled()
    case.rig.location, case.rig.rotation_euler = (4, 5, 0), (0, 0, 1)
    assert case.sampled()[1] == 0
    case.rig.rotation_euler.x = 1
    assert np.abs(case.sampled()[0] - played(case.rig, case.action)).max() < 1e-3


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) * 2 // 3] ^= 0x55
    path.write_bytes(data)


DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-40]),
    "a wrong byte": flip_a_byte,
    "other arrays": lambda path: np.savez(path, name=path.name, tracks=np.zeros(3)),
    "objects": lambda path: np.savez(path, name=np.array([{}], dtype=object)),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_files_are_measured_again(case, damage):
    before, _ = case.sampled()
    for path in list(disk_cache.folder().iterdir()):
        DAMAGE[damage](path)
    cache.forget()
    assert np.array_equal(case.sampled()[0], before)


def test_a_folder_that_cannot_be_written_does_no_harm(case):
    disk_cache.folder().write_text("A file is in the way.")
    assert np.abs(case.sampled()[0] - played(case.rig, case.action)).max() < 1e-3


def test_a_file_counts_only_under_its_own_name_and_version(case, monkeypatch):
    disk_cache.save(b"one", {"numbers": np.zeros(3)})
    (one,) = disk_cache.folder().iterdir()
    disk_cache.save(b"two", {"numbers": np.ones(3)})
    (two,) = set(disk_cache.folder().iterdir()) - {one}
    two.write_bytes(one.read_bytes())
    assert disk_cache.load(b"one") and disk_cache.load(b"two") is None
    monkeypatch.setattr(disk_cache, "FORMAT_VERSION", disk_cache.FORMAT_VERSION + 1)
    assert disk_cache.load(b"one") is None


def test_the_folder_drops_what_was_used_longest_ago_and_nothing_of_others(case, monkeypatch):
    monkeypatch.setattr(disk_cache, "MAX_BYTES", 45_000)
    disk_cache.folder().mkdir()
    (disk_cache.folder() / "notes.npz").write_bytes(bytes(100_000))
    for number in range(5):
        for path in disk_cache.folder().iterdir():
            os.utime(path, (0, path.stat().st_mtime - 10))
        disk_cache.load(bytes([0]))
        disk_cache.save(bytes([number]), {"numbers": np.zeros(1250)})
    assert [n for n in range(5) if disk_cache.load(bytes([n]))] == [0, 2, 3, 4]
    assert (disk_cache.folder() / "notes.npz").exists()


def test_two_characters_without_clips_do_not_share_a_pose(scene):
    small, large = add_rig({"a": "", "b": "a"}), add_rig({"a": "", "b": "a", "c": "b"}, seed=1)
    for rig in (small, large):
        built = analyse(rig, scene, scene.view_layers[0], rematch=True)[0]
        assert len(built.standing.first_pose) == 1 + len(rig.pose.bones)
