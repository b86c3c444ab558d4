"""Plays the clips that a character's directions ask for."""

from ..character import Character, pawn_of
from ..state_machine import State
from ..tags import INTERRUPTIBLE
from .ground import after_action, leaves_ground


class Perform(State):
    """Only directed characters have it."""

    name = "perform"
    priority = 10

    def interrupts(self, character: Character) -> bool:
        pawn = pawn_of(character)
        return bool(pawn.intent.clip) and pawn.has_tag(INTERRUPTIBLE)

    def enter(self, character: Character) -> None:
        self._role = ""

    def input(self, character: Character) -> str | None:
        is_over = not pawn_of(character).intent.clip
        return leaves_ground(character) or (after_action(character) if is_over else None)

    def tick(self, character: Character) -> None:
        pawn = pawn_of(character)
        pawn.pace.adopt((0.0, 0.0), pawn.tuning)
        if self._role != pawn.intent.clip:
            self._role = pawn.intent.clip
            character.play(self._role)
