"""How a character's channels follow from a pose of the standard body."""

from dataclasses import dataclass
from typing import NamedTuple

from mathutils import Matrix, Quaternion, Vector

from .body import PARTS

FIXED = len(PARTS)
"""Stands for a part that never turns."""


Terms = list[tuple[int, Vector]]
"""They add up to an offset once each is turned by its part."""


class Tracker(NamedTuple):
    """A node's parent, which a constraint points at the end of the limb."""

    axis: Vector
    """The way that it would otherwise point, before the anchor turns it."""
    to_end: Terms


class TurnedNode(NamedTuple):
    """Its rotation is `before`, the turn from the `anchor` part to `part`, and `after`."""

    node: int
    anchor: int
    part: int
    before: Quaternion
    after: Quaternion
    tracker: Tracker | None = None


class PlacedNode(NamedTuple):
    """It does not simply ride on its parent, as with hips and IK targets."""

    node: int
    anchor: int
    to_location: Matrix
    """From the anchor's axes to those of its location."""
    pelvis_share: float
    terms: Terms


class Arms(NamedTuple):
    """For keeping the hands clear of the trunk. Vectors are for the left side, at rest."""

    spread: float
    """How much further from the body they hang than the library's, in radians."""
    waist: Vector
    """From the pelvis to where the chest turns."""
    shoulder: Vector
    """From there."""
    lengths: tuple[float, float]
    """Of the upper arm, and from the elbow to the middle of the hand."""
    room: tuple[float, float]
    """How far from the trunk's axis a hand stays: at its side, and in front of it."""


@dataclass(frozen=True)
class MotionMap:
    turned: list[TurnedNode]
    placed: list[PlacedNode]
    scale: float
    arms: Arms
