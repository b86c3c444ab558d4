"""Where in its stride a gait is most like the pose with which a transition begins or ends."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.clip import Clip
from ...anim.profile import RigProfile
from ...anim.roles import ENDS
from ...maths.arrays import Floats

_LOOKAHEAD_SECONDS = 0.08
"""Feet are compared together with where they are going, to tell a swing from the swing back."""
_PHASES = 120


def with_gait_phases(
    clips: Mapping[str, Clip], on_spot: Mapping[str, SampledClip], profile: RigProfile
) -> dict[str, Clip]:
    """`on_spot` is by `Clip.source`."""

    def phase_like(clip: Clip, sample: int, role: str) -> float:
        gait = clips[role]
        cycle, motion = on_spot[gait.source], on_spot[clip.source]
        if role == "idle" or not profile.feet or min(cycle.step, motion.step) <= 0.0:
            return 0.0
        phases = np.arange(_PHASES) / _PHASES
        samples = (phases + gait.phase) / gait.cycles % 1.0 * (cycle.curves.count - 1)
        legs = _legs(profile, cycle)
        poses = np.array([np.interp(samples, np.arange(len(legs)), each) for each in legs.T]).T
        return float(phases[((poses - _legs(profile, motion)[sample]) ** 2).sum(axis=1).argmin()])

    found = dict(clips)
    for role, (before, after, _) in ENDS.items():
        if (clip := clips.get(role)) is not None:
            phases = phase_like(clip, 0, before), phase_like(clip, -1, after)
            found[role] = replace(clip, gait_phases=phases)
    return found


def _legs(profile: RigProfile, motion: SampledClip) -> Floats:
    pelvis = motion.position(profile.pelvis)
    feet = np.hstack([motion.path(foot.ball) - pelvis for foot in profile.feet])
    return np.hstack([feet, np.gradient(feet, motion.step, axis=0) * _LOOKAHEAD_SECONDS])
