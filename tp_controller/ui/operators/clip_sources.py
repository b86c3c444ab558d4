"""Gives a character clips: from files, chosen or dropped, or borrowed from another rig."""

from pathlib import Path
from typing import Any

import bpy

from ...blender.properties import is_set_up, stored_on
from ...errors import Error
from ...rig import progress
from ...rig.bone_map import bone_map_of
from ..characters import active_character
from ..panels.base import CATEGORY
from ..state import ui_state
from ..untyped import props
from ..viewport import redraw_viewports
from .base import INTERNAL, UNDO, CharacterOperator
from .long_work import LongOperator

_TRANSIENT = {"HIDDEN", "SKIP_SAVE"}


def file_browser_properties(patterns: str) -> dict[str, Any]:
    return {
        "directory": props.StringProperty(subtype="DIR_PATH", options=_TRANSIENT),
        "files": props.CollectionProperty(
            type=bpy.types.OperatorFileListElement, options=_TRANSIENT
        ),
        "filter_glob": props.StringProperty(default=patterns, options={"HIDDEN"}),
    }


def report_unread(operator: Any, errors: list[str]) -> None:
    for error in errors:
        # An error pops up for a person, but would raise in a script whose other files are in.
        operator.report({"ERROR" if operator.options.is_invoke else "WARNING"}, error)


class TP_CONTROLLER_OT_import_clips(LongOperator, CharacterOperator):
    """Fit the animation in FBX, glTF, BVH or .blend files to this character"""

    bl_idname = "tp_controller.import_clips"
    bl_label = "Import Clips"

    __annotations__ = file_browser_properties("*.fbx;*.glb;*.gltf;*.bvh;*.blend")

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if self.directory and self.files:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Any) -> None:
        from ... import api

        folder = Path(bpy.path.abspath(self.directory))
        rig = self.rig(context)
        report = api.import_clips(rig, [folder / each.name for each in self.files if each.name])
        self.report({"INFO"}, f"Imported {', '.join(report.actions)}")
        assigned = {row.action.name for row in stored_on(rig).clips if row.action}
        if spare := ", ".join(name for name in report.actions if name not in assigned):
            self.warn(f"No role went to {spare}. Choose one in Tune > Clips")
        self.warn(*report.warnings)
        report_unread(self, report.errors)
        redraw_viewports()


class TP_CONTROLLER_FH_clips(bpy.types.FileHandler):
    """Where Blender's own importer accepts a drop too, Blender asks which of the two is meant."""

    bl_idname = "TP_CONTROLLER_FH_clips"
    bl_label = "Clips for the Character"
    bl_import_operator = "tp_controller.import_clips"
    bl_file_extensions = ".fbx;.glb;.gltf;.bvh"

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        if context.area is None or context.area.type != "VIEW_3D" or ui_state().live:
            return False
        rig, region = active_character(context), context.region
        if rig is None or rig.type != "ARMATURE":
            return False
        is_on_sidebar = region is not None and region.type == "UI"
        return is_set_up(rig) or (is_on_sidebar and region.active_panel_category == CATEGORY)


def _source_names(_self: object, context: Any, _text: str) -> list[str]:
    own = active_character(context)
    return [e.name for e in context.view_layer.objects if e.type == "ARMATURE" and e != own]


class TP_CONTROLLER_OT_borrow_clips(LongOperator, CharacterOperator):
    """Give this humanoid the clips that it lacks, from the mannequin or from another rig"""

    bl_idname = "tp_controller.borrow_clips"
    bl_label = "Borrow Clips"

    __annotations__ = {
        "source": props.StringProperty(
            name="From",
            description="The rig whose clips to borrow. Leave empty for the built-in mannequin",
            search=_source_names,
            options={"SKIP_SAVE"},
        ),
        "everything": props.BoolProperty(
            name="Replace Existing",
            description="Also fill the roles that already have a clip. No action is deleted",
            options={"SKIP_SAVE"},
        ),
    }

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Borrow")

    def draw(self, context: Any) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(self, "source", icon="ARMATURE_DATA", placeholder="Mannequin")
        self.layout.prop(self, "everything")

    def run(self, context: Any) -> None:
        from ... import api

        source = context.view_layer.objects.get(self.source) if self.source else None
        if self.source and source is None:
            raise Error(f'There is no rig "{self.source}" in this view layer. Choose another.')
        rig, before = self.rig(context), progress.kept("actions", lambda: len(bpy.data.actions))
        report = api.borrow_clips(rig, source, everything=self.everything)
        self.report({"INFO"}, f"Borrowed {len(bpy.data.actions) - before} clips")
        # Set Up's own warnings are in the panel.
        self.warn(*(each for each in report.warnings if each not in stored_on(rig).warnings))
        redraw_viewports()


class TP_CONTROLLER_OT_find_bones(CharacterOperator):
    """Work out which bone is which part of the body. Bones that you chose are kept"""

    bl_idname = "tp_controller.find_bones"
    bl_label = "Find Bones"
    bl_options = UNDO | INTERNAL

    __annotations__ = {"afresh": props.BoolProperty(options={"HIDDEN", "SKIP_SAVE"})}

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "Forget the bones that you chose, and find them afresh" if properties.afresh else ""

    def run(self, context: Any) -> None:
        from ...blender.modes import object_mode
        from ...rig.borrowing import find_bones

        rig = self.rig(context)
        if self.afresh and (stored := bone_map_of(rig)) is not None:
            stored.parts.clear()
        with object_mode(context.view_layer):
            body = find_bones(rig, context.view_layer)
        if body.missing:
            self.warn(body.complaint())
