"""How much room a head takes, with its snout, its hat and all else that turns with it."""

from typing import Any

import numpy as np
from bpy.types import Object

from ..hierarchy import RigHierarchy
from .skin import read_skin


def head_reach(rig: Object, head: str) -> float | None:
    """From the joint of that bone to the furthest skin that it moves. None if it moves none."""
    hierarchy = RigHierarchy(rig)
    for index, node in enumerate(hierarchy.skeleton.nodes):
        if node.bone is not None and node.name == head:
            armature: Any = hierarchy.objects[node.owner]
            points = read_skin(hierarchy, armature, np.eye(4)).moved_by(index)
            joint = armature.matrix_world @ armature.data.bones[head].head_local
            return float(np.linalg.norm(points - joint, axis=1).max()) if len(points) else None
    return None
