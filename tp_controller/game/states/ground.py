"""Idle, walk, run and sprint: four names for stretches of one blend."""

from ...anim.roles import GAITS
from ..character import Character
from ..state_machine import State

FALL_DELAY = 0.15
"""A shorter time off the ground is a bump, and does not show the fall clip."""
BRAKE_DELAY = 0.045
"""Input must be gone for this long before braking: one tick's lapse is not letting go."""
BRAKE_LEVEL = 1.6

AT_EASE = frozenset({"idle", *GAITS, "brake", "land", "crouch"})
"""The states on the ground that any action may cut short."""


def gait_for(character: Character) -> str:
    if character.is_held("crouch") or not character.can_stand:
        return "crouch"
    level = character.locomotion.wanted_level
    return GAITS[max(round(level), 1) - 1] if level > 0.0 else "idle"


def after_action(character: Character) -> str:
    """Where to go when a dodge, an attack or the like is over."""
    return "fall" if character.air_time > FALL_DELAY else gait_for(character)


def leaves_ground(character: Character) -> str | None:
    if wants_jump(character):
        return "jump"
    return "fall" if character.air_time > FALL_DELAY else None


def wants_jump(character: Character) -> bool:
    has_footing = character.air_time <= character.tuning.coyote_time + 1e-6
    return has_footing and character.can_stand and character.take_press("jump")


class OnFoot(State):
    def input(self, character: Character) -> str | None:
        successor = leaves_ground(character) or gait_for(character)
        if successor == "idle" and self.name != "idle" and _should_brake(character):
            return "brake" if character.pace.coasting >= BRAKE_DELAY else None
        return None if successor == self.name else successor

    def tick(self, character: Character) -> None:
        character.steer()
        character.play_gaits()


def _should_brake(character: Character) -> bool:
    is_fast = character.pace.recent_level > BRAKE_LEVEL and not character.is_strafing
    is_blocked = abs(character.velocity[0]) + abs(character.velocity[1]) < character.tuning.size / 2
    return is_fast and not is_blocked and character.clip_length("brake") > 0.0


class Idle(OnFoot):
    name = "idle"


class Walk(OnFoot):
    name = "walk"


class Run(OnFoot):
    name = "run"


class Sprint(OnFoot):
    name = "sprint"
