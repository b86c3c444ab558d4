"""Which character the sidebar and the operators are about."""

import inspect
from typing import Any

import bpy
from bpy.types import Object

from ..blender.handles import Handle
from ..blender.properties import is_set_up, stored_on
from .state import ui_state


def selected_character(context: Any) -> Object | None:
    """What the active object is a part of, which may be only a piece of the level."""
    from ..rig.identify import find_character

    return find_character(context.active_object) if context.active_object else None


def active_character(context: Any) -> Object | None:
    """In play, the player or a chosen opponent. A script means whatever it has made active.

    Editing a level, a mark or a curve selects it, but that must not make a character of it.
    """
    from ..rig.identify import is_character, why_not_playable

    state, selected = ui_state(), selected_character(context)
    if state.live and state.player:
        is_opponent = selected and is_set_up(selected) and stored_on(selected).opponent != "none"
        return selected if is_opponent else state.player.get()
    if selected and is_character(selected):
        state.last_selected = Handle(selected)
        return selected
    if is_called_by_script() or (selected and why_not_playable(selected)):
        return selected
    is_capsule = selected is not None and selected.type == "EMPTY"
    return _last_character(context) or (selected if is_capsule else None)


def _last_character(context: Any) -> Object | None:
    """Until one has been selected, a rig of the scene's, and preferably one that is set up."""
    from ..rig.identify import find_character, is_character

    state, objects = ui_state(), context.view_layer.objects
    last = state.last_selected.get() if state.last_selected else None
    if last and objects.get(last.name) == last and is_character(last):
        return last
    # A level may have too many objects to look through at every redraw.
    if not any(each.users for each in bpy.data.armatures):
        return None
    rigs = [find_character(each) for each in objects if each.type == "ARMATURE"]
    if found := max(rigs, key=is_set_up, default=None):
        state.last_selected = Handle(found)
    return found


def is_called_by_script() -> bool:
    """When Blender draws a panel or a person presses a button, only our own Python is running."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_back is not None:
        frame = frame.f_back
    package = (frame and frame.f_globals.get("__package__")) or ""
    return not f"{package}.".startswith(f"{__package__}.")
