"""Drives the player by the devices, a script or a replay."""

from ..intent import Intent
from .controller import Controller


class PlayerController(Controller):
    priority = 10

    def intent(self, player_input: Intent) -> Intent | None:
        return player_input if self.context.pawn is self.context.player else None
