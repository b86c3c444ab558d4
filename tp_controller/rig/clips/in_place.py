"""Makes working copies safe to blend: Blender mixes rotations number by number.

A quaternion and its negative are one rotation, and so are angles a full turn apart, but half-way
between the two spellings is a spin. So every clip is spelled as close as it can be to one pose.
"""

import math

import numpy as np

from ...anim.animation_set import ChannelRows, InPlaceClip, SampledCurves
from ...maths.arrays import Floats
from ...maths.transforms import make_compatible
from ..hierarchy import RigHierarchy

SEAM_TIME = 0.2
"""A loop whose ends differ is eased together over its last this many seconds."""


def blendable(
    hierarchy: RigHierarchy, tracks: SampledCurves, reference: ChannelRows, loop: bool
) -> InPlaceClip:
    rows, respellings = {}, {}
    for channel, row in tracks.rows.items():
        node, name = hierarchy.skeleton.transforms.get(channel, (0, ""))
        if name.startswith("rotation"):
            mode, near = hierarchy.skeleton.nodes[node].rotation_mode, reference[channel][0]
            row, jump = _respelled(row, mode, near)
            if jump is not None:
                respellings[channel] = jump
        rows[channel] = closed(row, tracks.duration) if loop and name else row
    return InPlaceClip(tracks.duration, tracks.count, rows, respellings)


def _respelled(row: Floats, mode: str, near: Floats) -> tuple[Floats, tuple[int, Floats] | None]:
    row = make_compatible(row, mode, near)
    if mode == "QUATERNION":
        other = -row
        is_other_closer = row @ near < 0.0
    else:
        laps = np.round((row[-1] - near) / math.tau)
        other = (row - laps * math.tau).astype(np.float32)
        is_other_closer = np.abs(other - near).sum(axis=1) < np.abs(row - near).sum(axis=1)
    if not is_other_closer[-1] or is_other_closer.all():
        return row, None
    jump = int(np.flatnonzero(~is_other_closer)[-1]) + 1
    return np.concatenate([row[:jump], other[jump:]]), (jump, row[jump])


def closed(row: Floats, duration: float) -> Floats:
    if len(row) < 3 or duration <= 0.0 or np.abs(row[0] - row[-1]).max() < 1e-6:
        return row
    share = min(SEAM_TIME / duration, 0.25)
    ramp = np.clip((np.linspace(0.0, 1.0, len(row)) - 1.0 + share) / share, 0.0, 1.0)
    ease = (ramp * ramp * (3.0 - 2.0 * ramp)).reshape(-1, *[1] * (row.ndim - 1))
    return (row + ease * (row[0] - row[-1])).astype(row.dtype)
