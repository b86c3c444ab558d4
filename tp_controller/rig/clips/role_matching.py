"""Ranks the actions on offer for each role, by their names alone."""

from collections.abc import Mapping, Set

from ...anim.roles import is_attack
from ..clip_names import ClipName, misfit, read_names
from ..hierarchy import RigHierarchy
from .sources import BoundAction


class RoleMatcher:
    def __init__(
        self,
        hierarchy: RigHierarchy,
        candidates: list[BoundAction],
        chosen: Mapping[str, BoundAction | None],
    ):
        """`chosen` holds the user's own choices, which are kept."""
        names = read_names([bound.label for bound in candidates], [hierarchy.root.name])
        self._offers = list(zip(candidates, names, strict=True))
        self.matched = dict(chosen)

    def by_name(self, role: str) -> list[BoundAction]:
        return [bound for _, bound, _ in self._ranked(role)]

    def _taken(self) -> set[object]:
        return {bound.action for bound in self.matched.values() if bound}

    def _ranked(
        self, role: str, shared: Set[object] = frozenset()
    ) -> list[tuple[float, BoundAction, ClipName]]:
        """`shared` are actions that are on offer even though they have a role."""
        taken = self._taken() - shared
        # Twins that differ only in having root motion are one clip.
        twins = {name.words - {"rm"} for bound, name in self._offers if bound.action in taken}
        ranked = [
            (score + _handicap(bound), bound, name)
            for bound, name in self._offers
            if bound.action not in taken and (score := misfit(role, name)) is not None
            if not (is_attack(role) and name.words - {"rm"} in twins)
        ]
        return sorted(ranked, key=lambda each: (each[0], each[2].serial, each[1].action.name))


def _handicap(bound: BoundAction) -> float:
    """The rig's own clips come first, and one that is imported later replaces a borrowed one."""
    return (3.5, 0.05, 0.0)[bound.closeness] + 3.0 * bound.is_borrowed
