"""How each bone of the target follows the source.

A bone takes the world rotation of its source, times a fixed one that makes up for other axes and
another rest pose. That comes from aligning the resting target with the resting source.
"""

from dataclasses import dataclass, field

from ...maths.arrays import Floats
from ..profile.rest_pose import RestPose


@dataclass(frozen=True)
class BoneLink:
    source: int
    rotation: Floats
    turns: bool = field(default=True, kw_only=True)
    """False for a bone that is keyed only because it must carry Connected hips."""
    is_placed: bool = False
    """It goes where its source is. Otherwise its parent carries it."""
    slides_on: int | None = None
    """A source node, against which the source's changes of position are copied."""
    aim: tuple[Floats, int] | None = None
    """An axis of the bone that is to point as its source points to this other node."""


@dataclass
class BoneLinks:
    source: RestPose
    target: RestPose
    scale: float
    parents: list[int | None]
    """What carries each bone. It follows anatomy, where the rig's own hierarchy does not."""
    keeps_shear: bool = False
    """Between like skeletons, a bone takes on all of its source's distortion and not just scale."""
    by_bone: dict[int, BoneLink] = field(default_factory=dict)

    def rotation(self, bone: int, source: int, alignment: Floats) -> Floats:
        """`alignment` is the world rotation that takes the resting bone to lie like its source."""
        given, own = self.source.matrices[source, :3, :3], self.target.matrices[bone, :3, :3]
        return given.T @ alignment @ own
