"""The sidebar tab's main panel, and what its sub-panels share."""

from typing import Any

import bpy

from ..blender.properties import is_from_newer, is_set_up, stored_on
from . import running, wording
from .untyped import blf


class InSidebar:
    bl_space_type: Any = "VIEW_3D"
    bl_region_type: Any = "UI"
    bl_category = "Controller"


class SubPanel(InSidebar):
    bl_parent_id = "TP_CONTROLLER_PT_main"
    bl_options: Any = {"DEFAULT_CLOSED"}  # noqa: RUF012
    layout: Any

    def form(self) -> Any:
        """The layout, with labels to the left of their fields."""
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        return self.layout


class CharacterPanel(SubPanel):
    """Shows once the character has been set up."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        rig = running.character(context)
        return rig is not None and is_set_up(rig) and not is_from_newer(rig)


def paragraph(layout: Any, context: Any, words: str, icon: str = "NONE") -> None:
    """Blender cuts long labels short, so this breaks the text to fit the region."""
    preferences, region = context.preferences, context.region
    scale = preferences.system.ui_scale or 1.0
    blf.size(0, preferences.ui_styles[0].widget.points * scale)
    room = region.width - (70 if icon == "NONE" else 92) * scale
    column = layout.column(align=True)
    column.scale_y = 0.8
    for row in wording.wrapped(words, room, lambda text: blf.dimensions(0, text)[0]):
        column.label(text=row, icon=icon, translate=False)
        icon = "NONE" if icon == "NONE" else "BLANK1"


class TP_CONTROLLER_PT_main(InSidebar, bpy.types.Panel):
    bl_label = "Third Person Controller"

    def draw(self, context: Any) -> None:
        from ..rig.identify import why_not_playable
        from . import borrow_operator  # It builds on this module.

        layout: Any = self.layout
        big = layout.row()
        big.scale_y = 2.2
        if live := running.live:
            big.operator("tp_controller.steer", text="Stop", icon="SNAP_FACE").request = "stop"
            row = layout.row(align=True)
            for request, text, is_on in (
                ("pause", "Pause", live.is_paused),
                ("step", "Step", False),
                ("slow_motion", "Slow", live.is_slow),
            ):
                row.operator("tp_controller.steer", text=text, depress=is_on).request = request
            for warning in live.warnings:
                paragraph(layout, context, warning, "INFO")
            return
        big.operator("tp_controller.play", icon="PLAY")
        big.operator("tp_controller.record", icon="REC")
        rig = running.character(context)
        if (last := running.last_player_in(context)) and last != rig:
            text = f"Play {last.name}"
            layout.operator("tp_controller.play_again", text=text, icon="PLAY", translate=False)
        if reason := why_not_playable(context.active_object):
            paragraph(layout, context, reason, "INFO")
        elif rig:
            row = layout.row()
            row.label(text=rig.name, icon_value=layout.icon(rig), translate=False)
            row.operator("tp_controller.set_up")
            for warning in stored_on(rig).warnings.splitlines() if is_set_up(rig) else ():
                paragraph(layout, context, warning, "ERROR")
            if _looks_like_scenery(rig) and not last:
                hint = "This has no rig, and would slide about. To walk a level, add a mannequin."
                paragraph(layout, context, hint, "INFO")
            borrow_operator.draw_offer(layout, rig)
        column = layout.column(align=True)
        column.operator("tp_controller.add_mannequin", icon="OUTLINER_OB_ARMATURE")
        column.operator("tp_controller.add_playground", icon="SCENE_DATA")


def _looks_like_scenery(rig: Any) -> bool:
    return rig.type not in ("ARMATURE", "EMPTY") and not rig.animation_data and not is_set_up(rig)


CLASSES = (TP_CONTROLLER_PT_main,)
