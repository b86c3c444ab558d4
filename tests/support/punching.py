"""Punches into takes, and measures the join by what Blender shows."""

import bpy
import numpy as np

from support.takes import gap, played_back
from tp_controller import api

AHEAD = api.Command(move=(0, 1))
ASIDE = api.Command(move=(1, 0))


def resumed(rig, frame, commands=(AHEAD,) * 20 + (ASIDE,) * 20):
    bpy.context.scene.frame_set(frame)
    with api.Play(rig, resume=True) as play:
        for command in commands:
            play.step(command)
    return play


def punch(rig, frame, first=1, *commands, **options):
    return api.bake(resumed(rig, frame, *commands).take, rig, first, **options)


def jolts(poses):
    """For each frame but the ends, the largest change of any joint's move from frame to frame."""
    return np.linalg.norm(np.diff(poses[..., :3, 3], 2, axis=0), axis=-1).max(axis=1)


def assert_joined(objects, old, first, cut, within=0.001):
    """`old` are the earlier take's poses from `first` on. Returns the new take's.

    No joint changes its speed around the cut much more than some joint did in the frames before.
    """
    at = cut - first
    new = played_back(objects, first, at + 9)
    assert gap(new[: at + 1], old[: at + 1])[0] < within
    usual = jolts(old[max(at - 20, 0) : at + 1]).max()
    assert jolts(new[at - 1 : at + 8]).max() < 1.25 * usual + within
    return new
