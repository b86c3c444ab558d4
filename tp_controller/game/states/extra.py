"""States made from rows of the clip list: a clip on a button, with no code."""

from typing import ClassVar

from ...anim.roles import BASE, UPPER
from ..character import Character, pawn_of
from ..state_machine import RELAXED, State
from ..tags import DODGING, HURT, INTERRUPTIBLE
from .ground import after_action, leaves_ground

POSE_SECONDS = 0.5
"""How long a clip of one frame is shown when it is played once."""


class Extra(State):
    """Its name is also its button and its clip's role."""

    mode: ClassVar[str]
    """ONCE plays to the end, LOOP until the next press, HOLD while the button is down."""
    priority = 10

    def interrupts(self, character: Character) -> bool:
        if self.layer == UPPER:
            is_free = (
                not pawn_of(character).has_tag(DODGING, HURT)
                and pawn_of(character).upper.state == RELAXED
            )
        else:
            is_free = pawn_of(character).has_tag(INTERRUPTIBLE) and pawn_of(character).can_stand
        if not is_free or not self._has_clip(character):
            return False
        is_held = self.mode == "HOLD" and character.is_held(self.name)
        return character.take_press(self.name) or is_held

    def _has_clip(self, character: Character) -> bool:
        """The row may have been emptied or moved to the other layer during play."""
        is_upper = f"{UPPER}:{self.name}" in pawn_of(character).clips
        return self.name in pawn_of(character).clips and is_upper == (self.layer == UPPER)

    def enter(self, character: Character) -> None:
        character.play(self.name)

    def input(self, character: Character) -> str | None:
        if not self._has_clip(character):
            is_over = True
        elif self.mode == "ONCE":
            is_over = (
                character.state_time >= (character.clip_length(self.name) or POSE_SECONDS) - 1e-6
            )
        elif self.mode == "LOOP":
            is_over = character.take_press(self.name)
        else:
            is_over = not character.is_held(self.name)
        if self.layer == UPPER:
            return RELAXED if is_over or pawn_of(character).has_tag(DODGING, HURT) else None
        return leaves_ground(character) or (after_action(character) if is_over else None)

    def tick(self, character: Character) -> None:
        if self.layer == BASE:
            pawn_of(character).pace.adopt((0.0, 0.0), character.tuning)
            clip = pawn_of(character).clips.get(self.name)
            # A clip that travels can be steered; one that stays put holds its ground.
            if clip is not None and clip.path and self.mode != "ONCE":
                character.face(character.wish)


def extra_state(name: str, mode: str, upper_body: bool) -> type[State]:
    members = {"name": name, "mode": mode, "layer": UPPER if upper_body else BASE}
    return type(f"Extra{mode.title()}", (Extra,), members)
