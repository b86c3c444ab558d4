"""A skeleton's rest pose in the world, with its bones parented as in a body."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object

from ...anim.skeleton import Skeleton, lineages_of
from ...maths.arrays import Floats
from ...maths.transforms import (
    UP,
    affine,
    inverse,
    rotation_of,
    snap_to_axes,
    transform_point,
    unit,
)
from ..bone_map import pinned_bones
from ..hierarchy import RigHierarchy
from .body_hierarchy import body_hierarchy

RIGIFY_ORIGINAL = "ORG-"


@dataclass(frozen=True, eq=False)
class RestPose:
    """Its nodes are numbered as in the skeleton, so objects are counted too."""

    name: str
    names: list[str]
    parents: list[int | None]
    matrices: Floats
    """(nodes, 4, 4), without scale."""
    scales: Floats
    tails: Floats
    bones: list[int]
    """The armature's bones. Of a control rig, only those of the skeleton that it controls."""
    deforming: list[int]
    """The bones that move skin, as far as can be told."""
    origin: Floats
    """The position of the armature's object."""
    is_rigify: bool

    @cached_property
    def joints(self) -> Floats:
        return self.matrices[:, :3, 3]

    @cached_property
    def inverses(self) -> Floats:
        return inverse(self.matrices)

    @cached_property
    def span(self) -> float:
        joints, tails = self.joints[self.deforming], self.tails[self.deforming]
        # Importers make up tails, some of them many times as long as the whole skeleton.
        limit = 0.5 * np.ptp(joints, axis=0).max() or np.inf
        tails = tails[np.linalg.norm(tails - joints, axis=1) < limit]
        return float(np.ptp([*joints, *tails], axis=0).max())

    @cached_property
    def lineages(self) -> list[list[int]]:
        return lineages_of(self.parents)

    def fork(self, one: int, other: int) -> int:
        """The last ancestor that two nodes share."""
        return [node for node in self.lineages[one] if node in self.lineages[other]][-1]

    def between(self, top: int, bottom: int) -> list[int]:
        """The chain down to `bottom` from where it parts with `top`."""
        return [node for node in self.lineages[bottom] if node not in self.lineages[top]]

    def tips(self, among: Sequence[int]) -> list[int]:
        inner = {node for each in among for node in self.lineages[each][:-1]}
        return [node for node in among if node not in inner]

    def carried(self, node: int, point: Floats, poses: Floats, scale: float) -> Floats:
        """Where a node takes a point of the rest pose, in poses that are `scale` times its size."""
        return transform_point(poses[:, node], transform_point(self.inverses[node], point) * scale)

    def floor(self, lows: Sequence[float] = (), up: Floats = UP) -> float:
        """Its maker's floor if the feet come near that, or else how low they come.

        `lows` are the lowest joints of poses, which are better evidence than the rest pose.
        """
        lows = [*lows, float((self.joints[self.deforming] @ up).min())]
        for low in lows:
            for level in (float(self.origin @ up), 0.0):
                if -0.04 * self.span < low - level < 0.1 * self.span:
                    return level
        return lows[0]


def straightening(armature: Object) -> Floats:
    """Undoes how the user turned, tilted, mirrored or squashed the object, about its origin."""
    world = np.array(armature.matrix_world)
    size = abs(np.linalg.det(world[:3, :3])) ** (1 / 3)
    axes = unit(world[:3, :3].T).T * np.where(np.array(armature.scale) < 0.0, -1.0, 1.0)
    return affine(snap_to_axes(axes) * size, world[:3, 3]) @ inverse(world)


def read_rest_pose(hierarchy: RigHierarchy, armature: Any, view: Floats) -> RestPose:
    """For one of the hierarchy's armatures, with `view` applied to the world."""
    skeleton, owner = hierarchy.skeleton, hierarchy.objects.index(armature)
    nodes = skeleton.nodes
    worlds = view @ np.array([part.matrix_world for part in hierarchy.objects])
    matrices = worlds[[node.owner for node in nodes]]
    matrices[skeleton.bones] = matrices[skeleton.bones] @ skeleton.rest[skeleton.bones]
    heads, axes = matrices[:, :3, 3], matrices[:, :3, 1]
    tails = heads + axes * np.array([[node.length] for node in nodes])
    names, parents = [node.name for node in nodes], [node.parent for node in nodes]
    bones = [index for index in skeleton.bones if nodes[index].owner == owner]
    originals = [index for index in bones if names[index].startswith(RIGIFY_ORIGINAL)]
    is_rigify = (
        "torso" in armature.pose.bones
        and any("IK_FK" in bone for bone in armature.pose.bones)
        and any(hierarchy.target(index).constraints for index in originals)
    )
    if is_rigify:
        roots = [index for index in bones if names[index] == "root"]
        top = roots[0] if roots else bones[0] - 1
        parents = _rigify_parents(skeleton, originals, top, heads, tails)
        bones, deforming = roots + originals, originals
    elif body := _body_of(hierarchy, armature, bones, heads, tails):
        parents = [body.get(node, parent) for node, parent in enumerate(parents)]
        bones, deforming = sorted(body), sorted(list(body)[1:])
    else:
        deforming = [index for index in bones if nodes[index].deforms] or bones
        # A root on the floor would pass for a foot, whatever the pose.
        roots = [each for each in bones if parents[each] not in bones]
        carrying = set(roots).intersection(parents[each] for each in bones)
        deforming = [index for index in deforming if index not in carrying] or deforming
    rest, origin = affine(rotation_of(matrices), heads), worlds[owner, :3, 3]
    scales = np.maximum(np.linalg.norm(axes, axis=1), 1e-30)
    return RestPose(
        armature.name, names, parents, rest, scales, tails, bones, deforming, origin, is_rigify
    )


def _body_of(
    hierarchy: RigHierarchy, armature: Object, bones: list[int], heads: Floats, tails: Floats
) -> dict[int, int]:
    """Empty for a plain skeleton, and where the user has put controls in the bone map."""
    body = body_hierarchy(hierarchy, bones, heads, tails) or {}
    controls = {hierarchy.skeleton.nodes[bone].name for bone in bones if bone not in body}
    return body if controls.isdisjoint(pinned_bones(armature).values()) else {}


def _rigify_parents(
    skeleton: Skeleton, bones: list[int], root: int, heads: Floats, tails: Floats
) -> list[int | None]:
    """Rigify hangs its skeleton's spine on controls. Its bones still lie end to end."""
    nodes, lineages = skeleton.nodes, skeleton.lineages
    parents = [node.parent for node in nodes]
    near = 1e-3 * float(np.ptp(heads[bones], axis=0).max())
    # Palms hang on the deforming copy of the hand.
    originals = {nodes[bone].name.replace(RIGIFY_ORIGINAL, "DEF-", 1): bone for bone in bones}
    for bone in bones:
        ancestors = (originals.get(nodes[each].name, each) for each in lineages[bone][:-1])
        above = [each for each in ancestors if each in bones and each != bone]
        gaps = np.linalg.norm(tails[bones] - heads[bone], axis=1)
        touching = [each for each, gap in zip(bones, gaps, strict=True) if gap < near]
        touching = [each for each in touching if bone not in lineages[each]]
        parents[bone] = above[-1] if above else touching[0] if touching else root
    return parents
