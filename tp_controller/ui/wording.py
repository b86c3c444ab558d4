"""Text for the HUD and the panels."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

from ..blender.directions import existing
from ..blender.protocols import DirectionRow
from ..errors import by_summary
from .untyped import current_context

TEXT_SEPARATOR = "\N{INFORMATION SEPARATOR TWO}"
"""Between the warnings in one button's property. A name may hold a line break."""
_MAX_SPELLED_OUT = 2


def length(value: float) -> str:
    """In the scene's units."""
    units = current_context().scene.unit_settings
    if units.system == "NONE":
        return f"{value:.2f}"
    metres = value * units.scale_length
    return f"{metres / 0.3048:.1f} ft" if units.system == "IMPERIAL" else f"{metres:.2f} m"


def short_length(value: float) -> str:
    """For one that is usually a few centimetres."""
    units = current_context().scene.unit_settings
    if units.system == "NONE":
        return f"{value:z.3f}"
    metres = value * units.scale_length
    return f"{metres / 0.0254:z.1f} in" if units.system == "IMPERIAL" else f"{metres * 100:z.1f} cm"


def duration(seconds: float) -> str:
    return f"{seconds / 60:.1f} min" if seconds >= 100 else f"{seconds:.1f} s"


def frames(start: float, end: float) -> str:
    return f"{start:z.0f}\N{EN DASH}{end:z.0f}"


def without_rig(action: str, rig: str) -> str:
    """Lists are narrow, and Borrow and the importers add the rig's name to that of every clip."""
    return action.removeprefix(f"{rig}|").removesuffix(f"_{rig}")


def one_for_all(warnings: Sequence[str]) -> str:
    """Of warnings that share a summary, a few in full and the number of the rest."""
    rest = len(warnings) - _MAX_SPELLED_OUT
    return " ".join(warnings[:_MAX_SPELLED_OUT]) + (
        f" And {rest} more like it." if rest > 0 else ""
    )


def without_repeats(warnings: Iterable[str]) -> list[str]:
    return [one_for_all(each) for each in by_summary(warnings).values()]


def wrapped(words: str, room: float, width_of: Callable[[str], float]) -> list[str]:
    rows: list[str] = []
    for word in words.split():
        if rows and width_of(f"{rows[-1]} {word}") <= room:
            rows[-1] += f" {word}"
        elif width_of(word) <= room:
            rows.append(word)
        else:
            rows.append("")
            for letter in word:  # A name may be wider than a whole row.
                if rows[-1] and width_of(rows[-1] + letter) > room:
                    rows.append("")
                rows[-1] += letter
    return rows


def direction_label(row: DirectionRow, with_frame: bool = True) -> str:
    if row.kind == "WAIT":
        return f"Wait {row.seconds:.3g} s"
    if row.kind == "PLAY":
        return f"Play {row.action.name if row.action else '?'}"
    name = target.name if (target := existing(row.target)) else ""
    name = name.removeprefix(f"{cast(Any, row).id_data.name} ")  # Add Marks names them after it.
    if row.use_point and row.kind in ("GO_TO", "LOOK_AT"):
        name = "({:.1f}, {:.1f}, {:.1f})".format(*row.point)
    if row.kind == "LOOK_AT":
        return f"Look at {name}" if name else "Look ahead"
    if row.kind == "WANDER":
        return f"Wander in {name or '?'}"
    timing = f", frame {row.arrive}" if row.use_arrive and with_frame else ""
    return f"{row.gait.title()} {'to' if row.kind == 'GO_TO' else 'along'} {name or '?'}{timing}"
