"""Keyframes in bulk: writing them from arrays, and thinning, copying, scaling and trimming them."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from bpy.types import FCurve
from numpy.typing import NDArray

from ..maths.arrays import Floats
from ..maths.curve_fit import CurveFit, fit_curves
from . import compat
from .data_paths import read_rows

Keys = dict[str, NDArray[Any]]
"""Every attribute of a curve's keys, with a row for each key."""

_CONSTANT, _LINEAR, _BEZIER = 0, 1, 2
_FREE, _ALIGNED = 0, 3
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
    tolerance: float | CurveFit = 0.0,
    cuts: Sequence[int] = (),
    keys_both_ends: bool = False,
) -> None:
    """Keys a property for the user to keep: a curve for each column, with each row on its frame.

    With a `tolerance`, or a fit that is made already, they are Bezier curves with fewer keys, and
    the frames must be evenly spaced. The rows at `cuts` do not blend with the row before. A column
    that never changes gets one key, or with `keys_both_ends` two, for the action's length.
    """
    curves = [compat.new_curve(channelbag, path, index, group) for index in range(values.shape[1])]
    has_length = frames[0] != frames[-1]
    is_still = np.ptp(values, axis=0) <= 3e-7 * np.maximum(np.abs(values[0]), 1.0)
    varies = ~is_still & has_length
    if isinstance(tolerance, CurveFit):
        _fill_fitted(compress(curves, varies), frames, tolerance.of(varies), cuts)
    elif varies.any() and tolerance > 0.0:
        fit = fit_curves(values[:, varies].T, tolerance / np.sqrt(varies.sum()), cuts)
        _fill_fitted(compress(curves, varies), frames, fit, cuts)
    elif varies.any():
        fill_curves(compress(curves, varies), frames, values[:, varies], [e - 1 for e in cuts])
    ends = frames[[0, -1] if keys_both_ends and has_length else [0]]
    fill_curves(compress(curves, ~varies), ends, np.tile(values[0, ~varies], (len(ends), 1)))
    for curve in curves:
        curve.update()


def _fill_fitted(curves: Iterable[Any], frames: Floats, fit: CurveFit, cuts: Sequence[int]) -> None:
    """Handles a third of the way to the next key make Blender's curve the fitted cubic."""
    for curve, is_key, values, slopes in zip(curves, *fit, strict=True):
        at = np.flatnonzero(is_key)
        thirds = np.pad(np.diff(at), 1, "edge")[:, None] / 3.0
        points = np.column_stack([frames[at], values[at]])
        steps = np.column_stack([np.full(len(at), frames[1] - frames[0]), slopes[at]])
        kinds = np.full(len(at), _ALIGNED, dtype=np.int32)
        keys = {
            "co": points.astype(np.float32),
            "handle_left": (points - steps * thirds[:-1]).astype(np.float32),
            "handle_right": (points + steps * thirds[1:]).astype(np.float32),
            "interpolation": np.where(np.isin(at + 1, cuts), _CONSTANT, _BEZIER).astype(np.int32),
        }
        _add_keys(curve, keys | {"handle_left_type": kinds, "handle_right_type": kinds})


def copy_keys(source: FCurve, target: FCurve) -> None:
    """Into an empty curve, with their handles and easing."""
    _add_keys(target, read_keys(source))


def replace_keys(curve: Any, keys: Keys | None, offset: float = 0.0) -> None:
    """With those that `read_keys` gave, `offset` frames later."""
    curve.keyframe_points.clear()
    if keys is not None:
        _add_keys(curve, keys)
        scale_frames(curve, 1.0, offset)


def replace_start(curve: Any, earlier: Keys, offset: float, frame: float) -> None:
    """Up to `frame`, it becomes the curve of the `earlier` keys, moved by `offset` frames."""
    later = _split(curve, frame, is_start=False)
    replace_keys(curve, earlier, offset)
    start = _split(curve, frame, is_start=True)
    later["handle_left"][0] = start["handle_left"][-1] - start["co"][-1] + later["co"][0]
    later["handle_left_type"][0] = later["handle_right_type"][0] = _FREE
    replace_keys(curve, {name: np.concatenate([start[name][:-1], later[name]]) for name in start})
    curve.update()


def overwrite(
    curve: Any, frames: Sequence[float], values: Sequence[float], holds_first: bool
) -> None:
    """Keys these values, and leaves the curve as it is before the first and after the last."""
    for frame in (frames[0], frames[-1]):
        _insert_in_place(curve, frame)
    for frame, value in zip(frames, values, strict=True):
        key = curve.keyframe_points.insert(frame, value, options={"FAST"})
        if frame != frames[-1]:
            key.interpolation = "CONSTANT" if holds_first and frame == frames[0] else "LINEAR"
    curve.update()


def _split(curve: Any, frame: float, is_start: bool) -> Keys:
    """The keys on one side of `frame`, with one on it."""
    _insert_in_place(curve, frame)
    keys = read_keys(curve)
    frames = keys["co"][:, 0]
    side = frames <= frame + _SAME_FRAME if is_start else frames >= frame - _SAME_FRAME
    return {name: column[side] for name, column in keys.items()}


def _insert_in_place(curve: Any, frame: float) -> None:
    """A key that leaves the curve's shape alone. Automatic handles near it would move."""
    points, value = curve.keyframe_points, curve.evaluate(frame)
    frames = read_rows(points, "co", 2)[:, 0]
    at = int(np.searchsorted(frames, frame - _SAME_FRAME))
    for key in points[max(at - 1, 0) : at + 1]:
        key.handle_left_type = key.handle_right_type = "FREE"
    if at == len(frames) or frames[at] > frame + _SAME_FRAME:
        if at == len(frames):
            points[-1].interpolation = "LINEAR"
        key = points.insert(frame, value, options={"FAST"})
        key.handle_left_type = key.handle_right_type = "FREE"
        key.interpolation = points[at - 1].interpolation if at else "LINEAR"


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
    keys = read_keys(curve)
    frames = keys["co"][:, 0]
    inside = (frames >= first - _SAME_FRAME) & (frames <= last + _SAME_FRAME)
    points.clear()
    _add_keys(curve, {name: column[inside] for name, column in keys.items()})
    curve.update()


def read_keys(curve: Any) -> Keys:
    points, keys = curve.keyframe_points, {}
    for name, width, kind in _ATTRIBUTES:
        keys[name] = np.empty((len(points), width), dtype=kind)
        points.foreach_get(name, keys[name].ravel())
    return keys


def _add_keys(curve: Any, keys: Keys) -> None:
    curve.keyframe_points.add(len(keys["co"]))
    for name, column in keys.items():
        curve.keyframe_points.foreach_set(name, column.ravel())
