"""The base of all camera modes. A mode observes the game and never changes it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from ...anim.frame import AnimationFrame
from ...maths.springs import damp_alpha
from ...maths.vectors import Vec2, Vec3, wrap_angle
from ...physics.collision import World
from ...settings.tuning import Tuning
from ...tick import TICK
from .pose import CameraPose
from .requests import ViewChoice
from .surroundings import Surroundings

LOCK_ON_SECONDS = 0.8


class CameraSubject(NamedTuple):
    """The player after a tick."""

    tuning: Tuning
    feet: Vec3
    heading: float
    height: float
    """The capsule's, which crouching lowers."""
    is_moving: bool = False
    """It is asked to move, and does not strafe."""
    is_crouched: bool = False
    look_at: Vec3 | None = None
    """Where the bone is that the user wants the camera to aim at."""
    lock_on_heading: float | None = None
    """Towards the opponent that is locked on to."""
    choice: ViewChoice = ViewChoice("orbit")
    surroundings: Surroundings = Surroundings()
    head: Callable[[], Vec3] | None = None
    """Gives the place where the head joins the neck, which only some modes need."""
    frames: Sequence[AnimationFrame] = ()
    """Every character's, for a camera of the scene that tracks one."""

    @property
    def aim_point(self) -> Vec3:
        tuning, (x, y, z) = self.tuning, self.feet
        return self.look_at or (x, y, z + tuning.look_height * self.height / tuning.height)

    def look_with_lock_on(self, look: Vec2, view_heading: float) -> Vec2:
        """While locked on, the view swings round to keep the target ahead."""
        if self.lock_on_heading is None:
            return look
        gap = wrap_angle(view_heading - self.lock_on_heading)
        return (look[0] + gap * damp_alpha(LOCK_ON_SECONDS, TICK), look[1])


class CameraMode(ABC):
    """A play has one of each kind."""

    priority: ClassVar[int]
    """Of the modes that are wanted, the highest is shown. A change of mode is a cut."""
    name: ClassVar[str] = ""
    """What `camera_mode` and the camera key call it."""
    keeps_course: ClassVar[bool] = False
    """It turns by itself, so a move that is held goes on straight and not round in a circle."""
    has_cut = False
    """The latest `follow` went to another view."""

    def __init__(self, world: World) -> None:
        self.world = world

    def is_wanted(self, subject: CameraSubject) -> bool:
        return subject.choice.mode == self.name

    @abstractmethod
    def follow(self, subject: CameraSubject, dt: float) -> CameraPose:
        """The pose after `dt` more seconds."""

    def reset(self, subject: CameraSubject, previous: CameraPose | None = None) -> CameraPose:
        """The first pose, after another mode's `previous` one or else after a respawn.

        A move that is held through the cut keeps its course.
        """
        return self.follow(subject, 0.0)

    def turn(self, tuning: Tuning, look: Vec2, zoom: float) -> float | None:
        """Take the mouse or stick: radians right and up, and notches of the wheel inwards.

        Returns the heading that the view has been turned to, or None for that of the last pose.
        """
        return None

    def between(self, earlier: CameraPose, later: CameraPose, alpha: float) -> CameraPose:
        """The pose for a redraw between two ticks. It must change nothing."""
        return earlier.towards(later, alpha)
