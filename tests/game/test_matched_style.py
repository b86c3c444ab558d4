"""The matched style, with a library of the mannequin's own play and with real capture."""

import math
from functools import partial
from random import Random

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import control_rigs, corpus, directing, motion, moves
from support.libraries import leg, small_library
from support.lookalikes import add_mannequin, add_rigify
from support.manual import run_examples
from support.motion import push
from tp_controller import api
from tp_controller.anim.matching import body
from tp_controller.anim.matching.posing import turns_of
from tp_controller.ui.overlays import shapes


def matched(rig, **settings):
    small_library(rig)
    api.configure(rig, motion_style="matched", **settings)
    return rig


@pytest.fixture
def rig(scene):
    moves.floor()
    return matched(moves.mannequin(foot_ik=True))


def with_eulers():
    made = add_mannequin(clips=False)
    for bone, mode in zip(made.pose.bones, ("ZXY", "AXIS_ANGLE", "XYZ") * 99, strict=False):
        bone.rotation_mode = mode
    made.scale, made.rotation_euler.z = (0.4, 0.4, 0.4), 2.0
    return made


def hold(seconds, *held, pressed=(), move=(0, 1)):
    first = api.Command(move, held=held, pressed=pressed)
    return [first, *[api.Command(move, held=held)] * round(seconds * 60)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("build", "prefix", "degrees"),
    [
        (add_mannequin, "", 0.5),
        (with_eulers, "", 0.5),
        (partial(control_rigs.with_switches, 1, 1.0), "", 1),
        (control_rigs.with_ik, "", 3),
        pytest.param(add_rigify, "ORG-", 12, marks=pytest.mark.slow),
    ],
)
def test_limbs_point_as_the_librarys_do(scene, build, prefix, degrees):
    moves.floor()
    rig, worst, swing = matched(build(), foot_ik=False, look_strength=0.0), 0.0, []
    with api.Play(rig) as play:
        for tick, command in enumerate(push(1.5, "walk") + push(1.5, "run", 90)):
            heading = play.step(command).heading
            if tick % 7:
                continue
            play.show()
            arms = play._live.instances[0].animation_set.motion_map.arms
            turns = turns_of(play._live.game.player.model.matched.pose, arms)
            joints = body.joints_of(np.array([turns[:-1]]), np.zeros((1, 3)))[0]
            for near, far in (("thigh", "shin"), ("shin", "foot"), ("upper_arm", "forearm")):
                for side in ("left", "right"):
                    a, b = (joints[body.PARTS[f"{side}_{e}"]] for e in (near, far))
                    own = [rig.pose.bones[f"{prefix}{e}.{side[0].upper()}"] for e in (near, far)]
                    x, y, z = (rig.matrix_world.to_3x3() @ (own[1].head - own[0].head)).normalized()
                    flat = complex(x, y) * np.exp(-1j * heading)
                    cosine = (b - a) @ (flat.real, flat.imag, z) / np.linalg.norm(b - a)
                    worst = max(worst, math.degrees(math.acos(min(cosine, 1.0))))
            swing.append(joints[body.PARTS["left_foot"], 1])
    assert worst < degrees and np.ptp(swing) > 0.5


def assert_moves_as_people_do(rig, gait):
    figures, moved = motion.course_figures(rig, gait)
    assert all(each.weights == {"matched": 1.0} for each in moved.snapshots)
    for figure, limit in zip(figures, motion.limits("matched", gait, 0.0), strict=False):
        assert figure < limit, figures
    assert figures.slip < 0.05 and (gait == "walk" or 0.4 < figures.lean < 1.15), figures


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mannequin", "quaternius-ual"])
def test_real_capture_stays_within_peoples_limits(scene, name):
    rig = moves.mannequin(foot_ik=True) if name == "mannequin" else corpus.load_character(name)
    moves.floor()
    api.add_motion_library(rig, corpus.corpus_file("mocap", "accad"))
    api.configure(rig, motion_style="matched")
    for gait in ("walk", "run"):
        assert_moves_as_people_do(rig, gait)


@pytest.mark.slow
def test_feet_stay_planted_and_their_steps_are_announced(rig):
    moved = motion.record(rig, push(0.3) + push(3, "walk") + push(2, "walk", 90) + push(1.5))
    assert {role for each in moved.snapshots for role in each.weights} == {"matched"}
    slips = motion.toe_slips(moved)
    assert np.percentile(slips, 95) < 0.05
    steps = moves.ticks_of(moved.snapshots, "footstep")
    speeds = np.linalg.norm(np.diff(moved.toes, axis=0), axis=2) * 60
    assert len(steps) > 8
    for tick in steps:
        has_stopped = speeds[tick : tick + 12].min(axis=0) < 0.1
        assert (has_stopped & (speeds[tick - 15 : tick].max(axis=0) > 0.3)).any(), tick


@pytest.mark.slow
def test_what_the_library_lacks_comes_from_the_clips_without_a_pop(rig):
    moves_ = [
        *hold(1.5),
        *hold(1.5, "sprint"),
        *hold(1.5),
        *hold(1.5, pressed={"jump"}),
        *hold(1.2, "strafe", move=(1, 0)),
        *hold(1, "walk"),
        *hold(1.5, pressed={"attack"}, move=(0, 0)),
        *hold(1.5, "crouch"),
    ]
    moved = motion.record(rig, moves_)
    shown = [max(each.weights, key=each.weights.get) for each in moved.snapshots]
    assert {"sprint", "jump", "attack"} < set(shown) and shown[-1] == shown[260] == "matched"
    assert moved.head[-1, 2] < moved.head[0, 2] - 0.25
    api.configure(rig, motion_style="natural")
    assert motion.pops(moved).max() < 1.2 * motion.pops(motion.record(rig, moves_)).max()


@pytest.mark.slow
@pytest.mark.parametrize(("held", "turn"), [("crouch", 90), ("crouch", -140), ("walk", 200)])
def test_it_keeps_stepping_in_a_curve_that_the_library_lacks(rig, held, turn):
    moved = motion.record(rig, leg(4, held, turn=turn)).part(60)
    forward = np.gradient(moved.capsule, axis=0)
    lead = ((moved.toes[:, 0] - moved.toes[:, 1]) * forward).sum(axis=1) > 0
    assert np.count_nonzero(np.diff(lead)) >= 4


@pytest.mark.slow
def test_it_keeps_still_in_a_crouch_and_slides_along_a_wall_on_its_clips(rig):
    moves.block((-50, 50), (-5, -4), (0, 3))
    moved = motion.record(rig, leg(1, "crouch") + leg(5, "crouch", push=0) + leg(3, degrees=30))
    assert np.ptp(moved.toes[240:360], axis=0).max() < 0.02
    assert "matched" not in moved.snapshots[-1].weights


def test_switching_the_style_switches_the_speeds(scene):
    rig = matched(add_mannequin(clips=False))
    api.set_up(rig)
    speed = api.settings(rig).run_speed
    api.configure(rig, motion_style="natural")
    assert api.settings(rig).run_speed != speed
    api.configure(rig, motion_style="matched")
    assert api.settings(rig).run_speed == speed


@pytest.mark.slow
def test_the_same_input_plays_and_bakes_the_same(rig, scene):
    commands = motion.random_input(Random(3), 4)
    first, second = (motion.record(rig, commands) for _ in range(2))
    assert first.snapshots == second.snapshots and np.array_equal(first.toes, second.toes)
    scene.render.fps = 60
    with api.Play(rig) as play:
        for command in commands:
            play.step(command)
    api.bake(play.take, rig)
    for tick in range(0, len(commands), 23):
        scene.frame_set(tick + 2)
        toe = rig.matrix_world @ rig.pose.bones["toe.L"].head
        assert math.dist(toe, first.toes[tick, 0]) < 1e-3


@pytest.mark.slow
def test_the_capsule_goes_as_in_the_natural_style(rig):
    api.configure(rig, walk_speed=1.4, run_speed=4.0)
    api.configure_clip(rig, "brake", action=None)
    commands = motion.random_input(Random(5), 5)
    path = motion.record(rig, commands).capsule
    api.configure(rig, motion_style="natural")
    assert np.abs(motion.record(rig, commands).capsule - path).max() < 1e-6


@pytest.mark.slow
def test_speeds_suit_the_library_unless_the_user_has_chosen(scene):
    rig = add_mannequin(clips=False)
    api.configure(rig, run_speed=9.0)
    api.set_up(matched(rig))
    recorded = api.settings(moves.mannequin()).walk_speed
    assert api.settings(rig).walk_speed == pytest.approx(recorded, rel=0.1)
    assert api.settings(rig).run_speed == 9.0
    rig.scale *= 2
    api.set_up(rig)
    assert api.settings(rig).walk_speed == pytest.approx(2 * recorded, rel=0.1)


def test_with_no_library_it_says_so_and_plays_its_clips(scene):
    moves.floor()
    rig = moves.mannequin(*moves.GAITS, motion_style="matched")
    with api.Play(rig) as play:
        assert moves.go(play, 90, moves.FORWARD)[-1].weights == {"run": 1.0}
    assert any("has no motion library. Add one" in each for each in play.warnings)


def test_what_is_no_humanoid_says_so(scene):
    rig = moves.capsule(motion_style="matched")
    small_library(rig)
    assert any("is not a humanoid" in each for each in api.set_up(rig).warnings)


def test_a_control_that_cannot_be_posed_is_named(scene):
    warnings = api.set_up(matched(control_rigs.with_tweaks())).warnings
    assert any("cannot pose the left upper arm" in each for each in warnings)


def test_a_mesh_of_another_scale_than_its_bones_is_refused(scene):
    rig = add_mannequin(clips=False)
    rig.children[0].data.transform(Matrix.Scale(0.01, 4))
    assert any("one scale" in each for each in api.set_up(matched(rig)).warnings)


@pytest.mark.slow
def test_the_style_can_be_switched_in_play(rig):
    api.configure(rig, motion_style="natural")
    with api.Play(rig) as play:
        for style, role in (("matched", "matched"), ("game", "run")):
            api.configure(rig, motion_style=style)
            weights = moves.go(play, 90, moves.FORWARD)[-1].weights
            assert weights == pytest.approx({role: 1.0})


@pytest.mark.slow
def test_a_directed_crowd_shares_the_library_and_hits_its_marks(rig, scene):
    bpy.context.view_layer.objects.active = rig
    bpy.ops.tp_controller.add_crowd(count=2)
    api.direct(rig, [{"go_to": (9, 9, 0), "gait": "run", "face": (20, 9, 0)}])
    with api.Play(rig) as play:
        directing.until_arrival(play)
        last = moves.go(play, 20)[-1]
        play.show()
        players = [each.model.matched for each in play._live.game.pawns]
        assert directing.degrees_between(rig.matrix_world.to_euler().z, math.pi / 2) < 3
    assert math.dist(last.position, (9, 9, 0)) < 0.05
    assert len(players) == 3 and len({each.clip.database for each in players}) == 1


def test_hands_keep_out_of_a_wide_body(scene):
    moves.floor()
    rig = add_mannequin(clips=False)
    skin = rig.children[0]
    trunk = {skin.vertex_groups[e].index for e in ("hips", "spine") if e in skin.vertex_groups}
    wide = [
        e for e in skin.data.vertices if any(g.group in trunk and g.weight > 0.5 for g in e.groups)
    ]
    for vertex in wide:
        vertex.co.xy *= 2.0
    half_width = np.percentile([abs(each.co.x) for each in wide], 90)
    gaps = []

    def measure(tick, play):
        hand, hips = rig.pose.bones["hand.L"].head, rig.pose.bones["hips"].head
        gaps.append((hand - hips).xy.length)

    motion.record(matched(rig), push(0.3) + push(2, "walk"), measure)
    assert half_width > 0.25 and min(gaps) > half_width


def test_the_overlay_has_both_paths_ahead_of_the_feet(rig):
    with api.Play(rig) as play:
        for command in push(2.5, "walk", 90):
            last = play.step(command)
        view = play._live.view
    ahead = np.add(last.position, last.velocity)
    ends = [shapes.path_ahead(each, view.player.frame, 1.0, 0.0)[0][-1] for each in view.paths]
    assert math.dist(ends[0], ahead) < 0.1 and math.dist(ends[1], ahead) < 0.6


@pytest.mark.slow
def test_a_punch_in_goes_on_in_stride(rig, scene):
    scene.render.fps, commands = 60, push(4, "walk")
    whole = motion.record(rig, commands)
    for resume, part in ((False, commands[:200]), (True, commands[120:])):
        scene.frame_set(121 if resume else 1)
        with api.Play(rig, resume=resume) as play:
            for command in part:
                play.step(command)
        api.bake(play.take, rig, 1)
    for tick in (100, 121, 130, 230):
        scene.frame_set(tick + 2)
        toe = rig.matrix_world @ rig.pose.bones["toe.L"].head
        assert math.dist(toe, whole.toes[tick, 0]) < 0.005


def test_the_manuals_example(scene, tmp_path, monkeypatch):
    moves.floor()
    rig = moves.mannequin()
    monkeypatch.setattr(api, "add_motion_library", lambda rig, paths: small_library(rig))
    assert "matched" in run_examples("motion-matching.md", api=api, rig=rig)["snapshot"].weights
