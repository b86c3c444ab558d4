"""Chooses the pose in which a character is measured."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...maths.transforms import make_compatible, quaternion_of, rotation_rows
from ..clips.posture import Posture
from ..clips.strides import stepping_feet
from ..sampler import PoseSampler, first_gait
from .standing import measured

_AVERAGED_SECONDS = 1.1
"""About a stride, whose average is a stand."""
_MAX_TILT_DEGREES = 50.0


def standing_pose(sampler: PoseSampler, motions: Mapping[str, SampledClip]) -> SampledClip:
    """The idle; or else a gait with its feet together; or else the pose as it was found."""
    if "idle" in motions:
        return motions["idle"]
    gait = first_gait(motions)
    return _average(sampler, gait) if gait else sampler.still({} if motions else sampler.found)


def _average(sampler: PoseSampler, gait: SampledClip) -> SampledClip:
    """The average of a stride is a stand. It may travel, so it is put back to where it starts."""
    rows = gait.curves.rows
    means = {channel: row.mean(axis=0, keepdims=True) for channel, row in rows.items()}
    for node in sampler.hierarchy.skeleton.nodes[1:]:
        location, rotation, mode = rows[node.location], rows[node.rotation], node.rotation_mode
        means[node.location] = means[node.location] - (location[-1] - location[0]) / 2
        if len(rotation) > 1:
            # Near gimbal lock, the mean of Euler angles is far from the mean rotation.
            each = np.array([quaternion_of(row, mode) for row in rotation.tolist()])
            mean = quaternion_of(make_compatible(each, "QUATERNION", each[0]).mean(0), "QUATERNION")
            means[node.rotation] = rotation_rows([mean], mode, rotation[0])
    still = sampler.still(means)
    return replace(still, placement=gait.placement[[0, 0]], moves_object=gait.moves_object)


def find_reference(
    unmeasured: RigProfile,
    sampler: PoseSampler,
    idle: SampledClip | None,
    moving: Sequence[SampledClip],
) -> tuple[RigProfile, SampledClip]:
    """Before it is known which clip is which.

    The idle or the rest pose; or if `moving` clips stand on other feet, a pose from those.
    """
    first = idle or sampler.still({})
    profile = measured(unmeasured, sampler, first, [], next(iter(moving), None) if idle else None)
    if not moving or any(_stands_as_in(profile, each) for each in moving):
        return profile, first
    for pose in _other_poses(sampler, idle, moving):
        other = measured(unmeasured, sampler, pose, [], moving[0])
        if any(_stands_as_in(other, e) and len(stepping_feet(other, e)) > 1 for e in moving):
            return other, pose
    return profile, first


def _other_poses(
    sampler: PoseSampler, idle: SampledClip | None, moving: Sequence[SampledClip]
) -> Iterator[SampledClip]:
    if idle is not None:
        yield sampler.still({})
    for motion in moving[:2]:
        last = motion.curves.count - 1
        span = min(round(_AVERAGED_SECONDS / motion.step), last)
        for first in dict.fromkeys((last - span) * quarters // 4 for quarters in (2, 1, 3)):
            yield _average(sampler, motion.between(first, first + span))


def _stands_as_in(profile: RigProfile, motion: SampledClip) -> bool:
    """Whether the clip is mostly upright, on the feet that the profile has."""
    if len(profile.feet) < 2:
        return False
    posture = Posture(profile, motion)
    lowest = posture.shape[..., 2].min(axis=1) + posture.pelvis[:, 2]
    stature = (posture.pelvis[:, 2] - posture.soles) * profile.height
    return bool(
        np.median(posture.tilts) < _MAX_TILT_DEGREES
        and np.median(posture.soles - lowest) < 0.03
        and 0.6 * profile.pelvis_height < np.median(stature) < 1.3 * profile.pelvis_height
    )
