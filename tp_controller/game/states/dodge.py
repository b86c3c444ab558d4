"""A roll or a leap aside, whose direction is fixed on entry."""

import math
from collections.abc import Mapping

from ...anim.clip import Clip
from ...anim.roles import DIRECTIONS
from ...maths.vectors import Vec2, forward_of, heading_of, rotate
from ..character import Character, pawn_of
from ..state_machine import State
from ..tags import AIRBORNE, DODGING, HURT
from .ground import after_action

_ROLES = ("dodge", "dodge_back", "dodge_left", "dodge_right")
_MIN_TRAVEL_HEIGHTS = 0.02
"""Root motion that ends nearer than this to where it began has no direction to be scaled in."""


def own_dodge_distance(clips: Mapping[str, Clip], height: float) -> float | None:
    """How far the first dodge that travels goes. It is the Dodge Distance unless one is set."""
    distances = (clips[role].distance for role in _ROLES if role in clips)
    return next((each for each in distances if each > _MIN_TRAVEL_HEIGHTS * height), None)


class Dodge(State):
    name = "dodge"
    priority = 100
    _state_tags = frozenset({DODGING})

    def interrupts(self, character: Character) -> bool:
        if "dodge" in character.cooldowns or character.air_time > character.tuning.coyote_time:
            return False
        swing = pawn_of(character).swing
        if swing is not None and swing.progress < swing.strike.cancel_start:
            return False
        return not pawn_of(character).has_tag(DODGING, HURT, AIRBORNE) and character.take_press(
            "dodge"
        )

    def enter(self, character: Character) -> None:
        x, y = character.wish if any(character.wish) else character.forward
        self._direction = (x / math.hypot(x, y), y / math.hypot(x, y))
        role = "dodge"
        if pawn_of(character).is_strafing or not character.clip_length("dodge"):
            role = _nearest_role(character, rotate(self._direction, -character.heading))
        clip = pawn_of(character).clips.get(role)
        self._length = character.clip_length(role) or character.tuning.dodge_time
        self._has_root_motion = clip is not None and bool(clip.path)
        self._root_scale = _root_scale(character, clip) if clip else 1.0
        # The heading at which the clip's own travel points along the dodge.
        self._heading = heading_of(self._direction) - (heading_of(clip.direction) if clip else 0.0)
        character.play(role, self._length)

    def exit(self, character: Character) -> None:
        if character.tuning.dodge_cooldown > 0.0:
            character.cooldowns["dodge"] = character.tuning.dodge_cooldown

    def input(self, character: Character) -> str | None:
        return after_action(character) if character.state_time >= self._length - 1e-6 else None

    def tick(self, character: Character) -> None:
        tuning = character.tuning
        progress = character.state_time / self._length if self._length else 1.0
        character.invulnerable = tuning.invulnerable_start <= progress < tuning.invulnerable_end
        character.steer()
        character.face(forward_of(self._heading))
        if self._has_root_motion:
            request = pawn_of(character).request
            request.root_heading, request.root_scale = self._heading, self._root_scale
        else:
            speed = tuning.dodge_distance / max(self._length, 0.05)
            character.move((self._direction[0] * speed, self._direction[1] * speed))


def _root_scale(character: Character, clip: Clip) -> float:
    """Each dodge keeps its own travel until the Dodge Distance differs from the measured one."""
    wanted, height = character.tuning.dodge_distance, character.tuning.height
    own = own_dodge_distance(pawn_of(character).clips, height)
    if own is None or math.isclose(wanted, own, rel_tol=2e-4):
        return 1.0
    return wanted / clip.distance if clip.distance > _MIN_TRAVEL_HEIGHTS * height else 1.0


def _nearest_role(character: Character, direction: Vec2) -> str:
    ways = {f"dodge_{way}".rstrip("_"): vector for way, vector in DIRECTIONS.items()}
    own = [role for role in ways if character.clip_length(role)]
    return max(
        own, key=lambda r: ways[r][0] * direction[0] + ways[r][1] * direction[1], default="dodge"
    )
