"""A scripted player for the playground. It steers by what it sees, so any speeds will do."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..errors import Error
from ..game.command import Command
from ..game.snapshot import Snapshot
from ..maths.vectors import Vec2, clamp, heading_of, rotate, wrap_angle
from ..tick import TICK, TICK_RATE

_ARRIVAL_METRES = 0.45  # Wide enough that a sprint cannot step over it or circle it.
_MAX_STALLED_TICKS = 4 * TICK_RATE
_MAX_YAW_RADIANS_PER_SECOND = 1.3


@dataclass(frozen=True)
class Waypoint:
    caption: str
    goal: Vec2 | None
    """Where to go, relative to the start. With None, the character stands still."""
    view: float
    """The heading that the camera turns to, in degrees."""
    held: tuple[str, ...] = ()
    jump: bool = False
    seconds: float = 0.0
    """How long to stand, where there is no goal."""


# The positions are those of docs/playground.md.
ROUTE = (
    Waypoint("Idle", None, 20, seconds=0.7),
    Waypoint("Walk", (0.0, -3.0), 40, held=("walk",)),
    Waypoint("Run", (4.25, -9.5), 20),
    Waypoint("Up the stairs", (4.25, -15.0), 25),
    Waypoint("Down the 20° ramp", (6.75, -15.0), 20),
    Waypoint("Down the 20° ramp", (6.75, -8.8), 10),
    Waypoint("Up the 40° ramp", (9.25, -9.6), -10),
    Waypoint("Up the 40° ramp", (9.25, -14.8), -25),
    Waypoint("Jump the gap", (4.7, -15.0), -40),
    Waypoint("Jump the gap", (4.5, -17.1), -40),
    Waypoint("Jump the gap", (4.5, -20.6), -40, jump=True),
    Waypoint("Off the ledge", (0.0, -20.0), -10),
    Waypoint("Sprint through the corridor", (0.0, -23.0), 0),
    Waypoint("Sprint through the corridor", (0.0, -36.0), 0, held=("sprint",)),
    Waypoint("Orbit", None, 140, seconds=2.2),
)


def tour(
    step: Callable[[Command], Snapshot], route: Sequence[Waypoint] = ROUTE
) -> Iterator[tuple[Waypoint, Snapshot]]:
    """Play the route through `step`, giving every tick's leg and outcome."""
    snapshot = step(Command())
    start = snapshot.position
    for leg in route:
        if leg.goal is None:
            for _ in range(round(leg.seconds * TICK_RATE)):
                snapshot = step(_steer(leg, snapshot, (0.0, 0.0)))
                yield leg, snapshot
            continue
        goal = (start[0] + leg.goal[0], start[1] + leg.goal[1])
        nearest, stalled, jump = math.inf, 0, leg.jump
        while (distance := math.dist(goal, snapshot.position[:2])) > _ARRIVAL_METRES:
            nearest, stalled = (
                (distance, 0) if distance < nearest - 0.01 else (nearest, stalled + 1)
            )
            if stalled > _MAX_STALLED_TICKS:
                raise Error(
                    f'The tour is stuck {distance:.1f} m short of "{leg.caption}". '
                    "It needs the playground and the character's settings as they come."
                )
            x, y, _ = snapshot.position
            direction = ((goal[0] - x) / distance, (goal[1] - y) / distance)
            snapshot = step(_steer(leg, snapshot, direction, jump))
            jump = False
            yield leg, snapshot


def _steer(leg: Waypoint, seen: Snapshot, direction: Vec2, jump: bool = False) -> Command:
    camera = seen.camera
    view = heading_of((-camera[0][2], -camera[1][2]))
    error, limit = wrap_angle(math.radians(leg.view) - view), _MAX_YAW_RADIANS_PER_SECOND
    yaw = clamp(3.0 * error, -limit, limit) * TICK
    # With a heading of 0 the camera's forward is -Y and its right is -X.
    x, y = rotate(direction, -(view + yaw))
    return Command(move=(-x, -y), look=(-yaw, 0.0), held=leg.held, pressed=["jump"] if jump else [])
