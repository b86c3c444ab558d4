"""The follow camera's settings."""

import math

from .declaration import LARGEST, group, setting

ZOOM_LIMITS = (0.25, 8.0)


def _ring_height(default: float, ring: str, when: str) -> float:
    tooltip = f"Height above the feet of the ring that the camera rides {when}"
    return setting(default, f"{ring} Height", tooltip, "LENGTH", (-1, 10), (-LARGEST, LARGEST))


def _ring_radius(default: float, ring: str, when: str) -> float:
    tooltip = f"How far from the character the camera circles {when}"
    return setting(default, f"{ring} Radius", tooltip, "LENGTH", (0.1, 15.0), (1e-4, LARGEST))


@group
class CameraTuning:
    """The orbit, the lens and looking around."""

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
        (math.radians(10), math.radians(150)),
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
