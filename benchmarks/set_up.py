"""Set Up and a second Play on each corpus rig, and how much its planted toes slide."""

import time
from collections.abc import Callable

import bpy

import tp_controller
from support.corpus import CORPUS, RIGS, load_character
from support.skating import skating
from tp_controller import api
from tp_controller.rig import cache


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _row(name: str) -> str:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = load_character(name)
    cache.forget()
    set_up = _seconds(lambda: api.set_up(rig))
    starts = []
    for _ in range(4):
        play = api.Play(rig)
        starts.append(_seconds(play.start))
        play.stop()
    cells = [f"{played:.0%} ({least:.0%})" for played, least in skating(rig).values()]
    return f"| `{name}` | {set_up:.2f} s | {sorted(starts[1:])[1]:.2f} s | {' | '.join(cells)} |"


def main() -> None:
    if not CORPUS.is_dir():
        print(f"Skipped: the corpus is not at {CORPUS}.")
        return
    tp_controller.register()
    rows = [_row(name) for name in RIGS]
    print("| Rig | Set Up | Second Play | Walk | Run |\n|---|---|---|---|---|", *rows, sep="\n")
