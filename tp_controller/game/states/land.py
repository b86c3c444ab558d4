"""The moment of touching down."""

from ..character import Character
from ..state_machine import State
from .ground import gait_for, leaves_ground

RUNNING_DIP = 0.06
"""Moving on cuts the landing after this long, which leaves just a dip of the knees."""
LONGEST = 0.8
WITHOUT_CLIP = 0.15


class Land(State):
    name = "land"

    def enter(self, character: Character) -> None:
        character.pace.adopt(character.momentum, character.locomotion.speeds)
        character.emit("land", character.mover.landing_speed)
        if character.clip_length("land"):
            character.play("land")

    def input(self, character: Character) -> str | None:
        gait = gait_for(character)
        length = min(character.clip_length("land") * 0.95, LONGEST) or WITHOUT_CLIP
        is_over = character.state_time >= (length if gait == "idle" else RUNNING_DIP)
        return leaves_ground(character) or (gait if is_over else None)

    def tick(self, character: Character) -> None:
        character.steer()
        if not character.clip_length("land"):
            character.play_gaits()
        character.move(character.locomotion.velocity())
