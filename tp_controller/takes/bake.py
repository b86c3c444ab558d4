"""Turns a take into plain Blender data, and adds it to the scene's list."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from .. import checks
from ..anim.skeleton import ROOT
from ..blender.frames import LAST_FRAME, rate_of, time_scale_of
from ..errors import Error
from ..rig.set_up import check_playable
from ..tick import TICK_RATE
from . import migration, sound_strips, take_list
from .camera import bake_camera
from .character_curves import CharacterCurves
from .join import Join
from .properties import FORMAT_VERSION, all_takes, takes_of
from .protocols import StoredTake, TakeCharacter, TakeList
from .recorded_frames import Moment
from .take import Recording, Take
from .take_start import TakeStart
from .take_writer import TakeWriter

_UNMARKED = ("footstep", "state")


@dataclass(frozen=True)
class BakeOptions:
    root_bone: bool = False
    tolerance: float = 0.0
    markers: bool = False
    sounds: bool = False
    use_camera: bool = True
    strips: bool = False

    @classmethod
    def of(cls, scene: Scene) -> "BakeOptions":
        """As chosen in the sidebar."""
        own = takes_of(scene)
        cues = own.markers, own.sounds
        return cls(own.path == "ROOT_BONE", own.tolerance, *cues, own.use_camera, own.strips)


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
    times, kept = (first + np.arange(len(moments))) * time_scale_of(scene), recording.kept
    if kept is not None and len(moments) < len(kept.frames):
        raise Error(f'This play ended before it took over from "{kept.name}". Nothing is new.')
    join = Join(kept, times, rate_of(scene)) if kept else None
    all_curves = _curves_of(recording, rig, moments, first, options.root_bone, view_layer)
    warnings = [warning for each in all_curves.values() for warning in each.warnings]
    with _new_take(scene, view_layer) as (stored, made):
        stored.frame_start, stored.first, stored.last = first, first, first + len(moments) - 1
        stored.time_scale, stored.uses_camera = time_scale_of(scene), options.use_camera
        stored.inputs = recording.inputs.as_text()
        writer = TakeWriter(moments, times, rate_of(scene), options.tolerance, join, made)
        for index, curves in all_curves.items():
            performer = stored.performers.add()
            performer.name = recording.inputs.header.names[index]
            warnings += writer.write(performer, curves, recording.characters[index], options.strips)
            start, matrix = recording.inputs.header.starts[index], curves.first_matrix.tolist()
            performer.outset = TakeStart(start, curves.feet, curves.carrier, matrix).as_text()
        bake_camera(stored, recording, moments, times, all_curves[0].cuts, options.tolerance, made)
        if join is not None:
            join.join_camera(stored, all_curves[0].cuts, recording.characters[0].rig.height)
        stored.name = _free_name(takes_of(scene))
        take_list.extend(scene, stored.last)
        warnings += _add_cues(stored, recording, list(all_curves), options)
        view_layer.update()
        warnings += take_list.switch_on(stored, view_layer)
        writer.lay_out_strips(stored)
        if kept is not None and join is not None:
            if 0 < kept.trimmed_frames < len(moments) - 1:
                take_list.trim(stored, first + kept.trimmed_frames, stored.last)
            warnings += kept.warnings + kept.layers.add_to(stored, join.offset)
        view_layer.update()
        played = stored.performers[0].parts[0].action
        return Baked(stored.name, played, stored.camera, stored.first, stored.last, warnings)


def _curves_of(
    recording: Recording,
    player: Object,
    moments: Sequence[Moment],
    first: int,
    root_bone: bool,
    view_layer: Any,
) -> dict[int, CharacterCurves]:
    """By their numbers in the recording, for the characters that are still there."""
    found, starts = {}, recording.kept.starts if recording.kept else {}
    for index, frames in enumerate(recording.characters):
        played = frames.rig.owners[ROOT]
        rig = played.get() if index else player
        if rig is not None and (index == 0 or rig != player):
            # Both parts of a punch-in must have their path in the same channels.
            on_bone = bool(starts[played.uid].bone) if played.uid in starts else root_bone
            scene = view_layer.id_data
            found[index] = CharacterCurves(frames, rig, moments, first, on_bone, scene, view_layer)
    return found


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
