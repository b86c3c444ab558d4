"""Being hit, and dying."""

from ..character import Character
from ..state_machine import State
from .ground import after_action

STAGGER = 0.6
"""The share of its speed that a hit character keeps. Its legs are not running meanwhile."""


class Hit(State):
    name = "hit"
    priority = 200

    def interrupts(self, character: Character) -> bool:
        return character.was_hit

    def enter(self, character: Character) -> None:
        length = character.clip_length("hit")
        self._end = 0.95 * length or character.tuning.hit_time
        character.play("hit", length or self._end)

    def input(self, character: Character) -> str | None:
        if character.was_hit:
            return "hit"
        return after_action(character) if character.state_time >= self._end - 1e-6 else None

    def tick(self, character: Character) -> None:
        character.steer()
        if character.grounded:
            character.move(character.locomotion.velocity(STAGGER), with_root_motion=True)
        else:
            character.steer_in_air()


class Death(State):
    name = "death"
    priority = 300
    is_final = True

    def interrupts(self, character: Character) -> bool:
        return not character.is_alive

    def enter(self, character: Character) -> None:
        character.play("death")
        character.emit("death")
