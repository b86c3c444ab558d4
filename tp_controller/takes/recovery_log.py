"""Writes a recording's input to disk as it goes, because Blender does not autosave meanwhile."""

import contextlib
import json
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import bpy

from ..blender.user_folder import user_folder
from ..errors import Error, WarningText

if TYPE_CHECKING:
    from .inputs import Inputs

FORMAT_VERSION = 1
LAST_SESSION = "quit.blend"
"""This file is written again after quitting in play, and then no longer names the original."""
_SUFFIX = ".recording"


def folder() -> Path:
    return user_folder("recordings")


class RecoveryLog:
    """A disk that is full or read-only never stops a recording; `problem` then says why."""

    def __init__(self, inputs: "Inputs") -> None:
        from .inputs import Mark  # It brings in numpy, which drawing the panel must not.

        self._inputs, self._mark = inputs, Mark()
        self.path: Path | None = None
        self.problem = ""

    def write(self) -> None:
        """Append what has come since the last call. Without a tick there is nothing to recover."""
        text, mark = self._inputs.chunk_line(self._mark)
        if self.problem or mark == self._mark or not self._inputs.ticks:
            return
        try:
            if self.path is None:
                self.path = self._begin()
            with self.path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(text)
            self._mark = mark
        except OSError as error:
            self.problem = WarningText(
                f"This recording would not survive a crash: {error.strerror}.", "No crash recovery"
            )

    def _begin(self) -> Path:
        folder().mkdir(parents=True, exist_ok=True)
        label = {"version": FORMAT_VERSION, "file": bpy.data.filepath}
        label["rig"] = self._inputs.header.names[0]
        with tempfile.NamedTemporaryFile(dir=folder(), suffix=_SUFFIX, delete=False) as file:
            file.write(f"{json.dumps(label)}\n{self._inputs.header_line()}".encode())
        _listing.cache_clear()
        return Path(file.name)


class LostRecording(NamedTuple):
    """A recording that was never baked."""

    path: Path
    file: str
    rig: str
    time: float

    def read(self) -> "Inputs":
        from .inputs import Inputs

        try:
            text = self.path.read_text("utf-8", errors="replace")
        except OSError as error:
            raise Error(f"Cannot read {self.path}: {error.strerror}.") from None
        return Inputs.from_text(text.partition("\n")[2])


def discard(path: Path | None) -> None:
    if path is not None:
        with contextlib.suppress(OSError):
            path.unlink()
    _listing.cache_clear()


def lost_in(scene: bpy.types.Scene) -> list[LostRecording]:
    """The recordings of this scene's characters, from this file or an unsaved one, newest first."""
    try:
        found = _listing(folder(), folder().stat().st_mtime_ns)
    except OSError:
        return []
    here = "" if Path(bpy.data.filepath).name == LAST_SESSION else bpy.data.filepath
    return [
        e for e in found if (e.file == here or not (e.file and here)) and e.rig in scene.objects
    ]


@lru_cache(maxsize=1)
def _listing(directory: Path, _changed_at: int) -> list[LostRecording]:
    found = []
    for path in directory.glob(f"*{_SUFFIX}"):
        with (
            contextlib.suppress(OSError, ValueError, LookupError, TypeError),
            path.open("rb") as file,
        ):
            label = json.loads(file.readline(2**16))
            if label["version"] <= FORMAT_VERSION:
                found.append(
                    LostRecording(path, str(label["file"]), str(label["rig"]), path.stat().st_mtime)
                )
    return sorted(found, key=lambda each: -each.time)
