"""Plays frames back through a camera. The preview range and the view are only borrowed."""

from collections.abc import Callable
from typing import Any

import bpy

from ..blender.handles import Handle
from .viewport import LocalCamera, find_space

_NAMES = ("use_preview_range", "frame_preview_end", "frame_preview_start", "frame_preview_end")
"""The end comes twice, because Blender keeps the start before it at every step."""


def watch(scene: Any, first: int, last: int, space: Any, camera: Any) -> None:
    """Playback must be stopped."""
    handle, before = Handle(scene), [getattr(scene, name) for name in _NAMES]
    lists = (bpy.app.handlers.animation_playback_post, bpy.app.handlers.save_pre)
    view_restorers = [_look_through(space, camera)] if camera else []

    def put_back(*_: object) -> None:
        while view_restorers:
            view_restorers.pop()()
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


def _look_through(space: Any, camera: Any) -> Callable[[], None]:
    """Returns what puts the view back."""
    address, perspective = space.as_pointer(), space.region_3d.view_perspective
    local_camera = LocalCamera(space)
    local_camera.enter(space, camera)

    def restore() -> None:
        if space := find_space(address):
            local_camera.restore(space)
            if space.region_3d.view_perspective == "CAMERA":
                space.region_3d.view_perspective = perspective

    return restore
