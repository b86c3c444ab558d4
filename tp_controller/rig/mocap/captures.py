"""Reads the motion in a file or an action. Messages go on from its name."""

from pathlib import Path
from typing import Any

from bpy.types import Action, Object, Scene, ViewLayer

from ...anim.matching.library import Stretch
from ...blender.parents import ancestors
from ...errors import Error
from ..clips.sources import BONE_PATH, ActionBinder, BoundAction, uses_of
from ..hierarchy import RigHierarchy
from ..importing.contents import actions_in, armatures_in, clips_of
from ..importing.files import read_file
from ..retarget.import_scene import import_scene
from ..retarget.sampled_rig import SampledRig, sampling
from .conversion import converted

_FIX = "A library needs motion capture of a whole person."


def captures_in_file(path: Path, scene: Scene) -> list[Stretch]:
    """Of every humanoid in it."""
    with import_scene(scene) as imported:
        read_file(path, imported)
        actions = actions_in(imported)
        imported.view_layer.update()
        captures, has_humanoid = [], False
        for armature in armatures_in(imported):
            hierarchy = RigHierarchy([armature, *ancestors(armature)][-1])
            clips = clips_of(hierarchy, armature, actions, path)
            # Another performer's action would be read twice, and on the wrong skeleton.
            if not (clips := [each for each in clips if each.closeness]):
                continue
            with sampling(hierarchy, armature, imported.scene, imported.view_layer) as source:
                if not source.humanoid.missing:
                    has_humanoid = True
                    captures += _converted(source, clips)
    if not has_humanoid:
        raise Error(f"it animates no humanoid skeleton. {_FIX}")
    return captures


def captures_in_action(
    action: Action, rig: Object, scene: Scene, view_layer: ViewLayer
) -> list[Stretch]:
    """As it plays on the armature that uses it, or else on `rig` or any other that it fits."""
    armatures: list[Any] = [e for e in view_layer.objects if e.type == "ARMATURE" and not e.library]
    armatures.sort(key=lambda each: (all(used != action for used, _ in uses_of(each)), each != rig))
    for armature in armatures:
        hierarchy = RigHierarchy(rig if rig in ancestors(armature) else armature)
        bound = ActionBinder(hierarchy).of(action)
        curves = dict(bound.bindings).get(hierarchy.objects.index(armature), ()) if bound else ()
        if bound and any(BONE_PATH.match(curve.data_path) for curve in curves):
            with sampling(hierarchy, armature, scene, view_layer) as source:
                if source.humanoid.missing:
                    raise Error(f'it moves "{armature.name}", which is not a humanoid. {_FIX}')
                return _converted(source, [bound])
    raise Error("it moves the bones of no armature in this view layer. Add the rig that it is for.")


def _converted(source: SampledRig, clips: list[BoundAction]) -> list[Stretch]:
    return [capture for bound in clips if (capture := converted(source, bound)) is not None]
