"""The state machine. A state names its successor and never switches the machine itself."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, ClassVar

from ..anim.roles import BASE
from ..errors import Error
from ..tick import TICK
from .character import Character
from .pawn import Layer

RELAXED = "relaxed"
"""The upper layer's state while it leaves the body to the base layer."""


class State:
    """Subclass it, give it a `name`, and override the hooks that you need.

    Each character gets an instance of its own, which lasts for the whole play.
    """

    name: ClassVar[str] = ""
    layer: ClassVar[str] = BASE
    """`base` moves the character. `upper` runs beside it and poses the upper body."""
    buttons: ClassVar[Mapping[str, str]] = {}
    """New buttons that it reads, each with its default key, such as {"glide": "G"}."""
    roles: ClassVar[Sequence[str]] = ()
    """New clip roles that it plays. Set Up fills them from actions of the same name."""
    priority: ClassVar[int] = 0
    """The order in which `interrupts` is asked: death has 300, hit 200, dodge 100."""
    is_final: ClassVar[bool] = False
    """Only a final state of a higher priority interrupts it, as death does."""
    _state_tags: ClassVar[Set[str]] = frozenset()
    """They are listed in `tags`. A replacement for a built-in state gets its tags."""

    def interrupts(self, character: Character) -> bool:
        """Asked on every tick, in any state. True switches to this one, or stays in it."""
        return False

    def enter(self, character: Character) -> None:
        """Called once, before the first `tick`."""

    def exit(self, character: Character) -> None:
        """Called once for each `enter`."""

    def input(self, character: Character) -> str | None:
        """The name of the state to go to, or None to stay."""
        return None

    def tick(self, character: Character) -> None:
        """Say how to move and what to play on this tick."""

    def redraw(self, character: Character) -> None:
        """Called when the character is shown. It must not change the game."""


class StateMachine:
    """Runs the states of one layer."""

    def __init__(
        self, character: Character, layer: Layer, name: str, states: Iterable[type[State]]
    ) -> None:
        self._character, self._layer, self._name = character, layer, name
        self._states: dict[str, State] = {}
        self._tags: dict[str, Set[str]] = {}
        self._state = State()
        self._is_entered = False
        self.add(states)

    def add(self, states: Iterable[type[State]]) -> None:
        """A later state replaces one of its name, which still runs to its end if it is running."""
        kinds = {}
        for kind in (each for each in states if each.layer == self._name):
            kinds[kind.name] = kind
            self._tags.setdefault(kind.name, kind._state_tags)
        for name, kind in kinds.items():
            if type(self._states.get(name)) is not kind:
                self._states[name] = _created(kind)
        eager = [s for s in self._states.values() if type(s).interrupts is not State.interrupts]
        self._interrupters = sorted(eager, key=lambda state: -state.priority)

    def start(self, name: str) -> None:
        self._layer.mixer.clear()
        self._enter(name)

    def stop(self) -> None:
        if self._is_entered:
            self._is_entered = False
            self._call("exit")

    def tick(self) -> bool:
        """Makes one transition at most, and says whether it did."""
        successor = self._interruption() or self._call("input")
        if successor is not None:
            if not isinstance(successor, str) or successor not in self._states:
                raise Error(
                    f'The state "{self._state.name}" asked for {successor!r}, which is no state of '
                    f"its layer. Use one of: {', '.join(self._states)}."
                )
            self._enter(successor)
        self._call("tick")
        self._layer.state_time += TICK
        return successor is not None

    def redraw(self) -> None:
        self._call("redraw")

    def _interruption(self) -> str | None:
        current, character = self._state, self._character
        character._layer = self._layer
        try:
            for state in self._interrupters:
                if current.is_final and not (state.is_final and state.priority > current.priority):
                    continue
                if state.interrupts(character):
                    # Entering anew on each tick that a button is held would freeze the clip.
                    return None if state.name == current.name else state.name
        except Exception as error:
            raise _blame(state.name, "interrupts", error) from error
        finally:
            character._layer = character._pawn.base
        return None

    def _enter(self, name: str) -> None:
        self.stop()
        self._state, layer = self._states[name], self._layer
        layer.state, layer.tags, layer.state_time = name, self._tags[name], 0.0
        self._call("enter")
        self._is_entered = True

    def _call(self, hook: str) -> Any:
        character = self._character
        character._layer = self._layer
        try:
            return getattr(self._state, hook)(character)
        except Exception as error:
            raise _blame(self._state.name, hook, error) from error
        finally:
            character._layer = character._pawn.base


def _created(kind: type[State]) -> State:
    try:
        return kind()
    except Exception as error:
        raise _blame(kind.name, "__init__", error) from error


def _blame(name: str, hook: str, error: Exception) -> Error:
    inside = error.__traceback__ and error.__traceback__.tb_next
    line = f" (line {inside.tb_lineno})" if inside else ""
    return Error(f'The state "{name}" failed in {hook}(): {type(error).__name__}: {error}{line}')
