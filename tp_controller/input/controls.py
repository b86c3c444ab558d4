"""Collects key, mouse and pad events as they come, and turns them into one Command a tick."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Literal

from ..game.command import Command
from ..maths.vectors import Vec2
from ..settings.camera import CameraTuning
from ..tick import TICK
from .actions import button_of
from .bindings import Bindings
from .response import InputSettings, KeyRamp, shaped_stick

RADIANS_PER_PIXEL = 0.0025
_NOTCHES_PER_SECOND = 6.0
# The two differ, so that a trigger resting at the threshold does not chatter.
_PAD_DOWN, _PAD_UP = 0.5, 0.35
_MOVE = ("right", "left", "forward", "back")
_LOOK = ("look_right", "look_left", "look_up", "look_down")
_ZOOM = {"zoom_in": 1.0, "zoom_out": -1.0}


class InputMapper:
    def __init__(self, bindings: Bindings, settings: InputSettings) -> None:
        self.bindings, self.settings = bindings, settings
        self.last_used: Literal["keyboard", "pad"] = "keyboard"
        self._down: set[str] = set()
        self._pad: Mapping[str, float] = {}
        self._presses: Counter[str] = Counter()
        self._toggled: set[str] = set()
        self._requests: list[str] = []
        self._ramp = KeyRamp()
        self._zoom = 0.0
        # Yaw and pitch as complex numbers: this frame's, and what earlier frames left over.
        self._fresh_look = self._carried_look = 0j

    def is_bound(self, name: str) -> bool:
        return name in self.bindings.actions_by_input

    def key(self, name: str, is_down: bool, is_repeat: bool = False) -> None:
        """A key, a mouse button or a notch of the wheel, by Blender's name."""
        if not is_down:
            self._down.discard(name)
            return
        if not is_repeat:
            self.last_used = "keyboard"
            self._press(name)
        # A repeat is no press, but it tells of a key that was held before we listened.
        if not name.startswith("WHEEL"):
            self._down.add(name)

    def mouse(self, right: float, up: float) -> None:
        """Movement in the system's pixels, which on a Retina screen are two of Blender's."""
        self._fresh_look += complex(right, up) * RADIANS_PER_PIXEL
        if math.hypot(right, up) > 2.0:  # More than a knock on the desk.
            self.last_used = "keyboard"

    def scroll(self, notches: float) -> None:
        """A swipe on a trackpad or a Magic Mouse, which zooms if and as the wheel does."""
        wheel = "WHEELUPMOUSE" if notches > 0.0 else "WHEELDOWNMOUSE"
        for action in self.bindings.actions_by_input.get(wheel, ()):
            self._zoom += _ZOOM.get(action, 0.0) * abs(notches)

    def pad(self, values: Mapping[str, float]) -> None:
        """How far each of the pad's inputs is pushed, 0 to 1. What is left out is at rest."""
        for name in {*self._pad, *values}:
            value = values.get(name, 0.0)
            if value >= _PAD_DOWN and name not in self._down:
                self.last_used = "pad"
                self._press(name)
                self._down.add(name)
            elif value <= _PAD_UP:
                self._down.discard(name)
        self._pad = values

    def release_keys(self) -> None:
        """For when their release will not be heard, as after losing focus."""
        self._down.intersection_update(self._pad)

    def take_requests(self) -> list[str]:
        """The Session actions pressed since the last call, in order."""
        requests, self._requests = self._requests, []
        return requests

    def commands(
        self, tick_ends: Sequence[float], seconds: float, tuning: CameraTuning
    ) -> list[Command]:
        """A Command for each tick of a frame, given as by `TickClock.advance`.

        Looking is spread over the frame's real `seconds`, so that a steady hand turns the
        view by the same angle every tick, whatever the frame rate.
        """
        self._add_held_look(seconds)
        commands, previous_end = [], 0.0
        for end in tick_ends:
            look = self._carried_look + self._fresh_look * (end - previous_end)
            commands.append(self._command(_view_angles(look, tuning)))
            self._carried_look, previous_end = 0j, end
        self._carried_look += self._fresh_look * (1.0 - previous_end)
        self._fresh_look = 0j
        return commands

    def look_only(self, seconds: float, tuning: CameraTuning) -> Command:
        """A frame's looking and zooming, for a paused game. Presses wait for the next tick."""
        self._add_held_look(seconds)
        command = Command(
            look=_view_angles(self._carried_look + self._fresh_look, tuning), zoom=self._zoom
        )
        self._fresh_look = self._carried_look = 0j
        self._zoom = 0.0
        return command

    def is_waiting(self, action: str) -> bool:
        return self._presses[action] > 0

    def forget_presses(self) -> None:
        self._presses.clear()

    def keep_only_toggles(self) -> None:
        """Forgets the presses, but what they switch on or off is so on the next tick."""
        odd = (action for action, count in self._presses.items() if count % 2)
        self._toggled ^= set(filter(self.bindings.toggles, odd))
        self.forget_presses()

    def set_toggles(self, held: Set[str]) -> None:
        """Switches on the toggles among these buttons of a Command, and the others off."""
        toggles = filter(self.bindings.toggles, self.bindings.actions_in("Buttons"))
        self._toggled = {action for action in toggles if button_of(action) in held}

    def _press(self, name: str) -> None:
        for action in self.bindings.actions_by_input.get(name, ()):
            group = self.bindings.actions[action].group
            if group == "Session":
                self._requests.append(action)
            elif action in _ZOOM:
                self._zoom += _ZOOM[action]
            elif group == "Buttons" or name.isupper():  # A stick is read by position, not by press.
                self._presses[action] += 1

    def _is_down(self, action: str) -> bool:
        return self._is_key_down(action) or self.bindings.get(action, "pad") in self._down

    def _is_key_down(self, action: str) -> bool:
        return not self._down.isdisjoint(self.bindings.keys(action))

    def _key_push(self, action: str) -> float:
        """A tap that was over before anybody looked still counts once."""
        return float(self._presses.pop(action, 0) > 0 or self._is_key_down(action))

    def _pad_push(self, action: str) -> float:
        return self._pad.get(self.bindings.get(action, "pad"), 0.0)

    def _add_held_look(self, seconds: float) -> None:
        dead_zone, curve = self.settings.look_dead_zone, self.settings.look_curve
        stick = shaped_stick(_axes(_LOOK, self._pad_push), dead_zone, curve)
        push = complex(*stick) + complex(*_axes(_LOOK, self._key_push))
        self._fresh_look += push / max(abs(push), 1.0) * self.settings.look_speed * seconds
        for action, sign in _ZOOM.items():
            self._zoom += sign * self._is_down(action) * _NOTCHES_PER_SECOND * seconds

    def _command(self, look: Vec2) -> Command:
        keys = self._ramp.advance(_axes(_MOVE, self._key_push), self.settings, TICK)
        stick = shaped_stick(_axes(_MOVE, self._pad_push), self.settings.move_dead_zone)
        if any(stick) and not any(keys):
            self.last_used = "pad"
        held, pressed = set(), set()
        for action in self.bindings.actions_in("Buttons"):
            is_pressed = self._presses[action] > 0
            self._presses[action] -= is_pressed
            if self.bindings.toggles(action):
                self._toggled ^= {action} if is_pressed else set()
                is_held = action in self._toggled
            else:
                is_held = is_pressed or self._is_down(action)
            if is_held:
                held.add(button_of(action))
                if is_pressed:
                    pressed.add(button_of(action))
        zoom, self._zoom = self._zoom, 0.0
        return Command((keys[0] + stick[0], keys[1] + stick[1]), look, held, pressed, zoom)


def _axes(actions: Sequence[str], push: Callable[[str], float]) -> Vec2:
    right, left, up, down = map(push, actions)
    return (right - left, up - down)


def _view_angles(look: complex, tuning: CameraTuning) -> Vec2:
    look *= tuning.look_sensitivity
    return (
        -look.real if tuning.invert_x else look.real,
        -look.imag if tuning.invert_y else look.imag,
    )
