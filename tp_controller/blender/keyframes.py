"""Keyframes in bulk: writing them from arrays, and thinning, copying, scaling and trimming them."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from bpy.types import FCurve
from numpy.typing import NDArray

from ..maths.arrays import Floats
from . import compat
from .data_paths import read_rows

_CONSTANT, _LINEAR = 0, 1
_LONG_SPAN_FRAMES = 64
_SAME_FRAME = 0.01
"""Blender takes keys that are this close for one."""
_POINTS = ("co", "handle_left", "handle_right")
_ATTRIBUTES = (
    *((name, 2, np.float32) for name in _POINTS),
    *((name, 1, np.float32) for name in ("amplitude", "back", "period")),
    *(
        (name, 1, np.int32)
        for name in ("interpolation", "easing", "type", "handle_left_type", "handle_right_type")
    ),
)


def _rows_to_key(values: Floats, tolerance: float, cuts: Sequence[int]) -> NDArray[np.intp]:
    """The indices between which straight lines stay within `tolerance` of the values."""
    frames = np.arange(len(values))
    if tolerance <= 0.0 or len(values) < 3:
        return frames
    kept = np.unique([0, len(values) - 1, *cuts, *(cut - 1 for cut in cuts)])
    while True:
        span = np.minimum(np.searchsorted(kept, frames, side="right"), len(kept) - 1) - 1
        start, end = kept[span], kept[span + 1]
        line = (
            values[start]
            + (values[end] - values[start]) * ((frames - start) / (end - start))[:, None]
        )
        error = np.linalg.norm(values - line, axis=1)
        error[kept] = 0.0
        worst = np.maximum.reduceat(error, kept[:-1])
        if worst.max() <= tolerance:
            return kept
        at_worst = np.flatnonzero((error == worst[span]) & (error > tolerance))
        at_worst = at_worst[np.unique(span[at_worst], return_index=True)[1]]
        # A cycle's worst frame is often near an end, so long spans are halved as well.
        halves = (kept[:-1] + kept[1:])[
            (worst > tolerance) & (np.diff(kept) > _LONG_SPAN_FRAMES)
        ] // 2
        kept = np.unique(np.concatenate([kept, at_worst, halves]))


def fill_curves(
    curves: Iterable[FCurve], frames: Floats, values: Floats, holds: Sequence[int] = ()
) -> None:
    """Gives empty curves a linear key on each frame, as fast as Blender allows.

    It takes one curve for each column of `values`, so calls can share an iterator. The keys at the
    indices `holds` are constant. Handles are left unset, which only the Graph Editor would show.
    """
    count, width = values.shape
    modes = np.full(count, _LINEAR, dtype=np.uint8)  # As Blender has it, which is quicker.
    for index in holds:
        modes[index] = _CONSTANT
    keys = np.empty((width, count, 2), dtype=np.float32)
    keys[:, :, 0], keys[:, :, 1] = frames, values.T
    for column, curve in zip(keys.reshape(width, 2 * count), curves, strict=False):
        points: Any = curve.keyframe_points
        points.add(count)
        points.foreach_set("co", column)
        points.foreach_set("interpolation", modes)


def add_curves(
    channelbag: Any,
    path: str,
    frames: Floats,
    values: Floats,
    group: str = "",
    tolerance: float = 0.0,
    cuts: Sequence[int] = (),
    keys_both_ends: bool = False,
) -> None:
    """Keys a property for the user to keep: a curve for each column, with each row on its frame.

    Keys are left out within `tolerance`. The rows at `cuts` do not blend with the row before. A
    column that never changes gets one key, or with `keys_both_ends` two, for the action's length.
    """
    curves = [compat.new_curve(channelbag, path, index, group) for index in range(values.shape[1])]
    has_length = frames[0] != frames[-1]
    is_still = np.ptp(values, axis=0) <= 3e-7 * np.maximum(np.abs(values[0]), 1.0)
    varies = ~is_still & has_length
    if varies.any():
        kept = _rows_to_key(values, tolerance, cuts)
        holds = np.flatnonzero(np.isin(kept + 1, cuts)).tolist()
        fill_curves(compress(curves, varies), frames[kept], values[kept][:, varies], holds)
    ends = frames[[0, -1] if keys_both_ends and has_length else [0]]
    fill_curves(compress(curves, ~varies), ends, np.tile(values[0, ~varies], (len(ends), 1)))
    for curve in curves:
        curve.update()


def copy_keys(source: FCurve, target: FCurve) -> None:
    """Into an empty curve, with their handles and easing."""
    _add_keys(target, _read_keys(source))


def scale_frames(curve: FCurve, scale: float, offset: float) -> None:
    """Moves each key and handle to `frame * scale + offset`."""
    _scale_axis(curve, 0, scale, offset)


def scale_values(curve: FCurve, scale: float, offset: float) -> None:
    """Moves each key and handle to `value * scale + offset`."""
    _scale_axis(curve, 1, scale, offset)


def _scale_axis(curve: Any, axis: int, scale: float, offset: float) -> None:
    for name in _POINTS:
        points = read_rows(curve.keyframe_points, name, 2)
        points[:, axis] = points[:, axis].astype(float) * scale + offset
        curve.keyframe_points.foreach_set(name, points.ravel())


def is_flat(curve: Any) -> bool:
    """Whether it has keys, and the same value on every frame."""
    values = np.concatenate([read_rows(curve.keyframe_points, name, 2)[:, 1] for name in _POINTS])
    return bool(values.size and values.min() == values.max() and not curve.modifiers)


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
    keys = _read_keys(curve)
    frames = keys["co"][:, 0]
    inside = (frames >= first - _SAME_FRAME) & (frames <= last + _SAME_FRAME)
    points.clear()
    _add_keys(curve, {name: column[inside] for name, column in keys.items()})
    curve.update()


def _read_keys(curve: Any) -> dict[str, NDArray[Any]]:
    points, keys = curve.keyframe_points, {}
    for name, width, kind in _ATTRIBUTES:
        keys[name] = np.empty((len(points), width), dtype=kind)
        points.foreach_get(name, keys[name].ravel())
    return keys


def _add_keys(curve: Any, keys: dict[str, NDArray[Any]]) -> None:
    curve.keyframe_points.add(len(keys["co"]))
    for name, column in keys.items():
        curve.keyframe_points.foreach_set(name, column.ravel())
