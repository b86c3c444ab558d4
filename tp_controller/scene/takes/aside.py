"""What animates a data-block, noted down so that a take can replace it and give it back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import compat, values
from ..figure import TRANSFORMS

STASH = "Before takes"
"""The muted NLA track in which an earlier action waits, also for those without the add-on."""
_PLAIN = {"action_influence": 1.0, "action_blend_type": "REPLACE", "action_extrapolation": "HOLD"}


@dataclass(frozen=True)
class State:
    action: Any
    notes: dict[str, Any]
    """Fit for JSON."""


def state_of(owner: Any, paths: Iterable[str], is_placed: bool) -> State:
    """`is_placed` is for an object whose place in the world a take decides."""
    data = owner.animation_data
    numbers = {path: values.read(owner, path) for path in paths}
    notes: dict[str, Any] = {
        "values": {path: row.tolist() for path, row in numbers.items() if row is not None},
        "is_animated": data is not None,
        "constraints": {each.name: each.enabled for each in owner.constraints} if is_placed else {},
    }
    if owner.id_type == "OBJECT" and owner.type == "ARMATURE":
        notes["pose_position"] = owner.data.pose_position
    if data is None:
        return State(None, notes)
    data.use_tweak_mode = False
    slot = compat.slot_of(data)
    notes |= {
        "slot": slot.identifier if slot else "",
        "options": {name: getattr(data, name) for name in _PLAIN},
        "tracks": [[track.name, track.mute, track.is_solo] for track in data.nla_tracks],
        "drivers": [
            [driver.data_path, driver.array_index, driver.mute]
            for driver in data.drivers
            if is_placed and driver.data_path in TRANSFORMS
        ],
    }
    return State(data.action, notes)


def silenced(earlier: State, action: Any, slot: str) -> State:
    """The state in which `action` plays and nothing of `earlier` does."""
    notes = earlier.notes
    return State(
        action,
        {
            "is_animated": True,
            "slot": slot,
            "options": _PLAIN,
            "constraints": dict.fromkeys(notes["constraints"], False),
            "tracks": [[name, True, False] for name, _, _ in notes.get("tracks", ())],
            "drivers": [[path, index, True] for path, index, _ in notes.get("drivers", ())],
            **({"pose_position": "POSE"} if "pose_position" in notes else {}),
        },
    )


def apply_values(owner: Any, state: State) -> None:
    for path, numbers in state.notes.get("values", {}).items():
        values.write(owner, path, np.array(numbers))


def apply_animation(owner: Any, state: State) -> None:
    notes = state.notes
    for name, is_enabled in notes["constraints"].items():
        if (constraint := owner.constraints.get(name)) is not None:
            constraint.enabled = is_enabled
    if "pose_position" in notes and owner.data.library is None:
        owner.data.pose_position = notes["pose_position"]
    data = owner.animation_data or owner.animation_data_create()
    data.use_tweak_mode = False
    data.action = state.action
    if compat.HAS_SLOTS and state.action is not None:
        data.action_slot = _slot(state)
    for name, value in notes.get("options", {}).items():
        setattr(data, name, value)
    waiting = list(notes.get("tracks", ()))
    for track in data.nla_tracks:
        # Tracks may share a name, so each note is used once, in order.
        if note := next((each for each in waiting if each[0] == track.name), None):
            waiting.remove(note)
            track.mute = note[1]
            if track.is_solo != note[2]:
                track.is_solo = note[2]
    for path, index, is_muted in notes.get("drivers", ()):
        if (driver := data.drivers.find(path, index=index)) is not None:
            driver.mute = is_muted
    if not (notes["is_animated"] or data.action or data.nla_tracks or data.drivers):
        owner.animation_data_clear()
    owner.update_tag(refresh={"TIME"} if owner.id_type == "OBJECT" else set())


def stash(owner: Any, state: State) -> None:
    if state.action is None:
        return
    tracks = owner.animation_data.nla_tracks
    active = tracks.active
    track = tracks.new()
    track.name, track.mute = STASH, True
    strip = track.strips.new(state.action.name, int(state.action.frame_range[0]), state.action)
    compat.assign(strip, state.action, _slot(state) if compat.HAS_SLOTS else None)
    if active is not None:
        tracks.active = active


def unstash(owner: Any, state: State) -> None:
    tracks = owner.animation_data.nla_tracks if owner.animation_data else ()
    for track in reversed(tracks):
        if track.name.startswith(STASH) and [e.action for e in track.strips] == [state.action]:
            owner.animation_data.nla_tracks.remove(track)
            return


def _slot(state: State) -> Any:
    return next((e for e in state.action.slots if e.identifier == state.notes.get("slot")), None)
