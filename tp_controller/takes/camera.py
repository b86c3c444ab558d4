"""A take's camera: an object and a lens of its own."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Euler

from ..blender import compat, keyframes
from ..blender.frames import rate_of
from ..game.cameras.pose import CameraPose, SceneLens
from ..maths.arrays import Floats
from ..settings.camera import SENSOR_MM, focal_length
from .actions import LENS_GROUP, TakeActions
from .camera_frames import CameraFrames
from .camera_move import move_of
from .kept_take import KeptTake
from .properties import takes_of
from .protocols import StoredTake
from .recorded_frames import Moment
from .scene_camera import lacks_camera
from .take import Recording

_MIN_CLIP_END_HEIGHTS = 300.0
_PLAIN_LENS = SceneLens("", 0.0, 0.0, 0.0, 0.0, 0.0)


def bake_camera(
    stored: StoredTake,
    recording: Recording,
    moments: Sequence[Moment],
    times: Floats,
    cuts: Sequence[int],
    tolerance: float,
    made: list[Any],
) -> None:
    frames, scene, made_before = recording.camera, stored.id_data, len(made)
    camera = add_camera(
        frames, moments, rate_of(scene), times, cuts, tolerance, made, recording.kept
    )
    stored.camera, stored.lens = camera, camera.data
    for action in (each for each in made[made_before:] if isinstance(each, bpy.types.Action)):
        stored.camera_actions.add().action = action
    scene.collection.objects.link(camera)
    if all(each.mode == "scene" for each in frames.shots):
        stored.uses_camera &= lacks_camera(scene, stored.performers[0].rig)
    elif frames.is_by_hand:
        is_needed = stored.uses_camera and lacks_camera(scene, stored.performers[0].rig)
        stored.uses_camera = is_needed or takes_of(scene).replace_camera


def add_camera(
    frames: CameraFrames,
    moments: Sequence[Moment],
    rate: float,
    times: Floats,
    cuts: Sequence[int],
    tolerance: float,
    made: list[Any],
    kept: KeptTake | None = None,
) -> Any:
    """A new camera, in no scene yet, with a key for each moment. Its data is added to `made`."""
    tuning = frames.tuning
    poses, focus, own_cuts = move_of(frames, moments, rate, kept)
    cuts = sorted({*cuts, *own_cuts})
    lens: Any = bpy.data.cameras.new("Take")
    made.append(lens)
    camera = bpy.data.objects.new("Take", lens)
    made.append(camera)
    copied = [pose.source or _PLAIN_LENS for pose in poses]
    lens.sensor_fit, lens.sensor_width = "HORIZONTAL", SENSOR_MM
    lens.clip_start = min(pose.near for pose in poses)
    lens.clip_end = max(
        lens.clip_end, _MIN_CLIP_END_HEIGHTS * tuning.height, *(e.clip_end for e in copied)
    )
    lens.display_size = 0.25 * tuning.height
    lens.dof.use_dof, lens.dof.aperture_fstop = tuning.use_focus, tuning.f_stop

    # A turn of the camera shifts what it looks at by the angle times the distance.
    angle = tolerance / 2 / max(tuning.height, *focus, *(pose.distance for pose in poses))
    channels = [
        (camera, "location", np.array([pose.position for pose in poses]), tolerance / 2),
        (camera, "rotation_euler", _angles_of(poses), angle),
    ]
    lengths = [focal_length(pose.field_of_view) for pose in poses]
    scale = next((each.ortho_scale for each in copied if each.ortho_scale), lens.ortho_scale)
    lens_values = {
        "lens": lengths,
        "shift_x": [each.shift_x for each in copied],
        "shift_y": [each.shift_y for each in copied],
        "ortho_scale": [each.ortho_scale or scale for each in copied],
    }
    for path, values in lens_values.items():
        setattr(lens, path, values[0])
        if np.ptp(values) > 0.0:
            within = angle * min(lengths) if path == "lens" else 0.0
            channels.append((lens, path, np.array(values)[:, None], within))
    is_ortho = np.array([[each.ortho_scale > 0.0] for each in copied], dtype=float)
    lens.type = "ORTHO" if is_ortho[0, 0] else "PERSP"
    if np.ptp(is_ortho):
        channels.append((lens, "type", is_ortho, 0.0))
    if tuning.use_focus:
        channels.append((lens, "dof.focus_distance", np.array(focus)[:, None], tolerance))
    actions = TakeActions(made)
    for owner in dict.fromkeys(channel[0] for channel in channels):
        action, slot, channelbag = actions.add(owner)
        group = "Object Transforms" if owner == camera else LENS_GROUP
        for _, path, row, within in (each for each in channels if each[0] == owner):
            keyframes.add_curves(channelbag, path, times, row, group, within, cuts)
        compat.assign(owner.animation_data_create(), action, slot)
    return camera


def _angles_of(poses: Sequence[CameraPose]) -> Floats:
    angles = np.array([(math.pi / 2 + p.pitch, 0.0, p.heading + math.pi) for p in poses])
    for index, pose in enumerate(poses):
        if abs(pose.roll) > 1e-6:
            nearest = Euler(angles[max(index - 1, 0)].tolist())
            angles[index] = pose.matrix().to_euler("XYZ", nearest)[:]
    unwrapped: Floats = np.unwrap(angles, axis=0)
    return unwrapped
