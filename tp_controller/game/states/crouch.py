"""Crouching, still or on the move."""

from ..character import Character
from .ground import OnFoot


class Crouch(OnFoot):
    name = "crouch"

    def tick(self, character: Character) -> None:
        character.crouch()
        character.steer()
        character.locomotion.play_crouching()
