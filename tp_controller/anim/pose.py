"""The pose that modifiers work on: just the nodes that they need, posed without asking Blender."""

from collections.abc import Iterable, Mapping, Sequence
from operator import mul
from typing import Any, NamedTuple

from mathutils import Matrix, Quaternion, Vector

from ..maths.arrays import Floats
from ..maths.transforms import as_matrix, inverse, quaternion_of, rotation_row
from .animation_set import AnimationSet
from .skeleton import ROOT, TRANSFORMS, Channel

_LAST_ROW = (0.0, 0.0, 0.0, 1.0)


class _Joint(NamedTuple):
    """A node under an earlier one. The slices are its columns in a row of the pose."""

    parent: int
    rest: Matrix
    rotation_mode: str
    """It is empty where constraints pose the node, and `location` then has a sampled matrix."""
    location: slice
    rotation: slice = slice(0)
    scale: slice = slice(0)
    to_local: Matrix | None = None
    """It is set where a bone's location is not along its own axes."""


class PoseLayout:
    """Which columns of a row hold what."""

    def __init__(
        self,
        animation_set: AnimationSet,
        changed: Iterable[int],
        read: Iterable[int],
        follows: Mapping[int, int],
    ) -> None:
        self._animation_set, self._changed, self._follows = animation_set, set(changed), follows
        self.joints: dict[int, _Joint] = {}
        self.columns: dict[Channel, slice] = {}
        self.width = 0
        self.moved_by: dict[int, list[int]] = {}
        """For each joint: itself and all that hang on it."""
        for index in (*sorted(self._changed), *read):
            self._add(index)
        for index, joint in reversed(self.joints.items()):
            moved = self.moved_by.setdefault(index, [])
            moved.append(index)
            self.moved_by.setdefault(joint.parent, []).extend(moved)

    def reserve(self, width: int) -> slice:
        self.width += width
        return slice(self.width - width, self.width)

    def _add(self, index: int) -> None:
        if index == ROOT or index in self.joints:
            return
        skeleton = self._animation_set.skeleton
        node = skeleton.nodes[index]
        if index in self._follows or not skeleton.is_free(index):
            above = [each for each in skeleton.lineages[index][:-1] if each in self._changed]
            self._add(anchor := self._follows.get(index, above[-1] if above else ROOT))
            self.joints[index] = _Joint(anchor, Matrix(), "", self.reserve(12))
            return
        self._add(parent := node.parent or ROOT)
        rest, to_local = as_matrix(skeleton.local_rest(index)), None
        if node.is_connected:
            to_local = Matrix.Scale(0.0, 3)
        elif not node.has_local_location:
            to_local = rest.to_3x3().inverted_safe()
        names = ("location", node.rotation_property, "scale")
        own = {node.channel(name): self.reserve(len(TRANSFORMS[name])) for name in names}
        self.columns |= own
        location, rotation, scale = own.values()
        mode = node.rotation_mode
        self.joints[index] = _Joint(parent, rest, mode, location, rotation, scale, to_local)

    def fill(self, source: str, table: Floats) -> None:
        """Adds to a clip's table what its in-place channels lack."""
        animation_set = self._animation_set
        for channel in self.columns.keys() & animation_set.constant_rows.keys():
            table[:, self.columns[channel]] = animation_set.constant_rows[channel]
        # Root motion may have been taken out of a root bone, so the sampled object will not do.
        sampled, placement = animation_set.sampled[source], animation_set.in_place[source].placement
        placement = animation_set.placement if placement is None else placement
        for index, joint in self.joints.items():
            if not joint.rotation_mode:
                anchor = placement if joint.parent == ROOT else sampled.node(joint.parent)
                local = inverse(anchor) @ sampled.node(index)
                table[:, joint.location] = local[:, :3].reshape(-1, 12)


class _Matrices(dict[int, Matrix]):
    """Works a node out when it is first asked for, so that a modifier at rest costs nothing."""

    def __init__(self, joints: Mapping[int, _Joint], row: list[float]) -> None:
        self._joints, self._row = joints, row
        self.rotations: dict[int, Quaternion] = {}

    def __missing__(self, index: int) -> Matrix:
        parent, rest, mode, at, turn_at, scale_at, to_local = self._joints[index]
        row = self._row
        location: Any = row[at]
        if not mode:
            matrix = self[parent] @ Matrix((location[:4], location[4:8], location[8:], _LAST_ROW))
        else:
            if (rotation := self.rotations.get(index)) is None:
                rotation = self.rotations[index] = quaternion_of(row[turn_at], mode)
            if to_local is not None:
                location = to_local @ Vector(location)
            matrix = self[parent] @ rest @ Matrix.LocRotScale(location, rotation, row[scale_at])
        self[index] = matrix
        return matrix


class Pose:
    """Everything is in the character's own space: on the origin, facing -Y, with +X to its left.

    `matrices` has the nodes that modifiers have declared. Each modifier finds in them the work of
    those before it, but not its own.
    """

    def __init__(self, layout: PoseLayout, placement: Matrix, row: list[float]) -> None:
        self._layout, self._joints, self.row = layout, layout.joints, row
        self.matrices = _Matrices(layout.joints, row)
        self.matrices[ROOT] = placement
        self._locations: dict[int, Vector] = {}
        self._rotations: dict[int, Quaternion] = {}

    def commit(self) -> None:
        """Make a modifier's work part of the pose."""
        if not (self._locations or self._rotations):
            return
        matrices, moved = self.matrices, self._layout.moved_by
        for node, location in self._locations.items():
            self.row[self._joints[node].location] = location[:]
        matrices.rotations |= self._rotations
        for node in (*self._locations, *self._rotations):
            if node in matrices:
                for each in moved[node]:
                    matrices.pop(each, None)
        self._locations, self._rotations = {}, {}

    def exchange(
        self, channel: Channel, old: Sequence[float], new: Sequence[float], weight: float
    ) -> None:
        """Put `new` in the place of a clip's numbers, before any matrix has been asked for."""
        at = self._layout.columns[channel]
        if weight == 1.0:
            self.row[at] = new
        else:
            parts = zip(self.row[at], old, new, strict=True)
            self.row[at] = [blend + weight * (b - a) for blend, a, b in parts]

    def translate(self, node: int, offset: Vector) -> None:
        """Move a node, and with it all that hangs on it."""
        joint = self._joints[node]
        axes = self.matrices[joint.parent]
        if joint.to_local is None:
            axes = axes @ joint.rest
        before = self._locations.get(node) or Vector(self.row[joint.location])
        self._locations[node] = before + axes.to_3x3().inverted_safe() @ offset

    def rotate(self, node: int, rotation: Quaternion) -> None:
        """Rotate a node, and all that hangs on it, about its head and in the character's axes."""
        posed = self.matrices[node].to_quaternion()
        before = self._rotations.get(node) or self.matrices.rotations[node]
        self._rotations[node] = before @ posed.conjugated() @ rotation @ posed

    def store_rotations(self, nodes: Iterable[int], near: list[float]) -> None:
        """Put them into `row`, with numbers as close as can be to those in the row `near`."""
        row, rotations = self.row, self.matrices.rotations
        for node in nodes:
            _, _, mode, _, at, _, _ = self._joints[node]
            rotation = rotations.get(node)
            if rotation is None:
                if mode == "QUATERNION" and sum(map(mul, row[at], near[at])) > 0.0:
                    continue
                rotation = quaternion_of(row[at], mode)
            row[at] = rotation_row(rotation, mode, near[at])
