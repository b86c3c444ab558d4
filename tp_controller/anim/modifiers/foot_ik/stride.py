"""What foot placement is told. Ground points are complex numbers, so rotating is multiplying."""

from enum import IntEnum
from typing import NamedTuple

from mathutils import Vector


class Pivot(IntEnum):
    BALL = 0
    HEEL = 1
    TIP = 2


class Stride(NamedTuple):
    """What the clips do with one leg on this tick, in the character's own space."""

    hip: Vector
    ankle: Vector
    sole: tuple[complex, complex, complex]
    """The ball, the heel and the tip, in the order of `Pivot`."""
    pivot: Pivot
    """The part that carries the weight."""
    lift: float
    """The sole's height over the clips' floor."""
    contact: float
    """The total weight of the clips that have this foot planted."""
    landing: complex
    """Where the ball will next come down; where it is, if it is down or never will be."""
    facing: complex
    """The way the foot points then."""
    time_left: float
    """Seconds until then, or 0."""


class BodyMotion(NamedTuple):
    """The character on this tick, in the world."""

    origin: complex
    height: float
    slope: complex
    rotation: complex
    yaw: float
    """How far it has turned on the spot, under a clip that does not."""
    velocity: complex
    """It is relative to the ground that the character stands on."""
    running: float
    """From 0 at a walk to 1 at a run."""
    is_striding: bool
    is_blocked: bool
    """The legs run on, but the body is held back."""


def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def direction_of(way: complex) -> complex:
    return way / abs(way) if way else -1j
