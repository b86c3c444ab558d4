"""Counts pieces as they are listed, to refuse a huge scene before any of it is copied."""

from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any

from ...errors import Error
from .culprits import Culprits, advice, listed
from .geometry import Casting, Piece, Shape, Usage, instances_of, pieces_of, triangle_count

MOST_TRIANGLES = 20_000_000  # a mesh counts once, however often it is instanced
MOST_PIECES = 250_000
_SAMPLED = 97  # past the limit, one piece in this many is looked at, to find every culprit


class Census:
    def __init__(self, culprits: Callable[[], Culprits]) -> None:
        self.pieces: list[Piece] = []
        self.sizes: dict[Shape, int] = {}  # in triangles
        self._culprits = culprits
        self._sampled: list[Piece] = []

    def take(self, depsgraph: Any, cast: Casting) -> None:
        with instances_of(depsgraph) as instances:
            for piece in pieces_of(instances, depsgraph, cast) if not self._is_full else ():
                shape = piece.shape
                if shape not in self.sizes:
                    self.sizes[shape] = triangle_count(piece.data)
                if self.sizes[shape]:
                    self.pieces.append(piece)
                    if len(self.pieces) > MOST_PIECES:
                        break
            self._sampled += pieces_of(islice(instances, 0, None, _SAMPLED), depsgraph, cast)

    def check(self) -> None:
        """Raises if what was taken is past a limit."""
        weights: Counter[Usage] = Counter()
        if self._is_full:
            amount = f"over {MOST_PIECES:,} objects and instances"
            for pieces, each in ((self.pieces, 1), (self._sampled, _SAMPLED)):
                for usage, count in usages(pieces).items():
                    weights[usage] += count * each
        elif (total := sum(self.sizes.values())) > MOST_TRIANGLES:
            amount = f"{total:,} triangles, and the limit is {MOST_TRIANGLES:,}"
            # Every user of a mesh is named, since ignoring only one of them saves nothing.
            once = {(each.role.source, each.shape): each for each in self.pieces}
            for usage, count in usages(list(once.values())).items():
                weights[usage] = count * usage.triangles
        else:
            return
        culprits = self._culprits().weigh(weights)
        heaviest = listed([f"{each} ({weight:,})" for each, weight in culprits.most_common()])
        raise Error(
            f"The scene is too large to collide with: it has {amount}. The heaviest are "
            f"{heaviest}. {advice(culprits)}; a hidden, simpler copy set to Solid can stand in."
        )

    @property
    def _is_full(self) -> bool:
        return len(self.pieces) > MOST_PIECES


def usages(pieces: list[Piece]) -> Counter[Usage]:
    """How many pieces there are of each."""
    counts = Counter((each.role, each.data) for each in pieces)
    found: Counter[Usage] = Counter()
    for (role, data), count in counts.items():
        found[Usage(role, data.name, triangle_count(data))] += count
    return found
