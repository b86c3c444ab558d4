"""The follow camera's settings."""

import math

from .declaration import LARGEST, choice, group, setting

ZOOM_LIMITS = (0.25, 8.0)
FIELD_OF_VIEW_LIMITS = (math.radians(10), math.radians(150))
SENSOR_MM = 36.0
"""Focal lengths are for a sensor of this width, as Blender's cameras have."""


def focal_length(field_of_view: float) -> float:
    return SENSOR_MM / 2 / math.tan(field_of_view / 2)


def field_of_view_of(millimetres: float) -> float:
    return 2 * math.atan(SENSOR_MM / 2 / millimetres)


def _ring_height(default: float, ring: str, when: str) -> float:
    tooltip = f"Height above the feet of the ring that the camera rides {when}"
    return setting(default, f"{ring} Height", tooltip, "LENGTH", (-1, 10), (-LARGEST, LARGEST))


def _ring_radius(default: float, ring: str, when: str) -> float:
    tooltip = f"How far from the character the camera circles {when}"
    return setting(default, f"{ring} Radius", tooltip, "LENGTH", (0.1, 15.0), (1e-4, LARGEST))


@group
class CameraTuning:
    """The orbit, the lens and looking around."""

    camera_mode: str = choice(
        "Camera Mode",
        "The view that play starts with. The camera key goes on to the others",
        orbit=("Orbit", "Follow the character, and circle it with the mouse"),
        first_person=("First Person", "Look through the character's eyes"),
        scene=("Scene Camera", "Look through a camera of the scene, which stays as it is"),
        tripod=("Tripod", "Stay in one place, and pan to follow the character"),
        group=("Group", "Keep the character and those near it in the picture"),
    )
    scene_camera: str = setting(
        "",
        "Scene Camera",
        "The camera to look through. Leave empty for the active one, with the markers' cuts",
    )
    eye_offset: float = setting(
        0.0,
        "Eye Offset",
        "Moves the first-person camera forward. Raise it if a take shows the face or a hat",
        "LENGTH",
        (-0.2, 1.0),
        (-LARGEST, LARGEST),
    )
    group_range: float = setting(
        8.0,
        "Group Range",
        "The group is the nearest other character, and all within this distance",
        "LENGTH",
        (0.0, 40.0),
    )
    look_height: float = setting(
        1.5, "Look At Height", "How far above the feet the camera aims", "LENGTH", (0.0, 3.0)
    )
    look_bone: str = setting(
        "", "Look At Bone", "Aim at this bone instead of at a fixed height above the feet"
    )
    shoulder_offset: float = setting(
        0.0,
        "Shoulder Offset",
        "Moves the view to the right, to look over a shoulder. Negative is the left one",
        "LENGTH",
        (-1.5, 1.5),
        (-LARGEST, LARGEST),
    )
    follow_damping: float = setting(
        0.3,
        "Follow Damping",
        "How long the camera takes to catch up. 0 is rigid; more feels floaty",
        "TIME",
        (0.0, 2.0),
    )
    field_of_view: float = setting(
        math.radians(60),
        "Field of View",
        "How wide the camera sees, from side to side",
        "ANGLE",
        (math.radians(20), math.radians(110)),
        FIELD_OF_VIEW_LIMITS,
    )
    use_focus: bool = setting(
        False, "Focus on Subject", "Give a baked camera depth of field, with the character sharp"
    )
    f_stop: float = setting(
        2.8,
        "F-Stop",
        "A lower number blurs more of what is out of focus",
        "NONE",
        (0.5, 22.0),
        (0.1, 128.0),
    )
    camera_smoothing: float = setting(
        0.4,
        "Smoothing",
        "How long a baked camera takes to ease into a pan. It also eases ahead of walls. 0 bakes "
        "it as it played, and so does a script until you change this",
        "TIME",
        (0.0, 2.0),
        (0.0, 10.0),
    )
    zoom: float = setting(
        1.0,
        "Zoom",
        "2 brings the camera twice as close as its rings. The wheel zooms on from here",
        "NONE",
        (0.5, 4.0),
        ZOOM_LIMITS,
    )
    zoom_step: float = setting(
        0.12,
        "Zoom Step",
        "How much closer a notch of the wheel brings the camera. 0 turns the wheel off",
        "FACTOR",
        (0.0, 0.5),
        (0.0, 1.0),
    )
    look_sensitivity: float = setting(
        1.0,
        "Sensitivity",
        "How fast the mouse and the stick turn the view",
        "NONE",
        (0.1, 4.0),
        (0.0, 100.0),
    )
    invert_x: bool = setting(False, "Invert X", "Moving the mouse or stick right looks left")
    invert_y: bool = setting(False, "Invert Y", "Moving the mouse or stick up looks down")
    bottom_height: float = _ring_height(0.5, "Bottom", "when looking up")
    bottom_radius: float = _ring_radius(5.0, "Bottom", "when looking up")
    middle_height: float = _ring_height(2.5, "Middle", "at the start")
    middle_radius: float = _ring_radius(6.0, "Middle", "at the start")
    top_height: float = _ring_height(4.5, "Top", "when looking down")
    top_radius: float = _ring_radius(5.0, "Top", "when looking down")
    tilt_limit: float = setting(
        math.radians(80),
        "Tilt Limit",
        "How far up and down the view tilts on once the camera has reached an end ring",
        "ANGLE",
        (0.0, math.radians(89)),
        (0.0, math.radians(89)),
    )
    camera_return_time: float = setting(
        0.4,
        "Return Time",
        "How long the camera takes to go back out after a wall has pushed it in",
        "TIME",
        (0.0, 2.0),
    )
    camera_hide_time: float = setting(
        0.5,
        "Pole Patience",
        "How long a pole or a fence may hide the character before the camera jumps in front of "
        "it. 0 treats them as walls",
        "TIME",
        (0.0, 2.0),
    )
    recenter: bool = setting(
        False, "Recenter", "Swing the camera back behind the character while it moves"
    )
    recenter_wait: float = setting(
        1.0,
        "Recenter Wait",
        "How long the view must be left alone before it swings back",
        "TIME",
        (0.0, 5.0),
    )
    recenter_time: float = setting(
        2.0, "Recenter Time", "How long the swing back takes", "TIME", (0.1, 5.0)
    )
