"""Jump, up to the apex, and fall."""

from ..character import Character
from ..state_machine import State
from .ground import wants_jump


class Jump(State):
    name = "jump"

    def enter(self, character: Character) -> None:
        character.jump(character.tuning.jump_speed)
        character.play("jump")
        character.emit("jump")

    def input(self, character: Character) -> str | None:
        if character.grounded:
            return "land"
        return "fall" if character.velocity[2] <= 0.0 else None

    def tick(self, character: Character) -> None:
        character.steer_in_air()


class Fall(State):
    name = "fall"

    def enter(self, character: Character) -> None:
        character.play("fall")

    def input(self, character: Character) -> str | None:
        if character.grounded:
            return "land"
        return "jump" if wants_jump(character) else None

    def tick(self, character: Character) -> None:
        character.steer_in_air()
