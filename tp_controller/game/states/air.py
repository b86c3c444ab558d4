"""The jump up to its apex, the fall and the landing."""

from ...tick import TICK
from ..character import Character, pawn_of
from ..locomotion import pace_velocity
from ..state_machine import State
from ..tags import AIRBORNE, INTERRUPTIBLE
from .ground import gait_for, leaves_ground, wants_jump

MOVING_LANDING_SECONDS = 0.06
"""Moving on cuts the landing short, which leaves just a dip of the knees."""
MAX_LANDING_SECONDS = 0.8
NO_CLIP_LANDING_SECONDS = 0.15
GATHER_SECONDS = 0.16
"""In the natural style the knees bend for this long before a take-off."""


class Jump(State):
    name = "jump"
    _state_tags = frozenset({AIRBORNE})

    def enter(self, character: Character) -> None:
        pawn = pawn_of(character)
        pawn.model.is_gathering = pawn.is_natural and character.grounded
        if not pawn.model.is_gathering:
            self._take_off(character)

    def exit(self, character: Character) -> None:
        pawn_of(character).model.is_gathering = False

    def _take_off(self, character: Character) -> None:
        character.jump(character.tuning.jump_speed)
        character.play("jump")
        character.emit("jump")

    def input(self, character: Character) -> str | None:
        if (model := pawn_of(character).model).is_gathering:
            if character.state_time >= GATHER_SECONDS or not character.grounded:
                model.is_gathering = False
                self._take_off(character)
            return None
        if character.grounded:
            return "land"
        return "fall" if character.velocity[2] <= 0.0 else None

    def tick(self, character: Character) -> None:
        if pawn_of(character).model.is_gathering:
            character.steer()
            character.play_gaits()
        else:
            character.steer_in_air()


class Fall(State):
    name = "fall"
    _state_tags = frozenset({AIRBORNE})

    def enter(self, character: Character) -> None:
        character.play("fall")

    def input(self, character: Character) -> str | None:
        if character.grounded:
            return "land"
        return "jump" if wants_jump(character) else None

    def tick(self, character: Character) -> None:
        character.steer_in_air()


class Land(State):
    name = "land"
    _state_tags = frozenset({INTERRUPTIBLE})

    def enter(self, character: Character) -> None:
        pawn = pawn_of(character)
        pawn.pace.adopt(pawn.momentum, pawn.tuning)
        pawn.model.level.follow(pawn.pace.level, 0.0, TICK)
        character.emit("land", pawn.mover.landing_speed)
        if character.clip_length("land"):
            character.play("land")

    def input(self, character: Character) -> str | None:
        gait = gait_for(character)
        length = (
            min(character.clip_length("land") * 0.95, MAX_LANDING_SECONDS)
            or NO_CLIP_LANDING_SECONDS
        )
        is_over = character.state_time >= (length if gait == "idle" else MOVING_LANDING_SECONDS)
        return leaves_ground(character) or (gait if is_over else None)

    def tick(self, character: Character) -> None:
        character.steer()
        if not character.clip_length("land"):
            character.play_gaits()
        character.move(pace_velocity(pawn_of(character)))
