"""All that the game knows of one character, as plain state."""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from ..anim.clip import Clip
from ..anim.mixer import Mixer
from ..anim.nodes import GaitBlend
from ..maths.vectors import Vec2, Vec3, forward_of, wrap_angle
from ..physics.collision import World
from ..physics.mover import Mover
from ..settings.tuning import Tuning
from .health import Health
from .intent import Intent
from .model_motion import ModelMotion
from .pace import Pace
from .snapshot import Event, Swing
from .tap import Tap
from .terrain import Terrain


@dataclass
class Bystander:
    """A character that the game does not move. It blocks the others as they block each other."""

    position: Vec3
    radius: float
    height: float
    is_alive: bool = True
    velocity: complex = 0j


@dataclass(slots=True)
class Layer:
    """The state that runs on the whole body or on the upper body, and what it plays."""

    state: str = ""
    tags: Set[str] = frozenset()
    state_time: float = 0.0
    mixer: Mixer = field(default_factory=Mixer)


@dataclass(slots=True)
class MoveRequest:
    """What the states ask of the capsule. Each tick begins with a new one."""

    tuning: Tuning
    velocity: Vec2 = (0.0, 0.0)
    uses_root_motion: bool = True
    root_heading: float | None = None
    """The way that root motion goes, if that is not the way that the character faces."""
    facing: float | None = None
    facing_later: float | None = None
    """The way that it is to face in the end, if it may not turn there yet."""
    turn_rate: float = math.inf
    twist: float = 0.0
    root_scale: float = 1.0
    jump_speed: float | None = None
    crouches: bool = False
    invulnerable: bool = False


class Pawn:
    def __init__(self, name: str, world: World, tuning: Tuning, clips: Mapping[str, Clip]) -> None:
        self.name, self.world, self.tuning, self.clips = name, world, tuning, clips
        self.mover = Mover(world, (0.0, 0.0, 0.0))
        self.health = Health(tuning.max_health)
        self.base, self.upper = Layer(), Layer()
        self.foes: Sequence[Pawn] = ()
        self.neighbours: Sequence[Pawn | Bystander] = ()
        self.events: list[Event] = []
        self.places_feet = False
        """Only then can the model differ from its capsule without its feet sliding."""
        self.reset(0.0)

    def reset(self, heading: float) -> None:
        """Forget all motion, as on a respawn."""
        self.heading = wrap_angle(heading)
        self.turn_speed = 0.0
        self.twist = self.twist_speed = 0.0
        """How far the model is turned from `heading`, so that its clips step the way it goes."""
        self.turn_ahead = 0.0
        """How much further the model has to turn to face the way that it is steered."""
        self.intent = Intent(aim_heading=self.heading)
        self.request = MoveRequest(self.tuning)
        self.pace, self.tap = Pace(), Tap()
        self.model, self.terrain = ModelMotion(), Terrain(self.world)
        self.gait_blends: dict[str, GaitBlend] = {}
        self.momentum: Vec2 = (0.0, 0.0)
        """The velocity asked of the mover on the last tick, whether or not a wall stopped it."""
        self.step_offset = self.step_offset_speed = 0.0
        """How far the model is above the capsule, which takes a stair at once."""
        self.air_time = 0.0
        self.is_low = False
        """The capsule is crouched, by choice or for want of headroom."""
        self.was_hit = False
        self.was_teleported = True
        self.target: Pawn | None = None
        self.look_target: Vec3 | None = None
        """The point in the world that its head turns to. `looking` sets it and the next two."""
        self.can_look, self.is_attacking = True, False
        self.swing: Swing | None = None
        self.cooldowns: dict[str, float] = {}
        self.press_ages: dict[str, float] = {}

    @property
    def position(self) -> Vec3:
        return self.mover.position

    @property
    def feet(self) -> Vec3:
        x, y, z = self.mover.position
        return (x, y, z + self.step_offset)

    @property
    def model_heading(self) -> float:
        return self.heading + self.twist - self.model.lag

    @property
    def wish(self) -> Vec2:
        return self.intent.move

    @property
    def is_natural(self) -> bool:
        return self.tuning.motion_style != "game" or self.intent.gait > 0

    @property
    def radius(self) -> float:
        return self.tuning.radius

    @property
    def height(self) -> float:
        tuning = self.tuning
        return min(tuning.crouch_height, tuning.height) if self.is_low else tuning.height

    @property
    def is_alive(self) -> bool:
        return self.health.value > 0.0

    @property
    def is_strafing(self) -> bool:
        return "strafe" in self.intent.held

    @property
    def can_stand(self) -> bool:
        return not self.is_low or self.mover.has_headroom(self.tuning, self.tuning.height)

    @property
    def stays_low(self) -> bool:
        return self.request.crouches or not self.can_stand

    @property
    def aim(self) -> Vec2:
        """Towards the locked target, or else the way that the controller aims."""
        return self.offset_to(self.target) if self.target else forward_of(self.intent.aim_heading)

    def offset_to(self, other: "Pawn") -> Vec2:
        a, b = self.mover.position, other.mover.position
        return (b[0] - a[0], b[1] - a[1])

    def has_tag(self, *tags: str) -> bool:
        """Whether the base layer's state has any of them."""
        return not self.base.tags.isdisjoint(tags)

    def emit(self, name: str, strength: float = 0.0) -> None:
        self.events.append(Event(name, self.mover.position, strength, self.name, self.base.state))
