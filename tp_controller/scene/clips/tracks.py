"""A clip's curves, sampled evenly into arrays. The user's action is only ever read."""

import hashlib
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...sim.errors import Error
from .. import values
from ..figure import TRANSFORMS, Channel, Figure, Floats
from .cache import remembered
from .sources import Source

LEAST_RATE = 60.0
LONGEST_CLIP = 120.0
"""Seconds."""
_LINEAR = 1

Pose = dict[Channel, Floats]


@dataclass(frozen=True)
class Tracks:
    digest: bytes
    duration: float
    count: int
    """Samples, from the first moment to the last. At least 2."""
    rows: Pose
    """For each channel, (count, width) numbers, or (1, width) if they never change.

    A component that has no curve is NaN.
    """

    def varies(self, channel: Channel) -> bool:
        return channel in self.rows and len(self.rows[channel]) > 1

    @property
    def is_still(self) -> bool:
        return all(len(row) == 1 for row in self.rows.values())

    def over(self, base: Pose) -> "Tracks":
        """With everything that is not keyed taken from `base`."""
        rows = dict(base)
        for channel, row in self.rows.items():
            has_gaps = channel in base and math.isnan(row[0].sum())
            rows[channel] = np.where(np.isnan(row), base[channel], row) if has_gaps else row
        return replace(self, rows=rows)


def read_tracks(figure: Figure, source: Source, fps: float) -> Tracks:
    start, end = source.frames
    if (end - start) / fps > LONGEST_CLIP:
        raise Error(
            f'The action "{source.action.name}" lasts {(end - start) / fps:.0f} s, and a clip may '
            f"last {LONGEST_CLIP:.0f} s at most. Trim it in the clip list."
        )
    digest = hashlib.blake2b(repr((start, end, fps)).encode(), digest_size=16)
    curves = []
    for owner, owner_curves in source.bindings:
        for curve in owner_curves:
            channel = (owner, curve.data_path)
            width = _width(figure, channel)
            if curve.array_index < width and not _is_off(curve):
                keys, is_plain = _read_keys(curve, digest)
                digest.update(f"{channel}{curve.array_index}/{width}".encode())
                curves.append((channel, width, curve, keys, is_plain))
    key = digest.digest()
    return remembered(b"tracks" + key, lambda: _sampled(key, curves, start, end, fps), _size)


def _is_off(curve: Any) -> bool:
    return bool(curve.mute or curve.is_empty or (curve.group is not None and curve.group.mute))


def _size(tracks: Tracks) -> int:
    return sum(row.nbytes + 300 for row in tracks.rows.values())


def _width(figure: Figure, channel: Channel) -> int:
    """How many numbers the channel has; 0 if it would do nothing on this figure."""
    if (transform := figure.transforms.get(channel)) is not None:
        node, name = transform
        is_unused = name.startswith("rotation") and name != figure.nodes[node].rotation_property
        return 0 if is_unused else len(TRANSFORMS[name])
    owner, path = channel
    if path.endswith("rotation_mode") or (owner == 0 and path.startswith(("delta_", "hide_"))):
        return 0
    numbers = values.read(figure.owners[owner], path)
    return 0 if numbers is None else len(numbers)


def _read_keys(curve: Any, digest: Any) -> tuple[Floats, bool]:
    """The keys as (frame, value) rows, and whether straight lines between them are the curve."""
    points = curve.keyframe_points
    keys = np.empty(len(points) * 2, dtype=np.float32)
    points.foreach_get("co", keys)
    digest.update(keys)
    modes = np.empty(len(points), dtype=np.int32)
    points.foreach_get("interpolation", modes)
    is_plain = len(points) > 0 and modes.tobytes() == np.int32(_LINEAR).tobytes() * len(points)
    if not is_plain:
        digest.update(modes)
        handles = np.empty_like(keys)
        for name in ("handle_left", "handle_right"):
            points.foreach_get(name, handles)
            digest.update(handles)
    if len(curve.modifiers) or curve.extrapolation != "CONSTANT" or not len(points):
        is_plain = False
        first, last = curve.range()
        # Modifiers have too many options to list, so a few values stand for them.
        probes = [curve.evaluate(first + (last - first + 1) * (n / 4.3 - 1)) for n in range(13)]
        digest.update(np.array(probes))
    return keys.reshape(-1, 2), is_plain


def _sampled(digest: bytes, curves: list[Any], start: float, end: float, fps: float) -> Tracks:
    densest = max((curve[3] for curve in curves), key=len, default=np.zeros((0, 2)))
    frames = _sample_frames(densest[:, 0], start, end, fps)
    rows: Pose = {}
    for channel, width, curve, keys, is_plain in curves:
        if channel not in rows:
            rows[channel] = np.full((len(frames), width), np.nan, dtype=np.float32)
        if is_plain:
            samples = np.interp(frames, keys[:, 0], keys[:, 1])
        elif len(keys) and not len(curve.modifiers) and not np.ptp(keys[:, 1]):
            samples = keys[:1, 1]
        else:
            samples = np.array(list(map(curve.evaluate, frames.tolist())))
        if np.isfinite(samples).all():
            rows[channel][:, curve.array_index] = samples
    return Tracks(digest, (end - start) / fps, len(frames), {c: folded(r) for c, r in rows.items()})


def folded(row: Floats) -> Floats:
    """One line in place of many, if they are the same but for exporters' rounding."""
    return row if (np.abs(row - row[0]) > 2e-6 * (1.0 + np.abs(row[0]))).any() else row[:1].copy()


def _sample_frames(key_frames: Floats, start: float, end: float, fps: float) -> Floats:
    """Evenly spaced, and on the keys themselves where those are evenly spaced too."""
    spacing = float(np.median(np.diff(key_frames))) if len(key_frames) > 1 else 1.0
    spacing = min(max(spacing, fps / 120.0), 1.0) if spacing <= 1.0 or spacing % 1 == 0 else spacing
    step = spacing / math.ceil(spacing * LEAST_RATE / fps - 1e-3)
    return np.linspace(start, end, max(round((end - start) / step), 1) + 1)
