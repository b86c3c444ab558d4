"""Samples a character's actions as they are asked for, up to a limit on their length."""

from collections.abc import Mapping
from dataclasses import replace

from ...anim.animation_set import SampledClip
from ...errors import WarningText
from ...settings.declaration import as_label
from ..clips.sources import BoundAction
from ..sampler import PoseSampler
from ..set_up_warnings import Fix, SetUpWarning

MAX_CLIP_SECONDS = 120.0
"""A longer action cannot play whole, and only this much of it is searched for strides."""


class ClipSamples:
    def __init__(self, sampler: PoseSampler) -> None:
        self.sampler = sampler

    def seconds_of(self, bound: BoundAction) -> float:
        return (bound.frames[1] - bound.frames[0]) / self.sampler.fps

    def is_too_long(self, bound: BoundAction) -> bool:
        return self.seconds_of(bound) > MAX_CLIP_SECONDS

    def too_long(self, bound: BoundAction, role: str) -> SetUpWarning:
        text = WarningText(
            f'The action "{bound.action.name}" lasts {self.seconds_of(bound):.0f} s, and a clip '
            f"may last {MAX_CLIP_SECONDS:.0f} s at most. Trim it in the clip list.",
            f"{as_label(role)} is too long",
        )
        return SetUpWarning(text, Fix.CHOOSE, role)

    def of(self, bound: BoundAction) -> SampledClip:
        """Of one that is too long, the start."""
        if self.is_too_long(bound):
            start = bound.frames[0]
            bound = replace(bound, frames=(start, start + MAX_CLIP_SECONDS * self.sampler.fps))
        return self.sampler.sample(bound)

    def at_home(self, bound: BoundAction, beside: Mapping[str, BoundAction]) -> SampledClip:
        """Brought to where the character is, along with the clips of these roles."""
        clips = {**beside, "": bound}
        return self.sampler.at_home({role: self.of(each) for role, each in clips.items()})[""]
