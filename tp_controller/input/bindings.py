"""Which input does what: the table's defaults, with the user's changes laid over them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from .actions import ACTIONS, Group, InputAction

FORMAT_VERSION = 1

Slot = Literal["key", "other_key", "pad", "mode"]
INPUT_SLOTS: tuple[Slot, ...] = ("key", "other_key", "pad")
_SPARE_KEYS = {"camera": ("B", "T", "K")}
"""For actions that came after 0.1.0, whose default keys a user or a script may have taken."""


@dataclass(frozen=True)
class Bindings:
    changes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Only what differs from the defaults, so that actions added later arrive bound."""
    is_from_newer: bool = False
    """These are the defaults, used in place of stored bindings of a later format."""
    actions: Mapping[str, InputAction] = field(default_factory=lambda: ACTIONS)

    def default(self, action: str, slot: str) -> str:
        about = self.actions[action]
        key, other_key = (*about.keys, "", "")[:2]
        if action in _SPARE_KEYS:
            key = next((e for e in (key, *_SPARE_KEYS[action]) if e not in self._taken_keys), "")
        mode = "toggle" if about.toggles else "hold"
        return {"key": key, "other_key": other_key, "pad": about.pad, "mode": mode}[slot]

    @cached_property
    def _taken_keys(self) -> set[str]:
        return {key for each in self.actions if each not in _SPARE_KEYS for key in self.keys(each)}

    def get(self, action: str, slot: Slot) -> str:
        return self.changes.get(action, {}).get(slot, self.default(action, slot))

    def changed(self, action: str, slot: Slot, value: str) -> "Bindings":
        slots = {**self.changes.get(action, {}), slot: value}
        return Bindings({**self.changes, action: slots}, actions=self.actions)

    def actions_in(self, group: Group) -> list[str]:
        return [name for name, action in self.actions.items() if action.group == group]

    def keys(self, action: str) -> list[str]:
        return [key for key in (self.get(action, "key"), self.get(action, "other_key")) if key]

    def toggles(self, action: str) -> bool:
        return self.get(action, "mode") == "toggle"

    @cached_property
    def actions_by_input(self) -> dict[str, list[str]]:
        """Blender's names are upper case and SDL's lower, so one table holds both."""
        found: dict[str, list[str]] = {}
        for action in self.actions:
            for name in dict.fromkeys(self.get(action, slot) for slot in INPUT_SLOTS):
                if name:
                    found.setdefault(name, []).append(action)
        return found

    @cached_property
    def conflicts(self) -> dict[str, list[str]]:
        """The inputs that are bound to several actions."""
        return {name: bound for name, bound in self.actions_by_input.items() if len(bound) > 1}

    def with_layout(self, layout: str) -> "Bindings":
        """These bindings with every key as in one of LAYOUTS. The pad's stay."""
        result = self
        for action, about in self.actions.items():
            key, other_key = (*LAYOUTS[layout].keys.get(action, about.keys), "", "")[:2]
            result = result.changed(action, "key", key).changed(action, "other_key", other_key)
        for action in _SPARE_KEYS:
            result = result.changed(action, "key", result.default(action, "key"))
        return result

    def to_text(self) -> str:
        changes = {
            action: {
                slot: value
                for slot, value in slots.items()
                if action not in self.actions or value != self.default(action, slot)
            }
            for action, slots in self.changes.items()
        }
        kept = {action: slots for action, slots in changes.items() if slots}
        return json.dumps({"version": FORMAT_VERSION, "changes": kept})

    @classmethod
    def from_text(cls, text: str) -> "Bindings":
        """Text that cannot be read gives the defaults: damaged preferences must not block Play."""
        try:
            stored = json.loads(text)
            if stored["version"] != FORMAT_VERSION:
                return cls(is_from_newer=stored["version"] > FORMAT_VERSION)
            return cls(
                {
                    action: {
                        slot: value
                        for slot, value in slots.items()
                        if slot in (*INPUT_SLOTS, "mode") and isinstance(value, str)
                    }
                    for action, slots in stored["changes"].items()
                }
            )
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            return cls()


class KeyLayout(NamedTuple):
    label: str
    description: str
    keys: Mapping[str, tuple[str, ...]]


LAYOUTS = {
    "QWERTY": KeyLayout("QWERTY", "Move with W A S D and look with the mouse", {}),
    "AZERTY": KeyLayout(
        "AZERTY",
        "Move with Z Q S D and look with the mouse",
        {"forward": ("Z", "UP_ARROW"), "left": ("Q", "LEFT_ARROW")},
    ),
    "LAPTOP": KeyLayout(
        "Laptop",
        "Needs no mouse, since many trackpads go dead while a key is held: look with the arrows",
        {
            "forward": ("W",),
            "left": ("A",),
            "back": ("S",),
            "right": ("D",),
            "look_up": ("UP_ARROW",),
            "look_left": ("LEFT_ARROW",),
            "look_down": ("DOWN_ARROW",),
            "look_right": ("RIGHT_ARROW",),
            "zoom_in": ("I", "WHEELUPMOUSE"),
            "zoom_out": ("O", "WHEELDOWNMOUSE"),
            "strafe": ("Q", "RIGHTMOUSE"),
            "attack": ("E", "LEFTMOUSE"),
        },
    ),
}
