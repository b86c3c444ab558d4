"""Where a character's own space is in the world."""

import math
from typing import Any

import numpy as np

from ..maths.vectors import ZERO, Vec3, rotate
from ..settings.tuning import Tuning
from .frame import AnimationFrame

_LAST_ROW = (0.0, 0.0, 0.0, 1.0)


def capsule_offset(tuning: Tuning, heading: float) -> Vec3:
    """From the model's feet to the capsule's lowest point."""
    return (*rotate((-tuning.offset_right, -tuning.offset_forward), heading), tuning.offset_up)


def character_matrix(frame: AnimationFrame, tuning: Tuning) -> Any:
    """The rows of the matrix from the character's own space to the world."""
    (x, y, z), (dx, dy, dz) = frame.feet, capsule_offset(tuning, frame.heading)
    cos, sin = math.cos(frame.heading), math.sin(frame.heading)
    rows = ((cos, -sin, 0.0, x - dx), (sin, cos, 0.0, y - dy), (0.0, 0.0, 1.0, z - dz), _LAST_ROW)
    if (posture := frame.posture) == ZERO:
        return rows
    lean, lift, squash = posture
    cos, sin, tall = math.cos(lean), math.sin(lean), 1.0 - squash
    posed = [[1, 0, 0, 0], [0, cos, -sin * tall, 0], [0, sin, cos * tall, lift], [0, 0, 0, 1]]
    return (np.array(rows) @ np.array(posed)).tolist()
