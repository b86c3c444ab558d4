"""Brings the Bone Map into a profile, unless the bones that the user has pinned make no sense."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...anim.profile import RigProfile
from ...anim.skeleton import Skeleton
from ...errors import Error, WarningText
from ...maths.arrays import Floats
from ...maths.transforms import length
from ..body_parts import LEG, SIDES
from ..bone_map import check_version, pinned_bones
from ..cache import cached, digest_of
from ..sampler import PoseSampler
from .humanoid import humanoid_of
from .rest_pose import straightening

MIN_PELVIS_HEIGHTS = 0.12
"""A node that is lower than this fraction of the height is a root, and not a pelvis."""
_MAX_FOOT_HEIGHTS = 0.4
_MAX_HIP_GAP_HEIGHTS = 0.25
_LEG_PARTS = frozenset(f"{side}_{part}" for side in SIDES for part in LEG)


def with_parts(profile: RigProfile, sampler: PoseSampler, warnings: list[str]) -> RigProfile:
    """A guess counts only if it makes a whole humanoid, or if the user has corrected it."""
    hierarchy, rig = sampler.hierarchy, sampler.hierarchy.root
    if not rig.pose or not rig.pose.bones:
        return profile
    pinned, view = pinned_bones(rig), straightening(rig)
    axes = (view @ np.array(rig.matrix_world))[:3, :3] / rig.matrix_world.median_scale
    meshes: list[Any] = [part for part in hierarchy.objects if part.type == "MESH"]
    skins = [(len(each.data.vertices), each.vertex_groups.keys()) for each in meshes]
    key = digest_of("parts", sampler.digest, pinned, skins, np.sign(np.round(axes, 3)) + 0.0)
    try:
        check_version(rig)
        humanoid = cached(
            key,
            lambda: humanoid_of(hierarchy, rig, view),
            lambda e: 4 * e.rest.matrices.nbytes + e.skin.points.nbytes,
        )
    except Error as error:
        warnings.append(WarningText(str(error), "Bone map not used"))
        return profile
    if humanoid.missing and not pinned:
        return profile
    spine = humanoid.spine if {"hips", "chest"} <= humanoid.parts.keys() else ()
    return replace(profile, parts=humanoid.parts, spine=tuple(spine), pinned=frozenset(pinned))


def pinned_node(profile: RigProfile, part: str) -> int | None:
    return profile.parts.get(part) if part in profile.pinned else None


def pinned_feet(profile: RigProfile) -> list[int]:
    """The ends of both legs, if a part of either is pinned. A leg without a foot has its shin."""
    if profile.pinned.isdisjoint(_LEG_PARTS):
        return []
    parts = profile.parts
    ends = (parts.get(f"{side}_foot", parts.get(f"{side}_shin")) for side in SIDES)
    return [end for end in ends if end is not None]


def with_checked_pins(
    profile: RigProfile, skeleton: Skeleton, positions: Floats, warnings: list[str]
) -> RigProfile:
    """`positions` are the standing nodes', measured in heights and from the lowest point."""
    if (fault := _fault(profile, skeleton, positions)) is None:
        return profile
    warnings.append(
        WarningText(
            f"The bone map is not used, since {fault}. Correct it in Tune > Bone Map.",
            "Bone map not used",
        )
    )
    return replace(profile, parts={}, spine=(), pinned=frozenset())


def _fault(profile: RigProfile, skeleton: Skeleton, positions: Floats) -> str | None:
    parts, heights, lineages = profile.parts, positions[:, 2], skeleton.lineages
    if not profile.pinned.isdisjoint(_LEG_PARTS):
        feet = pinned_feet(profile)
        if len(feet) < 2 or feet[0] in lineages[feet[1]] or feet[1] in lineages[feet[0]]:
            return "it does not give two separate legs, each with a foot or a shin"
        for side, foot in zip(SIDES, feet, strict=True):
            joints = (parts.get(f"{side}_{part}", foot) for part in ("thigh", "shin"))
            if heights[foot] > min(_MAX_FOOT_HEIGHTS, *(heights[joint] for joint in joints)):
                return f'"{skeleton.nodes[foot].name}" is not at the bottom of the {side} leg'
    thighs = [parts[part] for side in SIDES if (part := f"{side}_thigh") in parts]
    if (hips := pinned_node(profile, "hips")) is not None:
        gap = length(positions[hips] - positions[thighs].mean(axis=0)) if thighs else 0.0
        if heights[hips] < MIN_PELVIS_HEIGHTS or gap > _MAX_HIP_GAP_HEIGHTS or hips in thighs:
            return f'its hips, "{skeleton.nodes[hips].name}", are not where the legs meet'
    if (chest := pinned_node(profile, "chest")) is not None:
        legs = {parts[part] for part in _LEG_PARTS & parts.keys()}
        if heights[chest] < MIN_PELVIS_HEIGHTS or legs.intersection(lineages[chest]):
            return f'its chest, "{skeleton.nodes[chest].name}", is not above the legs'
    return None
