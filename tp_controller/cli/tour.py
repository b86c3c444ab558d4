"""A scripted player for the playground. It steers by what it sees, so any speeds will do."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..errors import Error
from ..game.command import Command
from ..game.snapshot import Snapshot
from ..maths.vectors import Vec2, clamp, heading_of, rotate, wrap_angle
from ..play.play import HostedPlay
from ..tick import TICK, TICK_RATE
from .staging import MARK

_ARRIVAL_METRES = 0.6  # Wide enough that a run cannot step over it or circle it.
_MAX_STALLED_TICKS = 4 * TICK_RATE
_MAX_TURN_RADIANS_PER_SECOND = 1.0


@dataclass(frozen=True)
class Waypoint:
    caption: str
    goal: Vec2 | None
    """Where to go, relative to the start. With None, the character is given no move."""
    view: float
    """The heading that the camera turns to, in degrees."""
    tilt: float = 10.0
    """How far the camera comes to look down, in degrees."""
    zoom: float = 0.0
    """Wheel notches a second; positive is closer."""
    held: tuple[str, ...] = ()
    is_sent: bool = False
    """The character finds its own way to the goal, as after a click on the ground."""
    seconds: float = 0.0
    """How long it lasts, where there is no goal."""


STARTS = "Natural motion: it starts and stops"
PIVOTS = "Natural motion: it turns and pivots"
LEANS = "Natural motion: it leans into curves"
STAIRS = "Natural motion: it takes the stairs"
TO_MARK = "Directing: it finds its own way to a mark"
ON_CURVE = "Directing: another follows a curve"
CROWD = "A crowd: each finds its way up the ramp"

# The positions are those of docs/playground.md.
ROUTE = (
    Waypoint(STARTS, None, -55, seconds=0.3),
    Waypoint(STARTS, (0.0, -2.0), -55, held=("walk",)),
    Waypoint(STARTS, None, -50, seconds=0.9),
    Waypoint(PIVOTS, (0.0, 0.6), -55),
    Waypoint(PIVOTS, (0.0, -1.0), -35),
    Waypoint(LEANS, (0.0, -3.6), 0),
    Waypoint(LEANS, (3.2, -5.6), 10),
    Waypoint(LEANS, (4.0, -9.4), 20),
    Waypoint(STAIRS, (4.25, -13.9), 30),
    Waypoint(TO_MARK, MARK, 18, 18, -0.5, is_sent=True),
    Waypoint(ON_CURVE, None, 18, 18, seconds=1.6),
    Waypoint(CROWD, None, 18, 18, seconds=2.2),
)


def tour(
    play: HostedPlay, route: Sequence[Waypoint] = ROUTE
) -> Iterator[tuple[Waypoint, Snapshot]]:
    """Play the route, giving every tick's leg and outcome."""
    snapshot = play.step()
    start = snapshot.position
    for leg in route:
        if leg.goal is None:
            for _ in range(round(leg.seconds * TICK_RATE)):
                snapshot = play.step(_steer(leg, snapshot, (0.0, 0.0)))
                yield leg, snapshot
            continue
        goal = (start[0] + leg.goal[0], start[1] + leg.goal[1])
        if leg.is_sent:
            play.send((*goal, start[2]))
        nearest, stalled = math.inf, 0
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
            snapshot = play.step(_steer(leg, snapshot, (0.0, 0.0) if leg.is_sent else direction))
            yield leg, snapshot


def _steer(leg: Waypoint, seen: Snapshot, direction: Vec2) -> Command:
    back = seen.camera.col[2]
    view, tilt = heading_of((-back[0], -back[1])), math.asin(back[2])
    yaw, down = _turn(view, leg.view), _turn(tilt, leg.tilt)
    # With a heading of 0 the camera's forward is -Y and its right is -X.
    x, y = rotate(direction, -(view + yaw))
    return Command(move=(-x, -y), look=(-yaw, -down), held=leg.held, zoom=leg.zoom * TICK)


def _turn(radians: float, to_degrees: float) -> float:
    """One tick's share of the way."""
    error, limit = wrap_angle(math.radians(to_degrees) - radians), _MAX_TURN_RADIANS_PER_SECOND
    return clamp(2.5 * error, -limit, limit) * TICK
