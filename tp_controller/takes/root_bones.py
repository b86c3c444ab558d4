"""Which bones carry the path when the object stays, and whether all others then follow."""

from contextlib import ExitStack
from typing import Any

import numpy as np
from bpy.types import Scene, ViewLayer
from mathutils import Matrix

from ..blender import data_paths
from ..rig.hierarchy import RigHierarchy
from ..rig.identify import own_children
from ..rig.takeover import Takeover

_PARENTING = ("CHILD_OF", "ARMATURE")


def root_bones(rig: Any) -> list[Any]:
    """The bones that nothing else takes along. Control rigs parent some by a constraint."""
    bones = rig.pose.bones if rig.pose else ()
    return [bone for bone in bones if bone.parent is None and not _is_carried(bone)]


def main_root_bone(rig: Any) -> Any:
    return max(root_bones(rig), key=lambda each: len(each.children_recursive), default=None)


def _is_carried(bone: Any) -> bool:
    return any(
        each.type in _PARENTING
        and each.enabled
        and each.influence > 0.5
        and any(link.target == bone.id_data for link in getattr(each, "targets", [each]))
        for each in bone.constraints
    )


def why_not_on_root_bones(rig: Any, scene: Scene, view_layer: ViewLayer) -> str | None:
    """Finds out by trying, since constraints and bones that inherit nothing may not follow."""
    bones = root_bones(rig)
    if not bones:
        return f'"{rig.name}" has no root bone'
    kept = own_children(rig)
    if attached := [e for e in rig.children if e.parent_type == "OBJECT" and e not in kept]:
        return f'"{attached[0].name}" rides on the object of "{rig.name}"'
    size = max(max(bone.tail.length for bone in rig.pose.bones), 1e-6)
    move = Matrix.Translation((size, 2 * size, 0.0)) @ Matrix.Rotation(1.0, 4, (0.3, 0.5, 1.0))
    with ExitStack() as cleanup:
        takeover = Takeover(view_layer)
        cleanup.callback(takeover.release)
        takeover.take(RigHierarchy(rig), ())
        view_layer.update()
        before = data_paths.read_matrices(rig.pose.bones, "matrix")
        for bone in bones:
            rest = bone.bone.matrix_local
            shown = bone.bone.convert_local_to_pose(bone.matrix_basis, rest)
            bone.matrix_basis = bone.bone.convert_local_to_pose(move @ shown, rest, invert=True)
        for child in rig.children:
            if child.parent_type == "OBJECT" and child.library is None:
                inverse = child.matrix_parent_inverse
                child.matrix_basis = inverse.inverted_safe() @ move @ inverse @ child.matrix_basis
        view_layer.update()
        error = np.abs(data_paths.read_matrices(rig.pose.bones, "matrix") - np.array(move) @ before)
    error[:, :, 3] /= size
    left_behind = np.flatnonzero(error.max(axis=(1, 2)) > 0.01)
    if not len(left_behind):
        return None
    return f'The bone "{rig.pose.bones[int(left_behind[0])].name}" does not follow the root bone'
