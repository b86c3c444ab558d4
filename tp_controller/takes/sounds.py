"""Which files a character's footsteps are drawn from, in play and in a take."""

from pathlib import Path

import bpy

from ..blender.assets import FOOTSTEP_SOUNDS
from ..blender.properties import stored_on


def sound_files(rig: bpy.types.Object) -> list[Path]:
    paths = [each.path for each in stored_on(rig).footstep_sounds if each.path]
    return [Path(bpy.path.abspath(path)) for path in paths] or FOOTSTEP_SOUNDS
