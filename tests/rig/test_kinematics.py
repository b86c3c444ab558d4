"""Poses that are worked out from two evaluations must be those that Blender's timeline shows."""

import bpy
import numpy as np
import pytest

from support.lookalikes import add_rigify
from support.sampling import FRAMES, add_clip, add_rig, constrain, drive, played, sampled
from tp_controller.anim.skeleton import TRANSFORMS, rotation_property
from tp_controller.rig import cache, disk_cache
from tp_controller.rig.borrowing import borrow_clips

MODES = ("QUATERNION", "AXIS_ANGLE", "XYZ", "ZXY", "YZX")
CHAINS = {"a": "", "b": "a", "c": "b", "d": "c", "e": "a", "f": "e", "g": "", "h": "g"}


def random_clip(rig, random, bones):
    keys = {}
    for bone in (rig.pose.bones[name] for name in bones):
        for name in ("location", rotation_property(bone.rotation_mode), "scale"):
            rest, reach = TRANSFORMS[name], 0.8 if name.startswith("rotation") else 0.2
            keys[bone.path_from_id(name)] = rest + random.uniform(
                -reach, reach, (FRAMES, len(rest))
            )
    return add_clip(rig, keys)


def assert_as_played(rig, action):
    poses, count = sampled(rig, action)
    assert np.abs(poses - played(rig, action)).max() < 1e-3
    return count


@pytest.mark.parametrize("seed", range(6))
def test_bones_that_ride_on_keyed_ones_take_two_evaluations(scene, seed):
    random, rig = np.random.default_rng(seed), add_rig(CHAINS, seed)
    for bone in rig.pose.bones:
        bone.rotation_mode, bone.bone.use_local_location = (
            random.choice(MODES),
            random.random() < 0.5,
        )
    constrain(rig, "e", "COPY_TRANSFORMS", "h")
    assert assert_as_played(rig, random_clip(rig, random, "abdfgh")) == 2


@pytest.mark.parametrize("seed", range(40))
def test_any_mix_of_constraints_and_flags_gives_what_blender_shows(scene, seed):
    random, rig = np.random.default_rng(seed), add_rig(CHAINS, seed)
    kinds = ("COPY_LOCATION", "COPY_ROTATION", "COPY_TRANSFORMS", "CHILD_OF", "DAMPED_TRACK", "IK")
    kind, owner = random.choice([*kinds, "STRETCH_TO", "TRACK_TO", "FLOOR"]), random.choice([*"df"])
    influence = random.choice([1.0, 1.0, 0.5, 0.0])
    constrain(rig, owner, kind, random.choice([*"gh"]), influence=influence)
    odd = rig.data.bones[random.choice([*"bcef"])]
    odd.use_inherit_rotation = random.random() < 0.8
    odd.inherit_scale = random.choice(["FULL", "FULL", "NONE", "ALIGNED"])
    assert_as_played(rig, random_clip(rig, random, random.choice([*CHAINS], 3, replace=False)))


def swing_with_a_dip():
    """Its extreme is upwards, so the probe pose never sees the dip."""
    angles = np.zeros((FRAMES, 3))
    angles[3, 0], angles[8, 0] = -0.5, 1.0
    return {'pose.bones["g"].rotation_euler': angles}


def test_a_limit_that_acts_in_one_frame_only_is_not_missed(scene):
    rig = add_rig(CHAINS)
    rig.pose.bones["g"].rotation_mode = "XYZ"
    constrain(rig, "g", "LIMIT_ROTATION", owner_space="LOCAL", use_limit_x=True, max_x=2.0)
    assert_as_played(rig, add_clip(rig, swing_with_a_dip()))


@pytest.mark.parametrize("through_a_property", [False, True])
def test_a_driver_that_acts_in_one_frame_only_is_not_missed(scene, through_a_property):
    rig, source = add_rig(CHAINS), 'pose.bones["g"].rotation_euler[0]'
    rig.pose.bones["g"].rotation_mode = "XYZ"
    if through_a_property:
        rig.data["bend"] = rig["bend"] = 0.0
        drive(rig, '["bend"]', -1, "x", source)
        source = '["bend"]'
    drive(rig, 'pose.bones["c"].location', 0, "min(x, 0)", source)
    assert_as_played(rig, add_clip(rig, swing_with_a_dip()))


def test_a_switch_that_a_clip_keys_is_followed(scene):
    rig = add_rig(CHAINS)
    switch = constrain(rig, "c", "COPY_TRANSFORMS", "h").path_from_id("influence")
    assert_as_played(rig, add_clip(rig, {switch: np.eye(FRAMES)[:, 5:6]}))


def test_a_bone_that_starts_with_no_size_is_followed(scene):
    rig = add_rig(CHAINS)
    scales = np.linspace((0, 0, 0), (1, 1, 1), FRAMES)
    assert_as_played(rig, add_clip(rig, {'pose.bones["b"].scale': scales}))


def test_rigify_takes_two_evaluations_and_has_every_joint_in_place(scene, tmp_path, monkeypatch):
    rig = add_rigify()
    name = borrow_clips(rig, None, scene, scene.view_layers[0], roles=["dodge"]).clips["dodge"]
    action = bpy.data.actions[name]
    monkeypatch.setenv(disk_cache.FOLDER_VARIABLE, str(tmp_path))
    cache.forget()
    poses, count = sampled(rig, action)
    errors = np.abs(poses - played(rig, action, np.linspace(*action.frame_range, len(poses))))
    names = rig.pose.bones.keys()
    body = [at for at, name in enumerate(names) if name.startswith(("DEF-", "ORG-"))]
    feet = [at for at in body if "foot" in names[at] or "toe" in names[at]]
    assert count == 2
    assert errors[:, body, :, 3].max() < 5e-4 and errors[:, feet].max() < 2e-3
