"""The Clips panel: which action plays in which role, and how."""

import os
from typing import Any

import bpy

from ...anim.roles import EXTRAS, is_attack
from ...blender.properties import plays_found_range, stored_on
from ...blender.protocols import ClipRow
from ...rig.set_up_warnings import dismissed_warnings
from ...settings.declaration import as_label
from .. import display, preferences, wording
from ..bindings_table import draw_slot
from ..characters import active_character
from ..sound import audio_module
from ..state import ui_state
from .base import CharacterPanel, paragraph, region_width, text_width

_ALWAYS_LISTED = ("idle", "walk", "run", "sprint", "jump", "fall", "land", *EXTRAS)
_STRIKE = (
    ("hit_start", "hit_end"),
    ("combo_start", "chain_at", "cancel_start"),
    ("reach", "damage"),
)


class TP_CONTROLLER_UL_clips(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, clip: ClipRow, icon: Any, active: Any, name: Any
    ) -> None:
        row = layout.split(factor=0.42)
        row.label(text=as_label(clip.name))
        if clip.action:
            icon = "PINNED" if clip.is_manual else "ACTION"
            text = wording.without_rig(clip.action.name, data.id_data.name)
            if frames := _played_frames(clip):
                # Where both do not fit, the fields under the list have the name.
                both, room = f"{text}  {frames}", 0.58 * region_width(context) - 85
                text = both if text_width(context, both) <= room else frames
            row.label(text=text, icon=icon, translate=False)
        else:
            missing = row.row()
            missing.active = False
            missing.label(text="Missing", icon="X")

    def filter_items(self: Any, context: Any, data: Any, name: Any) -> Any:
        wanted, shows_all = self.filter_name.lower(), display.options().all_clips
        flags = []
        for index, clip in enumerate(data.clips):
            is_used = clip.action or clip.name in _ALWAYS_LISTED or index == data.active_clip
            words = f"{as_label(clip.name)} {clip.action.name if clip.action else ''}"
            is_listed = wanted in words.lower() if wanted else shows_all or is_used
            flags.append(self.bitflag_filter_item if is_listed else 0)
        return flags, []


class TP_CONTROLLER_PT_clips(CharacterPanel):
    bl_label = "Clips"

    def draw(self, context: Any) -> None:
        rig: Any = active_character(context)
        stored = stored_on(rig)
        row = self.layout.row(align=True)
        if rig.type == "ARMATURE":
            row.operator("tp_controller.import_clips", text="Import")
            row.operator("tp_controller.borrow_clips", text="Borrow")
        row.operator("tp_controller.check_clips", text="Check")
        if count := len(dismissed_warnings(stored)) + len(ui_state().dismissed):
            text = f"Restore Warnings ({count})"
            self.layout.operator("tp_controller.restore_warnings", text=text, icon="LOOP_BACK")
        if not stored.clips:
            return paragraph(self.layout, context, "Set Up or Play fills the list of clips.")
        self.layout.template_list(
            "TP_CONTROLLER_UL_clips", "", stored, "clips", stored, "active_clip", rows=5
        )
        row = self.layout.row()
        row.prop(display.options(), "all_clips", text="All Roles")
        row.operator("tp_controller.add_extra", text="Extra", icon="ADD")
        if stored.active_clip < len(stored.clips):
            clip = stored.clips[stored.active_clip]
            row = self.layout.split(factor=0.4, align=True)
            row.enabled = bool(clip.action or ui_state().preview)
            row.operator("tp_controller.preview_clip", depress=ui_state().preview is not None)
            row.operator("tp_controller.mark_footsteps")
            draw_clip(self.form(), clip)


class TP_CONTROLLER_PT_footsteps(CharacterPanel):
    bl_label = "Footsteps"
    bl_parent_id = "TP_CONTROLLER_PT_clips"

    def draw(self, context: Any) -> None:
        rig: Any = active_character(context)
        layout, stored = self.layout, stored_on(rig)
        layout.prop(stored, "footstep_volume", text="Volume")
        if audio_module() is None:
            paragraph(layout, context, "This Blender was built without sound.", "INFO")
        elif not stored.footstep_sounds:
            paragraph(layout, context, "With none added, built-in sounds play.", "INFO")
        for index, sound in enumerate(stored.footstep_sounds):
            row = layout.row(align=True)
            row.alert = bool(sound.path) and not os.path.isfile(bpy.path.abspath(sound.path))
            row.prop(sound, "path", text="")
            row.operator("tp_controller.remove_sound", text="", icon="X").index = index
        layout.operator("tp_controller.add_sound", icon="ADD")


def _played_frames(clip: ClipRow) -> str:
    """Empty if the whole action plays."""
    if clip.use_range:
        return wording.frames(clip.frame_start, clip.frame_end)
    return wording.frames(clip.found_start, clip.found_end) if plays_found_range(clip) else ""


def draw_clip(layout: Any, clip: ClipRow) -> None:
    layout.prop(clip, "action")
    if clip.name in EXTRAS:
        _draw_extra(layout, clip)
    else:
        layout.prop(clip, "is_manual")
    for names in _STRIKE if is_attack(clip.name) else ():
        column = layout.column(align=True)
        for name in names:
            column.prop(clip, name)
    options = layout.column()
    options.active = clip.action is not None
    if len(getattr(clip.action, "slots", ())) > 1:
        options.prop(clip, "slot")
    timing = options.column(align=True)
    timing.prop(clip, "rate")
    timing.prop(clip, "fade")
    if clip.name not in EXTRAS:
        options.prop(clip, "loop")
    options.prop(clip, "root_motion")
    options.prop(clip, "use_range")
    if clip.use_range:
        frames = options.column(align=True)
        frames.prop(clip, "frame_start")
        frames.prop(clip, "frame_end")
    elif clip.action and plays_found_range(clip):
        note = options.row()
        note.alignment = "RIGHT"
        note.label(text=f"Found frames {_played_frames(clip)}")


def _draw_extra(layout: Any, clip: ClipRow) -> None:
    row = layout.split(factor=0.4)
    label = row.row()
    label.alignment = "RIGHT"
    label.label(text="Key")
    row = row.row(align=True)
    draw_slot(row, preferences.bindings(), clip.name, "key")
    row.operator("tp_controller.remove_extra", text="", icon="TRASH")
    layout.prop(clip, "trigger")
    layout.prop(clip, "upper_body")
