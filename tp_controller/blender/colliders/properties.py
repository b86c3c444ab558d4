"""What objects, collections and scenes store about collision and starting."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty
from bpy.types import Collection, Object, Scene

from ..rna import overridable, registration_of, stored
from ..scene_cache import forget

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
    items = [("AUTO", "Automatic", automatic, 0), *_OVERRIDES]
    return overridable(
        EnumProperty, name="Collision", description=description, items=items, update=forget
    )


register, unregister = registration_of(
    (),
    {
        (Object, "tp_controller_collision"): _collision(
            "Whether this object, and what it instances, stops the character"
        ),
        (Collection, "tp_controller_collision"): _collision(
            "Whether the objects in this collection stop the character"
        ),
        (Object, "tp_controller_spawn"): overridable(
            BoolProperty,
            name="Spawn Point",
            description="The respawn key can put the character here, facing this object's -Y",
            update=forget,
        ),
        (Scene, "tp_controller_run_timeline"): stored(
            BoolProperty,
            name="Run Timeline",
            description="Play the scene's animation during play, so that platforms and doors move. "
            "The frame is put back afterwards",
            default=True,
            update=forget,
        ),
        (Scene, "tp_controller_start"): stored(
            EnumProperty,
            name="Start At",
            description="Where play begins",
            items=_STARTS,
            update=forget,
        ),
    },
)


def collision_of(owner: Any) -> str:
    """The override of an object or a collection."""
    return owner.tp_controller_collision or "AUTO"  # It is empty for a later version's number.


def is_spawn(obj: Any) -> bool:
    return obj.tp_controller_spawn


def runs_timeline(scene: Any) -> bool:
    return scene.tp_controller_run_timeline


def start_of(scene: Any) -> str:
    return scene.tp_controller_start or "CHARACTER"
