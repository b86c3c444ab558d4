"""Where a character's own object goes for an Appearance. No Blender data: baking uses it too."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..anim.animation_set import InPlaceClip
from ..anim.frame import AnimationFrame, Playhead
from ..maths.arrays import Floats
from ..maths.transforms import inverse, nearest_rotation
from ..maths.vectors import ZERO, Vec3, rotate
from ..settings.tuning import Tuning

_LAST_ROW = (0.0, 0.0, 0.0, 1.0)


def capsule_offset(tuning: Tuning, heading: float) -> Vec3:
    """From the model's feet to the capsule's lowest point."""
    return (*rotate((-tuning.offset_right, -tuning.offset_forward), heading), tuning.offset_up)


def character_matrix(anim_frame: AnimationFrame, tuning: Tuning) -> Any:
    """The rows of the matrix from the character's own space to the world."""
    (x, y, z), (dx, dy, dz) = anim_frame.feet, capsule_offset(tuning, anim_frame.heading)
    cos, sin = math.cos(anim_frame.heading), math.sin(anim_frame.heading)
    frame = ((cos, -sin, 0.0, x - dx), (sin, cos, 0.0, y - dy), (0.0, 0.0, 1.0, z - dz), _LAST_ROW)
    if (posture := anim_frame.posture) == ZERO:
        return frame
    lean, lift, squash = posture
    cos, sin, tall = math.cos(lean), math.sin(lean), 1.0 - squash
    acted = [[1, 0, 0, 0], [0, cos, -sin * tall, 0], [0, sin, cos * tall, lift], [0, 0, 0, 1]]
    return (np.array(frame) @ np.array(acted)).tolist()


def sample_at(copy: InPlaceClip, head: Playhead) -> float:
    """A working copy has one frame a sample."""
    if copy.duration <= 0.0:
        return 0.0
    return min(head.clip.shown_time(head.time) / copy.duration, 1.0) * (copy.count - 1)


def placement_of(
    anim_frame: AnimationFrame, copies: Mapping[str, InPlaceClip], unmoved: Floats
) -> Floats:
    """The character's object in the character's own space."""
    tracks = [(copies.get(head.clip.source), head) for head in anim_frame.playheads]
    if all(copy is None or copy.placement is None for copy, _ in tracks):
        return unmoved
    blend = np.zeros((4, 4))
    for copy, head in tracks:
        if copy is None or copy.placement is None:
            blend += head.weight * unmoved
            continue
        sample = sample_at(copy, head)
        index = min(int(sample), copy.count - 2)
        before, after = copy.placement[index : index + 2]
        blend += head.weight * (before + (after - before) * (sample - index))
    # Averaging rotations shrinks them; this is the nearest true one, at the object's own scale.
    blend[:3, :3] = nearest_rotation(blend[:3, :3] @ inverse(unmoved[:3, :3])) @ unmoved[:3, :3]
    return blend
