"""A recorded camera at each frame: smoothed shot by shot, with its focus and its cuts."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ..game.cameras.pose import CameraPose, view_direction
from .camera_frames import CameraFrames
from .camera_handover import CameraHandover
from .camera_smoothing import WorldAt, smoothed
from .kept_take import KeptTake
from .recorded_frames import Moment

_FIRST_PERSON_FOCUS_HEIGHTS = 2.0


class CameraMove(NamedTuple):
    """It has a pose and a distance in focus for each frame."""

    poses: list[CameraPose]
    focus: list[float]
    cuts: list[int]


def move_of(
    frames: CameraFrames, moments: Sequence[Moment], rate: float, kept: KeptTake | None
) -> CameraMove:
    first_ticks, move = [each.first_tick for each in frames.shots], CameraMove([], [], [])
    width = round(frames.tuning.camera_smoothing * rate) if frames.world else 0
    for number, group in groupby(moments, lambda moment: bisect_right(first_ticks, moment[0])):
        shot = frames.shots[number - 1]
        own = [(tick, 1.0 if tick == shot.first_tick else alpha) for tick, alpha in group]
        poses = [frames.at(each) for each in own]
        if shot.mode != "scene":
            indices = range(len(move.poses), len(move.poses) + len(own))
            handover = CameraHandover.in_shot(kept, indices, frames.tuning.height)
            poses = smoothed(poses, width, _worlds_of(frames, own), handover)
        if move.poses:
            move.cuts.append(len(move.poses))
        move.poses.extend(poses)
        if shot.mode == "first_person":
            move.focus.extend([_FIRST_PERSON_FOCUS_HEIGHTS * frames.tuning.height] * len(own))
        else:
            move.focus.extend(map(_depth_of, map(frames.aim_point, own), poses))
    return move


def _worlds_of(frames: CameraFrames, moments: Sequence[Moment]) -> WorldAt:
    return lambda index: frames.world_at(moments[index][0])


def _depth_of(point: Sequence[float], pose: CameraPose) -> float:
    """Blender measures the distance in focus along the view."""
    axes = zip(point, pose.position, view_direction(pose.heading, pose.pitch), strict=True)
    return max(sum((at - start) * forward for at, start, forward in axes), pose.radius)
