"""Where each setting stands in the sidebar, and so in the manual.

A setting that is added to one of the tuning groups shows up on its own, in its group's first
section, until it is given a place.
"""

from collections.abc import Sequence

from .camera import CameraTuning
from .declaration import settings_of
from .fighting import FightTuning
from .tuning import CapsuleTuning, MovementTuning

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
# Where the section's title says the rest, and the sidebar has no room for it.
SHORT_LABELS = {
    "camera_mode": "Mode",
    "stride_adaptation": "Adapt Stride",
    "jump_absorption": "Knee Bend",
    "attack_movement": "Movement",
    "upper_body_bone": "From Bone",
    "upper_body_collection": "Or Collection",
    "dodge_time": "Time",
    "dodge_distance": "Distance",
    "dodge_cooldown": "Cooldown",
}


def _sections(group: type, top: Blocks, **below: Blocks) -> dict[str, Blocks]:
    placed = {name for each in (top, *below.values()) for block in each for name in block.split()}
    return {"": (*top, " ".join(e for e in settings_of(group) if e not in placed)), **below}


SECTIONS = {
    "Character": _sections(CapsuleTuning, _CHARACTER),
    "Movement": _sections(MovementTuning, _MOVEMENT, Body=_BODY, Jump=_JUMP),
    "Camera": _sections(
        CameraTuning, _CAMERA, Look=_LOOK, Rings=_RINGS, Obstacles=_OBSTACLES, Recenter=_RECENTER
    ),
    "Fighting": _sections(FightTuning, _FIGHTING, Attack=_ATTACK, Dodge=_DODGE, Opponent=_OPPONENT),
}
"""By a panel's label and then by its sub-panel's, which is empty for the panel itself."""
