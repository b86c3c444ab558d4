"""Decides when the motion library is shown over the gaits, and tells it where the capsule goes."""

import cmath
import math

from ..anim.matching.frames import FUTURE_FRAMES, Gait
from ..anim.matching.library import RATE
from ..anim.matching.player import MatchedClip, MatchedPlayer, Path
from ..anim.nodes import GaitBlend
from ..anim.roles import MATCHED
from ..maths.vectors import clamp, direction_of, dot, limited, wrap_angle
from ..tick import TICK
from . import natural
from .pace import speed_at
from .pawn import Pawn

_FADE_SECONDS = 0.3
_MAX_SPEED_RATIO = 1.25
"""Faster than the library by more than this, the character's own clips look better."""
_SETTLE_SECONDS, _MARK_SETTLE_SECONDS, _SWAY_RATE = 1.0, 0.5, 0.3
_STRIDING_LEVEL, _SLIDING_SPEED, _SETTLED_TURN, _STOP_SECONDS = 0.3, 0.25, 0.15, 1.8
_STEPS, _TURN_EASE = 2, 0.8
"""The forecast takes this many steps to each point of the path."""


def show_library(pawn: Pawn, blend: GaitBlend, wanted: float, is_new: bool) -> bool:
    """`wanted` is the level of pace that the input asks for. True if the library is to be shown.

    A blend that `is_new` is only now being faded in, and so needs no fade of its own.
    """
    clip, model = pawn.clips.get(MATCHED), pawn.model
    if not isinstance(clip, MatchedClip) or pawn.tuning.motion_style != "matched":
        blend.matched_fade = 0.0
        return False
    gait = _gait(pawn, blend, wanted)
    is_shown = _can_show(pawn, clip, gait, wanted)
    step = 1.0 if is_new else TICK / _FADE_SECONDS
    blend.matched_clip = clip
    blend.matched_fade = clamp(blend.matched_fade + (step if is_shown else -step), 0.0, 1.0)
    if not is_shown:
        return False
    if model.matched is None or model.matched.clip is not clip:
        velocity = pawn.pace.velocity(pawn.tuning) / cmath.rect(1.0, pawn.model_heading)
        phase = blend.shown.phase if pawn.pace.level > _STRIDING_LEVEL else None
        model.matched = MatchedPlayer(clip, gait, _wanted_path(pawn, wanted), velocity, phase)
    elif model.matched.is_due(gait):
        model.matched.search(gait, _wanted_path(pawn, wanted))
    if blend.matched_fade == 1.0 and pawn.pace.level > _STRIDING_LEVEL:
        # The hidden gaits keep in step, for when they take over.
        blend.shown.phase = model.matched.phase
    return True


def weigh_library(pawn: Pawn) -> None:
    """Notes its share in the pose, and lets go of it once that is none."""
    model = pawn.model
    if model.matched is not None:
        playheads = pawn.base.mixer.playheads()
        model.matched_weight = sum([each.weight for each in playheads if each.role == MATCHED])
        model.matched = model.matched if model.matched_weight else None


def advance_library(pawn: Pawn) -> None:
    """Once a tick, after the clips have advanced."""
    weigh_library(pawn)
    if (player := pawn.model.matched) is not None:
        player.advance(abs(pawn.model.velocity))
        if player.has_landed and pawn.model.matched_weight > 0.5 and pawn.mover.grounded:
            pawn.emit("footstep")


def turn_model(pawn: Pawn, player: MatchedPlayer, turn: float) -> None:
    """`turn` is the capsule's on this tick."""
    rate = player.turn_rate * pawn.model.matched_weight
    # A performer's sway must not leave it askew on its mark.
    is_settling = pawn.intent.facing is not None or (not pawn.pace.level and abs(rate) < _SWAY_RATE)
    if is_settling:
        pawn.model.turn_with_library(turn, turn, _MARK_SETTLE_SECONDS)
    else:
        pawn.model.turn_with_library(turn, rate * TICK, _SETTLE_SECONDS)


def _gait(pawn: Pawn, blend: GaitBlend, wanted: float) -> Gait:
    is_low, player = blend.standing.role == "crouch", pawn.model.matched
    if not (wanted or pawn.pace.level) and abs(pawn.turn_ahead) < _SETTLED_TURN:
        # The last steps of a stop or a turn are left to play out.
        still = Gait.CROUCH_STILL if is_low else Gait.STAND
        has_waited = pawn.pace.seconds_without_input > _STOP_SECONDS
        if player is None or has_waited or player.can_stay_in(still):
            return still
    if is_low:
        return Gait.CROUCH
    return Gait.RUN if max(wanted, pawn.pace.recent_level) > 1.15 else Gait.WALK


def _can_show(pawn: Pawn, clip: MatchedClip, gait: Gait, wanted: float) -> bool:
    database, model = clip.database, pawn.model
    # With no gait of its own to go over to, the library is better than a sliding pose.
    has_gaits = pawn.clips["walk"].source != clip.source
    if has_gaits and (pawn.is_strafing or pawn.terrain.going):
        return False
    if gait >= Gait.STAND:
        return database.has(gait)
    if (held := database.coverage.gaits.get(gait.name.lower())) is None:
        return False
    if not (wanted or pawn.pace.level > _STRIDING_LEVEL):
        return database.has(Gait.CROUCH_STILL if gait is Gait.CROUCH else Gait.STAND)
    # Nobody was captured pressing on along a wall.
    is_sliding = abs(model.velocity) > _SLIDING_SPEED * clip.scale and model.is_deflected
    is_sprinting = min(wanted, pawn.pace.level) > 2.2
    is_too_fast = (
        abs(_velocity_at(pawn, min(wanted, 2.0), -1j))
        > _MAX_SPEED_RATIO * held.fastest * clip.scale
    )
    return not has_gaits or not (is_sliding or is_sprinting or is_too_fast)


def _velocity_at(pawn: Pawn, level: float, direction: complex) -> complex:
    tuning = pawn.tuning
    speed = (
        min(level, 1.0) * tuning.crouch_speed if pawn.request.crouches else speed_at(level, tuning)
    )
    return direction * speed * pawn.pace.slowing.value


def _wanted_path(pawn: Pawn, wanted: float) -> Path:
    """A rough forecast of the natural style's steering, if the input stays as it is."""
    pace, intent, request = pawn.pace, pawn.intent, pawn.request
    velocity = _velocity_at(pawn, pace.level, complex(*pace.direction or (0.0, 0.0)))
    goal = _velocity_at(pawn, wanted, direction_of(complex(*intent.move)))
    if pawn.model.is_blocked:
        velocity = goal = pawn.model.velocity
    # The model may lead the capsule into a turn, but the capsule waits for its own heading.
    turn = capsule_turn = _turn_left(pawn)
    left = math.inf if intent.course is None else intent.course.length
    dt, to_own = FUTURE_FRAMES[0] / RATE / _STEPS, cmath.rect(1.0, -pawn.model_heading)
    fastest, turn = min(request.turn_rate, math.tau) * dt, turn + pawn.model.lag
    place, heading, path = 0j, 0.0, Path([], [])
    for step in range(1, _STEPS * len(FUTURE_FRAMES) + 1):
        # Directions brake for their mark.
        speed = math.sqrt(pace.hardest * max(left - abs(place), 0.0)) if left < math.inf else left
        aim = limited(goal, speed)
        if dot(velocity, goal) >= -pace.hardest * abs(goal) * natural.FACING_LEAD_TIME:
            capsule_turn -= clamp(capsule_turn, -fastest, fastest)
        if dot(velocity, goal) >= 0.0:
            aim *= natural.speed_share(capsule_turn)
        change = limited(aim - velocity, pace.hardest * dt)
        place, velocity = place + (velocity + change / 2) * dt, velocity + change
        heading += clamp((turn - heading) * _TURN_EASE, -fastest, fastest)
        if step % _STEPS == 0:
            path.places.append(place * to_own)
            path.turns.append(cmath.rect(1.0, heading))
    return path


def _turn_left(pawn: Pawn) -> float:
    request = pawn.request
    if request.facing_later is not None and pawn.intent.facing is None:
        return request.facing_later - pawn.heading
    return 0.0 if request.facing is None else wrap_angle(request.facing - pawn.heading)
