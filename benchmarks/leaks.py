"""What 200 rounds of Play and Stop, and an hour of play, leave behind in the playground."""

import itertools
import os
import sys
from pathlib import Path
from typing import Any

import bpy

import tp_controller
from support.census import census
from support.takes import everything
from tp_controller import api
from tp_controller.tick import TICK_RATE

ROUNDS = 200
MINUTES = 60
_TICKS_A_REDRAW = 4
_STATISTICS = Path("/proc/self/statm")


def _row(moment: str) -> None:
    blocks, handlers, objects = census()
    resident = int(_STATISTICS.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    counts = f"{blocks} | {handlers} | {objects:,} | {sys.getallocatedblocks():,}"
    print(f"| {moment} | {counts} | {resident:.1f} MB |", flush=True)


def _play(play: api.Play, commands: Any, ticks: int) -> None:
    for tick in range(ticks):
        play.step(next(commands))
        if tick % _TICKS_A_REDRAW == 0:
            play.show(0.5)


def _rounds(rig: Any, commands: Any) -> None:
    for done in range(1, ROUNDS + 1):
        with api.Play(rig) as play:
            _play(play, commands, 24)
        del play
        if done in (10, ROUNDS // 2, ROUNDS):
            _row(f"After round {done}")


def _hour(rig: Any, commands: Any) -> None:
    with api.Play(rig) as play:
        for minute in range(1, MINUTES + 1):
            _play(play, commands, 60 * TICK_RATE)
            if minute == 1 or minute % 15 == 0:
                _row(f"In play, minute {minute}")
    del play
    _row("After that play")


def main() -> None:
    if not _STATISTICS.exists():
        print("Skipped: memory is read from /proc, which only Linux has.")
        return
    tp_controller.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = api.add_playground()
    api.set_up(rig)
    commands = itertools.cycle(everything())
    print("| Moment | Data-blocks | Handlers | Python objects | Python allocations | Resident |")
    print("|---|---|---|---|---|---|")
    _row("Before any play")
    _rounds(rig, commands)
    _hour(rig, commands)
