"""What is drawn over the viewport. These choices last until Blender is closed."""

from typing import Any

import bpy

from . import running
from .untyped import current_context, props

SWITCHES = {
    "help": ("Controls", "Show the controls of the device in hand while playing"),
    "status": ("Status", "Show state, speed, clip weights, health, frame time and attack timing"),
    "capsule": ("Capsule", "Show the shape that collides, and the step height on it"),
    "contacts": (
        "Contacts",
        "While playing, show what the capsule touches and the ground's normal",
    ),
    "trail": ("Trail and Footprints", "While playing, show where the character has been"),
    "rings": ("Camera Rings", "Show the rings that the camera rides, and its arm"),
    "arc": ("Jump Arc", "Show how high and how far a jump goes, running and sprinting"),
}
_OUTSIDE_PLAY = {"capsule", "rings", "arc"}

# Not stored in Blender's data, so that a switch is no edit to the file and survives loading one.
switched_on = {"help", "status"}
_handles: list[Any] = []


def _switch(name: str) -> Any:
    def turn(_self: Any, is_on: bool) -> None:
        (switched_on.add if is_on else switched_on.discard)(name)
        _draw_outside_play(not switched_on.isdisjoint(_OUTSIDE_PLAY))
        running.redraw_viewports()

    label, tooltip = SWITCHES[name]
    return props.BoolProperty(
        name=label, description=tooltip, get=lambda _: name in switched_on, set=turn
    )


def _draw_outside_play(is_wanted: bool) -> None:
    space = bpy.types.SpaceView3D
    if is_wanted and not _handles:
        from . import overlays

        _handles.append(space.draw_handler_add(overlays.draw_idle, (), "WINDOW", "POST_VIEW"))
        _handles.append(space.draw_handler_add(overlays.label_idle, (), "WINDOW", "POST_PIXEL"))
    while _handles and not is_wanted:
        space.draw_handler_remove(_handles.pop(), "WINDOW")


class TP_CONTROLLER_PG_display(bpy.types.PropertyGroup):
    __annotations__ = {
        **{f"show_{name}": _switch(name) for name in SWITCHES},
        "all_clips": props.BoolProperty(
            name="Show All Roles", description="Also list the optional roles that have no clip"
        ),
        "preset_name": props.StringProperty(
            name="Name", description="What to call the new preset", default="New Preset"
        ),
        "slow_rate": props.FloatProperty(
            name="Slow Motion",
            description="How fast the game runs in slow motion",
            default=0.25,
            min=0.02,
            max=1.0,
            subtype="FACTOR",
        ),
    }


def options() -> Any:
    return current_context().window_manager.tp_controller


def register() -> None:
    bpy.utils.register_class(TP_CONTROLLER_PG_display)
    manager: Any = bpy.types.WindowManager
    manager.tp_controller = props.PointerProperty(type=TP_CONTROLLER_PG_display)


def unregister() -> None:
    switched_on.difference_update(_OUTSIDE_PLAY)
    _draw_outside_play(False)
    del bpy.types.WindowManager.tp_controller  # type: ignore[attr-defined]
    bpy.utils.unregister_class(TP_CONTROLLER_PG_display)
