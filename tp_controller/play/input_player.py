"""Feeds recorded input to a session, a tick at a time."""

import math
from collections.abc import Callable
from typing import Any

from ..game.command import Command
from ..game.registry import as_meant
from ..game.simulation import TickInput
from ..game.snapshot import Snapshot
from ..takes import inputs
from ..takes.inputs import Inputs
from .legacy_view import LegacyView
from .session import Session

Edit = Callable[[list[dict[str, Any]]], None]
"""Is given the settings that changed, for each character."""


class InputPlayer:
    def __init__(self, recorded: Inputs, edit: Edit) -> None:
        header = recorded.header
        self.ticks, self.done = recorded.ticks, 0
        self.turn = 0.0
        """How far every move is turned from the way that it was recorded."""
        self._entries, self._is_steered, self._edit = iter(recorded), recorded.is_steered, edit
        self._legacy_view = LegacyView(next(iter(header.settings), {}), header.starts[0][1])

    def skip(self, ticks: int) -> None:
        while self.done < min(ticks, self.ticks):
            self.done += next(self._entries).kind == inputs.TICK

    def step(self, session: Session, steering: Command | None = None) -> Snapshot:
        """Call it no more than `ticks` times. `steering` turns the camera in place of the input."""
        view, simulation = self._legacy_view, session.simulation
        turning = Command() if session.options.is_steered else None
        while (entry := next(self._entries)).kind != inputs.TICK:
            if entry.kind == inputs.DAMAGE:
                session.damage(entry.amount)
            elif entry.kind == inputs.SEND:
                session.send(entry.destination)
            elif entry.kind == inputs.STEER:
                turning = entry.command
            elif entry.kind == inputs.SETTINGS:
                view.edit(entry.changes[0])
                self._edit(entry.changes)
            else:
                if entry.kind == inputs.LOOK:
                    view.look(simulation, entry.command)
                if steering is None and (entry.kind == inputs.AIM) == self._is_steered:
                    session.look(entry.command)
        self.done += 1
        is_legacy = math.isnan(entry.view_heading)
        heading = view.before_tick(simulation, entry.command) if is_legacy else entry.view_heading
        if steering is not None:
            turning = Command(look=steering.look, zoom=steering.zoom)
        snapshot = session.step(TickInput(as_meant(entry.command), heading + self.turn, turning))
        if is_legacy:
            view.after_tick(simulation)
        return snapshot
