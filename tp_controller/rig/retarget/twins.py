"""Links two copies of one skeleton, of any creature, whose rest poses and axes may differ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...maths.arrays import Floats
from ...maths.transforms import best_rotation, degrees_between, degrees_of, length, swing, unit
from .links import Link, Linkage
from .skeleton import RestPose


@dataclass(frozen=True, eq=False)
class Twins:
    source: RestPose
    target: RestPose
    pairs: dict[int, int]
    """Target bones to source nodes."""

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
        return bool(
            lengths[np.abs(self._ratios / self.scale - 1) < 0.01].sum() > 0.8 * lengths.sum()
        )

    @cached_property
    def _posings(self) -> dict[int, Floats]:
        """The least change to each bone that points it at its children as its source does."""
        nodes = list(self.pairs.values())
        own, given = self.target.joints[list(self.pairs)], self.source.joints[nodes]
        whole = best_rotation(own - own.mean(axis=0), given - given.mean(axis=0))
        posings: dict[int, Floats] = {}
        for bone in sorted(self.pairs, key=lambda each: len(self.target.lineages[each])):
            posing = posings[self._above[bone]] if bone in self._above else whole
            spokes = [pair for each, pair in self._offsets.items() if self._above[each] == bone]
            # A spoke of another length belongs to a bone that slides, and says nothing.
            rigid = [
                (g, o) for g, o in spokes if abs(length(o) / length(g) / self.scale - 1) < 0.03
            ]
            if spokes := rigid if self.is_same_build else spokes:
                given, own = (np.array(each) for each in zip(*spokes, strict=True))
                if np.linalg.norm(np.cross(unit(own), unit(own[0])), axis=1).max() > 0.15:
                    posing = best_rotation(own, given)
                else:
                    longest = np.linalg.norm(own, axis=1).argmax()
                    posing = swing(posing @ own[longest], given[longest]) @ posing
            posings[bone] = posing
        return posings

    @cached_property
    def has_same_axes(self) -> bool:
        """Both came from one tool by one road, so that a bone's rotation means the same in each."""
        source, target = self.source.rest[:, :3, :3], self.target.rest[:, :3, :3]
        aims = [
            degrees_between(given @ source[self.pairs[above]], own @ target[above])
            for bone, (given, own) in self._offsets.items()
            for above in [self._above[bone]]
        ]
        rolls = [
            degrees_of(source[self.pairs[b]].T @ p @ target[b]) for b, p in self._posings.items()
        ]
        return bool(aims and np.percentile(aims, 75) < 10 and np.percentile(rolls, 85) < 45)

    @property
    def _has_same_rest(self) -> bool:
        posings = list(self._posings.values())
        return all(degrees_of(posing @ posings[-1].T) < 0.5 for posing in posings)

    def linkage(self, scale: float) -> Linkage:
        linkage = Linkage(self.source, self.target, scale, list(self.target.parents), True)
        is_direct = self.has_same_axes and not self._has_same_rest
        for bone, node in self.pairs.items():
            turn = linkage.turn(bone, node, self._posings[bone])
            # A root that was imported as an object has an object's axes.
            turn = np.eye(3) if is_direct and node in self.source.bones else turn
            if self.is_same_build or bone not in self._above:
                linkage.links[bone] = Link(node, turn, is_placed=True)
            else:
                linkage.links[bone] = Link(node, turn, slides_on=self.pairs[self._above[bone]])
        return linkage
