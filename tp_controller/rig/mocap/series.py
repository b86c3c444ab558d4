"""Filters for values that have a row for each frame."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...anim.matching.library import RATE
from ...maths.arrays import Floats

Flags = NDArray[np.bool_]


def windows(values: Floats, seconds: float) -> Floats:
    """A new last axis has the values from that long before each frame to that long after."""
    reach = round(seconds * RATE)
    padded = np.pad(values, [(reach, reach), *[(0, 0)] * (values.ndim - 1)], "edge")
    return sliding_window_view(padded, 2 * reach + 1, axis=0)


def averaged(values: Floats, seconds: float) -> Floats:
    mean: Floats = windows(values, seconds).mean(axis=-1)
    return mean


def widened(flags: Flags, seconds: float) -> Flags:
    return averaged(flags.astype(float), seconds) > 0.0


def rate_of_change(values: Floats) -> Floats:
    rate: Floats = np.gradient(values, axis=0) * RATE
    return rate


def size_of(vectors: Floats) -> Floats:
    size: Floats = np.linalg.norm(vectors, axis=-1)
    return size


def runs_of(flags: Flags) -> list[tuple[int, int]]:
    """The first frame of each run of true flags, and the frame after its last."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
