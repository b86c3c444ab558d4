"""What the sidebar's panels share."""

from typing import Any

import bpy

from ...blender.properties import is_from_newer, is_set_up
from .. import wording
from ..state import active_character
from ..untyped import blf

CATEGORY = "Controller"


class SidebarPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = CATEGORY
    layout: Any


class SubPanel(SidebarPanel):
    bl_parent_id = "TP_CONTROLLER_PT_main"
    bl_options: Any = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def form(self) -> Any:
        """The layout, with labels to the left of their fields."""
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        return self.layout


class CharacterPanel(SubPanel):
    """Shows once the character has been set up."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        rig = active_character(context)
        return rig is not None and is_set_up(rig) and not is_from_newer(rig)


def region_width(context: Any) -> float:
    """In pixels at a resolution scale of 1, as `text_width` is."""
    return float(context.region.width / (context.preferences.system.ui_scale or 1.0))


def text_width(context: Any, text: str) -> float:
    scale = context.preferences.system.ui_scale or 1.0
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    return float(blf.dimensions(0, text)[0] / scale)


def paragraph(
    layout: Any, context: Any, words: str, icon: str = "NONE", in_box: bool = False
) -> None:
    """Blender cuts long labels short, so this breaks the text to fit the region."""
    room = region_width(context) - (70 if icon == "NONE" else 92) - 10 * in_box
    column = layout.column(align=True)
    column.scale_y = 0.8
    for row in wording.wrapped(words, room, lambda text: text_width(context, text)):
        column.label(text=row, icon=icon, translate=False)
        icon = "NONE" if icon == "NONE" else "BLANK1"
