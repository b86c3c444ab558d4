"""Quick changes of place: the brake, the roll and three hops."""

import numpy as np

from .curves import Keys, Value
from .floor import resting
from .gait import stride
from .gaits import RUN
from .keyed import STAND, keyed, moved, posed, step
from .pose import Clip
from .skeleton import SIDES


def _brake() -> Clip:
    """From the run's first frame: the right foot reaches out and takes the weight."""
    running, slowing = stride(RUN).pose_at(0), 0.45
    end = moved(STAND, 0, RUN.speed * slowing / 2)
    left, right = running["foot.L"], end["foot.R"]
    times = np.linspace(0, slowing, 55).tolist()
    tracks: dict[str, Keys] = {
        "root": {t: (0, RUN.speed * (t - t * t / (2 * slowing))) for t in times},
        "hips": {0.08: (0.01, -0.1, 0.8), 0.22: (-0.02, -0.17, 0.75), 0.5: (-0.02, 0.02, 0.89)},
        "pelvis": {0.17: (-4, 0, 14), 0.42: (12, 0, 4)},
        "chest": {0.17: (-10, 0, 4), 0.44: (19, 0, -4), 0.66: (1, 0, -2)},
        "head": {0.2: (2, 0, 0), 0.48: (10, 0, 0)},
        "arm.L": {0.22: (44, 42, 8, 62), 0.42: (30, 24, 14, 48), 0.66: (-8, 14, 14, 22)},
        "arm.R": {0.2: (-12, 48, 0, 62), 0.45: (20, 26, 14, 50), 0.68: (-8, 14, 14, 26)},
        "hand.L": {0.25: (35, -10, 0.2, 5)},
        "hand.R": {0.25: (35, -10, 0.2, 5)},
        "foot.L": {0.03: left * (1, 1, 1, 0, 1)}
        | step(left * (1, 1, 1, 0, 1), end["foot.L"], 0.29, 0.52, 0.08, 48),
        "foot.R": {
            0.08: (-0.14, 0.45, 0.14, 25, -10),
            0.17: right + np.array([0, 0, 0, -20, 0]),
            0.24: right,
        },
    }
    return keyed("Brake", 0.75, tracks, running, end)


def _roll() -> Clip:
    upright = {c: STAND[c] + (360, 0, 0) for c in ("pelvis", "chest", "head")}
    end = posed(moved(STAND, 0, 3.0), upright)
    tracks: dict[str, Keys] = {
        "root": {0.12: (0, 0.32), 0.3: (0, 1.3), 0.55: (0, 2.5), 0.72: (0, 2.92), 0.85: (0, 3)},
        "hips": {
            0.11: (0, -0.04, 0.74),
            0.22: (0, -0.2, 0.78),
            0.32: (0, -0.04, 0.62),
            0.44: (0, 0.2, 0.3),
            0.54: (0, 0.08, 0.17),
            0.66: (0, -0.08, 0.42),
            0.82: (0, -0.02, 0.86),
        },
        "pelvis": {
            0.11: (42, 0, 0),
            0.22: (106, 0, 0),
            0.32: (172, 0, 0),
            0.44: (256, 0, 0),
            0.54: (322, 0, 0),
            0.68: (384, 0, -4),
        },
        "chest": {
            0.11: (66, 0, 0),
            0.22: (150, 0, 0),
            0.32: (236, 0, 0),
            0.44: (316, 0, 0),
            0.54: (376, 0, 0),
            0.69: (408, 0, 0),
        },
        "head": {
            0.11: (52, 0, 0),
            0.22: (186, 0, 0),
            0.32: (286, 0, 0),
            0.44: (356, 0, 0),
            0.56: (394, 0, 0),
            0.74: (380, 0, 0),
        },
    }
    for side, late in (("L", 0.02), ("R", 0.0)):
        start, finish = STAND[f"foot.{side}"], end[f"foot.{side}"]
        tracks[f"arm.{side}"] = {
            0.13: (104, 18, 10, 42),
            0.19: (112, 30, 24, 88),
            0.245: (80, 40, 54, 116),
            0.36: (58, 42, 10, 104),
            0.52: (56, 36, 8, 72),
            0.68 + late: (54, 24, 14, 44),
        }
        tracks[f"hand.{side}"] = {0.16: (60, -30, 0.1, 6), 0.4: (20, 10, 0.7, 4)}
        tracks[f"foot.{side}"] = {
            0.03 + late: start,
            0.13 + late: start + np.array([0, 0, 0, 48, 0]),
            0.24: start + np.array([0, 0.4, 0.3, 110, 0]),
            0.46: finish + np.array([0, -0.5, 0.5, -70, 0]),
            0.59 + late: finish + np.array([0, 0, 0, -14, 0]),
            0.65 + late: finish,
        }
        tracks[f"leg.{side}"] = {
            0.13 + late: (0, 40, 6, 50, 30),
            0.25: (1, 44, 8, 40, 34),
            0.35: (1, 84, 10, 92, 26),
            0.47: (1, 104, 12, 118, 6),
            0.59 + late: (0, 104, 12, 118, 0),
        }
    clip = keyed("Dodge_Forward", 29 / 30, tracks, end=end)
    return resting(clip, {0.2: 0, 0.28: 1, 0.53: 1, 0.61: 0})


def _hop(name: str, left: float, back: float, lead: str) -> Clip:
    """Push off, skim the ground, and catch the weight on the `lead` foot."""
    distance = 1.8
    end = moved(STAND, left * distance, -back * distance)
    way = {0.13: 0.17, 0.24: 0.52, 0.35: 0.86, 0.46: 0.98, 0.56: 1.0}
    tracks: dict[str, Keys] = {
        "root": {time: end["root"] * share for time, share in way.items()},
        "hips": {
            0.1: (0, 0, 0.78),
            0.24: (0, 0, 0.9),
            0.35: (-0.04 * left, 0.02 * back, 0.8),
            0.44: (0.02 * left, -0.07, 0.72),
        },
        "pelvis": {0.12: (18, 14 * left, -4), 0.33: (14, -10 * left, -4), 0.47: (22, 0, -6)},
        "chest": {
            0.13: (24 + 8 * back, 22 * left, 10 * left),
            0.33: (16 + 10 * back, -8 * left, 0),
            0.5: (28, 5 * left, -4),
        },
        "head": {0.16: (10, 8 * left, 0), 0.36: (4, -2 * left, 0), 0.54: (12, 0, 0)},
    }
    for side, sign in SIDES.items():
        leaves, lands = (0.07, 0.35) if side == lead else (0.13, 0.41)
        foot, trailing = f"foot.{side}", -sign * left
        tracks[foot] = step(STAND[foot], end[foot], leaves, lands, 0.15, 14 if back else 26)
        arm: dict[float, Value] = {
            0.16: (28 + 24 * back, 32 + 16 * trailing, 16, 72 - 20 * trailing),
            0.36: (24 + 14 * back, 44 + 10 * trailing, 8, 58),
            0.53: (24, 22, 16, 52),
        }
        tracks[f"arm.{side}"] = arm
        tracks[f"hand.{side}"] = {0.2: (25, 14, 0.6, 4), 0.5: (20, 8, 0.5, -2)}
    return keyed(name, 0.7, tracks, end=end)


BRAKE = _brake()
DODGES = (
    _roll(),
    _hop("Dodge_Back", 0, 1, "R"),
    _hop("Dodge_Left", 1, 0, "L"),
    _hop("Dodge_Right", -1, 0, "R"),
)
