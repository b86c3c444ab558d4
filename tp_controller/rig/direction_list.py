"""Checks the directions that a script gives, and stores them on the character."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import bpy
from bpy.types import Object

from .. import checks
from ..anim.roles import GAITS
from ..blender.directions import MAX_SECONDS, add_row, editable_directions, library_rows_refused
from ..blender.frames import LAST_FRAME
from ..errors import Error
from .clip_list import checked_action

_TRAVEL = ("gait", "face", "arrive")
OPTIONS = {
    "go_to": (*_TRAVEL, "stop"),
    "follow": _TRAVEL,
    "wait": (),
    "play": ("enter", "exit", "seconds"),
    "look_at": (),
    "wander": ("gait", "seconds"),
}
"""What each kind of direction may have beside its own key."""
_MAX_COORDINATE = 1e9
_EXAMPLE = '{"go_to": (0, -5, 0)}'

RowValues = dict[str, object]


def direct(rig: Object, steps: object) -> None:
    """All of the steps or, if one is wrong, none."""
    if isinstance(steps, str | bytes | Mapping) or not isinstance(steps, Iterable):
        checks.refuse("The list of directions", steps, f"a list, such as [{_EXAMPLE}]")
    store(rig, [checked_step(rig, e, f"Direction {n}") for n, e in enumerate(steps, 1)])


def store(rig: Object, rows: Iterable[RowValues]) -> None:
    stored = editable_directions(rig)
    with library_rows_refused():
        while len(stored.steps):
            stored.steps.remove(0)
    for values in rows:
        add_row(rig, **values)
    stored.active = 0


def checked_step(rig: Object, step: object, where: str) -> RowValues:
    """`where` begins each message."""
    if not isinstance(step, Mapping):
        checks.refuse(where, step, f"a dictionary, such as {_EXAMPLE}")
    kinds = [kind for kind in OPTIONS if kind in step]
    if len(kinds) != 1:
        has = " and ".join(map(checks.shown, kinds or step)) or "nothing"
        raise Error(f"{where} has {has}. Give each direction one of: {', '.join(OPTIONS)}.")
    kind = kinds[0]
    values: RowValues = {"kind": kind.upper()}
    for key, value in step.items():
        if key != kind and key not in OPTIONS[kind]:
            allowed = ", ".join(OPTIONS[kind]) or "nothing else"
            raise Error(f'{where} has {checks.shown(key)}, but "{kind}" takes {allowed}.')
        if value is not None or key not in (*OPTIONS[kind], "look_at"):
            values |= _checked_value(key, value, f'{where}: "{key}"')
    if values.get("use_stop") is False and values.keys() & {"face", "arrive"}:
        raise Error(f'{where} has to stop for "face" or "arrive". Leave out "stop", or those.')
    if rig in (values.get("target"), values.get("face_target")):
        raise Error(f'{where} refers to "{rig.name}" itself. Give another object, or a point.')
    return values


def _checked_value(key: str, value: Any, what: str) -> RowValues:
    if key in ("wait", "seconds"):
        return {"seconds": checks.number(what, value, 0.0, MAX_SECONDS)}
    if key == "stop":
        if not isinstance(stops := checks.plain(value), bool):
            checks.refuse(what, value, "true or false")
        return {"use_stop": stops}
    if key == "arrive":
        frame = checks.whole_number(what, value, -LAST_FRAME, LAST_FRAME, "frame")
        return {"use_arrive": True, "arrive": frame}
    if key == "gait":
        if not isinstance(value, str) or value.strip().lower() not in GAITS:
            checks.refuse(what, value, f"one of: {', '.join(GAITS)}")
        return {"gait": value.strip().upper()}
    if key in ("play", "enter", "exit"):
        try:
            return {"action" if key == "play" else key: checked_action(value)}
        except Error:
            checks.refuse(what, value, "an action that is in this file, or its name")
    if key in ("follow", "wander") or isinstance(value, str | Object):
        target = _checked_object(what, value)
        if key == "follow" and target.type != "CURVE":
            raise Error(f'{what} is "{target.name}", which is no curve. Give a curve object.')
        return {"face": "OBJECT", "face_target": target} if key == "face" else {"target": target}
    point = _checked_point(what, value)
    if key == "face":
        return {"face": "POINT", "face_point": point}
    return {"use_point": True, "point": point}


def _checked_object(what: str, value: Any) -> Object:
    found: Any = bpy.data.objects.get(value) if checks.is_text(value) else value
    if not isinstance(found, Object):
        checks.refuse(what, value, "an object that is in this file, or its name")
    try:
        original: Any = found.original
    except ReferenceError:
        raise Error(f"{what} has been deleted, or its file closed. Look it up again.") from None
    return original


def _checked_point(what: str, value: Any) -> tuple[float, float, float]:
    try:
        x, y, z = map(checks.as_float, value)
        if math.hypot(x, y, z) <= _MAX_COORDINATE:
            return x, y, z
    except (TypeError, ValueError, ReferenceError):
        pass
    checks.refuse(what, value, "an object, or a point of three finite numbers such as (0, -5, 0)")
