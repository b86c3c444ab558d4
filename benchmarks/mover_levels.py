"""The mover with the camera: on real levels, and while trees are being built in heavy ones."""

import math
import random
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from support import corpus, levels, shapes
from support.cameras import subject
from tp_controller.game.cameras.orbit import OrbitCamera
from tp_controller.maths.vectors import Vec2, Vec3
from tp_controller.physics.mover import Mover

from .mover_timing import DT, TUNING, circle, clutter, scan, started, terrain, timed, world_with

Input = tuple[Vec2, Vec2, bool]  # velocity, look, jump
_RUNS = 3


def _wandering(ticks: int) -> Iterator[Input]:
    """Runs in a new direction every second or so, often into walls; looks round; jumps."""
    rng = random.Random(1)
    while ticks > 0:
        angle, look = (
            rng.uniform(0, math.tau),
            (rng.uniform(-0.03, 0.03), rng.uniform(-0.004, 0.004)),
        )
        jump, length = rng.random() < 0.2, rng.randint(30, 90)
        for tick in range(length):
            yield (5 * math.cos(angle), 5 * math.sin(angle)), look, jump and tick == 0
        ticks -= length


def _play(mover: Mover, inputs: list[Input]) -> NDArray[Any]:
    start = mover.position
    camera = OrbitCamera(mover.world)
    camera.reset(subject(TUNING, start, 0.0))

    def tick(given: Input) -> None:
        wanted, look, jump = given
        camera.turn(TUNING, look, 0.0)
        mover.move(TUNING, wanted, DT, TUNING.jump_speed if jump and mover.grounded else None)
        camera.follow(subject(TUNING, mover.position, 0.0, True), DT)

    def respawning() -> Iterator[Input]:
        for given in inputs:
            if mover.position[2] < mover.world.lowest:
                mover.place(TUNING, start)
                camera.reset(subject(TUNING, start, 0.0))
            yield given

    return timed(tick, respawning())


def _report(name: str, start: Callable[[], Mover], inputs: list[Input]) -> None:
    """Every run does the same work in the same tick, so a tick's best time is its own cost."""
    times = np.min([_play(start(), inputs) for _ in range(_RUNS)], axis=0)
    median, p99, worst = np.percentile(times * 1e3, (50, 99, 100))
    print(f"| {name} | {median:.3f} | {p99:.2f} | {worst:.1f} |", flush=True)


def _orbiting(route: list[Vec2]) -> list[Input]:
    return [(wanted, (0.02, 0.0), False) for wanted in route]


def _spawned(shape: NDArray[Any], spawn: Vec3) -> Mover:
    mover = Mover(shapes.world_of(shape), spawn)
    mover.world.warm(spawn)
    mover.place(TUNING, spawn)
    return mover


def main() -> None:
    real = {name: levels.corpus_level(name) for name in corpus.LEVELS if corpus.CORPUS.is_dir()}
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if not real:
        print(f"The real levels are skipped: they are not at {corpus.CORPUS}.\n")
    print("| Milliseconds a tick, mover and camera | Median | p99 | Worst |\n|---|---|---|---|")
    for name, level in real.items():
        _report(name, partial(_spawned, *level), list(_wandering(10_000)))
    land, ground = terrain(10**6), scan()
    sprint, lap = _orbiting(circle(300, 8, 6000)), _orbiting(circle(2, 5, 300))
    _report("Terrain, 1M, sprinting", lambda: started(world_with(land), 300, 0), sprint)
    _report("1 cm scan, running", lambda: started(world_with(ground), 2, 0), lap)
    _report("10,000 rocks, 10M triangles", lambda: started(clutter(), 0, 0), list(_wandering(3000)))
