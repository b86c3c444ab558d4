"""What foot placement achieves, and what it adds to a frame."""

import statistics
from typing import Any

import bpy
import numpy as np

import tp_controller
from support import corpus, footwork, rigs
from tp_controller import api

from .frame import clock

ROUNDS = 7
_GROUNDS = {
    "Stairs": footwork.STAIRS,
    "20 degrees": footwork.RAMP_20,
    "40 degrees": footwork.RAMP_40,
}


def _frame_time(rig: Any, commands: list[api.Command], foot_ik: bool) -> float:
    api.configure(rig, foot_ik=foot_ik)
    with api.Play(rig) as play:
        # The first use of each clip writes its keys, which is no part of a steady frame.
        for command in footwork.run(0.5) + footwork.hold(0.1, pressed={"respawn"}):
            play.step(command)
            play.show()
        start = clock()
        for command in commands:
            play.step(command)
            play.show()
        return (clock() - start) / len(commands) * 1e3


def _cost(rig: Any, commands: list[api.Command]) -> float:
    """Leaves foot placement on."""
    pairs = [[_frame_time(rig, commands, is_on) for is_on in (False, True)] for _ in range(ROUNDS)]
    return statistics.median(on - off for off, on in pairs)


def _report(name: str, rig: Any) -> None:
    on, off = footwork.with_and_without(rig, footwork.wander())
    speed = api.settings(rig).walk_speed
    slides = [track.ball_speeds[track.planted()].mean() / speed for track in (on, off)]
    print(
        f"{name}: planted toes move at {slides[0]:.1%} of walking speed ({slides[1]:.1%} without)"
    )
    print(f"Flat ground adds {_cost(rig, footwork.run(2.5)):.2f} ms a frame\n")
    print("| Ground | Gait | Median gap, cm | Largest gap, cm |\n|---|---|---|---|")
    for label, ascent in _GROUNDS.items():
        ground = footwork.add_hill(ascent, on.size)
        for gait, commands in (("walk", footwork.walk(9)), ("run", footwork.run(3))):
            track = footwork.watch(rig, commands)
            gaps = np.abs(footwork.sole_gaps(track, ground)[footwork.touching(track)]) * 100
            print(f"| {label} | {gait} | {np.median(gaps):.1f} | {gaps.max():.1f} |", flush=True)
        if ascent is footwork.STAIRS:
            stairs = _cost(rig, footwork.run(1.8))
        bpy.data.objects.remove(bpy.data.objects["Hill"])
    print(f"\nRunning over stairs adds {stairs:.2f} ms a frame\n")


def main() -> None:
    tp_controller.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    _report("Mannequin", rigs.mannequin())
    if corpus.CORPUS.is_dir():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        _report("quaternius-ual", corpus.load_rig("quaternius-ual"))
    tp_controller.unregister()
