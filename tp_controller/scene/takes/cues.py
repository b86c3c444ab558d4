"""A take's events as timeline markers, and its footsteps as sound strips."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import bpy

from ..properties import stored_on
from .sounds import sound_files

_MARK = "tp_controller_take"
"""On a strip: the numbers of its take and of its performer."""
_LAST_CHANNEL = 128


def show_markers(take: Any) -> None:
    for frame, name in json.loads(take.markers):
        take.id_data.timeline_markers.new(name, frame=frame).select = False


def remove_markers(take: Any) -> None:
    """Those that the user has moved, renamed or bound to a camera are theirs now."""
    markers = take.id_data.timeline_markers
    found = {(each.frame, each.name): each for each in markers if each.camera is None}
    for frame, name in json.loads(take.markers):
        if (marker := found.pop((frame, name), None)) is not None:
            markers.remove(marker)


def strips_of(scene: Any, nested: bool = False) -> Any:
    editor = scene.sequence_editor
    if editor is None:
        return ()
    name = "strips" if hasattr(editor, "strips") else "sequences"
    return getattr(editor, f"{name}_all" if nested else name)


def add_sounds(take: Any, performer: int, frames: Sequence[int], seed: int) -> list[str]:
    """Returns warnings. The sounds are packed, so that the file needs nothing of the add-on."""
    scene, stored = take.id_data, stored_on(take.performers[performer].rig)
    if not frames or stored.footstep_volume <= 0.0:
        return []
    chosen = sound_files(take.performers[performer].rig)
    warnings = [f"The footstep sound {path} is missing." for path in chosen if not path.is_file()]
    files = [path for path in chosen if path.is_file()]
    if not bpy.app.build_options.audaspace:
        return ["This build of Blender has no audio, so there are no footstep strips."]
    if not files:
        return warnings
    scene.sequence_editor_create()
    strips, choose = strips_of(scene), Random(f"{seed} {performer}").choice
    channel = 1 + max((strip.channel for strip in strips), default=0)
    free_from: list[int] = []
    sounds: dict[Path, Any] = {}
    spare = []
    for number, frame in enumerate(frames):
        path = choose(files)
        lane = next((i for i, free in enumerate(free_from) if free <= frame), len(free_from))
        name = f"Step {take.number}.{performer}.{number}"
        try:
            strip = strips.new_sound(name, str(path), min(channel + lane, _LAST_CHANNEL), frame)
        except RuntimeError:
            warnings.append(f"Blender cannot read the footstep sound {path}.")
            continue
        free_from[lane : lane + 1] = [strip.frame_final_end]
        strip.volume, strip.select = stored.footstep_volume, False
        strip[_MARK] = (take.number, performer)
        if path in sounds:
            spare.append(strip.sound)
            strip.sound = sounds[path]
        else:
            sounds[path] = strip.sound
            strip.sound.pack()
    bpy.data.batch_remove(spare)
    return list(dict.fromkeys(warnings))


def sounds_of(take: Any) -> list[Any]:
    return [e for e in strips_of(take.id_data) if _MARK in e.keys() and e[_MARK][0] == take.number]  # noqa: SIM118


def mute_sounds(take: Any, performer: int, is_muted: bool) -> None:
    for strip in sounds_of(take):
        if strip[_MARK][1] == performer:
            strip.mute = is_muted


def remove_sounds(take: Any, strips: Iterable[Any] | None = None) -> None:
    sounds = set()
    for strip in sounds_of(take) if strips is None else strips:
        sounds.add(strip.sound)
        strips_of(take.id_data).remove(strip)
    bpy.data.batch_remove([each for each in sounds if each is not None and not each.users])


def trim(take: Any, first: int, last: int, is_shown: bool) -> None:
    remove_sounds(take, [e for e in sounds_of(take) if not first <= e.frame_final_start <= last])
    if is_shown:
        remove_markers(take)
    take.markers = json.dumps([e for e in json.loads(take.markers) if first <= e[0] <= last])
    if is_shown:
        show_markers(take)
