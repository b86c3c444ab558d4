"""The table of foot placement's settings."""

import math
from dataclasses import dataclass, field, fields, replace
from typing import Any


def _sized(value: float) -> Any:
    """In metres, for a character 1.8 m tall. It grows with the character."""
    return field(default=value, metadata={"is_sized": True})


@dataclass(frozen=True, slots=True)
class FootSettings:
    """Times are in seconds and angles in radians. `_legs` are fractions of a leg's length."""

    # Contacts in a clip
    contact_height: float = _sized(0.002)
    """A sole that is this near the clip's floor is down."""
    near_height: float = _sized(0.02)
    """So is one that is this near and still."""
    still_speed: float = _sized(0.3)
    """In a clip that goes nowhere, a faster foot is sliding on purpose."""
    max_floor_height: float = _sized(0.06)
    """A foot that never comes lower is not on the floor."""
    ball_bias: float = _sized(0.005)
    """The ball carries the weight unless the heel or the tip is this much lower."""
    min_swing_time: float = 0.1
    """A shorter gap in a contact is noise."""

    # Planted
    max_hover: float = _sized(0.004)
    """A sole that a gait leaves higher is held down."""
    max_dip: float = _sized(0.012)
    """One that they put further under the floor is raised."""
    max_twist: float = 0.75
    """Turned further from the clips' foot, it swivels on its ball. More would wring the knee."""
    max_strain_legs: float = 0.4
    """Left further from the clips' foot, it takes a step."""
    resting_strain: float = _sized(0.06)
    """The same, at a standstill. Less makes it fidget."""

    # Swinging
    acceleration_ratio: float = 1.15
    """A foot may be accelerated this many times as hard as the clips do at their hardest."""
    burst_ratio: float = 1.6
    """Keys that are further apart than ticks make a clip's own acceleration come in bursts."""
    min_acceleration: float = _sized(35.0)
    rough_acceleration_ratio: float = 3.0
    """On stairs it matters more to miss the edges."""
    max_swing_time: float = 0.75
    """A foot that has to leave earlier than this before its next landing takes an extra step."""
    rejoin_time: float = 0.3
    """How long it takes to get from where it lifted on to the clips' path."""
    approach_time: float = 0.12
    """For this long before landing on a tread, it makes straight for it."""
    clearance: float = _sized(0.015)
    """How far it stays above the floor and above edges."""
    clearing_lift: float = _sized(0.06)
    """A leg that is short of room gives up the clips' lift beyond this."""
    max_stride_ratio: float = 1.25
    """A longer stride would need a lunge."""

    max_side_stride: float = 0.6
    """More of a stride aside would cross the legs."""
    warp_time: float = 0.05

    # Stepping
    step_time: float = 0.3
    hurried_step_time: float = 0.2
    step_lift: float = _sized(0.07)
    max_stepping_speed: float = _sized(3.2)
    """A faster body with no gait playing is leaping, and its feet go along."""

    # Footholds
    riser_gap: float = _sized(0.07)
    """Room between a foot and a riser. Less makes it lift and land more abruptly."""
    ball_inset: float = _sized(0.03)
    """How far inside an edge the ball stays."""
    max_side_drop: float = _sized(0.2)
    """A foot stands on a tread this far down beside the body. Over more, it stays level."""
    stance_width: float = _sized(0.15)
    """How far to either side of the body to look for the ground that carries it."""
    replan_distance: float = _sized(0.03)

    # Reach
    max_extension_legs: float = 0.985
    """Near full stretch a knee snaps, so only a clip may straighten it further."""
    min_extension_legs: float = 0.35
    passing_legs: float = 0.42
    """A swinging ankle that passed closer under its hip would whip the whole leg round."""
    overreach_time: float = 0.06
    """How long before it would be out of reach a foot lifts."""
    max_heel_raise: float = 0.6
    heel_speed: float = 8.0
    knee_twist_share: float = 0.6
    """A knee goes along with this much of its foot's twist."""
    max_drop_legs: float = 0.3
    """How far the pelvis comes down for a foot that cannot reach."""
    min_crease_gradient: float = 0.25
    """A sole keeps to one side of a sharper change of gradient, as at the foot of a ramp."""
    max_gradient: float = 1.0
    max_pitch: float = 0.6
    """For a long body, which tilts with the ground."""

    # Pelvis
    pelvis_time: float = 0.12
    """Longer is smoother, but leaves feet short of the ground where a slope begins."""
    lower_foot_share: float = 0.3
    """At a walk, it is under the feet's middle by this much of the difference between them."""
    recovery_time: float = 2.0
    """It stays down for the next stride, so that it does not bob."""
    max_level_gap: float = _sized(0.14)
    """How far the feet may take it from the capsule's height. More cuts through a crest."""
    walking_jolt: float = _sized(0.006)
    running_jolt: float = _sized(0.012)
    """How much the pelvis's vertical step may change from one tick to the next."""
    running_speed: float = _sized(5.0)
    """At more than this it may change by more, or it would sink into the foot of a slope."""
    fade_time: float = 0.07
    bump_time: float = 0.15
    """The feet carry on through a shorter time off the ground."""

    # Trunk
    side_lean_share: float = 0.62
    forward_lean_share: float = 0.5
    """Of atan(a / g). People lean less than a rod would, as they also step."""
    uphill_lean_share: float = 0.35
    """Of the slope's angle."""
    max_side_lean: float = 0.4
    max_forward_lean: float = 0.24
    lean_time: float = 0.14
    leaning_sink: float = _sized(0.36)
    """For a radian of lean."""
    trailing_share: float = 0.6
    """In the game style, how much of a change of velocity the trunk is slow to take up."""
    leash: float = _sized(0.18)
    """It trails by less than this, and so stays inside the capsule."""
    leash_time: float = 0.18
    game_turn_rate: float = math.radians(660)
    walking_turn_rate: float = math.radians(370)
    running_turn_rate: float = math.radians(560)
    """How fast the pelvis may turn: in the game style, and in the natural one."""
    gather_depth: float = _sized(0.18)
    gather_ratio: float = 1.6
    """In the game style, it starts down at this many times the capsule's speed upwards."""
    max_impact: float = _sized(8.0)
    """A faster landing folds the legs no further."""
    sink_time: float = 0.15

    # Motion matching
    walking_acceleration: float = _sized(65.0)
    running_acceleration: float = _sized(130.0)
    """People accelerate a foot about this hard at most."""

    captured_clearance: float = _sized(0.022)
    captured_lean_share: float = 0.6
    """A capture's lean in a curve, over that which would be added for the same curve."""

    def matched_acceleration(self, speed: float) -> float:
        share = min(max(speed / self.running_speed * 3.0 - 1.0, 0.0), 1.0)
        return self.walking_acceleration * (1.0 - share) + self.running_acceleration * share

    def scaled(self, size: float) -> "FootSettings":
        sized = (each.name for each in fields(self) if each.metadata)
        return replace(self, **{name: getattr(self, name) * size for name in sized})
