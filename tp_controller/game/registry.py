"""The states and the listeners that scripts have registered. They last until Blender quits."""

import inspect
import math
from collections.abc import Callable
from typing import Any

from .. import checks
from ..anim.roles import BASE, EXTRAS, UPPER
from ..errors import Error
from .command import Command, with_built_in_names
from .snapshot import Event
from .state_machine import State
from .states import BUILT_IN, BUTTONS

Listener = Callable[[Event], object]

_BUILT_IN_BUTTONS = frozenset((*BUTTONS, *EXTRAS))
_registered: dict[tuple[str, str], type[State]] = {}
_listeners: list[tuple[str, Listener]] = []


def register_state(state: type[State]) -> None:
    if not (isinstance(state, type) and issubclass(state, State)):
        raise Error(
            f"{checks.shown(state)} is not a state. Give a subclass of api.State, not an instance."
        )
    if not isinstance(state.name, str) or not state.name:
        raise Error(f'{state.__name__} has no name. Give the class one, such as name = "glide".')
    if not isinstance(state.layer, str) or state.layer not in (BASE, UPPER):
        raise Error(
            f'The state "{state.name}" has the layer {state.layer!r}. Use "base" or "upper".'
        )
    buttons, roles = state.buttons, state.roles
    if not isinstance(buttons, dict) or not _is_text([*buttons, *buttons.values()]):
        raise Error(
            f'The buttons of "{state.name}" must map names to keys, as {{"glide": "G"}} does.'
        )
    if not isinstance(roles, tuple | list) or not _is_text(roles):
        raise Error(f'The roles of "{state.name}" must be a list of names, such as ["glide"].')
    priority = checks.number(f'The priority of "{state.name}"', state.priority, -math.inf, math.inf)
    checks.truth(f'is_final of "{state.name}"', state.is_final)
    if not isinstance(state.priority, int | float):  # Not all of numpy's types can be negated.
        state = type(state.__name__, (state,), {"priority": priority})
    _registered[state.layer, state.name] = _inheriting(state)


def _inheriting(state: type[State]) -> type[State]:
    """A replacement for dodge, attack, hit or death starts when ours would, unless it says when."""
    ours = next((e for e in BUILT_IN if (e.layer, e.name) == (state.layer, state.name)), State)
    kept = {
        member: getattr(ours, member)
        for member in ("interrupts", "priority", "is_final")
        if getattr(state, member) == getattr(State, member) != getattr(ours, member)
    }
    return type(state.__name__, (state,), kept) if kept else state


def _is_text(items: Any) -> bool:
    return all(map(checks.is_text, items))


def unregister_state(state: type[State] | str) -> None:
    name = inspect.getattr_static(state, "name", state)
    keys = [key for key in _registered if isinstance(name, str) and key[1] == name]
    if not keys:
        raise Error(
            f"No state {checks.shown(name)} was registered, so there is none to take away. "
            "Give the class or the name of one that was."
        )
    for key in keys:
        del _registered[key]


def registered_states() -> list[type[State]]:
    return list(_registered.values())


def scripted_buttons() -> dict[str, str]:
    """Buttons that registered states add, with their default keys."""
    return {name: key for each in _registered.values() for name, key in each.buttons.items()}


def as_meant(command: Command) -> Command:
    """Built-in buttons may be named in any letter case, and those of scripts only exactly."""
    if not (command.held or command.pressed):
        return command
    return with_built_in_names(command, _BUILT_IN_BUTTONS, scripted_buttons())


def subscribe(name: str, listener: Listener) -> None:
    if not isinstance(name, str) or not callable(listener):
        raise Error('Give an event\'s name and a function, as in subscribe("footstep", print).')
    # Running a script again in the Text Editor makes a new function, which replaces its old self.
    _listeners[:] = [
        each for each in _listeners if not (each[0] == name and _is_rerun(each[1], listener))
    ]
    _listeners.append((name, listener))


def _is_rerun(old: Any, new: Any) -> bool:
    if old == new:
        return True
    scopes = [getattr(each, "__globals__", None) for each in (old, new)]
    if None in scopes or scopes[0] is scopes[1]:
        return False
    return bool(
        old.__qualname__ == new.__qualname__
        and old.__code__.co_filename == new.__code__.co_filename
    )


def unsubscribe(name: str, listener: Listener) -> None:
    if isinstance(name, str) and callable(listener):  # Nothing else can have been subscribed.
        _listeners[:] = [each for each in _listeners if each != (name, listener)]


def announce(events: Callable[[], list[Event]]) -> None:
    for event in events() if _listeners else ():
        for name, listener in _listeners.copy():
            if name == event.name:
                try:
                    listener(event)
                except Exception as error:
                    who = getattr(listener, "__name__", repr(listener))
                    raise Error(
                        f'"{who}", which listens for {name}, failed in the state "{event.state}": '
                        f"{type(error).__name__}: {error}"
                    ) from error
