"""All that a character can play, as plain numbers: for the game, the viewport and the baker."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..maths.arrays import Floats
from ..maths.transforms import transform_point
from .clip import Clip
from .local_poses import LocalPoses
from .matching.motion_map import MotionMap
from .profile import FootShape, NodePoint, RigProfile
from .skeleton import Channel, Skeleton

ChannelRows = dict[Channel, Floats]
"""For each channel, (samples, width) numbers, or (1, width) if they never change."""


@dataclass(frozen=True)
class SampledCurves:
    """An action's curves, sampled evenly. A component that has no curve is NaN."""

    digest: bytes
    duration: float
    count: int
    """The number of samples from the first moment to the last, which is at least 2."""
    rows: ChannelRows

    def varies(self, channel: Channel) -> bool:
        return channel in self.rows and len(self.rows[channel]) > 1

    @cached_property
    def varying(self) -> list[Channel]:
        return [channel for channel, row in self.rows.items() if len(row) > 1]

    @property
    def is_still(self) -> bool:
        return not self.varying

    @cached_property
    def with_gaps(self) -> list[Channel]:
        return [channel for channel, row in self.rows.items() if math.isnan(sum(row[0].tolist()))]

    def over(self, base: ChannelRows) -> "SampledCurves":
        """With everything that is not keyed taken from `base`."""
        rows = base | self.rows
        for channel in self.with_gaps:
            rows[channel] = np.where(np.isnan(rows[channel]), base[channel], rows[channel])
        return replace(self, rows=rows)


@dataclass(frozen=True)
class SampledClip:
    """Where every node is at every sample of a clip, as Blender evaluated it."""

    curves: SampledCurves
    keyed: frozenset[Channel]
    local: LocalPoses
    placement: Floats
    """(samples, 4, 4) for the character's object."""
    moves_object: bool
    digest: bytes
    """The same for two clips with the same `local` poses."""

    @property
    def step(self) -> float:
        return self.curves.duration / (self.curves.count - 1)

    @property
    def poses(self) -> Floats:
        """(samples, nodes, 4, 4), relative to the character's object. It is slow on a big rig."""
        return self.local.expanded()

    @cached_property
    def at_start(self) -> "SampledClip":
        """Its first two samples, without their curves."""
        curves = SampledCurves(self.curves.digest, self.step, 2, {})
        local, placement = self.local.part(slice(2)), self.placement[:2]
        return replace(self, curves=curves, local=local, placement=placement)

    @property
    def first_pose(self) -> Floats:
        return self.placement[0] @ self.local.at(0)

    def node(self, index: int) -> Floats:
        return self.placement @ self.local.node(index)

    def position(self, index: int) -> Floats:
        return self.node(index)[:, :3, 3]

    def positions(self, nodes: Sequence[int]) -> Floats:
        """(samples, nodes, 3)."""
        return (self.placement[:, :3] @ self.local.heads(nodes)).transpose(0, 2, 1)

    def path(self, point: NodePoint) -> Floats:
        return transform_point(self.node(point.node), point.offset)

    def height_of(self, foot: FootShape) -> Floats:
        ups = {node: self.node(node)[:, 2] for node in {point.node for point in foot.outline}}
        return np.min([ups[e.node][:, :3] @ e.offset + ups[e.node][:, 3] for e in foot.outline], 0)

    def transformed(self, change: Floats) -> "SampledClip":
        return replace(self, placement=change @ self.placement)

    def between(self, first: int, last: int) -> "SampledClip":
        """The part from one sample to a later one, with both."""
        part, count, whole = slice(first, last + 1), last + 1 - first, self.curves
        mark = f"{first}:{last}".encode()
        rows = whole.rows | {channel: whole.rows[channel][part] for channel in whole.varying}
        curves = SampledCurves(whole.digest + mark, (count - 1) * self.step, count, rows)
        local, placement, digest = self.local.part(part), self.placement[part], self.digest + mark
        return replace(self, curves=curves, local=local, placement=placement, digest=digest)


@dataclass(frozen=True)
class InPlaceClip:
    """A clip's channels without its root motion, safe to blend number by number."""

    duration: float
    count: int
    rows: ChannelRows
    wraps: dict[Channel, tuple[int, Floats]] = field(default_factory=dict)
    """Where a bone turns right round, its numbers jump back to those of the same rotation near
    the idle's. This has the sample of that jump, and the numbers that lead up to it."""
    placement: Floats | None = None
    """(samples, 4, 4) for the character's object, if the clip moves it."""


@dataclass(frozen=True)
class AnimationSet:
    skeleton: Skeleton
    profile: RigProfile
    clips: dict[str, Clip]
    """By role."""
    speeds: dict[str, float]
    in_place: dict[str, InPlaceClip]
    """By `Clip.source`. Those of a layer have the same channels: the ones in which clips differ."""
    constant_rows: ChannelRows
    """The channels in which no clips differ."""
    placement: Floats
    """The character's object in the character's own space, where no clip moves it."""
    sampled: dict[str, SampledClip]
    """By `Clip.source`, for the base layer: the in-place clips in the character's own space."""
    props: frozenset[int] = frozenset()
    """The owners that have animation of their own and no part in any clip."""
    motion_map: MotionMap | None = None
    """It is set if a motion library is to be played."""

    @property
    def standing(self) -> SampledClip:
        return self.sampled[self.clips["idle"].source]

    def first_row(self, channel: Channel) -> Floats:
        """A transform channel's numbers as the idle begins."""
        rows = self.in_place[self.clips["idle"].source].rows
        row: Floats = (rows if channel in rows else self.constant_rows)[channel][0]
        return row
