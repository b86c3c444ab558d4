"""Links two humanoids part by part.

Long bones and fingers point exactly as their sources do. The trunk, head, shoulders and feet turn
as theirs do, from their own rest: a build has its own curve of the back and its own slope of foot.
"""

from collections.abc import Mapping

import numpy as np

from ...maths.arrays import Floats
from ...maths.transforms import best_rotation, degrees_between, degrees_of, snap_to_axes, swing
from .humanoid import Humanoid
from .links import Link, Linkage
from .parts import FINGERS, LONG_BONES, SIDES

_MOST_SPLAY = 12.0
"""Degrees. A resting leg that is further from upright has taken its foot along."""


def trunk_corners(body: Humanoid) -> list[int]:
    return [*body.both("thigh"), *body.both("upper_arm")]


def link_humanoids(source: Humanoid, target: Humanoid, namesakes: Mapping[int, int]) -> Linkage:
    return _Linker(source, target).run(namesakes)


class _Linker:
    def __init__(self, source: Humanoid, target: Humanoid) -> None:
        self._source, self._target = source, target
        scale = target.leg_length / source.leg_length
        self._made = Linkage(source.skeleton, target.skeleton, scale, list(target.skeleton.parents))
        self._posings: dict[int, Floats] = {}
        given, own = (body.skeleton.joints[trunk_corners(body)] for body in (source, target))
        turn = best_rotation(own - own.mean(axis=0), given - given.mean(axis=0))
        self._facing = snap_to_axes(turn) if degrees_of(turn @ snap_to_axes(turn).T) < 25 else turn

    def run(self, namesakes: Mapping[int, int]) -> Linkage:
        chest = self._trunk()
        for side in SIDES:
            self._arm(side, chest)
            self._leg(side)
        # Twist bones, props and tails follow too, between skeletons of one family.
        links, skeleton = self._made.links, self._target.skeleton
        carriers = {node for bone in links for node in skeleton.lineages[bone]}
        for bone in sorted(set(namesakes) - carriers, key=lambda n: len(skeleton.lineages[n])):
            above, node = skeleton.parents[bone], namesakes[bone]
            if above in links and links[above].source == self._source.skeleton.parents[node]:
                self._link(bone, node, self._posings[above], above)
        return self._made

    def _link(
        self,
        bone: int,
        node: int,
        posing: Floats,
        parent: int | None,
        aim: tuple[Floats, int] | None = None,
    ) -> int:
        if bone not in self._made.links:
            turn = self._made.turn(bone, node, posing)
            self._made.links[bone] = Link(node, turn, is_placed=parent is None, aim=aim)
            self._made.parents[bone], self._posings[bone] = parent, posing
        return bone

    def _part(self, part: str, posing: Floats, parent: int) -> int:
        """Links a part that either may lack. Returns what carries the next."""
        if part in self._source.parts and part in self._target.parts:
            return self._link(self._target.parts[part], self._source.parts[part], posing, parent)
        return parent

    def _trunk(self) -> int:
        source, target = self._source, self._target
        hips = self._link(target.parts["hips"], source.parts["hips"], self._facing, None)
        root = target.parts.get("root")
        if root in target.skeleton.bones and root is not None and "root" in source.parts:
            self._link(root, source.parts["root"], self._facing, None)
        lineage = target.skeleton.lineages[hips][:-1]
        # Bones between the root and the hips may hold skin or the spine, so they go along.
        for bone in lineage[lineage.index(root) + 1 :] if root in lineage else lineage:
            if bone in target.skeleton.bones:
                self._link(bone, source.parts["hips"], self._facing, hips)
        chest = self._chain(target.spine, source.spine or [source.parts["hips"]], hips)
        neck = self._chain(target.neck, source.neck or [source.parts["chest"]], chest)
        self._part("head", self._facing, neck)
        return chest

    def _chain(self, bones: list[int], nodes: list[int], parent: int) -> int:
        """Each bone follows the source that is about as far along. The last follows the last."""
        for index, bone in enumerate(bones):
            place = -(-(index + 1) * len(nodes) // len(bones)) - 1
            parent = self._link(bone, nodes[place], self._facing, parent)
        return parent

    def _long_bone(self, side: str, part: str, posing: Floats, parent: int) -> int:
        source, target = self._source, self._target
        bone, own = target.parts[f"{side}_{part}"], target.direction(side, part)
        posing = swing(posing @ own, source.direction(side, part)) @ posing
        far = source.parts.get(f"{side}_{LONG_BONES[part]}")
        aim = None if far is None else (own @ target.skeleton.rest[bone, :3, :3], far)
        return self._link(bone, source.parts[f"{side}_{part}"], posing, parent, aim)

    def _leg(self, side: str) -> None:
        source, target = self._source, self._target
        thigh = self._long_bone(side, "thigh", self._facing, target.parts["hips"])
        shin = self._long_bone(side, "shin", self._posings[thigh], thigh)
        is_splayed = any(
            degrees_between(b.direction(side, "thigh") + b.direction(side, "shin"), -b.up)
            > _MOST_SPLAY
            for b in (source, target)
        )
        posing = self._posings[shin] if is_splayed else self._facing
        self._part(f"{side}_toe", posing, self._part(f"{side}_foot", posing, shin))

    def _arm(self, side: str, chest: int) -> None:
        source, target = self._source, self._target
        shoulder = self._part(f"{side}_shoulder", self._facing, chest)
        if shoulder == chest and f"{side}_shoulder" in target.parts:
            bone = target.parts[f"{side}_shoulder"]
            shoulder = self._link(bone, source.parts["chest"], self._facing, chest)
        upper = self._long_bone(side, "upper_arm", self._facing, shoulder)
        forearm = self._long_bone(side, "forearm", self._posings[upper], upper)
        posing = self._posings[forearm]
        if f"{side}_hand" not in source.parts or f"{side}_hand" not in target.parts:
            return
        given, own = (_knuckles(body, side) for body in (source, target))
        if given is not None and own is not None:
            posing = swing(posing @ own, given) @ posing
        hand = self._part(f"{side}_hand", posing, forearm)
        for finger in FINGERS:
            # A hand with fewer fingers lends its nearest.
            others = sorted(
                FINGERS[1:], key=lambda f: abs(FINGERS.index(f) - FINGERS.index(finger))
            )
            lenders = (
                source.finger(f"{side}_{f}") for f in ([finger] if finger == "thumb" else others)
            )
            if nodes := next(filter(None, lenders), None):
                self._finger(target.finger(f"{side}_{finger}"), nodes, hand)

    def _finger(self, bones: list[int], nodes: list[int], parent: int) -> None:
        given, own = self._source.skeleton.joints, self._target.skeleton.joints
        for index, bone in enumerate(bones):
            posing = self._posings[parent]
            if index + 1 < min(len(bones), len(nodes)):
                along = given[nodes[index + 1]] - given[nodes[index]]
                posing = swing(posing @ (own[bones[index + 1]] - own[bone]), along) @ posing
            parent = self._link(bone, nodes[min(index, len(nodes) - 1)], posing, parent)


def _knuckles(body: Humanoid, side: str) -> Floats | None:
    """From the wrist to the middle of the knuckles."""
    bases = [body.parts[part] for f in FINGERS[1:] if (part := f"{side}_{f}") in body.parts]
    joints = body.skeleton.joints
    return np.mean(joints[bases], axis=0) - joints[body.parts[f"{side}_hand"]] if bases else None
