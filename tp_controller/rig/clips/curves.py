"""A clip's curves, sampled evenly into arrays. The user's action is only ever read."""

import hashlib
import json
import math
from functools import partial
from typing import Any

import numpy as np

from ...anim.animation_set import ChannelRows, SampledCurves
from ...anim.skeleton import TRANSFORMS, Channel
from ...blender import compat, data_paths
from ...maths.arrays import Floats
from ..cache import digest_of, stored
from ..disk_cache import Arrays
from ..hierarchy import RigHierarchy
from .sources import BoundAction

MIN_SAMPLES_PER_SECOND = 60.0
_LINEAR = 1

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


def digest_of_curves(curves: Any) -> tuple[bytes, list[str]]:
    """This runs over thousands of curves at every Play, so it asks Blender as little as it can."""
    digest, listed = hashlib.blake2b(digest_size=16), list(curves)
    paths = [curve.data_path for curve in listed]
    points = [curve.keyframe_points for curve in listed]
    counts = list(map(len, points))
    keys = np.empty(2 * sum(counts), dtype=np.float32)
    modes = np.empty(sum(counts), dtype=np.uint8)
    at = 0
    for each, count in zip(points, counts, strict=True):
        each.foreach_get("co", keys[2 * at : 2 * (at + count)])
        if count > 1:
            each.foreach_get("interpolation", modes[at : at + count])
        else:
            modes[at : at + count] = _LINEAR
        at += count
    digest.update(repr((paths, counts)).encode() + keys.tobytes() + modes.tobytes())
    for name in ("array_index", "mute", "extrapolation"):
        flags = [0] * len(listed)
        curves.foreach_get(name, flags)
        digest.update(repr(flags).encode())
    curved = np.unique(np.repeat(np.arange(len(listed)), counts)[modes > _LINEAR])
    for index in curved.tolist():
        for name in ("handle_left", "handle_right"):
            points[index].foreach_get(name, keys[: 2 * counts[index]])
            digest.update(keys[: 2 * counts[index]].tobytes())
    for curve, count in zip(listed, counts, strict=True):
        if curve.modifiers or not count:
            first, last = curve.range()
            # Modifiers have too many options to list, so a few values stand for them.
            probes = [curve.evaluate(first + (last - first + 1) * (n / 4.3 - 1)) for n in range(13)]
            digest.update(repr(probes).encode())
    return digest.digest(), paths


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


def _samples(curve: Any, keys: Floats, frames: Floats) -> Floats:
    if len(keys) and not curve.modifiers and curve.extrapolation == "CONSTANT":
        modes = np.empty(len(keys), dtype=np.uint8)
        curve.keyframe_points.foreach_get("interpolation", modes)
        if len(keys) == 1 or (modes == _LINEAR).all():
            return np.interp(frames, keys[:, 0], keys[:, 1])
        handles = data_paths.read_rows(curve.keyframe_points, "handle_right", 2)
        if (keys[:, 1] == keys[0, 1]).all() and (handles[:, 1] == keys[0, 1]).all():
            return keys[:1, 1]
    return np.array(list(map(curve.evaluate, frames.tolist())))


def _sampled(
    digest: bytes, hierarchy: RigHierarchy, bound: BoundAction, fps: float
) -> SampledCurves:
    start, end = bound.frames
    curves = [
        ((owner, curve.data_path), curve, data_paths.read_rows(curve.keyframe_points, "co", 2))
        for owner, owner_curves in bound.bindings
        for curve in owner_curves
        if not _is_off(curve)
    ]
    densest = max((keys for _, _, keys in curves), key=len, default=np.zeros((0, 2)))
    frames = _sample_frames(densest[:, 0], start, end, fps)
    rows: ChannelRows = {}
    for channel, curve, keys in curves:
        if curve.array_index < (width := _width(hierarchy, channel)):
            if channel not in rows:
                rows[channel] = np.full((len(frames), width), np.nan, dtype=np.float32)
            if np.isfinite(samples := _samples(curve, keys, frames)).all():
                rows[channel][:, curve.array_index] = samples
    rows = {channel: collapsed(row) for channel, row in rows.items()}
    return SampledCurves(digest, (end - start) / fps, len(frames), rows)


def collapsed(row: Floats) -> Floats:
    """One line in place of many, if they are the same but for exporters' rounding."""
    return row if (np.abs(row - row[0]) > 2e-6 * (1.0 + np.abs(row[0]))).any() else row[:1].copy()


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
