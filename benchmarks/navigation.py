"""Finding routes in the real levels: at once, and spread over the ticks of a play."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import tp_controller
from support import corpus, levels, routes, shapes
from tp_controller.physics.collision import World
from tp_controller.physics.navigation import Navigator

_RUNS = 3


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.thread_time()
    work()
    return 1e3 * (time.thread_time() - start)


def _warmed(triangles: Any, spawn: Any) -> World:
    world = shapes.world_of(triangles)
    world.warm(spawn)
    return world


def _ticks(spec: Any, world: World, wanted: list[Any]) -> list[float]:
    """Of the follower alone, on each tick of every route, with one map for all."""
    times: list[float] = []
    navigators = None
    for route in wanted:
        game, follower = routes.started(spec, world, route["from"], navigators)
        navigators = game.navigators
        follower.go_to(tuple(route["to"]))
        while follower.status in ("searching", "following"):
            start = time.thread_time()
            intent = follower.steer()
            times.append(1e3 * (time.thread_time() - start))
            game.step(intent)
    return times


def _row(spec: Any, name: str) -> list[str]:
    (triangles, spawn), wanted = levels.corpus_level(name), routes.corpus_routes(name)
    runs = []
    for _ in range(_RUNS):
        navigator = Navigator(_warmed(triangles, spawn), spec.tuning)
        finds = [partial(navigator.find, tuple(e["from"]), tuple(e["to"])) for e in wanted]
        runs.append([_milliseconds(each) for each in finds * 2])
    best = np.min(runs, axis=0)
    later, again = best[1 : len(wanted)], best[len(wanted) :]
    longest = max(each().length / e["length"] for each, e in zip(finds, wanted, strict=True))
    ticks = np.min([_ticks(spec, _warmed(triangles, spawn), wanted) for _ in range(_RUNS)], axis=0)
    survey = Navigator(_warmed(triangles, spawn), spec.tuning).survey(spawn, 63.0)
    return [
        name,
        f"{best[0]:.0f}",
        f"{np.median(later):.0f} / {later.max():.0f}",
        f"{np.median(again):.0f} / {again.max():.0f}",
        f"{ticks.max():.1f}",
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
        "| Worst tick, ms | Length over Recast's, worst | Show Reach, s |\n" + "|---" * 7 + "|"
    )
    for row in rows:
        print(f"| {' | '.join(row)} |")
