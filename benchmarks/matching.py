"""Motion matching with real capture: how it moves, and what a frame of it costs."""

import itertools
import lzma
import statistics
import tempfile
import time
from pathlib import Path
from random import Random
from typing import Any

import bpy
import numpy as np

import tp_controller
from support import corpus, moves
from support import motion as mo
from tp_controller import api
from tp_controller.anim.matching.database import Database
from tp_controller.anim.matching.library import MotionLibrary, Stretch
from tp_controller.rig.motion_library import storage

_PHASES = (0.0, 0.13, 0.29)
_ROUNDS = 5


def _rig(name: str) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = moves.mannequin(foot_ik=True) if name == "mannequin" else corpus.load_character(name)
    moves.floor()
    return rig


def _library(name: str) -> MotionLibrary:
    rig, source = _rig("mannequin"), corpus.CORPUS / "mocap" / name
    with tempfile.TemporaryDirectory() as folder:
        for packed in source.glob("*.xz"):
            source = Path(folder)
            (source / packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))
        api.add_motion_library(rig, source)
    library = storage.library_of(rig)
    assert library is not None
    return library


def _courses(libraries: dict[str, MotionLibrary]) -> None:
    print("| Rig | Library | Gait | Pelvis, m/s² | Turn, °/s | Toe, m/s² | Reverse, s ", end="")
    print("| Slip, cm | Lean |\n" + "|---" * 9 + "|")
    for name, label in itertools.product(("mannequin", "quaternius-ual"), libraries):
        rig = _rig(name)
        storage.assign(rig, libraries[label], label)
        api.configure(rig, motion_style="matched")
        for gait in ("walk", "run"):
            rows = np.array([mo.course_figures(rig, gait, extra)[0] for extra in _PHASES])
            pelvis, turn, toe, reverse, slip, lean = rows.max(axis=0)
            print(
                f"| {name} | {label} | {gait} | {pelvis:.1f} | {turn:.0f} | {toe:.0f} "
                f"| {reverse:.2f} | {slip * 100:.1f} | {rows[:, 5].min():.2f} to {lean:.2f} |",
                flush=True,
            )


def _times(rig: Any, style: str) -> tuple[float, list[float]]:
    """The milliseconds of a mean frame, and of each tick."""
    api.configure(rig, motion_style=style)
    ticks, commands = [], mo.random_input(Random(0), 10)
    with api.Play(rig) as play:
        play.show()
        first = time.perf_counter()
        for command in commands:
            start = time.thread_time()
            play.step(command)
            ticks.append(1e3 * (time.thread_time() - start))
            play.show()
        return 1e3 * (time.perf_counter() - first) / len(commands), ticks


def _costs(library: MotionLibrary) -> None:
    print("\n| Library | Clips, ms | Matched, ms | Ratio | Worst tick, ms | Indexing, s |")
    print("|---" * 6 + "|")
    for times in (1, 10):
        rig = _rig("quaternius-ual")
        api.set_up(rig)
        # A library leaves out what it already has, so each copy is in another place.
        copies = (
            Stretch(e.rotations, np.add(e.pelvis, (n, 0, 0)))
            for n in range(times)
            for e in library.stretches
        )
        storage.assign(rig, MotionLibrary(tuple(copies)), "Library")
        api.configure(rig, motion_style="matched")
        start = time.perf_counter()
        Database(storage.library_of(rig) or library)
        first = time.perf_counter() - start
        pairs = [(_times(rig, "natural"), _times(rig, "matched")) for _ in range(_ROUNDS)]
        clips, matched = (statistics.median(pair[at][0] for pair in pairs) for at in (0, 1))
        ratio = statistics.median(b[0] / a[0] for a, b in pairs)
        worst = np.min([ticks for _, (_, ticks) in pairs], axis=0).max()
        print(
            f"| {library.seconds * times / 60:.0f} minutes | {clips:.2f} | {matched:.2f} "
            f"| {ratio:.2f} | {worst:.1f} | {first:.1f} |",
            flush=True,
        )


def main() -> None:
    if not corpus.CORPUS.is_dir():
        print(f"Skipped: the motion capture is not at {corpus.CORPUS}.")
        return
    tp_controller.register()
    libraries = {name: _library(name) for name in ("o3de", "accad")}
    _costs(libraries["o3de"])
    _courses(libraries)
