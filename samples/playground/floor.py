"""Resting the trunk on the floor, for clips in which it rolls or lies there."""

import numpy as np

from .body import body
from .curves import Curve, Keys
from .pose import Clip, Pose, solve_trunk
from .skeleton import BONES

_SAMPLES = 120


def _lowest_of_trunk(poses: list[Pose]) -> list[float]:
    surface, trunk = body(), list(solve_trunk(poses[0]).turns)
    weights = np.array([[each.get(bone, 0.0) for bone in trunk] for each in surface.weights])
    on_trunk = weights.sum(axis=1) > 0.999
    points, weights = np.array(surface.points)[on_trunk], weights[on_trunk]
    lowest = []
    for solved in map(solve_trunk, poses):
        heights = [
            (points - BONES[bone].head) @ np.array(solved.turns[bone].to_matrix())[2]
            + solved.places[bone].z
            for bone in trunk
        ]
        lowest.append(float((np.transpose(heights) * weights).sum(axis=1).min()))
    return lowest


def resting(clip: Clip, contact: Keys) -> Clip:
    """The clip with its hips raised or lowered to touch down wherever `contact` is 1."""
    times = np.linspace(0, clip.seconds, _SAMPLES + 1)
    gaps = np.array(_lowest_of_trunk([clip.pose_at(time) for time in times]))
    weight = Curve(contact)
    drops = np.minimum(gaps, gaps * [weight(time)[0] for time in times])
    # The lowest point hops from head to back to hips; the body should not.
    drops = np.convolve(np.pad(drops, 2, mode="edge"), np.array([1, 2, 3, 2, 1]) / 9, "valid")

    def pose_at(time: float) -> Pose:
        pose = clip.pose_at(time)
        return pose | {"hips": pose["hips"] - np.array([0, 0, np.interp(time, times, drops)])}

    return Clip(clip.name, clip.seconds, pose_at)
