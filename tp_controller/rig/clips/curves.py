"""A clip's curves, sampled evenly into arrays. The user's action is only ever read."""

import json
import math
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...anim.animation_set import SampledCurves
from ...anim.blending import columns_for
from ...anim.skeleton import TRANSFORMS, Channel
from ...blender import compat, data_paths
from ...blender.described import described
from ...maths.arrays import Floats
from ..cache import digest_of, stored
from ..disk_cache import Arrays
from ..hierarchy import RigHierarchy
from .sources import BoundAction

MIN_SAMPLES_PER_SECOND = 60.0
_LINEAR, _BEZIER = 1, 2

CurveDigests = dict[int, tuple[bytes, list[str]]]
"""Digests and data paths by the address of the first curve. Valid while no action is edited."""


def read_curves(
    hierarchy: RigHierarchy, bound: BoundAction, fps: float, known: CurveDigests
) -> SampledCurves:
    contents: list[object] = [bound.frames, fps, hierarchy.digest]
    transforms = hierarchy.skeleton.transforms
    for owner, curves in bound.bindings:
        if (address := curves[0].as_pointer()) not in known:
            known[address] = digest_of_curves(curves)
        digest, paths = known[address]
        widths = [_width(hierarchy, (owner, e)) for e in paths if (owner, e) not in transforms]
        contents += (digest, owner, widths)
    key = digest_of(contents, [group.mute for group in compat.groups_of(bound.action)])
    make = partial(_sampled, key, hierarchy, bound, fps)
    return stored(
        key, f'Reading "{bound.action.name}"', make, _packed, partial(_unpacked, key), _size
    )


def _packed(curves: SampledCurves) -> Arrays:
    shapes = [(*channel, *row.shape) for channel, row in curves.rows.items()]
    header = json.dumps([curves.duration, curves.count, shapes]).encode()
    numbers = np.concatenate([np.zeros(0, np.float32), *(e.ravel() for e in curves.rows.values())])
    return {"header": np.frombuffer(header, np.uint8), "numbers": numbers}


def _unpacked(digest: bytes, arrays: Arrays) -> SampledCurves:
    duration, count, shapes = json.loads(arrays["header"].tobytes())
    numbers, rows, at = arrays["numbers"].astype(np.float32), {}, 0
    for owner, path, length, width in shapes:
        rows[owner, path] = numbers[at : (at := at + length * width)].reshape(length, width)
    return SampledCurves(digest, duration, count, rows)


class _Keys:
    """The keys of a slot's curves. There are thousands, so it asks Blender as little as it can."""

    def __init__(self, curves: Any) -> None:
        self.curves = list(curves)
        self.points = [curve.keyframe_points for curve in self.curves]
        self.counts = list(map(len, self.points))
        self.ends = list(accumulate(self.counts))
        numbers = np.empty(2 * sum(self.counts), dtype=np.float32)
        self.co, self.modes = numbers.reshape(-1, 2), np.full(sum(self.counts), _LINEAR, np.uint8)
        for points, count, end in zip(self.points, self.counts, self.ends, strict=True):
            points.foreach_get("co", numbers[2 * (end - count) : 2 * end])
            if count > 1:
                points.foreach_get("interpolation", self.modes[end - count : end])

    def curves_with(self, is_wanted: NDArray[np.bool_]) -> list[int]:
        """The numbers of the curves that have any of these keys."""
        return np.unique(np.searchsorted(self.ends, np.flatnonzero(is_wanted), "right")).tolist()


def digest_of_curves(curves: Any) -> tuple[bytes, list[str]]:
    keys = _Keys(curves)
    paths = [curve.data_path for curve in keys.curves]
    contents: list[object] = [paths, keys.counts, keys.co, keys.modes]
    for name in ("array_index", "mute", "extrapolation"):
        contents.append(flags := [0] * len(paths))
        curves.foreach_get(name, flags)
    for index in keys.curves_with(keys.modes > _LINEAR):
        for name in ("handle_left", "handle_right"):
            contents.append(data_paths.read_rows(keys.points[index], name, 2))
    for index in keys.curves_with(keys.modes > _BEZIER):
        contents.append([(e.easing, e.back, e.amplitude, e.period) for e in keys.points[index]])
    for curve, count in zip(keys.curves, keys.counts, strict=True):
        if not count:
            contents.append(data_paths.read_rows(curve.sampled_points, "co", 2))
        if curve.modifiers:
            contents.append([described(each) for each in curve.modifiers])
    return digest_of(*contents), paths


def _is_off(curve: Any) -> bool:
    return bool(curve.mute or curve.is_empty or (curve.group is not None and curve.group.mute))


def _size(curves: SampledCurves) -> int:
    return sum(row.nbytes + 300 for row in curves.rows.values())


def _width(hierarchy: RigHierarchy, channel: Channel) -> int:
    """How many numbers the channel has; 0 if it would do nothing on this character."""
    if (transform := hierarchy.skeleton.transforms.get(channel)) is not None:
        node, name = transform
        is_unused = (
            name.startswith("rotation") and name != hierarchy.skeleton.nodes[node].rotation_property
        )
        return 0 if is_unused else len(TRANSFORMS[name])
    owner, path = channel
    if path.endswith("rotation_mode") or (owner == 0 and path.startswith(("delta_", "hide_"))):
        return 0
    numbers = data_paths.read(hierarchy.owners[owner], path)
    return 0 if numbers is None else len(numbers)


def _samples(curve: Any, keys: Floats, is_straight: bool, frames: Floats) -> Floats:
    if len(keys) and not curve.modifiers and curve.extrapolation == "CONSTANT":
        if is_straight:
            return np.interp(frames, keys[:, 0], keys[:, 1])
        handles = data_paths.read_rows(curve.keyframe_points, "handle_right", 2)
        if (keys[:, 1] == keys[0, 1]).all() and (handles[:, 1] == keys[0, 1]).all():
            return keys[:1, 1]
    return np.array(list(map(curve.evaluate, frames.tolist())))


def _sampled(
    digest: bytes, hierarchy: RigHierarchy, bound: BoundAction, fps: float
) -> SampledCurves:
    start, end = bound.frames
    curves = []
    for owner, own in bound.bindings:
        keys = _Keys(own)
        curved = set(keys.curves_with(keys.modes != _LINEAR))
        for index, (curve, last) in enumerate(zip(keys.curves, keys.ends, strict=True)):
            if not _is_off(curve):
                co = keys.co[last - keys.counts[index] : last]
                curves.append(((owner, curve.data_path), curve, co, index not in curved))
    densest = max((each[2] for each in curves), key=len, default=np.zeros((0, 2)))
    frames = _sample_frames(densest[:, 0], start, end, fps)
    widths = {
        channel: _width(hierarchy, channel) for channel in dict.fromkeys(e[0] for e in curves)
    }
    columns = columns_for(widths)
    table = np.full((sum(widths.values()), len(frames)), np.nan, dtype=np.float32)
    keyed = set()
    for channel, curve, co, is_straight in curves:
        if (component := curve.array_index) < widths[channel]:
            table[columns[channel].start + component] = _samples(curve, co, is_straight, frames)
            keyed.add(channel)
    table[~np.isfinite(table).all(axis=1)] = np.nan
    varies = _varies(table.T).tolist()
    rows = {
        channel: table[at, : None if any(varies[at]) else 1].T.copy()
        for channel, at in columns.items()
        if channel in keyed
    }
    return SampledCurves(digest, (end - start) / fps, len(frames), rows)


def _varies(row: Floats) -> NDArray[np.bool_]:
    """For each column, whether it changes by more than exporters' rounding."""
    varies: NDArray[np.bool_] = (np.abs(row - row[0]) > 2e-6 * (1.0 + np.abs(row[0]))).any(axis=0)
    return varies


def collapsed(row: Floats) -> Floats:
    """One line in place of many, if they are the same."""
    return row if _varies(row).any() else row[:1].copy()


def _sample_frames(key_frames: Floats, start: float, end: float, fps: float) -> Floats:
    """Evenly spaced: on the keys where those lie on a grid, and otherwise on whole frames."""
    gaps = np.diff(key_frames) if len(key_frames) > 1 else np.ones(1)
    spacing = float(np.median(gaps))
    if (
        0.0 < spacing < 1.0
        and (abs(gaps / spacing - np.round(gaps / spacing)) > 0.05).mean() > 0.25
    ):
        spacing = 1.0 / math.ceil(1.0 / spacing)
    spacing = min(max(spacing, fps / 120.0), 1.0) if spacing <= 1.0 or spacing % 1 == 0 else spacing
    step = spacing / math.ceil(spacing * MIN_SAMPLES_PER_SECOND / fps - 1e-3)
    return np.linspace(start, end, max(round((end - start) / step), 1) + 1)
