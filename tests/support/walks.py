"""The mover's fuzz: random walks, and what must hold on every one."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from support import shapes
from support.oracle import Array, Oracle, segment_distances
from tp_controller.maths.vectors import Vec3
from tp_controller.physics.collision import World
from tp_controller.physics.mover import Mover
from tp_controller.settings.tuning import Tuning, scaled_defaults

DT = 1 / 60
PENETRATION = 0.005
JITTER = 0.0001


@dataclass
class Walk:
    path: list[Vec3] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)
    deepest: float = 0.0  # in a 1.8 m character's lengths


def seeded_walk(seed: int, ticks: int = 1000) -> Walk:
    """Through rubble, at one of several sizes, near the origin or far from it; some with movers."""
    if seed % 5 == 4:
        return machinery_walk(seed, ticks)
    rng = random.Random(seed)
    size = rng.choice([1.0, 1.0, 1.0, 0.1 / 1.8, 100 / 1.8])
    away = rng.choice([0.0, 0.0, 10_000.0])
    shape = shapes.rubble(seed)
    place = shapes.matrix((away, -away, away / 10), scale=(size * rng.choice([1, -1]), size, size))

    def build() -> World:
        world = World(size)
        world.add(shapes.mesh_of(shape), place[None])
        return world

    settings = scaled_defaults(size)
    if rng.random() < 0.3:
        settings["radius"] = rng.uniform(0.15, 0.45) * size
        settings["step_height"] = rng.uniform(0.0, 0.6) * size
        settings["slope_limit"] = math.radians(rng.uniform(20, 70))
    x, y, z = shapes.moved(np.array([rng.uniform(-4, 4), rng.uniform(-4, 4), 3]), place).tolist()
    tuning = Tuning(**settings)  # type: ignore[arg-type]
    return checked_walk(build, Oracle(shapes.moved(shape, place)), tuning, (x, y, z), seed, ticks)


def level_walks(shape: Array, spawn: Vec3) -> Callable[..., Walk]:
    """Walks through a given level, by seed."""
    oracle = Oracle(shape)

    def walk(seed: int, ticks: int = 3000) -> Walk:
        return checked_walk(lambda: shapes.world_of(shape), oracle, Tuning(), spawn, seed, ticks)

    return walk


def machinery_walk(seed: int, ticks: int = 1000) -> Walk:
    """Through rubble in which blocks swing and spin. They may crush, but never unreported."""
    rng = np.random.default_rng(seed)
    shape, tuning = shapes.rubble(seed), Tuning()
    world = shapes.world_of(shape)
    blocks = []
    for _ in range(4):
        half = rng.uniform((0.05, 0.5, 0.1), (1.5, 2, 1))
        centre, swing = (
            rng.uniform((-4, -4, 0), (4, 4, 1)),
            rng.uniform(-2, 2, 3) * rng.integers(0, 2, 3),
        )
        spin, rate = (
            rng.uniform(-1.5, 1.5, 3) * (rng.random(3) < (0.2, 0.2, 0.6)),
            rng.uniform(0.3, 3),
        )
        times = np.arange(ticks + 1) * DT
        poses = [shapes.matrix(centre + swing * math.sin(rate * t), spin * t) for t in times]
        block = shapes.box(-half, half)
        blocks.append((world.add_moving(shapes.mesh_of(block), poses[0]), block, np.array(poses)))
    walk, mover = Walk(), Mover(world, (0, 0, 3))
    if not mover.place(tuning, mover.position):
        walk.faults.append(("start", "no room"))
    crushed = []
    for tick in range(ticks):
        if tick % 40 == 0:
            x, y = (rng.normal(size=2) * rng.choice([0, 1, 4])).tolist()
        for body, _, poses in blocks:
            body.move(poses[tick + 1])
        mover.move(tuning, (x, y), DT, 5.0 if mover.grounded and rng.random() < 0.01 else None)
        walk.path.append(mover.position)
        crushed.append(mover.crushed)
    path, up, oracle = np.array(walk.path), np.array([0, 0, 1.0]), Oracle(shape)
    gaps = oracle.gaps(path)
    for _, block, poses in blocks:
        for triangle in block:
            now = np.einsum("tij,cj->tci", poses[1:, :3, :3], triangle) + poses[1:, None, :3, 3]
            room = segment_distances(path + 0.3 * up, path + 1.5 * up, now) - 0.3
            gaps = np.where(crushed, gaps, np.minimum(gaps, room))
    straight = np.linalg.norm(np.diff(path, axis=0), axis=1) < 0.6
    crossed = oracle.segments(path[:-1] + 0.9 * up, path[1:] + 0.9 * up, 1e-3) == 0
    checks = {
        "NaN": ~np.isfinite(path).all(axis=1),
        "penetration": gaps < -PENETRATION,
        "escape": crossed & straight,
    }
    _judge(walk, checks, gaps)
    return walk


def _judge(walk: Walk, checks: dict[str, Array], gaps: Array) -> None:
    walk.deepest = max(0.0, -gaps.min())
    for kind, failed in checks.items():
        for tick in np.flatnonzero(failed)[:1]:
            walk.faults.append((kind, f"tick {tick}, gap {gaps[tick] * 1000:.2f} mm"))


def checked_walk(
    build: Callable[[], World], oracle: Oracle, tuning: Tuning, start: Vec3, seed: int, ticks: int
) -> Walk:
    walk = Walk()
    mover = Mover(build(), start)
    if not mover.place(tuning, start):
        walk.faults.append(("start", f"no room at {start}"))
        return walk
    walk.path, heights, grounded, legs = _play(mover, tuning, start, seed, ticks)
    path, size = np.array(walk.path), tuning.size
    if not np.isfinite(path).all():
        walk.faults.append(("NaN", "in the path"))
        return walk
    gaps = np.empty(len(path))
    for height in np.unique(heights):
        gaps[heights == height] = oracle.gaps(path[heights == height], tuning.radius, height) / size
    steps = np.diff(path, axis=0) / size
    centres = path + np.outer(heights / 2, (0, 0, 1))
    # A longer move may rightly have bent round a corner.
    straight = np.linalg.norm(steps, axis=1) * size < 2 * tuning.radius
    crossed = oracle.segments(centres[:-1], centres[1:], 1e-3 * size) == 0
    motionless = np.abs(steps).max(axis=1) < 1e-7
    hung = motionless & ~grounded[1:]
    checks = {
        "penetration": gaps < -PENETRATION,
        "escape": crossed & straight,
        "hovering": grounded & (gaps > PENETRATION),
        "hanging": hung[2:] & hung[1:-1] & hung[:-2],
        "jitter": _jitter(steps, legs),
    }
    _judge(walk, checks, gaps)
    if not _can_leave(mover, tuning):
        walk.faults.append(("dead end", f"at {walk.path[-1]}"))
    if seed % 8 == 0:
        again = build()
        again.warm(start)  # which cells happen to be open must not matter
        if _play(Mover(again, start), tuning, start, seed, ticks)[0] != walk.path:
            walk.faults.append(("replay", "the same input gave another path"))
    return walk


def _play(
    mover: Mover, tuning: Tuning, start: Vec3, seed: int, ticks: int
) -> tuple[list[Vec3], Array, Array, Array]:
    """Legs of steady input. Returns each tick's position, height, grounded flag and leg."""
    rng = random.Random(seed)
    mover.place(tuning, start)
    rows: list[tuple[Vec3, float, bool, int]] = []
    height, leg = tuning.height, 0
    while len(rows) < ticks:
        leg += 1
        angle = rng.uniform(0, math.tau)
        speed = rng.choice([0, 0.2, 1, 2, 2, 5, 5, 5, 8, 8, 30]) * tuning.size
        wanted = (speed * math.cos(angle), speed * math.sin(angle))
        jump = tuning.jump_speed if rng.random() < 0.3 and mover.grounded else None
        if rng.random() < 0.1:
            height = 0.6 * tuning.height
        elif mover.has_headroom(tuning, tuning.height):
            height = tuning.height
        for _ in range(rng.randint(5, 90)):
            mover.move(tuning, wanted, DT, jump, height)
            rows.append((mover.position, height, mover.grounded, leg))
            jump = None
        if mover.position[2] < mover.world.lowest:  # off the edge of an open level
            break
    path, heights, grounded, legs = zip(*rows, strict=True)
    return list(path), np.array(heights), np.array(grounded), np.array(legs)


def _jitter(steps: Array, legs: Array) -> Array:
    """Ticks that begin a third of a second of steady input spent going to and fro."""
    found = np.zeros(len(steps), bool)
    for at in range(0, len(steps) - 20, 5):
        if legs[at] != legs[at + 20]:
            continue
        window = steps[at : at + 20]
        moves = window[np.linalg.norm(window, axis=1) > JITTER]
        reversals = ((moves[1:] * moves[:-1]).sum(axis=1) < 0).sum()
        travelled = np.linalg.norm(moves, axis=1).sum()
        found[at] = reversals >= 3 and np.linalg.norm(window.sum(axis=0)) < travelled / 4
    return found


def _can_leave(mover: Mover, tuning: Tuning) -> bool:
    """Whether walking or jumping in some direction gets it a radius away."""
    start = mover.position
    for turn in range(32):
        angle, speed = turn * math.tau * 5 / 16, 3 * tuning.size
        jump = tuning.jump_speed if turn >= 16 and mover.grounded else None
        for _ in range(20):
            mover.move(tuning, (speed * math.cos(angle), speed * math.sin(angle)), DT, jump)
            jump = None
            if math.dist(mover.position, start) > tuning.radius:
                return True
    return False
