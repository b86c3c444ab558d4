"""All that went into a play, so that it can be played again.

As text it is JSON Lines: a header, then chunks. Chunks are only ever appended, so a file that a
crash cut short still reads up to its last whole line.
"""

import base64
import json
import math
import zlib
from array import array
from collections.abc import Iterator, Set
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any, NamedTuple, TypedDict

import numpy as np

from ..errors import Error
from ..game.command import Command
from ..maths.vectors import ZERO, Start, Vec3
from ..tick import TICK_RATE

FORMAT_VERSION = 2
MAX_MINUTES = 30
MAX_TICKS = MAX_MINUTES * 60 * TICK_RATE
MAX_ENTRIES = 4 * MAX_TICKS

TICK, DAMAGE, LOOK, STEER, SETTINGS, AIM, SEND = range(7)
"""A tick's Command; a call of `damage`; a look while paused; a look that turns the camera on the
next tick in place of that tick's own; an edit to the settings; such a look while paused; a click
that sends the player somewhere."""
_WIDTH = 9
"""Numbers to an entry. Version 1 lacked the last, which is the heading of the view."""


class Resumed(TypedDict):
    """What it takes to punch in again after a crash."""

    take: int
    """The digest of the earlier take."""
    frame: int


@dataclass(frozen=True)
class Header:
    seed: int | str
    """A whole number, or the text of whatever else was given."""
    frame: float
    """Where the timeline was when play began."""
    runs_on: bool
    """The timeline went on past the scene's end, where plain play loops."""
    names: list[str]
    """The player, then each opponent."""
    starts: list[Start]
    settings: list[dict[str, Any]] = field(default_factory=list)
    is_directed: bool = False
    """Only directed characters took part."""
    resumed: Resumed | None = None


class Entry(NamedTuple):
    kind: int
    command: Command
    amount: float
    changes: list[dict[str, Any]]
    view_heading: float = math.nan
    """What a tick's `move` was relative to, which puts it in world space. NaN in version 1."""
    destination: Vec3 = ZERO


class Mark(NamedTuple):
    """How much of an `Inputs` has been written out."""

    numbers: int = 0
    buttons: int = 0
    edits: int = 0


class Inputs:
    def __init__(self, header: Header) -> None:
        self.header = header
        self.ticks = 0
        self._numbers = array("d")
        self._buttons: dict[frozenset[str], int] = {}
        self._edits: list[list[dict[str, Any]]] = []

    def __len__(self) -> int:
        return len(self._numbers) // _WIDTH

    def add(self, kind: int, command: Command, view_heading: float = 0.0) -> None:
        held, pressed = self._number_of(command.held), self._number_of(command.pressed)
        numbers = (*command.move, *command.look, command.zoom, held, pressed, view_heading)
        self._numbers.extend((kind, *numbers))
        self.ticks += kind == TICK

    def add_damage(self, amount: float) -> None:
        self._numbers.extend((DAMAGE, amount, 0, 0, 0, 0, 0, 0, 0))

    def add_destination(self, point: Vec3) -> None:
        self._numbers.extend((SEND, *point, 0, 0, 0, 0, 0))

    def add_edit(self, changes: list[dict[str, Any]]) -> None:
        """The settings that changed, for each character."""
        self._numbers.extend((SETTINGS, len(self._edits), 0, 0, 0, 0, 0, 0, 0))
        self._edits.append(changes)

    @property
    def is_steered(self) -> bool:
        return STEER in self._numbers[::_WIDTH]

    def held_on(self, tick: int) -> frozenset[str]:
        """The buttons that are down on a tick, counted from 1. None are after the last."""
        commands = (entry.command for entry in self if entry.kind == TICK)
        return frozenset(next(islice(commands, max(tick - 1, 0), None), Command()).held)

    def __iter__(self) -> Iterator[Entry]:
        buttons, nothing = list(self._buttons), Command()
        for start in range(0, len(self._numbers), _WIDTH):
            row = self._numbers[start : start + _WIDTH]
            kind, x, y, yaw, pitch, zoom, held, pressed, heading = row
            if kind == DAMAGE:
                yield Entry(DAMAGE, nothing, x, [])
            elif kind == SEND:
                yield Entry(SEND, nothing, 0.0, [], destination=(x, y, yaw))
            elif kind == SETTINGS:
                yield Entry(SETTINGS, nothing, 0.0, self._edits[int(x)])
            else:
                down = buttons[int(held)], buttons[int(pressed)]
                yield Entry(int(kind), Command((x, y), (yaw, pitch), *down, zoom), 0.0, [], heading)

    def _number_of(self, buttons: Set[str]) -> int:
        return self._buttons.setdefault(frozenset(buttons), len(self._buttons))

    def header_line(self) -> str:
        return json.dumps({"version": FORMAT_VERSION, **asdict(self.header)}) + "\n"

    def chunk_line(self, since: Mark) -> tuple[str, Mark]:
        numbers = np.array(self._numbers[since.numbers :], dtype="<f8")
        chunk = {
            "numbers": base64.b64encode(zlib.compress(numbers.tobytes())).decode(),
            "buttons": [sorted(each) for each in list(self._buttons)[since.buttons :]],
            "edits": self._edits[since.edits :],
        }
        mark = Mark(len(self._numbers), len(self._buttons), len(self._edits))
        return json.dumps(chunk) + "\n", mark

    def as_text(self) -> str:
        return self.header_line() + self.chunk_line(Mark())[0]

    @classmethod
    def from_text(cls, text: str) -> "Inputs":
        try:
            first, *chunks, _unfinished = text.split("\n")
            stored = json.loads(first)
            inputs = cls(_read_header(stored))
            for line in chunks:
                inputs._read_chunk(json.loads(line), _WIDTH - (stored["version"] == 1))
            inputs.ticks = sum(entry.kind == TICK for entry in inputs)
        except (ValueError, TypeError, LookupError, OverflowError, zlib.error):
            raise Error("The recorded input is damaged, so it cannot be replayed.") from None
        return inputs

    def _read_chunk(self, chunk: dict[str, Any], width: int) -> None:
        room = (MAX_ENTRIES + 8 - len(self)) * width * 8
        packed = zlib.decompressobj().decompress(base64.b64decode(chunk["numbers"]), max(room, 1))
        rows = np.frombuffer(packed, "<f8").reshape(-1, width)
        rows = np.pad(rows, ((0, 0), (0, _WIDTH - width)), constant_values=math.nan)
        self._numbers.extend(rows.ravel().tolist())
        for buttons in chunk["buttons"]:
            self._number_of(buttons)
        self._edits += chunk["edits"]


def _read_header(stored: dict[str, Any]) -> Header:
    if stored["version"] > FORMAT_VERSION:
        raise Error("This was recorded by a newer version of the add-on. Update it to replay.")
    starts = [((float(x), float(y), float(z)), float(h)) for (x, y, z), h in stored["starts"]]
    names = [str(name) for name, _ in zip(stored["names"], starts, strict=True)]
    settings = [dict(each) for each in stored["settings"]]
    was = stored.get("resumed")
    resumed = Resumed(take=int(was["take"]), frame=int(was["frame"])) if was else None
    began = stored["seed"], float(stored["frame"]), stored["runs_on"]
    return Header(*began, names, starts, settings, bool(stored.get("is_directed")), resumed)
