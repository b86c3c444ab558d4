"""A take's footsteps as sound strips."""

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
"""A strip's custom property, with the number of its take and the index of its character."""
_LAST_CHANNEL = 128


def add_sounds(
    take: StoredTake, character: int, frames: Sequence[int], seed: int | str
) -> list[str]:
    """Returns warnings. The sounds are packed, so that the file needs nothing of the add-on."""
    rig = take.performers[character].rig
    assert rig is not None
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
    strips, choose = strips_of(scene), Random(f"{seed} {character}").choice
    channel = 1 + max((strip.channel for strip in strips), default=0)
    free_from: list[int] = []
    sounds: dict[Path, bpy.types.Sound] = {}
    earlier = set(bpy.data.sounds)
    for number, frame in enumerate(frames):
        path = choose(files)
        offset = next((i for i, free in enumerate(free_from) if free <= frame), len(free_from))
        name = f"Step {take.number}.{character}.{number}"
        try:
            strip = strips.new_sound(name, str(path), min(channel + offset, _LAST_CHANNEL), frame)
        except RuntimeError:
            warnings.append(f"Blender cannot read the footstep sound {path}.")
            continue
        strip[_MARK] = (take.number, character)
        free_from[offset : offset + 1] = [end_frame_of(strip)]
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


def mute_sounds(take: StoredTake, character: int, is_muted: bool) -> None:
    for strip in sounds_of(take):
        if strip[_MARK][1] == character:
            strip.mute = is_muted


def remove_sounds(take: StoredTake, kept: Container[int] = ()) -> None:
    """Strips stay if they start in the `kept` frames, or the user has put them in a meta strip."""
    scene, sounds = take.id_data, set()
    for strip in sounds_of(take, nested=False):
        if first_frame_of(strip) not in kept:
            sounds.add(strip.sound)
            strips_of(scene).remove(strip)
    bpy.data.batch_remove([each for each in sounds if each is not None and not each.users])
    if takes_of(scene).has_made_sequencer and not strips_of(scene):
        takes_of(scene).has_made_sequencer = False
        scene.sequence_editor_clear()
