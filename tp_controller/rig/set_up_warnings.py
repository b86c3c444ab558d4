"""What Set Up found wrong with a character, and what the user can do about each."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from ..blender.protocols import StoredCharacter


class Fix(Enum):
    NONE = ""
    BORROW = "borrow"
    """Take the mannequin's clip for the warning's role, or for all missing ones if it has none."""
    CHOOSE = "choose"
    """Show the role's row of the clip list."""
    CHECK_CLIPS = "check_clips"
    BONE_MAP = "bone_map"


class SetUpWarning(NamedTuple):
    text: str
    fix: Fix = Fix.NONE
    role: str = ""


def store_warnings(stored: StoredCharacter, warnings: Iterable[SetUpWarning]) -> list[str]:
    """Returns the texts to report."""
    texts = list(dict.fromkeys(warning.text for warning in warnings))
    stored.warnings = "\n".join(texts)
    return texts
