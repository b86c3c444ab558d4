"""What foot placement is told on each tick. Horizontal vectors are complex numbers."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from mathutils import Vector


class Pivot(IntEnum):
    BALL = 0
    HEEL = 1
    TIP = 2


class Timing(NamedTuple):
    """When the clips have one foot down."""

    contact: float
    """The share of the clips that have it planted."""
    time_left: float
    """Seconds until the others put it down, or 0."""
    next_landing: float
    """Seconds until the dominant clip next puts it down, even if it is down now."""
    landing: complex
    """How far the ball is then from the centre of its stride, in the character's own space."""
    facing: complex
    """The way the foot points then."""


@dataclass(slots=True)
class Stride:
    """What the clips do with one leg on this tick, in the character's own space."""

    hip: Vector
    ankle: Vector
    sole: tuple[Vector, Vector, Vector]
    """The ball, the heel and the tip, in the order of `Pivot`."""
    pivot: Pivot
    """The part that carries the weight."""
    lift: float
    """The sole's height over the clips' floor."""
    place: complex
    """Where the ball belongs, with the stride fitted to the body's velocity and lean."""
    landing: complex
    """The same for the moment at which it next comes down."""
    timing: Timing


@dataclass(slots=True)
class BodyMotion:
    """The character on this tick, in the world."""

    origin: complex
    height: float
    slope: complex
    rotation: complex
    yaw: float
    """How much further it has turned on this tick than its clips do."""
    turn_ahead: float
    velocity: complex
    """It is relative to the ground that the character stands on."""
    drift: complex
    """The part of that which no clip that plays once accounts for."""
    running: float
    """From 0 at a walk to 1 at a run."""
    matched: float
    """The motion library's share in the pose."""
    is_cut: bool
    is_striding: bool
    """A gait sets the timing of the feet."""
    is_sliding: bool
    """The feet go along with the body, as in a skid or a leap."""
    is_on_rough_ground: bool
    stair_step: float
    """How far apart its footfalls should be on stairs; elsewhere 0."""
    lift_ratio: float
    """A shortened stride is lower too."""
    added_lift: float
    """From 0 to 1: how much lift the gait loses by being blended with standing."""
    max_acceleration: float
    """How much a foot's move may change from one tick to the next."""
