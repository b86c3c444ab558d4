"""The mannequin on flat ground, stairs, ramps and platforms, as Blender poses it."""

import numpy as np
import pytest

from support import blockout
from support import footwork as fw
from support.fingerprint import differences, fingerprint
from tp_controller import api


def knee_bends(track):
    """Radians, positive the right way, for a character that faces -Y."""
    bends = []
    for side in "LR":
        hip, knee, ankle = (track.joints[f"{bone}.{side}"] for bone in ("thigh", "shin", "foot"))
        thigh, shin = knee - hip, ankle - knee
        bends.append(np.arctan2(np.cross(thigh, shin)[:, 0], (thigh * shin).sum(axis=1)))
    return np.array(bends)


@pytest.mark.slow
def test_planted_toes_stay_put_through_blends_turns_and_stops(rig):
    on, off = fw.with_and_without(rig, fw.wander())
    slide, unplaced = (t.ball_speeds[t.planted()] / api.settings(rig).walk_speed for t in (on, off))
    assert slide.mean() < 0.02 < unplaced.mean()
    # It has not escaped the measure by hovering. A steady walk has each ball down half the time.
    assert on.planted().mean() > 0.45
    assert [each.position for each in on.snapshots] == [each.position for each in off.snapshots]
    assert fw.jerks(on).max() < fw.jerks(off).max() + 0.03
    # Having stopped, it steps back into its idle stance.
    assert np.abs(on.balls[-1] - off.balls[-1]).max() < 0.061


@pytest.mark.slow
@pytest.mark.parametrize("gait", [fw.hold, fw.walk, fw.run])
def test_a_good_clip_on_flat_ground_is_left_as_it_is(rig, gait):
    # After a start, the stride takes a few seconds to get back into step with the capsule's.
    on, off = fw.with_and_without(rig, gait(7))
    for name, path in on.joints.items():
        assert np.linalg.norm(path - off.joints[name], axis=1)[350:].max() < 0.02, name


@pytest.mark.slow
@pytest.mark.parametrize("ascent", [fw.STAIRS, fw.RAMP_20, fw.RAMP_40], ids=["stairs", "20", "40"])
@pytest.mark.parametrize(("gait", "seconds"), [(fw.walk, 6.5), (fw.run, 2.6)])
def test_planted_soles_meet_the_ground(rig, ascent, gait, seconds):
    ground = fw.add_hill(ascent)
    track = fw.watch(rig, gait(seconds))
    resting = fw.standing_still(track)
    assert resting.mean() > (0.3 if gait is fw.walk else 0.08)
    assert np.abs(fw.sole_gaps(track, ground)[resting]).max() < 0.02
    # The ball itself is supported, and does not hang over an edge.
    balls = track.balls[..., 2] - ground(track.balls[..., 1])
    assert balls[resting].max() < 0.025 + 0.02
    assert (fw.sole_gaps(track, ground) < -0.03).mean() < 0.04
    assert knee_bends(track).min() > 0.1


@pytest.mark.slow
@pytest.mark.parametrize("ascent", [fw.STAIRS, fw.RAMP_40], ids=["stairs", "40"])
@pytest.mark.parametrize(("gait", "seconds"), [(fw.run, 2.6), (fw.sprint, 1.9)])
def test_a_runner_stays_tall_and_smooth_on_steep_ground(rig, ascent, gait, seconds):
    ground = fw.add_hill(ascent)
    rig.location.y = 1.0
    on, off = fw.with_and_without(rig, gait(seconds))
    assert on.snapshots[-1].position[1] < -2 * ascent[-1][0] - 0.5
    hips = on.joints["hips"]
    # Some of the drop only makes up for the capsule, which rides above steep ground.
    assert (off.joints["hips"] - hips)[:, 2].max() < 0.36
    assert (hips[:, 2] - ground(hips[:, 1])).min() > 0.55
    assert fw.jerks(on).max() < 0.22
    assert 0.1 < knee_bends(on).min() < knee_bends(on).max() < np.radians(140)
    assert np.abs(fw.sole_gaps(on, ground)[fw.touching(on)]).max() < 0.02


def test_without_it_soles_miss_the_stairs(rig):
    ground = fw.add_hill(fw.STAIRS)
    api.configure(rig, foot_ik=False)
    track = fw.watch(rig, fw.walk(2.5))
    assert np.abs(fw.sole_gaps(track, ground)).min(axis=1).max() > 0.1


def test_standing_across_a_ramp_tilts_the_soles_and_drops_the_pelvis(rig):
    ground = fw.add_hill(fw.RAMP_20)
    rig.location, rig.rotation_mode = (0, -3, float(ground(-3))), "XYZ"
    rig.rotation_euler.z = np.pi / 2
    on, off = fw.with_and_without(rig, fw.hold(0.5))
    gaps = on.soles[..., 2] - ground(on.soles[..., 1])
    flat = off.soles[..., 2] - off.snapshots[-1].position[2]
    assert np.abs(gaps - flat).max() < 0.005
    lower_foot = (off.soles[-1, ..., 2] - on.soles[-1, ..., 2]).mean(axis=1).max()
    drop = off.joints["hips"][-1, 2] - on.joints["hips"][-1, 2]
    assert 0.5 * lower_foot < drop < lower_foot + 0.01


@pytest.mark.slow_after_first
@pytest.mark.parametrize("seconds", [1.3, 1.4, 1.5, 1.6])
def test_stopping_on_stairs_ends_with_both_feet_at_rest_on_treads(rig, seconds):
    ground = fw.add_hill(fw.STAIRS)
    track = fw.watch(rig, fw.walk(seconds) + fw.hold(2.2))
    assert np.ptp(track.balls[-40:], axis=0).max() < 0.002
    assert (track.soles[-1, ..., 2] - ground(track.soles[-1, ..., 1])).max() < 0.05
    assert np.abs(fw.sole_gaps(track, ground)[-1]).max() < 0.02


def test_feet_ride_a_platform_that_travels_rises_and_turns(rig):
    deck = blockout.block("Deck", (6, 6, 0.5), location=(1, 0, -0.5))
    blockout.key(deck, "location", {1: (1, 0, -0.5), 49: (4, 1, 1.0)})
    blockout.key(deck, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 2.0)})
    frames = []
    track = fw.watch(rig, fw.hold(1.5), lambda *_: frames.append(np.array(deck.matrix_world)))
    frames = np.array(frames)
    local = (track.balls - frames[:, None, :3, 3]) @ frames[:, :3, :3]
    assert np.ptp(track.balls[:, 0], axis=0).min() > 0.2
    assert np.ptp(local, axis=0).max() < 0.003


@pytest.mark.slow_after_first
@pytest.mark.parametrize("event", ["jump", "dodge", "death"])
def test_it_fades_out_and_back_without_a_pop(rig, event):
    ground = fw.add_hill(fw.RAMP_20)
    rig.location = (0, -3, float(ground(-3)))
    api.configure(rig, jump_absorption=0)
    commands = fw.hold(0.2) + fw.hold(1.6, pressed={event} - {"death"})
    tracks = []
    for is_on in (True, False):
        api.configure(rig, foot_ik=is_on)
        hurt = 1e3 if event == "death" else 0
        tracks.append(
            fw.watch(
                rig, commands, lambda t, play, hurt=hurt: hurt and t == 11 and play.damage(hurt)
            )
        )
    on, off = tracks
    change = np.array([path - off.joints[name] for name, path in on.joints.items()])
    assert on.snapshots[36].state in (event, "fall")
    assert np.abs(change[:, 5]).max() > 0.03
    assert np.abs(change[:, 36]).max() < 0.002
    assert fw.jerks(on).max() < fw.jerks(off).max() + 0.04


@pytest.mark.slow
def test_it_is_repeatable_and_leaves_nothing_on_the_rig(rig):
    fw.add_hill(fw.STAIRS)
    api.set_up(rig)
    before = fingerprint()
    first, second = (fw.watch(rig, fw.walk(1.5)) for _ in range(2))
    assert np.array_equal(first.soles, second.soles)
    assert not differences(before)


def test_it_can_be_switched_during_play(rig):
    ground = fw.add_hill(fw.RAMP_40)
    rig.location = (0, -2, float(ground(-2)))
    switches = {10: False, 20: True}
    track = fw.watch(
        rig, fw.hold(0.8), lambda t, _: t in switches and api.configure(rig, foot_ik=switches[t])
    )
    gaps = np.abs(fw.sole_gaps(track, ground)).max(axis=1)
    assert gaps[5] < 0.02 < gaps[15]
    assert gaps[-1] < 0.02


def test_a_take_has_the_placed_feet(rig, scene):
    fw.add_hill(fw.STAIRS)
    scene.render.fps = 60
    with api.Play(rig) as play:
        for command in fw.walk(1.5):
            play.step(command)
        play.show()
        seen = np.array([rig.matrix_world @ bone.head for bone in rig.pose.bones])
    api.bake(play.take, rig, frame_start=1)
    scene.frame_set(91)
    baked = np.array([rig.matrix_world @ bone.head for bone in rig.pose.bones])
    assert np.abs(baked - seen).max() < 0.002
