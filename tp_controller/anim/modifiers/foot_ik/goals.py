"""What foot placement asks of the legs and the pelvis, in the character's own space."""

import math
from typing import NamedTuple

from mathutils import Quaternion, Vector

from .settings import FootSettings
from .stride import Pivot, Stride

_UP = Vector((0.0, 0.0, 1.0))


class PelvisGoal(NamedTuple):
    """The pelvis and all that it carries are rotated about the origin, and then moved."""

    rotation: Quaternion
    offset: Vector


class Correction(NamedTuple):
    """What is done to the clips' foot."""

    offset: complex
    rise: float
    slope: complex
    twist: float

    def times(self, weight: float) -> "Correction":
        offset, rise, slope, twist = self
        return Correction(offset * weight, rise * weight, slope * weight, twist * weight)


class LegGoal(NamedTuple):
    """One leg's result."""

    ankle: Vector
    rotation: Quaternion
    """It leads from the clips' foot to this one."""
    twist: float
    toes: Quaternion | None = None
    """What keeps the toes flat under a raised heel."""

    def point(self, stride: Stride, pivot: Pivot) -> Vector:
        return self.ankle + self.rotation @ (stride.sole[pivot] - stride.ankle)


def corrected(stride: Stride, correction: Correction, tilts: bool, table: FootSettings) -> LegGoal:
    """The foot turns about the point under its ball that is level with its sole."""
    offset, rise, slope, twist = correction
    move = Vector((offset.real, offset.imag, rise))
    if not tilts or not (twist or slope):
        return LegGoal(stride.ankle + move, Quaternion(), 0.0)
    rotation = Quaternion(_UP, twist)
    if steepness := abs(slope):
        axis = (slope.imag / steepness, -slope.real / steepness, 0.0)
        rotation = Quaternion(axis, math.atan(min(steepness, table.max_gradient))) @ rotation
    pivot = Vector((stride.sole[0].x, stride.sole[0].y, max(stride.lift, 0.0)))
    return LegGoal(pivot + move + rotation @ (stride.ankle - pivot), rotation, twist)
