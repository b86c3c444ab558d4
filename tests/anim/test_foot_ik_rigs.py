"""Foot placement on rigs of every build: it works where there are legs, and harms no other."""

import bpy
import numpy as np
import pytest

from support import corpus, lookalikes, rigs
from support import footwork as fw
from support.fingerprint import differences, fingerprint
from tp_controller import api


def taken_bones(rig):
    with api.Play(rig) as play:
        return {
            path.split('"')[1] for _, path in play._session.instances[0].pipeline.evaluator.modified
        }


def assert_stands_on_a_ramp(rig):
    size = api.settings(rig).size
    api.configure(rig, foot_ik=False)
    flat = fw.watch(rig, fw.hold(0.3))
    api.configure(rig, foot_ik=True)
    ground = fw.add_hill(fw.RAMP_20, size)
    rig.location.y -= 3 * size
    rig.location.z += ground(-3 * size)
    before = fingerprint()
    sloped = fw.watch(rig, fw.hold(0.3))
    heights = sloped.balls[-1, :, 2] - ground(sloped.balls[-1, :, 1])
    assert np.abs(heights - flat.balls[-1, :, 2]).max() < 0.01 * size
    assert not differences(before)


@pytest.mark.slow
@pytest.mark.parametrize("name", corpus.RIGS)
def test_corpus_rigs(scene, name):
    rig = corpus.load_rig(name)
    if name == "ozz-pab":
        files = ("crossarms.fbx", "walk.fbx", "jog.fbx")
        api.import_clips(rig, [corpus.corpus_file("rigs", name, file) for file in files])
    commands = fw.hold(0.2) + fw.walk(1) + fw.run(0.7) + fw.hold(0.5, pressed={"jump"})
    on, off = fw.with_and_without(rig, commands)
    if name in ("kenney-platformer", "tps-red-robot"):
        assert np.array_equal(on.soles, off.soles)
        return
    assert on.locked[5].all()
    assert np.abs(on.soles - off.soles)[:12].max() < 0.003 * on.size
    assert fw.jerks(on).max() < fw.jerks(off).max() + 0.04
    assert_stands_on_a_ramp(rig)


@pytest.mark.slow
def test_rigify_is_placed_through_its_fk_controls(scene):
    rig = lookalikes.add_rigify()
    source = lookalikes.add_mannequin()
    bpy.data.batch_remove([each for each in bpy.data.actions if each.name not in ("Idle", "Walk")])
    api.borrow_clips(rig, source)
    bpy.data.batch_remove([source, *source.children])
    on, off = fw.with_and_without(rig, fw.walk(2.2))
    assert on.locked[60:].mean() > 0.5
    assert np.abs(on.balls - off.balls)[70:].max() < 0.04
    limbs = {f"{bone}_fk.{side}" for bone in ("thigh", "shin", "foot") for side in "LR"}
    assert taken_bones(rig) == {"torso", "head", *limbs}
    assert_stands_on_a_ramp(rig)


@pytest.mark.slow
def test_an_idle_with_folded_arms_is_not_taken_to_face_backwards(scene):
    rig = corpus.load_rig("ozz-pab")
    files = ("crossarms.fbx", "walk.fbx")
    api.import_clips(rig, [corpus.corpus_file("rigs", "ozz-pab", file) for file in files])
    track = fw.watch(rig, fw.hold(0.1) + fw.walk(0.5))
    assert (track.joints["LeftUpLeg"] - track.joints["RightUpLeg"])[:, 0].min() > 0.15


@pytest.mark.slow
def test_rigify_is_placed_through_its_ik_controls(scene):
    rig = lookalikes.add_rigify()
    rigs.add_clip(rig, "Idle", 8, lambda _: {("torso", "location"): (0, 0, -0.05)})
    assert taken_bones(rig) == {"torso", "head", "foot_ik.L", "foot_ik.R"}
    assert_stands_on_a_ramp(rig)


@pytest.mark.parametrize("mode", ["ZXY", "AXIS_ANGLE"])
def test_other_rotation_modes_and_a_mirrored_scale(scene, mode):
    rig = lookalikes.add_mannequin(clips=False)
    for bone in rig.pose.bones:
        bone.rotation_mode = mode
    rig.scale = (-2, 2, 2)
    rigs.idle(rig)
    assert_stands_on_a_ramp(rig)


def test_a_figure_without_knees_is_left_alone(scene):
    rig = rigs.stick()
    rigs.idle(rig)
    rigs.gait(rig, "Walk", 1.2)
    assert taken_bones(rig) == {"head"}


@pytest.mark.slow
def test_legs_that_something_else_holds_are_left_alone(rig):
    anchor = bpy.data.objects.new("Anchor", None)
    bpy.context.collection.objects.link(anchor)
    anchor.location = (0.1, 0, 0.085)
    reach = rig.pose.bones["shin.L"].constraints.new("IK")
    reach.target, reach.chain_count = anchor, 2
    assert taken_bones(rig) == {"upper_chest", "neck", "head"}
