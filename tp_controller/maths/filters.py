"""Smooths values that are sampled evenly along the first axis."""

import math

import numpy as np

from .arrays import Floats


def low_passed(values: Floats, step: float, seconds: float, keeps_ends: bool = True) -> Floats:
    """With `keeps_ends` the ends stay where they are, and a steady motion is unchanged."""
    reach = min(math.ceil(3 * seconds / step), len(values) - 1)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) * step / seconds) ** 2)
    widths = [(reach, reach)] + [(0, 0)] * (values.ndim - 1)
    padded = np.pad(values, widths, mode="reflect", reflect_type="odd" if keeps_ends else "even")
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(kernel), axis=0)
    return np.einsum("...k,k->...", windows, kernel / kernel.sum())
