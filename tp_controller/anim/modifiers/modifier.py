"""The base of all pose modifiers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Protocol

from ...maths.arrays import Floats
from ...maths.vectors import Vec2, Vec3
from ...physics.collision import World
from ...physics.mover import Mover
from ...settings.tuning import Tuning
from ..animation_set import AnimationSet
from ..clip import Clip
from ..frame import AnimationFrame
from ..matching.player import MatchedPlayer
from ..pose import Pose
from ..skeleton import Channel


class ModelState(Protocol):
    """How the model moves, where that differs from its capsule."""

    velocity: complex
    is_walking: bool
    is_on_rough_ground: bool
    is_gathering: bool
    impact_share: float
    stair_step: float
    uphill: float
    matched: MatchedPlayer | None
    matched_weight: float

    @property
    def running(self) -> float: ...

    @property
    def is_hurried(self) -> bool: ...


class CharacterState(Protocol):
    """What a modifier may read of its character, in world space."""

    tuning: Tuning
    world: World
    mover: Mover
    air_time: float
    twist: float
    """How far strafing has turned the frame's heading from the way that the character faces."""
    turn_ahead: float
    """How much further the model has to turn to face the way that it is steered."""
    look_target: Vec3 | None
    can_look: bool
    """False while a dodge, a hit or death has the whole body."""
    is_attacking: bool

    @property
    def is_alive(self) -> bool: ...

    @property
    def model(self) -> ModelState: ...

    @property
    def wish(self) -> Vec2: ...

    @property
    def is_natural(self) -> bool: ...


class PoseModifier(ABC):
    """Every character gets one of each kind, and a new one when its clips are edited.

    In `__init__` it declares its nodes, by their numbers in the skeleton. It is left out if it
    changes none, or one that a constraint poses, so leave out those that fail `skeleton.is_free`.
    Only humanoids have the profile's `parts` and `spine`.
    """

    order: ClassVar[int]
    """The lowest runs first. Foot IK has 100, and should see all that moves the pelvis."""
    rotates: Sequence[int] = ()
    translates: Sequence[int] = ()
    reads: Sequence[int] = ()
    """Other nodes whose matrices it needs."""
    follows: Mapping[int, int] = {}
    """For each of those that constraints tie to a control, this has the control."""
    writes: Sequence[Channel] = ()
    """Channels of other nodes that it sets with `Pose.exchange`. No matrix shows that."""
    curve_count: int = 0

    def __init__(self, animation_set: AnimationSet) -> None:
        self.animation_set = animation_set

    def curves_of(self, clip: Clip) -> Floats:
        """(samples, `curve_count`) numbers of its own. Clips blend them, but samples do not."""
        raise NotImplementedError

    @abstractmethod
    def apply(
        self, pose: Pose, body: CharacterState, frame: AnimationFrame, curves: Sequence[float]
    ) -> None:
        """Change the pose. It is called once a tick, and `frame.cut` tells of a teleport."""
