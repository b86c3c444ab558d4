"""Links two humanoids part by part.

Long bones and fingers point exactly as their sources do. The trunk, head, shoulders and feet turn
as theirs do, from their own rest: a build has its own curve of the back and its own slope of foot.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...maths.arrays import Floats
from ...maths.transforms import best_rotation, degrees_of, snap_to_axes, swing
from ..body_parts import ARM, FINGERS, LEG, LONG_BONES, SIDES
from ..profile.humanoid import Humanoid
from .links import BoneLink, BoneLinks


def trunk_corners(body: Humanoid) -> list[int]:
    return [*body.both("thigh"), *body.both("upper_arm")]


def link_humanoids(source: Humanoid, target: Humanoid, namesakes: Mapping[int, int]) -> BoneLinks:
    return _Linker(source, target).run(namesakes)


class _Linker:
    def __init__(self, source: Humanoid, target: Humanoid) -> None:
        self._source, self._target = source, target
        scale = target.leg_length / source.leg_length
        self._links = BoneLinks(source.rest, target.rest, scale, list(target.rest.parents))
        self._alignments: dict[int, Floats] = {}
        given, own = (body.rest.joints[trunk_corners(body)] for body in (source, target))
        rotation = best_rotation(own - own.mean(axis=0), given - given.mean(axis=0))
        snapped = snap_to_axes(rotation)
        self._facing = snapped if degrees_of(rotation @ snapped.T) < 25 else rotation

    def run(self, namesakes: Mapping[int, int]) -> BoneLinks:
        chest = self._trunk()
        for side in SIDES:
            self._arm(side, chest)
            self._leg(side)
        # Twist bones, props and tails follow too, between skeletons of one family.
        links, rest = self._links.by_bone, self._target.rest
        carriers = {node for bone in links for node in rest.lineages[bone]}
        for bone in sorted(set(namesakes) - carriers, key=lambda n: len(rest.lineages[n])):
            above, node = rest.parents[bone], namesakes[bone]
            if above in links and links[above].source == self._source.rest.parents[node]:
                self._link(bone, node, self._alignments[above], above)
        self._strays()
        return self._links

    def _strays(self) -> None:
        """Skin that hangs on a control or beside its limb, as exports leave it, must go along."""
        target, links = self._target, self._links.by_bone
        rest, parts = target.rest, {node: part for part, node in target.parts.items()}
        roots = {bone for bone in links if links[bone].is_placed} - {target.parts["hips"]}
        body = [bone for bone in links if bone not in roots]
        weighted = {node for bone in target.skin.weighted for node in rest.lineages[bone]}
        weighted = weighted.intersection(rest.bones) - links.keys()
        toes = target.both("toe")
        for bone in sorted(weighted, key=lambda node: (len(rest.lineages[node]), node)):
            gaps = np.linalg.norm(rest.joints[body] - rest.joints[bone], axis=1)
            nearest, movers = (
                body[int(gaps.argmin())],
                target.skin.influences.get(bone, set(rest.lineages[bone])),
            )
            is_twin = gaps.min() < 0.01 * target.leg_length and "_" in parts.get(nearest, "")
            # A foot may have a bone for each toe.
            is_twin |= nearest in toes and rest.parents[nearest] == rest.parents[bone]
            followed = links.keys() & movers - roots
            # A constraint may see to it already.
            if not followed.issubset(rest.lineages[bone]) or nearest in movers:
                continue
            is_loose = not followed and bone in target.skin.weighted
            if is_twin or (is_loose and gaps.min() < 0.5 * target.leg_length):
                self._link(bone, links[nearest].source, self._alignments[nearest], nearest)
                if (aim := links[nearest].aim) is not None:
                    axes = rest.matrices[nearest, :3, :3].T @ rest.matrices[bone, :3, :3]
                    links[bone] = replace(links[bone], aim=(aim[0] @ axes, aim[1]))

    def _link(
        self,
        bone: int,
        node: int,
        alignment: Floats,
        parent: int | None,
        aim: tuple[Floats, int] | None = None,
    ) -> int:
        if bone not in self._links.by_bone:
            rotation = self._links.rotation(bone, node, alignment)
            self._links.by_bone[bone] = BoneLink(node, rotation, is_placed=parent is None, aim=aim)
            self._links.parents[bone], self._alignments[bone] = parent, alignment
        return bone

    def _part(self, part: str, alignment: Floats, parent: int) -> int:
        """Links a part that either may lack. Returns what carries the next."""
        if part in self._source.parts and part in self._target.parts:
            return self._link(self._target.parts[part], self._source.parts[part], alignment, parent)
        return parent

    def _trunk(self) -> int:
        source, target = self._source, self._target
        hips = self._link(target.parts["hips"], source.parts["hips"], self._facing, None)
        root = target.parts.get("root")
        # A root that has skin of its own would tear that from the body.
        root = None if root in target.skin.weighted and "root" not in target.pins else root
        if root in target.rest.bones and root is not None and "root" in source.parts:
            self._link(root, source.parts["root"], self._facing, None)
        lineage = target.rest.lineages[hips][:-1]
        # Bones between the root and the hips may hold skin or the spine, so they go along.
        for bone in lineage[lineage.index(root) + 1 :] if root in lineage else lineage:
            if bone in target.rest.bones:
                self._link(bone, source.parts["hips"], self._facing, hips)
        chest = self._chain(target.spine, source.spine or [source.parts["hips"]], hips)
        neck = self._chain(target.neck, source.neck or [source.parts["chest"]], chest)
        self._part("head", self._facing, neck)
        return chest

    def _chain(self, bones: list[int], nodes: list[int], parent: int) -> int:
        """Each bone follows the source that is about as far along. The last follows the last."""
        for index, bone in enumerate(bones):
            node = nodes[math.ceil((index + 1) * len(nodes) / len(bones)) - 1]
            parent = self._link(bone, node, self._facing, parent)
        return parent

    def _limb(self, side: str, limb: tuple[str, ...], parent: int) -> int:
        """Links its long bones, and returns the last."""
        source, target, alignment = self._source, self._target, self._facing
        given, own = (body.long_bones(side, limb) for body in (source, target))
        for index, part in enumerate(own):
            followed = given[min(index, len(given) - 1)]
            # A limb in one piece points from the source's first joint to its last.
            last = given[-1] if len(own) == 1 else followed
            wanted = source.reach(side, limb) if len(own) == 1 else source.direction(side, followed)
            bone, axis = target.parts[f"{side}_{part}"], target.direction(side, part)
            alignment = swing(alignment @ axis, wanted) @ alignment
            far = source.parts.get(f"{side}_{LONG_BONES[last]}")
            aim = None if far is None else (axis @ target.rest.matrices[bone, :3, :3], far)
            parent = self._link(bone, source.parts[f"{side}_{followed}"], alignment, parent, aim)
        return parent

    def _leg(self, side: str) -> None:
        shin = self._limb(side, LEG, self._target.parts["hips"])
        self._part(f"{side}_toe", self._facing, self._part(f"{side}_foot", self._facing, shin))

    def _arm(self, side: str, chest: int) -> None:
        source, target = self._source, self._target
        shoulder = self._part(f"{side}_shoulder", self._facing, chest)
        if shoulder == chest and f"{side}_shoulder" in target.parts:
            bone = target.parts[f"{side}_shoulder"]
            shoulder = self._link(bone, source.parts["chest"], self._facing, chest)
        forearm = self._limb(side, ARM, shoulder)
        alignment = self._alignments[forearm]
        if f"{side}_hand" not in source.parts or f"{side}_hand" not in target.parts:
            return
        given, own = (_knuckles(body, side) for body in (source, target))
        if given is not None and own is not None:
            alignment = swing(alignment @ own, given) @ alignment
        hand = self._part(f"{side}_hand", alignment, forearm)
        for index, finger in enumerate(FINGERS):
            # A source with fewer fingers gives its nearest, but a thumb follows only a thumb.
            nearest = sorted(range(1, len(FINGERS)), key=lambda e: abs(e - index)) if index else [0]
            candidates = (source.finger(f"{side}_{FINGERS[each]}") for each in nearest)
            if nodes := next(filter(None, candidates), None):
                self._finger(target.finger(f"{side}_{finger}"), nodes, hand)

    def _finger(self, bones: list[int], nodes: list[int], parent: int) -> None:
        given, own = self._source.rest.joints, self._target.rest.joints
        for index, bone in enumerate(bones):
            alignment = self._alignments[parent]
            if index + 1 < min(len(bones), len(nodes)):
                along = given[nodes[index + 1]] - given[nodes[index]]
                resting = own[bones[index + 1]] - own[bone]
                alignment = swing(alignment @ resting, along) @ alignment
            parent = self._link(bone, nodes[min(index, len(nodes) - 1)], alignment, parent)


def _knuckles(body: Humanoid, side: str) -> Floats | None:
    """From the wrist to the middle of the knuckles."""
    bases = [body.parts[part] for f in FINGERS[1:] if (part := f"{side}_{f}") in body.parts]
    joints = body.rest.joints
    return np.mean(joints[bases], axis=0) - joints[body.parts[f"{side}_hand"]] if bases else None
