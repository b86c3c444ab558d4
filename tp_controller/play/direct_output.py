"""Writes transform channels straight on to bones and objects, beside the NLA strips."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..anim.blending import Columns
from ..anim.skeleton import TRANSFORMS, Channel, Skeleton
from ..maths.arrays import Floats


class DirectOutput:
    """Bones are written in bulk, and the caller tags their object.

    Assigning to one bone would tag its geometry, which costs time for every object in the scene.
    """

    def __init__(
        self, skeleton: Skeleton, modified: Columns, held: Mapping[Channel, Floats]
    ) -> None:
        """The `modified` channels get new values with each write, and the `held` ones never."""
        self._count = max((each.stop for each in modified.values()), default=0)
        numbers, columns = [0.0] * self._count, dict(modified)
        for channel, row in held.items():
            columns[channel] = slice(len(numbers), len(numbers) + row.size)
            numbers += row[0].tolist()
        self._row = np.array(numbers, dtype=np.float32)
        self._objects: list[tuple[int, str, slice]] = []
        pairs: dict[tuple[int, str], list[tuple[int, int]]] = {}
        for channel, at in columns.items():
            index, name = skeleton.transforms[channel]
            if (bone := skeleton.nodes[index].bone) is None:
                self._objects.append((channel[0], name, at))
            else:
                own = enumerate(range(at.start, at.stop), bone * len(TRANSFORMS[name]))
                pairs.setdefault((channel[0], name), []).extend(own)
        self._bones = {key: np.array(sorted(each)).T.copy() for key, each in pairs.items()}
        """By owner and property: indices into all its bones' numbers, and those into the row."""

    def write(self, owners: Mapping[int, Any], modified: Sequence[float]) -> None:
        if len(modified) != self._count:
            return
        row = self._row
        row[: self._count] = modified
        for index, name, at in self._objects:
            if index in owners:
                setattr(owners[index], name, row[at].tolist())
        for (index, name), (targets, sources) in self._bones.items():
            if index in owners:
                bones = owners[index].pose.bones
                numbers = np.empty(len(bones) * len(TRANSFORMS[name]), dtype=np.float32)
                if targets[-1] < len(numbers):
                    bones.foreach_get(name, numbers)
                    numbers[targets] = row[sources]
                    bones.foreach_set(name, numbers)
