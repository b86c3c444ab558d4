"""Import Clips, from the file browser or by dropping files."""

from pathlib import Path
from typing import Any

import bpy

from ..blender.properties import is_set_up, stored_on
from . import running
from .operators import OnCharacter
from .panels import InSidebar
from .untyped import props

_TRANSIENT = {"HIDDEN", "SKIP_SAVE"}


class TP_CONTROLLER_OT_import_clips(OnCharacter, bpy.types.Operator):
    """Fit the animation in FBX, glTF, BVH or .blend files to this character"""

    bl_idname = "tp_controller.import_clips"
    bl_label = "Import Clips"
    works_in_play = False

    __annotations__ = {
        "directory": props.StringProperty(subtype="DIR_PATH", options=_TRANSIENT),
        "files": props.CollectionProperty(
            type=bpy.types.OperatorFileListElement, options=_TRANSIENT
        ),
        "filter_glob": props.StringProperty(
            default="*.fbx;*.glb;*.gltf;*.bvh;*.blend", options={"HIDDEN"}
        ),
    }

    def invoke(self: Any, context: Any, event: Any) -> set[Any]:
        if self.directory and self.files:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self: Any, context: Any) -> None:
        from .. import api

        folder = Path(bpy.path.abspath(self.directory))
        rig = self.rig(context)
        report = api.import_clips(rig, [folder / each.name for each in self.files if each.name])
        self.report({"INFO"}, f"Imported {', '.join(report.actions)}")
        cast = {row.action.name for row in stored_on(rig).clips if row.action}
        if spare := ", ".join(name for name in report.actions if name not in cast):
            self.report({"WARNING"}, f"No role went to {spare}. Choose one in the Clips panel")
        for warning in report.warnings:
            self.report({"WARNING"}, warning)
        for error in report.errors:
            # An error pops up for a person, but would raise in a script whose other files are in.
            self.report({"ERROR" if self.options.is_invoke else "WARNING"}, error)
        running.redraw_viewports()


class TP_CONTROLLER_FH_clips(bpy.types.FileHandler):
    """Where Blender's own importer accepts a drop too, Blender asks which of the two is meant."""

    bl_idname = "TP_CONTROLLER_FH_clips"
    bl_label = "Clips for the Character"
    bl_import_operator = "tp_controller.import_clips"
    bl_file_extensions = ".fbx;.glb;.gltf;.bvh"

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        if context.area is None or context.area.type != "VIEW_3D" or running.live:
            return False
        rig, region = running.character(context), context.region
        if rig is None or rig.type != "ARMATURE":
            return False
        is_on_sidebar = region is not None and region.type == "UI"
        return is_set_up(rig) or (
            is_on_sidebar and region.active_panel_category == InSidebar.bl_category
        )


CLASSES = (TP_CONTROLLER_OT_import_clips, TP_CONTROLLER_FH_clips)
