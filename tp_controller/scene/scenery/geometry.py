"""Lists the solid meshes of an evaluated scene, and copies their triangles out."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...sim.collision import Mask, Mesh
from ...sim.errors import Error

MOST_TRIANGLES = 20_000_000  # a mesh counts once, however often it is instanced
MOST_PIECES = 250_000

Shape = tuple[int, tuple[int, ...]]
"""Equal for pieces that have the same triangles."""


class Role(NamedTuple):
    """How the geometry of one object, as shown or instanced by another, collides."""

    owner: int  # session ids
    source: int
    name: str
    owner_name: str
    mask: Mask
    volumes: frozenset[int]
    """The session ids of the materials whose faces are not solid."""

    @property
    def label(self) -> str:
        is_own = self.owner == self.source
        return f'"{self.name}"' if is_own else f'"{self.name}" in "{self.owner_name}"'


class Piece(NamedTuple):
    """One mesh in one place. `data` is valid only until the scene is next evaluated."""

    role: Role
    data: Any
    matrix: Matrix
    path: tuple[int, ...]
    """Tells the instances of one owner apart."""
    open_slots: tuple[int, ...]
    """The material slots whose faces are not solid."""

    @property
    def shape(self) -> Shape:
        return self.data.as_pointer(), self.open_slots


Casting = Callable[[Object, Object], Role | None]


def list_pieces(depsgraph: Any, cast: Casting) -> Generator[Piece, None, None]:
    """`cast` is asked once for each evaluated owner and source; None leaves their pieces out."""
    instances = iter(depsgraph.object_instances)
    try:
        yield from _pieces(instances, depsgraph, cast)
    finally:
        deque(instances, maxlen=0)  # Blender leaks an instancer's list if it is left half read


def _pieces(instances: Iterator[Any], depsgraph: Any, cast: Casting) -> Iterator[Piece]:
    roles: dict[tuple[int, int], Role | None] = {}
    edited: dict[int, Any] = {}
    slots: dict[tuple[int, int], tuple[int, ...] | None] = {}
    for instance in instances:
        source: Any = instance.object
        # The surface of a curve, text or metaball is listed a second time, as a mesh.
        if source.type != "MESH" or not instance.show_self:
            continue
        original, parent = source.original, instance.parent
        owner = parent.original if parent else original
        key = (owner.session_uid, original.session_uid)
        if key not in roles:
            roles[key] = cast(owner, original)
        if role := roles[key]:
            data = source.data
            if data.is_editmode and not data.polygons:  # its faces are still in the editor
                if key[1] not in edited:  # a second call would free the first one's mesh
                    edited[key[1]] = original.evaluated_get(depsgraph).to_mesh()
                data = edited[key[1]]
            open_slots: tuple[int, ...] | None = ()
            if role.volumes:
                use = (key[1], data.as_pointer())
                if use not in slots:
                    slots[use] = _open_slots(source, role.volumes)
                open_slots = slots[use]
            if open_slots is not None:
                path = instance.persistent_id[:] if parent else ()
                yield Piece(role, data, instance.matrix_world.copy(), path, open_slots)


def _open_slots(evaluated: Any, volumes: frozenset[int]) -> tuple[int, ...] | None:
    """None if that is all of them."""
    materials = [slot.material for slot in evaluated.material_slots]
    found = tuple(
        index
        for index, material in enumerate(materials)
        if material and material.original.session_uid in volumes
    )
    return None if found and len(found) == len(materials) else found


def as_array(matrices: list[Any]) -> Any:
    """Ten times quicker than letting numpy look into each matrix."""
    numbers = chain.from_iterable(row[:] for matrix in matrices for row in matrix[:])
    return np.fromiter(numbers, float, 16 * len(matrices)).reshape(-1, 4, 4)


def triangle_count(data: Any) -> int:
    return len(data.loops) - 2 * len(data.polygons)


def read_vertices(data: Any) -> Any:
    vertices = np.empty((len(data.vertices), 3), np.float32)
    if data.is_editmode:  # attributes are quicker, but then refer to the editor's data
        data.vertices.foreach_get("co", vertices.ravel())
    elif len(vertices):
        data.attributes["position"].data.foreach_get("vector", vertices.ravel())
    return vertices


def read_mesh(piece: Piece) -> Mesh:
    data = piece.data
    corners = np.empty(len(data.loops), np.int32)
    if data.is_editmode:
        data.loops.foreach_get("vertex_index", corners)
    elif len(corners):
        data.attributes[".corner_vert"].data.foreach_get("value", corners)
    if len(corners) != 3 * len(data.polygons):
        # Blender's own triangles, so that a warped quad collides as it is drawn.
        picked = np.empty(3 * len(data.loop_triangles), np.uint32)  # as stored, or 100 times slower
        data.loop_triangles.foreach_get("loops", picked)
        corners = corners.take(picked)
    triangles = corners.reshape(-1, 3)
    if piece.open_slots:
        slots = np.empty(len(triangles), np.int32)
        data.loop_triangles.foreach_get("material_index", slots)
        triangles = triangles[~np.isin(slots, piece.open_slots)]
    return Mesh(piece.role.name, read_vertices(data), triangles)


class Census:
    """Counts pieces as they are listed, to refuse a huge scene before any of it is copied."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.sizes: dict[Shape, int] = {}  # in triangles
        self._triangles: Counter[str] = Counter()

    def take(self, pieces: Generator[Piece, None, None]) -> None:
        for piece in pieces:
            shape = piece.shape
            if shape not in self.sizes:
                self.sizes[shape] = triangle_count(piece.data)
                self._triangles[piece.role.owner_name] += self.sizes[shape]
            if self.sizes[shape]:
                self.pieces.append(piece)
                if len(self.pieces) > MOST_PIECES:
                    pieces.close()  # now, while what it reads still exists
                    owners = Counter(each.role.owner_name for each in self.pieces)
                    raise _too_large(f"over {MOST_PIECES:,} objects and instances", owners)
        total = self._triangles.total()
        if total > MOST_TRIANGLES:
            amount = f"{total:,} triangles, and the limit is {MOST_TRIANGLES:,}"
            raise _too_large(amount, self._triangles)


def _too_large(amount: str, weights: Counter[str]) -> Error:
    heaviest = ", ".join(f'"{name}" ({count:,})' for name, count in weights.most_common(3))
    return Error(
        f"The scene is too large to collide with: it has {amount}. The heaviest are {heaviest}. "
        "Hide them, or set their Collision to Ignore; a hidden, simpler copy set to Solid can "
        "stand in."
    )
