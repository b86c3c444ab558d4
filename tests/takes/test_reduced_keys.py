"""Reduce Keys leaves curves that can be edited, and feet that stay where they are put."""

import math

import bpy
import numpy as np
import pytest

from support.takes import curves_of, gap, key_count, played_back, set_rate
from tp_controller import api


@pytest.mark.slow
def test_a_walk_keeps_about_a_tenth_of_its_keys_and_its_planted_feet(rig):
    set_rate(bpy.context.scene, 24)
    with api.Play(rig) as play:
        for tick in range(1200):
            play.step(api.Command((0, 1), (0.002 * math.sin(tick / 100), 0), held=["walk"]))
    keys = key_count(api.bake(play.take, rig).action)
    full = played_back([rig], 1, 481)
    action = api.bake(play.take, rig, tolerance=0.005).action
    fitted = played_back([rig], 1, 481)
    assert key_count(action) < 0.11 * keys
    assert gap(fitted, full)[0] <= 0.005
    moving = [e.keyframe_points for e in curves_of(action) if len(e.keyframe_points) > 1]
    assert {key.interpolation for points in moving for key in points} == {"BEZIER"}

    toes = [1 + rig.pose.bones.find(name) for name in ("toe.L", "toe.R")]
    true, shown = full[:, toes][..., :3, 3], fitted[:, toes][..., :3, 3]
    is_planted = np.linalg.norm(np.diff(true, axis=0), axis=-1) < 0.002
    assert is_planted.mean() > 0.25
    assert np.linalg.norm(shown - true, axis=-1)[1:][is_planted].max() <= 0.002
