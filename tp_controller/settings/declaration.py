"""How a setting is declared once, for the simulation, the panel, the API and presets alike."""

import math
from dataclasses import dataclass, field, fields
from typing import Literal, NamedTuple, TypeVar, dataclass_transform

from .. import checks
from ..errors import Error

Value = TypeVar("Value")
Unit = Literal["NONE", "FACTOR", "LENGTH", "VELOCITY", "ACCELERATION", "TIME", "ANGLE"]

LARGEST = 1e7


class Setting(NamedTuple):
    label: str
    tooltip: str
    unit: Unit
    slider: tuple[float, float]
    """The panel's soft range."""
    limits: tuple[float, float]
    """Values outside these make no sense and are refused."""
    choices: tuple[tuple[str, str, str], ...] = ()
    """(value, label, tooltip). Files store the position, so new ones go at the end."""

    @property
    def scales(self) -> bool:
        """Whether the default grows with the character."""
        return self.unit in ("LENGTH", "VELOCITY", "ACCELERATION")


def setting(
    default: Value,
    label: str,
    tooltip: str,
    unit: Unit = "NONE",
    slider: tuple[float, float] = (0.0, 1.0),
    limits: tuple[float, float] = (0.0, LARGEST),
) -> Value:
    """A dataclass field that carries its own description."""
    about = Setting(label, tooltip, unit, slider, limits)
    return field(default=default, metadata={"setting": about})


def choice(label: str, tooltip: str, **choices: tuple[str, str]) -> str:
    """A setting that is one of a few words. The first is the default."""
    items = tuple((value, *texts) for value, texts in choices.items())
    about = Setting(label, tooltip, "NONE", (0.0, 1.0), (0.0, 1.0), items)
    return field(default=items[0][0], metadata={"setting": about})


@dataclass_transform(frozen_default=True)
def group(settings: type[Value]) -> type[Value]:
    """A part of `Tuning`. Give it a docstring: making one up, or methods, slows enabling down."""
    return dataclass(frozen=True, init=False, repr=False, eq=False)(settings)


def settings_of(tuning: type) -> dict[str, Setting]:
    return {each.name: each.metadata["setting"] for each in fields(tuning)}


def checked(tuning: type, name: str, value: object) -> bool | float | str:
    """`value` as the type of the setting `name`, or an Error that says what is wrong with it."""
    known = settings_of(tuning)
    if name not in known:
        import difflib

        close = difflib.get_close_matches(name.lower(), known, n=1)
        fix = f'Did you mean "{close[0]}"?' if close else f"Use one of: {', '.join(known)}."
        raise Error(f'There is no setting "{name}". {fix}')
    default, what = getattr(tuning, name), f'The setting "{name}"'
    if isinstance(default, bool):
        return checks.boolean(what, value)
    about = known[name]
    if words := [word for word, _, _ in about.choices]:
        if isinstance(value, str) and value.lower() in words:
            return value.lower()
        checks.refuse(what, value, f"one of: {', '.join(words)}")
    if isinstance(default, str):
        return checks.text(what, value)
    low, high = about.limits
    number = math.nan if isinstance(checks.plain(value), bool) else checks.as_float(value)
    # Blender stores float32, so a limit that was read back may lie a hair outside itself.
    if low - abs(low) * 1e-6 <= number <= high + abs(high) * 1e-6:
        if isinstance(default, float):
            return number
        if number.is_integer():
            return int(number)
    kind = "number" if isinstance(default, float) else "whole number"
    hint = f" (radians: {math.degrees(high):.0f} degrees at most)" if about.unit == "ANGLE" else ""
    checks.refuse(what, value, f"a {kind} from {low:g} to {high:g}{hint}")


def as_label(name: str) -> str:
    """How the interface shows a name that has no label of its own, such as a role's."""
    return name.replace("_", " ").title()
