"""Chooses a pose to measure a character in, before it is known which clip is which."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ..clips.posture import Posture
from ..clips.strides import stepping_feet
from ..sampler import PoseSampler
from .standing import measured

_AVERAGED_SECONDS = 1.1
"""About a stride, whose average is a stand."""
_MAX_TILT_DEGREES = 50.0


def find_reference(
    unmeasured: RigProfile,
    sampler: PoseSampler,
    idle: SampledClip | None,
    moving: Sequence[SampledClip],
) -> tuple[RigProfile, SampledClip]:
    """The idle or the rest pose; or if `moving` clips stand on other feet, a pose from those."""
    first = idle or sampler.still({})
    profile = measured(unmeasured, sampler, first, [], next(iter(moving), None) if idle else None)
    if not moving or any(_stands_as_in(profile, each) for each in moving):
        return profile, first
    for pose in _other_poses(sampler, idle, moving):
        other = measured(unmeasured, sampler, pose, [])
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
            yield sampler.standing({"walk": motion.between(first, first + span)})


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
