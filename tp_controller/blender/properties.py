"""What a character stores in the .blend, under `Object.tp_controller`."""

import math
from typing import Any, NamedTuple

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object

from ..settings.camera import FIELD_OF_VIEW_LIMITS, field_of_view_of, focal_length
from ..settings.declaration import settings_of
from ..settings.tuning import Tuning
from .motion_libraries import is_library
from .overrides import make_comparable
from .protocols import ClipRow, StoredCharacter
from .rna import overridable, overridable_list, registration_of, stored
from .scene_cache import forget

FORMAT_VERSION = 1
_SETTINGS = settings_of(Tuning)
OBJECT_SETTINGS = {"look_at": "look_at_object", "scene_camera": "scene_camera_object"}
"""The settings that name an object, each with the property that points at it."""
_TRIM_FRAMES = ("frame_start", "frame_end")

_UNITS: dict[str, dict[str, Any]] = {
    "NONE": {},
    "FACTOR": {"subtype": "FACTOR"},
    "LENGTH": {"subtype": "DISTANCE"},
    "VELOCITY": {"unit": "VELOCITY"},
    "ACCELERATION": {"unit": "ACCELERATION"},
    "TIME": {"subtype": "TIME_ABSOLUTE"},
    "ANGLE": {"subtype": "ANGLE"},
}


# A running game compares these counts, which is cheaper than reading every property on each tick.
_edits = {"settings": 0, "clips": 0}


class EditCount(NamedTuple):
    settings: int
    clips: int


def edit_count() -> EditCount:
    """Keep it, and compare it with a later one to learn whether any character has been edited."""
    return EditCount(_edits["settings"], _edits["clips"])


def note_clip_edit() -> None:
    """For a change that Blender does not report, such as the removal of a row."""
    _edits["clips"] += 1


def _setting_edited(_group: object, _context: object) -> None:
    _edits["settings"] += 1


def _object_setting(name: str, **options: Any) -> dict[str, Any]:
    """The object outlasts a change of its name, and the name outlasts the object's deletion."""
    pointer, about = OBJECT_SETTINGS[name], _SETTINGS[name]

    def named(character: Any, context: object) -> None:
        picked, wanted = getattr(character, pointer), getattr(character, name)
        if picked is None or picked.name != wanted:
            if found := bpy.data.objects.get(wanted):
                setattr(character, pointer, found)
            else:  # Assigning None would clear the name, which a warning needs.
                character.property_unset(pointer)
        _setting_edited(character, context)

    def picked(character: Any, context: object) -> None:
        if getattr(character, name) != (own := getattr(getattr(character, pointer), "name", "")):
            setattr(character, name, own)
        _setting_edited(character, context)

    texts = {"name": about.label, "description": about.tooltip}
    return {
        name: overridable(StringProperty, **texts, update=named),
        pointer: overridable(PointerProperty, type=Object, **texts, update=picked, **options),
    }


def _clip_edited(_row: object, _context: object) -> None:
    note_clip_edit()


def _action_picked(row: ClipRow, _context: object) -> None:
    row.is_manual = True
    # These were frames of the action before.
    for name in ("found_start", "found_end", *(() if row.use_range else _TRIM_FRAMES)):
        row.property_unset(name)
    note_clip_edit()


def _trim_switched(row: ClipRow, _context: object) -> None:
    """Trimming starts from what plays now, unless this action has been trimmed before."""
    is_new = not any(map(row.is_property_set, _TRIM_FRAMES))
    if row.use_range and is_new and row.action:
        is_found = row.found_end > row.found_start
        frames = (row.found_start, row.found_end) if is_found else row.action.frame_range
        row.frame_start, row.frame_end = frames[0], frames[1]
    note_clip_edit()


def plays_found_range(row: ClipRow) -> bool:
    return row.found_end > row.found_start and not row.use_range and row.root_motion != "KEEP"


def _clip_option(kind: Any, name: str, description: str, **options: Any) -> Any:
    return overridable(kind, name=name, description=description, update=_clip_edited, **options)


def _moment(name: str, description: str, default: float) -> Any:
    limits = {"min": 0.0, "max": 1.0, "subtype": "FACTOR"}
    return _clip_option(FloatProperty, name, description, default=default, **limits)


def tuning_property(name: str) -> Any:
    about, default = _SETTINGS[name], getattr(Tuning, name)
    common = {
        "name": about.label,
        "description": about.tooltip,
        "default": default,
        "update": _setting_edited,
    }
    if isinstance(default, bool):
        return overridable(BoolProperty, **common)
    if about.choices:
        return overridable(EnumProperty, **common, items=about.choices)
    if isinstance(default, str):
        return overridable(StringProperty, **common)
    (low, high), (soft_low, soft_high) = about.limits, about.slider
    limits = {"min": low, "max": high, "soft_min": soft_low, "soft_max": soft_high}
    if isinstance(default, int):
        return overridable(
            IntProperty, **common, **{key: int(each) for key, each in limits.items()}
        )
    return overridable(FloatProperty, **common, **limits, **_UNITS[about.unit])


def _jump_height(character: StoredCharacter) -> float:
    return float(character.jump_speed**2 / (2.0 * character.gravity))


def _set_jump_height(character: Any, height: float) -> None:
    character.jump_speed = math.sqrt(2.0 * character.gravity * height)


def lens_property() -> Any:
    """The `field_of_view` beside it, in millimetres."""

    def set_lens(owner: Any, millimetres: float) -> None:
        owner.field_of_view = field_of_view_of(millimetres)

    return stored(
        FloatProperty,
        name="Lens",
        description="The focal length, for a sensor 36 mm wide",
        unit="CAMERA",
        min=focal_length(FIELD_OF_VIEW_LIMITS[1]),
        max=focal_length(FIELD_OF_VIEW_LIMITS[0]),
        precision=1,
        step=100,
        get=lambda owner: focal_length(owner.field_of_view),
        set=set_lens,
    )


class TP_CONTROLLER_PG_clip(bpy.types.PropertyGroup):
    """One row of the clip list. Its `name` is the role."""

    __annotations__ = {
        "action": overridable(
            PointerProperty,
            type=bpy.types.Action,
            name="Action",
            description="The animation for this role. With none, the nearest other clip stands in",
            update=_action_picked,
        ),
        "is_manual": _clip_option(
            BoolProperty,
            "Keep Choice",
            "Keep this action when Set Up runs again. Turn off to let Set Up choose",
        ),
        "slot": _clip_option(
            StringProperty,
            "Slot",
            "Which slot of the action to play. Leave empty to use the one that fits",
        ),
        "use_range": overridable(
            BoolProperty,
            name="Trim",
            description="Play only a part of the action",
            update=_trim_switched,
        ),
        "frame_start": _clip_option(FloatProperty, "Start", "First frame to play", default=1.0),
        "frame_end": _clip_option(FloatProperty, "End", "Last frame to play", default=25.0),
        # The frames that Set Up chose to play, out of a longer action. Equal if it plays all.
        "found_start": overridable(FloatProperty, options={"HIDDEN"}),
        "found_end": overridable(FloatProperty, options={"HIDDEN"}),
        "loop": _clip_option(
            EnumProperty,
            "Loop",
            "What happens at the clip's end",
            items=[
                ("AUTO", "Automatic", "Gaits and idles repeat; jumps and landings play once"),
                ("LOOP", "Repeat", "Start again at the end"),
                ("ONCE", "Once", "Hold the last pose"),
            ],
        ),
        "rate": _clip_option(
            FloatProperty,
            "Rate",
            "Playback speed. A faster gait also travels faster, unless its speed was set by hand",
            default=1.0,
            min=0.01,
            max=100.0,
            soft_min=0.25,
            soft_max=4.0,
        ),
        "fade": _clip_option(
            FloatProperty,
            "Fade",
            "How long the crossfade into this clip takes",
            default=0.1,
            min=0.0,
            soft_max=1.0,
            subtype="TIME_ABSOLUTE",
        ),
        "root_motion": _clip_option(
            EnumProperty,
            "Root Motion",
            "What to do with the travel that is animated in the clip",
            items=[
                ("AUTO", "Automatic", "Move the character by it, if the clip really travels"),
                ("ALWAYS", "Always", "Move the character by it, however small it is"),
                ("REMOVE", "Remove", "Play on the spot and move at a steady speed"),
                ("KEEP", "Leave in Pose", "Play the clip as it is; the model leaves its capsule"),
            ],
        ),
        # For attacks.
        "hit_start": _moment("Hit From", "How far into the swing it begins to hurt", 0.3),
        "hit_end": _moment("Hit Until", "How far into the swing it stops hurting", 0.55),
        "combo_start": _moment("Combo From", "A press after this point chains the next swing", 0.0),
        "chain_at": _moment("Chain At", "Where the next swing takes over, if it is chained", 0.9),
        "cancel_start": _moment("Cancel From", "After this point a dodge can cut the swing", 0.0),
        "reach": _clip_option(
            FloatProperty,
            "Reach",
            "How far from the character's middle the swing hits",
            default=1.2,
            min=0.0,
            subtype="DISTANCE",
        ),
        "damage": _clip_option(
            FloatProperty, "Damage", "The health that a hit takes", default=10.0, min=0.0
        ),
        # For extra actions.
        "trigger": _clip_option(
            EnumProperty,
            "Play",
            "How the button plays the clip",
            items=[
                ("ONCE", "Once", "A press plays it to its end"),
                ("LOOP", "Loop", "A press starts it repeating, and the next one stops it"),
                ("HOLD", "Hold", "It plays while the button is down"),
            ],
        ),
        "upper_body": _clip_option(
            BoolProperty, "Upper Body", "Play it on the arms and chest while the legs carry on"
        ),
        "measured": overridable(StringProperty, options={"HIDDEN"}),
    }


class TP_CONTROLLER_PG_sound(bpy.types.PropertyGroup):
    __annotations__ = {
        "path": overridable(
            StringProperty,
            name="Sound",
            description="A footstep's sound file",
            subtype="FILE_PATH",
            options={"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set(),
        ),
    }


class TP_CONTROLLER_PG_character(bpy.types.PropertyGroup):
    __annotations__ = {
        **{name: tuning_property(name) for name in _SETTINGS},
        **_object_setting("look_at"),
        **_object_setting("scene_camera", poll=lambda _, each: each.type == "CAMERA"),
        "jump_height": stored(
            FloatProperty,
            name="Jump Height",
            description="How high a jump rises",
            subtype="DISTANCE",
            min=0.0,
            soft_max=5.0,
            get=_jump_height,
            set=_set_jump_height,
        ),
        "lens": lens_property(),
        "clips": overridable_list(TP_CONTROLLER_PG_clip),
        "active_clip": overridable(IntProperty, name="Clip", min=0),
        "motion_library": _clip_option(
            PointerProperty,
            "Motion Library",
            "The motion capture that this character plays when its Motion Style is Matched",
            type=bpy.types.Text,
            poll=lambda _character, text: is_library(text),
        ),
        "footstep_sounds": overridable_list(TP_CONTROLLER_PG_sound),
        "footstep_volume": overridable(
            FloatProperty,
            name="Footstep Volume",
            description="Loudness of footsteps. 0 turns them off",
            default=0.5,
            min=0.0,
            max=1.0,
            subtype="FACTOR",
        ),
        # 0 until the first Set Up.
        "format_version": overridable(IntProperty, options={"HIDDEN"}),
        # JSON of the values that Set Up wrote. A setting that differs from it is the user's.
        "measured": overridable(StringProperty, options={"HIDDEN"}),
        # A digest of the actions that the clips were last chosen from, and the doubts about it.
        "cast_from": overridable(StringProperty, options={"HIDDEN"}),
        "cast_doubts": overridable(StringProperty, options={"HIDDEN"}),
        # Where the character stands and faces, as a matrix in its object's space.
        "own_frame": overridable(
            FloatVectorProperty,
            size=16,
            default=[float(index % 5 == 0) for index in range(16)],
            options={"HIDDEN"},
        ),
        # What the last Set Up found doubtful and the user has not dismissed, a line each.
        "warnings": overridable(StringProperty, options={"HIDDEN"}),
        # JSON: the text, summary, fix and role of all that it found; and the dismissed texts.
        "warning_details": overridable(StringProperty, options={"HIDDEN"}),
        "dismissed_warnings": overridable(StringProperty, options={"HIDDEN"}),
    }


def stored_on(rig: Object) -> StoredCharacter:
    make_comparable(rig, "tp_controller")
    return rig.tp_controller  # type: ignore[attr-defined]


def is_set_up(rig: Object) -> bool:
    # Merely reading the group would add it to the object.
    return rig.is_property_set("tp_controller") and stored_on(rig).format_version > 0


def is_from_newer(rig: Object) -> bool:
    return is_set_up(rig) and stored_on(rig).format_version > FORMAT_VERSION


_ZONES = [
    ("NONE", "None", "Harmless"),
    ("DAMAGE", "Damage", "Hurts whoever is in it, again and again"),
    ("KILL", "Kill", "Kills whoever touches it"),
]

register, unregister = registration_of(
    (TP_CONTROLLER_PG_clip, TP_CONTROLLER_PG_sound, TP_CONTROLLER_PG_character),
    {
        (Object, "tp_controller"): overridable(
            PointerProperty, type=TP_CONTROLLER_PG_character, name="Third Person Controller"
        ),
        (Object, "tp_controller_zone"): overridable(
            EnumProperty,
            name="Zone",
            description="Make this object's bounding box a hazard. It can be walked into, unless "
            "its Collision is set to Solid",
            items=_ZONES,
            update=forget,
        ),
        (Object, "tp_controller_zone_damage"): overridable(
            FloatProperty,
            name="Damage",
            description="The health that the zone takes each time",
            default=10.0,
            min=0.0,
            update=forget,
        ),
    },
)
