"""What Set Up found wrong with a character, and what the user can do about each."""

import json
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from ..blender.protocols import StoredCharacter
from ..errors import WarningText, summary_of


class Fix(Enum):
    NONE = ""
    BORROW = "borrow"
    """Take the mannequin's clip for the warning's role, or for all missing ones if it has none."""
    REPLACE = "replace"
    """The same for a clip that is only flawed, so that only this button replaces it."""
    CHOOSE = "choose"
    """Show the role's row of the clip list."""
    CHECK_CLIPS = "check_clips"
    BONE_MAP = "bone_map"


class SetUpWarning(NamedTuple):
    text: str
    fix: Fix = Fix.NONE
    role: str = ""


def store_warnings(stored: StoredCharacter, warnings: Iterable[SetUpWarning]) -> list[str]:
    """Returns the texts to report, which are those that the user has not dismissed."""
    unique: dict[str, SetUpWarning] = {}
    for warning in warnings:
        unique.setdefault(warning.text, warning)
    dismissed = _dismissed_texts(stored)
    texts = [text for text in unique if text not in dismissed]
    details = [(text, summary_of(text), fix.value, role) for text, fix, role in unique.values()]
    _write(stored, "warning_details", json.dumps(details) if details else "")
    _write(stored, "warnings", "\n".join(texts))
    return texts


def open_warnings(stored: StoredCharacter) -> list[SetUpWarning]:
    """Those of the last Set Up that the user has not dismissed."""
    dismissed = _dismissed_texts(stored)
    return [each for each in _all_warnings(stored) if each.text not in dismissed]


def dismissed_warnings(stored: StoredCharacter) -> list[SetUpWarning]:
    dismissed = _dismissed_texts(stored)
    return [each for each in _all_warnings(stored) if each.text in dismissed]


def roles_to_replace(stored: StoredCharacter) -> set[str]:
    """The roles whose clips are only guessed or broken, which borrowing counts as missing."""
    return {each.role for each in open_warnings(stored) if each.fix is Fix.BORROW and each.role}


def dismiss_warning(stored: StoredCharacter, text: str) -> None:
    """It is known by its text, so it comes back if the figure in it changes."""
    warnings = _all_warnings(stored)
    stored.dismissed_warnings = json.dumps(sorted({*_dismissed_texts(stored), text}))
    store_warnings(stored, warnings)


def restore_warnings(stored: StoredCharacter) -> None:
    """Report the dismissed ones again."""
    warnings = _all_warnings(stored)
    _write(stored, "dismissed_warnings", "")
    store_warnings(stored, warnings)


def _all_warnings(stored: StoredCharacter) -> list[SetUpWarning]:
    try:
        details = json.loads(stored.warning_details or "[]")
        warnings = [
            SetUpWarning(WarningText(str(text), str(summary)), Fix(fix), str(role))
            for text, summary, fix, role in details
        ]
    except (ValueError, TypeError):
        warnings = []
    dismissed = _dismissed_texts(stored)
    if "\n".join(each.text for each in warnings if each.text not in dismissed) == stored.warnings:
        return warnings
    # Release 0.1.0 writes only the texts, also over a later version's.
    return [SetUpWarning(text) for text in stored.warnings.splitlines()]


def _dismissed_texts(stored: StoredCharacter) -> set[str]:
    try:
        return set(map(str, json.loads(stored.dismissed_warnings or "[]")))
    except (ValueError, TypeError):
        return set()


def _write(stored: StoredCharacter, name: str, text: str) -> None:
    if getattr(stored, name) != text:
        setattr(stored, name, text)
