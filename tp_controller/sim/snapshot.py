"""What one tick leaves behind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mathutils import Matrix

from .camera import CameraPose
from .clip import Clip
from .vectors import Vec3


@dataclass(frozen=True)
class Event:
    """Something that happened during a tick, such as a `footstep`, a `jump` or a `land`."""

    name: str
    position: Vec3
    strength: float = 0.0
    """For `land`, the speed of the impact."""


class Playhead(NamedTuple):
    """One clip's part in the pose."""

    voice: int
    """Stays the same from tick to tick while this run of the clip lasts."""
    role: str
    clip: Clip
    time: float
    """Seconds into the clip. A loop counts on past its end, so that it can be interpolated."""
    weight: float


@dataclass(frozen=True)
class Presentation:
    """What drawing a tick takes. Not public."""

    feet: Vec3
    """The capsule's lowest point with steps smoothed away."""
    playheads: tuple[Playhead, ...]
    camera: CameraPose
    ground_normal: Vec3
    contacts: tuple[tuple[Vec3, Vec3], ...]
    cut: bool = False
    """The character was moved at a stroke, so this tick must not be blended with the last."""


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
    _presentation: Presentation = field(repr=False)

    @property
    def camera(self) -> Matrix:
        """The camera's 4x4 world matrix; it looks down its -Z."""
        return self._presentation.camera.matrix()

    def __eq__(self, other: object) -> bool:
        """Equal in everything public, so that two plays of one input can be compared."""
        return isinstance(other, Snapshot) and self._public() == other._public()

    def _public(self) -> tuple[object, ...]:
        motion = self.position, self.velocity, self.heading, self.grounded
        return *motion, self.state, self.weights, self.events, self.health, self.camera
