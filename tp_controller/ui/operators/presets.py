"""Operators that apply, save and delete presets."""

from pathlib import Path
from typing import Any

import bpy
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...blender import feels, presets
from ..untyped import props
from ..viewport import redraw_viewports
from .base import INTERNAL, UNDO, CharacterOperator
from .long_work import LongOperator

_KIND = props.EnumProperty(
    items=[(kind, kind.title(), "") for kind in presets.KINDS], options={"HIDDEN"}
)
_JSON_ONLY = props.StringProperty(default="*.json", options={"HIDDEN"})
_FEELS = {
    "Default": "Answers at once, with the camera well behind. For checking clips and levels",
    "Action Game": "Quick turns, with the camera close over the shoulder",
    "Film Walk": "Walks at an actor's pace, with a long lens that follows slowly",
    "Platformer": "High jumps that can be steered, seen from above",
    "Realistic": "Starts, turns and jumps as a person can, with the camera close",
}


class PresetOperator(CharacterOperator):
    works_in_play = True


class TP_CONTROLLER_OT_import_preset(PresetOperator, ImportHelper):  # type: ignore[misc]
    """Give the character the settings of this preset, scaled to its height"""

    bl_idname = "tp_controller.import_preset"
    bl_label = "Import Preset"
    filename_ext = ".json"
    __annotations__ = {"filter_glob": _JSON_ONLY}

    def run(self, context: Any) -> None:
        from ... import api

        rig, path = self.rig(context), Path(bpy.path.abspath(self.filepath))
        preset = presets.read(path)
        api.configure(rig, **preset.scaled_to(api.settings(rig).height))
        redraw_viewports()


class TP_CONTROLLER_OT_set_feel(LongOperator, PresetOperator):
    bl_idname = "tp_controller.set_feel"
    bl_label = "Set Feel"
    bl_options = UNDO | INTERNAL
    __annotations__ = {"name": props.StringProperty()}

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return _FEELS.get(properties.name, "Your movement and camera presets of this name")

    def run(self, context: Any) -> None:
        from ... import api

        rig = self.rig(context)
        height = api.settings(rig).height
        api.configure(rig, **feels.settings_of_feel(self.properties.name, rig, height))
        redraw_viewports()


class TP_CONTROLLER_OT_export_preset(PresetOperator, ExportHelper):  # type: ignore[misc]
    """Write these settings to a file that can be shared"""

    bl_idname = "tp_controller.export_preset"
    bl_label = "Export Preset"
    bl_options: Any = set()  # noqa: RUF012
    filename_ext = ".json"
    __annotations__ = {"filter_glob": _JSON_ONLY, "kind": _KIND}

    def run(self, context: Any) -> None:
        from ... import api

        path = Path(bpy.path.abspath(self.filepath))
        presets.write(path, self.kind, api.settings(self.rig(context)))


class TP_CONTROLLER_OT_add_preset(PresetOperator):
    """Add the present settings to this menu, for all your files"""

    bl_idname = "tp_controller.add_preset"
    bl_label = "Add Preset"
    bl_options = INTERNAL
    __annotations__ = {"kind": _KIND, "name": props.StringProperty()}

    def run(self, context: Any) -> None:
        from ... import api

        presets.save(self.kind, self.properties.name, api.settings(self.rig(context)))


class TP_CONTROLLER_OT_remove_preset(PresetOperator):
    """Delete this preset"""

    bl_idname = "tp_controller.remove_preset"
    bl_label = "Remove Preset"
    bl_options = INTERNAL
    __annotations__ = {"kind": _KIND, "name": props.StringProperty()}

    def run(self, context: Any) -> None:
        presets.remove(self.kind, self.properties.name)
