"""The Clips panel: which action plays in which role, and how."""

from typing import Any

import bpy

from ..scene.properties import stored_on
from . import running, wording
from .panels import CharacterPanel


class TP_CONTROLLER_UL_clips(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, clip: Any, icon: Any, active: Any, name: Any
    ) -> None:
        row = layout.split(factor=0.42)
        row.label(text=wording.title(clip.name))
        if clip.action:
            icon = "PINNED" if clip.is_manual else "ACTION"
            row.label(text=clip.action.name, icon=icon, translate=False)
        else:
            missing = row.row()
            missing.active = False
            missing.label(text="Missing", icon="X")


class TP_CONTROLLER_PT_clips(CharacterPanel, bpy.types.Panel):
    bl_label = "Clips"

    def draw(self, context: Any) -> None:
        rig: Any = running.character(context)
        stored = stored_on(rig)
        self.layout.template_list(
            "TP_CONTROLLER_UL_clips", "", stored, "clips", stored, "active_clip", rows=7
        )
        if stored.active_clip < len(stored.clips):
            _draw_clip(self.form(), stored.clips[stored.active_clip])


def _draw_clip(layout: Any, clip: Any) -> None:
    layout.prop(clip, "action")
    layout.prop(clip, "is_manual")
    options = layout.column()
    options.active = clip.action is not None
    if len(getattr(clip.action, "slots", ())) > 1:
        options.prop(clip, "slot")
    timing = options.column(align=True)
    timing.prop(clip, "rate")
    timing.prop(clip, "fade")
    options.prop(clip, "loop")
    options.prop(clip, "root_motion")
    options.prop(clip, "use_range")
    if clip.use_range:
        frames = options.column(align=True)
        frames.prop(clip, "frame_start")
        frames.prop(clip, "frame_end")


CLASSES = (TP_CONTROLLER_UL_clips, TP_CONTROLLER_PT_clips)
