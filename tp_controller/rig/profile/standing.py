"""Measures a character as it stands: its size, floor, feet, pelvis and sides."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import FootShape, RigProfile
from ...anim.skeleton import ROOT, Skeleton
from ...blender import data_paths
from ...maths.arrays import Floats
from ...maths.transforms import inverse, length, planar, transform_points
from ...maths.vectors import heading_of
from ..body_parts import LONG_BONES, SIDES
from ..bone_names import PELVIS_WORDS, plain_words, side_of, words_of
from ..clips.strides import stepping_feet
from ..hierarchy import RigHierarchy
from ..identify import is_skin
from ..sampler import PoseSampler
from .feet import (
    Surface,
    foot_of,
    lowest_of,
    one_a_leg,
    points_under,
    sole_of,
    soles_among,
    soles_over,
)
from .head import head_of
from .pins import MIN_PELVIS_HEIGHTS, pinned_feet, pinned_node, with_checked_pins

SOLE_BAND_HEIGHTS = 0.04
"""What is within this fraction of the height from the lowest point belongs to a foot."""
_OUTER_PARTS = ("head", "forearm", "hand", "shin", "foot")
_MAX_OTHER_JOINTS = 10
_CHAINS = [
    *((f"{side}_{near}", f"{side}_{far}") for side in SIDES for near, far in LONG_BONES.items()),
    *(("hips", f"{side}_thigh") for side in SIDES),
    *(("chest", f"{side}_upper_arm") for side in SIDES),
    ("hips", "head"),
]


def measured(
    profile: RigProfile,
    sampler: PoseSampler,
    standing: SampledClip,
    warnings: list[str],
    gait: SampledClip | None = None,
) -> RigProfile:
    """In the first sample of `standing`. With nothing to measure, `profile` comes back as it is.

    `gait` tells whether that pose holds some of the feet off the floor.
    """
    hierarchy, skeleton, pose = sampler.hierarchy, sampler.hierarchy.skeleton, standing.first_pose
    if hierarchy.is_bare:
        return profile
    positions = pose[:, :3, 3]
    with sampler.with_skins(standing) as depsgraph:
        to_standing = standing.placement[0] @ inverse(np.array(hierarchy.root.matrix_world))
        meshes = _without_props(list(_surfaces(hierarchy, depsgraph, to_standing)))
        surfaces = meshes or _joint_surfaces(skeleton, pose)
        points = np.concatenate([surface.points for surface in surfaces])
        low, high = points.min(axis=0), points.max(axis=0)
        height = max(high[2] - low[2], 0.1 * float((high - low).max()))
        if height < 1e-6:
            return profile
        profile = with_checked_pins(profile, skeleton, (positions - low) / height, warnings)
        band, top = SOLE_BAND_HEIGHTS * height, low[2] + height
        soles = [sole_of(e, skeleton, surfaces, positions, band) for e in pinned_feet(profile)]
        own = positions[ROOT]

        def is_on_origin(level: float) -> bool:
            """That is the maker's floor, when the feet agree. Bones end above the soles."""
            return bool(-0.025 * height < level - own[2] < (0.01 if meshes else 0.08) * height)

        if meshes and not soles and not is_on_origin(low[2]):
            soles = soles_over(low[2] + band, profile, skeleton, surfaces, positions, band)
        lowest = min(map(lowest_of, soles), default=low[2])
        floor = own[2] if is_on_origin(lowest) else lowest
        level = max(lowest, floor)
        full_height = _full_height(surfaces, float(top - floor), float(lowest - low[2]))

        def feet_within(bands: int) -> tuple[FootShape, ...]:
            top = level + bands * band
            found = soles or soles_among(
                skeleton, points_under(top, skeleton, surfaces), positions / height
            )
            return tuple(foot_of(e, pose, top) for e in one_a_leg(profile, skeleton, found))

        def stepping(feet: tuple[FootShape, ...]) -> int:
            assert gait is not None
            pelvis = _pelvis(skeleton, feet, (positions[:, 2] - floor) / height)
            trial = replace(profile, height=height, pelvis=pelvis, feet=feet)
            return len(stepping_feet(trial, gait))

        feet = feet_within(1)
        # An animal's idle may hold up a pair of feet, as when it sits.
        if gait is not None and (count := stepping(feet)) < (2 if profile.parts else 4):
            wanted = 2 if count < 2 else 4
            feet = next((e for e in map(feet_within, (2, 4)) if stepping(e) >= wanted), feet)
    if (pelvis := pinned_node(profile, "hips")) is None:
        pelvis = _pelvis(skeleton, feet, (positions[:, 2] - floor) / height)
        # Legs may meet at the tail of a root bone that starts well outside the body.
        if length(positions[pelvis] - positions[pelvis].clip(low, high)) > band:
            pelvis = profile.parts.get("hips", pelvis)
    middle = positions[pelvis, :2] if pelvis != ROOT else (low[:2] + high[:2]) / 2
    reach = max(0.15 * height, 0.3 * float((high - low)[:2].max()) if len(feet) > 2 else 0.0)
    return replace(
        profile,
        height=full_height,
        origin=np.array([*(own[:2] if length(own[:2] - middle) < reach else middle), floor]),
        pelvis=pelvis,
        pelvis_height=float(positions[pelvis, 2] - floor),
        pelvis_axes=(planar(0.0, 0.0, 0.0, -front_of(sampler.home)) @ pose[pelvis])[:3, :3],
        joints=_joints(profile, skeleton, pelvis, feet),
        links=_links(profile, skeleton),
        feet=feet,
        head=head_of(profile, skeleton),
        sides=_sides(profile, skeleton),
        thickness=float((high - low)[:2].min()) * 0.7,
    )


def front_of(matrix: Floats) -> float:
    """The heading of an object's front, by Blender's custom."""
    side = matrix[:2, 0] * (1.0 if np.linalg.det(matrix[:3, :3]) >= 0.0 else -1.0)
    is_level = math.hypot(*side) > abs(matrix[2, 0])
    return math.atan2(side[1], side[0]) if is_level else heading_of(tuple(-matrix[:2, 1]))


def _joints(
    profile: RigProfile, skeleton: Skeleton, pelvis: int, feet: tuple[FootShape, ...]
) -> tuple[int, ...]:
    """A root or a control may stay behind when the body travels, so those are left out."""
    lineages = skeleton.lineages
    legs = Counter(node for foot in feet for node in lineages[foot.ball.node])
    own = {node for foot in feet for node in lineages[foot.ball.node][-4:] if legs[node] == 1}
    others = [node for part, node in profile.parts.items() if part.endswith(_OUTER_PARTS)]
    if not others:
        others = [node for node, lineage in enumerate(lineages) if pelvis in lineage[:-1]]
        others = [node for node in others if skeleton.nodes[node].deforms] or others
        others = others[:: len(others) // _MAX_OTHER_JOINTS + 1]
    return tuple(sorted(own.union(others).difference(lineages[pelvis])))


def _links(profile: RigProfile, skeleton: Skeleton) -> tuple[tuple[int, int], ...]:
    links: set[tuple[int, int]] = set()
    for near, far in _CHAINS:
        lineage = skeleton.lineages[profile.parts.get(far, ROOT)]
        if (top := profile.parts.get(near)) in lineage:
            links.update(itertools.pairwise(lineage[lineage.index(top) :]))
    return tuple(sorted(links))


def _sides(profile: RigProfile, skeleton: Skeleton) -> Floats:
    """1 or -1 for the first two joints of a limb, and half that beyond them."""
    sides = np.array([side_of(plain_words(node.name)) for node in skeleton.nodes], dtype=np.float64)
    for part in sorted(profile.parts, key=lambda each: each in profile.pinned):
        if side := side_of(words_of(part)):
            sides[[profile.parts[part] in lineage for lineage in skeleton.lineages]] = side
    depths = np.array([np.count_nonzero(sides[lineage]) for lineage in skeleton.lineages])
    return np.where(depths <= 2, sides, sides / 2)


def _surfaces(hierarchy: RigHierarchy, depsgraph: Any, to_standing: Floats) -> Iterator[Surface]:
    shapes = {bone.custom_shape for e in hierarchy.objects if e.pose for bone in e.pose.bones}
    for index, node in enumerate(hierarchy.skeleton.nodes):
        part = hierarchy.objects[node.owner]
        if node.bone is not None or part in shapes or (index != ROOT and not part.visible_get()):
            continue
        evaluated: Any = part.evaluated_get(depsgraph)
        if part.type == "MESH":
            points = data_paths.read_rows(evaluated.data.vertices, "co", 3)
        elif part.type in ("CURVE", "SURFACE", "FONT", "META"):
            points = np.array(evaluated.bound_box)
        else:
            continue
        if len(points) and np.isfinite(points).all():
            points = transform_points(to_standing @ np.array(evaluated.matrix_world), points)
            skin = evaluated if part.type == "MESH" and is_skin(part) else None
            yield Surface(points, index, skin)


def _without_props(surfaces: list[Surface]) -> list[Surface]:
    """A skinned body is measured without what it carries, unless it is only a small part."""
    if not (skins := [surface for surface in surfaces if surface.skin is not None]):
        return surfaces
    own, whole = (np.ptp(np.concatenate([e.points[:, 2] for e in s])) for s in (skins, surfaces))
    return surfaces if own < 0.5 * whole else skins


def _full_height(surfaces: list[Surface], standing: float, under_feet: float) -> float:
    """An idle slouches. The skin as it was modelled gives the height, if it stands up straight."""
    if any(surface.skin is None for surface in surfaces):
        return standing
    levels = []
    for surface in surfaces:
        part = surface.skin.original
        up = np.array(part.matrix_world)[2]
        levels.append(data_paths.read_rows(part.data.vertices, "co", 3) @ up[:3] + up[3])
    modelled = float(np.ptp(np.concatenate(levels))) - under_feet
    return modelled if 0.97 * standing < modelled < 1.2 * standing else standing


def _joint_surfaces(skeleton: Skeleton, pose: Floats) -> list[Surface]:
    """Joints in place of a skin. Tails count only upwards, since importers make them up."""
    nodes = skeleton.nodes
    bones = [index for index in skeleton.bones if nodes[index].deforms] or skeleton.bones
    parents = {nodes[index].parent for index in bones}
    # A root on the floor is no foot, unless there is nothing else.
    limbs = [index for index in bones if nodes[nodes[index].parent or ROOT].bone is not None]
    surfaces, span = [], float(np.ptp(pose[bones or [ROOT], :3, 3], axis=0).max())
    for index in limbs if len(limbs) > 3 else bones:
        head = pose[index, :3, 3]
        tail = head + pose[index, :3, 1] * nodes[index].length
        drop, above_root = head[2] - tail[2], head[2] - pose[ROOT, 2, 3]
        is_shin = index not in parents and drop > 0.3 * above_root > 0
        is_real = (drop < 0.0 or is_shin) and length(tail - head) < 0.5 * span
        ends = [head, tail] if is_real or len(bones) < 4 else [head]
        surfaces.append(Surface(np.array(ends), index))
    return surfaces or [Surface(pose[:, :3, 3], ROOT)]


def _pelvis(skeleton: Skeleton, feet: tuple[FootShape, ...], heights: Floats) -> int:
    """Where the legs meet; failing that, the raised node that carries the most others."""
    lineages = skeleton.lineages
    raised = np.flatnonzero(heights > MIN_PELVIS_HEIGHTS).tolist()
    if len(feet) > 1:
        shared = set.intersection(*(set(lineages[foot.ball.node]) for foot in feet))
        if (meeting := max(shared, key=lambda index: len(lineages[index]))) in raised:
            return meeting
    carried = Counter(index for lineage in lineages for index in lineage)
    named = [i for i in raised if PELVIS_WORDS.intersection(plain_words(skeleton.nodes[i].name))]
    highest = max(skeleton.bones, key=lambda index: (heights[index], -index), default=ROOT)
    return max(named or raised, key=carried.__getitem__, default=highest)
