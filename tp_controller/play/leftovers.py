"""Removes temporary data that no running play owns.

It gets into copies that the user makes during play, and into a file that Blender writes without
telling any handler, as autosave does.
"""

from typing import Any

import bpy

from ..blender import compat, temp_scene
from ..rig.clips.sources import GENERATED_MARK
from ..rig.takeover import SET_ASIDE
from .nla_output import TEMPORARY, remove_tracks


def remove_leftovers() -> None:
    """Call it only while nothing plays."""
    temp_scene.remove_leftovers()
    data: Any = bpy.data
    for owner in (*data.objects, *data.shape_keys, *data.armatures):
        if (animation := owner.animation_data) and not owner.library:
            track = animation.nla_tracks.get(SET_ASIDE)
            if track and track.strips and not animation.action:
                compat.assign(animation, track.strips[0].action, compat.slot_of(track.strips[0]))
            remove_tracks(owner)
    ours = [e for e in data.actions if e.get(GENERATED_MARK) == TEMPORARY and not e.library]
    if ours:
        data.batch_remove(ours)
