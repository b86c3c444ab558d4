"""What the HUD, the overlays and the panels may know of a play in a window. It is immutable."""

from dataclasses import dataclass
from typing import NamedTuple

from ..game.cameras.pose import CameraPose
from ..game.snapshot import Snapshot
from ..input.bindings import Bindings
from ..input.labels import PadFamily
from ..maths.vectors import Vec3
from ..play.view import PlayView
from ..tick import TICK_RATE

_MAX_TRAIL_POINTS = 10 * TICK_RATE  # Standing still adds none.
_MAX_FOOTPRINTS = 40


class Trail(NamedTuple):
    """Where the player has lately been."""

    path: tuple[Vec3, ...] = ()
    footprints: tuple[tuple[Vec3, float], ...] = ()
    """The position and heading of each."""
    take_off: tuple[Vec3, float] | None = None
    """The last position and heading on the ground."""

    def after(self, tick: Snapshot, is_cut: bool) -> "Trail":
        path = () if is_cut else self.path
        if path[-1:] != (tick.position,):
            path = (*path, tick.position)[-_MAX_TRAIL_POINTS:]
        steps = [(e.position, tick.heading) for e in tick.events if e.name == "footstep"]
        take_off = (tick.position, tick.heading) if tick.grounded else self.take_off
        return Trail(path, (*self.footprints, *steps)[-_MAX_FOOTPRINTS:], take_off)


class PadsView(NamedTuple):
    names: tuple[str, ...]
    problem: str
    name_in_use: str
    """Empty while the keyboard is in use."""
    family_in_use: PadFamily | None


class RecordingView(NamedTuple):
    title: str
    countdown: float
    seconds: float
    frame: float
    name: str = ""
    """What the take or the camera will be called."""
    is_camera_only: bool = False
    last: int | None = None
    """The frame at which it stops by itself."""


class CameraView(NamedTuple):
    mode: str
    aspect: float | None
    """The render's width over its height, while its frame is shown."""


@dataclass(frozen=True)
class WindowStatus:
    """All that there is to know of a camera pass, and a part of a play."""

    camera: CameraPose
    """It differs from the play's own after looking around while paused."""
    camera_view: CameraView
    bindings: Bindings
    pads: PadsView
    recording: RecordingView | None
    switches: frozenset[str]
    warnings: tuple[tuple[str, float], ...]
    """Each warning, with its age in seconds."""
    slow_rate: float | None
    """None at full speed."""
    is_paused: bool
    is_captured: bool
    is_pointing: bool
    can_pointer_leave: bool


@dataclass(frozen=True)
class WindowView(WindowStatus):
    play: PlayView
    trail: Trail
    frame_time: float
    seconds_in_view: float
    """Since the camera key was last pressed."""
