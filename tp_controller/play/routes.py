"""Routes and reach in the open scene, which is read just as a play reads it."""

import math
from contextlib import closing
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from bpy.types import Object, ViewLayer

from .. import checks
from ..blender import scene_cache
from ..blender.colliders.starts import pose_of
from ..blender.properties import edit_count
from ..blender.stored_settings import tuning_of
from ..blender.zones import box_of
from ..game.directions import BESIDE_RADII, Area
from ..maths.vectors import Vec3
from ..physics.navigation import Navigator, Navigators
from ..rig.set_up import standing_position
from .session import PlayOptions, Session


class Level(NamedTuple):
    navigator: Navigator
    start: Vec3
    warnings: list[str]


_in_play: WeakKeyDictionary[Session, Navigators] = WeakKeyDictionary()
"""Not the game's own: what those have learnt decides how soon its searches end, in a replay too."""


def level_of(rig: Object, view_layer: ViewLayer) -> Level:
    """In play it is that play's world, and the start is where the character is."""
    if (session := Session.running) is not None:
        return _level_in(session, rig, _in_play.setdefault(session, _navigators_for(session)))
    with closing(Session(rig, view_layer, 0, PlayOptions(), lambda _: None, [])) as session:
        return _level_in(session, rig, _navigators_for(session))


def _kept_level_of(rig: Object, view_layer: ViewLayer) -> Level:
    if Session.running is not None:
        return level_of(rig, view_layer)
    scene: Any = view_layer.id_data
    key = scene.session_uid, view_layer.name, rig.session_uid
    level: Level | None = scene_cache.get((key, edit_count()))
    if level is None:
        level = level_of(rig, view_layer)
        view_layer.update()
        scene_cache.keep((key, edit_count()), level)
    return level


def _navigators_for(session: Session) -> Navigators:
    return Navigators(session.game.world, session.game.navigators.hazards)


def _level_in(session: Session, rig: Object, navigators: Navigators) -> Level:
    pawn = next((each for each in session.game.pawns if each.name == rig.name), None)
    tuning, start = (
        (pawn.tuning, pawn.position) if pawn else (tuning_of(rig), standing_position(rig)[0])
    )
    return Level(navigators.of(tuning), start, session.warnings)


def find_path(rig: Object, goal: object, start: object, view_layer: ViewLayer) -> list[Vec3] | None:
    view_layer.update()
    end = _point_of("find_path's goal", goal)
    first = None if start is None else _point_of("find_path's start", start)
    level = _kept_level_of(rig, view_layer)
    route = level.navigator.find(first or level.start, end)
    points = [each.position for each in route.waypoints]
    radius = level.navigator.agent.radius
    is_beside = isinstance(goal, Object) and _distance_to(goal, points[-1]) < BESIDE_RADII * radius
    return points if route.is_complete or is_beside else None


def _point_of(what: str, given: Any) -> Vec3:
    try:
        x, y, z = pose_of(given)[0] if isinstance(given, Object) else given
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
