"""From Play to the first frame, and what the camera and moving colliders add to a tick."""

import math
import random
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
import numpy as np

import tp_controller
from support import blockout, corpus, meadows, shapes
from support.cameras import subject
from tp_controller import api
from tp_controller.blender.colliders.scene_colliders import SceneColliders
from tp_controller.game.cameras.orbit import OrbitCamera
from tp_controller.maths.vectors import forward_of
from tp_controller.physics.mover import Mover
from tp_controller.settings.tuning import Tuning
from tp_controller.tick import TICK

clock = time.perf_counter
TICKS = 6000


def _new_file() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def _terrain(triangles: int, quads: bool = True) -> None:
    mesh = shapes.grid_mesh(math.isqrt(triangles // 2), 0.25, shapes.hills)
    blockout.add("Terrain", blockout.mesh_data(mesh, quads))


def _rock(**properties: Any) -> Any:
    mesh = shapes.grid_mesh(22, 0.05, lambda x, y: 0.4 - x * x - y * y)
    return blockout.add("Rock", blockout.mesh_data(mesh, quads=True), **properties)


def _scattered_rocks(side: int) -> None:
    blockout.scatter("Rocks", _rock(), side, 3.0)


def _objects(own_meshes: bool) -> None:
    first = blockout.block()
    for number in range(1, 10_000):
        data = first.data.copy() if own_meshes else first.data
        place = (number % 100 * 3.0, number // 100 * 3.0, 0.0)
        blockout.add(f"Block {number}", data, location=place)


def _collection_instances() -> None:
    asset = blockout.collection("Asset")
    _rock(into=asset)
    for number in range(10_000):
        place = (number % 100 * 3.0, number // 100 * 3.0, 0.0)
        blockout.instance(asset, f"Rock {number}", location=place)


def _scene_of(build: Callable[[], object]) -> Any:
    """Returns an Empty to play, in a scene that Blender has evaluated, as it would have to draw."""
    _new_file()
    build()
    player = blockout.add("Player", location=(0, 0, 2))
    bpy.context.evaluated_depsgraph_get()
    return player


def _first_frame(name: str, build: Callable[[], object]) -> None:
    player = _scene_of(build)
    begin, outcome = clock(), ""
    try:
        with api.Play(player) as play:
            play.step()
            play.show()
            seconds = clock() - begin
    except api.Error:
        seconds, outcome = clock() - begin, ", to refuse it"
    print(f"| {name} | {seconds:.2f}{outcome} |", flush=True)


def _row(name: str, *columns: list[float]) -> None:
    cells = [f"{np.percentile(each, rank) * 1e3:.2f}" for each in columns for rank in (50, 99)]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _walk(level: str) -> None:
    """A run that turns at random and jumps now and then, with the view swinging after it."""
    _new_file()
    spawn = corpus.load_level(level)
    context: Any = bpy.context
    colliders = SceneColliders(context.scene, context.view_layer, (), 1.0)
    world, tuning, rng = colliders.world, Tuning(), random.Random(0)
    world.warm(spawn)
    mover, camera = Mover(world, spawn), OrbitCamera(world)
    both, alone, redraws = [], [], []
    for tick in range(TICKS):
        if tick == 0 or mover.position[2] < world.lowest:
            mover.place(tuning, spawn)
            pose = camera.reset(subject(tuning, mover.position, 0.0))
        if tick % 45 == 0:
            look = (rng.uniform(-0.04, 0.04), (rng.uniform(-0.5, 0.1) - pose.pitch) / 45)
        x, y = forward_of(camera.heading)
        jump = 5.0 if tick % 200 == 199 and mover.grounded else 0.0
        begin = clock()
        mover.move(tuning, (5 * x, 5 * y), TICK, jump_speed=jump)
        moved = clock()
        camera.turn(tuning, look, 0.0)
        earlier, pose = (
            pose,
            camera.follow(subject(tuning, mover.position, camera.heading, True), TICK),
        )
        followed = clock()
        camera.between(earlier, pose, 0.5)
        redraws.append(clock() - followed)
        both.append(followed - begin)
        alone.append(followed - moved)
    colliders.close()
    _row(level, both, alone, redraws)


def _platforms(name: str, count: int, build: Callable[[], object] = lambda: None) -> None:
    _new_file()
    character = build()
    for number in range(count):
        start, end = (number * 3.0, 90.0, 0.0), (number * 3.0, 90.0, 9.0)
        blockout.key(blockout.block(), "location", {1: start, 250: end})
    context: Any = bpy.context
    excluded = [character] if isinstance(character, bpy.types.Object) else []
    colliders = SceneColliders(context.scene, context.view_layer, excluded, 1.0)
    ticks = []
    for _ in range(600):
        begin = clock()
        colliders.advance()
        ticks.append(clock() - begin)
    colliders.close()
    _row(name, ticks)


def _tick(build: Callable[[], object]) -> float:
    """The median time of a tick of play, beside a lift, without drawing."""
    player = _scene_of(build)
    blockout.key(blockout.block(), "location", {1: (9, 0, 0), 250: (9, 0, 9)})
    ticks = []
    with api.Play(player) as play:
        for _ in range(600):
            begin = clock()
            play.step()
            ticks.append(clock() - begin)
    return float(np.median(ticks))


def _ignored_grass(source: str, then: str) -> None:
    ground, blade = meadows.meadow(source, then, cells=99)
    (blade or ground).tp_controller_collision = "IGNORE" if blade else "NO_INSTANCES"


def _ignored_particles(kind: str) -> None:
    drop = blockout.block("Drop", location=(90, 0, 0), tp_controller_collision="IGNORE")
    meadows.particles(meadows.ground(99), drop, 10_000, kind)


def _ignored_scatter() -> None:
    print("\n| 10,000 ignored instances | A tick, over one without them |\n|---|---|")
    for name, build in {
        "Swaying grass": partial(_ignored_grass, "object", "swayed"),
        "Swaying grass, realized": partial(_ignored_grass, "object", "swayed and realized"),
        "Swaying primitives, by Ignore Instances": partial(_ignored_grass, "primitive", "swayed"),
        "Falling particles": partial(_ignored_particles, "EMITTER"),
        "Hair particles": partial(_ignored_particles, "HAIR"),
    }.items():
        ratios = [_tick(build) / _tick(partial(meadows.ground, 99)) for _ in range(5)]
        print(f"| {name} | {np.median(ratios):.2f} |", flush=True)


def main() -> None:
    tp_controller.register()
    _scene_of(blockout.block)
    with api.Play(bpy.data.objects["Player"]):
        pass  # imports and caches, which would count against the first row only
    print("| Play to first frame | Seconds |\n|---|---|")
    for millions in (1, 3, 10):
        _first_frame(f"{millions}M triangles, as quads", partial(_terrain, millions * 10**6))
    _first_frame("1M triangles, as triangles", lambda: _terrain(10**6, quads=False))
    for side in (100, 1000):
        name = f"{side * side:,} Geometry Nodes instances of 968 triangles"
        _first_frame(name, partial(_scattered_rocks, side))
    _first_frame("10,000 collection instances", _collection_instances)
    _first_frame("10,000 objects that share a mesh", lambda: _objects(own_meshes=False))
    _first_frame("10,000 objects with a mesh each", lambda: _objects(own_meshes=True))

    print("\n| Moving the colliders, ms a tick | Median | p99 |\n|---|---|---|")
    _platforms("No platform, beside 10,000 objects", 0, lambda: _objects(own_meshes=False))
    for count in (3, 30, 300):
        _platforms(f"{count} platforms", count)
    _platforms("3 platforms beside 10,000 objects", 3, lambda: _objects(own_meshes=False))
    _platforms("The playground's 3, beside the mannequin", 0, api.add_playground)
    _ignored_scatter()

    if not corpus.CORPUS.is_dir():
        print("\nThe corpus is absent, so its levels are skipped.")
        return
    print("\n| Level, ms | Mover and camera | p99 | Camera | p99 | Camera for a redraw | p99 |")
    print("|---|---|---|---|---|---|---|")
    for level in corpus.LEVELS:
        _walk(level)
