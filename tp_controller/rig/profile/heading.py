"""Which way a character faces: the way that its gait goes, or that its sides and toes point."""

import math

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...anim.skeleton import Skeleton
from ...maths.arrays import Floats
from ...maths.vectors import heading_of, wrap_angle
from ..clips.strides import ground_speed_of
from ..clips.travel import heading_by_sides, pelvis_path
from ..sampler import PoseSampler
from .standing import ankle_of


def find_heading(
    profile: RigProfile, sampler: PoseSampler, standing: SampledClip, gait: SampledClip | None
) -> float:
    front = _front_of(sampler.home)
    by_sides = heading_by_sides(profile, gait or standing)
    by_toes = _heading_by_toes(profile, sampler.hierarchy.skeleton, standing)
    if gait is not None and (course := _course(profile, gait)) is not None:
        # Names can be mirrored and toes can mislead, but together they outvote a backward walk.
        against = [h for h in (by_sides, by_toes) if h is not None and not _agree(h, course)]
        if len(against) < 2 or not _agree(*against):
            return _snapped(course, front, 8)
    guess = by_sides if by_sides is not None else by_toes
    return front if guess is None else _snapped(guess, front, 35)


def _heading_by_toes(profile: RigProfile, skeleton: Skeleton, motion: SampledClip) -> float | None:
    """Soles reach further in front of the ankles than behind them."""
    if len(profile.feet) < 2:
        return None
    reaches = []
    for foot in profile.feet:
        outline = np.array([motion.path(point)[0] for point in foot.outline])
        middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
        reaches.append(middle - motion.position(ankle_of(foot, skeleton))[0])
    x, y, _ = np.mean(reaches, axis=0)
    return heading_of((x, y)) if math.hypot(x, y) > 0.015 * profile.height else None


def _course(profile: RigProfile, gait: SampledClip) -> float | None:
    if (path := pelvis_path(profile, gait, may_turn=True)) is not None:
        x, y, yaw = path[-1] - path[0]
        # On an arc, the chord is half the turn away from the way that it set out.
        return heading_of((x, y)) - yaw / 2 if math.hypot(x, y) > 0.1 * profile.height else None
    ground = ground_speed_of(profile, gait)
    return heading_of(ground.direction) if ground and ground.direction else None


def _agree(one: float, other: float) -> bool:
    return abs(wrap_angle(one - other)) < math.radians(50)


def _front_of(matrix: Floats) -> float:
    """The heading of an object's front, by Blender's custom."""
    side = matrix[:2, 0] * (1.0 if np.linalg.det(matrix[:3, :3]) >= 0.0 else -1.0)
    is_level = math.hypot(*side) > abs(matrix[2, 0])
    return math.atan2(side[1], side[0]) if is_level else heading_of(tuple(-matrix[:2, 1]))


def _snapped(heading: float, front: float, max_degrees: float) -> float:
    """Characters are built along an axis, so a heading that is close to one means that one."""
    axis = wrap_angle(front + round((heading - front) / (math.pi / 2)) % 4 * math.pi / 2)
    return axis if abs(wrap_angle(axis - heading)) < math.radians(max_degrees) else heading
