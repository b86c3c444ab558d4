"""Standing, jumping, falling and landing."""

from .curves import Value, wave
from .keyed import STAND, keyed, posed
from .pose import Clip, Pose
from .skeleton import SIDES


def breathing(name: str, base: Pose, seconds: float = 4.0) -> Clip:
    """Two breaths and one shift of weight; it starts and ends exactly on `base`."""

    def motion(phase: float) -> Pose:
        shift, trail = wave(phase, 0.25), wave(phase, 0.33)
        breath, late = wave(2 * phase, 0.45), wave(2 * phase, 0.6)
        controls: dict[str, Value] = {
            "hips": (0.018 * shift, 0.004 * trail, 0.003 * breath),
            "pelvis": (0, -1.8 * shift, 1.5 * trail),
            "chest": (-1.4 * breath, 1.2 * trail, 1.5 * wave(phase, 0.4)),
            "head": (-1.0 * late, -0.6 * trail, 4 * wave(phase, 0.2)),
        }
        for side, sign in SIDES.items():
            swing = 1.5 * sign * wave(phase, 0.0) - 1.2 * breath
            controls[f"arm.{side}"] = (swing, 0.9 * late + sign * trail, 0, 2 * late)
            controls[f"hand.{side}"] = (0, 2 * late, 0.03 * trail, 1.6 * breath)
        return posed({}, controls)

    first = motion(0)

    def pose_at(time: float) -> Pose:
        return base | {c: base[c] + v - first[c] for c, v in motion(time / seconds).items()}

    return Clip(name, seconds, pose_at)


def _falling(phase: float) -> Pose:
    pedal, shins = wave(phase, 0), wave(phase, 0.15)
    controls = {
        "hips": (0, 0, 1.015),
        "pelvis": (3, 1.5 * shins, -4 * pedal),
        "chest": (9 + wave(2 * phase), -2 * shins, 4 * wave(phase, 0.08)),
        "head": (13, 0, 0),
        "leg.L": (1, 44 + 10 * pedal, 9, 68 + 13 * shins, 16),
        "leg.R": (1, 14 - 10 * pedal, 9, 60 - 10 * wave(phase, 0.3), 24),
    }
    for side, peak in (("L", 0.5), ("R", 0.05)):
        ahead, out, late = (wave(phase, peak + lag) for lag in (0, 0.25, 0.4))
        controls[f"arm.{side}"] = (14 + 22 * ahead, 66 + 9 * out, -18, 42 + 9 * out)
        controls[f"hand.{side}"] = (35, 4 + 12 * late, 0.18, 4)
    return posed(STAND, controls)


FALL = Clip("Fall", 1.0, _falling)

JUMP = keyed(
    "Jump",
    0.5,
    {
        "hips": {0.12: (0, 0.02, 1.06)},
        "pelvis": {0.2: (1, -3, -9)},
        "chest": {0.17: (0, 3, 10), 0.36: (8, 0, 7)},
        "head": {0.14: (-7, 0, 0)},
        "arm.L": {0.17: (-42, 34, 5, 50), 0.34: (-28, 52, -4, 48)},
        "arm.R": {0.17: (68, 28, 6, 84), 0.34: (56, 48, -6, 62)},
        "hand.L": {0.2: (15, 10, 0.7, 4)},
        "hand.R": {0.2: (15, -5, 0.7, 6)},
        "leg.L": {0.19: (1, 76, 4, 106, 18), 0.33: (1, 72, 6, 102, 14)},
        "leg.R": {0.12: (1, -14, 3, 20, 50), 0.33: (1, -4, 5, 60, 40)},
    },
    start=posed(
        STAND,
        {
            "hips": (0, 0.02, 1.065),
            "pelvis": (7, 0, -3),
            "chest": (10, 0, 3),
            "head": (0, 0, 0),
            "arm.L": (-12, 16, 10, 45),
            "arm.R": (22, 15, 14, 60),
            "hand.L": (12, 6, 0.6, 0),
            "hand.R": (12, 6, 0.6, 0),
            "leg.L": (1, 32, 3, 52, 22),
            "leg.R": (1, 2, 2, 14, 24),
        },
    ),
    end=_falling(0),
)

LAND = keyed(
    "Land",
    2 / 3,
    {
        "hips": {0.05: (0, -0.035, 0.8), 0.15: (0, -0.075, 0.69), 0.46: (0, -0.01, 0.93)},
        "pelvis": {0.16: (24, 0, -6), 0.5: (4, 0, -5)},
        "chest": {0.19: (36, 0, -4), 0.54: (2, 0, -2)},
        "head": {0.08: (10, 0, 0), 0.24: (22, 0, 0), 0.56: (0, 0, 0)},
        "arm.L": {0.2: (34, 22, 12, 40), 0.52: (-6, 16, 12, 22)},
        "arm.R": {0.23: (28, 25, 12, 48), 0.55: (-7, 16, 12, 24)},
        "hand.L": {0.22: (25, 20, 0.3, -4)},
        "hand.R": {0.25: (25, 20, 0.3, -4)},
        "foot.L": {0.05: STAND["foot.L"]},
        "foot.R": {0.07: STAND["foot.R"]},
    },
    start=posed(
        _falling(0),
        {
            "hips": (0, -0.01, 0.94),
            "pelvis": (7, 0, -5),
            "arm.L": (16, 48, 0, 40),
            "arm.R": (22, 48, 0, 44),
            "foot.L": STAND["foot.L"] + (0, 0, 0, 14, 0),
            "foot.R": STAND["foot.R"] + (0, 0, 0, 20, 0),
            "leg.L": STAND["leg.L"],
            "leg.R": STAND["leg.R"],
        },
    ),
)

CROUCH = posed(
    STAND,
    {
        "hips": (0, -0.14, 0.55),
        "pelvis": (28, 0, -10),
        "chest": (50, 0, -4),
        "head": (10, 0, 0),
        "arm.L": (48, 26, 22, 62),
        "arm.R": (34, 28, 20, 76),
        "hand.L": (25, 14, 0.45, 0),
        "hand.R": (25, 14, 0.5, 0),
        "foot.R": STAND["foot.R"] + (0, 0, 0, 24, 0),
    },
)

IDLE = breathing("Idle", STAND)
CROUCH_IDLE = breathing("Crouch_Idle", CROUCH)
