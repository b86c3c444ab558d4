"""States made from rows of the clip list: a clip on a button, with no code."""

from typing import ClassVar

from ..character import RELAXED, Character
from ..machine import BASE, UPPER, State
from .ground import AT_EASE, after_action, leaves_ground

_BUSY = frozenset({"dodge", "hit", "death"})


class Extra(State):
    """Its name is also its button and its clip's role."""

    mode: ClassVar[str]
    """ONCE plays to the end, LOOP until the next press, HOLD while the button is down."""
    priority = 10

    def interrupts(self, character: Character) -> bool:
        if self.layer == UPPER:
            is_free = character.state not in _BUSY and character.upper.state.name == RELAXED
        else:
            is_free = character.state in AT_EASE and character.can_stand
        # The row may have been emptied or moved to the other layer during play.
        is_upper = f"{UPPER}:{self.name}" in character.clips
        if not is_free or self.name not in character.clips or is_upper != (self.layer == UPPER):
            return False
        is_held = self.mode == "HOLD" and character.is_held(self.name)
        return character.take_press(self.name) or is_held

    def enter(self, character: Character) -> None:
        character.play(self.name)

    def input(self, character: Character) -> str | None:
        if self.mode == "ONCE":
            is_over = character.state_time >= character.clip_length(self.name) - 1e-6
        elif self.mode == "LOOP":
            is_over = character.take_press(self.name)
        else:
            is_over = not character.is_held(self.name)
        if self.layer == UPPER:
            return RELAXED if is_over or character.state in _BUSY else None
        return leaves_ground(character) or (after_action(character) if is_over else None)

    def tick(self, character: Character) -> None:
        if self.layer == BASE:
            character.pace.adopt((0.0, 0.0), character.gait_speeds)
            clip = character.clips.get(self.name)
            # A clip that travels can be steered; one that stays put holds its ground.
            if clip is not None and clip.path and self.mode != "ONCE":
                character.face(character.wish)


def extra_state(name: str, mode: str, upper_body: bool) -> type[State]:
    members = {"name": name, "mode": mode, "layer": UPPER if upper_body else BASE}
    return type(f"Extra{mode.title()}", (Extra,), members)
