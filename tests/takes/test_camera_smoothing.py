"""A baked camera is smooth and outside the walls, as Blender evaluates it."""

import math
import random

import bpy
import numpy as np
import pytest

from support import blockout, cameras, moves
from support.cameras import distance_to_boxes, on_each_frame
from support.takes import played_back, takes
from tp_controller import api

FLOOR = ((-100, 100), (-100, 100), (-1, 0))


@pytest.fixture
def capsule(scene):
    scene.render.fps = 24
    moves.floor()
    return moves.capsule()


def filmed(rig, commands, by_hand=True):
    bpy.context.scene.frame_set(1)
    with api.Play(rig) as play:
        if by_hand:
            cameras.by_hand(play)
        for command in commands:
            play.step(command)
    return api.bake(play.take, rig)


def places(baked):
    return played_back([baked.camera], 1, baked.frame_end)[:, 0, :3, 3]


def yaws(baked):
    return np.degrees(on_each_frame(1, baked.frame_end, lambda: baked.camera.rotation_euler.z))


def largest_change(rows, order):
    return np.linalg.norm(np.diff(rows, order, axis=0).reshape(len(rows) - order, -1), axis=1).max()


PAN = [api.Command(look=(math.radians(2.8) * (60 <= tick < 180), 0)) for tick in range(240)]


def test_a_sudden_pan_eases_in_and_out_with_no_lag(capsule):
    raw, smooth = (yaws(filmed(capsule, PAN, by_hand)) for by_hand in (False, True))
    assert largest_change(raw, 2) == pytest.approx(7, abs=0.01)
    # The peak of a Hann window with 10 frames on each side weighs 1/11.
    assert largest_change(smooth, 2) == pytest.approx(7 / 11, abs=0.01)
    for frames in (slice(0, 14), slice(35, 62), slice(83, None)):
        assert smooth[frames] == pytest.approx(raw[frames], abs=0.001)


def test_the_hands_jitter_is_filtered(capsule):
    noise = random.Random(1)
    shaky = [api.Command(look=(0.01 + noise.gauss(0, 0.005), 0)) for _ in range(240)]
    raw, smooth = (yaws(filmed(capsule, shaky, by_hand)) for by_hand in (False, True))
    assert largest_change(smooth, 2) < largest_change(raw, 2) / 20


def test_the_setting_smooths_a_scripts_take_and_a_replay_or_switches_smoothing_off(capsule):
    filmed(capsule, PAN, by_hand=False)
    api.configure(capsule, camera_smoothing=0.4)
    bpy.ops.tp_controller.replay_take()
    turns = on_each_frame(1, 97, lambda: takes().all[1].camera.rotation_euler.z)
    assert math.degrees(largest_change(turns, 2)) < 0.7
    api.configure(capsule, camera_smoothing=0.0)
    assert largest_change(yaws(filmed(capsule, PAN)), 2) > 6.9


def test_it_eases_in_ahead_of_a_wall(capsule):
    wall = ((-9, -5), (2, 3), (0, 6))
    moves.block(*wall)
    sideways = [api.Command(move=(1, 0), held=["walk"])] * 420
    raw, smooth = (places(filmed(capsule, sideways, by_hand)) for by_hand in (False, True))
    assert largest_change(raw, 1) > 4
    assert largest_change(smooth, 1) < 0.25 and largest_change(smooth, 2) < 0.025
    is_behind_wall = (wall[0][0] < smooth[:, 0]) & (smooth[:, 0] < wall[0][1])
    assert is_behind_wall.any() and smooth[is_behind_wall, 1].max() < 1.9
    assert smooth[-1] == pytest.approx(raw[-1], abs=0.02)


def test_it_keeps_out_of_a_wall_that_moves(scene, capsule):
    door = blockout.block("Door", (3, 6, 6), location=(-9, 5, 0))
    blockout.key(door, "location", {1: (-9, 5, 0), 120: (9, 5, 0)})
    baked = filmed(capsule, [api.Command()] * 300)
    path, xs = places(baked), on_each_frame(1, baked.frame_end, lambda: door.location.x)
    boxes = [[((x - 1.5, x + 1.5), (2, 8), (0, 6))] for x in xs]
    assert min(distance_to_boxes(p[None], b)[0] for p, b in zip(path, boxes, strict=True)) > 0.1
    assert largest_change(path, 1) < 0.25 and path[:, 1].min() < 2


def random_level(chance):
    boxes = []
    while len(boxes) < 45:
        x, y = chance.uniform(-14, 14), chance.uniform(-14, 14)
        wide, deep = chance.choice([(0.1, 0.1), (0.1, 3), (3, 0.1), (1, 1), (2, 2)])
        box = ((x - wide, x + wide), (y - deep, y + deep), (chance.choice([0, 0, 0, 2.1]), 5))
        if distance_to_boxes(np.array([(0, 0, 1.0)]), [box])[0] > 1:
            boxes.append(box)
    for (left, right), (near, far), (low, high) in boxes:
        middle = ((left + right) / 2, (near + far) / 2, low)
        blockout.block("Wall", (right - left, far - near, high - low), location=middle)
    return [*boxes, FLOOR]


def random_input(chance, seconds):
    commands = []
    while len(commands) < 60 * seconds:
        move = chance.uniform(-1, 1), chance.uniform(-0.3, 1)
        look = chance.choice([0, 1]) * chance.uniform(-0.07, 0.07), chance.uniform(-0.015, 0.015)
        commands.append(api.Command(move, look, pressed=["jump"] * (chance.random() < 0.2)))
        commands += [api.Command(move, look)] * chance.randrange(10, 50)
    return commands


@pytest.mark.slow_after_first
@pytest.mark.parametrize("seed", range(6))
def test_it_never_enters_a_wall(capsule, seed):
    chance = random.Random(seed)
    boxes = random_level(chance)
    moves.capsule("Other", (0.7, 0, 0), opponent="follow")
    mode = ("orbit", "group", "first_person")[seed % 3]
    api.configure(capsule, camera_mode=mode, shoulder_offset=0.6 * (seed % 2))
    baked = filmed(capsule, random_input(chance, 12))
    path, lens = places(baked), baked.camera.data
    corner = lens.clip_start * math.hypot(1, 18 / lens.lens, 18 / lens.lens)
    assert distance_to_boxes(path, boxes).min() > corner
    between = np.concatenate([path[:-1] + np.diff(path, axis=0) * e / 8 for e in range(8)])
    assert distance_to_boxes(between, boxes).min() > 0


def test_it_does_not_cut_a_corner_that_the_character_runs_round(capsule):
    corner = ((-20, -0.35), (-7.0, 20), (0, 6))
    moves.block(*corner)
    api.configure(capsule, camera_smoothing=1.0, zoom=8.0)
    commands = [api.Command(move=(0, 1))] * 88 + [api.Command(move=(1, 0))] * 90
    path = places(filmed(capsule, commands))
    assert path[-1, 0] < -5 and distance_to_boxes(path, [corner]).min() > 0.1
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.4


def test_a_fast_pan_does_not_skip_through_a_thin_wall_between_two_frames(capsule):
    fin = ((2, 9), (0.3, 0.32), (0, 9))
    moves.block(*fin)
    path = places(filmed(capsule, [api.Command(look=(0.13, 0))] * 200))
    between = np.concatenate([path[:-1] + np.diff(path, axis=0) * e / 200 for e in range(200)])
    assert distance_to_boxes(between, [fin]).min() > 0


def test_easing_keeps_the_camera_at_the_head_little_longer_than_play_did(capsule):
    moves.block((-3.3, -2.7), (0.32, 1), (0, 6))
    sideways = [api.Command(move=(1, 0), held=["walk"])] * 240
    raw, smooth = (places(filmed(capsule, sideways, by_hand))[:, 1] for by_hand in (False, True))
    assert 5 < (raw < 0.6).sum() <= (smooth < 0.6).sum() < (raw < 0.6).sum() + 15
