"""Clips keyed by control, and the standing pose that most of them leave from and return to."""

from collections.abc import Mapping, Sequence

import numpy as np

from .curves import Curve, Keys
from .pose import Clip, Pose


def posed(base: Pose, changes: Mapping[str, Sequence[float]]) -> Pose:
    return base | {control: np.array(value, dtype=float) for control, value in changes.items()}


STAND = posed(
    {},
    {
        "root": (0, 0),
        "hips": (0, 0, 0.952),
        "pelvis": (1, 0, -5),
        "chest": (0, 0, -2),
        "head": (1, 0, 0),
        "arm.L": (-3, 11, 16, 19),
        "arm.R": (-4, 11, 16, 22),
        "hand.L": (12, 6, 0.32, 0),
        "hand.R": (12, 6, 0.36, 0),
        "foot.L": (0.145, 0.16, 0, 0, 7),
        "foot.R": (-0.165, 0.06, 0, 0, -15),
        "leg.L": (0, 0, 0, 0, 0),
        "leg.R": (0, 0, 0, 0, 0),
    },
)


def moved(pose: Pose, left: float, forward: float) -> Pose:
    """The same pose, standing somewhere else."""
    return pose | {
        control: pose[control] + np.pad((left, forward), (0, len(pose[control]) - 2))
        for control in ("root", "foot.L", "foot.R")
    }


def keyed(
    name: str, seconds: float, tracks: Mapping[str, Keys], start: Pose = STAND, end: Pose = STAND
) -> Clip:
    """Each control goes from `start` through its own keys to `end`; offset keys give overlap."""
    curves = {
        control: Curve({0: start[control], seconds: end[control], **tracks.get(control, {})})
        for control in start
    }
    return Clip(name, seconds, lambda time: {c: curve(time) for c, curve in curves.items()})
