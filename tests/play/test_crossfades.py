import math
import random

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

from support.corpus import load_rig
from support.rigs import IDLE, JUMP, RUN, WALK, add_clip, gait, hold, joint, mannequin, stick
from tp_controller import api


def turns_of(rig):
    return np.array([bone.matrix_basis.to_quaternion() for bone in rig.pose.bones])


def angles_between(one, other):
    return 2 * np.arccos(np.minimum(np.abs(np.sum(one * other, axis=-1)), 1))


def hand_angle(rig):
    return rig.pose.bones["hand.L"].matrix_basis.to_euler().z


def posed(rig, name, path, value):
    return add_clip(
        rig,
        name,
        24,
        lambda s: {("hand.L", path): value, ("head", "location"): (0, s * (1 - s), 0)},
    )


@pytest.mark.parametrize(
    ("mode", "path", "first", "second"),
    [
        (
            "QUATERNION",
            "rotation_quaternion",
            Quaternion((0, 0, 1), 0.5),
            -Quaternion((0, 0, 1), 0.7),
        ),
        ("XYZ", "rotation_euler", (0, 0, 0.5), (0, 0, 0.7 - math.tau)),
        ("XYZ", "rotation_euler", (0, 0, 0.5), (math.pi, math.pi, 0.7 + math.pi)),
        ("AXIS_ANGLE", "rotation_axis_angle", (0.5, 0, 0, 1), (-0.7, 0, 0, -1)),
    ],
)
def test_another_spelling_of_a_rotation_blends_the_short_way(scene, mode, path, first, second):
    rig = stick()
    rig.pose.bones["hand.L"].rotation_mode = mode
    posed(rig, "Idle", path, first)
    posed(rig, "Jump", path, second)
    with api.Play(rig) as play:
        for command in [IDLE, JUMP, *[IDLE] * 8]:
            weight = play.step(command).weights.get("jump", 0)
            play.show()
            assert hand_angle(rig) == pytest.approx(0.5 + 0.2 * weight, abs=1e-3)
    assert weight == 1


def test_a_channel_that_one_clip_lacks_fades_to_rest(scene):
    rig = stick()
    posed(rig, "Idle", "location", (0.3, 0, 0))
    gait(rig, "Walk", 1.4)
    with api.Play(rig) as play:
        for _ in range(60):
            weight = play.step(WALK).weights.get("idle", 0)
            play.show()
            assert rig.pose.bones["hand.L"].location.x == pytest.approx(0.3 * weight, abs=1e-4)


def test_a_clip_that_keys_few_bones_leaves_the_rest_as_in_the_idle(scene):
    rig = stick()
    bones = ("hand.L", "hand.R", "head")
    add_clip(rig, "Idle", 24, lambda _: {(bone, "location"): (0.2, 0, 0) for bone in bones})
    add_clip(rig, "Hit", 24, lambda s: {("head", "location"): (0, s, 0)})
    with api.Play(rig) as play:
        play.damage(1)
        assert hold(play, IDLE, 20)[-1].weights == {"hit": 1}
        play.show()
        assert rig.pose.bones["hand.L"].location.x == pytest.approx(0.2)


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
@pytest.mark.parametrize("cut_at", [8, 24, 27, 30, 45, 59, 200])
def test_a_full_turn_can_be_cut_anywhere_without_a_spin(scene, mode, cut_at):
    rig = stick()
    rig.pose.bones["hand.L"].rotation_mode = mode

    def spin(share):
        if mode == "XYZ":
            return {("hand.L", "rotation_euler"): (0, 0, math.tau * share)}
        half = math.pi * share
        return {("hand.L", "rotation_quaternion"): (math.cos(half), 0, 0, math.sin(half))}

    add_clip(rig, "Dodge", 24, spin)
    add_clip(rig, "Hit", 24, lambda s: {("head", "location"): (0, s, 0)})
    with api.Play(rig) as play:
        angles = []
        for tick in range(90):
            if tick == cut_at:
                play.damage(1)
            play.step(api.Command(pressed={"dodge"} if tick == 0 else ()))
            for share in (0.5, 1.0):
                play.show(share)
                angles.append(hand_angle(rig))
    # Half a turn in a 0.1 s fade is 0.26 a half tick, and 0.33 where a quaternion is fastest.
    assert np.abs(np.diff(np.unwrap(angles))).max() < 0.4
    assert math.sin(angles[-1] / 2) == pytest.approx(0, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "mannequin",
        *(pytest.param(n, marks=pytest.mark.slow) for n in ("quaternius-ual", "kaykit-knight")),
    ],
)
def test_mashed_buttons_never_pop_a_bone(scene, name):
    """A tick may move a bone as far as a clip itself does, plus its share of a fade's half turn."""
    rig = mannequin() if name == "mannequin" else load_rig(name)
    api.configure(rig, dodge_cooldown=0, max_health=1e6, foot_ik=False)
    report = api.set_up(rig)
    data = rig.animation_data
    fastest = np.zeros(len(rig.pose.bones))
    for action in report.clips.values():
        data.action = bpy.data.actions[action]
        if hasattr(data, "action_slot"):
            data.action_slot = data.action.slots[0]
        poses = []
        for frame in np.arange(*data.action.frame_range, 24 / 60):
            scene.frame_set(int(frame), subframe=frame % 1)
            poses.append(turns_of(rig))
        fastest = np.maximum(
            fastest, angles_between(np.array(poses[1:]), np.array(poses[:-1])).max(axis=0)
        )
    chance = random.Random(7)
    with api.Play(rig) as play:
        play.show()
        last, held, move = turns_of(rig), (), (0, 0)
        for _ in range(700):
            if chance.random() < 0.1:
                move = chance.choice([(0, 0), (0, 1), (1, 0), (0, -0.5)])
                held = chance.choice([(), (), {"sprint"}, {"walk"}, {"strafe"}, {"crouch"}])
            if chance.random() < 0.02:
                play.damage(1)
            pressed = {chance.choice(["jump", "dodge", "attack"])} if chance.random() < 0.05 else ()
            snap = play.step(api.Command(move, held=held, pressed=pressed))
            play.show()
            now = turns_of(rig)
            assert sum(snap.weights.values()) == pytest.approx(1)
            assert (angles_between(now, last) <= 1.5 * fastest + math.pi / 6).all(), snap.weights
            last = now


def test_the_pose_comes_from_real_nla_strips(scene):
    rig = mannequin()
    api.configure(rig, foot_ik=False)
    with api.Play(rig) as play:
        hold(play, RUN, 60)
        play.show()
        running = joint(rig, "hand.L")
        strips = [s for t in rig.animation_data.nla_tracks if not t.mute for s in t.strips]
        loudest = max(strips, key=lambda strip: strip.influence)
        loudest.strip_time += 15
        rig.update_tag(refresh={"TIME"})
        bpy.context.view_layer.update()
        assert rig.animation_data.action is None
        assert np.linalg.norm(joint(rig, "hand.L") - running) > 0.1


def test_a_loop_whose_ends_differ_does_not_pop_at_the_wrap(scene):
    rig = stick()
    add_clip(rig, "Idle", 24, lambda share: {("hand.L", "location"): (0.2 * share, 0, 0)})
    with api.Play(rig) as play:
        places = []
        for _ in range(130):
            play.step()
            play.show()
            places.append(rig.pose.bones["hand.L"].location.x)
    assert np.abs(np.diff(places)).max() < 0.03
