"""How strongly the body adds weight to its clips. None of it moves the capsule."""

from .declaration import group, setting


def _strength(label: str, tooltip: str, most: float = 1.0) -> float:
    return setting(1.0, label, f"{tooltip}. 0 is off", "FACTOR", (0.0, most), (0.0, most))


@group
class BodyTuning:
    """The strength of each effect."""

    inertia: float = _strength(
        "Inertia", "How far the body trails the capsule in sudden starts, stops and turns"
    )
    lean: float = _strength("Lean", "How far the body leans into curves, starts and stops", 2.0)
    head_lead: float = _strength("Head Lead", "How far the head turns ahead of the body")
    look_at: str = setting(
        "", "Look At", "An object for the head to turn to. Of a character, its head is looked at"
    )
    look_with_camera: bool = setting(
        False, "Look with Camera", "With nothing else to look at, look where the camera aims"
    )
    look_strength: float = _strength(
        "Look Strength", "How far the head, neck and chest turn to what the character looks at"
    )
    stride_adaptation: float = _strength(
        "Stride Adaptation",
        "How much steps lengthen and shorten with the speed and the ground, in place of "
        "playing faster and slower",
    )
    jump_absorption: float = _strength(
        "Jump Absorption", "How far the knees give at a take-off and a landing", 2.0
    )
    transition_clips: bool = setting(
        True, "Transition Clips", "Play the rig's start, stop, pivot and turn clips"
    )
