"""What is wrong with a rehearsed clip, for a role."""

import math
from typing import NamedTuple

from ...anim.profile import RigProfile
from ...anim.roles import GAITS, ROLES, Role
from ...maths.vectors import heading_of, wrap_angle
from ...settings.tuning import STANDARD_HEIGHT
from .rehearsal import Rehearsal

MAX_VEER = math.radians(50)
MAX_GAIT_TILT_DEGREES = 80.0
MAX_SLIDE_FRACTION, MAX_IN_PLACE_SLIDE_FRACTION = 0.25, 0.45
"""Of a gait's speed. Clips in place are animated with less regard for an even speed of the feet."""
MAX_FLOOR_GAP_HEIGHTS = 0.04
MAX_TEAR_HEIGHTS = 0.11
"""Cartoon limbs stretch by less."""
_MAX_TURN = math.radians(60)
_STRAIGHT_AHEAD = math.radians(20)
_MIN_RUN_SPEED_LEGS = 1.5
"""In heights of the pelvis a second."""
_MAX_HOLD = 0.25


class Flaw(NamedTuple):
    text: str
    """It goes on from "it"."""
    rules_out: bool = False
    """Whether no clip at all is better than this one."""
    is_grave: bool = False
    """Whether a borrowed clip is better, though the user would lose their own style."""


def veer_of(profile: RigProfile, rehearsal: Rehearsal, role: Role) -> float:
    """How far its course is from the role's, in radians. 0 if that is not known."""
    if rehearsal.course is None:
        return 0.0
    return abs(wrap_angle(rehearsal.course - profile.forward - heading_of(role.direction)))


def flaws_of(profile: RigProfile, rehearsal: Rehearsal, name: str, metre: float) -> list[Flaw]:
    """The worst first. `name` is a role's, or empty for a clip that may be anything."""

    def shown(heights: float) -> str:
        metres = abs(heights) * profile.height / metre
        return f"{metres:.1f} m" if metres > 0.99 else f"{metres * 100:.2g} cm"

    role, flaws = ROLES.get(name, Role("extra")), []
    if (reason := _unfit(profile, rehearsal, name, role)) is not None:
        flaws.append(Flaw(reason, rules_out=True))
    if rehearsal.tear > MAX_TEAR_HEIGHTS and name != "death":
        flaws.append(Flaw(f"pulls the body out of shape by {shown(rehearsal.tear)}", is_grave=True))
    if role.kind not in ("gait", "stand") or rehearsal.is_still:
        return flaws
    has_legs = len(profile.feet) > 1
    if role.kind == "gait" and has_legs:
        limit = MAX_SLIDE_FRACTION if rehearsal.travels else MAX_IN_PLACE_SLIDE_FRACTION
        # Stiff legs swing to and fro by design. With knees, a gait is meant to plant its feet.
        plants = rehearsal.course is not None or "left_shin" in profile.parts
        if not rehearsal.stepping_feet and profile.parts:
            flaws.append(Flaw("takes no steps", is_grave=True))
        elif plants and rehearsal.slide > limit * rehearsal.speed:
            flaws.append(Flaw(f"slides its feet by {shown(rehearsal.slide)} a second"))
        crawls = rehearsal.speed * profile.height < _MIN_RUN_SPEED_LEGS * profile.pelvis_height
        if name in GAITS[1:] and profile.parts and rehearsal.travels and crawls:
            flaws.append(Flaw("is no faster than a walk, as if in slow motion"))
        if rehearsal.stepping_feet and rehearsal.hold > _MAX_HOLD:
            flaws.append(Flaw(f"is frozen for {rehearsal.hold:.0%} of its length"))
    if has_legs and is_off_floor(rehearsal):
        where = "floats {} above" if rehearsal.floor > 0.0 else "sinks {} into"
        flaws.append(Flaw(f"{where.format(shown(rehearsal.floor))} the floor"))
    if abs(rehearsal.turn) > _MAX_TURN:
        flaws.append(Flaw(f"turns by {abs(math.degrees(rehearsal.turn)):.0f} degrees"))
    if not rehearsal.closes:
        flaws.append(Flaw(f"jumps by {shown(rehearsal.seam)} where it loops"))
    return flaws


def is_off_floor(rehearsal: Rehearsal) -> bool:
    return abs(rehearsal.floor) > MAX_FLOOR_GAP_HEIGHTS


def _unfit(profile: RigProfile, rehearsal: Rehearsal, name: str, role: Role) -> str | None:
    speed = rehearsal.speed * STANDARD_HEIGHT
    if role.kind == "stand":
        limit = 0.7 if name == "idle" else 0.3
        if speed > limit and rehearsal.stepping_feet:
            return "travels"
        is_down = rehearsal.tilt > MAX_GAIT_TILT_DEGREES and rehearsal.stature < 0.5
        return "does not stand up" if is_down and name == "idle" else None
    if name == "crouch_walk" and not speed:
        return "stays in place"
    if rehearsal.is_still and name in ROLES and name != "fall":
        return "is a still pose"
    if role.kind == "gait" and len(profile.feet) > 1 and rehearsal.tilt > MAX_GAIT_TILT_DEGREES:
        return f"tips over by {rehearsal.tilt:.0f} degrees"
    if name in GAITS and veer_of(profile, rehearsal, role) > MAX_VEER:
        return "does not go forwards"
    # "Run_SwordRight" is no strafe. In a true one the hips may face the way that it goes.
    if role.kind == "gait" and role.direction[1] >= 0.0 and rehearsal.course is not None:
        ahead = max(veer_of(profile, rehearsal, ROLES["walk"]), abs(rehearsal.twist))
        return "goes forwards" if ahead < _STRAIGHT_AHEAD else None
    return None
