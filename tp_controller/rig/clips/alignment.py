"""Brings a clip that was captured elsewhere, or facing another way, on to the character."""

import math

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...anim.roles import DIRECTIONS, Role
from ...anim.skeleton import Skeleton
from ...maths.arrays import Floats
from ...maths.transforms import inverse, length, planar, yaw_of
from ...maths.vectors import heading_of, wrap_angle
from .posture import Posture
from .strides import ground_speed_of

MAX_OFFSET_HEIGHTS = 0.25
"""A clip that starts further away than this fraction of the height is brought back."""
MAX_STANCE_TWIST = math.radians(135)
"""No stance twists the hips this far, but clips from two sources may face opposite ways."""
_MAX_STANDING_TWIST, _MAX_MOVING_TWIST = math.radians(15), math.radians(35)
"""A stance turns the hips and looks ahead. Beyond this with the head too, the clip is turned."""
_MAX_TILT_DEGREES = 50.0


def alignment_of(
    skeleton: Skeleton, profile: RigProfile, role: Role, on_spot: SampledClip, moves: Floats
) -> Floats:
    """`on_spot` is the clip without `moves`, in the character's own space."""
    telling = on_spot if role.loop else on_spot.at_start
    pelvis = on_spot.position(profile.pelvis)[:, :2]
    position = pelvis.mean(axis=0) if role.loop else pelvis[0]
    is_astray = length(position - profile.pelvis_position) > MAX_OFFSET_HEIGHTS * profile.height
    posture, facing, yaw = Posture(profile, telling), None, 0.0
    if len(profile.feet) > 1 and np.median(posture.tilts) < _MAX_TILT_DEGREES:
        facing = wrap_angle(float(posture.yaws.mean()) + profile.forward + profile.facing_offset)
        yaw = math.pi if abs(facing) > MAX_STANCE_TWIST else 0.0
    veer = _veer(profile, role, on_spot, moves, facing) if role.kind == "gait" else None
    is_sideways = role.kind == "gait" and role.direction != DIRECTIONS[""]
    if veer is not None:
        yaw = -veer if abs(veer) > 1e-4 else 0.0
    elif role.kind != "extra" and not is_sideways and facing is not None:
        limit = _MAX_STANDING_TWIST if role.kind == "stand" else _MAX_MOVING_TWIST
        twist = _twist_of_whole_body(skeleton, profile, telling, facing)
        yaw = -twist if abs(twist) > limit else yaw
    pivot = position if is_astray or yaw else profile.pelvis_position
    goal = profile.pelvis_position if is_astray else pivot
    return planar(goal[0], goal[1], 0.0, yaw) @ planar(-pivot[0], -pivot[1], 0.0, 0.0)


def _veer(
    profile: RigProfile, role: Role, on_spot: SampledClip, moves: Floats, facing: float | None
) -> float | None:
    """How far off its role's course a gait goes, unless it is meant to."""
    x, y = moves[-1, :2, 3]
    travels = math.hypot(x, y) > 0.1 * profile.height
    if travels and abs(yaw_of(moves[-1])) < 0.03:
        direction = (x, y)
    elif not travels and (ground := ground_speed_of(profile, on_spot)) and ground.direction:
        direction = ground.direction
    else:
        return None
    veer = wrap_angle(heading_of(direction) - heading_of(role.direction))
    limit = math.radians(50 if travels and role.direction == DIRECTIONS[""] else 25)
    is_turned_too = facing is not None and abs(wrap_angle(facing - veer)) < limit
    # Feet alone give a course only roughly.
    if not travels:
        return 0.0 if abs(veer) <= math.radians(20) else veer if is_turned_too else None
    return veer if is_turned_too or abs(veer) < math.radians(10) else None


def _twist_of_whole_body(
    skeleton: Skeleton, profile: RigProfile, motion: SampledClip, facing: float
) -> float:
    if (head := profile.parts.get("head")) is None:
        return 0.0
    on_head, on_hips = (
        motion.node(node)[:, :3, :3] @ inverse(skeleton.rest[node, :3, :3])
        for node in (head, profile.pelvis)
    )
    glance = float(np.median(yaw_of(on_head @ inverse(on_hips))))
    if abs(glance) < _MAX_STANDING_TWIST:
        return facing
    looking = wrap_angle(facing + glance)
    return (
        0.0 if abs(looking) + abs(facing) <= abs(glance) + 1e-6 else min(facing, looking, key=abs)
    )
