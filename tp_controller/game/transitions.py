"""Chooses the start, stop, pivot and turn clips that are shown over the gaits."""

import math

from ..anim.nodes import GaitBlend
from ..anim.roles import ENDS
from ..anim.transition_player import TransitionPlayer
from ..maths.vectors import dot, forward_of
from ..tick import TICK
from .natural import stopping_distance
from .pawn import Pawn

_MIN_TURN, _MIN_PIVOT, _MAX_START_TURN = math.radians(50), math.radians(140), math.radians(45)
_EITHER_SIDE = math.radians(170)
"""So nearly a reversal is made on the side that the clip makes it."""
_GAME_START_FRACTION = 0.04
_GAME_PIVOT_FRACTION = 0.1
"""The capsule waits for no wind-up in the game style, so this much progress is skipped."""
_PHASE_SECONDS = 0.8
"""Entering a clip a whole stride out of step is as bad as entering it this much out of time."""
_ENTRIES = 12


def show_transitions(
    pawn: Pawn, blend: GaitBlend, wanted: float, top_level: int, is_hidden: bool
) -> None:
    """`wanted` is the level of pace that the input asks for, and `top_level` that of full input."""
    is_possible = pawn.tuning.transition_clips and not (
        is_hidden or pawn.is_low or pawn.terrain.is_rough
    )
    player = blend.transitions[-1] if blend.transitions else None
    if player is not None and not player.is_over:
        progress = _progress(pawn, player, wanted) if is_possible else None
        if progress is None:
            player.is_over = True
        else:
            player.match(progress)
            _keep_in_step(pawn, blend, player)
            return
    if is_possible and (role := _choose(pawn, wanted, "walk" if top_level == 1 else "run")):
        clip = pawn.clips.get(role)
        if clip and clip.path and all(each.role != role for each in blend.transitions):
            player = TransitionPlayer(role, clip, bool(ENDS[role].turn))
            if player.total > 0.0 and _enter(pawn, blend, player):
                blend.transitions.append(player)


def _choose(pawn: Pawn, wanted: float, gait: str) -> str | None:
    turn, level, model = pawn.turn_ahead, pawn.pace.level, pawn.model
    is_standing = model.level.value < 0.3 or pawn.tap.facing is not None
    if is_standing and abs(turn) > _MIN_TURN and (pawn.is_natural or not wanted):
        side = "left" if turn > 0.0 else "right"
        roles = (role for role in (f"turn_{side}", f"turn_around_{side}") if role in pawn.clips)
        return min(roles, key=lambda role: abs(ENDS[role].turn - 1.15 * turn), default=None)
    if pawn.is_strafing:
        return None
    if not wanted:
        is_letting_go = 2.5 * TICK < pawn.pace.seconds_without_input < 3.5 * TICK
        return "stop_walk" if is_letting_go and 0.7 < pawn.pace.recent_level < 1.4 else None
    if abs(turn) > _MIN_PIVOT and model.level.value > (0.7 if gait == "walk" else 1.5):
        return f"pivot_{gait}"
    is_setting_off = level > 0.0 and not model.level.value
    is_ahead = dot(
        complex(*pawn.wish), complex(*forward_of(pawn.model_heading))
    ) > 0.8 * math.hypot(*pawn.wish)
    return f"start_{gait}" if is_setting_off and is_ahead else None


def _enter(pawn: Pawn, blend: GaitBlend, player: TransitionPlayer) -> bool:
    """Sets where in the clip it begins. False if it does not suit after all."""
    before, after, turns = ENDS[player.role]
    clip, model = player.clip, pawn.model
    if turns and clip.path[-1][2] * pawn.turn_ahead < 0.0:
        if pawn.is_natural or abs(pawn.turn_ahead) < _EITHER_SIDE:
            return False
        model.lag -= math.copysign(math.tau, pawn.turn_ahead)
        pawn.turn_ahead -= math.copysign(math.tau, pawn.turn_ahead)
    if after == "idle":
        left = abs(pawn.turn_ahead) if turns else stopping_distance(pawn)
        player.time = player.time_at(player.total - left)
    elif not pawn.is_natural:
        player.time = player.time_at(
            player.total * (_GAME_PIVOT_FRACTION if turns else _GAME_START_FRACTION)
        )
    model.progress = player.progress
    if before != "idle":
        gait, ideal = pawn.clips[before], player.time
        last = player.time_at(player.total * (1.0 if after == "idle" else 0.3))

        def misfit(time: float) -> float:
            phase = clip.gait_phases[0] + time * gait.cycles / gait.duration
            striding = 1.0 - time / last if after == "idle" else 1.0
            out_of_step = abs(math.remainder(phase - blend.shown.phase, 1.0))
            return abs(time - ideal) + 2.0 * _PHASE_SECONDS * out_of_step * striding

        player.time = (
            min((last * at / _ENTRIES for at in range(_ENTRIES + 1)), key=misfit) if last else 0.0
        )
    return True


def _progress(pawn: Pawn, player: TransitionPlayer, wanted: float) -> float | None:
    """How far on the body is, in the clip's terms. None once it is doing something else."""
    _, after, turns = ENDS[player.role]
    model, turn = pawn.model, pawn.turn_ahead
    if turns:
        is_on_course = turn * player.clip.path[-1][2] > -_MIN_TURN
        is_on_course &= pawn.pace.level < 0.45 if after == "idle" else wanted > 0.0
        return player.total - abs(turn) if is_on_course else None
    if after == "idle":
        return None if wanted or abs(turn) > _MIN_TURN else player.total - stopping_distance(pawn)
    model.progress += abs(model.velocity) * TICK
    # Keys take a moment to reach their full push.
    least = 0.0 if player.weight < 1.0 else 0.7 if after == "walk" else 1.5
    is_on_course = (
        least < wanted < (1.4 if after == "walk" else 4.0) and abs(turn) < _MAX_START_TURN
    )
    return model.progress if is_on_course and not (pawn.is_strafing or model.is_blocked) else None


def _keep_in_step(pawn: Pawn, blend: GaitBlend, player: TransitionPlayer) -> None:
    """While the clip hides the gaits, they are kept at the phase in which it will leave them."""
    if (after := ENDS[player.role].after) != "idle" and player.weight >= 1.0:
        gait, clip = pawn.clips[after], player.clip
        left = (clip.duration - player.time) / clip.rate
        blend.shown.phase = clip.gait_phases[1] - left * gait.rate * gait.cycles / gait.duration
