"""The armatures and clips that a file has brought into the import scene."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action

from ...errors import Error
from ..clips.sources import ActionBinder, BoundAction, is_generated
from ..hierarchy import RigHierarchy
from ..retarget.import_scene import ImportScene


def actions_in(imported: ImportScene) -> list[Action]:
    actions = [action for action in imported.new(bpy.data.actions) if not is_generated(action)]
    if not actions:
        raise Error("it has no animation. Export it again with its animation.")
    return actions


def armatures_in(imported: ImportScene) -> list[Any]:
    return [e for e in imported.new(bpy.data.objects) if e.type == "ARMATURE" and e.data.bones]


def clips_of(
    hierarchy: RigHierarchy, armature: Any, actions: list[Action], path: Path
) -> list[BoundAction]:
    """Those that move the armature's bones."""
    binder, owner = ActionBinder(hierarchy), hierarchy.objects.index(armature)
    found: dict[Any, BoundAction] = {}
    for action in actions:
        bound = binder.of(action)
        curves: Any = dict(bound.bindings).get(owner, ()) if bound else ()
        if bound and any(curve.data_path.startswith("pose.bones[") for curve in curves):
            found.setdefault(curves[0], bound)
    if found and not armature.matrix_world.determinant():
        raise Error("its armature has a scale of zero. Export it again at its real size.")
    is_fbx = path.suffix.lower() == ".fbx"
    return [_within_own_keys(bound) if is_fbx else bound for bound in found.values()]


def _within_own_keys(bound: BoundAction) -> BoundAction:
    """Blender's newer FBX importer puts all of a take's objects into one action.

    Its range is then that of a camera or an IK target, if one of those is keyed for longer.
    """
    curves: list[Any] = [curve for _, each in bound.bindings for curve in each]
    frames = [frame for curve in curves if curve.keyframe_points for frame in curve.range()]
    return replace(bound, frames=(min(frames), max(frames))) if frames else bound
