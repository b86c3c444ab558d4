"""The upper-body layer and extra actions, checked on the bones that Blender poses."""

import bpy
import numpy as np
import pytest

from support.fingerprint import differences, fingerprint
from support.moves import (
    ATTACKS,
    DT,
    FORWARD,
    GAITS,
    capsule,
    floor,
    go,
    leading,
    mannequin,
    seconds_in,
    speed,
    states,
    ticks_of,
)
from support.rigs import joint
from tp_controller import api

pytestmark = pytest.mark.usefixtures("scene")
LEGS = {"root", "hips"} | {f"{b}.{s}" for b in ("thigh", "shin", "foot", "toe") for s in "LR"}


def pose(play, rig):
    play.show()
    return {bone.name: np.array(bone.matrix_basis) for bone in rig.pose.bones}


def after(rig, move, press, ticks=12):
    with api.Play(rig) as play:
        go(play, 60, move)
        last = go(play, ticks, move, press=press)[-1]
        return pose(play, rig), last


def assert_layered(layered, below, above, mask):
    for name, matrix in layered.items():
        assert matrix == pytest.approx((above if name in mask else below)[name], abs=2e-3), name
    assert sum(abs(above[name] - below[name]).max() > 0.1 for name in mask) >= 2


@pytest.mark.slow_after_first
@pytest.mark.parametrize("mask", ["automatic", "bone", "collection"])
def test_the_legs_run_while_the_arms_attack(mask):
    floor()
    rig = mannequin(*GAITS, *ATTACKS)
    (running, _), (attacking, _) = after(rig, FORWARD, ()), after(rig, (0, 0), "attack")
    bones = rig.data.bones
    expected = set(bones.keys()) - LEGS
    if mask == "bone":
        api.configure(rig, upper_body_bone="shoulder.L")
        expected = {"shoulder.L", *(bone.name for bone in bones["shoulder.L"].children_recursive)}
    elif mask == "collection":
        expected, group = (
            {"upper_arm.R", "forearm.R", "forearm.L"},
            rig.data.collections.new("Arms"),
        )
        for name in expected:
            group.assign(bones[name])
        api.configure(rig, upper_body_collection="Arms")
    api.configure(rig, upper_body_attacks=True)
    layered, last = after(rig, FORWARD, "attack")
    assert_layered(layered, running, attacking, expected)
    assert (last.state, speed(last)) == ("run", pytest.approx(4.5, abs=0.01))


def test_the_upper_body_goes_back_to_the_run_and_gives_way_to_a_hit():
    floor()
    rig = mannequin(*GAITS, *ATTACKS, "Hit", upper_body_attacks=True)
    poses = []
    for press in ((), "attack"):
        with api.Play(rig) as play:
            go(play, 50, FORWARD, press=press)
            poses.append(pose(play, rig))
            go(play, 3, FORWARD, press=press)
            go(play, 10, FORWARD, press="hurt")
            poses.append(pose(play, rig))
    for plain, attacked in zip(poses[:2], poses[2:], strict=True):
        assert np.array(list(attacked.values())) == pytest.approx(
            np.array(list(plain.values())), abs=1e-4
        )


def test_an_upper_body_combo_needs_no_clips_and_works_in_the_air():
    floor()
    capsule("Dummy", (0, -1, 0), opponent="stand")
    with api.Play(capsule(upper_body_attacks=True)) as play:
        seen = go(play, 4, press={"attack", "jump"}) + go(play, 90, press="attack")
    assert ticks_of(seen, "attack") == [0, 27]
    assert states(seen) == ["jump", "fall", "land", "idle"]
    assert seen[-1].opponents["Dummy"].health == 80


def test_with_no_clip_an_upper_body_attack_still_shows():
    rig = mannequin("Idle", upper_body_attacks=True)
    with api.Play(rig) as play:
        go(play, 13, press="attack")
        play.show()
        assert joint(rig, "head")[1] < -0.3


def test_a_mask_that_names_no_bone_warns_and_falls_back():
    rig = mannequin("Idle", "Attack_1", upper_body_attacks=True, upper_body_bone="tail")
    assert any('"tail"' in warning for warning in api.set_up(rig).warnings)


def with_extra(clip="Attack_3", **options):
    floor()
    rig = mannequin(*GAITS, clip)
    api.configure_clip(rig, "extra_1", action=clip, **options)
    return rig


@pytest.mark.parametrize(("root_motion", "far"), [("auto", 1), ("remove", 0), ("keep", 0)])
def test_an_extra_plays_once_with_or_without_its_root_motion(root_motion, far):
    with api.Play(with_extra(root_motion=root_motion)) as play:
        seen = go(play, 80, press="extra_1")
    assert states(seen) == ["extra_1", "idle"]
    assert leading(seen[20]) == "extra_1"
    assert seconds_in(seen, "extra_1") == pytest.approx(0.9, abs=DT)
    assert -seen[-1].position[1] == pytest.approx(far, abs=0.05)


def test_a_looping_extra_travels_on_until_the_next_press():
    with api.Play(with_extra(trigger="loop")) as play:
        seen = go(play, 3 * 54, press="extra_1")
        assert states(seen) == ["extra_1"]
        assert -seen[-1].position[1] == pytest.approx(3, abs=0.1)
        assert states(go(play, 20, press="extra_1")) == ["idle"]


def test_a_held_extra_lasts_while_the_button_is_down():
    with api.Play(with_extra(trigger="hold")) as play:
        assert states(go(play, 100, held={"extra_1"}, press="extra_1")) == ["extra_1"]
        assert states(go(play, 20)) == ["idle"]


def test_a_dodge_a_jump_or_a_hit_cuts_an_extra_short():
    with api.Play(with_extra(trigger="loop")) as play:
        for button, state in (("dodge", "dodge"), ("jump", "jump"), ("hurt", "hit")):
            go(play, 10, press="extra_1")
            seen = go(play, 100, press=button)
            assert (seen[0].state, seen[-1].state) == (state, "idle")


def test_an_upper_body_extra_leaves_the_legs_running():
    rig = with_extra("Attack_2")
    (running, _), (acting, _) = after(rig, FORWARD, ()), after(rig, (0, 0), "extra_1")
    api.configure_clip(rig, "extra_1", upper_body=True)
    layered, last = after(rig, FORWARD, "extra_1")
    assert_layered(layered, running, acting, set(layered) - LEGS)
    assert last.state == "run"


def test_extras_can_be_added_changed_and_emptied_during_play():
    floor()
    rig = mannequin(*GAITS, "Attack_2")
    api.set_up(rig)
    before = fingerprint()
    with api.Play(rig) as play:
        assert states(go(play, 20, press="extra_2")) == ["idle"]
        api.configure_clip(rig, "extra_2", action="Attack_2", trigger="loop")
        assert states(go(play, 80, press="extra_2")) == ["extra_2"]
        api.configure_clip(rig, "extra_2", upper_body=True)
        assert states(go(play, 20, FORWARD)) == ["run"]
        assert states(go(play, 20, FORWARD, press="extra_2")) == ["run"]
        assert abs(pose(play, rig)["forearm.L"] - np.eye(4)).max() > 0.1
        api.configure_clip(rig, "extra_2", upper_body=False)
        assert states(go(play, 20, press="extra_2")) == ["extra_2"]
        api.configure_clip(rig, "extra_2", action=None)
        assert states(go(play, 20)) == ["idle"]
    assert not differences(before)
    assert bpy.data.actions["Attack_2"].users
