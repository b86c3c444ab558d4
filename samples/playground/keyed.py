"""Clips keyed by control, and the standing pose that most of them leave from and return to."""

from collections.abc import Mapping

import numpy as np

from .curves import Array, Curve, Keys, Value
from .pose import Clip, Pose


def posed(base: Pose, changes: Mapping[str, Value]) -> Pose:
    return base | {control: np.array(value, dtype=float) for control, value in changes.items()}


STAND = posed(
    {},
    {
        "root": (0, 0),
        "hips": (0, 0, 0.947),
        "pelvis": (1, 0, -7),
        "chest": (0, 0, -2),
        "head": (1, 0, 0),
        "arm.L": (-4, 14, 14, 21),
        "arm.R": (-5, 14, 14, 25),
        "hand.L": (12, 6, 0.32, 0),
        "hand.R": (12, 6, 0.36, 0),
        "foot.L": (0.15, 0.2, 0, 0, 7),
        "foot.R": (-0.185, 0.04, 0, 0, -17),
        "leg.L": (0, 0, 0, 0, 0),
        "leg.R": (0, 0, 0, 0, 0),
        "toe.L": (0,),
        "toe.R": (0,),
    },
)


def moved(pose: Pose, left: float, forward: float) -> Pose:
    """The same pose, standing somewhere else."""
    return pose | {
        control: pose[control] + np.pad((left, forward), (0, len(pose[control]) - 2))
        for control in ("root", "foot.L", "foot.R")
    }


def step(
    start: Array, end: Array, leaves: float, lands: float, lift: float, heel: float = 30
) -> dict[float, Value]:
    """Keys for a foot that peels off the ground at `start` and comes down flat at `end`."""
    return {
        max(0.0, leaves - 0.1): start,
        leaves: start + np.array([0, 0, 0, heel, 0]),
        (leaves + lands) / 2: (start + end) / 2 + np.array([0, 0, lift, heel * 0.7, 0]),
        lands: end,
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
