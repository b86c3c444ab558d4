"""Splits a start, a stop, a pivot or a turn into its root motion and a pose that faces ahead."""

import math
from typing import NamedTuple

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...anim.roles import Transition
from ...maths.arrays import Floats
from ...maths.filters import low_passed
from ...maths.transforms import inverse, length, planar, unit
from ...maths.vectors import heading_of, wrap_angle
from ..hierarchy import RigHierarchy
from .flaws import MAX_VEER
from .ground_track import GroundTrack, reach_of
from .posture import unturned
from .transitions import MAX_TURN_ERROR
from .travel import MIN_PELVIS_TRAVEL_HEIGHTS, moves_along, root_path

_MAX_AUTHORED_TWIST, _MAX_AUTHORED_OFFSET_HEIGHTS = math.radians(15), 0.04
"""A clip that is this close to the idle was made for the character, and is left where it is."""

_STEP_SECONDS = 0.45


class TransitionTravel(NamedTuple):
    change: Floats
    """A matrix for each sample, which puts the pose on the spot."""
    path: Floats
    footfalls: tuple[float, ...]


def travel_of(
    hierarchy: RigHierarchy, profile: RigProfile, motion: SampledClip, ends: Transition
) -> TransitionTravel:
    """`motion` is in the character's own space."""
    track = GroundTrack(profile, motion, bool(ends.turn))
    frames = _by_pelvis(profile, track, ends)
    if (root := root_path(hierarchy, profile, motion)) is not None:
        frames = _by_root(profile, track, ends, root, frames)
    path = track.over_ground(frames)
    if not ends.turn and root is None:
        path = _steadied(path, track.step)
    path = np.column_stack(
        [
            unturned(path[:, :2] - path[0, :2], np.full(len(path), path[0, 2])),
            path[:, 2] - path[0, 2],
        ]
    )
    change = inverse(planar(frames[:, 0], frames[:, 1], 0.0, frames[:, 2]))
    return TransitionTravel(change, path, tuple(each * track.step for each in track.footfalls))


def _by_pelvis(profile: RigProfile, track: GroundTrack, ends: Transition) -> Floats:
    """(x, y, yaw) of the character's own space at each sample."""
    frames = track.carried.copy()
    if not ends.turn:
        # The sway to each side and the twist of the hips stay in the pose.
        frames[:, 2] = _course(track.path[-1, :2] - track.path[0, :2], frames[:, 2].mean())
        if reach_of(frames) > MIN_PELVIS_TRAVEL_HEIGHTS * profile.height:
            frames = _steadied(frames, track.step)
    elif ends.before != "idle":
        # The hips twist with each step, so the course tells better which way a gait faces.
        places, yaws = track.path[:, :2], track.path[:, 2]
        span = min(round(_STEP_SECONDS / track.step), len(yaws) // 3)
        first = _course(places[span] - places[0], yaws[0]) - yaws[0]
        last = _course(places[-1] - places[-1 - span], yaws[-1]) - yaws[-1]
        frames[:, 2] += np.linspace(first, last, len(frames))
    elif abs(twist := wrap_angle(frames[0, 2])) < _MAX_AUTHORED_TWIST:
        frames[:, 2] -= twist
    frames[:, :2] -= unturned(np.tile(profile.pelvis_position, (len(frames), 1)), -frames[:, 2])
    return frames


def _course(way: Floats, facing: float) -> float:
    """The heading of `way`, in the same turn as `facing`. A clip chosen in error may have none."""
    veer = wrap_angle(heading_of((way[0], way[1])) - facing)
    return facing + veer if way.any() and abs(veer) < MAX_VEER else facing


def _steadied(path: Floats, step: float) -> Floats:
    """Without sway, and never going back, so that a distance names one moment."""
    chord = path[-1, :2] - path[0, :2]
    offsets, ahead = path[:, :2] - path[0, :2], unit(chord)
    along = np.maximum.accumulate(offsets @ ahead).clip(0, length(chord))
    aside = low_passed(offsets - np.outer(offsets @ ahead, ahead), step, _STEP_SECONDS)
    return np.column_stack([path[0, :2] + np.outer(along, ahead) + aside, path[:, 2]])


def _by_root(
    profile: RigProfile, track: GroundTrack, ends: Transition, root: Floats, by_pelvis: Floats
) -> Floats:
    """A root may carry only the travel or only the turn, and leave the other to the pelvis."""
    start = wrap_angle(by_pelvis[0, 2])
    yaws = root[:, 2] - root[0, 2] + (start if abs(start) > _MAX_AUTHORED_TWIST else 0.0)
    if abs(yaws[-1] - yaws[0] - (by_pelvis[-1, 2] - by_pelvis[0, 2])) > MAX_TURN_ERROR:
        yaws = by_pelvis[:, 2]
    if reach_of(by_pelvis) > 2 * reach_of(root) + MIN_PELVIS_TRAVEL_HEIGHTS * profile.height:
        return np.column_stack([by_pelvis[:, :2], yaws])
    positions = moves_along(np.column_stack([root[:, :2], yaws]))[:, :2, 3]
    stands = -1 if ends.after == "idle" and ends.before != "idle" else 0
    offset = unturned(track.pelvis[:, :2] - positions, yaws)[stands] - profile.pelvis_position
    if length(offset) > _MAX_AUTHORED_OFFSET_HEIGHTS * profile.height:
        positions = positions + unturned(np.tile(offset, (len(yaws), 1)), -yaws)
    return np.column_stack([positions, yaws])
