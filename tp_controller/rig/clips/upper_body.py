"""Which nodes make up the upper body, and when an attack lands."""

from typing import Any

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ..hierarchy import RigHierarchy
from .words import words_of

_ARM_WORDS = {"arm", "hand", "elbow", "shoulder", "wrist", "weapon"}


def upper_body(
    hierarchy: RigHierarchy,
    body: RigProfile,
    standing: SampledClip,
    stored: Any,
    warnings: list[str],
) -> frozenset[int]:
    """`standing` is in the character's own space."""
    everything = range(len(hierarchy.skeleton.nodes))
    if name := stored.upper_body_collection:
        data: Any = hierarchy.root.data
        if collection := getattr(data, "collections_all", {}).get(name):
            found = (
                hierarchy.skeleton.node_named(bone.name) for bone in collection.bones_recursive
            )
            return frozenset(index for index in found if index is not None)
        warnings.append(f'The upper body is to be "{name}", but there is no such bone collection.')
    if name := stored.upper_body_bone:
        if (top := hierarchy.skeleton.node_named(name)) is not None:
            return frozenset(
                index for index in everything if top in hierarchy.skeleton.lineages[index]
            )
        warnings.append(f'The upper body is to start at "{name}", but there is no such bone.')

    trunk = set(hierarchy.skeleton.lineages[body.pelvis])
    legs = {
        index for foot in body.feet for index in hierarchy.skeleton.lineages[foot.ball.node]
    } - trunk
    heights = (standing.first_pose)[:, 2, 3]
    # Hands hang below the hips, and their IK targets are no children of the spine.
    high = {
        index
        for index in everything
        if heights[index] > body.pelvis_height + 0.02 * body.height
        or _ARM_WORDS.intersection(words_of(hierarchy.skeleton.nodes[index].name))
    }
    lines = ((index, set(hierarchy.skeleton.lineages[index]) - trunk) for index in everything)
    return frozenset(index for index, line in lines if line & high and not line & legs)


def moment_of_impact(body: RigProfile, motion: SampledClip) -> float | None:
    """The share of a swing at which something moves fastest in front of the body."""
    if motion.curves.count < 8 or motion.curves.is_still:
        return None
    places = (motion.placement[:, None] @ motion.poses[:, :, :, 3:])[..., :3, 0]
    speeds = np.linalg.norm(np.diff(places, axis=0), axis=2)
    ahead = np.maximum(body.pelvis_position[1] - places[1:, :, 1], 0.0)
    is_outward = np.diff(places[:, :, 1], axis=0) < 0.25 * speeds
    force = (speeds * ahead * is_outward).max(axis=1)
    return float(np.argmax(force) + 1) / len(force) if force.any() else None
