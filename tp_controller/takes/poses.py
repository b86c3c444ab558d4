"""Blends the working copies for many frames at once, just as the NLA strips of play do."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ..anim.animation_set import ChannelRows, InPlaceClip
from ..anim.frame import AnimationFrame, Playhead
from ..anim.skeleton import Channel
from ..maths.arrays import Floats
from ..rig.placement import sample_at
from .rig_snapshot import RigSnapshot

_JUMP_LEAD = 0.02
"""Samples before a respelling at which the display's old spelling ends."""


def blended(snapshots: Sequence[RigSnapshot], anim_frame: Sequence[AnimationFrame]) -> ChannelRows:
    """Each channel with one row a frame, or one for all where it never changes."""
    runs: list[tuple[int, ChannelRows]] = []
    done = 0
    for _, group in groupby(snapshots, key=lambda snapshot: id(snapshot.in_place)):
        count = len(list(group))
        runs.append((count, _in_costume(snapshots[done], anim_frame[done : done + count])))
        done += count
    if len(runs) == 1:
        return runs[0][1]
    joined: ChannelRows = {}
    for channel in dict.fromkeys(channel for _, rows in runs for channel in rows):
        spare = next(rows[channel][:1] for _, rows in runs if channel in rows)
        pieces = [np.broadcast_to(r.get(channel, spare), (n, spare.shape[1])) for n, r in runs]
        joined[channel] = np.concatenate(pieces)
    return joined


def _in_costume(snapshot: RigSnapshot, anim_frame: Sequence[AnimationFrame]) -> ChannelRows:
    rows = dict(snapshot.constant_rows)
    base, weights = _layer(snapshot, [each.playheads for each in anim_frame])
    for channel, row in base.items():
        row /= np.maximum(weights, 1e-12)
        rows[channel] = row
    upper, weights = _layer(snapshot, [each.upper for each in anim_frame])
    through = np.array([[sum(h.weight for h in e.upper if not h.clip.source)] for e in anim_frame])
    through[weights == 0.0] = 1.0
    for channel, row in upper.items():
        rows[channel] = ((row + rows[channel] * through) / (weights + through)).astype(np.float32)

    placed = [frame for frame, each in enumerate(anim_frame) if each.legs is not None]
    if placed:
        legs, column = np.array([anim_frame[frame].legs for frame in placed]), 0
        for channel, width in snapshot.leg_channels:
            under = rows.get(channel, legs[:1, column : column + width])
            rows[channel] = np.array(np.broadcast_to(under, (len(anim_frame), width)))
            rows[channel][placed] = legs[:, column : column + width]
            column += width
    return rows


def _layer(
    snapshot: RigSnapshot, heads: Sequence[Sequence[Playhead]]
) -> tuple[ChannelRows, Floats]:
    """The weighted sum of the clips of one layer, and the sum of their weights."""
    # A clip that fades into itself has two runs, so that no run has a frame twice.
    runs: dict[tuple[str, int], list[tuple[int, float, float]]] = defaultdict(list)
    for frame, playing in enumerate(heads):
        seen: list[str] = []
        for head in playing:
            source = head.clip.source
            if head.weight > 0.0 and (copy := snapshot.in_place.get(source)) is not None:
                runs[source, seen.count(source)].append((frame, sample_at(copy, head), head.weight))
                seen.append(source)
    sums: ChannelRows = {}
    total = np.zeros((len(heads), 1))
    for (source, _), run in runs.items():
        copy, table = snapshot.in_place[source], np.array(run)
        frames, samples, weights = table[:, 0].astype(int), table[:, 1], table[:, 2:]
        total[frames] += weights
        index = np.clip(samples.astype(int), 0, max(copy.count - 2, 0))
        share = (samples - index)[:, None]
        for channel, row in copy.rows.items():
            if channel not in sums:
                sums[channel] = np.zeros((len(heads), row.shape[1]), dtype=np.float32)
            sums[channel][frames] += weights * _sampled(copy, channel, index, share)
    return sums, total


def _sampled(copy: InPlaceClip, channel: Channel, index: Floats, share: Floats) -> Floats:
    row = copy.rows[channel]
    if len(row) == 1:
        return row
    before = row[index]
    values: Floats = before + (row[index + 1] - before) * share
    if channel in copy.wraps:
        sample, old_spelling = copy.wraps[channel]
        at = (index == sample - 1) & (share[:, 0] < 1.0)
        early = np.minimum(share[at] / (1.0 - _JUMP_LEAD), 1.0)
        values[at] = before[at] + (old_spelling - before[at]) * early
    return values
