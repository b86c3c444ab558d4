"""What a user is told: the one exception for things that they can get wrong, and warnings."""

from collections.abc import Iterable
from typing import Self


class Error(Exception):
    """Something the user can fix. The message names the cause and the fix."""


class WarningText(str):
    """A warning in whole sentences, which is all that a script sees of it."""

    summary: str
    """A few words for the sidebar. It names no object, so one line stands for all that share it."""

    def __new__(cls, text: str, summary: str = "") -> Self:
        made = super().__new__(cls, text)
        made.summary = summary
        return made


def summary_of(warning: str) -> str:
    return getattr(warning, "summary", "") or warning


def by_summary(warnings: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for warning in dict.fromkeys(warnings):
        groups.setdefault(summary_of(warning), []).append(warning)
    return groups
