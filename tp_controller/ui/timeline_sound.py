"""Plays the scene's sound strips in step with a recording, which moves the timeline by itself."""

import time
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from ..blender.frames import rate_of
from ..blender.sequencer import content_start_of, end_frame_of, first_frame_of, strips_of
from .sound import audio_device, audio_module
from .untyped import current_context

_MAX_DRIFT_SECONDS = 0.15  # Moving the sound can be heard, so a little drift is tolerated.


@dataclass(eq=False)
class _SoundStrip:
    sound: Any
    origin: float
    """When the file's own beginning would be, in seconds from frame 0."""
    start: float
    end: float
    volume: float


class TimelineSound:
    def __init__(self, scene: Any, left_out: Container[str]) -> None:
        self._aud = audio_module()
        self._device: Any = None
        self._playing: dict[_SoundStrip, Any] = {}
        self._last = (0.0, 0.0, 0.0)
        self._strips: list[_SoundStrip] = []
        if self._aud is None or not scene.use_audio:
            return
        rate, depsgraph = rate_of(scene), current_context().evaluated_depsgraph_get()
        for strip in strips_of(scene, nested=True):
            is_sound = strip.type == "SOUND" and strip.sound and strip.name not in left_out
            if is_sound and _is_heard(strip, scene) and (sound := _loaded(strip.sound, depsgraph)):
                origin = content_start_of(strip) / rate
                span = first_frame_of(strip) / rate, end_frame_of(strip) / rate
                volume = strip.volume * scene.audio_volume
                self._strips.append(_SoundStrip(sound, origin, *span, volume))
        if self._strips:
            self._device = audio_device()

    def follow(self, seconds: float, speed: float) -> None:
        """The timeline is at `seconds` from frame 0, and runs at `speed`; 0 is paused."""
        if self._device is None:
            return
        (was_at, since, old_speed), now = self._last, time.perf_counter()
        if speed != old_speed or abs(was_at + (now - since) * speed - seconds) > _MAX_DRIFT_SECONDS:
            self.close()
            self._last = (seconds, now, speed)
        for strip in self._strips if speed else ():
            if not strip.start <= seconds < strip.end:
                if handle := self._playing.pop(strip, None):
                    handle.stop()
            elif strip not in self._playing:
                self._playing[strip] = self._start(strip, seconds, speed)

    def _start(self, strip: _SoundStrip, seconds: float, speed: float) -> Any:
        try:
            rest = strip.sound.limit(max(seconds - strip.origin, 0.0), strip.end - strip.origin)
            handle = self._device.play(rest.volume(strip.volume))
            handle.pitch = speed
        except self._aud.error:
            return None
        return handle

    def close(self) -> None:
        for handle in filter(None, self._playing.values()):
            handle.stop()
        self._playing = {}


def _loaded(sound: Any, depsgraph: Any) -> Any:
    """Only the evaluated copy has read its file."""
    return sound.evaluated_get(depsgraph).factory


def _is_heard(strip: Any, scene: Any) -> bool:
    meta = strip.parent_meta()
    channels = (meta or scene.sequence_editor).channels
    is_muted = strip.mute or (strip.channel < len(channels) and channels[strip.channel].mute)
    return not is_muted and (meta is None or _is_heard(meta, scene))
