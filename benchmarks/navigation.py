"""Finding routes in the real levels: at once, and spread over the ticks of a play."""

import math
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

import tp_controller
from support import corpus, levels, moves, routes, shapes
from tp_controller import api
from tp_controller.physics.collision import World
from tp_controller.physics.navigation import Navigator
from tp_controller.tick import TICK

_RUNS = 3


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.thread_time()
    work()
    return 1e3 * (time.thread_time() - start)


def _warmed(triangles: Any, spawn: Any) -> World:
    world = shapes.world_of(triangles)
    world.warm(spawn)
    return world


def _ticks(spec: Any, world: World, wanted: list[Any]) -> tuple[list[float], list[int]]:
    """The follower's time on each tick, and each route's ticks of waiting, on one map."""
    times, waits = list[float](), list[int]()
    navigators = None
    for route in wanted:
        game, follower = routes.started(spec, world, route["from"], navigators)
        navigators = game.navigators
        follower.go_to(tuple(route["to"]))
        waits.append(0)
        while follower.status in ("searching", "following"):
            start = time.thread_time()
            intent = follower.steer()
            times.append(1e3 * (time.thread_time() - start))
            waits[-1] += follower.status == "searching"
            game.step(intent)
    return times, waits


def _row(spec: Any, name: str) -> list[str]:
    (triangles, spawn), wanted = levels.corpus_level(name), routes.corpus_routes(name)
    runs = []
    for _ in range(_RUNS):
        levels.corpus_level(name)
        rig = moves.capsule(at=spawn)
        finds = [partial(api.find_path, rig, each["to"], each["from"]) for each in wanted]
        runs.append([_milliseconds(each) for each in finds * 2])
    best = np.min(runs, axis=0)
    later, again = best[1 : len(wanted)], best[len(wanted) :]
    lengths = (sum(math.dist(a, b) for a, b in pairwise(each() or ())) for each in finds)
    longest = max(length / e["length"] for length, e in zip(lengths, wanted, strict=True))
    plays = [_ticks(spec, _warmed(triangles, spawn), wanted) for _ in range(_RUNS)]
    ticks = np.min([times for times, _ in plays], axis=0)
    survey = Navigator(_warmed(triangles, spawn), spec.tuning).survey(spawn, 63.0)
    return [
        name,
        f"{best[0]:.0f}",
        f"{np.median(later):.0f} / {later.max():.0f}",
        f"{np.median(again):.0f} / {again.max():.0f}",
        f"{ticks.max():.1f}",
        f"{max(plays[0][1]) * TICK:.1f}",
        f"{longest:.2f}",
        f"{_milliseconds(survey.finish) / 1e3:.1f}",
    ]


def main() -> None:
    if not corpus.CORPUS.is_dir():
        print(f"Skipped: the real levels are not at {corpus.CORPUS}.")
        return
    tp_controller.register()
    spec = routes.capsule_spec()
    rows = [_row(spec, name) for name in corpus.LEVELS]
    print(
        "| Level | First route, ms | Later ones, median / worst | Asked again, median / worst "
        "| Worst tick, ms | Longest wait, s | Length over Recast's, worst | Show Reach, s |\n"
        + "|---" * 8
        + "|"
    )
    for row in rows:
        print(f"| {' | '.join(row)} |")
