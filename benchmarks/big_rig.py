"""Borrowing, starting to play and editing a clip in play, on Rigify's standard human."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bpy

import tp_controller
from support.lookalikes import add_rigify, new_file
from support.processes import run_in_new_blender
from tp_controller import api
from tp_controller.rig import cache

_EDITS: dict[str, list[dict[str, object]]] = {
    "Fade": [{"fade": each} for each in (0.2, 0.3, 0.1)],
    "Rate": [{"rate": each} for each in (1.2, 0.8, 1.1)],
    "Root Motion": [{"root_motion": each} for each in ("KEEP", "REMOVE", "ALWAYS")],
    "Trim": [{"frame_start": each, "frame_end": 15} for each in (2, 2.5, 3)],
    "Loop": [{"loop": False}],
}
_REOPEN = """
    import os
    import time
    import bpy
    import tp_controller
    from tp_controller import api

    tp_controller.register()
    bpy.ops.wm.open_mainfile(filepath=os.path.abspath("rig.blend"))
    start = time.process_time(), time.perf_counter()
    with api.Play(bpy.data.objects["rig"]) as play:
        play.step()
        play.show()
        result = time.process_time() - start[0], time.perf_counter() - start[1]
"""
_RUN = api.Command(move=(0, 1))


def _seconds(work: Callable[[], object]) -> tuple[float, float]:
    """Of CPU time, and elapsed."""
    start = time.process_time(), time.perf_counter()
    work()
    return time.process_time() - start[0], time.perf_counter() - start[1]


def _report(what: str, target: float | None, runs: list[tuple[float, float]]) -> None:
    cpu, elapsed = map(statistics.median, zip(*runs, strict=True))
    print(f"| {what} | {target or ''} | {cpu:.2f} | {elapsed:.2f} |", flush=True)


def _frame(play: api.Play) -> None:
    play.step(_RUN)
    play.show()


def _later_play(rig: bpy.types.Object) -> tuple[float, float]:
    play = api.Play(rig)

    def start() -> None:
        play.start()
        _frame(play)

    seconds = _seconds(start)
    play.stop()
    return seconds


def _reopened_play(folder: Path) -> tuple[float, float]:
    environment = {**os.environ, "PYTHONPATH": str(Path(tp_controller.__file__).parent.parent)}
    return tuple(run_in_new_blender(_REOPEN, folder, environment))


def main() -> None:
    tp_controller.register()
    new_file()
    cache.forget()
    rig = add_rigify(full=True)
    print(
        f"| On {len(rig.pose.bones)} bones | Target, s | CPU, s | Elapsed, s |\n|---|---|---|---|"
    )
    _report("Borrow with its Set Up", 10, [_seconds(lambda: api.borrow_clips(rig))])
    _report("A later Play", 1, [_later_play(rig) for _ in range(3)])
    with tempfile.TemporaryDirectory() as name:
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(name, "rig.blend")), copy=True)
        _report("Play in a new Blender", 1, [_reopened_play(Path(name)) for _ in range(3)])
    with api.Play(rig) as play:
        for _ in range(45):
            _frame(play)
        _report("A frame with no edit", None, [_seconds(lambda: _frame(play)) for _ in range(9)])
        for option, edits in _EDITS.items():
            runs = []
            for changes in edits:
                api.configure_clip(rig, "run", **changes)
                runs.append(_seconds(lambda: _frame(play)))
            _report(f"{option}, and the next frame", 0.2, runs)
