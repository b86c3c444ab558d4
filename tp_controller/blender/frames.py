"""A scene's frames: their rate, and going to one."""

import math

from bpy.types import Scene

LAST_FRAME = 1_048_574
"""Blender's timeline ends here."""


def set_frame(scene: Scene, frame: float) -> None:
    """It evaluates the scene only for a negative frame, which assigning would clamp to 0."""
    if frame < 0:
        evaluate_at(scene, frame)
    else:
        scene.frame_float = frame


def evaluate_at(scene: Scene, frame: float) -> None:
    """Goes to the frame, and evaluates all of the scene's view layers."""
    scene.frame_set(math.floor(frame), subframe=frame % 1)


def rate_of(scene: Scene) -> float:
    """Frames a second. Blender keeps the 1.001 of 29.97 in single precision."""
    return float(scene.render.fps / scene.render.fps_base)


def time_scale_of(scene: Scene) -> float:
    """Frames of an action to one of the scene, under Time Stretching."""
    return float(scene.render.frame_map_old / scene.render.frame_map_new)
