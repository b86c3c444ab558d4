"""Plays a character of a .blend file by a script, and writes a take, a trace and a video."""

import difflib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from .. import api, register
from ..blender.frames import rate_of
from ..blender.modes import object_mode
from ..blender.properties import stored_on
from ..errors import Error
from ..input.script import InputScript, read_script
from ..play.directions_bake import is_played_out, ticks_to_end
from ..play.play import HostedPlay
from ..play.session import PlayOptions
from ..rig import direction_list, move_set
from ..rig.identify import checked_character
from ..takes.bake import BakeOptions, bake
from ..tick import TICK_RATE
from .console import ProgressPrinter
from .files import check_writable, open_blend, save_blend
from .video import VideoWriter

TRACE_VERSION = 1


class Outputs(NamedTuple):
    save: Path | None
    trace: Path | None
    video: Path | None
    may_overwrite: bool


def simulate(file: Path, rig_name: str, script_path: Path, outputs: Outputs) -> None:
    _check_apart(file, script_path, outputs)
    register()
    open_blend(file)
    context: Any = bpy.context
    scene, rig = context.scene, _find_rig(rig_name, file)
    script = read_script(script_path, move_set.buttons_for(stored_on(rig)))
    for character, steps in script.directions:
        directed = rig if character is None else _find_rig(character, file)
        rows = [direction_list.checked_step(directed, each.values, each.where) for each in steps]
        direction_list.store(directed, rows)
    for path in filter(None, (outputs.save, outputs.trace, outputs.video)):
        check_writable(path)

    play = HostedPlay(rig, script.seed, PlayOptions(runs_on=True))
    play.start()
    try:
        with _tracing(outputs.trace) as trace:
            _run(play, script, trace)
    finally:
        # What was played before an error or an interruption is kept.
        play.stop()
        baked, warnings = None, play.warnings
        if play.take.seconds and (outputs.save or outputs.video):
            options, layer = BakeOptions.of(scene), context.view_layer
            with object_mode(layer):
                baked = bake(play.take, rig, scene.frame_current, options, scene, layer)
            warnings += baked.warnings
            if outputs.save:
                save_blend(outputs.save)
        for warning in warnings:
            print(f"Warning: {warning}", flush=True)
    if outputs.video and baked:
        field_of_view = api.settings(rig).field_of_view
        with VideoWriter(scene, outputs.video, field_of_view, rate=rate_of(scene)) as video:
            video.add_take(baked)
        print(f"Wrote {outputs.video}", flush=True)


def _run(play: HostedPlay, script: InputScript, trace: Callable[[int, api.Snapshot], None]) -> None:
    context: Any = bpy.context
    title = f"Playing {script.ticks / TICK_RATE:g} s" if script.steps else "Following directions"
    least = script.ticks or ticks_to_end(context.scene, round(play.recording.first_frame))
    progress = ProgressPrinter(title, least)
    for tick, (command, damage) in enumerate(script if script.steps else _standing(play, least), 1):
        if damage:
            play.damage(damage)
        snapshot = play.step(command)
        trace(tick, snapshot)
        progress.show(min(tick, least), snapshot.state)
    position = ", ".join(f"{each:z.3f}" for each in snapshot.position)
    print(f"Ended at ({position}), {snapshot.state}, with {snapshot.health:g} health", flush=True)


def _standing(play: HostedPlay, least: int) -> Iterator[tuple[api.Command, float]]:
    """No input, for as long as Bake Directions would play."""
    while not is_played_out(play, least):
        yield api.Command(), 0.0


def _check_apart(file: Path, script: Path, outputs: Outputs) -> None:
    inputs = {"FILE.blend": file, "--script": script}
    named = inputs | {"--save": outputs.save, "--trace": outputs.trace, "--video": outputs.video}
    given = [(name, path) for name, path in named.items() if path is not None]
    for (one, first), (other, second) in combinations(given, 2):
        if other in inputs or not _is_same(first, second):
            continue
        if (one, other) != ("FILE.blend", "--save"):
            raise Error(f"{other} would overwrite {first}, which is {one}. Choose another name.")
        if not outputs.may_overwrite:
            raise Error(f"--save would overwrite {file}. Choose another name, or add --overwrite.")


def _is_same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return one.resolve() == other.resolve()


def _find_rig(name: str, file: Path) -> bpy.types.Object:
    context: Any = bpy.context
    objects = context.scene.objects
    alike = [each for each in objects if each.name.casefold() == name.casefold()]
    if found := objects.get(name) or (len(alike) == 1 and alike[0]):
        return checked_character(found)
    rigs = [each.name for each in objects if each.type == "ARMATURE"]
    near = dict.fromkeys([*difflib.get_close_matches(name, objects.keys()), *rigs[:5]])
    hint = " Try " + " or ".join(f'"{each}"' for each in near) + "." if near else ""
    raise Error(f'{file} has no object "{name}" in its scene "{context.scene.name}".{hint}')


@contextmanager
def _tracing(path: Path | None) -> Iterator[Callable[[int, api.Snapshot], None]]:
    if path is None:
        yield lambda *_: None
        return
    try:
        with path.open("w", encoding="utf-8", newline="\n") as lines:
            yield lambda tick, snapshot: print(json.dumps(_row(tick, snapshot)), file=lines)
    except OSError as error:
        raise Error(f"Cannot write {path}: {error.strerror}.") from None
    print(f"Wrote {path}", flush=True)


def _row(tick: int, snapshot: api.Snapshot) -> dict[str, Any]:
    plain = ("position", "velocity", "heading", "grounded", "state", "weights", "health")
    return {
        "version": TRACE_VERSION,
        "tick": tick,
        "time": tick / TICK_RATE,
        **{name: getattr(snapshot, name) for name in plain},
        "events": [asdict(event) for event in snapshot.events],
        "opponents": {name: asdict(each) for name, each in snapshot.opponents.items()},
        "camera": [list(row) for row in snapshot.camera.row],
    }
