"""Plays frames back through a camera. The preview range and the view are only borrowed."""

from contextlib import ExitStack
from typing import Any

import bpy

from ..blender.handles import Handle
from .viewport import Viewport

_NAMES = ("use_preview_range", "frame_preview_end", "frame_preview_start", "frame_preview_end")
"""The end comes twice, because Blender keeps the start before it at every step."""


def watch(window: Any, area: Any, camera: Any, first: int, last: int) -> None:
    """Playback must be stopped."""
    scene, handlers = window.scene, bpy.app.handlers
    handle, before = Handle(scene), [getattr(scene, name) for name in _NAMES]
    lists = (handlers.animation_playback_post, handlers.save_pre, handlers.load_pre)
    with ExitStack() as on_failure:
        if camera is not None and camera.type == "CAMERA":
            viewport = Viewport(window, area)
            on_failure.callback(viewport.restore)
            viewport.enter_camera_view(camera)
        borrowed_view = on_failure.pop_all()

    def put_back(*_: object) -> None:
        borrowed_view.close()
        scene = handle.get()
        if scene and [getattr(scene, name) for name in _NAMES] == watched:
            # Switching it on fills an empty range in, so that comes last.
            for name, value in reversed(list(zip(_NAMES, before, strict=True))):
                setattr(scene, name, value)
        watched.clear()
        # Taking a handler out while handlers run would make Blender skip the next one.
        bpy.app.timers.register(stop_listening)

    def stop_listening() -> None:
        for each in lists:
            if put_back in each:
                each.remove(put_back)

    for name, value in zip(_NAMES, (True, last, first, last), strict=True):
        setattr(scene, name, value)
    watched = [getattr(scene, name) for name in _NAMES]
    for each in lists:
        each.append(put_back)
    scene.frame_set(first)
    bpy.ops.screen.animation_play()
