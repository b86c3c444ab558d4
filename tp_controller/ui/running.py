"""What is being played and which character the sidebar is about."""

from typing import TYPE_CHECKING

import bpy

from .untyped import current_context

if TYPE_CHECKING:
    from .live import LivePlay

live: "LivePlay | None" = None
"""Kept here and not in the file, so that no reopened file believes it is still playing."""


def character(context: bpy.types.Context) -> bpy.types.Object | None:
    """The character in play, or else the one that the active object is a part of."""
    from ..scene.character import find_character

    if live:
        return live.rig.get()
    return find_character(context.active_object) if context.active_object else None


def redraw_viewports() -> None:
    for window in current_context().window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
