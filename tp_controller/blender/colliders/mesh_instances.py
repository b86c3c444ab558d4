"""Lists the solid meshes of an evaluated scene, and copies their triangles out."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix

from ...maths.arrays import Floats
from ...physics.collision import Mask, Mesh

MeshKey = tuple[int, tuple[int, ...]]
"""The address of a mesh, and those of its material slots whose faces are not solid."""


class ColliderSpec(NamedTuple):
    """How the geometry of a source object collides, where an owner shows or instances it."""

    owner: int
    """A session id, as `source` is. They are equal for an object's own geometry."""
    source: int
    name: str
    owner_name: str
    mask: Mask
    volumes: frozenset[int]
    """The session ids of the materials whose faces are not solid."""
    is_instanced: bool = False
    is_scattered: bool = False
    """The source's node tree instances this geometry, so it is not the source's own mesh."""

    @property
    def label(self) -> str:
        is_own = self.owner == self.source
        return f'"{self.name}"' if is_own else f'"{self.name}" in "{self.owner_name}"'


SpecLookup = Callable[[Object, Object], ColliderSpec | None]
"""Takes an original owner and source. None leaves their geometry out."""


class MeshInstance(NamedTuple):
    """One mesh in one place. `data` is valid only until the scene is next evaluated."""

    spec: ColliderSpec
    data: Any
    matrix: Matrix
    persistent_id: tuple[int, ...]
    """Tells the instances of one owner apart."""
    mesh_key: MeshKey


class MeshUse(NamedTuple):
    """What instances are counted by. Unlike them, it stays valid."""

    spec: ColliderSpec
    mesh_name: str
    triangles: int


def count_uses(instances: Iterable[MeshInstance]) -> Counter[MeshUse]:
    uses: Counter[MeshUse] = Counter()
    for (spec, data), count in Counter((each.spec, each.data) for each in instances).items():
        uses[MeshUse(spec, data.name, triangle_count(data))] += count
    return uses


@contextmanager
def object_instances(depsgraph: Depsgraph) -> Iterator[Iterator[Any]]:
    entries = iter(depsgraph.object_instances)
    try:
        yield entries
    finally:
        deque(entries, maxlen=0)  # Blender leaks an instancer's list if it is left half read.


def all_meshes(depsgraph: Depsgraph, spec_of: SpecLookup) -> list[MeshInstance]:
    with object_instances(depsgraph) as entries:
        return list(meshes_among(entries, depsgraph, spec_of))


def uninstanced_meshes(depsgraph: Depsgraph, spec_of: SpecLookup) -> list[MeshInstance]:
    """Leaves out all that is instanced, and spends no time on it."""
    entries = (
        SimpleNamespace(object=obj, parent=None, show_self=True, matrix_world=obj.matrix_world)
        for obj in depsgraph.objects
    )
    return list(meshes_among(entries, depsgraph, spec_of))


def meshes_among(
    entries: Iterable[Any], depsgraph: Depsgraph, spec_of: SpecLookup
) -> Iterator[MeshInstance]:
    """`entries` are of `depsgraph.object_instances`. There may be millions, hence the caches."""
    specs: dict[tuple[int, int, bool, bool], ColliderSpec | None] = {}
    own_meshes: dict[int, int | None] = {}
    edited: dict[int, Any] = {}
    slots: dict[tuple[int, int], tuple[int, ...] | None] = {}
    for entry in entries:
        source = entry.object
        # The surface of a curve, text or metaball is listed a second time, as a mesh.
        if source.type != "MESH" or not entry.show_self:
            continue
        original, parent = source.original, entry.parent
        owner = parent.original if parent else original
        uid = original.session_uid
        if parent and uid not in own_meshes:
            own_meshes[uid] = _own_mesh(original, depsgraph)
        own = own_meshes[uid] if parent else None
        is_scattered = own is not None and own != source.data.as_pointer()
        key = (owner.session_uid, uid, parent is not None, is_scattered)
        if key not in specs:
            spec = spec_of(owner, original)
            if spec and parent:
                spec = spec._replace(is_instanced=True, is_scattered=is_scattered)
            specs[key] = spec
        if not (spec := specs[key]):
            continue
        data = source.data
        if data.is_editmode and not data.polygons:  # Its faces are still in the editor.
            if uid not in edited:  # A second call would free the first one's mesh.
                edited[uid] = original.evaluated_get(depsgraph).to_mesh()
            data = edited[uid]
        address = data.as_pointer()
        volume_slots: tuple[int, ...] | None = ()
        if spec.volumes:
            if (uid, address) not in slots:
                slots[uid, address] = _volume_slots(source, spec.volumes)
            volume_slots = slots[uid, address]
        if volume_slots is not None:
            identity = entry.persistent_id[:] if parent else ()
            matrix = entry.matrix_world.copy()
            yield MeshInstance(spec, data, matrix, identity, (address, volume_slots))


def _own_mesh(obj: Any, depsgraph: Depsgraph) -> int | None:
    """The address of an object's evaluated data, if it has a node tree that could make more."""
    if not any(each.type == "NODES" for each in obj.modifiers):
        return None
    return obj.evaluated_get(depsgraph).data.as_pointer()


def _volume_slots(evaluated: Any, volumes: frozenset[int]) -> tuple[int, ...] | None:
    """The slots that hold one of these materials, or None if all do."""
    materials = [slot.material for slot in evaluated.material_slots]
    found = tuple(
        index
        for index, material in enumerate(materials)
        if material and material.original.session_uid in volumes
    )
    return None if found and len(found) == len(materials) else found


def as_array(matrices: list[Any]) -> Floats:
    """Ten times quicker than letting numpy look into each matrix."""
    numbers = chain.from_iterable(row[:] for matrix in matrices for row in matrix[:])
    return np.fromiter(numbers, float, 16 * len(matrices)).reshape(-1, 4, 4)


def triangle_count(data: Any) -> int:
    return len(data.loops) - 2 * len(data.polygons)


def read_vertices(data: Any) -> Floats:
    vertices = np.empty((len(data.vertices), 3), np.float32)
    if data.is_editmode:  # Attributes are quicker, but then refer to the editor's data.
        data.vertices.foreach_get("co", vertices.ravel())
    elif len(vertices):
        data.attributes["position"].data.foreach_get("vector", vertices.ravel())
    return vertices


def read_mesh(instance: MeshInstance) -> Mesh:
    data, (_, volume_slots) = instance.data, instance.mesh_key
    corners = np.empty(len(data.loops), np.int32)
    if data.is_editmode:
        data.loops.foreach_get("vertex_index", corners)
    elif len(corners):
        data.attributes[".corner_vert"].data.foreach_get("value", corners)
    if len(corners) != 3 * len(data.polygons):
        # Blender's own triangles, so that a warped quad collides as it is drawn.
        # They are read in the type that they are stored in, since any other is 100 times slower.
        picked = np.empty(3 * len(data.loop_triangles), np.uint32)
        data.loop_triangles.foreach_get("loops", picked)
        corners = corners.take(picked)
    triangles = corners.reshape(-1, 3)
    if volume_slots:
        slots = np.empty(len(triangles), np.int32)
        data.loop_triangles.foreach_get("material_index", slots)
        triangles = triangles[~np.isin(slots, volume_slots)]
    return Mesh(instance.spec.name, read_vertices(data), triangles)
