"""A clip as the game sees it: a length, a path over the ground and some events. No bones."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..maths.vectors import ZERO, Vec2, Vec3, clamp, lerp3, rotate

Travel = Vec3
"""(x, y, yaw): a move over the ground, in the frame of a character at heading 0."""


def sample(track: Sequence[Vec3], fraction: float) -> Vec3:
    """The value `fraction` (0 to 1) of the way along evenly spaced samples."""
    if len(track) == 1:
        return track[0]
    position = clamp(fraction, 0.0, 1.0) * (len(track) - 1)
    index = min(int(position), len(track) - 2)
    return lerp3(track[index], track[index + 1], position - index)


def chain(first: Travel, then: Travel) -> Travel:
    x, y = rotate((then[0], then[1]), first[2])
    return (first[0] + x, first[1] + y, first[2] + then[2])


@dataclass(frozen=True)
class Strike:
    """One swing of a combo. Moments are fractions of the swing, from 0 to 1."""

    hit_start: float = 0.3
    hit_end: float = 0.55
    reach: float = 1.2
    damage: float = 10.0
    combo_start: float = 0.0
    chain_at: float = 0.9
    cancel_start: float = 0.0


@dataclass(frozen=True, eq=False)
class Clip:
    source: str = ""
    """Names the in-place clip that shows this clip; empty where there is nothing to show."""
    start: float = 0.0
    """Seconds into the in-place clip at which this clip begins."""
    duration: float = 0.0
    loop: bool = False
    rate: float = 1.0
    fade: float = 0.1
    path: Sequence[Travel] = ()
    """Root motion, evenly sampled from start to end. Empty for a clip that stays in place."""
    speed: float = 0.0
    """A gait's speed over the ground at rate 1, from its root or from its planted feet."""
    direction: Vec2 = (0.0, -1.0)
    """The way a gait or a dodge goes."""
    hips_heading: float = 0.0
    """How far a sideways gait turns its hips, and with them the plane in which its legs swing."""
    cycles: int = 1
    """Strides in one loop of a gait."""
    phase: float = 0.0
    """Strides from the start until the left foot is furthest forward."""
    left_foot_trails: bool = False
    """In a stance. That foot then takes the first step."""
    gait_phases: tuple[float, float] = (0.0, 0.0)
    """For a transition: the phases of its gait that are most like its first and last poses."""
    events: Sequence[tuple[float, str]] = ()
    seams: Sequence[float] = ()
    """Times at which the numbers of a rotation wrap round. Fading out across one would pop."""
    aim: Sequence[Vec3] = ()
    """Where the bone that the camera looks at is, evenly sampled."""
    strike: Strike | None = None
    posture: Sequence[Vec3] = ()
    """For a fallback: the whole model's (lean forward, lift, squash), evenly sampled."""
    bends_knees: bool = False
    """The pelvis and the legs take that posture, and not the whole model."""
    is_reversed: bool = False
    """A gait shown backwards, for want of a backward one."""

    @cached_property
    def variant(self) -> Hashable:
        """Clips with the same one give the same pose and contacts at the same sample."""
        how = self.speed, self.direction, self.loop, self.is_reversed
        return (self.source, *how, not self.path, not self.posture, self.bends_knees)

    @cached_property
    def turns(self) -> bool:
        return any(abs(yaw) > 0.03 for _, _, yaw in self.path)

    @property
    def stride(self) -> float:
        return self.speed * self.duration / self.cycles

    @property
    def distance(self) -> float:
        """From where its root motion starts to where it ends."""
        return math.hypot(*self.path[-1][:2]) if self.path else 0.0

    def local_time(self, time: float) -> float:
        if self.loop and self.duration > 0.0:
            return time % self.duration
        return clamp(time, 0.0, self.duration)

    def shown_time(self, time: float) -> float:
        """Seconds into the in-place clip."""
        local = self.local_time(time)
        return self.start + (self.duration - local if self.is_reversed else local)

    def fraction_at(self, time: float) -> float:
        return self.local_time(time) / self.duration if self.duration > 0.0 else 0.0

    def travel(self, since: float, until: float) -> Travel:
        """The move between two times, as seen by the character at the first."""
        if not self.path:
            distance = self.speed * (until - since)
            return (self.direction[0] * distance, self.direction[1] * distance, 0.0)
        total = ZERO
        for begin, end in self._spans(since, until):
            a = sample(self.path, begin / self.duration)
            b = sample(self.path, end / self.duration)
            x, y = rotate((b[0] - a[0], b[1] - a[1]), -a[2])
            total = chain(total, (x, y, b[2] - a[2]))
        return total

    def events_between(self, since: float, until: float) -> list[str]:
        """Events from `since` up to but not including `until`, so that each fires once."""
        if not self.events:
            return []
        spans = self._spans(since, until)
        return [name for begin, end in spans for time, name in self.events if begin <= time < end]

    def _spans(self, since: float, until: float) -> Iterator[tuple[float, float]]:
        """The interval cut at each wrap of the loop."""
        if self.duration <= 0.0:
            return
        if not self.loop:
            yield min(since, self.duration), min(until, self.duration)
            return
        for lap in range(math.floor(since / self.duration), math.floor(until / self.duration) + 1):
            origin = lap * self.duration
            yield max(since - origin, 0.0), min(until - origin, self.duration)


NO_CLIP = Clip()
