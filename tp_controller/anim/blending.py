"""Samples and blends clips number by number, as Blender's NLA does, for many frames at once."""

from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np

from ..maths.arrays import Floats
from .animation_set import InPlaceClip
from .clip import Clip
from .frame import AnimationFrame, Playhead
from .skeleton import Channel

Columns = Mapping[Channel, slice]
"""Where each channel's numbers are in a row."""

_FRAMES_AT_ONCE = 256
"""More would take much memory on a rig with hundreds of controls."""


def sample_at(clip: InPlaceClip, playhead: Playhead) -> float:
    """The fractional number of the sample that is playing."""
    if clip.duration <= 0.0:
        return 0.0
    return min(playhead.clip.shown_time(playhead.time) / clip.duration, 1.0) * (clip.count - 1)


class ClipBlender:
    """Gives rows of `width` numbers: the channels in `columns`, and whatever `fill` adds.

    `fill` is called with a base-layer clip and its (samples, width) table when that first plays.
    The `stepped` columns are not interpolated between samples.
    """

    def __init__(
        self,
        clips: Mapping[str, InPlaceClip],
        columns: Columns,
        width: int,
        fill: Callable[[Clip, Floats], None] | None = None,
        stepped: slice = slice(0),
    ) -> None:
        self._stepped = stepped
        self._clips, self._columns, self._fill = clips, columns, fill
        self._starts: dict[Hashable, int] = {}
        self._table: Floats = np.zeros((1, width), dtype=np.float32)
        """A row of zeros to pad with, then for each sample its values and their slopes."""
        self._is_upper = np.zeros(width, dtype=bool)

    def blend(self, frames: Sequence[AnimationFrame]) -> Floats:
        """(frames, width). A frame in which no clip plays gives zeros."""
        if len(frames) > _FRAMES_AT_ONCE:
            rows = np.empty((len(frames), self._table.shape[1]), dtype=np.float32)
            for at in range(0, len(frames), _FRAMES_AT_ONCE):
                rows[at : at + _FRAMES_AT_ONCE] = self.blend(frames[at : at + _FRAMES_AT_ONCE])
            return rows
        rows = self._sum([self._terms(frame.playheads, False) for frame in frames])
        if any(playhead.clip.source for frame in frames for playhead in frame.upper):
            upper = self._sum([self._terms(frame.upper, True) for frame in frames])
            covered = [[sum(e.weight for e in frame.upper if e.clip.source)] for frame in frames]
            rows = np.where(self._is_upper, upper + rows * (1.0 - np.array(covered)), rows)
        return rows

    def blend_one(self, frame: AnimationFrame) -> list[float]:
        """The same for one frame, with less to set up."""
        if any(playhead.clip.source for playhead in frame.upper):
            row: Floats = self.blend([frame])[0]
        else:
            terms = self._terms(frame.playheads, False)
            row = np.dot(
                np.array(terms[1::2], np.float32), self._table.take(list(map(int, terms[::2])), 0)
            )
        numbers: list[float] = row.tolist()
        return numbers

    def _terms(self, playheads: Sequence[Playhead], is_upper: bool) -> list[float]:
        """Rows of the table, each followed by its weight."""
        terms: list[float] = []
        total = 0.0
        for playhead in playheads:
            clip, weight = playhead.clip, playhead.weight
            if weight > 0.0 and (in_place := self._clips.get(clip.source)) is not None:
                start = self._starts.get(clip.variant) or self._add(clip, in_place, is_upper)
                index = int(sample := sample_at(in_place, playhead))
                alpha = sample - index
                terms += (start + 2 * index, weight, start + 2 * index + 1, weight * alpha)
                total += weight
        if not is_upper and 0.0 < total < 1.0 - 1e-9:  # Nothing is under the base layer.
            terms[1::2] = [weight / total for weight in terms[1::2]]
        return terms

    def _sum(self, terms: list[list[float]]) -> Floats:
        longest = max(map(len, terms))
        padded = np.array([[each + [0.0] * (longest - len(each))] for each in terms], np.float32)
        rows: Floats = padded[..., 1::2] @ self._table.take(padded[:, 0, ::2].astype(int), 0)
        return rows[:, 0]

    def _add(self, clip: Clip, in_place: InPlaceClip, is_upper: bool) -> int:
        values = np.zeros((in_place.count, self._table.shape[1]), dtype=np.float32)
        for channel in self._columns.keys() & in_place.rows.keys():
            values[:, self._columns[channel]] = in_place.rows[channel]
            self._is_upper[self._columns[channel]] |= is_upper
        if self._fill and not is_upper:
            self._fill(clip, values)
        slopes = np.diff(values, axis=0, append=values[-1:])
        slopes[:, self._stepped] = 0.0
        for channel in self._columns.keys() & in_place.wraps.keys() & in_place.rows.keys():
            (sample, unwrapped), at = in_place.wraps[channel], self._columns[channel]
            slopes[sample - 1, at] = unwrapped - values[sample - 1, at]
        start = self._starts[clip.variant] = len(self._table)
        interleaved = np.stack([values, slopes], axis=1).reshape(2 * len(values), -1)
        self._table = np.concatenate([self._table, interleaved])
        return start


def columns_for(widths: Mapping[Channel, int]) -> dict[Channel, slice]:
    ends = np.cumsum([0, *widths.values()]).tolist()
    return {channel: slice(*ends[at : at + 2]) for at, channel in enumerate(widths)}
