"""How each bone of the receiving skeleton follows the giving one.

A bone takes the world rotation of its source, times a fixed turn that makes up for other axes and
another rest pose. The turn comes from posing the receiver, at rest, like the giver at rest.
"""

from dataclasses import dataclass, field

import numpy as np

from ...maths.arrays import Floats
from .skeleton import RestPose


@dataclass(frozen=True)
class Link:
    source: int
    turn: Floats
    is_placed: bool = False
    """It goes where its source is. Otherwise its parent carries it."""
    slides_on: int | None = None
    """A source node, against which the source's changes of place are copied."""
    aim: tuple[Floats, int] | None = None
    """An axis of the bone that is to point as its source points to this other node."""


@dataclass
class Linkage:
    source: RestPose
    target: RestPose
    scale: float
    parents: list[int | None]
    """What carries each bone. It follows anatomy, where the rig's own hierarchy does not."""
    keeps_scale: bool = False
    links: dict[int, Link] = field(default_factory=dict)

    def turn(self, bone: int, source: int, posing: Floats) -> Floats:
        """`posing` is the world rotation that takes the resting bone to lie like its source."""
        return np.array(
            self.source.rest[source, :3, :3].T @ posing @ self.target.rest[bone, :3, :3]
        )
