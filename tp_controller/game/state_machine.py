"""The state machine. A state names its successor and never switches the machine itself."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from ..anim.mixer import Mixer
from ..anim.roles import BASE
from ..errors import Error

if TYPE_CHECKING:
    from .character import Character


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


class Layer:
    """One state machine with the mixer that its states play into."""

    def __init__(self, states: Iterable[type[State]], first: str) -> None:
        self._states: dict[str, State] = {}
        self.add(states)
        self._first = first
        self._is_entered = False
        self.state = self._states[first]
        self.elapsed = 0.0
        self.mixer = Mixer()

    def add(self, states: Iterable[type[State]]) -> None:
        """A state that is replaced while it runs still runs to its end."""
        for kind in states:
            if type(self._states.get(kind.name)) is not kind:
                self._states[kind.name] = _created(kind)
        eager = [s for s in self._states.values() if type(s).interrupts is not State.interrupts]
        self._interrupters = sorted(eager, key=lambda state: -state.priority)

    def start(self, character: Character) -> None:
        self.stop(character)
        self.mixer.silence()
        self._enter(character, self._first)

    def stop(self, character: Character) -> None:
        if self._is_entered:
            self._is_entered = False
            _call(self.state, "exit", character)

    def tick(self, character: Character, dt: float) -> bool:
        """Makes one transition at most, and says whether it did."""
        successor = self._successor(character)
        if successor is not None:
            if not isinstance(successor, str) or successor not in self._states:
                raise Error(
                    f'The state "{self.state.name}" asked for {successor!r}, which is no state of '
                    f"its layer. Use one of: {', '.join(self._states)}."
                )
            self.stop(character)
            self._enter(character, successor)
        _call(self.state, "tick", character)
        self.elapsed += dt
        return successor is not None

    def redraw(self, character: Character) -> None:
        _call(self.state, "redraw", character)

    def _successor(self, character: Character) -> Any:
        current = self.state
        for state in self._interrupters:
            if current.is_final and not (state.is_final and state.priority > current.priority):
                continue
            if _call(state, "interrupts", character):
                # Entering anew on each tick that a button is held would freeze the clip.
                if state.name == current.name:
                    break
                return state.name
        return _call(self.state, "input", character)

    def _enter(self, character: Character, name: str) -> None:
        self.state = self._states[name]
        self.elapsed = 0.0
        _call(self.state, "enter", character)
        self._is_entered = True


def _created(kind: type[State]) -> State:
    try:
        return kind()
    except Exception as error:
        raise _blame(kind.name, "__init__", error) from error


def _call(state: State, hook: str, character: Character) -> Any:
    try:
        return getattr(state, hook)(character)
    except Exception as error:
        raise _blame(state.name, hook, error) from error


def _blame(name: str, hook: str, error: Exception) -> Error:
    inside = error.__traceback__ and error.__traceback__.tb_next
    line = f" (line {inside.tb_lineno})" if inside else ""
    return Error(f'The state "{name}" failed in {hook}(): {type(error).__name__}: {error}{line}')
