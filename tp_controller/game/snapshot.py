"""What one tick leaves behind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mathutils import Matrix

from ..anim.clip import Strike
from ..anim.frame import AnimationFrame
from ..maths.vectors import Vec3
from .cameras.pose import CameraPose


@dataclass(frozen=True)
class Event:
    """Something that happened during a tick, such as a `footstep`, a `land` or a `hit`."""

    name: str
    position: Vec3
    strength: float = 0.0
    """The speed of a `land`, or the damage of a `hit`."""
    character: str = ""
    """The name of the object that it happened to."""
    state: str = ""
    """That character's state at the time; for a `state` event, the new one."""


@dataclass(frozen=True)
class Standing:
    """An opponent, after a tick."""

    position: Vec3
    heading: float
    state: str
    health: float


class Swing(NamedTuple):
    """An attack under way."""

    role: str
    progress: float
    strike: Strike
    is_chained: bool


class Presentation(NamedTuple):
    """What drawing a tick takes. Not public."""

    frames: tuple[AnimationFrame, ...]
    """The player, then each opponent."""
    camera: CameraPose
    ground_normal: Vec3
    contacts: tuple[tuple[Vec3, Vec3], ...]
    height: float
    """The height of the player's capsule, which crouching lowers."""
    cooldown: float
    """Seconds until the next dodge."""
    swing: Swing | None
    target: str | None
    """The opponent that is locked on to."""

    @property
    def player(self) -> AnimationFrame:
        return self.frames[0]

    @property
    def feet(self) -> Vec3:
        return self.frames[0].feet

    @property
    def cut(self) -> bool:
        return self.frames[0].cut


@dataclass(frozen=True, eq=False)
class Snapshot:
    position: Vec3
    """The capsule's lowest point, in world space, unsmoothed."""
    velocity: Vec3
    heading: float
    """Rotation about Z in radians; 0 faces -Y."""
    grounded: bool
    state: str
    weights: Mapping[str, float]
    events: tuple[Event, ...]
    health: float
    opponents: Mapping[str, Standing]
    _presentation: Presentation = field(repr=False)

    @property
    def camera(self) -> Matrix:
        """The camera's 4x4 world matrix; it looks down its -Z."""
        return self._presentation.camera.matrix()

    def __eq__(self, other: object) -> bool:
        """Equal in everything public, so that two plays of one input can be compared."""
        return isinstance(other, Snapshot) and self._public() == other._public()

    def _public(self) -> tuple[object, ...]:
        motion = self.position, self.velocity, self.heading, self.grounded, self.camera
        return *motion, self.state, self.weights, self.events, self.health, self.opponents
