"""Borrow Clips, and the bone map that guides it."""

from typing import Any

import bpy

from ..blender.properties import is_set_up, stored_on
from ..errors import Error
from ..rig.retarget.parts import ESSENTIAL
from ..rig.retarget.properties import bone_map_of
from . import running, wording
from .operators import OnCharacter
from .panels import CharacterPanel, paragraph
from .untyped import props

_BASIC_ROLES = ("idle", "walk", "run", "jump")
_A_MOVE_SET = 10
"""Before Set Up, a rig with fewer clips than this is taken to want more."""


def _lenders(_self: Any, context: Any, _text: str) -> list[str]:
    own = running.character(context)
    return [e.name for e in context.view_layer.objects if e.type == "ARMATURE" and e != own]


class TP_CONTROLLER_OT_borrow_clips(OnCharacter, bpy.types.Operator):
    """Give this humanoid the clips that it lacks, from the mannequin or from another rig"""

    bl_idname = "tp_controller.borrow_clips"
    bl_label = "Borrow Clips"
    works_in_play = False

    __annotations__ = {
        "source": props.StringProperty(
            name="From",
            description="The rig whose clips to borrow. Leave empty for the built-in mannequin",
            search=_lenders,
            options={"SKIP_SAVE"},
        ),
        "everything": props.BoolProperty(
            name="Replace Existing",
            description="Also fill the roles that already have a clip. No action is deleted",
            options={"SKIP_SAVE"},
        ),
    }

    def invoke(self: Any, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Borrow")

    def draw(self: Any, context: Any) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(self, "source", icon="ARMATURE_DATA", placeholder="Mannequin")
        self.layout.prop(self, "everything")

    def run(self: Any, context: Any) -> None:
        from .. import api

        source = context.view_layer.objects.get(self.source) if self.source else None
        if self.source and source is None:
            raise Error(f'There is no rig "{self.source}" in this view layer. Choose another.')
        rig, before = self.rig(context), len(bpy.data.actions)
        report = api.borrow_clips(rig, source, everything=self.everything)
        self.report({"INFO"}, f"Borrowed {len(bpy.data.actions) - before} clips")
        # Set Up's own doubts are in the panel.
        for warning in report.warnings:
            if warning not in stored_on(rig).warnings:
                self.report({"WARNING"}, warning)
        running.redraw_viewports()


class TP_CONTROLLER_OT_find_bones(OnCharacter, bpy.types.Operator):
    """Work out which bone is which part of the body. Bones that you chose are kept"""

    bl_idname = "tp_controller.find_bones"
    bl_label = "Find Bones"
    bl_options: Any = {"UNDO", "INTERNAL"}  # noqa: RUF012
    works_in_play = False

    __annotations__ = {"afresh": props.BoolProperty(options={"HIDDEN", "SKIP_SAVE"})}

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "Forget the bones that you chose, and find them afresh" if properties.afresh else ""

    def run(self: Any, context: Any) -> None:
        from ..blender.modes import object_mode
        from ..rig.retarget.borrowing import find_bones

        rig = self.rig(context)
        if self.afresh and (stored := bone_map_of(rig)) is not None:
            stored.parts.clear()
        with object_mode(context.view_layer):
            body = find_bones(rig, context.view_layer)
        if body.missing:
            self.report({"WARNING"}, body.complaint())


class TP_CONTROLLER_UL_body_parts(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, part: Any, icon: Any, active: Any, name: Any
    ) -> None:
        row = layout.split(factor=0.42)
        row.alert = part.name in ESSENTIAL and not part.bone
        side, _, rest = part.name.partition("_")
        row.label(text=f"{wording.title(rest)} {side[0].upper()}" if rest else side.title())
        icon = "BONE_DATA" if part.bone == part.found else "PINNED"
        row.prop_search(part, "bone", data.id_data.data, "bones", text="", icon=icon)


class TP_CONTROLLER_PT_bone_map(CharacterPanel, bpy.types.Panel):
    bl_label = "Bone Map"
    bl_parent_id = "TP_CONTROLLER_PT_clips"

    @classmethod
    def poll(cls, context: Any) -> bool:
        rig = running.character(context)
        return rig is not None and rig.type == "ARMATURE"

    def draw(self, context: Any) -> None:
        stored = bone_map_of(running.character(context))
        row = self.layout.row(align=True)
        row.operator("tp_controller.find_bones")
        if stored is None or not stored.parts:
            paragraph(self.layout, context, "Tells Borrow Clips which bone is which.")
            return
        row.operator("tp_controller.find_bones", text="", icon="LOOP_BACK").afresh = True
        self.layout.template_list(
            "TP_CONTROLLER_UL_body_parts", "", stored, "parts", stored, "active_part", rows=9
        )


def draw_buttons(layout: Any, rig: Any) -> None:
    if rig.type == "ARMATURE":
        row = layout.row(align=True)
        row.operator("tp_controller.import_clips", text="Import", icon="IMPORT")
        row.operator("tp_controller.borrow_clips", text="Borrow", icon="ARMATURE_DATA")


def draw_offer(layout: Any, rig: Any) -> None:
    """The ways to get clips, for an armature that lacks basic ones."""
    if rig.type != "ARMATURE":
        return
    if is_set_up(rig):
        filled = {row.name for row in stored_on(rig).clips if row.action is not None}
        is_lacking = not filled.issuperset(_BASIC_ROLES)
    else:
        stashed = rig.animation_data.nla_tracks if rig.animation_data else ()
        is_lacking = len(stashed) < _A_MOVE_SET
    if is_lacking:
        column = layout.column(align=True)
        column.operator("tp_controller.import_clips", icon="IMPORT")
        column.operator("tp_controller.borrow_clips", icon="ARMATURE_DATA")


CLASSES = (
    TP_CONTROLLER_OT_borrow_clips,
    TP_CONTROLLER_OT_find_bones,
    TP_CONTROLLER_UL_body_parts,
    TP_CONTROLLER_PT_bone_map,
)
