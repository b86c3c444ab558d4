"""Write docs/settings.md from the settings' own declarations: python -m tools.settings_page"""

import math
from pathlib import Path

from tp_controller.settings.declaration import Setting, settings_of
from tp_controller.settings.sections import SECTIONS, SHORT_LABELS
from tp_controller.settings.tuning import Tuning

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"

_INTRODUCTION = """\
# Settings

These are under **Tune** in the sidebar, and each character has its own. The defaults are for a
figure 1.8 m tall. Lengths, speeds and gravity grow with the height that Set Up measures.
[Feel](tuning.md) sets many of them at once.

**Jump Height** is another way to give Jump Speed, and **Lens** another way to give Field of View.
The last column is for [scripts](scripting.md), which give angles in radians.

<!-- Written by python -m tools.settings_page -->
"""
_UNITS = {"LENGTH": " m", "VELOCITY": " m/s", "ACCELERATION": " m/s²", "TIME": " s"}


def _default(name: str, about: Setting) -> str:
    value = getattr(Tuning, name)
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str):
        return next((label for word, label, _ in about.choices if word == value), "")
    if about.unit == "ANGLE":
        return f"{math.degrees(value):.3g}°"
    return f"{value:.3g}{_UNITS.get(about.unit, '')}"


def _row(name: str, about: Setting) -> str:
    words = ", ".join(f"`{word}`" for word, _, _ in about.choices)
    label, script = SHORT_LABELS.get(name, about.label), f"`{name}`{words and ': '}{words}"
    return f"| {label} | {_default(name, about)} | {about.tooltip} | {script} |"


def page() -> str:
    lines, settings = [_INTRODUCTION], settings_of(Tuning)
    for panel, sections in SECTIONS.items():
        for section, blocks in sections.items():
            names = [name for block in blocks for name in block.split() if name in settings]
            lines += [
                f"### {section}\n" if section else f"## {panel}\n",
                "| Setting | Default | What it does | In scripts |",
                "|---|---|---|---|",
                *(_row(name, settings[name]) for name in names),
                "",
            ]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
