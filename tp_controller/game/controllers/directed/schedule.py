"""What a character's directions share: the time, and the messages for the user."""

from dataclasses import dataclass, field


@dataclass
class Schedule:
    tick: int = 0
    """The one that is being decided, from 1."""
    reports: list[tuple[str, str]] = field(default_factory=list)
    """Each is a message that is out of date, and a new one. Either may be empty."""

    def report(self, message: str, outdated: str = "") -> None:
        self.reports.append((outdated, message))
