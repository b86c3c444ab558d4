"""How long motion capture takes to become a library that is ready to play, and how big that is."""

import lzma
import tempfile
import time
from pathlib import Path

import bpy

import tp_controller
from support.corpus import CORPUS
from support.lookalikes import add_mannequin, new_file
from tp_controller import api
from tp_controller.rig import cache
from tp_controller.rig.importing.duration import stated_seconds

_MAX_SECONDS, _MAX_MEGABYTES = 60.0, 5.0
"""For 20 minutes."""


def _saved_megabytes(path: Path) -> float:
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False, copy=True)
    return path.stat().st_size / 1e6


def _row(name: str, files: list[Path], scratch: Path) -> str:
    new_file()
    cache.forget()
    rig = add_mannequin()
    api.set_up(rig)
    before, minutes = _saved_megabytes(scratch / "a.blend"), sum(map(stated_seconds, files)) / 60
    start, used = time.perf_counter(), time.process_time()
    report = api.add_motion_library(rig, files)
    api.configure(rig, motion_style="matched")
    api.set_up(rig)
    seconds, used = time.perf_counter() - start, time.process_time() - used
    size = _saved_megabytes(scratch / "a.blend") - before
    missed = ", missed" * (seconds > _MAX_SECONDS or size > _MAX_MEGABYTES)
    kept = f"{minutes:.1f} | {report.seconds / 60:.1f}"
    return f"| `{name}` | {kept} | {seconds:.0f} | {used:.0f} | {size:.1f}{missed} |"


def _refusal(files: list[Path], scratch: Path) -> str:
    for number, path in enumerate(files * 11):
        (scratch / f"{number}.fbx").hardlink_to(path)
    start = time.perf_counter()
    try:
        api.add_motion_library(add_mannequin(), scratch)
    except api.Error as error:
        return f"Refused in {time.perf_counter() - start:.2f} s: {error}"
    return "Twelve times as much was not refused."


def main() -> None:
    if not CORPUS.is_dir():
        print("It needs the third-party motion capture.")
        return
    tp_controller.register()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for packed in (CORPUS / "mocap" / "o3de").glob("*.xz"):
            (scratch / packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))
        long_takes = sorted(scratch.glob("*.fbx"))
        rows = [
            _row("o3de", long_takes, scratch),
            _row("accad", sorted((CORPUS / "mocap" / "accad").glob("*.bvh")), scratch),
        ]
        print("| Files | Minutes | Kept | Ready (s) | CPU (s) | In the .blend (MB) |")
        print("|---|---|---|---|---|---|", *rows, "", _refusal(long_takes, scratch), sep="\n")
