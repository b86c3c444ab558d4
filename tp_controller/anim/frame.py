"""One moment of a character's animation, which is all that showing or baking it takes."""

from collections.abc import Sequence
from typing import NamedTuple

from ..maths.vectors import ZERO, Vec2, Vec3, lerp, lerp3, lerp_angle, rotate
from .clip import Clip, sample

_LEAN_PER_SQUASH, _DROP_PER_SQUASH = 2.0, 0.6
"""Together they bring a person's head down as far as squashing would."""


class Playhead(NamedTuple):
    """One clip's part in the pose."""

    node: int
    """It stays the same from tick to tick while this run of the clip lasts."""
    role: str
    clip: Clip
    time: float
    """Seconds into the clip. A loop counts on past its end, so that it can be interpolated."""
    weight: float


class AnimationFrame(NamedTuple):
    feet: Vec3
    """The capsule's lowest point in the world, with steps smoothed away."""
    heading: float
    playheads: tuple[Playhead, ...]
    upper: tuple[Playhead, ...]
    """The upper-body layer. A clip with no source stands for the base layer showing through."""
    cut: bool = False
    """The character was teleported, so this tick must not be blended with the last."""
    modified: Sequence[float] = ()
    """The values of the channels that pose modifiers own."""

    def towards(self, later: "AnimationFrame", alpha: float) -> "AnimationFrame":
        if later.cut or alpha >= 1.0:
            return later
        modified = later.modified
        if len(self.modified) == len(modified):
            modified = [a + (b - a) * alpha for a, b in zip(self.modified, modified, strict=True)]
        return AnimationFrame(
            lerp3(self.feet, later.feet, alpha),
            lerp_angle(self.heading, later.heading, alpha),
            _playheads_between(self.playheads, later.playheads, alpha),
            _playheads_between(self.upper, later.upper, alpha),
            modified=modified,
        )

    @property
    def has_clips(self) -> bool:
        return any(each.weight > 0.0 and each.clip.source for each in self.playheads)

    @property
    def look_at(self) -> Vec3 | None:
        """Where the bone that the camera aims at is in the world, if there is one."""
        for playhead in self.playheads:
            if not playhead.clip.aim:
                return None
        x, y, z = _blended(self.playheads, "aim")
        x, y = rotate((x, y), self.heading)
        return (self.feet[0] + x, self.feet[1] + y, self.feet[2] + z)

    @property
    def posture(self) -> Vec3:
        """The whole model's (lean forward, lift, squash), which is the fallback for some clips."""
        return self._posture(False)

    @property
    def knee_bend(self) -> Vec2:
        """Where legs take the posture: the trunk's lean, and the pelvis's drop in heights."""
        lean, _, squash = self._posture(True)
        return lean + _LEAN_PER_SQUASH * squash, _DROP_PER_SQUASH * squash

    def _posture(self, bends_knees: bool) -> Vec3:
        own = []
        for each in self.playheads + self.upper:
            if each.clip.posture and each.clip.bends_knees == bends_knees:
                own.append(each)
        return _blended(own, "posture") if own else ZERO


def _blended(playheads: Sequence[Playhead], track_name: str) -> Vec3:
    total = ZERO
    for _, _, clip, time, weight in playheads:
        if track := getattr(clip, track_name):
            x, y, z = sample(track, clip.fraction_at(time))
            total = (total[0] + x * weight, total[1] + y * weight, total[2] + z * weight)
    return total


def _playheads_between(
    before: Sequence[Playhead], after: Sequence[Playhead], alpha: float
) -> tuple[Playhead, ...]:
    earlier = {(each.node, each.role): each for each in before}
    blended = []
    for node, role, clip, time, weight in after:
        was = earlier.pop((node, role), None) or Playhead(node, role, clip, time, 0.0)
        time, weight = lerp(was.time, time, alpha), lerp(was.weight, weight, alpha)
        blended.append(Playhead(node, role, clip, time, weight))
    blended += [each._replace(weight=each.weight * (1.0 - alpha)) for each in earlier.values()]
    return tuple(each for each in blended if each.weight > 0.0)
