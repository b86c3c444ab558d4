"""What the clips that are playing say about the feet, taken together."""

import math
from collections.abc import Hashable
from typing import NamedTuple

from ....maths.vectors import direction_of
from ....tick import TICK
from ...animation_set import AnimationSet
from ...blending import sample_at
from ...clip import Clip
from ...frame import AnimationFrame
from .contacts import FootContacts, contacts_of
from .settings import FootSettings
from .stride import Timing

_MIN_GAIT_WEIGHT = 0.15
"""A fainter gait is no more than a sway."""


class Footwork(NamedTuple):
    timings: list[Timing]
    gait_weight: float
    """0 unless gaits set the timing."""
    velocity: complex
    """The body's velocity at which the gaits' feet would stay put, in its own space."""
    yaw: float
    """How far the clips turn on this tick."""
    acceleration: float
    """The most that they accelerate a foot, at their present rates."""


class FootworkReader:
    def __init__(self, animation_set: AnimationSet, table: FootSettings) -> None:
        self._animation_set, self._table = animation_set, table
        self._contacts: dict[Hashable, list[FootContacts]] = {}
        self._times: dict[tuple[int, str], float] = {}

    def contacts_of(self, clip: Clip) -> list[FootContacts]:
        if (found := self._contacts.get(clip.variant)) is None:
            sampled = self._animation_set.sampled[clip.source]
            legs = self._animation_set.profile.legs
            found = [contacts_of(leg.sole, sampled, clip, self._table) for leg in legs]
            self._contacts[clip.variant] = found
        return found

    def read(self, frame: AnimationFrame) -> Footwork:
        times, self._times, in_place = self._times, {}, self._animation_set.in_place
        gaits, others = [], []
        gait_weight = action_weight = yaw = acceleration = 0.0
        velocity = 0j
        for playhead in frame.playheads:
            node, role, clip, time, weight = playhead
            if weight <= 0.0 or clip.source not in in_place:
                continue
            self._times[node, role], before = time, times.get((node, role), time)
            rate = (time - before) / TICK if 0.0 < time - before < 0.25 else clip.rate or 1.0
            contacts = self.contacts_of(clip)
            entry = weight, rate, sample_at(in_place[clip.source], playhead), clip, contacts
            acceleration += weight * rate * rate * contacts[0].acceleration
            if clip.turns:
                yaw += weight * clip.travel(before, time)[2]
            if clip.speed > 0.0:
                gaits.append(entry)
                gait_weight += weight
                velocity += complex(*clip.direction) * (weight * rate * clip.speed)
            else:
                others.append(entry)
                action_weight += 0.0 if clip.loop else weight
        if others and gait_weight <= max(_MIN_GAIT_WEIGHT, action_weight):
            gaits, gait_weight = others, 0.0
        timings = [_timing_of(leg, gaits) for leg in range(len(self._animation_set.profile.legs))]
        return Footwork(timings, gait_weight, velocity, yaw, acceleration)


def _timing_of(leg: int, clips: list[tuple[float, float, float, Clip, list[FootContacts]]]) -> Timing:
    total = lifted = time_left = dominant = next_landing = 0.0
    landing = facing = 0j
    for weight, rate, sample, clip, contacts in clips:
        index = math.ceil(sample) if clip.is_reversed else int(sample)
        is_planted, wait, place, way = contacts[leg].samples[index]
        wait = max(wait - abs(sample - index) * contacts[leg].step, 0.0) / rate
        total, landing, facing = total + weight, landing + place * weight, facing + way * weight
        if not is_planted:
            lifted, time_left = lifted + weight, time_left + wait * weight
        if weight > dominant:
            dominant, next_landing = weight, wait
    time_left = lifted and time_left / lifted
    return Timing(1.0 - lifted / total, time_left, next_landing, landing / total, direction_of(facing))
