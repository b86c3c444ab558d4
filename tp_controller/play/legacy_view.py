"""The heading of the view in input of version 1, which did not record it.

It is worked out again with the camera settings of then, whatever they are now.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..game.cameras.orbit.angles import OrbitAngles
from ..game.command import Command
from ..game.simulation import Simulation
from ..settings.tuning import Tuning
from ..tick import TICK

_TURNS_THE_VIEW = ("recenter", "recenter_wait", "recenter_time")


class LegacyView:
    def __init__(self, settings: Mapping[str, Any], heading: float) -> None:
        self._tuning, self._orbit = Tuning(), OrbitAngles()
        self.edit(settings)
        self._orbit.reset(self._tuning, heading)

    def edit(self, changes: Mapping[str, Any]) -> None:
        known = {name: changes[name] for name in _TURNS_THE_VIEW if name in changes}
        self._tuning = replace(self._tuning, **known)

    def look(self, simulation: Simulation, command: Command) -> None:
        """Turn the view without a tick, as while paused."""
        self._orbit.turn(self._tuning, command.look, 0.0)
        self._advance(simulation)

    def before_tick(self, simulation: Simulation, command: Command) -> float:
        self._orbit.turn(
            self._tuning,
            simulation.camera.subject.look_with_lock_on(command.look, self._orbit.heading),
            0.0,
        )
        return self._orbit.heading

    def after_tick(self, simulation: Simulation) -> None:
        if simulation.latest._presentation.cut:
            self._orbit.reset(self._tuning, simulation.latest.heading)
        else:
            self._advance(simulation)

    def _advance(self, simulation: Simulation) -> None:
        subject = simulation.camera.subject
        self._orbit.advance(self._tuning, subject.heading, subject.is_moving, TICK)
