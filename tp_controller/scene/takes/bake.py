"""Turns a take into plain Blender data, and adds it to the scene's list."""

import json
import math
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...sim.command import TICK_RATE
from ...sim.errors import Error
from ..figure import ROOT
from ..set_up import check_playable
from . import cues, keys, shelf
from .actions import Actions
from .camera import add_camera
from .paths import HOLDER
from .performance import Performance
from .properties import FORMAT_VERSION, takes_of
from .session import LAST_FRAME
from .take import Take, rate_of

_UNMARKED = ("footstep", "state")


@dataclass(frozen=True)
class Options:
    root_bone: bool = False
    tolerance: float = 0.0
    markers: bool = False
    sounds: bool = False
    use_camera: bool = True

    @classmethod
    def of(cls, scene: Scene) -> "Options":
        """As chosen in the sidebar."""
        own = takes_of(scene)
        return cls(own.path == "ROOT_BONE", own.tolerance, own.markers, own.sounds, own.use_camera)


@dataclass(frozen=True)
class Baked:
    name: str
    action: Any
    """The player's."""
    camera: Any
    frame_start: int
    frame_end: int
    warnings: list[str]


def bake(
    take: Take, rig: Object, first: int, options: Options, scene: Scene, view_layer: ViewLayer
) -> Baked:
    moments = _checked_moments(take, first, options, scene)
    check_playable(rig, view_layer)
    view_layer.update()
    rigs = [rig, *(film.build.owners[ROOT].get() for film in take._actors[1:])]
    performances = {
        index: Performance(film, each, moments, first, options.root_bone, (scene, view_layer))
        for index, (film, each) in enumerate(zip(take._actors, rigs, strict=True))
        if each is not None and (index == 0 or each != rig)
    }
    warnings = [warning for each in performances.values() for warning in each.warnings]

    takes, made = takes_of(scene), list[Any]()
    stored = takes.all.add()
    try:
        for index, performance in performances.items():
            performer = stored.performers.add()
            performer.name = take._inputs.header.names[index]
            _write(performer, performance, first, options.tolerance, made)
            outset = {"start": take._inputs.header.starts[index], "feet": performance.feet}
            outset |= {"bone": performance.carrier, "matrix": performance.first_matrix.tolist()}  # type: ignore[dict-item]
            performer.outset = json.dumps(outset)
        player = take._actors[0]
        poses = [take._camera.at((t, 1.0 if player.is_cut(t) else share)) for t, share in moments]
        height = player.costume_at(0).tuning.height
        camera = add_camera(poses, first, performances[0].cuts, options.tolerance, height, made)
    except BaseException:
        takes.all.remove(len(takes.all) - 1)
        bpy.data.batch_remove(made)
        raise
    scene.collection.objects.link(camera)
    takes.last_number += 1
    takes.selected = len(takes.all) - 1
    stored.format_version, stored.number = FORMAT_VERSION, takes.last_number
    stored.camera, stored.uses_camera = camera, options.use_camera
    stored.frame_start, stored.first, stored.last = first, first, first + len(moments) - 1
    stored.inputs = take._inputs.as_text()
    stored.name = _free_name(takes)
    scene.frame_end = max(scene.frame_end, stored.last)
    warnings += _add_cues(stored, take, list(performances), options)
    view_layer.update()
    shelf.switch_on(stored, view_layer)
    action = stored.performers[0].parts[0].action
    return Baked(stored.name, action, camera, first, stored.last, warnings)


def _checked_moments(take: Take, first: int, options: Options, scene: Scene) -> Any:
    if not isinstance(take, Take):
        raise Error(f"bake was given {take!r}. Give it the `take` of an api.Play.")
    if not take._ticks:
        raise Error("Nothing has been played, so there is nothing to bake. Step at least once.")
    if not isinstance(options.tolerance, int | float) or not 0.0 <= options.tolerance < math.inf:
        raise Error(f"tolerance is {options.tolerance!r}. Give a distance that is 0 or more.")
    moments = take._moments(rate_of(scene))
    latest = LAST_FRAME + 1 - len(moments)
    if not isinstance(first, int) or not -LAST_FRAME <= first <= latest:
        raise Error(f"frame_start is {first!r}. Give a whole frame from {-LAST_FRAME} to {latest}.")
    return moments


def _write(
    performer: Any, performance: Performance, first: int, tolerance: float, made: list[Any]
) -> None:
    performer.rig = performance.rig
    actions = Actions(made)
    for index in sorted({owner for owner, _ in performance.rows}, key=lambda i: (i != ROOT, i)):
        part = performer.parts.add()
        part.owner, part.is_placed = performance.owners[index], index in (ROOT, HOLDER)
        part.action, slot, curves = actions.add(part.owner)
        part.slot = slot.identifier if slot else ""
        # The object's own channels come first in the Dope Sheet.
        channels = [channel for channel in performance.rows if channel[0] == index]
        for channel in sorted(channels, key=lambda each: each[1].startswith("pose")):
            within = tolerance and performance.tolerance_of(channel, tolerance)
            curves.begin_group(performance.group_of(channel))
            keys.write(
                curves, channel[1], performance.rows[channel], first, within, performance.cuts
            )


def _free_name(takes: Any) -> str:
    while (name := f"Take {takes.last_number}") in bpy.data.actions:
        takes.last_number += 1
    return name


def _add_cues(stored: Any, take: Take, actors: list[int], options: Options) -> list[str]:
    rate, warnings = rate_of(stored.id_data), []
    markers: list[tuple[int, str]] = []
    for performer, actor in enumerate(actors):
        own = [
            (stored.first + round(cue.tick * rate / TICK_RATE), cue.name)
            for cue in take._cues
            if cue.actor == actor
        ]
        who = f"{stored.performers[performer].rig.name}: " if performer else ""
        markers += [(frame, _fitted(who + name)) for frame, name in own if name not in _UNMARKED]
        if options.sounds:
            steps = [frame for frame, name in own if name == "footstep"]
            warnings += cues.add_sounds(stored, performer, steps, take._inputs.header.seed)
    stored.markers = json.dumps(sorted(set(markers)) if options.markers else [])
    return warnings


def _fitted(name: str) -> str:
    """A marker's name holds 63 bytes."""
    return name.encode()[-63:].decode(errors="ignore")
