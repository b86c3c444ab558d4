"""What is being played and which character the sidebar is about."""

from typing import TYPE_CHECKING, Any

import bpy

from ..blender.properties import is_set_up, stored_on
from .untyped import current_context

if TYPE_CHECKING:
    from .live import LivePlay
    from .preview import ClipPreview

live: "LivePlay | None" = None
"""Kept here and not in the file, so that no reopened file believes it is still playing."""
preview: "ClipPreview | None" = None
last_take: Any = None
"""Of the latest play, for Keep Last Play."""
last_player: Any = None
"""A Handle. Editing a level selects its pieces, and the next play is still for the same figure."""
timers: dict[Any, Any] = {}
"""Of each play or preview. One outlasts its run by an event or two, until its operator finishes."""


def release(run: Any) -> None:
    """End a play or a preview, and take away what its operator needed in order to notice."""
    if timer := timers.pop(run, None):
        current_context().window_manager.event_timer_remove(timer)
    run.close()


def release_all() -> None:
    """For when the operators are about to be unregistered."""
    for run in list(timers):
        release(run)


def end_preview() -> None:
    if preview:
        preview.end()


def character(context: bpy.types.Context) -> bpy.types.Object | None:
    """The one that the active object is a part of. In play, the player or a chosen opponent."""
    from ..rig.identify import find_character

    active = find_character(context.active_object) if context.active_object else None
    is_opponent = active and is_set_up(active) and stored_on(active).opponent != "none"
    return live.rig.get() if live and not is_opponent else active


def last_player_in(context: Any) -> bpy.types.Object | None:
    rig: bpy.types.Object | None = last_player and last_player.get()
    return rig if rig and context.view_layer.objects.get(rig.name) == rig else None


def redraw_viewports() -> None:
    for window in current_context().window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
