"""How a character looks at one moment, which is all that showing or baking it takes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..maths.vectors import ZERO, Vec3, lerp3, lerp_angle, rotate
from .clip import Clip, sample


class Playhead(NamedTuple):
    """One clip's part in the pose."""

    node: int
    """Stays the same from tick to tick while this run of the clip lasts."""
    role: str
    clip: Clip
    time: float
    """Seconds into the clip. A loop counts on past its end, so that it can be interpolated."""
    weight: float


class AnimationFrame(NamedTuple):
    feet: Vec3
    """The capsule's lowest point with steps smoothed away."""
    heading: float
    playheads: tuple[Playhead, ...]
    upper: tuple[Playhead, ...]
    """The upper-body layer. A clip with no source stands for the base layer showing through."""
    legs: Any = None
    """Foot placement's numbers, as an array that can be interpolated; None where it is off."""
    cut: bool = False
    """The character was moved at a stroke, so this tick must not be blended with the last."""

    def towards(self, later: "AnimationFrame", share: float) -> "AnimationFrame":
        if later.cut or share >= 1.0:
            return later
        legs = later.legs
        if self.legs is not None and legs is not None and self.legs.shape == legs.shape:
            legs = self.legs + (legs - self.legs) * share
        return AnimationFrame(
            lerp3(self.feet, later.feet, share),
            lerp_angle(self.heading, later.heading, share),
            _playheads_between(self.playheads, later.playheads, share),
            _playheads_between(self.upper, later.upper, share),
            legs,
        )

    @property
    def look_at(self) -> Vec3 | None:
        """Where the bone that the camera aims at is in the world, if there is one."""
        if not all(head.clip.aim for head in self.playheads):
            return None
        x, y, z = _blended(self.playheads, "aim")
        x, y = rotate((x, y), self.heading)
        return (self.feet[0] + x, self.feet[1] + y, self.feet[2] + z)

    @property
    def posture(self) -> Vec3:
        """The whole model's (lean forward, lift, squash), where that stands in for a clip."""
        return _blended((*self.playheads, *self.upper), "posture")


def _blended(playheads: Sequence[Playhead], track_name: str) -> Vec3:
    total = ZERO
    for _, _, clip, time, weight in playheads:
        if track := getattr(clip, track_name):
            x, y, z = sample(track, clip.share_at(time))
            total = (total[0] + x * weight, total[1] + y * weight, total[2] + z * weight)
    return total


def _playheads_between(
    before: Sequence[Playhead], after: Sequence[Playhead], share: float
) -> tuple[Playhead, ...]:
    earlier = {(head.node, head.role): head for head in before}
    blended = []
    for node, role, clip, time, weight in after:
        if (was := earlier.pop((node, role), None)) is None:
            blended.append(Playhead(node, role, clip, time, weight * share))
        else:
            time = was.time + (time - was.time) * share
            blended.append(
                Playhead(node, role, clip, time, was.weight + (weight - was.weight) * share)
            )
    blended += [head._replace(weight=head.weight * (1.0 - share)) for head in earlier.values()]
    return tuple(head for head in blended if head.weight > 0.0)
