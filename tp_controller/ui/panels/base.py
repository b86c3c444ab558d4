"""What the sidebar's panels share."""

from typing import Any

import bpy

from .. import wording
from ..characters import active_character
from ..untyped import blf

CATEGORY = "Controller"


class SidebarPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = CATEGORY
    layout: Any


class FoldedPanel(SidebarPanel):
    bl_options: Any = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def form(self) -> Any:
        """The layout, with labels to the left of their fields."""
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        return self.layout


class TunePanel(FoldedPanel):
    bl_parent_id = "TP_CONTROLLER_PT_tune"


class CharacterPanel(TunePanel):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return tuned_character(context) is not None


def tuned_character(context: Any) -> bpy.types.Object | None:
    """Drawing a setting adds our group to its object, so a level's pieces show none."""
    from ...rig.identify import is_character, why_not_playable

    rig = active_character(context)
    return rig if rig and is_character(rig) and not why_not_playable(rig) else None


def big_row(layout: Any) -> Any:
    row = layout.row()
    row.scale_y = 1.6
    return row


def region_width(context: Any) -> float:
    """In pixels at a resolution scale of 1, as `text_width` is."""
    return float(context.region.width / (context.preferences.system.ui_scale or 1.0))


def text_width(context: Any, text: str) -> float:
    scale = context.preferences.system.ui_scale or 1.0
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    return float(blf.dimensions(0, text)[0] / scale)


def paragraph(
    layout: Any,
    context: Any,
    words: str,
    icon: str = "NONE",
    in_box: bool = False,
    width: float = 0.0,
) -> None:
    """Blender cuts long labels short, so this breaks the text to fit `width` or the region."""
    room = (width or region_width(context)) - (70 if icon == "NONE" else 92) - 10 * in_box
    column = layout.column(align=True)
    column.scale_y = 0.8
    for row in wording.wrapped(words, room, lambda text: text_width(context, text)):
        column.label(text=row, icon=icon, translate=False)
        icon = "NONE" if icon == "NONE" else "BLANK1"
