"""Being hit, and dying."""

from ..character import Character, pawn_of
from ..locomotion import pace_velocity
from ..state_machine import State
from ..tags import DEAD, HURT
from .ground import after_action

STAGGER_SPEED_FRACTION = 0.6
"""A hit character slows down, since its legs are not running meanwhile."""


class Hit(State):
    name = "hit"
    priority = 200
    _state_tags = frozenset({HURT})

    def interrupts(self, character: Character) -> bool:
        return pawn_of(character).was_hit

    def enter(self, character: Character) -> None:
        length = character.clip_length("hit")
        self._end = 0.95 * length or character.tuning.hit_time
        character.play("hit", length or self._end)

    def input(self, character: Character) -> str | None:
        if pawn_of(character).was_hit:
            return "hit"
        return after_action(character) if character.state_time >= self._end - 1e-6 else None

    def tick(self, character: Character) -> None:
        character.steer()
        if character.grounded:
            character.move(
                pace_velocity(pawn_of(character), STAGGER_SPEED_FRACTION), with_root_motion=True
            )
        else:
            character.steer_in_air()


class Death(State):
    name = "death"
    priority = 300
    is_final = True
    _state_tags = frozenset({HURT, DEAD})

    def interrupts(self, character: Character) -> bool:
        return not pawn_of(character).is_alive

    def enter(self, character: Character) -> None:
        character.play("death")
        character.emit("death")
