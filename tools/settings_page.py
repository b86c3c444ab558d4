"""Write docs/settings.md from the settings' own declarations: python -m tools.settings_page"""

import math
from pathlib import Path

from tp_controller.settings.camera import CameraTuning
from tp_controller.settings.declaration import Setting, settings_of
from tp_controller.settings.fighting import FightTuning
from tp_controller.settings.tuning import CapsuleTuning, MovementTuning, Tuning

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"

_INTRODUCTION = """\
# Settings

Each is in the sidebar, and is an argument of `api.configure`. The defaults are for a figure 1.8 m
tall; lengths, speeds and gravity scale with the measured height. Scripts give angles in radians.
`python -m tools.settings_page` writes this page.
"""
_GROUPS = {
    "Character": CapsuleTuning,
    "Movement": MovementTuning,
    "Fighting": FightTuning,
    "Camera": CameraTuning,
}
_UNITS = {"LENGTH": " m", "VELOCITY": " m/s", "ACCELERATION": " m/s²", "TIME": " s"}


def _default(name: str, about: Setting) -> str:
    value = getattr(Tuning, name)
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str):
        return ", ".join(f"`{word}`" for word, _, _ in about.choices)
    if about.unit == "ANGLE":
        return f"{math.degrees(value):.3g}°"
    return f"{value:.3g}{_UNITS.get(about.unit, '')}"


def page() -> str:
    lines = [_INTRODUCTION]
    for title, group in _GROUPS.items():
        lines += [
            f"## {title}\n",
            "| Setting | Name | Default | What it does |",
            "|---|---|---|---|",
        ]
        for name, about in settings_of(group).items():
            lines.append(
                f"| {about.label} | `{name}` | {_default(name, about)} | {about.tooltip} |"
            )
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
