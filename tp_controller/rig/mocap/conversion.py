"""Retargets a whole capture to the standard body, at the library's rate."""

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.matching.body import PARTS, both
from ...anim.matching.library import MIN_FRAMES, RATE, Stretch
from ...errors import Error
from ...maths.arrays import Floats
from ...maths.transforms import quaternions_of, rotation_of
from ..clips.sources import BoundAction
from ..retarget.fitting import PoseFitter
from ..retarget.sampled_rig import SampledRig, SourceClip
from ..retarget.standard_body import standard_body

_FITTED_FRAMES = 400
"""This many, spread over the capture, show how its skeleton stands."""
_BATCH_FRAMES = 1000


def converted(source: SampledRig, bound: BoundAction) -> Stretch | None:
    """None if it is too short for any use. Its floor is only roughly at height 0."""
    motion = source.sampler.sample(bound)
    times = np.arange(int(motion.curves.duration * RATE + 0.01) + 1) / RATE
    if len(times) < MIN_FRAMES:
        return None
    few = times[:: len(times) // _FITTED_FRAMES + 1]
    clip = SourceClip(bound, few, _poses_at(source, motion, few), motion.moves_object, [])
    fitter = PoseFitter(source.humanoid, standard_body(), [clip])
    rotations, pelvis = [], []
    for start in range(0, len(times), _BATCH_FRAMES):
        posed = fitter.pose(_poses_at(source, motion, times[start : start + _BATCH_FRAMES]))[:, 1:]
        rotations.append(quaternions_of(rotation_of(posed[..., :3, :3]).reshape(-1, 3, 3)))
        pelvis.append(posed[..., :3, 3][:, both("thigh")].mean(axis=1))
    return Stretch(np.concatenate(rotations).reshape(-1, len(PARTS), 4), np.concatenate(pelvis))


def _poses_at(source: SampledRig, motion: SampledClip, times: Floats) -> Floats:
    places = np.minimum(times / motion.step, motion.curves.count - 1)
    before = (places + 0.02).astype(np.intp)
    poses, shares = source.poses_at(motion, before), places - before
    if len(between := np.flatnonzero(shares > 0.02)):
        after = source.poses_at(motion, before[between] + 1)
        poses[between] += (after - poses[between]) * shares[between, None, None, None]
    if not np.isfinite(poses).all():
        raise Error("its animation holds numbers that are not finite. Export it again.")
    return poses
