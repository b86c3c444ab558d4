"""A clip's poses in little memory. Most bones of a big rig only ride on another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..maths.arrays import Floats


@dataclass(frozen=True, eq=False)
class LocalPoses:
    """Where every node is at every sample, relative to the character's object."""

    tracks: Floats
    """(samples, tracks, 4, 4), for the nodes that move by themselves."""
    track_of: NDArray[np.intp]
    """For each node, the track that carries it."""
    offsets: Floats
    """(nodes, 4, 4): each node in the space of its track."""

    @staticmethod
    def still(pose: Floats, count: int) -> "LocalPoses":
        tracks = np.broadcast_to(np.eye(4, dtype=np.float32), (count, 1, 4, 4))
        return LocalPoses(tracks, np.zeros(len(pose), dtype=np.intp), pose)

    @property
    def nbytes(self) -> int:
        return self.tracks.nbytes + self.track_of.nbytes + self.offsets.nbytes

    @property
    def moves(self) -> NDArray[np.bool_]:
        """For each node, whether it moves by more than rounding errors."""
        spread = np.ptp(self.tracks, axis=0)
        size = float(np.abs(self.at(0)[:, :3, 3]).max()) + 1e-9
        rotates = spread[:, :3, :3].max(axis=(1, 2)) > 1e-4
        moves: NDArray[np.bool_] = rotates | (spread[:, :3, 3].max(axis=1) > 1e-4 * size)
        return moves[self.track_of]

    def node(self, index: int) -> Floats:
        """(samples, 4, 4)."""
        return self.tracks[:, self.track_of[index]] @ self.offsets[index]

    def at(self, sample: int) -> Floats:
        """(nodes, 4, 4)."""
        return self.tracks[sample, self.track_of] @ self.offsets

    def heads(self, nodes: Sequence[int]) -> Floats:
        """(samples, 4, nodes): their positions, as columns."""
        listed = list(nodes)
        used, places = np.unique(self.track_of[listed], return_inverse=True)
        # One big product is far quicker than one for each node and sample.
        columns = np.zeros((len(used), 4, len(listed)), dtype=self.offsets.dtype)
        columns[places, :, np.arange(len(listed))] = self.offsets[listed, :, 3]
        rows = self.tracks[:, used].transpose(0, 2, 1, 3).reshape(len(self.tracks), 4, -1)
        return rows @ columns.reshape(4 * len(used), len(listed))

    def expanded(self) -> Floats:
        """(samples, nodes, 4, 4)."""
        return self.tracks[:, self.track_of] @ self.offsets

    def part(self, samples: slice) -> "LocalPoses":
        return replace(self, tracks=self.tracks[samples])
