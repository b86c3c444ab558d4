"""Gives characters the settings of a recording for a while, and then their own again."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy
from bpy.types import Object

from ..blender import stored_settings
from ..blender.handles import Handle
from ..blender.properties import OBJECT_SETTINGS, stored_on
from ..settings.tuning import Tuning


class _Own(NamedTuple):
    """A setting as it was."""

    value: Any
    is_set: bool
    measured: Any


def differing(rig: Object, recorded: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the settings that this version knows and the character does not have now."""
    now = vars(stored_settings.tuning_of(rig))
    changes = {name: value for name, value in recorded.items() if now.get(name, value) != value}
    for name in OBJECT_SETTINGS:
        # The recorded name is gone, so the object that is picked now has likely been renamed.
        if now[name] and changes.get(name) and changes[name] not in bpy.data.objects:
            del changes[name]
    return changes


def with_later_settings(rig: Object, recorded: Mapping[str, Any]) -> dict[str, Any]:
    """A setting that is newer than the recording had its default then."""
    stored, defaults = stored_on(rig), vars(Tuning())
    notes = stored_settings.notes_of(stored)
    chosen = (name for name in defaults if stored_settings.is_users(stored, name, notes))
    return {name: defaults[name] for name in chosen} | dict(recorded) if recorded else {}


class RecordedSettings:
    def __init__(self, rig: Object) -> None:
        self._rig = Handle(rig)
        self._own: dict[str, _Own] = {}
        self._given: dict[str, Any] = {}

    def give(self, recorded: Mapping[str, Any]) -> None:
        if (rig := self._rig.get()) is None:
            return
        stored, changes = stored_on(rig), differing(rig, recorded)
        notes, now = stored_settings.notes_of(stored), vars(stored_settings.tuning_of(rig))
        for name in changes:
            value = now[name] if name in OBJECT_SETTINGS else getattr(stored, name)
            self._own.setdefault(name, _Own(value, stored.is_property_set(name), notes.get(name)))
        if changes:
            stored_settings.configure(rig, changes)
        self._given |= {name: getattr(stored, name) for name in changes}

    def take_back(self) -> None:
        """What the user has changed meanwhile stays, as after any play."""
        if (rig := self._rig.get()) is None or not self._given:
            return
        stored = stored_on(rig)
        notes = stored_settings.notes_of(stored)
        for name, given in self._given.items():
            if getattr(stored, name) == given:
                own = self._own[name]
                setattr(stored, name, own.value)
                if not own.is_set:
                    stored.property_unset(name)
                if own.measured is not None:
                    notes[name] = own.measured
        stored.measured = json.dumps(notes, sort_keys=True)
        self._given.clear()
