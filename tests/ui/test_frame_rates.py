"""The same input, drawn at any rate, gives the same path and a steady picture."""

import itertools
import random

import bpy
import numpy as np
import pytest

from tp_controller import api
from tp_controller.input.bindings import Bindings
from tp_controller.input.clock import TickClock
from tp_controller.input.controls import InputMapper
from tp_controller.input.response import InputSettings
from tp_controller.settings.tuning import Tuning


def second_of(rate):
    """Frame lengths that add up to one second."""
    if rate != "uneven":
        return [1 / rate] * rate
    chance = random.Random(1)
    lengths = [chance.uniform(0.2, 3.0) for _ in range(45)]
    return [length / sum(lengths) for length in lengths]


def run(rig, rate):
    """Four seconds: run in a curve, jump, and then run straight."""
    controls, clock, path, frames, now = (
        InputMapper(Bindings(), InputSettings()),
        TickClock(),
        [],
        [],
        0.0,
    )
    controls.key("W", True)
    with api.Play(rig) as play:
        for second, seconds in itertools.product(range(4), second_of(rate)):
            if second == 1 and len(path) == 60 and "SPACE" not in controls._down:
                controls.key("SPACE", True)
            controls.mouse(300 * seconds if second == 0 else 0, 0)
            for command in controls.commands(clock.advance(seconds), seconds, Tuning()):
                path.append(play.step(command).position)
            camera = play.show(clock.alpha).camera
            place, now = rig.matrix_basis.translation, now + seconds
            if second == 3:
                frames.append((now, *place, *(camera.inverted() @ place)))
    return np.array(path), np.array(frames)


@pytest.mark.parametrize("rate", [24, 50, 144, "uneven"])
def test_same_path_and_steady_on_screen(scene, rate):
    bpy.ops.object.empty_add()
    expected, _ = run(bpy.context.object, 60)
    path, frames = run(bpy.context.object, rate)
    assert len(path) == 240 and expected[:, 2].max() > 1.2 and abs(expected[-1, 0]) > 5
    assert path == pytest.approx(expected, abs=1e-6)
    steps = np.diff(frames, axis=0)
    speeds = np.linalg.norm(steps[:, 1:4], axis=1) / steps[:, 0]
    assert speeds == pytest.approx(Tuning.run_speed, rel=2e-3)
    assert np.ptp(frames[:, 4:], axis=0).max() < 1e-3
