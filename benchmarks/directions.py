"""Directed crowds: live play against Blender's playback of their take, and Bake Directions."""

import math
import sys
import time
from typing import Any

import bpy
import numpy as np

import tp_controller
from support import moves
from tp_controller import api

clock = time.process_time
OPERATORS: Any = bpy.ops
LIVE_CROWD, LIVE_FRAMES, LIVE_TARGET = 20, 240, 1.75
BAKED_SECONDS, BAKE_TARGET = 60, 120
BAKED_CROWDS = ((25, True), (100, False), (100, True), (200, True))
"""How many, and whether with foot placement. The peak memory needs them in rising order."""


def _wanderers(count: int, foot_ik: bool, frames: int, rate: int) -> list[Any]:
    """As many to the square metre, whatever their number."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    context: Any = bpy.context
    context.scene.render.fps, context.scene.frame_end = rate, frames + 1
    moves.floor()
    rig = moves.mannequin(foot_ik=foot_ik)
    context.view_layer.objects.active = rig
    OPERATORS.tp_controller.add_crowd(count=count)
    bpy.data.batch_remove([rig, *rig.children])
    return [each for each in bpy.data.objects if each.pose]


def _clocks() -> Any:
    """Elapsed time, and CPU time, which also counts Blender's worker threads."""
    return np.array([time.perf_counter(), time.process_time()])


def live(foot_ik: bool) -> Any:
    """Seconds a frame by both clocks: playing, and playing the take of that back."""
    crowd = _wanderers(LIVE_CROWD, foot_ik, 2 * LIVE_FRAMES, 60)
    with api.Play(crowd[0]) as play:
        for frame in range(2 * LIVE_FRAMES):
            if frame == LIVE_FRAMES:
                start = _clocks()
            play.step()
            play.show()
        playing = _clocks() - start
    api.bake(play.take, crowd[0])
    scene, start = bpy.data.scenes[0], _clocks()
    for frame in range(LIVE_FRAMES, 2 * LIVE_FRAMES):
        scene.frame_set(frame)
    return np.array([playing, _clocks() - start]) / LIVE_FRAMES


def bake(count: int, foot_ik: bool, seconds: int = BAKED_SECONDS) -> float:
    _wanderers(count, foot_ik, 24 * seconds, 24)
    start = clock()
    OPERATORS.tp_controller.bake_directions()
    return clock() - start


def _peak_megabytes() -> str:
    """Of the whole process so far, where the system tells."""
    if sys.platform != "linux":
        return ""
    import resource

    return str(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)


def main() -> None:
    tp_controller.register()
    print(f"| {LIVE_CROWD} wanderers | Play, ms | Playback, ms | Ratio ({LIVE_TARGET}) | By CPU |")
    print("|---|---|---|---|---|")
    for foot_ik in (True, False):
        playing, playback = np.median([live(foot_ik) for _ in range(3)], axis=0) * 1e3
        elapsed, used = playing / playback
        figures = f"{playing[0]:.1f} | {playback[0]:.1f} | {elapsed:.2f} | {used:.2f}"
        print(f"| Foot placement {'on' if foot_ik else 'off'} | {figures} |", flush=True)
    print(
        f"\n| Wanderers | Foot placement | Baking, s (100 in {BAKE_TARGET}) | Each, s | Peak MB |"
    )
    print("|---|---|---|---|---|")
    for count, foot_ik in BAKED_CROWDS:
        seconds = bake(count, foot_ik)
        figures = f"{math.ceil(seconds)} | {seconds / count:.2f} | {_peak_megabytes()}"
        print(f"| {count} | {'on' if foot_ik else 'off'} | {figures} |", flush=True)
