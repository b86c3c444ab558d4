"""From the intended move to a pace, a facing and a blend of gait clips."""

import math
from collections.abc import Callable

from ..anim import gaits
from ..anim.clip import NO_CLIP
from ..anim.nodes import PASSING_PHASE, ClipPlayer, GaitBlend, WeightedGait
from ..maths.springs import damp_alpha
from ..maths.vectors import Vec2, heading_of, rotate
from ..tick import TICK
from . import natural
from .matching import show_library
from .pace import speed_at, speeds_of, weights_at
from .pawn import Pawn
from .shown_gaits import with_adapted_stride
from .tags import INTERRUPTIBLE
from .transitions import show_transitions

CROUCH_SECONDS = 0.3
"""A body takes this long to get down or up, though its capsule does so at once."""
FULL_AIR_CONTROL_SECONDS = 0.3
"""With an air control of 1, a change of course is complete after this long."""


def _top_level(pawn: Pawn) -> int:
    """The level of pace that full input asks for with the buttons now held."""
    held = pawn.intent.held
    if pawn.stays_low:
        return 1
    if pawn.intent.gait:
        return pawn.intent.gait
    if pawn.tuning.walk_by_default:
        return 2 if "sprint" in held else 1
    if "sprint" in held:
        return 2 if pawn.is_strafing else 3
    return 1 if "walk" in held else 2


def wanted_level(pawn: Pawn) -> float:
    return math.hypot(*pawn.intent.move) * _top_level(pawn)


def pace_velocity(pawn: Pawn, fraction: float = 1.0) -> Vec2:
    """What the pace comes to over the ground, for a state that plays no gait."""
    x, y = pawn.pace.direction or (0.0, 0.0)
    speed = speed_at(pawn.pace.level, pawn.tuning)
    if pawn.is_low:
        speed = min(pawn.pace.level, 1.0) * pawn.tuning.crouch_speed
    speed *= pawn.pace.slowing.value
    return (x * speed * fraction, y * speed * fraction)


def steer(pawn: Pawn) -> None:
    (x, y), top = pawn.intent.move, _top_level(pawn)
    if pawn.intent.facing is None:
        _face(pawn)
    _turn_on_a_tap(pawn)
    if pawn.is_natural:
        natural.steer(pawn, top)
    else:
        pawn.pace.steer(pawn.tuning, (x * top, y * top), TICK)
    if pawn.intent.facing is not None:
        pawn.request.facing = pawn.intent.facing


def _turn_on_a_tap(pawn: Pawn) -> None:
    tap, is_free = (
        pawn.tap,
        pawn.has_tag(INTERRUPTIBLE) and not (pawn.is_strafing or pawn.intent.gait),
    )
    if tap.tick(
        pawn.intent.move, pawn.heading, pawn.pace.level == 0.0, pawn.tuning.tap_time * is_free
    ):
        pawn.pace.adopt((0.0, 0.0), pawn.tuning)
    if not is_free:
        tap.facing = None
    elif tap.facing is not None:
        pawn.request.facing = tap.facing


def steer_in_air(pawn: Pawn) -> None:
    control = pawn.tuning.air_control
    alpha = damp_alpha(FULL_AIR_CONTROL_SECONDS / control**2, TICK) if control > 1e-3 else 0.0
    (x, y), (move_x, move_y) = pawn.momentum, pawn.intent.move
    length = math.hypot(move_x, move_y)
    scale = speed_at(wanted_level(pawn), pawn.tuning) / length if length > 0.0 else 0.0
    _move(pawn, x + (move_x * scale - x) * alpha, y + (move_y * scale - y) * alpha)
    _face(pawn)


def _move(pawn: Pawn, x: float, y: float) -> None:
    pawn.request.velocity, pawn.request.uses_root_motion = (x, y), False


def _face(pawn: Pawn) -> None:
    direction = pawn.intent.move
    # There is only a forward crouched walk, and sideways it would skate.
    if pawn.is_strafing and not (pawn.is_low and any(direction)):
        direction = pawn.aim
    if direction[0] or direction[1]:
        pawn.request.facing = heading_of(direction)


def play_gaits(pawn: Pawn) -> None:
    direction, is_strafing = pawn.pace.direction, pawn.is_strafing
    speeds = speeds_of(pawn.tuning)
    local = rotate(direction, -pawn.heading) if direction and is_strafing else None

    def choose(level: float) -> gaits.GaitChoice:
        weighted: dict[str, WeightedGait] = {}
        twist = 0.0
        for gait, weight in weights_at(level).items():
            choice = gaits.towards(pawn.clips, gait, weight, speeds[gait], local)
            weighted |= choice.gaits
            twist += weight * choice.twist
        return gaits.GaitChoice(weighted, twist)

    _play_blend(pawn, "idle", "strafe" if is_strafing else "idle", choose, local is not None)


def play_crouching(pawn: Pawn) -> None:
    def choose(level: float) -> gaits.GaitChoice:
        if not level:
            return gaits.GaitChoice({})
        speed = pawn.tuning.crouch_speed
        return gaits.towards(pawn.clips, "crouch_walk", min(level, 1.0), speed, None)

    _play_blend(pawn, "crouch", "crouch", choose, False)


def _play_blend(
    pawn: Pawn,
    standing: str,
    key: str,
    choose: Callable[[float], gaits.GaitChoice],
    is_sideways: bool,
) -> None:
    """`choose` gives the gaits for a level of pace."""
    mixer, clip, pace = pawn.base.mixer, pawn.clips.get(standing, NO_CLIP), pawn.pace
    if (blend := pawn.gait_blends.get(key)) is None:
        blend = pawn.gait_blends[key] = GaitBlend(ClipPlayer(standing, clip))
    # Going over from another blend in mid-stride keeps the legs where they are.
    if (current := mixer.current) is not blend:
        for each in blend.transitions:
            each.is_over = True
        if isinstance(current, GaitBlend):
            blend.travelling.phase, blend.shown.phase = (
                current.travelling.phase,
                current.shown.phase,
            )
    level, slowing = pace.level, pace.slowing.value
    weighted, pawn.request.twist = choose(level)
    blend.standing.clip, blend.travelling.gaits, blend.shown.gaits = clip, weighted, weighted
    fade = pawn.clips.get(pawn.base.state, clip).fade
    if pawn.places_feet and isinstance(current, GaitBlend) and current.standing.role != standing:
        fade = max(fade, CROUCH_SECONDS * pawn.tuning.inertia)
    mixer.play(blend, fade)
    direction = pace.direction or (0.0, 0.0)
    speed = slowing * sum([each.weight * each.speed for each in weighted.values()])
    pawn.model.gait_velocity = complex(*direction) * speed
    if level:
        pawn.request.root_heading = heading_of(direction)
        if is_sideways or pawn.is_natural:
            _move(pawn, direction[0] * speed, direction[1] * speed)
    is_matched = show_library(pawn, blend, wanted_level(pawn), current is not blend)
    if pawn.places_feet:
        blend.shown.first_phase = PASSING_PHASE + 0.5 * clip.left_foot_trails
        show_transitions(pawn, blend, wanted_level(pawn), _top_level(pawn), is_matched)
        shown = pawn.model.follow_pace(
            natural.effort(pace) if pawn.is_natural else level,
            pawn.tuning.inertia,
            pawn.is_natural,
            any(pawn.wish),
        )
        blend.shown.gaits = with_adapted_stride(
            pawn,
            weighted
            if shown == level or weights_at(shown) == weights_at(level)
            else choose(shown).gaits,
        )
        if not (pawn.is_natural or blend.transitions or pawn.model.is_on_rough_ground):
            blend.catch_up(TICK)
    elif slowing < 1.0:
        blend.shown.gaits = {
            role: e._replace(speed=e.speed * slowing) for role, e in weighted.items()
        }
