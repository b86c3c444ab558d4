"""The gaits that a character with legs shows: its stride suits its speed and the ground."""

import math

from ..anim.nodes import WeightedGait, steps_per_second
from ..maths.vectors import clamp, lerp
from ..tick import TICK
from .pawn import Pawn

_MIN_STRIDE_RATIO, _MAX_STRIDE_RATIO = 0.5, 1.15
_CROUCHED_STRIDE_RATIO = 0.7
"""An upright walk's stride would put a knee on the floor."""
_WALKING_RISE, _RUNNING_RISE = 0.2, 0.4
"""How far a step should climb at most, for a character 1.8 m tall."""
_WALKING_CADENCE, _RUNNING_CADENCE = 2.7, 4.2
"""The most steps a second that are taken to keep to that."""
_CADENCE_TIME = 0.12
_MEASURING_ERROR = 5e-4


def with_adapted_stride(pawn: Pawn, gaits: dict[str, WeightedGait]) -> dict[str, WeightedGait]:
    """Sets how fast they play. Foot placement then makes the stride cover the ground."""
    strength, model, terrain = pawn.tuning.stride_adaptation, pawn.model, pawn.terrain
    model.stair_step = 0.0
    if not gaits or not strength:
        return gaits
    adapted = dict(gaits)
    for role, (clip, weight, speed) in gaits.items():
        # People who go faster lengthen their steps about as much as they quicken them.
        ratio = math.sqrt(speed / (clip.speed * clip.rate))
        if abs(ratio - 1.0) < _MEASURING_ERROR and not clip.bends_knees:
            continue
        ratio = clamp(ratio, _MIN_STRIDE_RATIO, _MAX_STRIDE_RATIO) ** strength
        ratio *= _CROUCHED_STRIDE_RATIO**strength if clip.bends_knees else 1.0
        adapted[role] = WeightedGait(clip, weight, speed / ratio)
    wanted = 1.0
    if terrain.gradient > 0.05 and (own := steps_per_second(adapted.values())):
        speed, running = abs(model.velocity), model.running
        rise = lerp(_WALKING_RISE, _RUNNING_RISE, running) * pawn.tuning.size
        most = max(lerp(_WALKING_CADENCE, _RUNNING_CADENCE, running), own)
        steps = clamp(speed * terrain.gradient / rise, own, most)
        if terrain.going and speed > 0.5 * own * terrain.going:
            # A whole number of treads to a step keeps the rhythm even.
            treads = max(round(speed / (steps * terrain.going) + 0.1), 1)
            model.stair_step = treads * terrain.going
            steps = clamp(speed / model.stair_step, 0.8 * own, 1.15 * most)
        wanted = (steps / own) ** strength
    if (cadence := model.cadence.follow(wanted, _CADENCE_TIME, TICK)) != 1.0:
        adapted = {role: e._replace(speed=e.speed * cadence) for role, e in adapted.items()}
    return adapted
