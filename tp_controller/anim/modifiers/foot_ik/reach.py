"""From where a foot is to an ankle that its leg can reach, and that is not inside the ground."""

import math
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ....maths.vectors import clamp
from .settings import FootSettings
from .stride import Pivot, Stride

_UP = Vector((0.0, 0.0, 1.0))


class Correction(NamedTuple):
    """What is done to the clips' foot, in the character's own space."""

    offset: complex
    rise: float
    slope: complex
    twist: float

    def times(self, weight: float) -> "Correction":
        offset, rise, slope, twist = self
        return Correction(offset * weight, rise * weight, slope * weight, twist * weight)


class LegGoal(NamedTuple):
    """One leg's result, in the character's own space."""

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


def drop_for(leg: Vector, longest: float) -> float:
    """How far a hip must sink for an ankle that is `leg` from it to be within `longest`."""
    x, y, z = leg
    return -z - math.sqrt(max(longest * longest - x * x - y * y, 0.25 * longest * longest))


def heel_raise_for(arm: Vector, leg: Vector, longest: float, axis: Vector) -> float:
    """The rotation of `arm`, which ends at the ankle, that brings that within reach."""
    # A foot that is on tiptoe already gains next to nothing.
    gain = -axis.cross(arm).dot(leg) / leg.length - 0.3 * arm.length
    return (
        (leg.length - longest) * max(gain, 0.0) / (gain * gain + 0.15 * arm.length_squared + 1e-12)
    )


def with_heel_raised(goal: LegGoal, arm: Vector, axis: Vector, angle: float) -> LegGoal:
    pitch = Quaternion(axis, angle)
    rotation = pitch @ goal.rotation
    toes = rotation.conjugated() @ goal.rotation
    return LegGoal(goal.ankle - arm + pitch @ arm, rotation, goal.twist, toes)


def highest_ankle(leg: Vector, length: float, table: FootSettings) -> float:
    """Relative to the hip. It is lowest right under that."""
    return min((leg.x * leg.x + leg.y * leg.y) / length - table.passing_legs * length, 0.0)


def within(leg: Vector, shortest: float, longest: float) -> Vector:
    """The nearest that a leg can do. Straight up is best, as that keeps a foot out of risers."""
    x, y, z = leg
    if (room := longest * longest - x * x - y * y) > 0.0:
        z = max(z, -max(math.sqrt(room), 0.7 * longest))
    else:
        z = max(z, -0.7 * longest)
    leg = Vector((x, y, z))
    return leg * (clamp(leg.length, shortest, longest) / (leg.length or 1.0))
