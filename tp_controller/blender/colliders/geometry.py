"""Lists the solid meshes of an evaluated scene, and copies their triangles out."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...physics.collision import Mask, Mesh

Shape = tuple[int, tuple[int, ...]]
"""The address of a mesh, and those of its material slots whose faces are not solid."""


class Role(NamedTuple):
    """How the geometry of one object, as shown or instanced by another, collides."""

    owner: int  # session ids
    source: int
    name: str
    owner_name: str
    mask: Mask
    volumes: frozenset[int]
    """The session ids of the materials whose faces are not solid."""
    is_instance: bool = False
    is_scattered: bool = False
    """An instance that the source's node tree makes, and not the source's own mesh."""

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
    shape: Shape


class Usage(NamedTuple):
    """The pieces of one role that have one mesh."""

    role: Role
    mesh_name: str
    triangles: int


Casting = Callable[[Object, Object], Role | None]


@contextmanager
def instances_of(depsgraph: Any) -> Iterator[Iterator[Any]]:
    instances = iter(depsgraph.object_instances)
    try:
        yield instances
    finally:
        deque(instances, maxlen=0)  # Blender leaks an instancer's list if it is left half read


def list_pieces(depsgraph: Any, cast: Casting) -> Iterator[Piece]:
    with instances_of(depsgraph) as instances:
        yield from pieces_of(instances, depsgraph, cast)


def list_own_pieces(depsgraph: Any, cast: Casting) -> Iterator[Piece]:
    """Leaves out all instances, and spends no time on them."""
    shown = (
        SimpleNamespace(object=obj, parent=None, show_self=True, matrix_world=obj.matrix_world)
        for obj in depsgraph.objects
    )
    return pieces_of(shown, depsgraph, cast)


def pieces_of(instances: Iterable[Any], depsgraph: Any, cast: Casting) -> Iterator[Piece]:
    """`cast` is asked once for each evaluated owner and source; None leaves their pieces out."""
    roles: dict[tuple[int, int, bool, bool], Role | None] = {}
    own_meshes: dict[int, int | None] = {}
    edited: dict[int, Any] = {}
    slots: dict[tuple[int, int], tuple[int, ...] | None] = {}
    for instance in instances:
        source: Any = instance.object
        # The surface of a curve, text or metaball is listed a second time, as a mesh.
        if source.type != "MESH" or not instance.show_self:
            continue
        original, parent = source.original, instance.parent
        owner = parent.original if parent else original
        uid = original.session_uid
        if parent and uid not in own_meshes:
            own_meshes[uid] = _own_mesh(original, depsgraph)
        own = own_meshes[uid] if parent else None
        is_scattered = own is not None and own != source.data.as_pointer()
        key = (owner.session_uid, uid, parent is not None, is_scattered)
        if key not in roles:
            role = cast(owner, original)
            roles[key] = Role(*role[:-2], True, is_scattered) if role and parent else role
        if role := roles[key]:
            data = source.data
            if data.is_editmode and not data.polygons:  # its faces are still in the editor
                if uid not in edited:  # a second call would free the first one's mesh
                    edited[uid] = original.evaluated_get(depsgraph).to_mesh()
                data = edited[uid]
            address = data.as_pointer()
            open_slots: tuple[int, ...] | None = ()
            if role.volumes:
                use = (uid, address)
                if use not in slots:
                    slots[use] = _open_slots(source, role.volumes)
                open_slots = slots[use]
            if open_slots is not None:
                path = instance.persistent_id[:] if parent else ()
                yield Piece(role, data, instance.matrix_world.copy(), path, (address, open_slots))


def _own_mesh(obj: Any, depsgraph: Any) -> int | None:
    """The address of an object's evaluated data, if it has a node tree that could make more."""
    if not any(each.type == "NODES" for each in obj.modifiers):
        return None
    return obj.evaluated_get(depsgraph).data.as_pointer()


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
    data, (_, open_slots) = piece.data, piece.shape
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
    if open_slots:
        slots = np.empty(len(triangles), np.int32)
        data.loop_triangles.foreach_get("material_index", slots)
        triangles = triangles[~np.isin(slots, open_slots)]
    return Mesh(piece.role.name, read_vertices(data), triangles)
