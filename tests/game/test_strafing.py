"""Strafing with clips that go their own ways, and the length of a dodge."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Matrix

from support import corpus, rigs
from support.moves import GAITS, LEFT, floor, go, leading, mannequin, speed, until
from tp_controller import api
from tp_controller.anim.clip import Clip
from tp_controller.anim.gaits import MAX_TWIST, towards

EIGHT_WAYS = range(0, 360, 45)


def strafe(play, rig, degrees, toes, held=(), ticks=50):
    """The last tick, and the median speed of planted toes as a share of the body's."""
    move = (-math.sin(math.radians(degrees)), math.cos(math.radians(degrees)))
    go(play, 55, move, {"strafe", *held})
    paths = []
    for _ in range(ticks):
        last = go(play, 1, move, {"strafe", *held})[0]
        play.show()
        paths.append([rigs.joint(rig, toe) for toe in toes])
    paths = np.array(paths)
    is_low = paths[..., 2] < paths[..., 2].min(axis=0) + 0.015
    slides = np.linalg.norm(np.diff(paths[..., :2], axis=0), axis=2)[is_low[1:] & is_low[:-1]]
    assert last.heading == pytest.approx(0, abs=1e-3)
    assert np.array(last.velocity[:2]) / speed(last) == pytest.approx(-np.array(move), abs=0.01)
    return last, np.median(slides) * 60 / speed(last)


def stepping(rig, name, degrees, stride):
    turn = Matrix.Rotation(math.radians(degrees), 3, "Z")

    def pose_at(share):
        feet = {"foot.L": share, "foot.R": share + 0.5}
        return {(foot, "location"): turn @ rigs.foot_at(at, stride) for foot, at in feet.items()}

    rigs.add_clip(rig, name, 24, pose_at)


def test_feet_stay_planted_between_a_slanting_strafe_and_a_short_step_back(scene):
    floor()
    rig = rigs.stick()
    rigs.idle(rig)
    clips = {"run": (0, 2.4), "run_left": (60, 2.4), "run_right": (-60, 2.4)}
    for role, (degrees, stride) in {**clips, "run_back": (180, 0.7)}.items():
        stepping(rig, role, degrees, stride)
    api.configure(rig, foot_ik=False)
    with api.Play(rig) as play:
        seen = {way: strafe(play, rig, way, ("foot.L", "foot.R")) for way in EIGHT_WAYS}
        go(play, 60)
        play.show()
        assert rig.matrix_world.to_euler().z == pytest.approx(0, abs=1e-4)
    assert max(slide for _, slide in seen.values()) < 0.05
    for way, role in ((90, "run_left"), (270, "run_right")):
        assert seen[way][0].weights == pytest.approx({role: 1.0})
        assert speed(seen[way][0]) == pytest.approx(2.4, rel=0.02)


def facing_of(rig, left, right):
    x, y, _ = rigs.joint(rig, left) - rigs.joint(rig, right)
    return math.degrees(math.atan2(y, x))


def test_clips_that_turn_the_hips_blend_without_sliding_and_the_chest_stays_ahead(scene):
    floor()
    rig = mannequin(*GAITS, "Run_Left", "Run_Right")
    with api.Play(rig) as play:
        slides = {way: strafe(play, rig, way, ("toe.L", "toe.R"))[1] for way in (45, 120, 150)}
        chest = []
        for _ in range(42):  # One stride of the run, which plays in reverse here.
            go(play, 1, (-0.5, -math.sqrt(0.75)), {"strafe"})
            play.show()
            chest.append(facing_of(rig, "upper_arm.L", "upper_arm.R"))
        assert math.degrees(rig.matrix_world.to_euler().z) == pytest.approx(-30, abs=0.5)
    assert max(slides.values()) < 0.1
    assert np.mean(chest) == pytest.approx(0, abs=3)


@pytest.mark.slow
def test_the_knight_strafes_with_its_strafes(scene):
    rig = corpus.load_rig("kaykit-knight")
    api.configure(rig, foot_ik=False)
    with api.Play(rig) as play:
        seen = {way: strafe(play, rig, way, ("toes.l", "toes.r")) for way in (45, 90, 135)}
    assert leading(seen[90][0]) == "run_left" and seen[90][0].weights["run_left"] > 0.9
    assert speed(seen[90][0]) == pytest.approx(speed(seen[45][0]), rel=0.05)
    assert max(slide for _, slide in seen.values()) < 0.2


def way_of(degrees):
    return math.sin(math.radians(degrees)), -math.cos(math.radians(degrees))


@given(
    st.lists(st.tuples(st.floats(-40, 40), st.floats(0.3, 5)), min_size=3, max_size=3),
    st.floats(-180, 180),
)
def test_weights_speed_and_twist_never_jump_as_the_direction_turns(sideways, degrees):
    clips = {"run": Clip(duration=1.0, speed=3.0)}
    for index, (way, (slant, pace)) in enumerate(
        zip(("left", "back", "right"), sideways, strict=True), 1
    ):
        clips[f"run_{way}"] = Clip(duration=1.0, speed=pace, direction=way_of(90 * index + slant))

    def numbers(at):
        gaits, twist = towards(clips, "run", 1.0, 3.0, way_of(at))
        weights = [gaits[role].weight if role in gaits else 0.0 for role in clips]
        assert sum(weights) == pytest.approx(1) and abs(twist) <= MAX_TWIST + 1e-9
        return [*weights, twist, sum(e.weight * e.speed for e in gaits.values()) / 5]

    sweep = np.array([numbers(degrees + step / 20) for step in range(100)])
    assert np.abs(np.diff(sweep, axis=0)).max() < 0.03


def test_a_dodge_distance_scales_root_motion_once_it_is_set(scene):
    floor()
    rig = mannequin("Idle", "Dodge_Forward", "Dodge_Left", dodge_cooldown=0)
    assert api.settings(rig).dodge_distance == pytest.approx(3.0, abs=0.01)

    def distances():
        for move in ((0, 1), LEFT):
            start = go(play, 40)[-1].position
            go(play, 1, move, {"strafe"}, "dodge")
            yield math.dist(start, until(play, lambda s: s.state != "dodge")[-1].position)

    with api.Play(rig) as play:
        assert list(distances()) == pytest.approx([3.0, 1.8], abs=0.03)
        for wanted in (2.5, 6.0, 0.0):
            api.configure(rig, dodge_distance=wanted)
            assert list(distances()) == pytest.approx([wanted] * 2, abs=0.03)
