"""Many meshes and their instances in a few flat arrays, with a hierarchy of boxes over each mesh.

Everything works on all meshes at once, so 10,000 small ones cost no more than one large one.
A box is a column of six numbers, the low corner and the negated high corner: the union of
boxes is then one `min`.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ...errors import Error
from ...maths.vectors import Vec3
from .mesh import FARTHEST, Array, Mesh

Warn = Callable[[str], None]
Progress = Callable[[float], None]
Placement = tuple[Mesh, Array]

_RUN = 32  # triangles in the smallest group
_FAN = 16  # groups in the next larger group
_SORT_FROM = 2048  # triangles over all instances; for fewer, sorting costs more than it saves
_KEY_BITS = 12  # an axis; leaves 28 bits of a sort key for the triangle's number
_SLAB = 1 << 13  # groups measured at a time, to keep temporary arrays small


class Items(NamedTuple):
    """Groups of triangles, each of one instance, with their boxes in the world."""

    instances: Array
    groups: Array
    boxes: Array  # (6, n)

    def select(self, mask: Array) -> "Items":
        return Items(self.instances[mask], self.groups[mask], self.boxes.compress(mask, axis=1))


def _ranges(starts: Array, counts: Array, stride: int = 1) -> Array:
    """`counts[i]` numbers from each `starts[i]`, joined."""
    ends = counts.cumsum()
    return np.arange(counts.sum()) * stride + (starts - (ends - counts) * stride).repeat(counts)


@cache
def _spread() -> Array:
    """For each step along an axis, its bits three apart, at the top of a sort key."""
    steps = np.arange(1 << _KEY_BITS, dtype=np.int64)
    bits = [((steps >> bit) & 1) << (3 * bit) for bit in range(_KEY_BITS)]
    return np.sum(bits, axis=0).astype(np.uint64) << np.uint64(64 - 3 * _KEY_BITS)


def _in_spatial_order(columns: Array, triangles: Array) -> Array:
    """Sorts triangles along a Z-order curve, so that neighbours in the list are near in space."""
    spread = _spread()
    low = columns.min(axis=1)
    scale = ((1 << _KEY_BITS) - 1) / max(float((columns.max(axis=1) - low).max()), 1e-20)
    keys = np.zeros(columns.shape[1], np.uint64)
    for axis in range(3):
        keys |= (spread << np.uint64(axis)).take(((columns[axis] - low[axis]) * scale).astype(int))
    keys = keys.take(triangles[:, 0])
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    keys &= np.uint64((1 << (64 - 3 * _KEY_BITS)) - 1)
    return triangles.take(keys.view(np.int64), axis=0)


class Pool:
    """`roots` holds an item an instance; `expand` refines items and `fetch` gives triangles."""

    def __init__(
        self, placements: Sequence[Placement], warn: Warn, progress: Progress | None = None
    ) -> None:
        report = progress or (lambda share: None)
        numbers: dict[Mesh, int] = {}
        placed = [numbers.setdefault(mesh, len(numbers)) for mesh, _ in placements]
        meshes = list(numbers)
        owners = np.repeat(placed, [len(matrices) for _, matrices in placements])
        counts = self._join(meshes, np.bincount(owners, minlength=len(meshes)), warn, report)
        top = self._group(counts, report)
        matrices = np.concatenate([matrices for _, matrices in placements])
        usable = usable_matrices(matrices)
        for number in np.unique(owners[~usable]):
            warn(unusable_transform(meshes[number].name))
        usable &= counts[owners] > 0
        self.numbers = np.flatnonzero(usable)  # of each instance, among all that were given
        self._linear = matrices[usable, :3, :3]
        self._shift = matrices[usable, :3, 3]
        self._mirrored = np.linalg.det(self._linear) < 0
        groups = top[owners[usable]]
        # Boxes and triangles round differently, and a face must never fall outside its own box.
        farthest = (np.abs(self._centres[groups]) + self._halves[groups]).sum(axis=1)
        self._pads = 1e-13 * (
            farthest * np.abs(self._linear).sum(axis=(1, 2)) + np.abs(self._shift).sum(axis=1)
        )
        self.roots = self._items(np.arange(len(groups)), groups)

    def _join(self, meshes: list[Mesh], uses: Array, warn: Warn, report: Progress) -> Array:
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
        sound = (np.abs(columns) < FARTHEST).all(axis=0)
        if not sound.all():
            columns[:, ~sound] = 0
        for number in np.flatnonzero((counts > 4 * _RUN) & (counts * uses > _SORT_FROM)):
            own = triangles[starts[number] : starts[number] + counts[number]]
            first = firsts[number]
            own[:] = _in_spatial_order(columns[:, first : first + sizes[number]], own)
            report(0.6 * float(starts[number] + counts[number]) / len(triangles))
        if len(meshes) > 1:
            triangles += firsts.astype(np.int32).repeat(counts)[:, None]
        if not sound.all():
            keep = sound[triangles].all(axis=1)
            kept = np.add.reduceat(keep, starts, dtype=np.int64)
            for number in np.flatnonzero(kept < counts):
                warn(
                    f'"{meshes[number].name}" has vertices with no valid position (NaN or '
                    "infinite), so the faces that use them are not solid. Delete those vertices."
                )
            triangles, counts = triangles[keep], kept
        self._columns, self._triangles = columns, triangles
        return counts

    def _group(self, counts: Array, report: Progress) -> Array:
        """Builds the levels of groups. Returns the group that holds the whole of each mesh."""
        runs = -(-counts // _RUN)
        first = _ranges(counts.cumsum() - counts, runs, _RUN)
        size = np.diff(first, append=len(self._triangles))
        boxes = np.empty((6, len(first)), np.float32)
        for at in range(0, len(first), _SLAB):
            part = slice(at, at + _SLAB)
            corners = self._triangles[first[at] : first[at] + size[part].sum()].ravel().astype(int)
            cuts = (first[part] - first[at]) * 3
            for axis in range(3):
                values = self._columns[axis].take(corners)
                boxes[axis, part] = np.minimum.reduceat(values, cuts)
                boxes[axis + 3, part] = -np.maximum.reduceat(values, cuts)
            report(0.6 + 0.4 * at / len(first))
        # A run is its own only child, so that expanding needs no special case for it.
        levels = [(boxes, first, size, np.arange(len(first)), np.ones(len(first), int))]
        below = 0
        while runs.max() > 1:
            larger = -(-runs // _FAN)
            cuts = _ranges(runs.cumsum() - runs, larger, _FAN)
            children = np.diff(cuts, append=len(first))
            count = len(first)
            boxes = np.minimum.reduceat(boxes, cuts, axis=1)
            first, size = first[cuts], np.add.reduceat(size, cuts)
            levels.append((boxes, first, size, cuts + below, children))
            runs, below = larger, below + count
        boxes, self._first, self.sizes, self._child, self._children = (
            np.concatenate(column, axis=-1) for column in zip(*levels, strict=True)
        )
        low, high = boxes[:3].T.astype(float), -boxes[3:].T.astype(float)
        self._centres, self._halves = (low + high) / 2, (high - low) / 2
        return below + runs.cumsum() - runs

    def _items(self, instances: Array, groups: Array) -> Items:
        linear = self._linear.take(instances, axis=0)
        centres = np.einsum("nij,nj->in", linear, self._centres[groups]) + self._shift[instances].T
        halves = np.einsum("nij,nj->in", np.abs(linear), self._halves[groups])
        halves += self._pads[instances]
        boxes = np.empty((6, len(groups)))
        boxes[:3], boxes[3:] = centres - halves, -centres - halves
        return Items(instances, groups, boxes)

    def divisible(self, items: Items) -> Array:
        return self.sizes[items.groups] > _RUN

    def expand(self, items: Items, mask: Array) -> Items:
        """Replaces the masked items with their children."""
        groups = items.groups
        counts = np.where(mask, self._children[groups], 1)
        firsts = np.where(mask, self._child[groups], groups)
        return self._items(items.instances.repeat(counts), _ranges(firsts, counts))

    def near(self, point: Vec3, reach: float) -> Iterator[tuple[int, Array]]:
        """Each instance that may come within reach, with those triangles as `fetch` gives them."""
        limits = np.concatenate([point, np.negative(point)])[:, None] + reach
        items = self.roots
        while True:
            items = items.select((items.boxes <= limits).all(axis=0))
            coarse = self.divisible(items)
            if not coarse.any():
                break
            items = self.expand(items, coarse)
        for instance in np.unique(items.instances):
            own = items.select(items.instances == instance)
            yield int(instance), self.fetch(own)

    def fetch(self, items: Items) -> Array:
        """The items' triangles in the world, in float64, indexed [axis, corner, triangle]."""
        counts = self.sizes[items.groups]
        triangles = self._triangles.take(_ranges(self._first[items.groups], counts), axis=0)
        mirrored = self._mirrored[items.instances]
        if mirrored.any():  # keeps outsides facing out
            triangles = np.where(mirrored.repeat(counts)[:, None], triangles[:, ::-1], triangles)
        local = self._columns.take(triangles.T, axis=1).astype(float)
        first = items.instances[0]
        if (items.instances == first).all():
            turned = np.einsum("ij,jcn->icn", self._linear[first], local)
            return turned + self._shift[first][:, None, None]
        linear = self._linear[items.instances].transpose(1, 2, 0).repeat(counts, axis=2)
        shift = self._shift[items.instances].T.repeat(counts, axis=1)
        return np.einsum("ijn,jcn->icn", linear, local) + shift[:, None]


def usable_matrices(matrices: Array) -> Array:
    """Which are finite and leave some area: a box flattened along one axis is still a wall."""
    finite = (np.abs(matrices[:, :3]) < FARTHEST).all(axis=(1, 2))
    linear = np.where(finite[:, None, None], matrices[:, :3, :3], 0)
    return np.cross(linear, np.roll(linear, 1, axis=1)).any(axis=(1, 2))


def unusable_transform(name: str) -> str:
    return (
        f'"{name}" has a zero scale or an invalid transform, so it is not solid. '
        "Give it a size if it should be."
    )
