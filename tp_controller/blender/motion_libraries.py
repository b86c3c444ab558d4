"""The data-block that holds a motion library, and what a panel can read of it without numpy.

It is a Text, so Blender shares, appends and links it with the characters that point at it. The
library is in its custom property, and its lines only tell a person what it is.
"""

import json
from typing import Any, NamedTuple

from ..errors import Error

FORMAT_VERSION = 1
KEY = "tp_controller_motion_library"
DAMAGED = "is damaged. Clear it in Tune > Motion Library, and add its files again."


class GaitSummary(NamedTuple):
    """For a character 1.8 m tall."""

    seconds: float
    slowest: float
    fastest: float
    turn_rate: float


class Summary(NamedTuple):
    seconds: float
    gaits: dict[str, GaitSummary]
    lacks: list[str]


def is_library(text: Any) -> bool:
    return KEY in text


def complaint(text: Any, cause: str) -> str:
    return f'The motion library "{text.name}" {cause}'


def why_unreadable(text: Any) -> str | None:
    """What can be told without decoding it."""
    if text.is_missing:
        return complaint(
            text,
            f'is missing: it was linked from "{text.library.filepath}". Put that file back, or '
            "choose another library.",
        )
    version = text[KEY].get("version") if hasattr(text.get(KEY), "to_dict") else None
    if not isinstance(version, int):
        return complaint(text, DAMAGED)
    if version > FORMAT_VERSION:
        return complaint(text, "was made by a newer version of this add-on. Update the add-on.")
    return None


def summary_of(text: Any) -> Summary:
    """The figures that were stored when it was made."""
    if reason := why_unreadable(text):
        raise Error(reason)
    try:
        seconds, gaits, lacks = json.loads(text[KEY]["summary"])
        figures = {gait: GaitSummary(*map(float, each)) for gait, each in gaits.items()}
        return Summary(float(seconds), figures, list(map(str, lacks)))
    except (KeyError, TypeError, ValueError, AttributeError):
        raise Error(complaint(text, DAMAGED)) from None
