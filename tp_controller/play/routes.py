"""Routes and reach in the open scene, which is read just as a play reads it."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from bpy.types import Object, ViewLayer

from .. import checks
from ..blender.stored_settings import tuning_of
from ..blender.zones import box_of
from ..game.directions import BESIDE_RADII, Area
from ..maths.vectors import Vec3
from ..physics.navigation import Navigator
from ..rig.set_up import standing_position
from .session import PlayOptions, Session


class Level(NamedTuple):
    navigator: Navigator
    start: Vec3
    warnings: list[str]


@contextmanager
def level_of(rig: Object, view_layer: ViewLayer) -> Iterator[Level]:
    """In play it is that play's world, and the start is where the character is."""
    if Session.running is not None:
        yield _level_in(Session.running, rig)
        return
    with closing(Session(rig, view_layer, 0, PlayOptions(), lambda _: None, [])) as session:
        yield _level_in(session, rig)


def _level_in(session: Session, rig: Object) -> Level:
    game = session.game
    pawn = next((each for each in game.pawns if each.name == rig.name), None)
    tuning, start = (
        (pawn.tuning, pawn.position) if pawn else (tuning_of(rig), standing_position(rig)[0])
    )
    # Not the game's own: what that has learnt decides how soon its searches end, in a replay too.
    return Level(Navigator(game.world, tuning, game.navigators.hazards), start, session.warnings)


def find_path(rig: Object, goal: object, start: object, view_layer: ViewLayer) -> list[Vec3] | None:
    view_layer.update()
    end = _point_of("find_path's goal", goal)
    first = None if start is None else _point_of("find_path's start", start)
    with level_of(rig, view_layer) as level:
        route = level.navigator.find(first or level.start, end)
    points = [each.position for each in route.waypoints]
    radius = level.navigator.agent.radius
    is_beside = isinstance(goal, Object) and _distance_to(goal, points[-1]) < BESIDE_RADII * radius
    return points if route.is_complete or is_beside else None


def _point_of(what: str, given: Any) -> Vec3:
    try:
        x, y, z = given.matrix_world.translation[:] if isinstance(given, Object) else given
    except (TypeError, ValueError, ReferenceError):
        checks.refuse(what, given, "a point as (x, y, z), or an object that exists")
    return (
        checks.number(f"The x of {what}", x),
        checks.number(f"The y of {what}", y),
        checks.number(f"The z of {what}", z),
    )


def _distance_to(goal: Any, point: Vec3) -> float:
    """To the bounding box of an object that has a surface."""
    if goal.type in ("EMPTY", "LIGHT", "CAMERA"):
        return math.inf
    return Area(*box_of(goal)).distance_to(point)
