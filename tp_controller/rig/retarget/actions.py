"""Makes the retargeted actions, from numbers or as copies, and stashes them on the rig."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Action

from ...blender import compat, keyframes
from ..clips.sources import BONE_PATH
from .channels import BoneRows
from .sampled_rig import SourceClip

FIRST_FRAME = 1.0


def keyed_action(rig: Any, rows: BoneRows, clip: SourceClip, fps: float) -> Action:
    action, bag = _new_action(rig, clip, fps)
    frames = FIRST_FRAME + clip.times * fps
    for path, (bone, values) in rows.items():
        keyframes.add_curves(bag, path, frames, values, bone, keys_both_ends=True)
    return action


def copied_action(
    rig: Any, clip: SourceClip, owner: int, bones: Mapping[str, str], source_fps: float, fps: float
) -> Action:
    """The bones' own curves, with their keys and handles. `bones` renames their data paths."""
    action, bag = _new_action(rig, clip, fps)
    stretch = fps / source_fps
    for source in dict(clip.bound.bindings)[owner]:
        found = BONE_PATH.match(source.data_path)
        if not found or (name := bones.get(found[0])) is None or source.mute:
            continue
        path = rig.pose.bones[name].path_from_id() + source.data_path[found.end() :]
        if bag.fcurves.find(path, index=source.array_index) is not None:
            continue
        curve: Any = compat.new_curve(bag, path, source.array_index, name)
        keyframes.copy_keys(source, curve)
        keyframes.scale_frames(curve, stretch, FIRST_FRAME - clip.bound.frames[0] * stretch)
        curve.extrapolation = source.extrapolation
        if cycles := next((each for each in source.modifiers if each.type == "CYCLES"), None):
            made = curve.modifiers.new("CYCLES")
            made.mode_before, made.mode_after = cycles.mode_before, cycles.mode_after
    end = FIRST_FRAME + float(clip.times[-1]) * fps
    if end > FIRST_FRAME and not np.allclose(action.frame_range[:], (FIRST_FRAME, end), atol=1e-3):
        action.use_frame_range, action.frame_start, action.frame_end = True, FIRST_FRAME, end
    return action


def _new_action(rig: Any, clip: SourceClip, fps: float) -> tuple[Action, Any]:
    """With the clip's markers, and the channelbag to add curves to."""
    action = bpy.data.actions.new("Clip")
    for time, name in clip.markers:
        action.pose_markers.new(name).frame = round(FIRST_FRAME + time * fps)
    return action, compat.new_channelbag(action, rig)[1]


def stash(rig: Any, action: Action, name: str) -> None:
    """On a muted track, as Blender's Stash does: it is saved, and it is known to be this rig's."""
    action.name = name
    track = rig.animation_data.nla_tracks.new()
    track.name, track.mute, track.select = action.name, True, False
    strip = track.strips.new(action.name, int(FIRST_FRAME), action)
    compat.assign(strip, action)
    strip.select = False
