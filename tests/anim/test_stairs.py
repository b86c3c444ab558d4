"""Stairs, ramps and ledges, judged by where the joints are against the ground's own formula."""

import itertools
import random

import bpy
import numpy as np
import pytest

from support import blockout, corpus, moves
from support import motion as mo
from support.fingerprint import curves_of
from tp_controller import api

JOLTS = {"walk": 0.012, "run": 0.022}
SIZES = [(0.17, 0.3), (0.2, 0.24), (0.13, 0.38)]


def over_stairs(rig, style, gait, rise, going, start):
    api.configure(rig, motion_style=style)
    motion, ground = mo.over_stairs(rig, gait, rise, going, start)
    assert mo.burial(motion, ground).max() < 0.03
    assert mo.jolts_on_stairs(motion).max() < JOLTS[gait]
    return motion, ground


@pytest.mark.slow
@pytest.mark.parametrize(("rise", "going"), SIZES)
@pytest.mark.parametrize(("style", "gait"), list(itertools.product(("game", "natural"), JOLTS)))
def test_no_foot_is_buried_and_the_head_is_not_jolted(rig, style, gait, rise, going):
    start = 1.5 + 2 * random.Random(f"{style}{gait}{rise}").random()
    motion, ground = over_stairs(rig, style, gait, rise, going, start)
    if (style, gait) == ("natural", "walk"):
        rests = np.linalg.norm(np.diff(motion.toes, axis=0), axis=2) < 0.001
        treads = np.round(ground(motion.toes[1:]) / rise)
        top = np.argmax(motion.capsule[:, 2] > 7 * rise - 0.001)
        for way in (slice(top + 30), slice(top + 30, None)):
            left, right = (set(treads[way, foot][rests[way, foot]]) - {0, 7} for foot in (0, 1))
            assert sorted([sorted(left), sorted(right)]) == [[1, 3, 5], [2, 4, 6]]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["quaternius-ual", "ozz-pab"])
def test_on_other_rigs(scene, name):
    rig = corpus.load_character(name)
    for style, gait in itertools.product(("game", "natural"), JOLTS):
        over_stairs(rig, style, gait, *SIZES[0], 2.0)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_random_input_over_random_ground(rig, seed):
    chance = random.Random(seed)
    ground = mo.random_ground(chance)
    api.configure(rig, motion_style=("game", "natural")[seed % 2])
    motion = mo.record(rig, mo.random_input(chance, 12))
    assert np.ptp(motion.capsule[:, 2]) > 0.1
    assert mo.burial(motion, ground).max() < 0.03
    assert mo.pops(motion).max() < 0.25
    assert mo.head_jolts(motion).max() < 0.04
    assert (motion.pelvis - motion.capsule)[:, 2].min() > 0.4


def test_a_foot_that_the_idle_turns_right_out_still_finds_its_treads(scene):
    rig = moves.mannequin("Idle", "Walk", foot_ik=True)
    for curve in curves_of(bpy.data.actions["Idle"]):
        if curve.data_path == 'pose.bones["thigh.R"].rotation_quaternion':
            for point in curve.keyframe_points:
                point.co.y = {0: np.cos(0.6), 2: np.sin(0.6)}.get(curve.array_index, 0.0)
    with api.Play(rig) as play:
        legs = play._session.instances[0].animation_set.profile.legs
    assert [leg.sole.heel_distance for leg in legs] == pytest.approx([0.19, 0.19], abs=0.02)


def test_solid_stairs_on_a_floor_are_seen_from_afar(scene):
    moves.floor()
    for step in range(12):
        moves.block((-3, 3), (-0.78 - 0.28 * step, -0.5 - 0.28 * step), (0, 0.18 * (step + 1)))
    with api.Play(moves.capsule()) as play:
        pawn = play._session.game.player
        pawn.terrain.tick(pawn.tuning, pawn.position, -1j, 2.0)
    assert pawn.terrain.going == pytest.approx(0.28, abs=0.005)
    assert pawn.terrain.gradient == pytest.approx(0.18 / 0.28, abs=0.02)


@pytest.mark.slow
def test_natural_slows_on_a_steep_slope_and_game_does_not(rig):
    mo.add_ground([(-5, 0), (1, 0), (21, 12)])
    speeds = {}
    for style in ("game", "natural"):
        api.configure(rig, motion_style=style)
        speeds[style] = moves.speed(mo.record(rig, mo.push(3, "walk")).snapshots[-1])
    assert speeds["game"] == pytest.approx(1.5, abs=0.02)
    assert 0.7 < speeds["natural"] < 1.1


@pytest.mark.slow
@pytest.mark.parametrize("inside", [0.06, 0.0, -0.06])
@pytest.mark.parametrize("gradient", [0.0, 0.15], ids=["ledge", "ramp"])
def test_a_foot_over_the_side_does_not_pull_the_pelvis_down(rig, gradient, inside):
    moves.floor()
    side = blockout.block("Side", (8, 12, 0.3), location=(0, -4, 0))
    side.rotation_euler.x, rig.location.z = -np.arctan(gradient), 0.35
    side.location.z = 4 * gradient
    commands = mo.push(0.3) + mo.push(2.5, "walk") + mo.push(1.5)
    middle = mo.record(rig, commands)
    side.location.x = inside - 4
    edge = mo.record(rig, commands)
    assert edge.capsule[-1] == pytest.approx(middle.capsule[-1], abs=0.03)
    lowest = [(each.pelvis - middle.capsule)[:, 2].min() for each in (middle, edge)]
    assert lowest[0] - lowest[1] < 0.04
