"""Many meshes and their instances in a few flat arrays, with a hierarchy of boxes over each mesh.

Everything works on all meshes at once, so 10,000 small ones cost no more than one large one.
A box is a column of six numbers, the low corner and the negated high corner: the union of
boxes is then one `min`.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ...errors import Error, WarningText
from ...maths.vectors import Vec3
from .mesh import MAX_COORDINATE, Array, Mesh

OnWarning = Callable[[str], None]
OnProgress = Callable[[float], None]
MeshInstances = tuple[Mesh, Array]  # a mesh, and a 4x4 matrix for each instance

_LEAF_TRIANGLES = 32
_BRANCHING = 16  # groups in the next larger group
_MIN_SORTED_TRIANGLES = 2048  # over all instances; for fewer, sorting costs more than it saves
_AXIS_BITS = 12  # this leaves 28 bits of a sort key for the triangle's number
_BATCH_GROUPS = 1 << 13  # measured at a time, to keep temporary arrays small


class TriangleGroups(NamedTuple):
    """Groups of triangles, each of one instance, with their boxes in the world."""

    instances: Array
    nodes: Array  # in the hierarchy of the instance's mesh
    boxes: Array  # (6, n)

    def select(self, mask: Array) -> "TriangleGroups":
        boxes = self.boxes.compress(mask, axis=1)
        return TriangleGroups(self.instances[mask], self.nodes[mask], boxes)


def _ranges(starts: Array, counts: Array, stride: int = 1) -> Array:
    """`counts[i]` numbers from each `starts[i]`, joined."""
    ends = counts.cumsum()
    return np.arange(counts.sum()) * stride + (starts - (ends - counts) * stride).repeat(counts)


@cache
def _morton_bits() -> Array:
    """For each step along an axis, its bits three apart, at the top of a sort key."""
    steps = np.arange(1 << _AXIS_BITS, dtype=np.int64)
    bits = [((steps >> bit) & 1) << (3 * bit) for bit in range(_AXIS_BITS)]
    return np.sum(bits, axis=0).astype(np.uint64) << np.uint64(64 - 3 * _AXIS_BITS)


def _in_spatial_order(columns: Array, triangles: Array) -> Array:
    """Sorts triangles along a Z-order curve, so that neighbours in the list are near in space."""
    bits = _morton_bits()
    low = columns.min(axis=1)
    scale = ((1 << _AXIS_BITS) - 1) / max(float((columns.max(axis=1) - low).max()), 1e-20)
    keys = np.zeros(columns.shape[1], np.uint64)
    for axis in range(3):
        keys |= (bits << np.uint64(axis)).take(((columns[axis] - low[axis]) * scale).astype(int))
    keys = keys.take(triangles[:, 0])
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    keys &= np.uint64((1 << (64 - 3 * _AXIS_BITS)) - 1)
    return triangles.take(keys.view(np.int64), axis=0)


class MeshPool:
    """`roots` holds a group for each instance, `expand` refines groups and `fetch` reads them."""

    def __init__(
        self, added: Sequence[MeshInstances], warn: OnWarning, progress: OnProgress | None = None
    ) -> None:
        report = progress or (lambda fraction: None)
        numbers: dict[Mesh, int] = {}
        placed = [numbers.setdefault(mesh, len(numbers)) for mesh, _ in added]
        meshes = list(numbers)
        owners = np.repeat(placed, [len(matrices) for _, matrices in added])
        counts = self._join(meshes, np.bincount(owners, minlength=len(meshes)), warn, report)
        top = self._group(counts, report)
        matrices = np.concatenate([matrices for _, matrices in added])
        usable = _are_usable(matrices)
        for number in np.unique(owners[~usable]):
            warn(unusable_transform(meshes[number].name))
        usable &= counts[owners] > 0
        self.numbers = np.flatnonzero(usable)  # of each instance, among all that were given
        self._linear = matrices[usable, :3, :3]
        self._translation = matrices[usable, :3, 3]
        self._mirrored = np.linalg.det(self._linear) < 0
        nodes = top[owners[usable]]
        # Boxes and triangles round differently, and a face must never fall outside its own box.
        farthest = (np.abs(self._centres[nodes]) + self._halves[nodes]).sum(axis=1)
        self._padding = 1e-13 * (
            farthest * np.abs(self._linear).sum(axis=(1, 2)) + np.abs(self._translation).sum(axis=1)
        )
        self.roots = self._placed(np.arange(len(nodes)), nodes)

    def _join(self, meshes: list[Mesh], uses: Array, warn: OnWarning, report: OnProgress) -> Array:
        """Fills the vertex and triangle arrays. Returns how many triangles each mesh kept."""
        sizes = np.array([len(mesh.vertices) for mesh in meshes])
        counts = np.array([len(mesh.triangles) for mesh in meshes])
        firsts, starts = sizes.cumsum() - sizes, counts.cumsum() - counts
        columns = np.empty((3, sizes.sum()), np.float32)
        np.concatenate([mesh.vertices.reshape(-1, 3) for mesh in meshes], out=columns.T)
        triangles = np.concatenate([mesh.triangles for mesh in meshes], dtype=np.int32)
        highest = np.maximum.reduceat(triangles.ravel().view(np.uint32), starts * 3)
        for number in np.flatnonzero(highest >= sizes):
            raise Error(
                f'"{meshes[number].name}" has faces whose vertices do not exist. '
                "Repair the mesh, or leave it out of collision."
            )
        valid = (np.abs(columns) < MAX_COORDINATE).all(axis=0)
        if not valid.all():
            columns[:, ~valid] = 0
        is_worth_sorting = (counts > 4 * _LEAF_TRIANGLES) & (counts * uses > _MIN_SORTED_TRIANGLES)
        for number in np.flatnonzero(is_worth_sorting):
            own = triangles[starts[number] : starts[number] + counts[number]]
            first = firsts[number]
            own[:] = _in_spatial_order(columns[:, first : first + sizes[number]], own)
            report(0.6 * float(starts[number] + counts[number]) / len(triangles))
        if len(meshes) > 1:
            triangles += firsts.astype(np.int32).repeat(counts)[:, None]
        if not valid.all():
            keep = valid[triangles].all(axis=1)
            kept = np.add.reduceat(keep, starts, dtype=np.int64)
            for number in np.flatnonzero(kept < counts):
                warn(
                    WarningText(
                        f'"{meshes[number].name}" has vertices with no valid position (NaN or '
                        "infinite), so the faces that use them are not solid. Delete those "
                        "vertices.",
                        "Invalid vertices",
                    )
                )
            triangles, counts = triangles[keep], kept
        self._columns, self._triangles = columns, triangles
        return counts

    def _group(self, counts: Array, report: OnProgress) -> Array:
        """Builds the levels of groups. Returns the node that holds the whole of each mesh."""
        widths = -(-counts // _LEAF_TRIANGLES)  # how many groups each mesh has on this level
        first = _ranges(counts.cumsum() - counts, widths, _LEAF_TRIANGLES)
        size = np.diff(first, append=len(self._triangles))
        boxes = np.empty((6, len(first)), np.float32)
        for at in range(0, len(first), _BATCH_GROUPS):
            part = slice(at, at + _BATCH_GROUPS)
            corners = self._triangles[first[at] : first[at] + size[part].sum()].ravel().astype(int)
            cuts = (first[part] - first[at]) * 3
            for axis in range(3):
                values = self._columns[axis].take(corners)
                boxes[axis, part] = np.minimum.reduceat(values, cuts)
                boxes[axis + 3, part] = -np.maximum.reduceat(values, cuts)
            report(0.6 + 0.4 * at / len(first))
        # A leaf is its own only child, so that expanding needs no special case for it.
        levels = [(boxes, first, size, np.arange(len(first)), np.ones(len(first), int))]
        below = 0
        while widths.max() > 1:
            larger = -(-widths // _BRANCHING)
            cuts = _ranges(widths.cumsum() - widths, larger, _BRANCHING)
            children = np.diff(cuts, append=len(first))
            count = len(first)
            boxes = np.minimum.reduceat(boxes, cuts, axis=1)
            first, size = first[cuts], np.add.reduceat(size, cuts)
            levels.append((boxes, first, size, cuts + below, children))
            widths, below = larger, below + count
        boxes, self._first, self.sizes, self._child, self._children = (
            np.concatenate(column, axis=-1) for column in zip(*levels, strict=True)
        )
        low, high = boxes[:3].T.astype(float), -boxes[3:].T.astype(float)
        self._centres, self._halves = (low + high) / 2, (high - low) / 2
        return below + widths.cumsum() - widths

    def _placed(self, instances: Array, nodes: Array) -> TriangleGroups:
        linear = self._linear.take(instances, axis=0)
        centres = np.einsum("nij,nj->in", linear, self._centres[nodes])
        centres += self._translation[instances].T
        halves = np.einsum("nij,nj->in", np.abs(linear), self._halves[nodes])
        halves += self._padding[instances]
        boxes = np.empty((6, len(nodes)))
        boxes[:3], boxes[3:] = centres - halves, -centres - halves
        return TriangleGroups(instances, nodes, boxes)

    def divisible(self, groups: TriangleGroups) -> Array:
        return self.sizes[groups.nodes] > _LEAF_TRIANGLES

    def expand(self, groups: TriangleGroups, mask: Array) -> TriangleGroups:
        """Replaces the masked groups with their children."""
        nodes = groups.nodes
        counts = np.where(mask, self._children[nodes], 1)
        firsts = np.where(mask, self._child[nodes], nodes)
        return self._placed(groups.instances.repeat(counts), _ranges(firsts, counts))

    def near(self, point: Vec3, reach: float) -> Iterator[tuple[int, Array]]:
        """Each instance that may come within reach, with those triangles as `fetch` gives them."""
        limits = np.concatenate([point, np.negative(point)])[:, None] + reach
        groups = self.roots
        while True:
            groups = groups.select((groups.boxes <= limits).all(axis=0))
            coarse = self.divisible(groups)
            if not coarse.any():
                break
            groups = self.expand(groups, coarse)
        for instance in np.unique(groups.instances):
            own = groups.select(groups.instances == instance)
            yield int(instance), self.fetch(own)

    def fetch(self, groups: TriangleGroups) -> Array:
        """The groups' triangles in the world, in float64, indexed [axis, corner, triangle]."""
        counts = self.sizes[groups.nodes]
        triangles = self._triangles.take(_ranges(self._first[groups.nodes], counts), axis=0)
        mirrored = self._mirrored[groups.instances]
        if mirrored.any():  # keeps outsides facing out
            triangles = np.where(mirrored.repeat(counts)[:, None], triangles[:, ::-1], triangles)
        local = self._columns.take(triangles.T, axis=1).astype(float)
        first = groups.instances[0]
        if (groups.instances == first).all():
            rotated = np.einsum("ij,jcn->icn", self._linear[first], local)
            return rotated + self._translation[first][:, None, None]
        linear = self._linear[groups.instances].transpose(1, 2, 0).repeat(counts, axis=2)
        translation = self._translation[groups.instances].T.repeat(counts, axis=1)
        return np.einsum("ijn,jcn->icn", linear, local) + translation[:, None]


def _are_usable(matrices: Array) -> Array:
    """Which are finite and leave some area: a box flattened along one axis is still a wall."""
    finite = (np.abs(matrices[:, :3]) < MAX_COORDINATE).all(axis=(1, 2))
    linear = np.where(finite[:, None, None], matrices[:, :3, :3], 0)
    return np.cross(linear, np.roll(linear, 1, axis=1)).any(axis=(1, 2))


def unusable_transform(name: str) -> str:
    return WarningText(
        f'"{name}" has a zero scale or an invalid transform, so it is not solid. '
        "Give it a size if it should be.",
        "Zero scale, not solid",
    )
