"""A take's events as timeline markers, and its footsteps as sound strips."""

import json
import re
from collections.abc import Container, Sequence
from pathlib import Path
from random import Random
from typing import Any

import bpy

from ..blender.properties import stored_on
from ..blender.sequencer import end_frame_of, first_frame_of, strips_of
from .properties import takes_of
from .protocols import StoredTake
from .sounds import sound_files

_MARK = "tp_controller_take"
"""On a strip: the numbers of its take and of its performer."""
_LAST_CHANNEL = 128


def show_markers(take: StoredTake) -> None:
    """Markers have no identity, so none is added where the user has one just like it."""
    markers = take.id_data.timeline_markers
    theirs = {(each.frame, each.name) for each in markers}
    shown = [each for each in _listed(take.markers) if each not in theirs]
    take.shown_markers = json.dumps(shown)
    for frame, name in shown:
        markers.new(name, frame=frame).select = False


def remove_markers(take: StoredTake) -> None:
    """Those that the user has moved, renamed or bound to a camera are theirs now."""
    markers = take.id_data.timeline_markers
    found = {(each.frame, each.name): each for each in reversed(markers) if each.camera is None}
    shown = _listed(take.shown_markers)
    take.markers = json.dumps([e for e in _listed(take.markers) if e in found or e not in shown])
    for each in found.keys() & shown:
        markers.remove(found[each])
    take.shown_markers = "[]"


def _listed(text: str) -> list[tuple[int, str]]:
    return [(frame, name) for frame, name in json.loads(text)]


def add_sounds(
    take: StoredTake, performer: int, frames: Sequence[int], seed: int | str
) -> list[str]:
    """Returns warnings. The sounds are packed, so that the file needs nothing of the add-on."""
    rig: Any = take.performers[performer].rig
    scene, stored = take.id_data, stored_on(rig)
    if not frames or stored.footstep_volume <= 0.0:
        return []
    chosen = sound_files(rig)
    warnings = [f"The footstep sound {path} is missing." for path in chosen if not path.is_file()]
    files = [path for path in chosen if path.is_file()]
    if not bpy.app.build_options.audaspace:
        return ["This build of Blender has no audio, so there are no footstep strips."]
    if not files:
        return warnings
    if scene.sequence_editor is None:
        takes_of(scene).has_made_sequencer = True
        scene.sequence_editor_create()
    strips, choose = strips_of(scene), Random(f"{seed} {performer}").choice
    channel = 1 + max((strip.channel for strip in strips), default=0)
    free_from: list[int] = []
    sounds: dict[Path, Any] = {}
    earlier = set(bpy.data.sounds)
    for number, frame in enumerate(frames):
        path = choose(files)
        lane = next((i for i, free in enumerate(free_from) if free <= frame), len(free_from))
        name = f"Step {take.number}.{performer}.{number}"
        try:
            strip = strips.new_sound(name, str(path), min(channel + lane, _LAST_CHANNEL), frame)
        except RuntimeError:
            warnings.append(f"Blender cannot read the footstep sound {path}.")
            continue
        strip[_MARK] = (take.number, performer)
        free_from[lane : lane + 1] = [end_frame_of(strip)]
        strip.volume, strip.select = stored.footstep_volume, False
        # A new strip gets a sound of its own in some versions, and the user's in others.
        if path not in sounds:
            sounds[path] = bpy.data.sounds.load(str(path), check_existing=False)
            sounds[path].pack()
        strip.sound = sounds[path]
    bpy.data.batch_remove(set(bpy.data.sounds) - earlier - set(sounds.values()))
    return list(dict.fromkeys(warnings))


def sounds_of(take: StoredTake, nested: bool = True) -> list[Any]:
    """A copy of a strip has its mark too, and is told apart by the number that Blender gives it."""
    own = re.compile(rf"Step {take.number}\.\d+\.(0|[1-9]\d*)")
    strips = (each for each in strips_of(take.id_data, nested) if own.fullmatch(each.name))
    return [each for each in strips if each.get(_MARK, [None])[0] == take.number]


def mute_sounds(take: StoredTake, performer: int, is_muted: bool) -> None:
    for strip in sounds_of(take):
        if strip[_MARK][1] == performer:
            strip.mute = is_muted


def remove_sounds(take: StoredTake, kept: Container[int] = ()) -> None:
    """All that start outside the `kept` frames. Those that the user has put in a meta stay."""
    scene, sounds = take.id_data, set()
    for strip in sounds_of(take, nested=False):
        if first_frame_of(strip) not in kept:
            sounds.add(strip.sound)
            strips_of(scene).remove(strip)
    bpy.data.batch_remove([each for each in sounds if each is not None and not each.users])
    if takes_of(scene).has_made_sequencer and not strips_of(scene):
        takes_of(scene).has_made_sequencer = False
        scene.sequence_editor_clear()


def trim(take: StoredTake, first: int, last: int) -> None:
    remove_sounds(take, kept=range(first, last + 1))
    remove_markers(take)
    take.markers = json.dumps([e for e in _listed(take.markers) if first <= e[0] <= last])
    if take.is_shown:
        show_markers(take)
