"""Lets a punch-in's smoothed camera go on from where the earlier take's is at the cut.

Each camera was smoothed with its own frames after the cut, so the two can be metres apart there.
The difference dies away in the orbit's angles and distance, where obstacles can still be checked.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..game.cameras.pose import CameraPose
from ..maths.arrays import Floats
from .join import MAX_CAMERA_GAP_HEIGHTS, fading
from .kept_take import KeptTake

_FADE_WIDTHS = 2
_MAX_TURN = math.radians(75)


class CameraHandover(NamedTuple):
    cut: int
    """The index, within the shot, of the last frame that is kept."""
    positions: Floats
    angles: Floats
    """Both are the earlier camera's, on the frame before the cut and on the cut."""
    height: float

    @classmethod
    def in_shot(cls, kept: KeptTake | None, shot: range, height: float) -> "CameraHandover | None":
        """`shot` holds indices of the take's frames. None unless the cut falls inside it."""
        if kept is None or (cut := len(kept.frames) - 1) not in shot[1:]:
            return None
        rows = kept.camera[0].rows
        if not {"location", "rotation_euler"} <= rows.keys():
            return None
        positions, angles = (
            np.resize(rows[e][-2:], (2, 3)) for e in ("location", "rotation_euler")
        )
        return cls(cut - shot.start, positions, angles, height)

    def continued(self, poses: list[CameraPose], width: int) -> list[CameraPose]:
        """The poses as they are, if the earlier camera was somewhere else altogether."""
        before, gap = map(self._gap, poses[self.cut - 1 :], self.positions, self.angles)
        if before is None or gap is None:
            return poses
        frames = _FADE_WIDTHS * width
        after = fading(len(poses) - self.cut, frames, frames).T @ np.array([gap, gap - before])
        return list(map(_shifted, poses, [before.tolist()] * self.cut + after.tolist()))

    def _gap(self, pose: CameraPose, position: Floats, angles: Floats) -> Floats | None:
        """In heading, pitch and distance."""
        heading = math.remainder(angles[2] - math.pi - pose.heading, math.tau)
        pitch = angles[0] - math.pi / 2 - pose.pitch
        distance = math.dist(position, pose.pivot) - pose.distance if pose.distance > 0.0 else 0.0
        miss = math.dist(_shifted(pose, (heading, pitch, distance)).position, position)
        is_near = miss < MAX_CAMERA_GAP_HEIGHTS * self.height
        is_near &= max(abs(heading), abs(pitch)) < _MAX_TURN
        return np.array([heading, pitch, distance]) if is_near else None


def _shifted(pose: CameraPose, gap: Sequence[float]) -> CameraPose:
    heading, pitch, distance = gap
    return pose._replace(
        heading=pose.heading + heading,
        pitch=pose.pitch + pitch,
        orbit_pitch=pose.orbit_pitch + pitch,
        distance=max(pose.distance + distance, 0.0) if pose.distance > 0.0 else pose.distance,
    )
