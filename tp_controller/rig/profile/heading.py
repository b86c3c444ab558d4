"""Which way a character faces. Its gaits, toes, knees and names each have a vote."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...anim.skeleton import ROOT, Skeleton
from ...maths.arrays import Floats
from ...maths.transforms import inverse, length, unit, yaw_of
from ...maths.vectors import heading_of, wrap_angle
from ..body_parts import SIDES
from ..clips.posture import unturned, yaws_of
from ..clips.rehearsal import Rehearsal
from ..sampler import PoseSampler
from .feet import ankle_of
from .standing import front_of

# Names can be mirrored, toes can mislead and a walk can go backwards. Any two outvote the third.
_NAMED_GAIT, _FURTHER_GAIT, _NAMELESS_GAITS = 1.0, 0.4, 0.6
_TOES, _SIDES, _PINNED_SIDES, _KNEES, _CUSTOM = 0.8, 0.7, 1.7, 0.3, 0.35
_MAX_ANKLE_HEIGHTS = 0.15


class _Vote(NamedTuple):
    forward: float
    weight: float


def with_forward(
    profile: RigProfile,
    skeleton: Skeleton,
    standing: SampledClip,
    gaits: Sequence[Rehearsal],
    nameless: Sequence[Rehearsal] = (),
) -> RigProfile:
    """`gaits` are meant to go forwards. `nameless` ones may go any way."""
    courses = [each.course for each in gaits if each.course is not None]
    others = [each.course for each in nameless if each.course is not None]
    is_pinned = any(part.startswith(SIDES) for part in profile.pinned)
    body = (
        (_by_sides(profile, standing), _PINNED_SIDES if is_pinned else _SIDES),
        (_by_toes(profile, skeleton, standing), _TOES),
    )
    # Of those that win, the first says exactly where the front is.
    votes = [
        *(_Vote(e, _FURTHER_GAIT if at else _NAMED_GAIT) for at, e in enumerate(courses)),
        *(_Vote(forward, weight) for forward, weight in body if forward is not None),
        *(_Vote(each, _NAMELESS_GAITS / len(others)) for each in others),
        _Vote(0.0, _CUSTOM),
    ]
    if (by_knees := _by_knees(profile, standing)) is not None:
        votes.append(_Vote(by_knees, _KNEES))
    winner = max(votes, key=lambda v: sum(e.weight for e in votes if _agree(e.forward, v.forward)))
    return replace(profile, forward=next(e for e in votes if _agree(e.forward, winner.forward))[0])


def _agree(one: float, other: float, max_degrees: float = 50.0) -> bool:
    return abs(wrap_angle(one - other)) < math.radians(max_degrees)


def _from_pelvis(profile: RigProfile, standing: SampledClip, vectors: Floats) -> Floats:
    """A vector for each sample, as the pelvis sees it on average, in heights."""
    return unturned(vectors[:, :2], yaws_of(profile, standing)).mean(axis=0) / profile.height


def _by_sides(profile: RigProfile, standing: SampledClip) -> float | None:
    if 1 not in profile.sides or -1 not in profile.sides:
        return None
    standing = standing.at_start
    sides = [np.flatnonzero(profile.sides == side).tolist() for side in (1, -1)]
    # The hip joints are fixed to the pelvis, however a stance twists the rest.
    if not profile.pinned and all(f"{side}_thigh" in profile.parts for side in SIDES):
        sides = [[profile.parts[f"{side}_thigh"]] for side in SIDES]
    left, right = (np.median(standing.positions(nodes), axis=1) for nodes in sides)
    x, y = _from_pelvis(profile, standing, left - right)
    return heading_of((y, -x)) if math.hypot(x, y) > 0.02 else None


def _by_toes(profile: RigProfile, skeleton: Skeleton, standing: SampledClip) -> float | None:
    """Soles reach further in front of the ankles than behind them."""
    if len(profile.feet) < 2:
        return None
    standing, reaches, bends = standing.at_start, [], []
    for foot in profile.feet:
        outline = np.array([standing.path(point) for point in foot.outline])
        middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
        ankle = ankle_of(foot, skeleton)
        joint, above = (standing.position(e) for e in (ankle, skeleton.nodes[ankle].parent or ROOT))
        reaches.append(middle - joint)
        is_knee = (joint - middle)[0, 2] > _MAX_ANKLE_HEIGHTS * profile.height
        bends.append((joint - above) * is_knee)
    (x, y), bend = (_from_pelvis(profile, standing, np.mean(e, axis=0)) for e in (reaches, bends))
    # Where a leg has no foot bone, a bent knee would leave any sole behind it.
    return heading_of((x, y)) if math.hypot(x, y) > max(0.015, 3.0 * length(bend)) else None


def _by_knees(profile: RigProfile, standing: SampledClip) -> float | None:
    legs = [[profile.parts.get(f"{s}_{p}", -1) for p in ("thigh", "shin", "foot")] for s in SIDES]
    if np.min(legs) < 0:
        return None
    bends = []
    for leg in legs:
        hip, knee, ankle = standing.positions(leg).swapaxes(0, 1)
        along = unit(ankle - hip)
        bends.append(knee - hip - along * ((knee - hip) * along).sum(axis=1, keepdims=True))
    x, y = _from_pelvis(profile, standing, np.mean(bends, axis=0))
    return heading_of((x, y)) if math.hypot(x, y) > 0.01 else None


def find_heading(
    profile: RigProfile, sampler: PoseSampler, standing: SampledClip, gait: SampledClip | None
) -> float:
    """The way that it faces in the scene. Clips that were captured otherwise are turned to it."""
    front = front_of(sampler.home)
    stands = float(yaws_of(profile, standing).mean()) + profile.forward
    if gait is None:
        return _snapped(stands, front, 35)
    yaws = yaws_of(profile, gait)
    walks = float(yaws.mean()) + profile.forward
    if _agree(walks, stands, 15):
        return _snapped(walks, front, 8)
    built = _as_built(profile, sampler)
    if built is not None and (_agree(built, stands, 35) or _agree(built, walks, 35)):
        square = _snapped(built, front, 35)
        return _snapped(walks, front, 8) if _agree(walks, square, 8) else square
    return _snapped(walks, front, 8)


def _as_built(profile: RigProfile, sampler: PoseSampler) -> float | None:
    """The way that its rest pose faces, if that stands up."""
    skeleton = sampler.hierarchy.skeleton
    if skeleton.nodes[profile.pelvis].bone is None or skeleton.nodes[profile.pelvis].owner:
        return None
    change = (sampler.home @ skeleton.rest[profile.pelvis])[:3, :3] @ inverse(profile.pelvis_axes)
    is_upright = change[2, 2] > 0.7 * length(change[:, 2])
    return float(yaw_of(change)) + profile.forward if is_upright else None


def _snapped(heading: float, front: float, max_degrees: float) -> float:
    """Characters are built along an axis, so a heading that is close to one means that one."""
    axis = wrap_angle(front + round((heading - front) / (math.pi / 2)) % 4 * math.pi / 2)
    return axis if _agree(axis, heading, max_degrees) else wrap_angle(heading)
