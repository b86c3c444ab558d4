"""Skidding to a halt, where the character has a clip for it."""

from ..character import Character
from ..state_machine import State
from .ground import gait_for, leaves_ground


class Brake(State):
    name = "brake"

    def enter(self, character: Character) -> None:
        character.play("brake")

    def input(self, character: Character) -> str | None:
        gait = gait_for(character)
        is_over = gait != "idle" or character.state_time >= 0.95 * character.clip_length("brake")
        return leaves_ground(character) or (gait if is_over else None)

    def tick(self, character: Character) -> None:
        # The pace stops it, not the clip: a skid of fixed length would carry it off ledges.
        character.steer()
        character.move(character.locomotion.velocity())
