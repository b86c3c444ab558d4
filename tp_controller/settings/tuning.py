"""Every setting of a character, with its default for a character 1.8 m tall."""

import math
from dataclasses import dataclass

from .body import BodyTuning
from .camera import CameraTuning
from .declaration import LARGEST, choice, group, setting, settings_of
from .fighting import FightTuning

STANDARD_HEIGHT = 1.8
_POSITIVE = (1e-4, LARGEST)
_SIGNED = (-LARGEST, LARGEST)


@group
class CapsuleTuning:
    """The capsule, and where it stands against the model."""

    height: float = setting(
        STANDARD_HEIGHT,
        "Height",
        "Height of the capsule that collides. Lower ceilings block the character",
        "LENGTH",
        (0.1, 10.0),
        _POSITIVE,
    )
    radius: float = setting(
        0.3,
        "Radius",
        "Half the width of the capsule. Too thin and arms poke through walls; "
        "too wide and doors block the way",
        "LENGTH",
        (0.02, 2.0),
        _POSITIVE,
    )
    crouch_height: float = setting(
        1.25,
        "Crouch Height",
        "Height of the capsule while crouching",
        "LENGTH",
        (0.1, 10),
        _POSITIVE,
    )
    offset_forward: float = setting(
        0.0,
        "Offset Forward",
        "How far the capsule stands in front of the model",
        "LENGTH",
        (-1.0, 1.0),
        _SIGNED,
    )
    offset_right: float = setting(
        0.0,
        "Offset Right",
        "How far the capsule stands to the model's right",
        "LENGTH",
        (-1.0, 1.0),
        _SIGNED,
    )
    offset_up: float = setting(
        0.0,
        "Offset Up",
        "How far the capsule stands above the model's feet. Raise it if the model floats",
        "LENGTH",
        (-1.0, 1.0),
        _SIGNED,
    )
    facing_offset: float = setting(
        0.0,
        "Facing",
        "Turns what counts as the model's front. Use 180 degrees if it runs backwards",
        "ANGLE",
        (-math.pi, math.pi),
        (-math.tau, math.tau),
    )
    step_height: float = setting(
        0.4, "Step Height", "The tallest ledge that is climbed without a jump", "LENGTH"
    )
    slope_limit: float = setting(
        math.radians(45),
        "Slope Limit",
        "The steepest ground that can be walked up. The character slides off anything steeper",
        "ANGLE",
        (0.0, math.radians(80)),
        (0.0, math.radians(89)),
    )


@group
class MovementTuning(BodyTuning):
    """Walking, running and jumping."""

    motion_style: str = choice(
        "Motion Style",
        "How quickly the character may start, turn and stop",
        game=("Game", "It answers at once, and the body follows"),
        natural=("Natural", "It starts, turns and stops as a person can, and slows on stairs"),
        matched=("Matched", "It is steered as in Natural, and moves as in its motion library"),
    )
    walk_speed: float = setting(
        2.0,
        "Walk Speed",
        "Measured from the walk clip. Change it and the clip plays faster or slower to match",
        "VELOCITY",
        (0.1, 6.0),
    )
    run_speed: float = setting(
        5.0,
        "Run Speed",
        "Measured from the run clip. Change it and the clip plays faster or slower to match",
        "VELOCITY",
        (0.1, 12.0),
    )
    sprint_speed: float = setting(
        8.0,
        "Sprint Speed",
        "Measured from the sprint clip. Change it and the clip plays faster or slower to match",
        "VELOCITY",
        (0.1, 20.0),
    )
    crouch_speed: float = setting(
        1.2,
        "Crouch Speed",
        "Measured from the crouched walk. Change it and the clip plays faster or slower to match",
        "VELOCITY",
        (0.1, 6.0),
    )
    walk_by_default: bool = setting(
        False, "Walk by Default", "Walk when moving, and run while the sprint button is held"
    )
    speed_damping: float = setting(
        0.1,
        "Speed Damping",
        "How softly the character starts and stops. 0 is instant; more feels heavy",
        "TIME",
    )
    walk_to_run_time: float = setting(
        0.2,
        "Walk to Run",
        "The least time it takes to get from a walk to a run, or from a run to a sprint",
        "TIME",
        (0.0, 3.0),
    )
    turn_time: float = setting(
        0.12, "Turn Time", "How softly the character turns to face where it is going", "TIME"
    )
    tap_time: float = setting(
        0.2,
        "Tap to Turn",
        "From standing, a push that is shorter than this only turns the character. 0 is off",
        "TIME",
        (0.0, 0.5),
    )
    jump_speed: float = setting(
        5.0, "Jump Speed", "Upward speed at take-off", "VELOCITY", (0.0, 15.0)
    )
    gravity: float = setting(
        9.81,
        "Gravity",
        "Pull towards the ground. Games often use twice the real 9.81 for a snappy jump",
        "ACCELERATION",
        (1.0, 40.0),
        _POSITIVE,
    )
    terminal_speed: float = setting(
        55.0, "Terminal Speed", "A fall gets no faster than this", "VELOCITY", (5, 100), _POSITIVE
    )
    air_control: float = setting(
        0.5,
        "Air Control",
        "How much a jump can be steered. 0 keeps the take-off's course",
        "FACTOR",
        limits=(0.0, 1.0),
    )
    coyote_time: float = setting(
        0.12, "Coyote Time", "A jump still works for this long after leaving a ledge", "TIME"
    )
    press_buffer: float = setting(
        0.15, "Press Buffer", "A button pressed this much too early still counts", "TIME"
    )
    foot_ik: bool = setting(
        True,
        "Foot Placement",
        "Keep planted feet from sliding, and fit them to stairs and slopes. Needs legs with knees",
    )


@dataclass(frozen=True)
class Tuning(FightTuning, CameraTuning, MovementTuning, CapsuleTuning):
    """All settings under one flat set of names, in world units, seconds and radians."""

    @property
    def size(self) -> float:
        """The factor for any length that was chosen with a 1.8 m character in mind."""
        return self.height / STANDARD_HEIGHT


def scaled_defaults(size: float) -> dict[str, float]:
    """The defaults that grow with the character, for one `size` times as tall as 1.8 units."""
    return {
        name: getattr(Tuning, name) * size
        for name, about in settings_of(Tuning).items()
        if about.scales
    }
