"""Inverts stacks of small matrices. numpy's own way wakes a pool of threads, for 1 ms a call."""

import numpy as np

from .arrays import Floats


def inverses(matrices: Floats) -> Floats:
    """Of 3x3 or affine 4x4 matrices. A bone that is scaled to nothing gives zeros."""
    turns = matrices[..., :3, :3].astype(np.float64)
    cofactors = np.cross(turns[..., [1, 2, 0], :], turns[..., [2, 0, 1], :])
    volumes = (turns * cofactors).sum(axis=-1)[..., :1, None]
    result = np.zeros(matrices.shape)
    result[..., :3, :3] = cofactors.swapaxes(-1, -2) / np.where(volumes == 0.0, np.inf, volumes)
    if matrices.shape[-1] == 4:
        result[..., :3, 3:] = -result[..., :3, :3] @ matrices[..., :3, 3:]
        result[..., 3, 3] = 1.0
    return result
