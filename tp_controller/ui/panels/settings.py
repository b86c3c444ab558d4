"""The Character, Movement, Camera and Fighting panels.

A setting that is added to one of the tuning groups shows up here on its own, in its group's top
panel, until it is given a place in a section.
"""

from collections.abc import Sequence
from typing import Any

import bpy

from ...blender import presets
from ...blender.properties import OBJECT_SETTINGS, stored_on
from ...settings.camera import CameraTuning
from ...settings.declaration import settings_of
from ...settings.fighting import FightTuning
from ...settings.tuning import CapsuleTuning, MovementTuning
from .. import display
from ..state import active_character
from .base import CharacterPanel

Blocks = Sequence[str]
"""Each is the names of settings that are drawn close together, with spaces between."""

_CHARACTER = (
    "height radius crouch_height",
    "step_height slope_limit",
    "offset_forward offset_right offset_up",
    "facing_offset",
)
_MOVEMENT = (
    "motion_style",
    "walk_speed run_speed sprint_speed crouch_speed",
    "walk_by_default foot_ik",
    "speed_damping walk_to_run_time turn_time tap_time",
)
_BODY = (
    "inertia lean head_lead",
    "stride_adaptation jump_absorption",
    "transition_clips",
    "look_at look_strength look_with_camera",
)
_JUMP = ("jump_height jump_speed", "gravity terminal_speed", "air_control coyote_time press_buffer")
_CAMERA = (
    "camera_mode scene_camera eye_offset group_range",
    "lens field_of_view zoom",
    "use_focus f_stop",
    "follow_damping camera_smoothing",
    "look_height shoulder_offset",
    "look_bone",
)
_ONLY_IN_MODE = {"scene_camera": "scene", "eye_offset": "first_person", "group_range": "group"}
_LOOK = ("look_sensitivity zoom_step tilt_limit", "invert_x invert_y")
_RINGS = ("top_height top_radius", "middle_height middle_radius", "bottom_height bottom_radius")
_OBSTACLES = ("camera_return_time camera_hide_time",)
_RECENTER = ("recenter", "recenter_wait recenter_time")
_FIGHTING = ("max_health hit_time", "lock_on_range")
_ATTACK = (
    "combo_length",
    "attack_time attack_end attack_movement",
    "upper_body_attacks",
    "upper_body_bone upper_body_collection",
)
_DODGE = ("dodge_time dodge_distance dodge_cooldown", "invulnerable_start invulnerable_end")
_OPPONENT = ("opponent", "sight_range attack_pause revive_time")
_NAMED_IN_ARMATURE = {
    "look_bone": "bones",
    "upper_body_bone": "bones",
    "upper_body_collection": "collections_all",
}
# Where the section's title says the rest, and the sidebar has no room for it.
_SHORT_LABELS = {
    "camera_mode": "Mode",
    "attack_movement": "Movement",
    "upper_body_bone": "From Bone",
    "upper_body_collection": "Or Collection",
    "dodge_time": "Time",
    "dodge_distance": "Distance",
    "dodge_cooldown": "Cooldown",
}


def _with_the_rest(group: type, blocks: Blocks, *sections: Blocks) -> Blocks:
    placed = {name for each in (blocks, *sections) for block in each for name in block.split()}
    return (*blocks, " ".join(name for name in settings_of(group) if name not in placed))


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


class SettingsPanel(CharacterPanel):
    blocks: Blocks = ()

    def draw(self, context: Any) -> None:
        rig: Any = active_character(context)
        layout, stored = self.form(), stored_on(rig)
        for block in filter(None, self.blocks):
            column = layout.column(align=True)
            for name in block.split():
                label = {"text": _SHORT_LABELS[name]} if name in _SHORT_LABELS else {}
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
    blocks = _with_the_rest(CapsuleTuning, _CHARACTER)

    def draw(self, context: Any) -> None:
        SettingsPanel.draw(self, context)
        self.layout.operator("tp_controller.reset_settings", icon="LOOP_BACK")


class TP_CONTROLLER_PT_movement(SettingsPanel):
    bl_label = "Movement"
    blocks = _with_the_rest(MovementTuning, _MOVEMENT, _BODY, _JUMP)

    def draw_header_preset(self, context: Any) -> None:
        _draw_preset_button(self.layout, TP_CONTROLLER_PT_movement_presets)


class TP_CONTROLLER_PT_camera(SettingsPanel):
    bl_label = "Camera"
    blocks = _with_the_rest(CameraTuning, _CAMERA, _LOOK, _RINGS, _OBSTACLES, _RECENTER)

    def draw_header_preset(self, context: Any) -> None:
        _draw_preset_button(self.layout, TP_CONTROLLER_PT_camera_presets)


class TP_CONTROLLER_PT_fighting(SettingsPanel):
    bl_label = "Fighting"
    blocks = _with_the_rest(FightTuning, _FIGHTING, _ATTACK, _DODGE, _OPPONENT)


def _section(parent: type, label: str, blocks: Blocks) -> type:
    name = f"{parent.__name__}_{label.lower()}"
    members = {"bl_label": label, "bl_parent_id": parent.__name__, "blocks": blocks}
    return type(name, (SettingsPanel,), members)


PRESET_MENUS = (TP_CONTROLLER_PT_movement_presets, TP_CONTROLLER_PT_camera_presets)
BEFORE_CLIPS = (TP_CONTROLLER_PT_character,)
AFTER_CLIPS = (
    TP_CONTROLLER_PT_movement,
    _section(TP_CONTROLLER_PT_movement, "Body", _BODY),
    _section(TP_CONTROLLER_PT_movement, "Jump", _JUMP),
    TP_CONTROLLER_PT_camera,
    _section(TP_CONTROLLER_PT_camera, "Look", _LOOK),
    _section(TP_CONTROLLER_PT_camera, "Rings", _RINGS),
    _section(TP_CONTROLLER_PT_camera, "Obstacles", _OBSTACLES),
    _section(TP_CONTROLLER_PT_camera, "Recenter", _RECENTER),
    TP_CONTROLLER_PT_fighting,
    _section(TP_CONTROLLER_PT_fighting, "Attack", _ATTACK),
    _section(TP_CONTROLLER_PT_fighting, "Dodge", _DODGE),
    _section(TP_CONTROLLER_PT_fighting, "Opponent", _OPPONENT),
)
