"""Reads and writes the rows of a character's clip list."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

import bpy

from .. import checks
from ..anim.clip import Strike
from ..anim.roles import EXTRAS, ROLES, Role
from ..blender.properties import TP_CONTROLLER_PG_clip, plays_found_range
from ..blender.protocols import ClipRow, StoredCharacter
from ..blender.stored_settings import claim, notes_of, store_measured
from ..errors import Error, WarningText
from ..settings.declaration import as_label
from .bone_map import pinned_bones
from .clips.prepare import ClipOptions
from .clips.sources import ActionBinder, BoundAction
from .move_set import roles_for

_ENUMS = ("loop", "root_motion", "trigger")
_OPTIONS = (
    *("action", "slot", "frame_start", "frame_end", "rate", "fade", "upper_body", *_ENUMS),
    *(each.name for each in fields(Strike)),
)


def configure(stored: StoredCharacter, role: str, changes: Mapping[str, Any]) -> None:
    """All of the changes or, if one is wrong, none."""
    known = [*roles_for(stored), *EXTRAS]
    if checks.text("The clip role", role) not in known:
        raise Error(
            f'There is no clip role "{role}". Use one of: {", ".join(dict.fromkeys(known))}.'
        )
    accepted = {name: _checked(name, value) for name, value in changes.items()}
    ensure_rows(stored, [*ROLES, role])
    row = stored.clips[role]
    if accepted.keys() & {"frame_start", "frame_end"} and not row.use_range:
        if action := accepted.get("action", row.action):
            row.frame_start, row.frame_end = action.frame_range
        row.use_range = True
    for name, value in accepted.items():
        setattr(row, name, value)
    claim(row, accepted)


def _checked(name: str, value: Any) -> Any:
    if name not in _OPTIONS:
        raise Error(f'A clip has no option "{name}". Use one of: {", ".join(_OPTIONS)}.')
    about: Any = TP_CONTROLLER_PG_clip.bl_rna.properties[name]
    what = f'The clip option "{name}"'
    if name == "action":
        return None if value is None else checked_action(value)
    if name in _ENUMS:
        word = checks.plain(value)
        word = ("LOOP" if word else "ONCE") if isinstance(word, bool) else str(word).upper()
        if word not in (words := about.enum_items.keys()):
            checks.refuse(what, value, f"one of: {', '.join(words).lower()}")
        return word
    if about.type == "FLOAT":
        return checks.number(what, value, about.hard_min, about.hard_max)
    return checks.text(what, value) if about.type == "STRING" else checks.boolean(what, value)


def checked_action(value: Any) -> bpy.types.Action:
    action = bpy.data.actions.get(value) if checks.is_text(value) else value
    if not isinstance(action, bpy.types.Action):
        raise Error(
            f"There is no action {checks.shown(value)}. Give an action or its name, or None."
        )
    try:
        original: Any = action.original
    except ReferenceError:
        raise Error("That action has been deleted, or its file closed. Look it up again.") from None
    return original


def strike_of(row: ClipRow, impact: float | None, size: float) -> Strike:
    """The row's swing, after filling in what the user has not set."""
    window = (Strike.hit_start, Strike.hit_end)
    if impact is not None:
        window = (max(impact - 0.08, 0.0), min(impact + 0.15, 1.0))
    store_measured(
        row, {"hit_start": window[0], "hit_end": window[1], "reach": Strike.reach * size}
    )
    return Strike(**{each.name: round(getattr(row, each.name), 6) for each in fields(Strike)})


def contents_of(stored: StoredCharacter) -> list[object]:
    """The clip list and the bone map's pins as plain values, to tell later of any edit."""
    names = ("name", "is_manual", "use_range", *_OPTIONS[1:])
    rows = (
        [row.action and row.action.session_uid, *(getattr(row, name) for name in names)]
        for row in stored.clips
    )
    return [*rows, pinned_bones(stored.id_data)]  # type: ignore[attr-defined]


def ensure_rows(stored: StoredCharacter, roles: Iterable[str]) -> None:
    for role in roles:
        if role not in stored.clips:
            stored.clips.add().name = role


def bound_action(
    row: ClipRow, binder: ActionBinder, warnings: list[str], whole: bool = False
) -> BoundAction | None:
    """What the row says to play, if it can be played. `whole` ignores the range that was found."""
    if row.action is None:
        return None
    bound = binder.of(row.action, row.slot, by_force=True)
    if bound is None:
        what = f'has no slot "{row.slot}" that moves' if row.slot else "moves no part of"
        warnings.append(
            WarningText(
                f'"{row.action.name}", chosen for {row.name}, {what} this character. '
                "Choose another, or bring it in with Import Clips.",
                f"{as_label(row.name)} cannot play",
            )
        )
    elif row.use_range and row.frame_end < row.frame_start:
        warnings.append(
            WarningText(
                f"The range of {row.name} ends before it starts, so all of it plays.",
                f"{as_label(row.name)}: bad trim",
            )
        )
    elif row.use_range:
        bound = replace(bound, frames=(row.frame_start, row.frame_end))
    elif plays_found_range(row) and not whole:
        bound = replace(bound, frames=(row.found_start, row.found_end))
    return bound


def first_frame(row: ClipRow, action: bpy.types.Action) -> float:
    if plays_found_range(row):
        return row.found_start
    return row.frame_start if row.use_range else action.frame_range[0]


def options_of(row: ClipRow, role: Role, bound: BoundAction, fps: float) -> ClipOptions:
    start, end = bound.frames
    loop = role.loop if row.loop == "AUTO" else row.loop == "LOOP"
    length = (end - start) / fps
    # The end of a loop is its start, and the end of any other clip is never passed.
    last = 0.0 if loop else length * (1.0 - 1e-9)
    markers = {
        (max(time, 0.0) if time < length else last, event_name(name))
        for time, name in (bound.markers(fps) if length > 0.0 else ())
    }
    events = tuple(sorted(markers))
    return ClipOptions(loop, row.rate, row.fade, row.root_motion, events, bound.is_borrowed)


def event_name(marker: str) -> str:
    return "footstep" if marker.strip().lower().startswith("footstep") else marker


def store_choice(row: ClipRow, bound: BoundAction | None) -> None:
    action = bound.action if bound else None
    if row.action != action:
        row.action = action
        row.is_manual = False


def store_found_part(
    row: ClipRow, frames: tuple[float, float] | None = None, rate: float = 1.0
) -> None:
    if rate != 1.0 or "rate" in notes_of(row):
        store_measured(row, {"rate": rate})
    if frames is not None:
        row.found_start, row.found_end = frames
    elif row.found_end > row.found_start:
        row.found_start = row.found_end = 0.0
