"""What the clips that are playing say about the feet, taken together."""

import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ....maths.vectors import direction_of
from ....tick import TICK
from ...animation_set import AnimationSet
from ...blending import sample_at
from ...clip import Clip
from ...frame import AnimationFrame
from ...matching.player import MatchedClip, MatchedPlayer
from ...roles import ENDS, MATCHED
from ..modifier import ModelState
from .contacts import FootContacts, contacts_of
from .settings import FootSettings
from .stride import Timing

_MIN_GAIT_WEIGHT = 0.15
"""A fainter gait is no more than a sway."""
_MIN_TURN_RATE = 0.5


@dataclass(slots=True)
class Footwork:
    timings: list[Timing]
    gait_weight: float
    """0 unless gaits set the timing."""
    velocity: complex
    """The body's velocity at which the gaits' feet would stay put, in its own space."""
    travel: complex
    """The same for clips that play once."""
    yaw: float
    """How far the clips turn on this tick."""
    acceleration: float
    """The most that they accelerate a foot, at their present rates."""
    is_skidding: bool
    """A braking pose is playing that was made on the spot."""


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
            if isinstance(clip, MatchedClip):
                found = self._squared(found)
            self._contacts[clip.variant] = found
        return found

    def _squared(self, idle: list[FootContacts]) -> list[FootContacts]:
        """The library stands with its feet side by side, however the idle does."""
        legs, found = self._animation_set.profile.legs, []
        hips = self._animation_set.standing.first_pose[[leg.hip for leg in legs], 0, 3]
        x, y = np.array([each.centre[0] for each in idle]).T
        for side, own in zip(hips - hips.mean(), idle, strict=True):
            centre = math.copysign(np.ptp(x) / 2, side), y.mean()
            found.append(own._replace(floor=0.0, centre=np.tile(centre, (len(own.centre), 1))))
        return found

    def _is_striding(self, player: MatchedPlayer, model: ModelState) -> bool:
        speed = max(abs(player.velocity), abs(model.velocity))
        return speed > self._table.still_speed / 2 or abs(player.turn_rate) > _MIN_TURN_RATE

    def _leading_into(self, clip: Clip, gait: Clip) -> list[FootContacts]:
        """A foot that the clip leaves in the air lands where and when the gait puts it down."""
        key = clip.variant, gait.variant
        if (found := self._contacts.get(key)) is None:
            found = self._contacts[key] = []
            share = (clip.gait_phases[1] + gait.phase) / gait.cycles % 1.0
            for own, later in zip(self.contacts_of(clip), self.contacts_of(gait), strict=True):
                _, after, *landing = later.samples[int(share * (len(later.samples) - 1))]
                rows, last = list(own.samples), len(own.samples) - 1
                for index, (is_planted, wait, *_) in enumerate(rows):
                    if not wait:
                        rows[index] = (
                            is_planted,
                            after + (last - index) * own.step,
                            landing[0],
                            landing[1],
                        )
                found.append(own._replace(samples=rows))
        return found

    def _contacts_in(self, player: MatchedPlayer) -> list[FootContacts]:
        """With one sample, which is this tick's."""
        found = []
        for own in self.contacts_of(player.clip):
            x, y = own.centre[0].tolist()
            is_planted, wait, place, facing = player.footfall(math.copysign(1.0, x) < 0.0)
            row = is_planted, wait, 1j * (place.imag - y), facing
            found.append(FootContacts([row], 0.0, own.floor, own.centre, 0.0))
        return found

    def read(self, frame: AnimationFrame, model: ModelState) -> Footwork:
        times, self._times, in_place = self._times, {}, self._animation_set.in_place
        gaits, others = [], []
        gait_weight = action_weight = yaw = acceleration = 0.0
        velocity, travel, is_skidding = 0j, 0j, False
        for playhead in frame.playheads:
            node, role, clip, time, weight = playhead
            if weight <= 0.0 or clip.source not in in_place:
                continue
            if role == MATCHED and (player := model.matched) is not None:
                entry = weight, 1.0, 0.0, clip, self._contacts_in(player)
                acceleration += weight * self._table.matched_acceleration(abs(player.velocity))
                yaw += weight * player.turn_rate * TICK
                if self._is_striding(player, model):
                    gaits.append(entry)
                    gait_weight += weight
                    velocity += player.velocity * weight
                else:
                    others.append(entry)
                continue
            self._times[node, role], before = time, times.get((node, role), time)
            rate = (time - before) / TICK if 0.0 < time - before < 0.25 else clip.rate or 1.0
            contacts = self.contacts_of(clip)
            entry = weight, rate, sample_at(in_place[clip.source], playhead), clip, contacts
            if (ends := ENDS.get(role)) is None:
                acceleration += weight * rate * rate * contacts[0].acceleration
            else:
                # Its feet are held to what those of its gait do.
                gait = self._animation_set.clips["run" if "run" in ends[:2] else "walk"]
                acceleration += weight * gait.rate**2 * self.contacts_of(gait)[0].acceleration
            if clip.turns:
                yaw += weight * clip.travel(before, time)[2]
            if ends and clip.path and time < clip.duration:
                if ends.after != "idle":
                    entry = (
                        *entry[:4],
                        self._leading_into(clip, self._animation_set.clips[ends.after]),
                    )
                x, y, _ = clip.travel(time, time + TICK * rate)
                is_striding = (
                    ends.after != "idle" or math.hypot(x, y) > self._table.still_speed * TICK
                )
                if is_striding:
                    gaits.append(entry)
                    gait_weight += weight
                    velocity += complex(x, y) * (weight / TICK)
                else:
                    others.append(entry)
                    action_weight += weight
            elif clip.speed > 0.0:
                gaits.append(entry)
                gait_weight += weight
                velocity += complex(*clip.direction) * (weight * rate * clip.speed)
            else:
                others.append(entry)
                action_weight += 0.0 if clip.loop else weight
                if clip.path:
                    travel += complex(*clip.travel(before, time)[:2]) * (weight / TICK)
                is_skidding |= role == "brake" and weight > 0.5
        # An action that is fading out no longer has a say.
        action_weight *= frame.playheads[-1].clip.speed <= 0.0
        if others and gait_weight <= max(_MIN_GAIT_WEIGHT, action_weight):
            gaits, gait_weight = others, 0.0
        timings = [_timing_of(leg, gaits) for leg in range(len(self._animation_set.profile.legs))]
        if 0.0 < gait_weight < 0.999:
            timings = [each._replace(landing=each.landing * gait_weight) for each in timings]
        return Footwork(timings, gait_weight, velocity, travel, yaw, acceleration, is_skidding)


def _timing_of(
    leg: int, clips: list[tuple[float, float, float, Clip, list[FootContacts]]]
) -> Timing:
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
    return Timing(
        1.0 - lifted / total, time_left, next_landing, landing / total, direction_of(facing)
    )
