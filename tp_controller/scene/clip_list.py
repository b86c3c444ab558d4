"""Reads and writes the rows of a character's clip list."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..sim.roles import Role
from .clips.prepare import Options
from .clips.sources import Source, Sources


def ensure_rows(stored: Any, roles: Mapping[str, Role]) -> None:
    for role in roles:
        if role not in stored.clips:
            stored.clips.add().name = role


def source_of(row: Any, sources: Sources, doubts: list[str]) -> Source | None:
    """What the row says to play, if it can be played."""
    if row.action is None:
        return None
    source = sources.of(row.action, row.slot, by_force=True)
    if source is None:
        what = f'has no slot "{row.slot}" that moves' if row.slot else "moves no part of"
        doubts.append(
            f'"{row.action.name}", chosen for {row.name}, {what} this character. '
            "Choose another, or bring it in with Import Clips."
        )
    elif row.use_range and row.frame_end < row.frame_start:
        doubts.append(f"The range of {row.name} ends before it starts, so all of it plays.")
    elif row.use_range:
        source = replace(source, frames=(row.frame_start, row.frame_end))
    return source


def options_of(row: Any, role: Role, source: Source, fps: float) -> Options:
    start, end = source.frames
    loop = role.loop if row.loop == "AUTO" else row.loop == "LOOP"
    length = (end - start) / fps
    markers = []
    for marker in source.action.pose_markers:
        if start - 0.5 <= marker.frame <= end + 0.5 and length > 0.0:
            time = max(marker.frame - start, 0.0) / fps
            # The end of a loop is its start, and the end of any other clip is never passed.
            time = time if time < length else 0.0 if loop else length * (1.0 - 1e-9)
            markers.append((time, _event_name(marker.name)))
    return Options(loop, row.rate, row.fade, row.root_motion, tuple(sorted(set(markers))))


def _event_name(marker: str) -> str:
    return "footstep" if marker.strip().lower().startswith("footstep") else marker


def store_choice(row: Any, source: Source | None) -> None:
    action = source.action if source else None
    if row.action != action:
        row.action = action
        row.is_manual = False
