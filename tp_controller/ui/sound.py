"""Footstep sounds. Without `aud`, an audio device or a readable file they are simply silent."""

import random
from pathlib import Path
from typing import Any

import bpy

from ..blender.properties import stored_on
from ..takes.sounds import sound_files
from .untyped import current_context

_FULL_VOLUME_HEIGHTS = 1.5


def audio_module() -> Any:
    try:
        import aud
    except ImportError:  # Debian's Blender has none.
        return None
    return aud


def audio_device() -> Any:
    """The device that the preferences name, or None. It is open for as long as it is referred to.

    Without a name, `aud` would open the system's default whenever Blender has closed its own.
    """
    if (aud := audio_module()) is None:
        return None
    try:
        return aud.Device(current_context().preferences.system.audio_device, name="Blender")
    except aud.error:
        return None


class FootstepPlayer:
    def __init__(self, seed: int | str) -> None:
        self._random = random.Random(seed)
        self._last: Path | None = None
        self._sounds: dict[Path, Any] = {}
        self._playing: list[Any] = []
        self._aud, self._device = audio_module(), audio_device()

    def play(self, rig: bpy.types.Object, distance: float = 0.0) -> Path | None:
        """One step, `distance` character heights away. Returns the file that sounds, if any."""
        volume = stored_on(rig).footstep_volume / max(distance / _FULL_VOLUME_HEIGHTS, 1.0)
        files = sound_files(rig)
        if self._device is None or volume <= 0.0 or not files:
            return None
        # The same sound twice running is what gives a recording away.
        path = self._last = self._random.choice([f for f in files if f != self._last] or files)
        try:
            if path not in self._sounds:
                self._sounds[path] = None  # A bad file is tried once.
                self._sounds[path] = self._aud.Sound(str(path)).cache()
            if self._sounds[path] is None:
                return None
            handle = self._device.play(self._sounds[path].volume(volume))
        except self._aud.error:
            return None
        self._playing = [*(each for each in self._playing if each.status), handle]
        return path

    def close(self) -> None:
        for handle in self._playing:
            handle.stop()
        self._playing, self._device = [], None
