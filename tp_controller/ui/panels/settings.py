"""The Tune panel, and its Character, Movement, Camera and Fighting panels."""

from collections.abc import Iterator
from typing import Any

import bpy

from ...blender import presets
from ...blender.properties import OBJECT_SETTINGS, is_set_up, stored_on
from ...settings.sections import SECTIONS, SHORT_LABELS, Blocks
from .. import display
from ..characters import active_character
from .base import CharacterPanel, FoldedPanel, paragraph, tuned_character

_ONLY_IN_MODE = {"scene_camera": "scene", "eye_offset": "first_person", "group_range": "group"}
_NAMED_IN_ARMATURE = {
    "look_bone": "bones",
    "upper_body_bone": "bones",
    "upper_body_collection": "collections_all",
}


class PresetMenu(bpy.types.Panel):
    """Looks and works like Blender's own, whose presets are Python that gets run. Ours are JSON."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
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


class TP_CONTROLLER_PT_movement_presets(PresetMenu):
    kind = "movement"


class TP_CONTROLLER_PT_camera_presets(PresetMenu):
    kind = "camera"


def _draw_preset_button(layout: Any, menu: type[PresetMenu]) -> None:
    layout.emboss = "NONE"
    layout.popover(panel=menu.__name__, icon="PRESET", text="")


def _draw_object(layout: Any, stored: Any, setting: str) -> None:
    """The name of an object that is gone shows in red, until it is cleared or corrected."""
    name, pointer = getattr(stored, setting), OBJECT_SETTINGS[setting]
    has_only_name = bool(name) and getattr(stored, pointer) is None
    row = layout.row()
    row.alert = has_only_name and name not in bpy.data.objects
    row.prop(stored, setting if has_only_name else pointer)


class TP_CONTROLLER_PT_tune(FoldedPanel):
    bl_label = "Tune"

    def draw(self, context: Any) -> None:
        if (rig := tuned_character(context)) is None:
            paragraph(self.layout, context, "Select a character to tune it")
        elif not is_set_up(rig):
            row = self.layout.split(factor=0.66)
            row.label(text="Not measured yet")
            row.operator("tp_controller.set_up")


class SettingsPanel(CharacterPanel):
    blocks: Blocks = ()

    def draw(self, context: Any) -> None:
        rig: Any = active_character(context)
        layout, stored = self.form(), stored_on(rig)
        for block in filter(None, self.blocks):
            column = layout.column(align=True)
            for name in block.split():
                label = {"text": SHORT_LABELS[name]} if name in SHORT_LABELS else {}
                if _ONLY_IN_MODE.get(name, stored.camera_mode) != stored.camera_mode:
                    continue
                if name in OBJECT_SETTINGS:
                    _draw_object(column, stored, name)
                elif name not in _NAMED_IN_ARMATURE:
                    column.prop(stored, name, **label)
                elif rig.type == "ARMATURE":
                    column.prop_search(stored, name, rig.data, _NAMED_IN_ARMATURE[name], **label)


class TP_CONTROLLER_PT_character(SettingsPanel):
    bl_label = "Character"
    blocks = SECTIONS[bl_label][""]

    def draw(self, context: Any) -> None:
        SettingsPanel.draw(self, context)
        self.layout.operator("tp_controller.reset_settings", icon="LOOP_BACK")
        if getattr(active_character(context), "type", "") != "ARMATURE":
            self.layout.operator("tp_controller.forget_character", icon="TRASH")


class TP_CONTROLLER_PT_movement(SettingsPanel):
    bl_label = "Movement"
    blocks = SECTIONS[bl_label][""]

    def draw_header_preset(self, context: Any) -> None:
        _draw_preset_button(self.layout, TP_CONTROLLER_PT_movement_presets)


class TP_CONTROLLER_PT_camera(SettingsPanel):
    bl_label = "Camera"
    blocks = SECTIONS[bl_label][""]

    def draw_header_preset(self, context: Any) -> None:
        _draw_preset_button(self.layout, TP_CONTROLLER_PT_camera_presets)


class TP_CONTROLLER_PT_fighting(SettingsPanel):
    bl_label = "Fighting"
    blocks = SECTIONS[bl_label][""]


def _with_sections(panel: type[SettingsPanel]) -> Iterator[type]:
    yield panel
    for label, blocks in SECTIONS[panel.bl_label].items():
        members = {"bl_label": label, "bl_parent_id": panel.__name__, "blocks": blocks}
        if label:
            yield type(f"{panel.__name__}_{label.lower()}", (SettingsPanel,), members)


PRESET_MENUS = (TP_CONTROLLER_PT_movement_presets, TP_CONTROLLER_PT_camera_presets)
PANELS = (
    TP_CONTROLLER_PT_character,
    *_with_sections(TP_CONTROLLER_PT_movement),
    *_with_sections(TP_CONTROLLER_PT_camera),
    *_with_sections(TP_CONTROLLER_PT_fighting),
)
