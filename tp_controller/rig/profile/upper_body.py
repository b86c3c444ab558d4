"""Which nodes the upper-body layer moves."""

from typing import Any

from ...anim.animation_set import AnimationSet
from ...blender.protocols import StoredCharacter
from ...errors import WarningText
from ..body_parts import ARM, SIDES
from ..bone_names import ARM_WORDS, words_of
from ..hierarchy import RigHierarchy
from .pins import pinned_node

_UPPER_PARTS = ("chest", "neck", "head", *(f"{side}_{part}" for side in SIDES for part in ARM))


def find_upper_body(
    hierarchy: RigHierarchy,
    animation_set: AnimationSet,
    stored: StoredCharacter,
    warnings: list[str],
) -> frozenset[int]:
    skeleton = hierarchy.skeleton
    if name := stored.upper_body_collection:
        data: Any = hierarchy.root.data
        if collection := getattr(data, "collections_all", {}).get(name):
            found = (skeleton.node_named(bone.name) for bone in collection.bones_recursive)
            return frozenset(index for index in found if index is not None)
        warnings.append(
            WarningText(
                f'The upper body is to be "{name}", but there is no such bone collection.',
                "Upper body not found",
            )
        )
    if name := stored.upper_body_bone:
        if (top := skeleton.node_named(name)) is not None:
            return frozenset(lineage[-1] for lineage in skeleton.lineages if top in lineage)
        warnings.append(
            WarningText(
                f'The upper body is to start at "{name}", but there is no such bone.',
                "Upper body not found",
            )
        )
    return _by_anatomy(animation_set)


def _by_anatomy(animation_set: AnimationSet) -> frozenset[int]:
    """The spine, head and arms, their controls and what hangs on them, unless it moves a leg."""
    skeleton, profile = animation_set.skeleton, animation_set.profile
    feet = [foot.ball.node for foot in profile.feet]
    limbs = [set(skeleton.lineages[foot]) for foot in feet]
    trunk = skeleton.influences(profile.pelvis)
    if len(limbs) > 1:
        trunk |= set.intersection(*limbs)
    legs = set().union(*limbs) - trunk
    lower = trunk.union(*map(skeleton.influences, feet))

    known = [*profile.spine, *(profile.parts[p] for p in _UPPER_PARTS if p in profile.parts)]
    upper = set().union(*map(skeleton.influences, known))
    if pinned_node(profile, "chest") is None:
        # Whatever is high may be meant too. Hands hang low, and need not be children of the spine.
        heights = animation_set.standing.first_pose[:, 2, 3] - profile.pelvis_height
        for index, node in enumerate(skeleton.nodes):
            if heights[index] > 0.02 * profile.height or ARM_WORDS & {*words_of(node.name)}:
                upper.add(index)
    upper -= lower
    lines = (line for line in skeleton.lineages if upper.intersection(line))
    return frozenset(line[-1] for line in lines if legs.isdisjoint(line)) - lower
