"""The directions that a character stores in the .blend, under `Object.tp_controller_directions`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
)
from bpy.types import Action, Object

from ..errors import Error, WarningText
from .frames import LAST_FRAME
from .overrides import make_comparable
from .protocols import DirectionRow, StoredDirections
from .rna import overridable, overridable_list, registration_of

FORMAT_VERSION = 1
GROUP = "tp_controller_directions"
MAX_SECONDS = 1800.0
KINDS = [
    ("GO_TO", "Go To", "Find the way to a mark, and stop on it", "EMPTY_SINGLE_ARROW", 0),
    ("FOLLOW", "Follow", "Go along a curve, which is laid on to the ground", "CURVE_DATA", 1),
    ("WAIT", "Wait", "Stand for a while", "TIME", 2),
    ("PLAY", "Play", "Play a clip, or enter one, repeat it and leave it", "ACTION", 3),
    ("LOOK_AT", "Look At", "Turn the head to something from here on", "HIDE_OFF", 4),
    ("WANDER", "Wander", "Stroll about inside an object's bounding box", "MOD_NOISE", 5),
]
GAIT_ITEMS = [
    ("WALK", "Walk", "At the character's Walk Speed"),
    ("RUN", "Run", "At the character's Run Speed"),
    ("SPRINT", "Sprint", "At the character's Sprint Speed"),
]


def _pointer(kind: type, name: str, description: str) -> Any:
    return overridable(PointerProperty, type=kind, name=name, description=description)


def _point(name: str, description: str) -> Any:
    return overridable(
        FloatVectorProperty, name=name, description=description, subtype="TRANSLATION"
    )


class TP_CONTROLLER_PG_direction(bpy.types.PropertyGroup):
    __annotations__ = {
        "kind": overridable(EnumProperty, name="Do", description="What to do", items=KINDS),
        "target": _pointer(Object, "Object", "The mark, curve or area, or what to look at"),
        "use_point": overridable(
            BoolProperty, name="Use a Point", description="Give coordinates in place of an object"
        ),
        "point": _point("Point", "A place in the world"),
        "gait": overridable(
            EnumProperty, name="Gait", description="How fast to go", items=GAIT_ITEMS
        ),
        "face": overridable(
            EnumProperty,
            name="Face",
            description="Which way to face at the end",
            items=[
                ("NONE", "As It Arrives", "Do not turn"),
                ("MARK", "As the Mark", "Face along the mark's -Y axis"),
                ("OBJECT", "An Object", "Turn to an object"),
                ("POINT", "A Point", "Turn to a place in the world"),
            ],
        ),
        "face_target": _pointer(Object, "Towards", "What to face at the end"),
        "face_point": _point("Towards", "The place to face at the end"),
        "use_stop": overridable(
            BoolProperty,
            name="Stop",
            description="Stop on the mark. Without this it passes it, if another mark follows",
            default=True,
        ),
        "use_arrive": overridable(
            BoolProperty, name="Arrive on a Frame", description="Time the way to end on a frame"
        ),
        "arrive": overridable(
            IntProperty,
            name="Frame",
            description="The frame on which it stands on the mark, facing as asked",
            default=100,
            min=-LAST_FRAME,
            max=LAST_FRAME,
        ),
        "seconds": overridable(
            FloatProperty,
            name="Time",
            description="How long it lasts. With 0, a clip plays once and wandering never ends",
            min=0.0,
            max=MAX_SECONDS,
            subtype="TIME_ABSOLUTE",
        ),
        "action": _pointer(Action, "Clip", "The action to play, or to repeat for a time"),
        "enter": _pointer(Action, "Enter", "An action to play before it, such as sitting down"),
        "exit": _pointer(Action, "Exit", "An action to play after it, such as standing up"),
    }


class TP_CONTROLLER_PG_directions(bpy.types.PropertyGroup):
    __annotations__ = {
        "format_version": overridable(IntProperty, options={"HIDDEN"}),
        "steps": overridable_list(TP_CONTROLLER_PG_direction, is_named=False),
        "active": overridable(IntProperty, name="Direction", min=0),
    }


register, unregister = registration_of(
    (TP_CONTROLLER_PG_direction, TP_CONTROLLER_PG_directions),
    {(Object, GROUP): overridable(PointerProperty, type=TP_CONTROLLER_PG_directions)},
)


def directions_on(rig: Object) -> StoredDirections:
    make_comparable(rig, GROUP)
    return getattr(rig, GROUP)


def why_unreadable(rig: Object) -> str | None:
    # Merely reading the group would add it to the object.
    if rig.is_property_set(GROUP) and directions_on(rig).format_version > FORMAT_VERSION:
        return WarningText(
            f'"{rig.name}" was directed in a newer version of this add-on. Update the add-on.',
            "From a newer version",
        )
    return None


def rows_of(rig: Object) -> list[DirectionRow]:
    """None of a newer version's."""
    is_readable = rig.is_property_set(GROUP) and not why_unreadable(rig)
    return list(directions_on(rig).steps) if is_readable else []


def editable_directions(rig: Object) -> StoredDirections:
    if reason := why_unreadable(rig):
        raise Error(reason)
    stored = directions_on(rig)
    stored.format_version = FORMAT_VERSION
    return stored


@contextmanager
def library_rows_refused() -> Iterator[None]:
    """Round a removal or a move, which Blender refuses for rows that an override inherits."""
    try:
        yield
    except TypeError:
        raise Error(
            "These directions come from a library, and an override can only add to them. "
            "Change them in the library, or make the character local."
        ) from None


def add_row(rig: Object, **values: object) -> DirectionRow:
    """At the end of the list, and selected."""
    stored = editable_directions(rig)
    row = stored.steps.add()
    for name, value in values.items():
        setattr(row, name, value)
    stored.active = len(stored.steps) - 1
    return row


def existing(target: Object | None) -> Object | None:
    """Delete only takes an object out of the scene while a direction refers to it."""
    return target if target is not None and target.users_collection else None


def must_stop(row: DirectionRow) -> bool:
    return row.face != "NONE" or row.use_arrive


def clips_in(row: DirectionRow) -> list[tuple[Action, float]]:
    """Each action that the row plays, with the seconds that it repeats for."""
    chain = [(row.enter, 0.0), (row.action, row.seconds), (row.exit, 0.0)]
    return [(action, seconds) for action, seconds in chain if action and row.kind == "PLAY"]


def clip_roles_of(rig: Object) -> dict[tuple[Action, bool], str]:
    """A role for each action that the directions play, and whether it repeats."""
    uses = ((action, seconds > 0.0) for row in rows_of(rig) for action, seconds in clips_in(row))
    return {use: f"directed_{number}" for number, use in enumerate(dict.fromkeys(uses), 1)}
