import math

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Quaternion

from support import blockout
from support.rigs import IDLE, RUN, WALK, add_clip, gait, hold, idle, joint, mannequin, stick
from tp_controller import api
from tp_controller.anim.clip import Clip, chain

CARRIERS = {
    "root bone": ({"root": True}, "root"),
    "hips under a root": ({"root": True}, "hips"),
    "hips alone": ({"root": False}, "hips"),
    "object": ({"root": False}, "object"),
    "object as hips": ({"root": False, "origin_height": 1.0}, "object"),
}


def walker(kind, **options):
    build, carrier = CARRIERS[kind]
    rig = stick(**build)
    idle(rig)
    gait(rig, "Walk", 1.4, carrier=carrier, **options)
    return rig


@pytest.mark.slow
def test_the_mannequin_covers_100_strides_in_100_loops(scene):
    rig = mannequin()
    with api.Play(rig) as play:
        start = hold(play, WALK, 120)[-1]
        play.show()
        foot = joint(rig, "foot.L") - start.position
        end = hold(play, WALK, 6000)[-1]
        play.show()
        assert joint(rig, "foot.L") - end.position == pytest.approx(foot, abs=2e-3)
    assert math.dist(start.position, end.position) == pytest.approx(100 * 1.5, rel=1e-5)


@pytest.mark.parametrize("kind", CARRIERS)
def test_every_carrier_gives_the_same_path_and_keeps_bob_and_sway(scene, kind):
    rig = walker(kind)
    assert api.settings(rig).walk_speed == pytest.approx(1.4, rel=1e-4)
    with api.Play(rig) as play:
        start = hold(play, WALK, 90)[-1].position
        hips, feet = [], []
        for tick in range(1, 151):
            snap = play.step(WALK)
            play.show()
            assert snap.position == pytest.approx((0, start[1] - 1.4 * tick / 60, 0), abs=1e-3)
            hips.append(joint(rig, "hips") - snap.position)
            feet.append(joint(rig, "foot.L"))
    assert np.ptp(hips, axis=0) == pytest.approx((0.06, 0, 0.04), abs=3e-3)
    assert np.mean(hips, axis=0) == pytest.approx((0, 0, 1), abs=0.025)
    feet = np.array(feet)
    is_planted = feet[:, 2] < feet[:, 2].min() + 1e-4
    slides = np.linalg.norm(np.diff(feet, axis=0), axis=1)[is_planted[1:] & is_planted[:-1]]
    assert len(slides) > 50
    assert slides.max() < 1e-3


@pytest.mark.parametrize("kind", CARRIERS)
def test_a_moved_turned_and_scaled_rig_goes_the_way_it_faces(scene, kind):
    rig = walker(kind)
    rig.location = (30, -20, 5 + 2 * rig.location.z)
    rig.rotation_quaternion = Quaternion((0, 0, 1), 2.0)
    rig.scale = (2, 2, 2)
    with api.Play(rig) as play:
        first = play.step(IDLE)
        start = hold(play, WALK, 90)[-1]
        end = hold(play, WALK, 120)[-1]
        play.show()
        assert joint(rig, "hips") - end.position == pytest.approx((0, 0, 2), abs=0.09)
    assert first.position == pytest.approx((30, -20, 5), abs=1e-3)
    moved = np.subtract(end.position, start.position)
    assert moved == pytest.approx((5.6 * math.sin(2), -5.6 * math.cos(2), 0), abs=5e-3)


def test_eased_travel_is_followed_within_the_loop(scene):
    def along(share):
        return -1.4 * (share - 0.1 * math.sin(math.tau * share))

    rig = walker("root bone", path=lambda share: (0, along(share), 0))
    with api.Play(rig) as play:
        speeds = [-snap.velocity[1] for snap in hold(play, WALK, 180)[-60:]]
    swing = 0.1 * math.tau
    assert np.mean(speeds) == pytest.approx(1.4, rel=1e-4)
    assert (min(speeds), max(speeds)) == pytest.approx(
        (1.4 - 1.4 * swing, 1.4 + 1.4 * swing), abs=0.02
    )


@pytest.mark.parametrize("kind", CARRIERS)
def test_four_quarter_turns_make_a_whole_one(scene, kind):
    build, carrier = CARRIERS[kind]
    rig = stick(**build)
    idle(rig)
    turn = gait(rig, "Turn", 0.0, carrier=carrier, path=lambda s: (0, 0, math.pi / 2 * s * s))
    api.configure_clip(rig, "extra_1", action=turn)
    with api.Play(rig) as play:
        headings = [play.step(IDLE).heading]
        for _ in range(4):
            headings.append(play.step(api.Command(pressed={"extra_1"})).heading)
            headings += [snap.heading for snap in hold(play, IDLE, 80)]
            play.show()
            left = joint(rig, "hand.L") - joint(rig, "hand.R")
            assert left[:2] / 0.8 == pytest.approx(
                (math.cos(headings[-1]), math.sin(headings[-1])), abs=0.02
            )
    assert np.unwrap(headings)[-1] - headings[0] == pytest.approx(math.tau, abs=1e-4)


def test_a_gait_in_place_gets_its_speed_from_its_feet(scene):
    rig = stick()
    gait(rig, "Walk", 1.2, frames=32, carrier=None)
    assert api.settings(rig).walk_speed == pytest.approx(1.2 * 24 / 32, rel=0.005)


@pytest.mark.parametrize("carrier", ["root", None])
def test_a_chosen_speed_scales_the_playback_rate(scene, carrier):
    rig = stick()
    gait(rig, "Walk", 1.4, carrier=carrier)
    api.configure(rig, walk_speed=2.8)
    with api.Play(rig) as play:
        snaps = hold(play, WALK, 420)[-300:]
    assert snaps[-1].velocity == pytest.approx((0, -2.8, 0), abs=1e-3)
    assert sum(event.name == "footstep" for snap in snaps for event in snap.events) == 20


def test_a_clips_rate_scales_its_speed(scene):
    rig = walker("root bone")
    api.configure_clip(rig, "walk", rate=0.5)
    with api.Play(rig) as play:
        assert hold(play, WALK, 90)[-1].velocity[1] == pytest.approx(-0.7, rel=1e-3)


@pytest.mark.parametrize("carrier", ["root", "hips", None])
def test_gaits_that_start_on_other_feet_blend_in_step(scene, carrier):
    rig = stick()
    gait(rig, "Walk", 1.2, frames=48, carrier=carrier, cycles=2)
    gait(rig, "Run", 2.0, frames=16, carrier=carrier, phase=0.5)
    with api.Play(rig) as play:
        half = api.Command(move=(0, 0.75))
        assert hold(play, half, 90)[-1].weights == pytest.approx({"walk": 0.5, "run": 0.5})
        gaps, places = [], []
        for _ in range(120):
            snap = play.step(half)
            play.show()
            gaps.append(joint(rig, "foot.L")[1] - joint(rig, "foot.R")[1])
            places.append(joint(rig, "foot.L"))
    # Out of step, the two strides would cancel.
    assert max(gaps) == pytest.approx((1.2 + 2.0) / 4, rel=0.05)
    assert snap.velocity[1] == pytest.approx(-(1.2 + 3.0) / 2, rel=0.01)
    slides = np.abs(np.diff(np.array(places)[:, 1])) * 60
    assert np.percentile(slides, 40) < 0.02


def test_a_death_that_moves_the_hips_is_not_travel(scene):
    rig = walker("hips alone")
    add_clip(rig, "Death", 24, lambda share: {("hips", "location"): (0, share, -0.8 * share)})
    with api.Play(rig) as play:
        play.damage(1000)
        snap = hold(play, RUN, 90)[-1]
        play.show()
        assert joint(rig, "hips") == pytest.approx((0, 1, 0.2), abs=1e-3)
    assert snap.position == pytest.approx((0, 0, 0), abs=1e-6)


def test_ik_targets_that_travel_beside_the_hips_stay_with_them(scene):
    rig = stick(root=False)
    rig.data.bones["hand.L"].use_deform = False
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["hand.L"].parent = None
    bpy.ops.object.mode_set(mode="OBJECT")
    add_clip(
        rig, "Walk", 24, lambda s: {(b, "location"): (0, -2 * s, 0) for b in ("hips", "hand.L")}
    )
    with api.Play(rig) as play:
        for _ in range(10):
            snap = hold(play, WALK, 13)[-1]
            play.show()
            assert joint(rig, "hand.L") - snap.position == pytest.approx((0.4, 0, 1.2), abs=1e-3)


def test_a_root_that_follows_a_control_bone_travels(scene):
    rig = stick()
    bpy.ops.object.mode_set(mode="EDIT")
    control = rig.data.edit_bones.new("control")
    control.tail, control.use_deform = (0, 0.2, 0), False
    bpy.ops.object.mode_set(mode="OBJECT")
    follow = rig.pose.bones["root"].constraints.new("COPY_TRANSFORMS")
    follow.target, follow.subtarget = rig, "control"
    gait(rig, "Walk", 1.4, carrier="control")
    with api.Play(rig) as play:
        snap = hold(play, WALK, 100)[-1]
        play.show()
        assert joint(rig, "root") == pytest.approx(snap.position, abs=1e-3)
    assert snap.velocity[1] == pytest.approx(-1.4, rel=1e-3)


@pytest.mark.parametrize(("mode", "speed", "drift"), [("REMOVE", 1.4, 0.0), ("KEEP", None, 1.4)])
def test_root_motion_modes(scene, mode, speed, drift):
    rig = walker("root bone", path=lambda share: (0, -1.4 * share**2, 0))
    api.configure_clip(rig, "walk", root_motion=mode)
    api.configure(rig, walk_speed=1.4)
    with api.Play(rig) as play:
        hold(play, WALK, 90)
        offsets = []
        for _ in range(200):
            snap = play.step(WALK)
            play.show()
            offsets.append(joint(rig, "root")[1] - snap.position[1])
            assert speed is None or snap.velocity[1] == pytest.approx(-speed, rel=1e-3)
    assert np.ptp(offsets) == pytest.approx(drift, abs=0.1)


@given(st.floats(0, 5), st.lists(st.floats(0, 0.9), min_size=1, max_size=20), st.floats(-2, 2))
def test_travel_along_an_arc_adds_up_however_it_is_cut(start, steps, bend):
    def arc(time):
        turn = bend * time
        if abs(bend) < 1e-3:
            return (turn * time / 2, -time, turn)
        return ((1 - math.cos(turn)) / bend, -math.sin(turn) / bend, turn)

    clip = Clip(duration=1.0, loop=True, path=[arc(index / 400) for index in range(401)])
    total, time = (0.0, 0.0, 0.0), start
    for step in steps:
        total = chain(total, clip.travel(time, time + step))
        time += step
    assert total == pytest.approx(arc(time - start), abs=1e-3)


def test_a_foot_that_lingers_while_flat_gives_the_speed_of_its_whole_stance(scene):
    def foot(phase):
        """Over half a second it goes back 0.7, fast on heel and toe and slowly in between."""
        if (phase := phase % 1.0) > 0.5:
            return (0, 0.35 - 1.4 * (phase - 0.5), 0.12 * math.sin(math.tau * (phase - 0.5))), 0.0
        along = 2 * phase + 0.12 * math.sin(2 * math.tau * phase)
        pitch = 0.0 if 0.13 < phase < 0.37 else 0.45
        return (0, 0.7 * along - 0.35, 0.2 * math.sin(pitch)), pitch

    rig = stick()
    for side in "LR":
        bone = f"foot.{side}"
        sole = blockout.block(bone, (0.1, 0.2, 0.02), location=(0, -0.1, 0))
        sole.parent, sole.parent_type, sole.parent_bone = rig, "BONE", bone
    blockout.block("Body", (0.2, 0.2, 0.8), location=(0, 0, 1), parent=rig)

    def pose_at(share):
        pose = {}
        for bone, (place, pitch) in (("foot.L", foot(share)), ("foot.R", foot(share + 0.5))):
            pose[bone, "location"] = place
            pose[bone, "rotation_quaternion"] = Quaternion((1, 0, 0), -pitch)
        return pose

    add_clip(rig, "Walk", 24, pose_at)
    idle(rig)
    assert api.settings(rig).walk_speed == pytest.approx(1.4, rel=0.1)
