"""The choices of what is drawn over the viewport, and other options that no file keeps."""

from typing import Any

import bpy

from ..blender.directions import rows_of
from .state import ui_state
from .untyped import current_context, props
from .viewport import redraw_viewports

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
    "matching": ("Matched Path", "While playing, show the wanted path and the motion library's"),
    "directions": ("Directions", "Show the selected characters' directions, and marks in play"),
}
CHECK_COLUMNS = {
    "ROLE": ("Role", "What the action is used for"),
    "DURATION": ("Duration", "How long it lasts"),
    "SPEED": ("Speed", "How fast it goes over the ground"),
    "SLIDE": ("Foot Slide", "How fast its planted feet move over the ground"),
    "SEAM": ("Loop Seam", "The largest jump of a joint from the last pose to the first"),
    "FLOOR": ("Floor Contact", "The lowest that the soles get. Negative is under the floor"),
}
_OUTSIDE_PLAY = ("capsule", "rings", "arc")


def _switch(name: str) -> Any:
    def set_switch(_self: object, is_on: bool) -> None:
        switches = ui_state().switches
        (switches.add if is_on else switches.discard)(name)
        update_draw_handlers()
        redraw_viewports()

    label, tooltip = SWITCHES[name]
    return props.BoolProperty(
        name=label, description=tooltip, get=lambda _: name in ui_state().switches, set=set_switch
    )


def _draw_directions(is_text: bool) -> None:
    """It is on from the start, so it imports what draws only when there is something to draw."""
    context = current_context()
    if ui_state().live or not context.space_data.overlay.show_overlays:
        return
    chosen = {*context.selected_objects, *(each.parent for each in context.selected_objects)}
    rigs = [each for each in chosen if each is not None and rows_of(each)]
    if context.active_object and not rigs:  # Moving a mark shows whose it is.
        mark, objects = context.active_object, context.visible_objects
        is_referred_to = mark.users > len(mark.users_collection)
        rigs = [e for e in objects if is_referred_to and any(r.target == mark for r in rows_of(e))]
    if not rigs and (handle := ui_state().last_selected) and (last := handle.get()):
        rigs = [last] if rows_of(last) and last in context.visible_objects else []
    if rigs:
        from .overlays import directions

        (directions.label_idle if is_text else directions.draw_idle)(rigs)


def update_draw_handlers() -> None:
    state, add = ui_state(), bpy.types.SpaceView3D.draw_handler_add
    state.remove_draw_handlers()
    if "directions" in state.switches and not bpy.app.background:
        state.draw_handlers.append(add(_draw_directions, (False,), "WINDOW", "POST_VIEW"))
        state.draw_handlers.append(add(_draw_directions, (True,), "WINDOW", "POST_PIXEL"))
    if not state.switches.isdisjoint(_OUTSIDE_PLAY):
        from .overlays import scene

        state.draw_handlers.append(add(scene.draw_idle, (), "WINDOW", "POST_VIEW"))
        state.draw_handlers.append(add(scene.label_idle, (), "WINDOW", "POST_PIXEL"))


class TP_CONTROLLER_PG_check(bpy.types.PropertyGroup):
    """Stands for a row of `ClipChecks`."""


class TP_CONTROLLER_PG_display(bpy.types.PropertyGroup):
    __annotations__ = {
        **{f"show_{name}": _switch(name) for name in SWITCHES},
        "all_clips": props.BoolProperty(
            name="Show All Roles", description="Also list the optional roles that have no clip"
        ),
        "checks": props.CollectionProperty(type=TP_CONTROLLER_PG_check),
        "active_check": props.IntProperty(name="Action", min=0),
        "check_column": props.EnumProperty(
            name="Column",
            description="What the list shows beside each action. A wide sidebar shows it all",
            items=[(key, *texts) for key, texts in CHECK_COLUMNS.items()],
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
