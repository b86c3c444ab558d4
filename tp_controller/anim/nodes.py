"""The nodes that a mixer fades between: one clip, or gaits blended in step."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..maths.vectors import ZERO, clamp, ease, rotate
from .clip import NO_CLIP, Clip, Travel
from .roles import MATCHED
from .transition_player import TransitionPlayer

PASSING_PHASE = 0.25
"""The feet are side by side here, which is the least jarring place to start from standing."""
_CATCH_UP_RATE = 0.12
"""Strides a second, which is too little to notice."""


class WeightedClip(NamedTuple):
    role: str
    clip: Clip
    time: float
    weight: float


@dataclass
class ClipPlayer:
    role: str
    clip: Clip
    rate: float = 1.0
    time: float = 0.0

    def advance(self, dt: float) -> tuple[Travel, list[str]]:
        since = self.time
        self.time += dt * self.rate * self.clip.rate
        return self.clip.travel(since, self.time), self.clip.events_between(since, self.time)

    def fade_out(self, dt: float) -> None:
        """Play on while fading out, but not across a seam."""
        now, step = self.clip.local_time(self.time), dt * self.rate * self.clip.rate
        if not any(now <= seam < now + step for seam in self.clip.seams):
            self.time += step

    def weighted_clips(self) -> Iterator[WeightedClip]:
        yield WeightedClip(self.role, self.clip, self.time, 1.0)


class WeightedGait(NamedTuple):
    clip: Clip
    weight: float
    speed: float


@dataclass
class GaitCycle:
    """Any number of gaits, which all keep one stride phase."""

    gaits: Mapping[str, WeightedGait] = field(default_factory=dict)
    phase: float = PASSING_PHASE
    first_phase: float = PASSING_PHASE

    @property
    def standing_weight(self) -> float:
        left = 1.0 - sum([gait.weight for gait in self.gaits.values()])
        return left if left > 1e-12 else 0.0

    def advance(self, dt: float) -> list[tuple[Clip, float, float, float]]:
        """Each clip, its weight, and the times between which it has played."""
        if not self.gaits:
            self.phase = self.first_phase
            return []
        gaits, since = self.gaits.values(), self.phase
        self.phase += dt * steps_per_second(gaits) / 2.0
        return [(e, weight, _time_at(e, since), _time_at(e, self.phase)) for e, weight, _ in gaits]


@dataclass
class GaitBlend:
    """A standing clip under gaits. Those that are shown may differ from those that travel."""

    standing: ClipPlayer
    travelling: GaitCycle = field(default_factory=GaitCycle)
    shown: GaitCycle = field(default_factory=GaitCycle)
    transitions: list[TransitionPlayer] = field(default_factory=list)
    """Each is shown over the gaits and over those before it."""
    matched_clip: Clip = NO_CLIP
    matched_fade: float = 0.0
    """From 0 to 1: how far the motion library has come to be shown over all of those."""

    def advance(self, dt: float) -> tuple[Travel, list[str]]:
        travel, events = self.standing.advance(dt)
        if spans := self.travelling.advance(dt):
            x, y, yaw = (
                (part * self.travelling.standing_weight for part in travel)
                if travel != ZERO
                else ZERO
            )
            for clip, weight, since, until in spans:
                moved = clip.travel(since, until)
                x, y, yaw = x + moved[0] * weight, y + moved[1] * weight, yaw + moved[2] * weight
            travel = x, y, yaw
        dominant = max(self.shown.standing_weight - 0.5, 0.0)
        for clip, weight, since, until in self.shown.advance(dt):
            if weight > dominant:
                dominant, events = weight, clip.events_between(since, until)
        if self.transitions:
            for each in self.transitions:
                own = each.advance(dt)
                events = own if each.weight > 0.5 else events
            self.transitions = [each for each in self.transitions if each.weight > 0.0]
        return travel, [] if self.matched_fade > 0.5 else events

    def catch_up(self, dt: float) -> None:
        """If they are the same gaits, bring the shown ones into step with their root motion."""
        gap = math.remainder(self.travelling.phase - self.shown.phase, 1.0)
        if gap and self.shown.gaits == self.travelling.gaits:
            self.shown.phase += clamp(gap, -_CATCH_UP_RATE * dt, _CATCH_UP_RATE * dt)

    def fade_out(self, dt: float) -> None:
        self.advance(dt)

    def weighted_clips(self) -> Iterator[WeightedClip]:
        left = 1.0
        if self.matched_fade:
            left -= ease(self.matched_fade)
            yield WeightedClip(MATCHED, self.matched_clip, 0.0, 1.0 - left)
        for each in reversed(self.transitions):
            if weight := left * each.weight:
                yield WeightedClip(each.role, each.clip, each.time, weight)
                left -= weight
        if (still := left * self.shown.standing_weight) > 0.0:
            yield WeightedClip(self.standing.role, self.standing.clip, self.standing.time, still)
        for role, (clip, weight, _) in self.shown.gaits.items() if left > 0.0 else ():
            yield WeightedClip(role, clip, _time_at(clip, self.shown.phase), left * weight)


def steps_per_second(gaits: Collection[WeightedGait]) -> float:
    """This cadence makes the blended stride cover the blended speed, so feet stay planted."""
    return 2.0 * sum([gait.weight * gait.speed for gait in gaits]) / _blended_stride(gaits)


def _blended_stride(gaits: Iterable[WeightedGait]) -> float:
    """Strides in different directions partly cancel, but legs are not to blur for it.

    Legs swing from the hips, so clips that only turn those differently lose nothing.
    """
    x = y = length = 0.0
    for clip, weight, _ in gaits:
        part, (dx, dy) = weight * clip.stride, rotate(clip.direction, -clip.hips_heading)
        x, y, length = x + dx * part, y + dy * part, length + part
    return max(math.hypot(x, y), 0.7 * length)


def _time_at(clip: Clip, phase: float) -> float:
    return (phase + clip.phase) * clip.duration / clip.cycles


AnimNode = ClipPlayer | GaitBlend
