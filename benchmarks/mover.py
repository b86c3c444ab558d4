"""One mover's tick beside Jolt's character controller, on the same meshes and routes."""

import importlib
import importlib.util
import math
from collections.abc import Callable

import numpy as np

from support import shapes
from tp_controller.maths.vectors import Vec2, Vec3
from tp_controller.physics.collision import Mesh

from .mover_timing import DT, TUNING, circle, scan, started, terrain, timed, world_with

_TURNS = 5  # the two take turns, so that a change in the machine's speed affects both


def _jolt(mesh: Mesh, start: Vec3) -> Callable[[Vec2], None]:
    """Jolt's tick for a character at the start. Jolt has Y up."""
    world = importlib.import_module("culverin").PhysicsWorld()
    vertices = np.ascontiguousarray(mesh.vertices[:, (0, 2, 1)] * np.array((1, 1, -1), np.float32))
    world.create_mesh_body((0, 0, 0), (0, 0, 0, 1), vertices, mesh.triangles.astype(np.uint32))
    world.step(DT)
    character = world.create_character(
        (start[0], start[2] + TUNING.height / 2 + 0.02, -start[1]),
        height=TUNING.height,
        radius=TUNING.radius,
        step_height=TUNING.step_height,
        max_slope=math.degrees(TUNING.slope_limit),
    )
    fall = 0.0

    def tick(wanted: Vec2, _keep_alive: object = world) -> None:
        nonlocal fall
        fall = (0.0 if character.is_grounded() else fall) + TUNING.gravity * DT
        character.move((wanted[0], -fall, -wanted[1]), DT)

    return tick


def _compare(name: str, mesh: Mesh, start: Vec2, route: list[Vec2], jolt_ticks: int = 0) -> None:
    mover = started(world_with(mesh), *start)
    start = mover.position[:2]
    ours, theirs = [], []
    jolt_tick = _jolt(mesh, mover.position)
    part = len(route) // _TURNS
    jolt_part = (jolt_ticks or len(route)) // _TURNS
    for turn in range(_TURNS):
        leg = route[turn * part : (turn + 1) * part]
        ours += list(timed(lambda wanted: mover.move(TUNING, wanted, DT), leg) * 1e6)
        theirs += list(timed(jolt_tick, route[turn * jolt_part : (turn + 1) * jolt_part]) * 1e6)
    # A mover that was stuck or falling would be timed on easier work.
    goal = np.array(start) + np.sum(route[: _TURNS * part], axis=0) * DT
    if math.dist(goal, mover.position[:2]) > 0.01 or not mover.grounded:
        raise RuntimeError(f"{name}: the mover ended at {mover.position}, not at {goal}")
    print(
        f"| {name} | {np.median(ours):.1f} | {np.mean(ours):.1f} | {np.median(theirs):.1f} "
        f"| {np.mean(theirs):.1f} | {np.median(ours) / np.median(theirs):.3g} |",
        flush=True,
    )


def main() -> None:
    if importlib.util.find_spec("culverin") is None:
        print("Skipped: Jolt is not installed. Run `python tools/bench.py`.")
        return
    print("| Microseconds a tick | Median | Mean | Jolt median | Jolt mean | Ratio of medians |")
    print("|---|---|---|---|---|---|")
    for triangles in (10_000, 100_000, 1_000_000):
        _compare(f"Terrain, {triangles:,}", terrain(triangles), (25, 0), circle(25, 5, 6000))
    up_and_down = ([(3.0, 0.0)] * 200 + [(-3.0, 0.0)] * 200) * 10
    _compare("Stairs", shapes.mesh_of(shapes.stairs(40, half_width=2)), (0.1, 0), up_and_down)
    _compare("1 cm scan, first lap", scan(), (2, 0), circle(2, 2, 375), jolt_ticks=150)
    _compare("1 cm scan, ten laps", scan(), (2, 0), circle(2, 2, 3750), jolt_ticks=150)
