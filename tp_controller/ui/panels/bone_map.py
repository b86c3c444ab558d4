"""The Bone Map panel: which bone is which part of the body."""

from typing import Any

import bpy

from ...rig.body_parts import ESSENTIAL
from ...rig.bone_map import bone_map_of
from ...settings.declaration import as_label
from ..characters import active_character
from .base import CharacterPanel, paragraph, tuned_character


class TP_CONTROLLER_UL_body_parts(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, part: Any, icon: Any, active: Any, name: Any
    ) -> None:
        row = layout.split(factor=0.36)
        row.alert = part.name in ESSENTIAL and not part.bone
        side, _, rest = part.name.partition("_")
        row.label(text=f"{as_label(rest)} {side[0].upper()}" if rest else side.title())
        icon = "BONE_DATA" if part.bone == part.found else "PINNED"
        # A prefix such as "mixamorig:" would leave no room for the name.
        row.label(text=part.bone.rpartition(":")[2], icon=icon, translate=False)


class TP_CONTROLLER_PT_bone_map(CharacterPanel):
    bl_label = "Bone Map"

    @classmethod
    def poll(cls, context: Any) -> bool:
        rig = tuned_character(context)
        return rig is not None and rig.type == "ARMATURE"

    def draw(self, context: Any) -> None:
        rig: Any = active_character(context)
        if not draw_bone_map(self.layout, rig):
            paragraph(self.layout, context, "Says which bone is which, for play and borrowing.")


def draw_bone_map(layout: Any, rig: bpy.types.Object) -> bool:
    """False if no bones have been looked for yet."""
    stored, row = bone_map_of(rig), layout.row(align=True)
    row.operator("tp_controller.find_bones")
    if stored is None or not stored.parts:
        return False
    row.operator("tp_controller.find_bones", text="", icon="LOOP_BACK").afresh = True
    layout.template_list(
        "TP_CONTROLLER_UL_body_parts", "", stored, "parts", stored, "active_part", rows=6
    )
    if stored.active_part < len(stored.parts):
        layout.prop_search(stored.parts[stored.active_part], "bone", rig.data, "bones", text="")
    return True
