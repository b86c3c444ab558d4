"""Finds the clips in each file and hands them to the character."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...blender import compat
from ...blender.parents import ancestors
from ...errors import Error
from ...takes.lifting import lifted
from ..clips.sources import Source, Sources, is_generated
from ..hierarchy import RigHierarchy
from ..retarget.by_name import namesakes
from ..retarget.filming import acting
from ..retarget.receiver import Receiver, receiving
from ..retarget.scratch import Scratch, scratch_space
from .files import read_file
from .naming import clip_names


@dataclass
class ImportReport:
    actions: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """For each file that gave nothing: its name, the cause and the fix."""
    warnings: list[str] = field(default_factory=list)


def import_clips(
    rig: Object, paths: list[Path], scene: Scene, view_layer: ViewLayer
) -> ImportReport:
    report = ImportReport()
    with lifted(view_layer, [rig]), receiving(rig, scene, view_layer) as receiver:
        for path in dict.fromkeys(paths):
            try:
                with scratch_space(scene) as scratch:
                    read_file(path, scratch)
                    names = _fit_clips(scratch, receiver, path)
            except Error as error:
                report.errors.append(f'"{path.name}" was not imported: {error}')
                continue
            # Only now are the names free, which the importer's own actions may have had.
            for action, name in zip(scratch.kept, names, strict=True):
                is_taken = name in bpy.data.actions and bpy.data.actions[name] != action
                report.actions.append(receiver.keep(action, name))
                if is_taken:
                    report.warnings.append(
                        f'There is already an action "{name}", so the new one is "{action.name}".'
                    )
            if receiver.retargeted:
                report.warnings.append(f'"{path.name}" has another skeleton, so it was retargeted.')
        report.warnings += dict.fromkeys(receiver.warnings)
    return report


def _fit_clips(scratch: Scratch, receiver: Receiver, path: Path) -> list[str]:
    """Adds the new actions to `scratch.kept`, and returns what to call them."""
    actions = [action for action in scratch.new(bpy.data.actions) if not is_generated(action)]
    if not actions:
        raise Error("it has no animation. Export it again with its animation.")
    armatures = [e for e in scratch.new(bpy.data.objects) if e.type == "ARMATURE" and e.data.bones]
    armatures = armatures or _stand_in(scratch, receiver.rig, actions)
    scratch.view_layer.update()
    own = receiver.rig.pose.bones.keys()
    armatures.sort(
        key=lambda each: (-len(namesakes(each.data.bones.keys(), own)), -len(each.data.bones))
    )
    for armature in armatures:
        hierarchy = RigHierarchy([armature, *ancestors(armature)][-1])
        if sources := _clips_of(hierarchy, armature, actions):
            if not armature.matrix_world.determinant():
                raise Error("its armature has a scale of zero. Export it again at its real size.")
            if path.suffix.lower() == ".fbx":
                sources = [_within_own_keys(source) for source in sources]
            with acting(hierarchy, armature, scratch.scene, scratch.view_layer) as giver:
                clips = [(source, giver.footage(source)) for source in sources]
                scratch.kept += receiver.take(giver, clips)
            labels = [source.label for source in sources]
            return clip_names(labels, path.stem, [each.name for each in hierarchy.objects])
    raise Error(
        f'it animates no bone in common with "{receiver.rig.name}". '
        "Export it again with its skeleton."
    )


def _clips_of(hierarchy: RigHierarchy, armature: Any, actions: list[Any]) -> list[Source]:
    sources, owner = Sources(hierarchy), hierarchy.objects.index(armature)
    found: dict[Any, Source] = {}
    for action in actions:
        source = sources.of(action)
        curves: Any = dict(source.bindings).get(owner, ()) if source else ()
        if source and any(curve.data_path.startswith("pose.bones[") for curve in curves):
            found.setdefault(curves[0], source)
    return list(found.values())


def _within_own_keys(source: Source) -> Source:
    """Blender's newer FBX importer puts all of a take's objects into one action.

    Its range is then that of a camera or an IK target, if one of those is keyed for longer.
    """
    curves: list[Any] = [curve for _, bound in source.bindings for curve in bound]
    frames = [frame for curve in curves if curve.keyframe_points for frame in curve.range()]
    return replace(source, frames=(min(frames), max(frames))) if frames else source


def _stand_in(scratch: Scratch, rig: Any, actions: list[Any]) -> list[Any]:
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
    scratch.scene.collection.objects.link(double)
    return [double]
