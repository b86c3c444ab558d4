"""A motion library stays in the .blend, goes wherever its character does, and is shared."""

import bpy
import numpy as np
import pytest

from support.libraries import small_library
from support.lookalikes import add_mannequin, new_file
from tp_controller import api
from tp_controller.anim.matching.body import joints_of
from tp_controller.anim.matching.database import coverage_of
from tp_controller.anim.matching.library import MotionLibrary, Stretch
from tp_controller.blender.duplicates import linked_copy
from tp_controller.blender.motion_libraries import KEY, summary_of
from tp_controller.blender.properties import edit_count
from tp_controller.rig.motion_library import encoding, storage
from tp_controller.rig.motion_library.storage import assign, block_of, library_of


def random_stretch(seed, count=40):
    random = np.random.default_rng(seed)
    rotations = random.normal(size=(count, 21, 4))
    pelvis = random.uniform(-500, 500, 3) + random.uniform(-0.5, 0.5, (count, 3)).cumsum(axis=0)
    return Stretch(rotations / np.linalg.norm(rotations, axis=-1, keepdims=True), pelvis)


def gap(one, other):
    joints = [joints_of(each.rotations, each.pelvis) for each in (one, other)]
    return np.linalg.norm(joints[0] - joints[1], axis=-1).max()


@pytest.fixture
def rig(scene):
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    scene.collection.objects.link(rig)
    assign(rig, MotionLibrary((random_stretch(0),)), "Moves")
    storage._decoded.clear()
    return rig


def test_every_joint_is_kept_within_two_millimetres():
    for stretch in map(random_stretch, range(20)):
        assert gap(stretch, encoding.decoded(encoding.encoded(stretch))) < 0.002


def test_asking_adds_nothing_to_an_object(scene):
    plain = bpy.data.objects.new("Plain", None)
    assert library_of(plain) is None
    assert not plain.is_property_set("tp_controller")


def test_copies_and_equal_libraries_share_one_and_a_change_is_an_edit(rig, scene):
    copy, other = linked_copy(rig, scene.collection), bpy.data.objects.new("Other", None)
    bpy.context.view_layer.objects.active = rig
    rig.select_set(True)
    bpy.ops.object.duplicate()
    before = edit_count()
    assign(other, MotionLibrary((random_stretch(0),)), "Again")
    assert edit_count() != before
    assert bpy.data.texts.keys() == ["Moves"]
    assert all(library_of(each) is library_of(rig) for each in (copy, other, bpy.context.object))


@pytest.mark.parametrize("how", ["open", "append", "link", "override"])
def test_it_comes_with_its_character(rig, tmp_path, how):
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "a.blend")))
    new_file()
    if how != "open":
        with bpy.data.libraries.load(path, link=how != "append") as (_, wanted):
            wanted.objects = ["Rig"]
        (found,) = wanted.objects
        bpy.context.scene.collection.objects.link(found)
        if how == "override":
            found.override_create(remap_local_usages=True)
        bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "b.blend")))
    bpy.ops.wm.open_mainfile(filepath=path)
    (stretch,) = library_of(bpy.context.scene.objects["Rig"]).stretches
    assert gap(stretch, random_stretch(0)) < 0.002


def test_one_whose_linked_file_has_gone_says_so(rig, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(source := tmp_path / "a.blend"))
    new_file()
    with bpy.data.libraries.load(str(source), link=True) as (_, wanted):
        wanted.texts = ["Moves"]
    bpy.ops.object.armature_add()
    bpy.context.object.tp_controller.motion_library = wanted.texts[0]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "b.blend"))
    source.unlink()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "b.blend"))
    with pytest.raises(api.Error, match=r"missing.*a\.blend.*Put that file back"):
        library_of(bpy.context.object)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("version", 2, "newer.*Update"),
        ("version", "one", "damaged"),
        ("data", b"other bytes", "damaged"),
        ("data", 7, "damaged"),
        ("sources", "{", "damaged.*add its files again"),
    ],
)
def test_one_that_cannot_be_read_says_why_and_is_left_alone(rig, name, value, words):
    block_of(rig)[KEY][name] = value
    with pytest.raises(api.Error, match=words):
        library_of(rig)
    with pytest.raises(api.Error, match=words):
        api.add_motion_library(rig, "Walk.bvh")
    assert block_of(rig)[KEY][name] == value


@pytest.mark.slow
def test_the_mannequins_own_play_covers_its_gaits_at_its_speeds(scene):
    rig = add_mannequin()
    library, settings = small_library(rig), api.settings(rig)
    summary = summary_of(block_of(rig))
    assert summary.seconds == library.seconds > 25
    assert summary.lacks == coverage_of(library).lacks
    for gait in ("walk", "run", "crouch"):
        speed = getattr(settings, f"{gait}_speed")
        assert summary.gaits[gait].slowest < speed < summary.gaits[gait].fastest
        assert coverage_of(library).gaits[gait].usual == pytest.approx(speed, rel=0.03)
