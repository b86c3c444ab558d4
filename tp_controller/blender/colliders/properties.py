"""What objects, collections and scenes store about collision and starting."""

from typing import Any

import bpy

_props: Any = bpy.props  # the stubs say that its functions return nothing

# Files store the numbers, so these are the format: add to them, and never reuse one.
_OVERRIDES = [
    ("SOLID", "Solid", "Collide even when hidden or drawn as wire, as an invisible wall does", 1),
    ("IGNORE", "Ignore", "The character and the camera pass through, as with grass or water", 2),
    ("NO_CAMERA", "Camera Passes", "Stop the character but not the camera, as with a railing", 3),
    (
        "NO_INSTANCES",
        "Ignore Instances",
        "Collide, but not with what is scattered or instanced, as with grass on its ground",
        4,
    ),
]
_STARTS = [
    ("CHARACTER", "Character", "Start where the character stands", 0),
    ("CURSOR", "3D Cursor", "Start at the 3D cursor", 1),
    (
        "SPAWN",
        "Spawn Point",
        "Start at the object marked as a spawn point that is first by name",
        2,
    ),
]


def _collision(description: str) -> Any:
    automatic = "Do as the enclosing collection says; otherwise collide if visible and not wire"
    return _props.EnumProperty(
        name="Collision",
        description=description,
        items=[("AUTO", "Automatic", automatic, 0), *_OVERRIDES],
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )


def _definitions() -> list[tuple[type, str, Any]]:
    spawn = _props.BoolProperty(
        name="Spawn Point",
        description="The respawn key can put the character here, facing this object's -Y",
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )
    run_timeline = _props.BoolProperty(
        name="Run Timeline",
        description="Play the scene's animation during play, so that platforms and doors move. "
        "The frame is put back afterwards",
        default=True,
        options=set(),
    )
    start = _props.EnumProperty(
        name="Start At", description="Where play begins", items=_STARTS, options=set()
    )
    of_object = _collision("Whether this object, and what it instances, stops the character")
    of_collection = _collision("Whether the objects in this collection stop the character")
    return [
        (bpy.types.Object, "tp_controller_collision", of_object),
        (bpy.types.Collection, "tp_controller_collision", of_collection),
        (bpy.types.Object, "tp_controller_spawn", spawn),
        (bpy.types.Scene, "tp_controller_run_timeline", run_timeline),
        (bpy.types.Scene, "tp_controller_start", start),
    ]


def collision_of(owner: Any) -> str:
    """The override of an object or a collection."""
    return owner.tp_controller_collision or "AUTO"  # empty for a number from a later version


def is_spawn(obj: Any) -> bool:
    return obj.tp_controller_spawn


def runs_timeline(scene: Any) -> bool:
    return scene.tp_controller_run_timeline


def start_of(scene: Any) -> str:
    return scene.tp_controller_start or "CHARACTER"


def register() -> None:
    for owner, name, definition in _definitions():
        setattr(owner, name, definition)


def unregister() -> None:
    for owner, name, _ in _definitions():
        delattr(owner, name)
