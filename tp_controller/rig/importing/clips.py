"""Finds the clips in each file and hands them to the character."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object, Scene, ViewLayer

from ...blender import compat
from ...blender.parents import ancestors
from ...errors import Error
from .. import progress
from ..bone_names import namesakes
from ..clip_names import names_for_imported
from ..hierarchy import RigHierarchy
from ..retarget.actions import stash
from ..retarget.import_scene import ImportScene, import_scene
from ..retarget.retargeter import Retargeter, retargeting
from ..retarget.sampled_rig import sampling
from .contents import actions_in, armatures_in, clips_of
from .files import read_file


@dataclass
class ImportReport:
    actions: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """For each file that gave nothing: its name, the cause and the fix."""
    warnings: list[str] = field(default_factory=list)


def import_clips(
    rig: Object, paths: list[Path], scene: Scene, view_layer: ViewLayer
) -> ImportReport:
    report = progress.kept("imported", ImportReport)
    with retargeting(rig, scene, view_layer) as retargeter:
        for path in progress.each_once(dict.fromkeys(paths), lambda e: f'Importing "{e.name}"'):
            try:
                with import_scene(scene) as imported:
                    read_file(path, imported)
                    names = _fit_clips(imported, retargeter, path)
            except Error as error:
                report.errors.append(f'"{path.name}" was not imported: {error}')
                continue
            # Only now are the names free, which the importer's own actions may have had.
            for action, name in zip(imported.kept, names, strict=True):
                is_taken = name in bpy.data.actions and bpy.data.actions[name] != action
                stash(rig, action, name)
                report.actions.append(action.name)
                if is_taken:
                    report.warnings.append(
                        f'There is already an action "{name}", so the new one is "{action.name}".'
                    )
            if retargeter.retargeted:
                report.warnings.append(f'"{path.name}" has another skeleton, so it was retargeted.')
            report.warnings = list(dict.fromkeys(report.warnings + retargeter.warnings))
    return report


def _fit_clips(imported: ImportScene, retargeter: Retargeter, path: Path) -> list[str]:
    """Adds the new actions to `imported.kept`, and returns what to call them."""
    actions = actions_in(imported)
    armatures = armatures_in(imported) or _copy_of_rig(imported, retargeter.rig, actions)
    imported.view_layer.update()
    own = retargeter.rig.pose.bones.keys()
    armatures.sort(
        key=lambda each: (-len(namesakes(each.data.bones.keys(), own)), -len(each.data.bones))
    )
    for armature in armatures:
        hierarchy = RigHierarchy([armature, *ancestors(armature)][-1])
        if clips := clips_of(hierarchy, armature, actions, path):
            with sampling(hierarchy, armature, imported.scene, imported.view_layer) as source:
                imported.kept += retargeter.actions_for(source, list(map(source.clip, clips)))
            labels = [bound.label for bound in clips]
            return names_for_imported(labels, path.stem, [each.name for each in hierarchy.objects])
    raise Error(
        f'it animates no bone in common with "{retargeter.rig.name}". '
        "Export it again with its skeleton."
    )


def _copy_of_rig(imported: ImportScene, rig: Any, actions: list[Action]) -> list[Any]:
    """A library of actions alone can only mean the character's own skeleton."""
    if not any(
        curve.data_path.startswith("pose.bones[")
        for action in actions
        for _, curves in compat.curve_sets(action)
        for curve in curves
    ):
        return []
    double = rig.copy()
    double.animation_data_clear()
    double.parent = None
    double.matrix_world = rig.matrix_world
    imported.temp.link(double)
    return [double]
