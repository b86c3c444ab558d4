"""Every connected gamepad, read as one through SDL's game-controller API."""

import ctypes
import functools
import warnings
from collections.abc import Iterator
from typing import Any

from .labels import PadFamily

_AXIS_MAX = 32767
_HINTS = {
    # SDL has no window of its own here, so it would think that it never has the focus.
    b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS": b"1",
    b"SDL_NO_SIGNAL_HANDLERS": b"1",
    # Name buttons by position, also on Nintendo's pads.
    b"SDL_GAMECONTROLLER_USE_BUTTON_LABELS": b"0",
}
# PlayStation pads need these to rumble over Bluetooth. They switch the pad to reports that many
# other programs cannot read, until it is turned off, so they are set only once it has to rumble.
_RUMBLE_HINTS = (b"SDL_JOYSTICK_HIDAPI_PS4_RUMBLE", b"SDL_JOYSTICK_HIDAPI_PS5_RUMBLE")


@functools.cache
def _load() -> tuple[Any, str]:
    """The sdl2 module, or None and the reason."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # It announces which library it found.
            import sdl2
    except ModuleNotFoundError:
        return None, "SDL is not installed. Install this platform's zip of the extension."
    except Exception as error:  # Whatever a broken library raises, the keyboard must still work.
        # On Windows, Blender deletes a library that was in use when the extension was disabled
        # at its next start, even if the extension has been enabled again since.
        return None, f"SDL did not load. Disable and enable the extension, then restart. ({error})"
    return sdl2, ""


def why_unavailable() -> str:
    """Why SDL cannot be loaded, or "" if it can."""
    return _load()[1]


@functools.cache
def _start() -> tuple[Any, str]:
    """As `_load`, but running. It is left so: on Windows, looking for pads can take seconds."""
    sdl, problem = _load()
    if sdl:
        for hint, value in _HINTS.items():
            sdl.SDL_SetHint(hint, value)
        if sdl.SDL_InitSubSystem(sdl.SDL_INIT_GAMECONTROLLER) != 0:
            return None, f"SDL did not start: {_text(sdl.SDL_GetError())}"
    return sdl, problem


def shut_down() -> None:
    """Stop SDL, if it was ever started. Close every `Gamepads` first."""
    if _start.cache_info().currsize and (sdl := _start()[0]):
        sdl.SDL_QuitSubSystem(sdl.SDL_INIT_GAMECONTROLLER)
    _start.cache_clear()


class Gamepads:
    """Where SDL cannot be had, `problem` says why and there are simply no pads."""

    def __init__(self, is_on: bool = True) -> None:
        self._sdl: Any = None
        self.problem = ""
        self._open: dict[int, Any] = {}
        self._pushed: dict[int, dict[str, float]] = {}
        self._active = -1
        self.switch(is_on)

    def switch(self, is_on: bool) -> None:
        """While it is off, no pad is open and SDL is not even loaded for it."""
        if not is_on:
            self.close()
        elif not self._sdl:
            self._sdl, self.problem = _start()
            if sdl := self._sdl:  # What was pressed before now was not meant for us.
                sdl.SDL_PumpEvents()
                sdl.SDL_FlushEvents(*self._event_kinds)

    def close(self) -> None:
        """Leave the pads to other programs."""
        if sdl := self._sdl:
            for identity in list(self._open):
                self._forget(identity)
            for hint in _RUMBLE_HINTS:
                sdl.SDL_ResetHint(hint)
            self._sdl = None

    @property
    def _event_kinds(self) -> tuple[int, int]:
        """The first and the last of those that joysticks and pads send."""
        return self._sdl.SDL_JOYAXISMOTION, self._sdl.SDL_FINGERDOWN - 1

    @property
    def names(self) -> list[str]:
        return [_text(self._sdl.SDL_GameControllerName(pad)) for pad in self._open.values()]

    @property
    def name(self) -> str:
        """The name of the pad last used, or "" with none connected."""
        pad = self._open.get(self._active)
        return (_text(self._sdl.SDL_GameControllerName(pad)) or "Gamepad") if pad else ""

    @property
    def family(self) -> PadFamily:
        if pad := self._open.get(self._active):
            sdl, kind = self._sdl, self._sdl.SDL_GameControllerGetType(pad)
            if kind in [getattr(sdl, f"SDL_CONTROLLER_TYPE_PS{number}") for number in (3, 4, 5)]:
                return "playstation"
            switches = ("PRO", "JOYCON_LEFT", "JOYCON_RIGHT", "JOYCON_PAIR")
            if kind in [getattr(sdl, f"SDL_CONTROLLER_TYPE_NINTENDO_SWITCH_{s}") for s in switches]:
                return "switch"
        return "xbox"

    def poll(self) -> list[dict[str, float]]:
        """How far each input is pushed (0 to 1): after every change since the last call, and now.

        Replaying the changes keeps a tap that began and ended between two calls.
        """
        if not self._sdl:
            return []
        self._sdl.SDL_PumpEvents()
        self._connect()
        readings = []
        for identity, values in self._changes():
            if identity in self._pushed:
                self._pushed[identity].update(values)
                if max(values.values()) > 0.5:
                    self._active = identity
                readings.append(self._merged())
        # Another user of SDL in this process may have taken events, so the state has the last word.
        self._pushed = {identity: self._read(pad) for identity, pad in self._open.items()}
        return [*readings, self._merged()]

    def rumble(self, strength: float, seconds: float) -> None:
        """Shake the pad last used; `strength` is 0 to 1."""
        if strength > 0.0 and (pad := self._open.get(self._active)):
            for hint in _RUMBLE_HINTS if self.family == "playstation" else ():
                self._sdl.SDL_SetHint(hint, b"1")
            level = round(min(strength, 1.0) * 0xFFFF)
            self._sdl.SDL_GameControllerRumble(pad, level, level // 2, round(seconds * 1000))

    def _connect(self) -> None:
        sdl = self._sdl
        for identity, pad in list(self._open.items()):
            if not sdl.SDL_GameControllerGetAttached(pad):
                self._forget(identity)
        for index in range(sdl.SDL_NumJoysticks()):
            identity = sdl.SDL_JoystickGetDeviceInstanceID(index)
            is_new = identity not in self._open and sdl.SDL_IsGameController(index)
            if is_new and (pad := sdl.SDL_GameControllerOpen(index)):
                self._open[identity], self._pushed[identity] = pad, {}
        if self._active not in self._open:
            self._active = next(iter(self._open), -1)

    def _forget(self, identity: int) -> None:
        self._sdl.SDL_GameControllerClose(self._open.pop(identity))
        del self._pushed[identity]

    def _changes(self) -> Iterator[tuple[int, dict[str, float]]]:
        sdl, event = self._sdl, self._sdl.SDL_Event()
        while sdl.SDL_PeepEvents(ctypes.byref(event), 1, sdl.SDL_GETEVENT, *self._event_kinds) > 0:
            if event.type == sdl.SDL_CONTROLLERAXISMOTION:
                yield event.caxis.which, self._axis(event.caxis.axis, event.caxis.value)
            elif event.type in (sdl.SDL_CONTROLLERBUTTONDOWN, sdl.SDL_CONTROLLERBUTTONUP):
                yield event.cbutton.which, self._button(event.cbutton.button, event.cbutton.state)

    def _read(self, pad: Any) -> dict[str, float]:
        sdl, values = self._sdl, {}
        for axis in range(sdl.SDL_CONTROLLER_AXIS_MAX):
            values.update(self._axis(axis, sdl.SDL_GameControllerGetAxis(pad, axis)))
        for button in range(sdl.SDL_CONTROLLER_BUTTON_MAX):
            if sdl.SDL_GameControllerGetButton(pad, button):
                values.update(self._button(button, 1))
        return values

    def _axis(self, axis: int, value: int) -> dict[str, float]:
        name = _text(self._sdl.SDL_GameControllerGetStringForAxis(axis))
        push = max(value / _AXIS_MAX, -1.0)
        if name.endswith("trigger"):
            return {name: push}
        return {f"{name}+": max(push, 0.0), f"{name}-": max(-push, 0.0)}

    def _button(self, button: int, state: int) -> dict[str, float]:
        return {_text(self._sdl.SDL_GameControllerGetStringForButton(button)): float(state)}

    def _merged(self) -> dict[str, float]:
        """Buttons count on any pad. Sticks count on the one last used: another's may drift."""
        merged: dict[str, float] = {}
        for identity, values in self._pushed.items():
            for name, value in values.items():
                if value > merged.get(name, 0.0) and (identity == self._active or value > 0.5):
                    merged[name] = value
        return merged


def _text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")
