"""The standard body, which every library is kept on so that it suits any humanoid.

It is 1.8 m tall. With no rotation it stands in a T pose with its palms down, and faces -Y.
These numbers are part of the library's format.
"""

import numpy as np

from ...maths.arrays import Floats
from ...maths.quaternions import rotated

_TRUNK = {
    "hips": ("", (0.0, 0.0, 1.0)),
    "spine": ("hips", (0.0, 0.0, 1.12)),
    "chest": ("spine", (0.0, 0.0, 1.3)),
    "neck": ("chest", (0.0, 0.0, 1.52)),
    "head": ("neck", (0.0, 0.0, 1.62)),
}
_LEFT = {
    "shoulder": ("chest", (0.03, 0.0, 1.47)),
    "upper_arm": ("shoulder", (0.19, 0.0, 1.47)),
    "forearm": ("upper_arm", (0.48, 0.0, 1.47)),
    "hand": ("forearm", (0.75, 0.0, 1.47)),
    "thigh": ("hips", (0.095, 0.0, 0.95)),
    "shin": ("thigh", (0.095, 0.0, 0.52)),
    "foot": ("shin", (0.095, 0.0, 0.085)),
    "toe": ("foot", (0.095, -0.14, 0.02)),
}
_ALL = _TRUNK | {
    f"{side}_{part}": (above if above in _TRUNK else f"{side}_{above}", (sign * x, y, z))
    for side, sign in (("left", 1.0), ("right", -1.0))
    for part, (above, (x, y, z)) in _LEFT.items()
}

PARTS = {name: index for index, name in enumerate(_ALL)}
"""Parents come first."""
PARENTS = [PARTS.get(above, -1) for above, _ in _ALL.values()]
JOINTS = np.array([joint for _, joint in _ALL.values()])
MIRRORED = [*range(5), *range(13, 21), *range(5, 13)]
"""For each part, that of the other side."""


def both(part: str) -> list[int]:
    return [PARTS[f"left_{part}"], PARTS[f"right_{part}"]]


PELVIS = JOINTS[both("thigh")].mean(axis=0)
"""The point between the hip joints."""
LEG_LENGTH = float(PELVIS[2] - JOINTS[PARTS["left_foot"], 2])


def joints_of(rotations: Floats, pelvis: Floats) -> Floats:
    """(frames, parts, 3), from each part's rotation in the world and the pelvis's position."""
    joints = np.empty((*rotations.shape[:2], 3), dtype=pelvis.dtype)
    joints[:, 0] = pelvis + rotated(rotations[:, 0], JOINTS[0] - PELVIS)
    for part, above in enumerate(PARENTS[1:], 1):
        offset = JOINTS[part] - JOINTS[above]
        joints[:, part] = joints[:, above] + rotated(rotations[:, above], offset)
    return joints
