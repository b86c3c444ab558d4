"""A whole frame of play against Blender's own playback of one action on the same rig."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import bpy

import tp_controller
from support import blockout, corpus, rigs
from tp_controller import api
from tp_controller.blender import compat

clock = time.perf_counter
"""Elapsed time: CPU time would count Blender's worker threads spinning while Python runs."""
FRAMES = 120
ROUNDS = 9
RUN = api.Command(move=(0, 1), look=(0.004, 0))
"""In a wide circle, so that the body, the mover and the camera all have work."""
JOG = api.Command(move=(0, 0.75), look=(0.004, 0))
"""Half way between walking and running, so that two clips play."""


def frame_time(frame: Callable[[], object], warm_up: int = 70) -> float:
    """Milliseconds."""
    for _ in range(warm_up):
        frame()
    start = clock()
    for _ in range(FRAMES):
        frame()
    return (clock() - start) / FRAMES * 1e3


def playing(rig: Any, command: api.Command = RUN) -> float:
    with api.Play(rig) as play:
        return frame_time(lambda: (play.step(command), play.show()))


def _playing_back(rig: Any, action: Any) -> float:
    scene: Any = bpy.context.scene
    compat.assign(rig.animation_data, action)
    first, last = (int(frame) for frame in action.frame_range)
    frames = (first + count % (last - first) for count in range(10**9))
    return frame_time(lambda: scene.frame_set(next(frames)), 10)


def _measure(label: str, rig: Any, action: Any, command: api.Command = RUN) -> None:
    """Rounds take turns, so that a busy machine slows both sides alike."""
    pairs = [(_playing_back(rig, action), playing(rig, command)) for _ in range(ROUNDS)]
    back, play = (statistics.median(column) for column in zip(*pairs, strict=True))
    ratio = statistics.median(b / a for a, b in pairs)
    print(f"| {label} | {back:.2f} | {play:.2f} | {ratio:.2f} |", flush=True)


def main() -> None:
    tp_controller.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    is_corpus = corpus.CORPUS.is_dir()
    print("quaternius-ual" if is_corpus else "The mannequin, as the corpus is absent", end="")
    print(", running, with default settings\n")
    rig = corpus.load_rig("quaternius-ual") if is_corpus else rigs.mannequin()
    blockout.block("Floor", (100, 100, 1), location=(0, 0, -1))
    clips = api.set_up(rig).clips
    action = bpy.data.actions[clips["run"]]

    print("| Scene | Playback, ms | Play, ms | Ratio |\n|---|---|---|---|")
    _measure(
        f"As imported: {len(bpy.data.actions)} actions, {len(clips)} of them in use", rig, action
    )
    _measure("Blending walk and run", rig, action, JOG)
    api.configure(rig, foot_ik=False)
    _measure("With foot placement off", rig, action)
    api.configure(rig, foot_ik=True)
    for number in range(200):
        unused = action.copy()
        unused.name = f"Take {number}"
    _measure("With 200 more actions", rig, action)
    first = blockout.block(location=(0, 60, 0))
    for number in range(1, 2000):
        place = (number % 50 * 3.0 - 75.0, 60.0 + number // 50 * 3.0, 0.0)
        blockout.add(f"Block {number}", first.data, location=place)
    _measure("And 2,000 static objects", rig, action)
    tp_controller.unregister()
