"""The collision world's share of the time to the first frame, and its memory."""

import ctypes
import gc
import mmap
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from support import shapes
from tp_controller.physics.collision import Mesh, World

from .mover_timing import DT, TUNING, clock, rock, scattered, started, terrain, world_with


def _resident() -> float:
    """Megabytes of this process, after giving back what is free. Linux only."""
    gc.collect()
    getattr(ctypes.CDLL(None), "malloc_trim", lambda pad: 0)(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6


def _start(name: str, placements: Sequence[tuple[Mesh, NDArray[Any]]]) -> None:
    begin = clock()
    world = World()
    for mesh, matrices in placements:
        world.add(mesh, matrices)
    started(world, 0, 0)
    print(f"| {name} | {clock() - begin:.3f} |", flush=True)


def _long_walk() -> None:
    """Up and down a million triangles until every one has been near."""
    mesh = shapes.grid_mesh(707, 0.25, shapes.hills)
    before = _resident()
    mover = started(world_with(mesh), -85, -85)
    print(f"| At the start | {_resident() - before:.0f} |")
    for lane in range(24):
        for wanted, ticks in (((8.0 * (-1) ** lane, 0.0), 1275), ((0.0, 8.0), 53)):
            for _ in range(ticks):
                mover.move(TUNING, wanted, DT)
        if lane % 6 == 5:
            print(f"| After {(lane + 1) * 0.177:.1f} km | {_resident() - before:.0f} |", flush=True)


def main() -> None:
    print("| From arrays to a placed mover | Seconds |\n|---|---|")
    for triangles in (10**5, 10**6, 10**7):
        _start(f"Terrain, {triangles:,}", [(terrain(triangles), np.eye(4)[None])])
    mesh = terrain(10**6)
    shuffled = Mesh("", mesh.vertices, np.random.default_rng(0).permutation(mesh.triangles))
    _start("Terrain, 1,000,000 in random order", [(shuffled, np.eye(4)[None])])
    matrices, small = scattered(), rock(7)
    _start("10,000 instances of 968 triangles", [(rock(), matrices)])
    copies = [Mesh("", small.vertices.copy(), small.triangles.copy()) for _ in matrices]
    _start("10,000 meshes of 98 triangles", list(zip(copies, matrices[:, None], strict=True)))
    if sys.platform == "linux":
        print("\n| A walk over 1M triangles | Megabytes |\n|---|---|")
        _long_walk()
