"""Plays a range of frames back. The preview range is the user's again once playback stops."""

from typing import Any

import bpy

from ..blender.handles import Handle

_NAMES = ("use_preview_range", "frame_preview_end", "frame_preview_start", "frame_preview_end")
"""The end comes twice, because Blender keeps the start before it at every step."""


def play_range(scene: Any, first: int, last: int) -> None:
    """Playback must be stopped."""
    handle, before = Handle(scene), [getattr(scene, name) for name in _NAMES]
    lists = (bpy.app.handlers.animation_playback_post, bpy.app.handlers.save_pre)

    def put_back(*_: object) -> None:
        scene = handle.get()
        if scene and [getattr(scene, name) for name in _NAMES] == watched:
            # Switching it on fills an empty range in, so that comes last.
            for name, value in reversed(list(zip(_NAMES, before, strict=True))):
                setattr(scene, name, value)
        watched.clear()
        # Taking a handler out while handlers run would make Blender skip the next one.
        bpy.app.timers.register(stop_listening)

    def stop_listening() -> None:
        for handlers in lists:
            if put_back in handlers:
                handlers.remove(put_back)

    for name, value in zip(_NAMES, (True, last, first, last), strict=True):
        setattr(scene, name, value)
    watched = [getattr(scene, name) for name in _NAMES]
    for handlers in lists:
        handlers.append(put_back)
    scene.frame_set(first)
    bpy.ops.screen.animation_play()
