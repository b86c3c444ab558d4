"""Puts a character at its start, and tells the user what was in the way."""

import math

from ..errors import Error, WarningText
from ..maths.vectors import Vec3
from ..physics.collision import World
from ..physics.mover import Mover
from ..physics.mover.sky import floor_below
from ..settings.tuning import Tuning
from .motor import Motor


def spawn(motor: Motor, position: Vec3, heading: float) -> None:
    pawn = motor.pawn
    pawn.events = []
    pawn.world.warm(position)
    is_free = motor.place(position, heading)
    mover, world = pawn.mover, pawn.world
    who, where = f'"{pawn.name}"', "at ({:.2f}, {:.2f}, {:.2f})".format(*position)
    what = mover.obstruction
    if not is_free:
        raise Error(
            f"{who} starts inside something solid, {what + ', ' if what else ''}{where}, and "
            "cannot get out. Move it into the open, or set that object's Collision to Ignore."
        )
    if what:
        world.warn(
            WarningText(
                f"{who} has no room {where} because of {what}, so it starts nearby.",
                "No room at the start",
            )
        )
    if mover.enclosure:
        world.warn(
            WarningText(
                f"{who} starts inside a closed solid, {mover.enclosure}, and may not be able to "
                "leave it. Unless that is a room or a sky, move the character out.",
                "Starts inside a solid",
            )
        )


def why_floor_is_needed(world: World, tuning: Tuning, feet: Vec3) -> str | None:
    """A message if the feet are over nothing, a sky, or only what they are in, such as a cube."""
    if not _needs_floor(world, tuning, feet):
        return None
    point = (feet[0], feet[1], feet[2] + tuning.step_height)
    hit = world.hit_below(point)
    below = hit and world.collider_of(hit)
    but = f" but {below.label}" if below else ""
    return WarningText(
        f"There is nothing under the character{but}: this floor is virtual.",
        "No ground to stand on",
    )


def _needs_floor(world: World, tuning: Tuning, feet: Vec3) -> bool:
    height = tuning.height
    probe = Mover(world, feet)
    is_free = probe.place(tuning, feet)
    x, y, z = probe.position if is_free else feet
    if not probe.grounded and not floor_below(world, (x, y, z + tuning.step_height), height):
        return True
    if is_free and math.dist(probe.position, feet) < height / 3:
        return False
    reach = 2.0 * height
    around = ((reach, 0.0), (-reach, 0.0), (0.0, reach), (0.0, -reach))
    return not any(
        floor_below(world, (feet[0] + a, feet[1] + b, z + reach), height) for a, b in around
    )
