"""Jump, up to the apex, and fall."""

from ..character import Character
from ..command import TICK
from ..damping import damp_share
from ..machine import State
from .ground import wants_jump

FULL_CONTROL_TIME = 0.3
"""With an air control of 1, a change of course is complete after this long."""


def steer_in_air(character: Character) -> None:
    control = character.tuning.air_control
    share = damp_share(FULL_CONTROL_TIME / control**2, TICK) if control > 1e-3 else 0.0
    (x, y), (wanted_x, wanted_y) = character.momentum, character.wanted_velocity
    character.move((x + (wanted_x - x) * share, y + (wanted_y - y) * share))
    character.face(character.aim if character.is_strafing else character.wish)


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
        steer_in_air(character)


class Fall(State):
    name = "fall"

    def enter(self, character: Character) -> None:
        character.play("fall")

    def input(self, character: Character) -> str | None:
        if character.grounded:
            return "land"
        return "jump" if wants_jump(character) else None

    def tick(self, character: Character) -> None:
        steer_in_air(character)
