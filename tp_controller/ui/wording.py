"""Text for the HUD and the panels."""

from collections.abc import Callable

from .untyped import current_context


def length(value: float) -> str:
    """In the scene's units."""
    units = current_context().scene.unit_settings
    if units.system == "NONE":
        return f"{value:.2f}"
    metres = value * units.scale_length
    return f"{metres / 0.3048:.1f} ft" if units.system == "IMPERIAL" else f"{metres:.2f} m"


def title(name: str) -> str:
    return name.replace("_", " ").title()


def wrapped(words: str, room: float, width_of: Callable[[str], float]) -> list[str]:
    rows: list[str] = []
    for word in words.split():
        if rows and width_of(f"{rows[-1]} {word}") <= room:
            rows[-1] += f" {word}"
        else:
            rows.append(word)
    return rows
