"""Starts, stops, pivots and turns on the spot."""

from .footfalls import Step
from .gaits import RUN, WALK
from .stepping import Transition

WALK_START = Transition(
    "Walk_Start",
    1.05,
    WALK,
    (Step("R", 0.15, 0.55, push=0.4), Step("L", 0.63, 1.05, push=0.85)),
    speed={0: 0, 0.62: 1.5},
    vigour={0: 0, 0.6: 1},
    accents={"hips": {0.22: (0.04, 0.02, -0.008), 0.6: (0, 0, 0)}},
)
RUN_START = Transition(
    "Run_Start",
    0.95,
    RUN,
    (
        Step("R", 0.09, 0.33, (-0.11, 0.55, -9), push=0.3, strike=0.3),
        Step("L", 0.33, 0.61, push=0.55, strike=0.6),
        Step("R", 0.53, 0.95, push=0.85),
    ),
    speed={0: 0, 0.3: 1.7, 0.55: 3.5, 0.8: 4.5},
    vigour={0: 0, 0.38: 1},
    accents={"hips": {0.22: (0.025, 0.03, -0.025), 0.45: (0, 0.02, -0.015)}},
)
WALK_STOP = Transition(
    "Walk_Stop",
    1.1,
    WALK,
    (Step("L", 0.08, 0.48, strike=0.6), Step("R", 0.56, 0.88, push=0.35, strike=0.1)),
    speed={0: 1.5, 0.15: 1.5, 0.75: 0},
    vigour={0.1: 1, 0.55: 0.5, 1.05: 0},
    accents={"hips": {0.25: (0, 0, 0), 0.72: (0.04, 0.03, -0.012)}, "chest": {0.85: (2.5, 0, 0)}},
)
WALK_PIVOT = Transition(
    "Walk_Pivot",
    1.2,
    WALK,
    (
        Step("R", 0.08, 0.44, (0.06, 0.7, 72), strike=0.2, bow=(-0.09, 0)),
        Step("L", 0.46, 0.78, push=0.3, strike=0.4),
        Step("R", 0.81, 1.2, push=0.6, bow=(0.11, 0)),
    ),
    speed={0: 1.5, 1.1: -1.5},
    heading={0.04: 0, 1.1: 180},
    vigour={0: 1, 0.55: 0.35, 1.15: 1},
    accents={"hips": {0.55: (0, 0, -0.015)}},
)
RUN_PIVOT = Transition(
    "Run_Pivot",
    1.2,
    RUN,
    (
        Step("L", -0.161, 0.28, (0.17, 1.4, 45), strike=0.5),
        Step("R", 0.189, 0.54, (0.02, 1.88, 95), strike=0.1, bow=(-0.1, 0)),
        Step("L", 0.55, 0.83, push=0.3, strike=0.4),
        Step("R", 0.78, 1.2, push=0.7, bow=(0.07, 0)),
    ),
    speed={0: 4.5, 0.2: 3.3, 1.0: -3.3, 1.2: -4.5},
    heading={0.08: 0, 1.0: 180},
    vigour={0: 1, 0.55: 0.65, 1.0: 1},
    accents={
        "hips": {0.3: (0, 0, -0.07), 0.62: (0, 0, -0.13), 0.9: (0, 0, -0.05)},
        "chest": {0.6: (9, 0, 0)},
        "pelvis": {0.6: (7, 0, 0)},
    },
)


def _turn(
    side: str, degrees: float, between: tuple[float, float, float] | None = None
) -> Transition:
    """The foot on `side` opens the turn. Given a print `between`, it needs a second step."""
    other, way = ("R", "Left") if side == "L" else ("L", "Right")
    sign = 1 if side == "L" else -1
    seconds = 1.0 if between else 0.7
    steps = [
        Step(side, 0.1, 0.36, between, push=0.15, strike=0),
        Step(other, 0.38, 0.66, push=0.3, strike=0, bow=(-0.03 * sign, 0.05)),
        Step(side, 0.68, 0.96, push=0.25, strike=0),
    ][: 3 if between else 2]
    # The weight goes over the foot that stays down.
    shifts = {
        (step.leaves + step.lands) / 2: (0.025 * (-1 if step.side == "L" else 1), 0, -0.018)
        for step in steps
    }
    return Transition(
        f"Turn_{way}_{degrees}",
        seconds,
        WALK,
        tuple(steps),
        heading={0: 0, seconds: sign * degrees},
        vigour={0: 0, seconds / 2: 0.25, seconds: 0},
        accents={"hips": shifts},
    )


TRANSITIONS = (
    WALK_START,
    RUN_START,
    WALK_STOP,
    WALK_PIVOT,
    RUN_PIVOT,
    _turn("L", 90),
    _turn("R", 90),
    _turn("L", 180, (0.11, -0.25, 105)),
    _turn("R", 180, (0.04, -0.26, -118)),
)
