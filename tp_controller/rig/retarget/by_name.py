"""Links two copies of one skeleton, of any creature, by name. Rest poses and axes may differ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...maths.arrays import Floats
from ...maths.transforms import best_rotation, degrees_between, degrees_of, length, swing, unit
from ..bone_names import COPY_NUMBER, namesakes
from ..profile.rest_pose import RestPose
from .links import BoneLink, BoneLinks


@dataclass(frozen=True, eq=False)
class SharedBones:
    source: RestPose
    target: RestPose

    @cached_property
    def pairs(self) -> dict[int, int]:
        """Target bones to source nodes. Importers make objects of some root and end bones."""
        source, bones = self.source, set(self.source.bones)
        others = [node for node in range(len(source.names)) if node not in bones]
        nodes, names = [*source.bones, *others], [source.names[bone] for bone in source.bones]
        targets = [self.target.names[bone] for bone in self.target.bones]
        pairs = namesakes(names, targets)
        names += [COPY_NUMBER.sub("", source.names[node]) for node in others]
        lineage = source.lineages[source.bones[0]]
        for index, other in namesakes(names, targets).items():
            # A mesh may well be called Head, so other objects must be above the bones or on one.
            if nodes[other] in lineage or source.parents[nodes[other]] in bones:
                pairs.setdefault(index, other)
        return {self.target.bones[index]: nodes[other] for index, other in pairs.items()}

    @cached_property
    def _above(self) -> dict[int, int]:
        """For each paired bone, the nearest paired one above it in both skeletons."""
        found = {}
        for bone, node in self.pairs.items():
            for each in self.target.lineages[bone][:-1]:
                if self.pairs.get(each) in self.source.lineages[node][:-1]:
                    found[bone] = each
        return found

    @cached_property
    def _offsets(self) -> dict[int, tuple[Floats, Floats]]:
        """From the bone above, in the source and in the target, where that is a real distance."""
        source, target, pairs = self.source, self.target, self.pairs
        offsets = {
            bone: (
                source.joints[pairs[bone]] - source.joints[pairs[above]],
                target.joints[bone] - target.joints[above],
            )
            for bone, above in self._above.items()
        }
        return {
            bone: (given, own)
            for bone, (given, own) in offsets.items()
            if length(given) > 2e-3 * source.span and length(own) > 2e-3 * target.span
        }

    @cached_property
    def _ratios(self) -> Floats:
        ratios = [length(own) / length(given) for given, own in self._offsets.values()]
        return np.array(ratios or [self.target.span / self.source.span])

    @property
    def scale(self) -> float:
        return float(np.median(self._ratios))

    @cached_property
    def is_same_build(self) -> bool:
        """Nearly all the length of the skeleton is in bones that have the same proportion."""
        lengths = np.array([length(own) for _, own in self._offsets.values()] or [1.0])
        lengths = np.minimum(lengths, 0.15 * self.target.span)
        is_in_proportion = np.abs(self._ratios / self.scale - 1) < 0.01
        return bool(lengths[is_in_proportion].sum() > 0.8 * lengths.sum())

    @cached_property
    def _alignments(self) -> dict[int, Floats]:
        """The least change to each bone that points it at its children as its source does."""
        nodes = list(self.pairs.values())
        own, given = self.target.joints[list(self.pairs)], self.source.joints[nodes]
        whole = best_rotation(own - own.mean(axis=0), given - given.mean(axis=0))
        alignments: dict[int, Floats] = {}
        for bone in sorted(self.pairs, key=lambda each: len(self.target.lineages[each])):
            alignment = alignments[self._above[bone]] if bone in self._above else whole
            spokes = [pair for each, pair in self._offsets.items() if self._above[each] == bone]
            # A spoke of another length belongs to a bone that slides, and says nothing.
            rigid = [e for e in spokes if abs(length(e[1]) / length(e[0]) / self.scale - 1) < 0.03]
            if spokes := rigid if self.is_same_build else spokes:
                given, own = (np.array(each) for each in zip(*spokes, strict=True))
                if np.linalg.norm(np.cross(unit(own), unit(own[0])), axis=1).max() > 0.15:
                    alignment = best_rotation(own, given)
                else:
                    longest = np.linalg.norm(own, axis=1).argmax()
                    alignment = swing(alignment @ own[longest], given[longest]) @ alignment
            alignments[bone] = alignment
        return alignments

    @cached_property
    def has_same_axes(self) -> bool:
        """Whether a bone's rotation means the same in each, as when one exporter wrote both."""
        source, target = self.source.matrices[:, :3, :3], self.target.matrices[:, :3, :3]
        aims = [
            degrees_between(given @ source[self.pairs[above]], own @ target[above])
            for bone, (given, own) in self._offsets.items()
            for above in [self._above[bone]]
        ]
        # Nothing shows how the last bone of a chain is turned, and a fist has many such.
        inner = {self._above[bone] for bone in self._offsets}
        rolls = [
            degrees_of(source[self.pairs[b]].T @ self._alignments[b] @ target[b]) for b in inner
        ]
        return bool(aims and np.percentile(aims, 75) < 10 and np.percentile(rolls, 85) < 45)

    @property
    def _has_same_rest(self) -> bool:
        alignments = list(self._alignments.values())
        return all(degrees_of(alignment @ alignments[-1].T) < 0.5 for alignment in alignments)

    def links(self, scale: float) -> BoneLinks:
        links = BoneLinks(self.source, self.target, scale, list(self.target.parents), True)
        is_direct = self.has_same_axes and not self._has_same_rest
        for bone, node in self.pairs.items():
            rotation = links.rotation(bone, node, self._alignments[bone])
            # A root that was imported as an object has an object's axes.
            rotation = np.eye(3) if is_direct and node in self.source.bones else rotation
            if self.is_same_build or bone not in self._above:
                links.by_bone[bone] = BoneLink(node, rotation, is_placed=True)
            else:
                base = self.pairs[self._above[bone]]
                links.by_bone[bone] = BoneLink(node, rotation, slides_on=base)
        return links
