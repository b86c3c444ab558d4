import math

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from support import blockout
from tp_controller import api
from tp_controller.game.cameras.mode import CameraSubject
from tp_controller.game.cameras.requests import BY_HAND, ViewChoice


def subject(tuning, feet, heading, is_moving=False, look_at=None, height=None):
    return CameraSubject(tuning, feet, heading, height or tuning.height, is_moving, look_at=look_at)


def camera(name="Main", location=(0, 9, 3), rotation=(1.3, 0, math.pi), **lens):
    made = blockout.add(
        name, bpy.data.cameras.new(name), location=location, rotation_euler=rotation
    )
    for key, value in lens.items():
        setattr(made.data, key, value)
    return made


def switch(play, mode, name=""):
    """As the camera key does."""
    play._session.look(api.Command(pressed=[ViewChoice(mode, name).request]))


def by_hand(play):
    """As a play in a window begins."""
    play._session.look(api.Command(pressed=[BY_HAND]))


def on_each_frame(first, last, read):
    found = []
    for frame in range(first, last + 1):
        bpy.context.scene.frame_set(frame)
        found.append(read())
    return np.array(found)


def in_picture(seen_by, point):
    """By Blender's own projection: x and y from 0 to 1, and the depth."""
    return world_to_camera_view(bpy.context.scene, seen_by, Vector(point))[:]


def distance_to_boxes(points, boxes):
    """For each point, to the nearest of the boxes, which are (x, y, z) ranges. Inside it is 0."""
    low, high = np.moveaxis(np.array(boxes, float), 2, 0)
    outside = np.maximum(np.maximum(low - points[:, None], points[:, None] - high), 0.0)
    return np.linalg.norm(outside, axis=2).min(axis=1)
