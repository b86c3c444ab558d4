"""What is known of a character's anatomy. Nodes are numbered as in its skeleton.

In a character's own space it stands on the origin and faces -Y, with its left towards +X.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Floats
from ..maths.transforms import planar


class NodePoint(NamedTuple):
    """A point that is fixed to a node."""

    node: int
    offset: Floats


@dataclass(frozen=True, eq=False)
class FootShape:
    """Something that the character stands on. It need not be at the end of a leg."""

    ball: NodePoint
    """The point that stays put for longest in a step."""
    outline: tuple[NodePoint, ...]
    """The corners of what touches the ground."""


@dataclass(frozen=True)
class Sole:
    """The points that a foot rolls over in a step."""

    ball: NodePoint
    heel: NodePoint
    tip: NodePoint
    ball_height: float
    heel_distance: float
    across: Floats
    """The axis of the heel's node that points to the character's left when it stands."""
    back: float
    front: float
    """How far the outline reaches behind the ball, and in front of it."""

    @property
    def length(self) -> float:
        return self.back + self.front


@dataclass(frozen=True)
class LegChain:
    """A leg, and the nodes to write to in order to bend it."""

    sole: Sole
    length: float
    """From the hip to the ankle, when straight."""
    tilts: bool
    """False for a leg that ends in a stump."""
    hip: int
    knee: int | None
    """None where the rig's own IK bends the leg."""
    ankle: NodePoint
    control: int | None
    """The foot, or what the rig's IK follows. None for a stump without IK."""
    is_carried: bool = True
    """Whether the control goes down with the pelvis."""
    toes: int | None = None
    """The node that bends the foot at its ball, if the control carries one."""


@dataclass(frozen=True, eq=False)
class RigProfile:
    height: float
    origin: Floats
    """The point on the floor that it stands over, in the world."""
    heading: float = 0.0
    pelvis: int = 0
    pelvis_height: float = 0.0
    pelvis_position: Floats = field(default_factory=lambda: np.zeros(2))
    """Where the pelvis is over the floor, in the character's own space."""
    pelvis_axes: Floats = field(default_factory=lambda: np.eye(3))
    """The pelvis's rotation as it stands, less the heading of its object's front."""
    forward: float = 0.0
    """How far its true front is turned from that, as it stands."""
    facing_offset: float = 0.0
    """How far the user has turned its heading from its front."""
    joints: tuple[int, ...] = ()
    """A few nodes all over the body, by which to compare two poses."""
    links: tuple[tuple[int, int], ...] = ()
    """Each bone of a humanoid's trunk and limbs with its parent. They keep their distance."""
    thickness: float = 0.0
    """The body's width across its narrower side."""
    feet: tuple[FootShape, ...] = ()
    sides: Floats = field(default_factory=lambda: np.zeros(0))
    """For each node: positive on the left and negative on the right."""
    parts: Mapping[str, int] = field(default_factory=dict)
    """The node for each part of the Bone Map that is known, such as `head` or `left_hand`."""
    spine: tuple[int, ...] = ()
    """From above the hips to the chest, where both are known."""
    head: int | None = None
    """It may be known of an animal too, which has no `parts`."""
    pinned: frozenset[str] = frozenset()
    """The parts that the user has chosen."""
    upper_body: frozenset[int] = frozenset()
    """The nodes that the upper-body layer moves. Empty unless a role plays on that layer."""
    legs: tuple[LegChain, ...] = ()
    """Empty unless foot placement is on, since finding them means trying out constraints."""
    pelvis_control: int = 0
    """The node to move in order to lower the trunk on to the legs."""
    pitches: bool = False
    """Whether the body is long, with legs at both ends, so that it tilts with the ground."""

    @property
    def to_world(self) -> Floats:
        """From the character's own space to where it stood when it was measured."""
        x, y, z = self.origin
        return planar(x, y, z, self.heading)
