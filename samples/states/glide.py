"""Hold G to glide. Paste this into Blender's Text Editor, run it, and press Play."""

import importlib
import sys
from typing import Any

# An extension's full name depends on where it was installed from.
package = next(name for name in sys.modules if name.split(".")[-1] == "tp_controller")
api = importlib.import_module(f"{package}.api")


class Glide(api.State):  # type: ignore[misc, name-defined]
    name = "glide"
    buttons = {"glide": "G"}  # noqa: RUF012
    roles = ("glide",)

    def interrupts(self, character: Any) -> bool:
        is_falling = character.state == "fall" and not character.grounded
        return bool(is_falling and character.is_held("glide"))

    def enter(self, character: Any) -> None:
        character.play("glide" if character.clip_length("glide") else "fall", loop=True)

    def input(self, character: Any) -> str | None:
        if character.grounded:
            return "land"
        return None if character.is_held("glide") else "fall"

    def tick(self, character: Any) -> None:
        (x, y), speed = character.forward, character.tuning.run_speed
        character.face(character.wish)
        character.move((x * speed, y * speed))
        character.limit_fall(1.0 * character.tuning.size)


api.register_state(Glide)
