"""The database and its player, on a walker that is made from formulas."""

import math

import numpy as np
import pytest

from tp_controller.anim.matching import body, database
from tp_controller.anim.matching.frames import PATH_FEATURES, TRAVEL, Gait, frames_of, mirrored
from tp_controller.anim.matching.library import RATE, MotionLibrary, Stretch
from tp_controller.anim.matching.player import MatchedClip, MatchedPlayer, Path
from tp_controller.maths.quaternions import about_axis, product


def walker(speed, turn, seconds=6, start=0.0):
    """On a circle, with straight legs that swing once a second."""
    times = np.arange(seconds * RATE) / RATE
    heading = start + turn * times
    path = np.cumsum(-1j * np.exp(1j * heading)) * speed / RATE
    rotations = np.repeat(about_axis(2, heading)[:, None], len(body.PARTS), axis=1)
    swing = 0.25 * speed * 2 * np.arcsin(np.sin(math.tau * times)) / math.pi / body.LEG_LENGTH
    for side, sign in (("left", 1), ("right", -1)):
        for part in (body.PARTS[f"{side}_{name}"] for name in ("thigh", "shin")):
            rotations[:, part] = product(rotations[:, part], about_axis(0, sign * swing))
    height = body.PELVIS[2] - body.LEG_LENGTH * (1 - np.cos(swing))
    return Stretch(rotations, np.stack([path.real, path.imag, height], axis=1))


def arc(speed, turn):
    times = np.array([1, 2, 3]) / 3
    places = speed * (1 - np.exp(1j * turn * times)) / turn
    return Path(places.tolist(), np.exp(1j * turn * times).tolist())


@pytest.mark.parametrize(("speed", "turn", "start"), [(1.2, 0.5, 0), (0.8, -1.0, 2.5)])
def test_the_root_and_its_future_are_those_of_the_circle(speed, turn, start):
    frames, wanted = frames_of(walker(speed, turn, start=start)), arc(speed, turn)
    assert frames.poses[90, TRAVEL] == pytest.approx((0, -speed, turn), abs=0.03)
    found = frames.features[90, PATH_FEATURES].view(np.complex64)
    assert found == pytest.approx([*wanted.places, *wanted.turns], abs=0.03)


def test_a_mirror_image_has_its_joints_on_the_other_side():
    random = np.random.default_rng(0)
    rotations = random.normal(size=(5, len(body.PARTS), 4))
    rotations /= np.linalg.norm(rotations, axis=-1, keepdims=True)
    given = Stretch(rotations, random.normal(size=(5, 3)))
    one, other = (body.joints_of(e.rotations, e.pelvis) for e in (given, mirrored(given)))
    assert other == pytest.approx(one[:, body.MIRRORED] * (-1, 1, 1))


@pytest.mark.parametrize("most", [10**6, 150])
def test_a_frames_own_features_find_it_or_one_as_good(monkeypatch, most):
    monkeypatch.setattr(database, "_MAX_CANDIDATES", most)
    made = database.Database(MotionLibrary((walker(1.2, 0.5), walker(0.8, 1.1))))
    for frame in np.random.default_rng(1).integers(30, 120, 20) + 180:
        query = made.frames.features[frame]
        found, cost = made.nearest(Gait.RUN, query)
        assert cost == pytest.approx(made.cost_of(Gait.RUN, found, query), abs=1e-3)
        assert cost < 0.05 and found // 180 in (1, 3) and made.frames.poses[found, TRAVEL][2] > 1


def test_it_turns_as_asked_by_a_mirror_image_and_never_jolts_or_runs_out():
    made = database.Database(MotionLibrary((walker(1.2, 0.01), walker(1.2, 1.0))))
    clip = MatchedClip(database=made, scale=2.0)
    player = MatchedPlayer(clip, Gait.RUN, arc(2.4, 0.01), -2.4j, None)
    poses, frames = [], []
    for tick in range(1500):
        if player.is_due(Gait.RUN):
            player.search(Gait.RUN, arc(2.4, 0.01 if tick < 100 else -1.0))
        player.advance(2.4)
        poses.append(player.pose[: TRAVEL.start])
        frames.append(player.frame)
    assert player.turn_rate == pytest.approx(-1.0, abs=0.1)
    assert player.velocity == pytest.approx(-2.4j, abs=0.2)
    assert (np.abs(np.diff(frames)) > 2).sum() > 3, "six seconds cannot last for twenty-five"
    assert np.ptp(np.reshape(frames, (-1, 10)), axis=1).min() > 0
    steady = np.abs(np.diff(poses[:90], 2, axis=0)).max()
    assert np.abs(np.diff(poses, 2, axis=0)).max() < 2 * steady
