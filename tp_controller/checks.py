"""Turns what a script passed into a plain Python value, or raises an Error that says what to give.

`what` begins the message, as in 'The setting "gravity"'. numpy's scalars count as Python's own.
"""

import math
import reprlib
import sys
from typing import Any, NoReturn

from .errors import Error

LARGEST_FINITE = sys.float_info.max

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 80


def shown(value: object) -> str:
    """For a message: a long value is cut short."""
    return _BRIEF.repr(value)


def refuse(what: str, value: object, wanted: str) -> NoReturn:
    raise Error(f"{what} is {shown(value)}. Give {wanted}.") from None


def plain(value: Any) -> Any:
    """The Python value in a numpy scalar or an array of one. Anything else comes back as it is."""
    # The type is asked, because removed Blender data raises on any attribute. Importing numpy
    # here would slow enabling down.
    return value.item() if hasattr(type(value), "dtype") and value.size == 1 else value


def as_float(value: object) -> float:
    """NaN for what is no number, which then fails every comparison."""
    try:
        # Unlike `float`, this does not parse text.
        return math.ldexp(plain(value), 0)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def number(
    what: str, value: object, low: float = -LARGEST_FINITE, high: float = LARGEST_FINITE
) -> float:
    """Infinity passes only where it is given as a limit."""
    if not low <= (found := as_float(value)) <= high:
        kind = "finite number" if -low == high == LARGEST_FINITE else "number"
        refuse(what, value, f"a {kind}{_span(low, high)}")
    return found


def whole_number(what: str, value: object, low: float, high: float, noun: str = "number") -> int:
    if not (low <= (found := as_float(value)) <= high and found.is_integer()):
        refuse(what, value, f"a whole {noun}{_span(low, high)}")
    return int(found)


def _span(low: float, high: float) -> str:
    if high < LARGEST_FINITE:
        return f" from {low:.7g} to {high:.7g}"
    return f" that is {low:.7g} or more" if low > -LARGEST_FINITE else ""


def boolean(what: str, value: object) -> bool:
    """True, False, 1 or 0. It is for stored values, where "no" must not be kept as True."""
    if (found := as_float(value)) not in (0.0, 1.0):
        refuse(what, value, "True or False")
    return bool(found)


def truth(what: str, value: object, wanted: str = "True or False") -> bool:
    """As `if value:` takes it. An array of several values is neither true nor false."""
    try:
        return bool(value)
    except (TypeError, ValueError):
        refuse(what, value, wanted)


def is_text(value: object) -> bool:
    """Whether Blender can store it, as UTF-8 that ends at the first NUL."""
    return isinstance(value, str) and not any(c == "\0" or "\ud800" <= c <= "\udfff" for c in value)


def text(what: str, value: object) -> str:
    if not is_text(value):
        refuse(what, value, "a name, as text")
    return str(value)
