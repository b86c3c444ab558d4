"""Parents a control rig's deforming bones as in a body. In the rig itself they hang on controls."""

from collections.abc import Sequence

import numpy as np

from ...anim.skeleton import ROOT, Skeleton
from ...maths.arrays import Floats
from ...maths.transforms import length, unit
from ..hierarchy import RigHierarchy

_TOUCHING_SPANS = 3e-3
_DETOUR_SPANS = 0.03
"""A limb joins the trunk, unless something that hangs on the trunk is this much nearer."""


def body_hierarchy(
    hierarchy: RigHierarchy, bones: list[int], heads: Floats, tails: Floats
) -> dict[int, int] | None:
    """Each bone of the body with its parent, top first. None if the rig's own parents will do."""
    skeleton = hierarchy.skeleton
    body = _skinned(hierarchy, bones)
    if len(body) == len(bones) or len(body) < 2 or skeleton.constrained.isdisjoint(bones):
        return None
    span = float(np.ptp([*heads[body], *tails[body]], axis=0).max())
    floor = min(heads[body, 2].min(), tails[body, 2].min())
    carriers = {skeleton.nodes[bone].parent for bone in bones}
    roots = [bone for bone in bones if skeleton.nodes[bone].parent not in bones]
    roots = [bone for bone in roots if bone in carriers and heads[bone, 2] < floor + 0.05 * span]
    root = max(roots, key=lambda r: sum(r in skeleton.lineages[b] for b in bones), default=None)
    tree = _Tree(skeleton, [bone for bone in body if bone != root], heads, tails, span)
    tree.join_ends()
    top = tree.join_pieces()
    strays = [
        bone
        for bone, parent in tree.parents.items()
        if parent not in skeleton.lineages[bone] and length(tails[bone] - heads[bone]) > 0.05 * span
    ]
    if len(strays) < 2:
        return None
    holder = skeleton.nodes[bones[0]].parent or ROOT
    above = {top: holder} if root is None else {root: holder, top: root}
    return above | tree.parents


def _skinned(hierarchy: RigHierarchy, bones: list[int]) -> list[int]:
    """Riggers often leave Deform on for bones that no skin has weights for."""
    nodes = hierarchy.skeleton.nodes
    used = {group.name for part in hierarchy.objects for group in part.vertex_groups}
    deforming = [bone for bone in bones if nodes[bone].deforms]
    weighted = [bone for bone in deforming if nodes[bone].name in used]
    holding = {each.parent for each in nodes if hierarchy.objects[each.owner].type == "MESH"}
    return [e for e in bones if e in holding or e in weighted] if len(weighted) > 8 else deforming


class _Tree:
    def __init__(
        self, skeleton: Skeleton, bones: list[int], heads: Floats, tails: Floats, span: float
    ) -> None:
        self._skeleton, self._bones, self._span = skeleton, bones, span
        self._heads, self._tails = heads, tails
        self.parents: dict[int, int] = {}

    def _distances(self, points: Sequence[int], bones: Sequence[int]) -> Floats:
        """(points, bones): from the heads of some bones to the nearest place along others."""
        along = self._tails[bones] - self._heads[bones]
        offsets = self._heads[points][:, None] - self._heads[bones]
        share = (offsets * along).sum(-1) / np.maximum((along * along).sum(-1), 1e-30)
        return np.linalg.norm(offsets - share.clip(0.0, 1.0)[..., None] * along, axis=-1)

    def _top(self, bone: int) -> int:
        while bone in self.parents:
            bone = self.parents[bone]
        return bone

    def join_ends(self) -> None:
        """A bone keeps a parent that is in the body. Otherwise it goes on the bone it continues."""
        bones, lineages = self._bones, self._skeleton.lineages
        for bone in bones:
            parent = lineages[bone][-2]
            if parent in bones and self._distances([bone], [parent]).min() < 0.15 * self._span:
                self.parents[bone] = parent
        sizes = np.linalg.norm(self._tails - self._heads, axis=1)
        for bone in [each for each in bones if each not in self.parents]:
            gaps = np.linalg.norm(self._tails[bones] - self._heads[bone], axis=1)
            touching = [bones[each] for each in np.flatnonzero(gaps < _TOUCHING_SPANS * self._span)]
            if touching := [each for each in touching if self._top(each) != bone]:
                self.parents[bone] = max(touching, key=lambda e: (e in lineages[bone], sizes[e]))

    def join_pieces(self) -> int:
        """Grows the body outwards from its trunk, the nearest piece first. Returns its top."""
        bones, lineages = self._bones, self._skeleton.lineages
        tops = [bone for bone in bones if bone not in self.parents]
        pieces = np.array([tops.index(self._top(bone)) for bone in bones])
        costs = self._distances(tops, bones)
        trunk = self._trunk(tops, pieces, costs)
        costs[np.array([np.isin(bones, lineages[top]) for top in tops])] *= 0.5
        detours = np.where(pieces == trunk, 0.0, np.inf)
        costs[trunk] = np.inf
        for _ in tops[1:]:
            piece, parent = np.unravel_index((costs + detours).argmin(), costs.shape)
            self.parents[tops[piece]] = bones[parent]
            # Bones that only continue the trunk, as a neck does, are hardly a detour.
            is_apart = costs[piece, parent] > 0.01 * self._span
            detours[pieces == piece] = detours[parent] + self._span * (
                _DETOUR_SPANS if is_apart else _TOUCHING_SPANS
            )
            costs[piece] = np.inf
        return tops[trunk]

    def _trunk(self, tops: list[int], pieces: Floats, distances: Floats) -> int:
        """The piece that the others start nearest to, or a pelvis that points down from it."""
        along = self._tails - self._heads
        sizes = np.bincount(pieces, np.linalg.norm(along[self._bones], axis=1))
        reaches = [sizes**2 @ distances[:, pieces == each].min(axis=1) for each in range(len(tops))]
        trunk = int(np.argmin(reaches))
        first = tops[trunk]
        is_beside = (
            np.linalg.norm(self._heads[tops] - self._heads[first], axis=1) < 0.02 * self._span
        )
        slopes = np.where(is_beside, unit(along[tops])[:, 2], 1.0)
        return int(slopes.argmin()) if slopes.min() < -0.7 else trunk
