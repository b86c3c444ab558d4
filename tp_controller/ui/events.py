"""What Blender's events mean where that depends on the screen, the preferences or a popup."""

import time
from typing import Any

from ..input.actions import DIGITS
from ..input.bindings import Slot
from ..input.gamepads import Gamepads
from .untyped import current_context

_REBIND_TIMEOUT_SECONDS = 15.0
_PAD_THRESHOLD = 0.6
_TOP_ROW = {
    **{f"NUMPAD_{digit}": word for digit, word in enumerate(DIGITS)},
    "NUMPAD_MINUS": "MINUS",
    "NUMPAD_PLUS": "EQUAL",
    "NUMPAD_SLASH": "BACK_SLASH",
}


def without_emulation(key: str) -> str:
    """Emulate Numpad renames the top row's keys before any operator hears of them."""
    is_emulated = current_context().preferences.inputs.use_emulate_numpad
    return _TOP_ROW.get(key, key) if is_emulated else key


def native_pixel_size(window: Any) -> int:
    """How many of an event's pixels make one of the system's: 2 on a Retina screen.

    Areas are measured in the first and the window in the second. The interface's scale is no
    guide, because it also grows on screens where the pointer's steps do not.
    """
    width = max(area.x + area.width for area in window.screen.areas)
    return max(round(width / max(window.width, 1)), 1)


class PopupWatch:
    """Notices that a popup takes the input, which Blender does not tell a modal operator.

    Timer events still come through, and each has a copy of the window's input state. If that
    changes from one to the next with no other event in between, the cause went elsewhere.
    """

    def __init__(self) -> None:
        self._state: tuple[object, object] | None = None
        self._moves = 0
        self._pressed: set[str] = set()

    def is_open(self, event: Any) -> bool:
        """Call it with every event."""
        if not event.type.startswith("TIMER"):
            self._state, self._moves = None, 0
            return False
        # `type_prev` would say more, but reading it prints a warning after a key with no name.
        keys = (event.value_prev, event.shift, event.ctrl, event.alt, event.oskey)
        pointer = (event.mouse_x, event.mouse_y)
        (old_keys, old_pointer), self._state = self._state or (keys, pointer), (keys, pointer)
        self._moves += pointer != old_pointer
        # Blender itself moves the pointer once for an arrow key, and sends no event for that.
        return keys != old_keys or self._moves > 1

    def was_closed(self, event: Any) -> bool:
        """Call it with every event. A popup takes the press that closes it, not the release."""
        if event.value == "PRESS":
            self._pressed.add(event.type)
        elif event.value == "RELEASE":
            was_heard = event.type in self._pressed
            self._pressed.discard(event.type)
            # Otherwise it is a key that has been down since before play.
            return not was_heard and (event.type_prev, event.value_prev) == (event.type, "PRESS")
        return False


class InputListener:
    """Waits for the input that is to be bound to one slot of an action."""

    def __init__(self, action: str, slot: Slot, pads: Gamepads, window: Any) -> None:
        self.action, self.slot, self.pads = action, slot, pads
        self.deadline = time.monotonic() + _REBIND_TIMEOUT_SECONDS
        # What is already pushed, such as a worn stick, has to come back before it counts.
        self._resting = _pushed((pads.poll() or [{}])[-1])
        self._timer = current_context().window_manager.event_timer_add(0.02, window=window)

    def pad_input(self) -> str | None:
        for reading in self.pads.poll():
            if fresh := _pushed(reading) - self._resting:
                return max(fresh, key=reading.__getitem__)
            self._resting &= _pushed(reading)
        return None

    def close(self) -> None:
        current_context().window_manager.event_timer_remove(self._timer)
        self.pads.close()


def _pushed(reading: dict[str, float]) -> set[str]:
    return {name for name, value in reading.items() if value > _PAD_THRESHOLD}
