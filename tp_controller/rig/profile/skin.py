"""A sample of a character's skin in its rest pose, with the bone that moves each point."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ...anim.skeleton import ROOT
from ...blender import data_paths
from ...maths.arrays import Floats
from ...maths.transforms import transform_points
from ..hierarchy import RigHierarchy

_MAX_POINTS = 2000
"""Of each mesh, and as many again from near its lowest point, where soles need more detail."""
_MIN_BONES = 5
"""Meshes that fewer bones move are a hat or a sword, and not a body."""


@dataclass(frozen=True, eq=False)
class Skin:
    points: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    nodes: NDArray[np.intp] = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    """The bone with the greatest weight at each point."""
    influences: dict[int, set[int]] = field(default_factory=dict)
    """For each of those bones, all that can move it."""
    weighted: frozenset[int] = frozenset()
    """Also the bones that have only a share in their points."""

    def __bool__(self) -> bool:
        return bool(self.influences)

    @cached_property
    def movers(self) -> set[int]:
        return set().union(*self.influences.values())

    def on(self, node: int) -> Floats:
        return self.points[self.nodes == node]

    def moved_by(self, node: int, but_not_by: int | None = None) -> Floats:
        nodes = [n for n, by in self.influences.items() if node in by and but_not_by not in by]
        return self.points[np.isin(self.nodes, nodes)]

    def carried(self, changes: Floats) -> "Skin":
        """With a (4, 4) change for each node."""
        own = changes[self.nodes]
        return replace(
            self, points=(own[:, :3, :3] @ self.points[..., None])[..., 0] + own[:, :3, 3]
        )


def read_skin(hierarchy: RigHierarchy, armature: Any, view: Floats) -> Skin:
    """As it was modelled, so nothing is posed or evaluated. `view` is applied to the world."""
    skeleton, owner = hierarchy.skeleton, hierarchy.objects.index(armature)
    bones = {skeleton.nodes[i].name: i for i in skeleton.bones if skeleton.nodes[i].owner == owner}
    shapes = {bone.custom_shape for bone in armature.pose.bones}
    clouds, nodes = [np.zeros((0, 3))], []
    weighted: set[int] = set()
    part: Any
    for part in hierarchy.objects:
        if part.type != "MESH" or part in shapes or part.hide_viewport or part.hide_render:
            continue
        matrix, holder = _resting(part, armature)
        is_weighted = any(e.type == "ARMATURE" and e.object == armature for e in part.modifiers)
        for local, rename in _halves(part):
            if not len(local) or not np.isfinite(local).all():
                continue
            points = transform_points(view @ np.array(matrix), local)
            groups = [bones.get(rename(group.name), ROOT) for group in part.vertex_groups]
            chosen, vertices = _sample(points[:, 2]), part.data.vertices
            found = [heaviest(vertices[i], groups) if is_weighted else ROOT for i in chosen]
            nodes += [node or bones.get(holder, ROOT) for node in found]
            clouds.append(points[chosen])
            members = (e for i in chosen[::4] if is_weighted for e in vertices[i].groups)
            weighted |= {
                groups[e.group] for e in members if e.weight > 0.05 and e.group < len(groups)
            }
    if len(moved := set(nodes) - {ROOT}) < _MIN_BONES:
        return Skin()
    points, numbers = np.concatenate(clouds), np.array(nodes)
    influences = {node: skeleton.influences(node) for node in moved}
    kept = numbers != ROOT
    return Skin(points[kept], numbers[kept], influences, frozenset(weighted - {ROOT} | moved))


def heaviest(vertex: Any, groups: list[int]) -> int:
    """The bone that moves a vertex most. `groups` has ROOT for each that is not a bone's."""
    weights = ((m.weight, groups[m.group]) for m in vertex.groups if m.group < len(groups))
    return max((each for each in weights if all(each)), default=(0.0, ROOT))[1]


def _sample(heights: Floats) -> list[int]:
    low = np.flatnonzero(heights < heights.min() + 0.06 * np.ptp(heights))
    chosen = (each[:: len(each) // _MAX_POINTS + 1] for each in (np.arange(len(heights)), low))
    return sorted({index for each in chosen for index in each.tolist()})


def _halves(part: Any) -> Iterator[tuple[Floats, Any]]:
    """Its vertices and their mirror image, if it has one, each with what renames its groups."""
    points = data_paths.read_rows(part.data.vertices, "co", 3)
    yield points, str
    if mirror := next((each for each in part.modifiers if each.type == "MIRROR"), None):
        centre = Matrix()
        if mirror.mirror_object:
            centre = part.matrix_world.inverted_safe() @ mirror.mirror_object.matrix_world
        flip = Matrix.Diagonal([*(-1.0 if each else 1.0 for each in mirror.use_axis), 1.0])
        mirrored = transform_points(np.array(centre @ flip @ centre.inverted_safe()), points)
        yield mirrored, bpy.utils.flip_name


def _resting(part: Any, armature: Any) -> tuple[Matrix, str]:
    """Where an object is while the armature rests, and the name of any bone that it hangs on."""
    if part == armature or part.parent is None:
        return part.matrix_world, ""
    above, holder = _resting(part.parent, armature)
    is_on_bone = part.parent == armature and part.parent_type == "BONE"
    if is_on_bone and (bone := armature.data.bones.get(part.parent_bone)):
        mount = bone.matrix_local @ Matrix.Translation((0.0, bone.length, 0.0))
        above, holder = above if bone.use_relative_parent else above @ mount, bone.name
    return above @ part.matrix_parent_inverse @ part.matrix_basis, holder
