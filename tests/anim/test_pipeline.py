"""The pose pipeline, against what Blender evaluates."""

import math
import random

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

from support import footwork, rigs
from support.corpus import load_rig
from support.takes import copy_of, everything
from tp_controller import api
from tp_controller.anim import pipeline
from tp_controller.anim.blending import ClipBlender
from tp_controller.anim.frame import AnimationFrame, Playhead
from tp_controller.anim.modifiers import MODIFIERS
from tp_controller.anim.modifiers.foot_ik import FootIK
from tp_controller.anim.modifiers.modifier import PoseModifier
from tp_controller.play.rig_instance import RigInstance
from tp_controller.rig.hierarchy import RigHierarchy


def assert_shows_the_pipelines_pose(rig, instance, frame):
    hierarchy, evaluator = RigHierarchy(rig), instance.pipeline.evaluator
    depsgraph = bpy.context.view_layer.depsgraph
    channels = evaluator.channels([frame])
    assert len(channels) > 20
    for (owner, path), row in channels.items():
        shown = np.array(hierarchy.owners[owner].evaluated_get(depsgraph).path_resolve(path))
        assert shown == pytest.approx(row[0], abs=2e-3), path


def install(monkeypatch, *kinds):
    monkeypatch.setattr(pipeline, "MODIFIERS", sorted([*MODIFIERS, *kinds], key=lambda e: e.order))


class Nod(PoseModifier):
    order = 200

    def __init__(self, animation_set):
        super().__init__(animation_set)
        self.rotates = [animation_set.profile.parts["head"]]

    def apply(self, pose, body, frame, curves):
        pose.rotate(self.rotates[0], Quaternion((1, 0, 0), 0.5))


class Squat(PoseModifier):
    order = 0

    def __init__(self, animation_set):
        super().__init__(animation_set)
        self.translates = [animation_set.profile.pelvis]

    def apply(self, pose, body, frame, curves):
        pose.translate(self.translates[0], Vector((0, 0, -0.03)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mannequin", "upper body", "quaternius-ual"])
def test_the_viewport_shows_the_pipelines_pose(scene, monkeypatch, name):
    rig = load_rig(name) if name == "quaternius-ual" else rigs.mannequin()
    footwork.add_hill(footwork.STAIRS)
    if name == "upper body":
        api.configure(rig, upper_body_attacks=True)
        install(monkeypatch, Nod)
    chance, most_playing = random.Random(1), 0
    with api.Play(rig) as play:
        for command in everything():
            play.step(command)
            frame = play.show(chance.random())._presentation.player
            assert frame.modified
            most_playing = max(most_playing, len(frame.playheads))
            assert_shows_the_pipelines_pose(rig, play._session.instances[0], frame)
    assert most_playing >= 3


def head_rotations(rig):
    """Relative to the rig's object, through a run with an attack."""
    rotations = []
    with api.Play(rig) as play:
        for tick in range(40):
            play.step(api.Command(move=(0, 1), pressed=["attack"] if tick == 10 else []))
            play.show()
            rotations.append(rig.pose.bones["head"].matrix.to_quaternion())
    return rotations, play.take


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"upper_body_attacks": True}, {"foot_ik": False}], ids=str)
def test_a_modifier_acts_on_all_clips_in_play_and_in_the_take(scene, monkeypatch, settings):
    rig, scene.render.fps = rigs.mannequin(), 60
    api.configure(rig, **settings)
    plain, _ = head_rotations(rig)
    install(monkeypatch, Nod)
    nodding, take = head_rotations(rig)
    api.bake(take, rig, frame_start=0)
    for frame, (before, after) in enumerate(zip(plain, nodding, strict=True), 1):
        assert abs(after.dot(Quaternion((1, 0, 0), 0.5) @ before)) > math.cos(0.002)
        scene.frame_set(frame)
        assert abs(after.dot(rig.pose.bones["head"].matrix.to_quaternion())) > math.cos(0.002)


def test_foot_ik_sees_the_work_of_an_earlier_modifier(scene, monkeypatch):
    rig = rigs.mannequin()
    plain = footwork.watch(rig, footwork.hold(0.3))
    install(monkeypatch, Squat)
    with api.Play(rig) as play:
        for _ in range(18):
            play.step()
        play.show()
        heights = {bone.name: (rig.matrix_world @ bone.head).z for bone in rig.pose.bones}
    assert heights["head"] == pytest.approx(plain.joints["head"][-1, 2] - 0.03, abs=0.005)
    # Without it, the feet would have sunk by all of the 3 cm.
    assert heights["foot.L"] > plain.joints["foot.L"][-1, 2] - 0.02


@pytest.mark.slow
def test_a_modifier_of_a_constrained_bone_is_left_out(scene, monkeypatch):
    rig = rigs.mannequin()
    rig.pose.bones["head"].constraints.new("COPY_ROTATION")
    install(monkeypatch, Nod)
    with api.Play(rig) as play:
        kinds = [type(each) for each in play._session.instances[0].pipeline.modifiers]
    assert FootIK in kinds and Nod not in kinds


def test_a_frame_that_has_been_through_no_tick_still_moves_the_legs(scene):
    """The clip list's preview shows such frames."""
    rig, knees = rigs.mannequin(), []
    bpy.context.view_layer.update()
    instance = RigInstance(rig, scene, bpy.context.view_layer)
    try:
        walk = instance.animation_set.clips["walk"]
        for time in np.linspace(0, walk.duration, 9):
            instance.show(
                AnimationFrame(*instance.start, (Playhead(0, "walk", walk, time, 1),), ())
            )
            bpy.context.view_layer.update()
            knees.append(rig.pose.bones["shin.L"].head.y)
    finally:
        instance.close()
    assert np.ptp(knees) > 0.2


@pytest.mark.slow
def test_copies_of_a_character_are_blended_together_and_pose_as_they_would_alone(
    scene, monkeypatch
):
    rig, sizes = rigs.mannequin(), []

    def played():
        with api.Play(rig) as play:
            return [play.step(each)._presentation.player.modified for each in everything(60)]

    alone = played()
    for number in range(3):
        copy = copy_of(rig, f"Copy {number + 1}", y=30 + 17.3 * number)
        copy.rotation_euler.z = 0.7 * number
        api.configure(copy, opponent="stand")
    blend = ClipBlender.blend
    monkeypatch.setattr(ClipBlender, "blend", lambda *e: sizes.append(len(e[1])) or blend(*e))
    assert np.array(played()) == pytest.approx(np.array(alone), abs=1e-4)
    assert sizes == [4] * 61


@pytest.mark.slow
def test_a_copy_with_a_driver_is_not_blended_as_if_it_had_none(scene):
    rig = rigs.mannequin()
    copy = copy_of(rig, "Driven", y=30)
    api.configure(copy, opponent="stand")
    copy.pose.bones["root"].driver_add("scale", 0).driver.expression = "1"
    with api.Play(rig) as play:
        rigs.hold(play, api.Command(), 10)
        play.show()
        for one, other in zip(rig.pose.bones, copy.pose.bones, strict=True):
            assert one.tail[:] == pytest.approx(other.tail[:], abs=1e-3)


def test_bones_that_the_user_poses_during_play_go_back(scene):
    rig = rigs.mannequin()
    # The toes, which the idle holds still, are then no modifier's.
    api.configure(rig, foot_ik=False)
    with api.Play(rig) as play:
        play.step()
        play.show()
        instance = play._session.instances[0]
        assert instance._output._muted_channels["idle"]
        for _, path in instance.animation_set.in_place["idle"].rows:
            rig.path_resolve(path)[1] += 0.3
        assert_shows_the_pipelines_pose(rig, instance, play.show()._presentation.player)


def test_a_modifier_shows_on_a_rig_whose_clips_key_nothing_else(scene, monkeypatch):
    class Wave(Nod):
        angle = 0.0

        def __init__(self, animation_set):
            PoseModifier.__init__(self, animation_set)
            self.rotates = [animation_set.skeleton.node_named("head")]

        def apply(self, pose, body, frame, curves):
            self.angle += 0.1
            pose.rotate(self.rotates[0], Quaternion((1, 0, 0), self.angle))

    install(monkeypatch, Wave)
    rig, angles = rigs.stick(), []
    with api.Play(rig) as play:
        for _ in range(5):
            play.step()
            play.show()
            head = rig.evaluated_get(bpy.context.view_layer.depsgraph).pose.bones["head"]
            rotation = head.matrix @ head.bone.matrix_local.inverted()
            angles.append(rotation.to_euler().x)
    assert angles == pytest.approx([0.2, 0.3, 0.4, 0.5, 0.6], abs=1e-3)
