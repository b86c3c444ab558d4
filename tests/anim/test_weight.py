"""Starts, stops, turns, jumps and crouches, measured against figures from motion capture."""

import itertools

import bpy
import numpy as np
import pytest

from support import corpus, moves
from support import motion as mo
from tp_controller import api
from tp_controller.blender import presets

STRENGTHS = ("inertia", "lean", "head_lead", "stride_adaptation", "jump_absorption")
JUMP = [api.Command(pressed={"jump"})]


def loops_only(**settings):
    moves.floor()
    return moves.mannequin(*moves.GAITS, foot_ik=True, **settings)


def assert_moves_like_a_person(rig, style, gait):
    api.configure(rig, motion_style=style)
    limits = mo.limits(style, gait, mo.steady_toe_acceleration(rig, gait))
    figures, motion = mo.course_figures(rig, gait)
    for name, limit in limits._asdict().items():
        assert getattr(figures, name) < limit, name
    assert figures.slip < 0.05
    assert 0.4 < figures.lean < 1.15
    # The stop has ended on planted feet.
    assert np.ptp(motion.toes[-20:], axis=0).max() < 0.01
    assert np.abs(motion.toes[-1, :, 2] - motion.toes[0, :, 2]).max() < 0.01
    assert np.linalg.norm((motion.pelvis - motion.capsule)[:, :2], axis=1).max() < 0.3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("style", "gait"), list(itertools.product(("game", "natural"), ("walk", "run")))
)
@pytest.mark.parametrize("clips", [moves.GAITS, ()], ids=["loops", "all"])
def test_the_course_is_within_human_limits(scene, clips, style, gait):
    moves.floor()
    assert_moves_like_a_person(moves.mannequin(*clips), style, gait)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["quaternius-ual", "ozz-pab"])
def test_so_it_is_on_other_rigs(scene, name):
    rig = corpus.load_character(name)
    moves.floor()
    for style, gait in itertools.product(("game", "natural"), ("walk", "run")):
        assert_moves_like_a_person(rig, style, gait)


@pytest.mark.slow
def test_nothing_that_the_body_does_moves_the_capsule(scene):
    moves.floor()
    rig, commands = moves.mannequin(), [e for leg in mo.course("run").values() for e in leg]
    plain = mo.record(rig, commands[:700])
    api.configure(rig, foot_ik=True)
    assert np.array_equal(mo.record(rig, commands[:700]).capsule, plain.capsule)


@pytest.mark.slow
def test_with_every_strength_at_0_the_trunk_is_as_the_clips_have_it(scene):
    moves.floor()
    rig = moves.mannequin(transition_clips=False, **dict.fromkeys(STRENGTHS, 0))
    commands = mo.push(1, "run") + mo.push(1, "run", 90, 60) + JUMP + mo.push(2)
    plain = mo.record(rig, commands)
    api.configure(rig, foot_ik=True)
    placed = mo.record(rig, commands)
    for one, other in zip(placed.snapshots, plain.snapshots, strict=True):
        assert one.weights == pytest.approx(other.weights)
    assert np.abs(placed.head - plain.head)[:, :2].max() < 1e-4


def tilt(motion):
    """Of the trunk, towards -Y."""
    trunk = motion.head - motion.pelvis
    return np.arctan2(-trunk[:, 1], trunk[:, 2])


@pytest.mark.slow_after_first
@pytest.mark.parametrize("style", ["game", "natural"])
def test_it_leans_into_a_start_and_back_from_a_stop(scene, style):
    rig, commands = loops_only(motion_style=style), mo.push(2, "run") + mo.push(1.5)
    leaning = tilt(mo.record(rig, commands))
    api.configure(rig, lean=0)
    added = np.degrees(leaning - tilt(mo.record(rig, commands)))
    assert added[:60].max() > 8
    assert added[120:].min() < -8
    assert np.abs(added[[115, -1]]).max() < 0.5


@pytest.mark.slow_after_first
@pytest.mark.parametrize("style", ["game", "natural"])
def test_the_head_leads_a_turn(scene, style):
    rig, faces = loops_only(motion_style=style), []

    def note(*_):
        head = rig.pose.bones["head"]
        turn = rig.matrix_world @ head.matrix @ head.bone.matrix_local.inverted()
        faces.append(np.arctan2(turn[1][0], turn[0][0]))

    motion = mo.record(rig, mo.push(1.5, "walk") + mo.push(1.5, "walk", -90), note)
    head, pelvis = (np.argmax(np.array(each) > np.pi / 4) for each in (faces, motion.yaw))
    assert 3 <= pelvis - head <= 20


@pytest.mark.slow_after_first
@pytest.mark.parametrize("style", ["game", "natural"])
@pytest.mark.parametrize("clips", [moves.GAITS, ()], ids=["loops", "all"])
def test_a_tap_turns_it_round_on_the_spot_in_steps(scene, clips, style):
    moves.floor()
    rig = moves.mannequin(*clips, foot_ik=True, motion_style=style)
    motion = mo.record(rig, mo.push(0.2) + mo.push(0.1, "run", 180) + mo.push(2))
    assert abs(abs(motion.yaw[-1] - motion.yaw[0]) - np.pi) < 0.1
    assert np.abs(motion.capsule).max() < 0.1
    assert mo.toe_slips(motion).max() < 0.05
    is_lifted = motion.toes[..., 2] > motion.toes[0, :, 2] + 0.02
    assert is_lifted.any(axis=0).all()
    assert not is_lifted.all(axis=1).any()
    assert any("turn" in role for e in motion.snapshots for role in e.weights) == (not clips)


@pytest.mark.slow
def test_a_longer_push_and_one_ahead_are_not_taps(scene):
    rig = loops_only()
    for push in (mo.push(0.3, "run", 180), mo.push(0.1, "run", 20)):
        api.configure(rig, tap_time=0.2)
        path = mo.record(rig, push + mo.push(1)).capsule
        api.configure(rig, tap_time=0)
        assert np.array_equal(path, mo.record(rig, push + mo.push(1)).capsule)


@pytest.mark.slow
@pytest.mark.parametrize("style", ["game", "natural"])
@pytest.mark.parametrize(("gait", "stop"), [("walk", "stop_walk"), ("run", "brake")])
def test_transition_clips_play_where_there_are_any(scene, style, gait, stop):
    moves.floor()
    rig = moves.mannequin(foot_ik=True, motion_style=style)
    commands = mo.push(2, gait) + mo.push(2, gait, 180) + mo.push(2)

    def leading():
        return [
            role
            for role, _ in itertools.groupby(map(moves.leading, mo.record(rig, commands).snapshots))
        ]

    seen = [role for role in leading() if role not in ("walk", "run", "idle")]
    assert seen == [f"start_{gait}", f"pivot_{gait}", stop]
    api.configure(rig, transition_clips=False)
    assert set(leading()) <= {"walk", "run", "idle", "brake"}


@pytest.mark.slow_after_first
@pytest.mark.parametrize("style", ["game", "natural"])
def test_a_brake_skids_as_far_as_its_clip_but_not_off_a_ledge(scene, style):
    floor, rig = moves.floor(), moves.mannequin(*moves.GAITS, "Brake", motion_style=style)
    commands = mo.push(2, "run") + mo.push(1.5)
    motion = mo.record(rig, commands)
    began = [each.state for each in motion.snapshots].index("brake") - 1
    # The clip slows evenly from 4.5 m/s in 0.45 s.
    assert motion.capsule[began, 1] - motion.capsule[-1, 1] == pytest.approx(1.0125, abs=0.05)
    bpy.data.objects.remove(floor)
    moves.floor((edge := motion.capsule[began, 1] - 0.6, 5))
    last = mo.record(rig, commands).snapshots[-1]
    assert last.grounded
    assert edge < last.position[1] < edge + 0.25


@pytest.mark.slow
@pytest.mark.parametrize(("speed", "strength"), list(itertools.product((1.0, 1.9), (0, 1))))
def test_another_speed_changes_the_stride_as_well_as_the_rate(scene, speed, strength):
    rig = loops_only(walk_speed=speed, stride_adaptation=strength)
    motion = mo.record(rig, mo.push(6, "walk"))
    seconds = np.diff(moves.ticks_of(motion.snapshots[90:], "footstep")).mean() / mo.RATE
    # The clip takes steps of 0.75 m at 1.5 m/s.
    assert seconds * speed == pytest.approx(0.75 * (speed / 1.5) ** (strength / 2), rel=0.03)
    assert mo.toe_slips(motion).max() < 0.03


@pytest.mark.slow_after_first
@pytest.mark.parametrize(("style", "delay"), [("game", 0), ("natural", 10)])
def test_a_jump_gathers_and_a_landing_absorbs(scene, style, delay):
    motion = mo.record(loops_only(motion_style=style), mo.push(0.2) + JUMP + mo.push(2))
    take_off, landing = (moves.ticks_of(motion.snapshots, event)[0] for event in ("jump", "land"))
    assert take_off == 12 + delay
    heights = motion.pelvis[:, 2] - motion.pelvis[0, 2]
    assert heights[:40].min() < -0.02
    assert (heights - motion.capsule[:, 2])[:40].min() < -0.1
    assert -0.3 < heights[landing:].min() < -0.08
    assert motion.toes[..., 2].min() > 0.0
    assert abs(heights[-1]) < 0.01


def test_with_no_crouch_clip_it_bends_its_knees(scene):
    rig, scales = loops_only(), []
    crouch = [api.Command(held={"crouch"})] * 40 + [api.Command((0, 1), held={"crouch"})] * 120
    motion = mo.record(
        rig, mo.push(0.1) + crouch, lambda *_: scales.append(rig.matrix_world.to_scale())
    )
    assert np.abs(np.array(scales) - 1).max() < 1e-4
    assert np.abs(np.diff(motion.head[:, 2])).max() < 0.04
    assert motion.head[30:, 2].max() < 1.25 - 0.1
    assert motion.knees[..., 2].min() > 0.1
    assert mo.toe_slips(motion).max() < 0.04


@pytest.mark.slow_after_first
@pytest.mark.parametrize("clips", [moves.GAITS, ()], ids=["no clip", "clip"])
@pytest.mark.parametrize("gait", ["walk", "run"])
def test_feet_do_not_glide_in_an_attack_on_the_move(scene, clips, gait):
    moves.floor()
    going = mo.push(1.5, gait)
    attack = api.Command(going[0].move, held=going[0].held, pressed={"attack"})
    rig = moves.mannequin(*clips, foot_ik=True)
    motion = mo.record(rig, mo.push(0.1) + going + [attack, *going[:11]] * 6 + going)
    attacking = [each.position[1] for each in motion.snapshots if each.state == "attack"]
    assert np.ptp(attacking) > 0.4
    assert mo.toe_slips(motion).max() < 0.05


def test_at_a_wall_the_legs_stop(scene):
    rig = loops_only()
    moves.block((-3, 3), (-3, -2), (0, 3))
    motion = mo.record(rig, mo.push(3, "run"))
    assert np.ptp(motion.toes[-30:], axis=0).max() < 0.005


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    ("preset", "style"), [("Realistic", "natural"), ("Film Walk", "natural"), ("Default", "game")]
)
def test_presets_choose_their_style(scene, preset, style):
    path = next(each for each in presets.shipped("movement") if each.stem == preset)
    rig = loops_only(**presets.read(path).settings)
    assert api.settings(rig).motion_style == style
    motion = mo.record(rig, mo.push(3, "run") + mo.push(2, "run", 180))
    assert mo.reverse_seconds(motion, 180) < (1.3 if preset == "Film Walk" else 1.5)
