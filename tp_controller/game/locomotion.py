"""From the intended move to a pace, a facing and a blend of gait clips."""

import math
from collections.abc import Mapping

from ..anim import gaits
from ..anim.clip import NO_CLIP
from ..anim.nodes import ClipPlayer, GaitBlend, WeightedGait
from ..maths.springs import damp_alpha
from ..maths.vectors import Vec2, heading_of, rotate
from ..tick import TICK
from .pace import speed_at, speeds_of, weights_at
from .pawn import Pawn

FULL_AIR_CONTROL_SECONDS = 0.3
"""With an air control of 1, a change of course is complete after this long."""


def _top_level(pawn: Pawn) -> int:
    """The level of pace that full input asks for with the buttons now held."""
    held = pawn.intent.held
    if pawn.stays_low:
        return 1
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
    return (x * speed * fraction, y * speed * fraction)


def steer(pawn: Pawn) -> None:
    (x, y), top = pawn.intent.move, _top_level(pawn)
    pawn.pace.steer(pawn.tuning, (x * top, y * top), TICK)
    _face(pawn)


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
    weighted: dict[str, WeightedGait] = {}
    twist = 0.0
    for gait, weight in weights_at(pawn.pace.level).items():
        choice = gaits.towards(pawn.clips, gait, weight, speeds[gait], local)
        weighted |= choice.gaits
        twist += weight * choice.twist
    pawn.request.twist = twist
    _play_blend(pawn, "idle", "strafe" if is_strafing else "idle", weighted)
    if direction is not None and local is not None:
        speed = sum(each.weight * each.speed for each in weighted.values())
        _move(pawn, direction[0] * speed, direction[1] * speed)


def play_crouching(pawn: Pawn) -> None:
    weight, speed = min(pawn.pace.level, 1.0), pawn.tuning.crouch_speed
    weighted = gaits.towards(pawn.clips, "crouch_walk", weight, speed, None).gaits if weight else {}
    _play_blend(pawn, "crouch", "crouch", weighted)


def _play_blend(pawn: Pawn, standing: str, key: str, weighted: Mapping[str, WeightedGait]) -> None:
    mixer, clip = pawn.base.mixer, pawn.clips.get(standing, NO_CLIP)
    if (blend := pawn.gait_blends.get(key)) is None:
        blend = pawn.gait_blends[key] = GaitBlend(ClipPlayer(standing, clip))
    # Going over from another blend in mid-stride keeps the legs where they are.
    if isinstance(current := mixer.current, GaitBlend):
        blend.phase = current.phase
    blend.standing.clip, blend.gaits = clip, weighted
    mixer.play(blend, pawn.clips.get(pawn.base.state, clip).fade)
    if (direction := pawn.pace.direction) is not None:
        pawn.request.root_heading = heading_of(direction)
