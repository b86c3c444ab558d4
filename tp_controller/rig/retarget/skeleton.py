"""An armature at rest, as plain numbers that outlive the Blender data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...anim.skeleton import lineages_of
from ...maths.arrays import Floats
from ...maths.transforms import UP, affine, rotation_of, snap_to_axes, unit
from ..hierarchy import RigHierarchy

RIGIFY_SKELETON = "ORG-"


@dataclass(frozen=True, eq=False)
class RestPose:
    """Numbered like the nodes of its figure, so objects are counted too."""

    name: str
    names: list[str]
    parents: list[int | None]
    rest: Floats
    """(nodes, 4, 4), without scale."""
    sizes: Floats
    """The scale that was taken out of each."""
    tails: Floats
    bones: list[int]
    """The armature's bones. Of a Rigify rig, only those of the skeleton that it controls."""
    flesh: list[int]
    """The bones that move skin, as far as can be told."""
    origin: Floats
    """Of the armature's object."""
    is_rigify: bool

    @cached_property
    def joints(self) -> Floats:
        return self.rest[:, :3, 3]

    @cached_property
    def unrest(self) -> Floats:
        """From the world at rest into each node's own space."""
        turns = self.rest[:, :3, :3].transpose(0, 2, 1)
        return affine(turns, -(turns @ self.joints[..., None])[..., 0])

    @cached_property
    def span(self) -> float:
        return float(np.ptp([*self.joints[self.flesh], *self.tails[self.flesh]], axis=0).max())

    @cached_property
    def lineages(self) -> list[list[int]]:
        return lineages_of(self.parents)

    def fork(self, one: int, other: int) -> int:
        """The last ancestor that two nodes share."""
        return [node for node in self.lineages[one] if node in self.lineages[other]][-1]

    def between(self, top: int, bottom: int) -> list[int]:
        """The way down to `bottom` from where it parts with `top`."""
        return [node for node in self.lineages[bottom] if node not in self.lineages[top]]

    def tips(self, among: Sequence[int]) -> list[int]:
        inner = {node for each in among for node in self.lineages[each][:-1]}
        return [node for node in among if node not in inner]

    def floor(self, lows: Sequence[float] = (), up: Floats = UP) -> float:
        """Its maker's floor if feet come near that, or else how low they come.

        `lows` are the lowest joints of poses, which are better evidence than the rest pose.
        """
        lows = [*lows, float((self.joints[self.flesh] @ up).min())]
        for low in lows:
            for level in (float(self.origin @ up), 0.0):
                if -0.04 * self.span < low - level < 0.1 * self.span:
                    return level
        return lows[0]


def straightening(armature: Any) -> Floats:
    """Undoes how the user turned, tilted, mirrored or squashed the object, about its origin."""
    world = np.array(armature.matrix_world)
    size = abs(np.linalg.det(world[:3, :3])) ** (1 / 3)
    turn = snap_to_axes(
        unit(world[:3, :3].T).T * np.where(np.array(armature.scale) < 0.0, -1.0, 1.0)
    )
    return affine(turn * size, world[:3, 3]) @ np.linalg.pinv(world)


def read_skeleton(hierarchy: RigHierarchy, armature: Any, view: Floats) -> RestPose:
    """The armature, which is part of the figure, with `view` applied to the world."""
    worlds = [view @ np.array(part.matrix_world) for part in hierarchy.objects]
    owner = hierarchy.objects.index(armature)
    matrices, lengths, bones = [], [], []
    for index, node in enumerate(hierarchy.skeleton.nodes):
        bone = None if node.bone is None else hierarchy.target(index).bone
        local = np.eye(4) if bone is None else np.array(bone.matrix_local)
        matrices.append(worlds[node.owner] @ local)
        lengths.append(0.0 if bone is None else bone.length)
        if bone is not None and node.owner == owner:
            bones.append(index)
    rest = np.array(matrices)
    tails = rest[:, :3, 3] + rest[:, :3, 1] * np.array(lengths)[:, None]
    names = [node.name for node in hierarchy.skeleton.nodes]
    parents = [node.parent for node in hierarchy.skeleton.nodes]
    is_rigify = "torso" in armature.pose.bones and any(
        "IK_FK" in bone for bone in armature.pose.bones
    )
    originals = [node for node in bones if names[node].startswith(RIGIFY_SKELETON)]
    is_rigify = is_rigify and any(hierarchy.target(node).constraints for node in originals)
    if is_rigify:
        roots = [node for node in bones if names[node] == "root"]
        top = roots[0] if roots else bones[0] - 1
        parents = _joined_up(names, parents, originals, top, rest[:, :3, 3], tails)
        bones, flesh = roots + originals, originals
    else:
        flesh = _flesh(hierarchy, bones)
    sizes = np.maximum(np.linalg.norm(rest[:, :3, 1], axis=1), 1e-30)
    rest = affine(rotation_of(rest), rest[:, :3, 3])
    origin = worlds[owner][:3, 3]
    return RestPose(
        armature.name, names, parents, rest, sizes, tails, bones, flesh, origin, is_rigify
    )


def _flesh(hierarchy: RigHierarchy, bones: list[int]) -> list[int]:
    deforming = [node for node in bones if hierarchy.target(node).bone.use_deform] or bones
    # A root on the floor would pass for a foot, whatever the pose.
    parents = {hierarchy.skeleton.nodes[node].parent for node in bones}
    inner = [
        n for n in deforming if hierarchy.skeleton.nodes[n].parent in bones or n not in parents
    ]
    return inner or deforming


def _joined_up(
    names: list[str],
    parents: list[int | None],
    bones: list[int],
    root: int,
    heads: Floats,
    tails: Floats,
) -> list[int | None]:
    """Rigify hangs its skeleton's spine on controls. Its bones still lie end to end."""
    joined, lineages = list(parents), lineages_of(parents)
    near = 1e-3 * float(np.ptp(heads[bones], axis=0).max())
    # Palms hang on the deforming copy of the hand.
    kin = {names[node].replace(RIGIFY_SKELETON, "DEF-", 1): node for node in bones}
    for node in bones:
        ancestors = (kin.get(names[each], each) for each in lineages[node][:-1])
        above = [each for each in ancestors if each in bones and each != node]
        gaps = np.linalg.norm(tails[bones] - heads[node], axis=1)
        touching = [each for each, gap in zip(bones, gaps, strict=True) if gap < near]
        touching = [each for each in touching if node not in lineages[each]]
        joined[node] = above[-1] if above else touching[0] if touching else root
    return joined
