"""Add Motion Library: reads each source, keeps its locomotion, and stores the whole at the end."""

import hashlib
import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...anim.matching.library import RATE, Stretch
from ...blender.frames import rate_of
from ...errors import Error
from .. import progress
from ..clips.sources import is_generated
from ..importing.duration import stated_seconds
from ..motion_library import encoding, storage
from .captures import captures_in_action, captures_in_file
from .locomotion import locomotion_in
from .sources import Source

MAX_MINUTES = 240


@dataclass
class LibraryReport:
    name: str = ""
    seconds: float = 0.0
    """Of the whole library, with what it had before."""
    kept: dict[str, float] = field(default_factory=dict)
    """The seconds that each file or action added."""
    left_out: dict[str, float] = field(default_factory=dict)
    """Seconds, by what they show, such as "kicks". The most come first."""
    errors: list[str] = field(default_factory=list)
    """For each that could not be read: its name, the cause and the fix."""
    warnings: list[str] = field(default_factory=list)


def add_to_library(
    rig: Object,
    sources: list[Source],
    scene: Scene,
    view_layer: ViewLayer,
    name: str = "",
    credit: str = "",
) -> LibraryReport:
    """`name` is for a character that has no library yet."""
    addition = progress.kept("addition", lambda: _Addition(rig, sources, scene))
    for source in progress.each_once(sources, lambda each: _label(each, sources)):
        try:
            addition.add(source, rig, scene, view_layer)
        except Error as error:
            addition.report.errors.append(f'"{source.name}" was not added: {error}')
        _require_room(addition.seconds)
    return addition.finish(rig, name or _name_for(sources), credit)


def _label(source: Source, sources: list[Source]) -> str:
    return f'Read "{source.name}", {sources.index(source) + 1} of {len(sources)}'


def _name_for(sources: list[Source]) -> str:
    if isinstance(first := sources[0], Path):
        name = first.stem if len(sources) == 1 else first.absolute().parent.name
        return os.fsencode(name).decode(errors="replace") or "Motion Library"
    return str(first.name)


def _require_room(seconds: float) -> None:
    if seconds > 60 * MAX_MINUTES:
        raise Error(
            f"That would make {seconds / 60:.0f} minutes of motion, and a library holds at most "
            f"{MAX_MINUTES}. Choose fewer files: 20 minutes of walking and running are plenty."
        )


def _digest_of(source: Source) -> str | None:
    """A glTF file in text keeps its keys in other files, so it has none."""
    try:
        if isinstance(source, Path) and source.is_file() and source.suffix.lower() != ".gltf":
            with source.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass  # Reading it will tell why.
    return None


class _Addition:
    """The library as it will be. Nothing in the .blend changes before `finish`."""

    def __init__(self, rig: Object, sources: list[Source], scene: Scene) -> None:
        self._before = storage.contents_of(rig)
        self._stretches = dict.fromkeys(self._before.stretches)
        self._digests = dict.fromkeys(self._before.sources)
        self._left_out = Counter[str]()
        self._repeated: list[str] = []
        self._useless: list[str] = []
        self.report = LibraryReport()
        new = (e for e in sources if not self._digests or _digest_of(e) not in self._digests)
        _require_room(self.seconds + sum(_seconds_in(each, scene) for each in new))

    @property
    def seconds(self) -> float:
        return sum(map(encoding.frames_in, self._stretches)) / RATE

    def add(self, source: Source, rig: Object, scene: Scene, view_layer: ViewLayer) -> None:
        if (digest := _digest_of(source)) in self._digests:
            self._repeated.append(source.name)
            return
        if isinstance(source, Path):
            stretches = self._locomotion(captures_in_file(source, scene), False)
        else:
            captures = captures_in_action(source, rig, scene, view_layer)
            stretches = self._locomotion(captures, is_generated(source))
        new = [each for each in dict.fromkeys(stretches) if each not in self._stretches]
        self._stretches |= dict.fromkeys(new)
        if new:
            seconds = sum(map(encoding.frames_in, new)) / RATE
            self.report.kept[source.name] = self.report.kept.get(source.name, 0.0) + seconds
        else:
            (self._repeated if stretches else self._useless).append(source.name)
        if digest and new:
            self._digests[digest] = None

    def _locomotion(self, captures: list[Stretch], is_played: bool) -> list[bytes]:
        stretches: list[bytes] = []
        for capture in captures:
            kept, left_out = locomotion_in(capture, is_played)
            stretches += map(encoding.encoded, kept)
            self._left_out += left_out
        return stretches

    def finish(self, rig: Object, name: str, credit: str) -> LibraryReport:
        report, before = self.report, storage.block_of(rig)
        report.left_out = {reason: count / RATE for reason, count in self._left_out.most_common()}
        if self._useless:
            report.warnings.append(f"No locomotion was found in {_listed(self._useless)}.")
        if not report.kept and not self._repeated:
            raise Error("\n".join([*report.errors, *(e + self._advice() for e in report.warnings)]))
        if self._repeated:
            report.warnings.append(f"The library already has {_listed(self._repeated)}.")
        if report.kept:
            others = [
                e.name for e in bpy.data.objects if e != rig and storage.block_of(e) == before
            ]
            if before is not None and others:
                report.warnings.append(
                    f"The library was shared, and is as it was on {_listed(others)}. Choose the "
                    "new one in Tune > Motion Library to share it."
                )
            credited = list(dict.fromkeys(filter(None, [*self._before.credits, credit])))
            contents = storage.Contents(list(self._stretches), list(self._digests), credited)
            storage.store(rig, contents, name if before is None else before.name)
        report.name, report.seconds = storage.block_of(rig).name, self.seconds
        return report

    def _advice(self) -> str:
        found = f" It shows {', '.join(self.report.left_out)}." if self.report.left_out else ""
        return f"{found} Add a second or more of someone standing, or really walking or running."


def _seconds_in(source: Source, scene: Scene) -> float:
    if isinstance(source, Path):
        return stated_seconds(source)
    return (source.frame_range[1] - source.frame_range[0]) / rate_of(scene)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 4} more" if len(names) > 5 else ""
    return ", ".join(f'"{name}"' for name in (names[:4] if more else names)) + more
