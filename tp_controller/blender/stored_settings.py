"""A character's settings in force: the user's own where there are any, else the measured ones."""

import json
from collections.abc import Container, Mapping
from typing import Any

from bpy.types import Object, Scene

from ..errors import Error
from ..settings.declaration import checked, settings_of
from ..settings.tuning import Tuning
from .properties import OBJECT_SETTINGS, stored_on
from .protocols import MeasuredGroup

_SETTINGS = settings_of(Tuning)


def tuning_of(rig: Object) -> Tuning:
    stored = stored_on(rig)
    values = {name: as_typed(getattr(stored, name)) for name in _SETTINGS}
    for name, pointer in OBJECT_SETTINGS.items():
        if (picked := getattr(stored, pointer)) is not None:
            values[name] = picked.name
    return Tuning(**values)


def as_typed(value: Any) -> Any:
    """Blender keeps 0.3 as 0.30000001. The shortest number that it could have been is meant."""
    return float(f"{value:.7g}") if isinstance(value, float) else value


def configure(rig: Object, changes: Mapping[str, object]) -> None:
    """Applies all of the changes or, if one is wrong, none."""
    given = ((name, changes.get(name, "")) for name in OBJECT_SETTINGS)
    targets = {name: each for name, each in given if isinstance(each, Object | None)}
    changes = {**changes, **{name: _name_of(each, name) for name, each in targets.items()}}
    accepted = {name: checked(Tuning, name, value) for name, value in changes.items()}
    stored = stored_on(rig)
    for name, value in accepted.items():
        setattr(stored, name, value)
    for name, target in targets.items():
        if target is not None:  # A linked object may have the name of a local one.
            setattr(stored, OBJECT_SETTINGS[name], target.original)
    claim(stored, accepted)


def _name_of(target: Object | None, setting: str) -> str:
    try:
        return "" if target is None else target.name
    except ReferenceError:
        raise Error(f'The object for the setting "{setting}" was deleted. Give another.') from None


def claim(stored: MeasuredGroup, names: Container[str]) -> None:
    """Make these the user's own, even where they equal what was measured."""
    _note(stored, {name: value for name, value in notes_of(stored).items() if name not in names})


def is_users(stored: MeasuredGroup, name: str, notes: Mapping[str, Any]) -> bool:
    return bool(stored.is_property_set(name)) and getattr(stored, name) != notes.get(name)


def store_measured(stored: MeasuredGroup, measured: Mapping[str, float]) -> None:
    """Writes the values that the user has not chosen, and notes them to tell the two apart."""
    notes = notes_of(stored)
    for name, value in measured.items():
        if not is_users(stored, name, notes):
            # Measuring again from another place rounds differently, which is no change.
            if name not in notes or abs(value - notes[name]) > 1e-4 * abs(value):
                setattr(stored, name, value)
            notes[name] = getattr(stored, name)
    _note(stored, notes)


def forget_settings(rig: Object) -> None:
    stored = stored_on(rig)
    for name in (*_SETTINGS, *OBJECT_SETTINGS.values(), "measured"):
        stored.property_unset(name)


def notes_of(stored: MeasuredGroup) -> dict[str, Any]:
    """The values that Set Up last wrote, by name."""
    try:
        notes = json.loads(stored.measured or "{}")
    except ValueError:
        return {}
    return notes if isinstance(notes, dict) else {}


def _note(stored: MeasuredGroup, notes: Mapping[str, Any]) -> None:
    if (text := json.dumps(notes, sort_keys=True)) != stored.measured:
        stored.measured = text


def metre_in(scene: Scene) -> float:
    """A metre, in world units."""
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else 1.0 / units.scale_length
