"""Idle, walk, run and sprint: four names for stretches of one blend."""

from ..character import Character
from ..machine import State
from ..pace import GAITS

FALL_DELAY = 0.15
"""A shorter time off the ground is a bump, and does not show the fall clip."""


def gait_for(character: Character) -> str:
    level = character.wanted_level
    return GAITS[max(round(level), 1) - 1] if level > 0.0 else "idle"


def leaves_ground(character: Character) -> str | None:
    if wants_jump(character):
        return "jump"
    return "fall" if character.air_time > FALL_DELAY else None


def wants_jump(character: Character) -> bool:
    has_footing = character.air_time <= character.tuning.coyote_time + 1e-6
    return has_footing and character.take_press("jump")


class OnFoot(State):
    def input(self, character: Character) -> str | None:
        successor = leaves_ground(character) or gait_for(character)
        return None if successor == self.name else successor

    def tick(self, character: Character) -> None:
        character.steer_pace()
        character.face(character.wish)
        character.play_gaits()


class Idle(OnFoot):
    name = "idle"


class Walk(OnFoot):
    name = "walk"


class Run(OnFoot):
    name = "run"


class Sprint(OnFoot):
    name = "sprint"
