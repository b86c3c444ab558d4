"""Rows of numbers to keyframes: thinning them, writing them in bulk, and trimming them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..maths.arrays import Floats

_CONSTANT, _LINEAR = 0, 1
_LONG_SPAN = 64
_SAME_FRAME = 0.01
"""Blender takes keys that are this close for one."""
_ATTRIBUTES = (
    *(("co", 2, np.float32), ("handle_left", 2, np.float32), ("handle_right", 2, np.float32)),
    *((name, 1, np.float32) for name in ("amplitude", "back", "period")),
    *(
        (name, 1, np.int32)
        for name in ("interpolation", "easing", "type", "handle_left_type", "handle_right_type")
    ),
)


def needed(row: Floats, tolerance: float, cuts: Sequence[int]) -> NDArray[np.intp]:
    """The frames to key so that straight lines between them stay within `tolerance` of `row`."""
    frames = np.arange(len(row))
    if tolerance <= 0.0 or len(row) < 3:
        return frames
    kept = np.unique([0, len(row) - 1, *cuts, *(cut - 1 for cut in cuts)])
    while True:
        span = np.minimum(np.searchsorted(kept, frames, side="right"), len(kept) - 1) - 1
        start, end = kept[span], kept[span + 1]
        line = row[start] + (row[end] - row[start]) * ((frames - start) / (end - start))[:, None]
        miss = np.linalg.norm(row - line, axis=1)
        miss[kept] = 0.0
        worst = np.maximum.reduceat(miss, kept[:-1])
        if worst.max() <= tolerance:
            return kept
        at_worst = np.flatnonzero((miss == worst[span]) & (miss > tolerance))
        at_worst = at_worst[np.unique(span[at_worst], return_index=True)[1]]
        # A cycle's worst frame is often near an end, so long spans are halved as well.
        halves = (kept[:-1] + kept[1:])[(worst > tolerance) & (np.diff(kept) > _LONG_SPAN)] // 2
        kept = np.unique(np.concatenate([kept, at_worst, halves]))


def write(
    curves: Any, path: str, row: Floats, times: Floats, tolerance: float, cuts: Sequence[int]
) -> list[Any]:
    """One curve a column, with each row at its time. `cuts` do not blend with the row before."""
    is_still = np.ptp(row, axis=0) <= 3e-7 * np.maximum(np.abs(row[0]), 1.0)
    frames = np.zeros(1, dtype=np.intp) if is_still.all() else needed(row, tolerance, cuts)
    modes = np.where(np.isin(frames + 1, cuts), _CONSTANT, _LINEAR).astype(np.int32)
    keys = np.empty((len(frames), 2), dtype=np.float32)
    keys[:, 0] = times[frames]
    made = []
    for index in range(row.shape[1]):
        count = 1 if is_still[index] else len(frames)
        keys[:, 1] = row[frames, index]
        curve = curves.new(path, index=index)
        curve.keyframe_points.add(count)
        curve.keyframe_points.foreach_set("co", keys[:count].ravel())
        curve.keyframe_points.foreach_set("interpolation", modes[:count])
        curve.update()
        made.append(curve)
    return made


def trim(curve: Any, first: float, last: float) -> None:
    """Keep what the curve does from `first` to `last`, with any edits that the user has made."""
    points = curve.keyframe_points
    if not len(points):
        return
    start, end = points[0].co.x, points[-1].co.x
    ends = {frame: curve.evaluate(frame) for frame in (first, last)}
    if len(points) == 1 or end <= first or start >= last:
        ends = {first: ends[first]}
    else:
        ends = {frame: value for frame, value in ends.items() if start < frame < end}
    for frame, value in ends.items():
        points.insert(frame, value, options={"FAST"})
    columns = {}
    for name, width, kind in _ATTRIBUTES:
        columns[name] = np.empty((len(points), width), dtype=kind)
        points.foreach_get(name, columns[name].ravel())
    frames = columns["co"][:, 0]
    inside = (frames >= first - _SAME_FRAME) & (frames <= last + _SAME_FRAME)
    points.clear()
    points.add(int(inside.sum()))
    for name, column in columns.items():
        points.foreach_set(name, column[inside].ravel())
    curve.update()
