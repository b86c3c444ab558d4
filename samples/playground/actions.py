"""Sampled motion as F-curves. Written for Blender 4.2's actions, which every later one reads."""

import bpy
import numpy as np

from .curves import Array

FPS = 24
RATE = 120  # samples a second; a sprinting foot is down for only 0.12 s


def _needed(values: Array, tolerance: float) -> list[int]:
    """The samples between which straight lines stay within tolerance of all the others."""
    kept, spans = {0, len(values) - 1}, [(0, len(values) - 1)]
    while spans:
        first, last = spans.pop()
        line = np.linspace(values[first], values[last], last - first + 1)
        errors = abs(values[first : last + 1] - line).max(axis=1)
        if errors.max() > tolerance:
            worst = first + int(errors.argmax())
            kept.add(worst)
            spans += [(first, worst), (worst, last)]
    return sorted(kept)


def write_curves(
    action: bpy.types.Action, path: str, group: str, values: Array, tolerance: float
) -> None:
    """Key each column of `values`, whose rows are sampled at RATE from frame 1."""
    kept = _needed(values, tolerance)
    frames = 1 + np.array(kept) * FPS / RATE
    # Dropping the low bits, and flat handles, halve the compressed file.
    for index, column in enumerate(np.round(values[kept].T * 2**15) / 2**15):
        curve = action.fcurves.new(path, index=index, action_group=group)
        curve.keyframe_points.add(len(kept))
        for key, frame, value in zip(curve.keyframe_points, frames, column, strict=True):
            key.interpolation = "LINEAR"
            key.handle_left_type = key.handle_right_type = "FREE"
            key.co = key.handle_left = key.handle_right = (frame, value)


def stash(owner: bpy.types.Object, action: bpy.types.Action) -> None:
    track = (owner.animation_data or owner.animation_data_create()).nla_tracks.new()
    track.name, track.mute = action.name, True
    track.strips.new(action.name, 1, action)
