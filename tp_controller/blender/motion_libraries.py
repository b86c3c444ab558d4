"""The data-block that holds a motion library, and what a panel can read of it without numpy.

It is a Text, so Blender shares, appends and links it with the characters that point at it. The
library is in its custom property, and its lines only tell a person what it is.
"""

from typing import Any

FORMAT_VERSION = 1
KEY = "tp_controller_motion_library"
DAMAGED = "is damaged. Clear it in the Motion Library panel, and add its files again."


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
