"""Turns a take into plain Blender data, and adds it to the scene's list."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from .. import checks
from ..anim.skeleton import ROOT, Channel
from ..blender.frames import LAST_FRAME, rate_of, time_scale_of
from ..blender.keyframes import add_curves
from ..errors import Error
from ..maths.arrays import Floats
from ..maths.curve_fit import CurveFit
from ..rig.set_up import check_playable
from ..tick import TICK_RATE
from . import migration, sound_strips, take_list
from .actions import TakeActions
from .camera import bake_camera
from .character_curves import CharacterCurves
from .key_reduction import reduced
from .path_curves import HOLDER
from .properties import FORMAT_VERSION, all_takes, takes_of
from .protocols import StoredTake, TakeCharacter, TakeList
from .take import Recording, Take
from .take_start import TakeStart

_UNMARKED = ("footstep", "state")


@dataclass(frozen=True)
class BakeOptions:
    root_bone: bool = False
    tolerance: float = 0.0
    markers: bool = False
    sounds: bool = False
    use_camera: bool = True

    @classmethod
    def of(cls, scene: Scene) -> "BakeOptions":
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
    take: Take, rig: Object, first: int, options: BakeOptions, scene: Scene, view_layer: ViewLayer
) -> Baked:
    recording = _checked(take)
    moments = recording.moments(rate_of(scene))
    latest = LAST_FRAME + 1 - len(moments)
    first = checks.whole_number("frame_start", first, -LAST_FRAME, latest, "frame")
    check_playable(rig, view_layer)
    migration.refresh(view_layer)
    rigs = [rig, *(frames.rig.owners[ROOT].get() for frames in recording.characters[1:])]
    all_curves = {
        index: CharacterCurves(frames, each, moments, first, options.root_bone, scene, view_layer)
        for index, (frames, each) in enumerate(zip(recording.characters, rigs, strict=True))
        if each is not None and (index == 0 or each != rig)
    }
    warnings = [warning for each in all_curves.values() for warning in each.warnings]
    with _new_take(scene, view_layer) as (stored, made):
        stored.frame_start, stored.first, stored.last = first, first, first + len(moments) - 1
        stored.time_scale, stored.uses_camera = time_scale_of(scene), options.use_camera
        stored.inputs = recording.inputs.as_text()
        times = (first + np.arange(len(moments))) * time_scale_of(scene)
        for index, curves in all_curves.items():
            performer = stored.performers.add()
            performer.name = recording.inputs.header.names[index]
            recorded, within = recording.characters[index].rig, options.tolerance
            fits = reduced(curves, recorded, within, rate_of(scene)) if within else {}
            _write(performer, curves, times, fits, made)
            start, matrix = recording.inputs.header.starts[index], curves.first_matrix.tolist()
            performer.outset = TakeStart(start, curves.feet, curves.carrier, matrix).as_text()
        bake_camera(stored, recording, moments, times, all_curves[0].cuts, options.tolerance, made)
        stored.name = _free_name(takes_of(scene))
        take_list.extend(scene, stored.last)
        warnings += _add_cues(stored, recording, list(all_curves), options)
        view_layer.update()
        warnings += take_list.switch_on(stored, view_layer)
        played = stored.performers[0].parts[0].action
        return Baked(stored.name, played, stored.camera, first, stored.last, warnings)


@contextmanager
def _new_take(scene: Scene, view_layer: ViewLayer) -> Iterator[tuple[StoredTake, list[Any]]]:
    """An entry in the scene's list, and a list for its data. A failure takes all of it back."""
    takes, made = takes_of(scene), list[Any]()
    selected, last_number, end = takes.selected, takes.last_number, scene.frame_end
    sounds = set(bpy.data.sounds)
    playing = {key for key, performer in _performers() if performer.is_on}
    stored = takes.all.add()
    try:
        takes.last_number += 1
        stored.format_version, stored.number = FORMAT_VERSION, takes.last_number
        yield stored, made
    except BaseException:
        ids = {block.session_uid for block in made}
        take_list.delete(stored, view_layer)
        leftovers = (*bpy.data.objects, *bpy.data.cameras, *bpy.data.actions)
        bpy.data.batch_remove([each for each in leftovers if each.session_uid in ids])
        bpy.data.batch_remove(set(bpy.data.sounds) - sounds)
        takes.selected, takes.last_number, scene.frame_end = selected, last_number, end
        take_list.assign([each for key, each in _performers() if key in playing], view_layer)
        migration.refresh(view_layer)
        raise
    takes.selected = len(takes.all) - 1


def _performers() -> list[tuple[tuple[object, ...], TakeCharacter]]:
    """Each after a key, because adding to a list may move what it holds."""
    return [((e.id_data, e.number, p.name), p) for e in all_takes() for p in e.performers]


def _checked(take: object) -> Recording:
    if not isinstance(take, Take):
        raise Error(f"bake was given {checks.shown(take)}. Give it the `take` of an api.Play.")
    if not take.seconds:
        raise Error("Nothing has been played, so there is nothing to bake. Step at least once.")
    return take._recording


def _write(
    performer: TakeCharacter,
    curves: CharacterCurves,
    times: Floats,
    fits: Mapping[Channel, CurveFit],
    made: list[Any],
) -> None:
    performer.rig = curves.rig
    actions = TakeActions(made)
    for index in sorted({owner for owner, _ in curves.rows}, key=lambda i: (i != ROOT, i)):
        part = performer.parts.add()
        part.owner, part.is_placed = curves.owners[index], index in (ROOT, HOLDER)
        part.action, slot, channelbag = actions.add(part.owner)
        part.slot, part.slot_handle = (slot.identifier, slot.handle) if slot else ("", 0)
        # The object's own channels come first in the Dope Sheet.
        channels = [channel for channel in curves.rows if channel[0] == index]
        for channel in sorted(channels, key=lambda each: each[1].startswith("pose")):
            values, group, fit = curves.rows[channel], curves.group_of(channel), fits.get(channel)
            add_curves(channelbag, channel[1], times, values, group, fit or 0.0, curves.cuts)


def _free_name(takes: TakeList) -> str:
    while (name := f"Take {takes.last_number}") in bpy.data.actions:
        takes.last_number += 1
    return name


def _add_cues(
    stored: StoredTake, recording: Recording, characters: list[int], options: BakeOptions
) -> list[str]:
    rate, warnings = rate_of(stored.id_data), []
    markers: list[tuple[int, str]] = []
    for performer, character in enumerate(characters):
        own = [
            (stored.first + round(event.tick * rate / TICK_RATE), event.name)
            for event in recording.events
            if event.character == character
        ]
        rig = stored.performers[performer].rig
        who = f"{rig.name}: " if performer and rig else ""
        markers += [(frame, _fitted(who + name)) for frame, name in own if name not in _UNMARKED]
        if options.sounds:
            steps = [frame for frame, name in own if name == "footstep"]
            warnings += sound_strips.add_sounds(
                stored, performer, steps, recording.inputs.header.seed
            )
    stored.markers = json.dumps(sorted(set(markers)) if options.markers else [])
    return warnings


def _fitted(name: str) -> str:
    """A marker's name holds 63 bytes."""
    return name.encode()[-63:].decode(errors="ignore")
