"""The preset menus in the Movement and Camera headers.

They look and work like Blender's own, whose presets are Python that gets run. These are JSON.
"""

from pathlib import Path
from typing import Any

import bpy
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..blender import presets
from . import display, running
from .operators import OnCharacter
from .untyped import props

_KIND = props.EnumProperty(
    items=[(kind, kind.title(), "") for kind in presets.KINDS], options={"HIDDEN"}
)
_JSON_ONLY = props.StringProperty(default="*.json", options={"HIDDEN"})


def draw_preset_button(layout: Any, kind: str) -> None:
    layout.emboss = "NONE"
    layout.popover(panel=f"TP_CONTROLLER_PT_{kind}_presets", icon="PRESET", text="")


class PresetMenu:
    bl_space_type: Any = "VIEW_3D"
    bl_region_type: Any = "HEADER"
    bl_label = "Presets"
    layout: Any
    kind: str

    def draw(self, context: Any) -> None:
        layout = self.layout
        layout.emboss, layout.operator_context = "PULLDOWN_MENU", "EXEC_DEFAULT"
        column = layout.column(align=True)
        own = presets.saved(self.kind)
        for path in (*presets.shipped(self.kind), *own):
            row = column.row(align=True)
            button = row.operator("tp_controller.import_preset", text=path.stem, translate=False)
            button.filepath = str(path)
            if path in own:
                button = row.operator("tp_controller.remove_preset", text="", icon="REMOVE")
                button.kind, button.name = self.kind, path.stem
        layout.separator()
        row = layout.row()
        field = row.row()
        field.emboss = "NORMAL"
        field.prop(display.options(), "preset_name", text="")
        button = row.operator("tp_controller.add_preset", text="", icon="ADD")
        button.kind, button.name = self.kind, display.options().preset_name
        layout.separator()
        layout.operator_context = "INVOKE_DEFAULT"
        column = layout.column(align=True)
        column.operator("tp_controller.import_preset", text="Import…", icon="IMPORT")
        button = column.operator("tp_controller.export_preset", text="Export…", icon="EXPORT")
        button.kind = self.kind


class TP_CONTROLLER_PT_movement_presets(PresetMenu, bpy.types.Panel):
    kind = "movement"


class TP_CONTROLLER_PT_camera_presets(PresetMenu, bpy.types.Panel):
    kind = "camera"


class TP_CONTROLLER_OT_import_preset(OnCharacter, bpy.types.Operator, ImportHelper):  # type: ignore[misc]
    """Give the character the settings of this preset, scaled to its height"""

    bl_idname = "tp_controller.import_preset"
    bl_label = "Import Preset"
    filename_ext = ".json"
    __annotations__ = {"filter_glob": _JSON_ONLY}

    def run(self: Any, context: Any) -> None:
        from .. import api

        rig, path = self.rig(context), Path(bpy.path.abspath(self.filepath))
        preset = presets.read(path)
        api.configure(rig, **preset.scaled_to(api.settings(rig).height))
        running.redraw_viewports()


class TP_CONTROLLER_OT_export_preset(OnCharacter, bpy.types.Operator, ExportHelper):  # type: ignore[misc]
    """Write these settings to a file that can be shared"""

    bl_idname = "tp_controller.export_preset"
    bl_label = "Export Preset"
    bl_options: Any = set()  # noqa: RUF012
    filename_ext = ".json"
    __annotations__ = {"filter_glob": _JSON_ONLY, "kind": _KIND}

    def run(self: Any, context: Any) -> None:
        from .. import api

        path = Path(bpy.path.abspath(self.filepath))
        presets.write(path, self.kind, api.settings(self.rig(context)))


class TP_CONTROLLER_OT_add_preset(OnCharacter, bpy.types.Operator):
    """Add the present settings to this menu, for all your files"""

    bl_idname = "tp_controller.add_preset"
    bl_label = "Add Preset"
    bl_options: Any = {"INTERNAL"}  # noqa: RUF012
    __annotations__ = {"kind": _KIND, "name": props.StringProperty()}

    def run(self: Any, context: Any) -> None:
        from .. import api

        presets.save(self.kind, self.properties.name, api.settings(self.rig(context)))


class TP_CONTROLLER_OT_remove_preset(OnCharacter, bpy.types.Operator):
    """Delete this preset"""

    bl_idname = "tp_controller.remove_preset"
    bl_label = "Remove Preset"
    bl_options: Any = {"INTERNAL"}  # noqa: RUF012
    __annotations__ = {"kind": _KIND, "name": props.StringProperty()}

    def run(self: Any, context: Any) -> None:
        presets.remove(self.kind, self.properties.name)


CLASSES = (
    TP_CONTROLLER_OT_import_preset,
    TP_CONTROLLER_OT_export_preset,
    TP_CONTROLLER_OT_add_preset,
    TP_CONTROLLER_OT_remove_preset,
    TP_CONTROLLER_PT_movement_presets,
    TP_CONTROLLER_PT_camera_presets,
)
