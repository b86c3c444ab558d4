"""A second jump in mid-air. Paste this into Blender's Text Editor, run it, and press Play."""

import importlib
import sys
from typing import Any

# An extension's full name depends on where it was installed from.
package = next(name for name in sys.modules if name.split(".")[-1] == "tp_controller")
api = importlib.import_module(f"{package}.api")


class DoubleJump(api.State):  # type: ignore[misc, name-defined]
    name = "double_jump"
    roles = ("double_jump",)
    is_spent = False

    def interrupts(self, character: Any) -> bool:
        if character.grounded:
            self.is_spent = False
        # Just off a ledge, the press is left for the first jump.
        is_airborne = character.air_time > character.tuning.coyote_time
        is_ready = character.state in ("jump", "fall", "glide") and not self.is_spent
        return bool(is_airborne and is_ready and character.take_press("jump"))

    def enter(self, character: Any) -> None:
        self.is_spent = True
        character.jump(character.tuning.jump_speed)
        character.play("double_jump" if character.clip_length("double_jump") else "jump")

    def input(self, character: Any) -> str | None:
        return "fall" if character.grounded or character.velocity[2] <= 0 else None

    def tick(self, character: Any) -> None:
        character.steer_in_air()


api.register_state(DoubleJump)
