"""Puts a scene on a frame."""

import math

from bpy.types import Scene


def set_frame(scene: Scene, frame: float) -> None:
    """Without evaluating it, unless the frame is negative: assigning would clamp that to 0."""
    if frame < 0:
        evaluate_at(scene, frame)
    else:
        scene.frame_float = frame


def evaluate_at(scene: Scene, frame: float) -> None:
    """All of its view layers."""
    scene.frame_set(math.floor(frame), subframe=frame % 1)
