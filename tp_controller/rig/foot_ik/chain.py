"""The part of a rig between its object and its soles, posed without asking Blender."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ...anim.animation_set import AnimationSet
from ...anim.skeleton import ROOT, Channel, Skeleton
from ...maths.arrays import Floats
from ...maths.transforms import as_matrix, inverse, quaternion_of, rotation_row

_UNTURNED = Quaternion().freeze()
_W = (0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True, slots=True)
class Link:
    """A node under an earlier link. Its numbers start at `at` in a row of the skeleton's."""

    parent: int
    at: int
    rest: Matrix
    mode: str
    """The rotation mode; empty where constraints rule, and the numbers are a filmed matrix."""
    to_local: Matrix | None = None
    """For a bone whose location is not along its own axes."""
    rotation: slice = field(default_factory=lambda: slice(0))
    """After the location and the scale."""

    def turn(self, row: list[float]) -> Quaternion:
        return quaternion_of(row[self.rotation], self.mode)


class BoneChain:
    """Link 0 is the character's object."""

    def __init__(self, animation_set: AnimationSet, controls: set[int]) -> None:
        self._animation_set, self._controls = animation_set, controls
        self._numbers: dict[tuple[int, int | None], int] = {(ROOT, None): 0}
        self.links = [Link(0, 0, Matrix(), "")]
        self.width = 0
        self.channels: dict[Channel, slice] = {}
        self._filmed: list[tuple[int, int, int]] = []

    def add(self, index: int, under: int | None = None) -> int:
        """The node's link. `under` is a control that it follows without being its child."""
        if (known := self._numbers.get((index, under))) is not None:
            return known
        skeleton = self._animation_set.skeleton
        node = skeleton.nodes[index]
        if under is None and skeleton.is_free(index):
            parent = self.add(node.parent or ROOT)
            rest, to_local = _rest(skeleton, index)
            at, mode = self.width, node.rotation_mode
            link = Link(
                parent, at, rest, mode, to_local, slice(at + 6, at + (9 if len(mode) == 3 else 10))
            )
            self.channels[node.location] = slice(at, at + 3)
            self.channels[node.scale] = slice(at + 3, at + 6)
            self.channels[node.rotation] = link.rotation
            self.width = link.rotation.stop
        else:
            above = [each for each in skeleton.lineages[index][:-1] if each in self._controls]
            anchor = under if under is not None else above[-1] if above else ROOT
            parent = self.add(anchor)
            link = Link(parent, self.width, Matrix(), "")
            self._filmed.append((link.at, anchor, index))
            self.width += 12
        self.links.append(link)
        self._numbers[index, under] = len(self.links) - 1
        return len(self.links) - 1

    def rows_of(self, source: str) -> tuple[Floats, Floats]:
        """A row for each sample of a working copy, and the row that each is heading for."""
        animation_set = self._animation_set
        copy, motion = animation_set.in_place[source], animation_set.sampled[source]
        # Travel may have been taken out of a root bone, so the film's own object will not do.
        placement = animation_set.placement if copy.placement is None else copy.placement
        rows = np.empty((copy.count, self.width))
        for channel, columns in self.channels.items():
            rows[:, columns] = copy.rows.get(channel, animation_set.constant_rows.get(channel))
        for at, anchor, index in self._filmed:
            mount = placement if anchor == ROOT else motion.node(anchor)
            local = inverse(mount) @ motion.node(index)
            rows[:, at : at + 12] = local[:, :3].reshape(-1, 12)
        following = np.concatenate([rows[1:], rows[-1:]])
        for channel, (sample, old_spelling) in copy.wraps.items():
            if channel in self.channels:
                following[sample - 1, self.channels[channel]] = old_spelling
        return rows, following

    def pose(self, placement: Matrix, row: list[float]) -> "ChainPose":
        matrices, turns = [placement], [_UNTURNED]
        for link in self.links[1:]:
            at, turn = link.at, _UNTURNED
            if link.mode:
                location: Any = row[at : at + 3]
                if link.to_local is not None:
                    location = link.to_local @ Vector(location)
                turn = link.turn(row)
                local = link.rest @ Matrix.LocRotScale(location, turn, row[at + 3 : at + 6])
            else:
                local = Matrix((row[at : at + 4], row[at + 4 : at + 8], row[at + 8 : at + 12], _W))
            matrices.append(matrices[link.parent] @ local)
            turns.append(turn)
        return ChainPose(self.links, row, matrices, turns)


class ChainPose(NamedTuple):
    """Edits change `row` and `turns` alone: `matrices` stay as the clips have them."""

    links: list[Link]
    row: list[float]
    matrices: list[Matrix]
    """In the character's own space, like the edits."""
    turns: list[Quaternion]

    def move(self, index: int, move: Vector) -> None:
        link = self.links[index]
        axes = self.matrices[link.parent]
        if link.to_local is None:
            axes = axes @ link.rest
        local = axes.to_3x3().inverted_safe() @ move
        row, at = self.row, link.at
        row[at : at + 3] = row[at] + local.x, row[at + 1] + local.y, row[at + 2] + local.z

    def turn(self, index: int, turn: Quaternion) -> None:
        """About the link's head."""
        posed = self.matrices[index].to_quaternion()
        self.turns[index] = self.turns[index] @ posed.conjugated() @ turn @ posed

    def spell(self, index: int, near: list[float]) -> None:
        """Put a link's turn into `row`, as close as can be to the numbers in another row."""
        link = self.links[index]
        self.row[link.rotation] = rotation_row(self.turns[index], link.mode, near[link.rotation])


def _rest(skeleton: Skeleton, index: int) -> tuple[Matrix, Matrix | None]:
    node, rest = skeleton.nodes[index], as_matrix(skeleton.local_rest(index))
    if node.is_connected:
        return rest, Matrix.Scale(0.0, 3)
    return rest, None if node.has_local_location else rest.to_3x3().inverted_safe()
