"""A take's camera: an object and a lens of its own."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ..blender import compat, keyframes
from ..game.cameras.pose import CameraPose
from ..maths.arrays import Floats
from .actions import LENS_GROUP, TakeActions
from .protocols import StoredTake
from .recorded_frames import Moment
from .take import Recording

_SENSOR_MM = 36.0
_MIN_CLIP_END_HEIGHTS = 300.0


def bake_camera(
    stored: StoredTake,
    recording: Recording,
    moments: Sequence[Moment],
    times: Floats,
    cuts: Sequence[int],
    tolerance: float,
    made: list[Any],
) -> None:
    player, made_before = recording.characters[0], len(made)
    poses = [recording.camera.at((t, 1.0 if player.is_cut(t) else alpha)) for t, alpha in moments]
    camera = add_camera(poses, times, cuts, tolerance, player.first_tuning.height, made)
    stored.camera, stored.lens = camera, camera.data
    for action in (each for each in made[made_before:] if isinstance(each, bpy.types.Action)):
        stored.camera_actions.add().action = action
    stored.id_data.collection.objects.link(camera)


def add_camera(
    poses: Sequence[CameraPose],
    times: Floats,
    cuts: Sequence[int],
    tolerance: float,
    height: float,
    made: list[Any],
) -> Any:
    lens: Any = bpy.data.cameras.new("Take")
    made.append(lens)
    camera = bpy.data.objects.new("Take", lens)
    made.append(camera)
    lengths = np.array([[_SENSOR_MM / 2 / math.tan(pose.field_of_view / 2)] for pose in poses])
    lens.sensor_fit, lens.sensor_width, lens.lens = "HORIZONTAL", _SENSOR_MM, lengths[0, 0]
    lens.clip_start = min(pose.near for pose in poses)
    lens.clip_end = max(lens.clip_end, _MIN_CLIP_END_HEIGHTS * height)
    lens.display_size = 0.25 * height

    positions = np.array([pose.position for pose in poses])
    angles = np.array([(math.pi / 2 + p.pitch, 0.0, p.heading + math.pi) for p in poses])
    angles[:, 2] = np.unwrap(angles[:, 2])
    # A turn of the camera shifts what it looks at by the angle times the distance.
    angle = tolerance / 2 / max(height, *(pose.distance for pose in poses))
    channels = [
        (camera, "location", positions, tolerance / 2),
        (camera, "rotation_euler", angles, angle),
    ]
    if np.ptp(lengths) > 0.0:
        channels.append((lens, "lens", lengths, angle * lengths.min()))
    actions = TakeActions(made)
    for owner in dict.fromkeys(channel[0] for channel in channels):
        action, slot, channelbag = actions.add(owner)
        group = "Object Transforms" if owner == camera else LENS_GROUP
        for _, path, row, within in (each for each in channels if each[0] == owner):
            keyframes.add_curves(channelbag, path, times, row, group, within, cuts)
        compat.assign(owner.animation_data_create(), action, slot)
    return camera
