"""The state machine. A state names its successor and never switches the machine itself."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from .errors import Error

if TYPE_CHECKING:
    from .character import Character


class State:
    name: ClassVar[str] = ""

    def enter(self, character: Character) -> None:
        """Called once, before the first `tick`."""

    def exit(self, character: Character) -> None:
        """Called once for each `enter`."""

    def input(self, character: Character) -> str | None:
        """The name of the state to go to, or None to stay."""
        return None

    def tick(self, character: Character) -> None:
        """Say how to move and what to play on this tick."""


class Machine:
    def __init__(self, states: Iterable[type[State]], first: str) -> None:
        self._states = {each.name: each() for each in states}
        self._first = first
        self.state = self._states[first]
        self.elapsed = 0.0

    def start(self, character: Character) -> None:
        self.state = self._states[self._first]
        self.elapsed = 0.0
        self.state.enter(character)

    def stop(self, character: Character) -> None:
        self.state.exit(character)

    def tick(self, character: Character, dt: float) -> None:
        successor = self.state.input(character)
        if successor is not None:
            self._switch(character, successor)
        self.state.tick(character)
        self.elapsed += dt

    def _switch(self, character: Character, name: str) -> None:
        if name not in self._states:
            raise Error(
                f'The state "{self.state.name}" asked for "{name}", which does not exist. '
                f"Use one of: {', '.join(self._states)}."
            )
        self.state.exit(character)
        self.state = self._states[name]
        self.elapsed = 0.0
        self.state.enter(character)
