"""The Play panel: who plays, with what feel, and what is in the way."""

from typing import Any

import bpy

from ...blender import feels
from ...blender.properties import is_set_up, stored_on
from ...errors import WarningText, summary_of
from ..characters import active_character, selected_character
from ..state import ui_state
from .base import SidebarPanel, big_row
from .warnings import Mend, draw_warnings, set_up_mends

_BASIC_ROLES = ("idle", "walk", "run", "jump")
_MIN_STASHED_CLIPS = 10
"""Before Set Up, a rig with fewer clips than this is taken to want more."""
_NO_RIG = WarningText(
    "It plays as a character, and slides about. If it is a piece of your level, press Forget.",
    "It has no rig",
)


class TP_CONTROLLER_MT_feel(bpy.types.Menu):
    """How the character moves and how the camera follows it. The Tune panel has each setting"""

    bl_label = "Feel"
    layout: Any

    def draw(self, context: Any) -> None:
        for name in feels.feels():
            self.layout.operator("tp_controller.set_feel", text=name, translate=False).name = name


class TP_CONTROLLER_PT_main(SidebarPanel):
    bl_label = "Play"

    def draw(self, context: Any) -> None:
        (_draw_playing if ui_state().view else _draw_stopped)(self.layout, context)


def _draw_playing(layout: Any, context: Any) -> None:
    view: Any = ui_state().view
    big_row(layout).operator("tp_controller.steer", text="Stop", icon="SNAP_FACE").request = "stop"
    row = layout.row(align=True)
    for request, text, is_on in (
        ("pause", "Pause", view.is_paused),
        ("step", "Step", False),
        ("slow_motion", "Slow", view.slow_rate is not None),
    ):
        row.operator("tp_controller.steer", text=text, depress=is_on).request = request
    if (rig := active_character(context)) and is_set_up(rig):
        _draw_feel(layout, rig)
    draw_warnings(layout, context, ui_state().play_warnings)


def _draw_stopped(layout: Any, context: Any) -> None:
    from ...rig.identify import why_not_playable

    rig, selected = active_character(context), selected_character(context)
    if rig is None:
        _draw_additions(layout)
        if selected:
            text = f"Play {selected.name} (No Rig)"
            layout.operator("tp_controller.play", text=text, translate=False)
        return
    text = "Play" if rig == selected else f"Play {rig.name}"
    big_row(layout).operator("tp_controller.play", text=text, icon="PLAY", translate=False)
    if reason := why_not_playable(rig):
        _draw_refusal(layout, context, reason)
    else:
        _draw_character(layout, context, rig)


def _draw_additions(layout: Any) -> None:
    big_row(layout).operator("tp_controller.add_mannequin", icon="OUTLINER_OB_ARMATURE")
    layout.operator("tp_controller.add_playground", icon="SCENE_DATA")


def _draw_refusal(layout: Any, context: Any, reason: str) -> None:
    from ...rig.identify import INSTANCED, LINKED

    mend = {
        LINKED: Mend("object.make_override_library", "Override", "LIBRARY_DATA_OVERRIDE"),
        INSTANCED: Mend("object.duplicates_make_real", "Make Real", "OUTLINER_OB_ARMATURE"),
    }.get(summary_of(reason))
    draw_warnings(layout, context, [reason], {reason: mend}, can_dismiss=False)


def _draw_character(layout: Any, context: Any, rig: bpy.types.Object) -> None:
    from ...rig.identify import is_character

    row = layout.split(factor=0.66)
    row.label(text=rig.name, icon_value=layout.icon(rig), translate=False)
    row.operator("tp_controller.set_up")
    _draw_feel(layout, rig)
    mends = set_up_mends(rig) if is_set_up(rig) else {}
    if rig.type not in ("ARMATURE", "EMPTY") and not rig.animation_data:
        mends[_NO_RIG] = Mend("tp_controller.forget_character", "Forget", "TRASH")
    player = ui_state().player
    of_play = ui_state().play_warnings if player and player.get() == rig else []
    draw_warnings(layout, context, [*mends, *of_play], mends)
    if _lacks_clips(rig):
        row = layout.row(align=True)
        row.operator("tp_controller.import_clips")
        row.operator("tp_controller.borrow_clips")
    elif rig.type == "EMPTY" and not is_character(rig):
        _draw_additions(layout)


def _draw_feel(layout: Any, rig: bpy.types.Object) -> None:
    row = layout.split(factor=0.3)
    row.label(text="Feel")
    row.menu("TP_CONTROLLER_MT_feel", text=feels.feel_of(rig) or "Custom", translate=False)


def _lacks_clips(rig: bpy.types.Object) -> bool:
    if rig.type != "ARMATURE":
        return False
    if is_set_up(rig):
        filled = {row.name for row in stored_on(rig).clips if row.action is not None}
        return not filled.issuperset(_BASIC_ROLES)
    return len(rig.animation_data.nla_tracks if rig.animation_data else ()) < _MIN_STASHED_CLIPS
