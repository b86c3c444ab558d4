"""Runs the scene's frame with the ticks, and puts it back."""

import math
from typing import Any

import bpy
from bpy.types import Scene, ViewLayer

from ..tick import TICK_RATE
from .frames import evaluate_at, rate_of, set_frame
from .handles import ViewLayerHandle, find
from .unkeyed import UnkeyedEdits


class FrameClock:
    """The frame that the timeline has at each tick of a play that begins now."""

    def __init__(self, scene: Scene) -> None:
        first, last = scene.frame_start, scene.frame_end
        if scene.use_preview_range:
            first, last = scene.frame_preview_start, scene.frame_preview_end
        # As in playback, the last frame lasts as long as any other.
        self._first, self._length = first, last + 1 - first
        self._rate = rate_of(scene) / TICK_RATE
        self.origin = scene.frame_current + scene.frame_subframe
        # From before the range it runs on into it, as a take from there will.
        self.starts_outside = self.origin >= last + 1
        if self.starts_outside:
            self.origin = first

    def frame_at(self, ticks: float) -> float:
        frame = self.origin + ticks * self._rate
        laps = max((frame - self._first + 1e-9) // self._length, 0)
        return frame - laps * self._length


class Timeline:
    """Changes a scene's frame, until `put_back` restores it with all that the change has wiped."""

    def __init__(self, scene: Scene, view_layer: ViewLayer) -> None:
        self._layer = ViewLayerHandle(view_layer)
        self._found_frame = scene.frame_current + scene.frame_subframe
        self._camera_uid = scene.camera.session_uid if scene.camera else None
        self._edits = UnkeyedEdits()
        self._has_left_frame = False
        self._clock = FrameClock(scene)
        self.origin = self._clock.origin
        self._ticks = 0
        self._is_drawn = False  # Whether it is shown between ticks, as only a window does.

    @property
    def scene(self) -> Any:
        layer = self._layer.get()
        return layer and layer.id_data

    @property
    def view_layer(self) -> Any:
        return self._layer.view_layer

    def advance(self) -> tuple[float, bool]:
        """Goes on by a tick without evaluating. Returns the frame, and whether it jumped there."""
        before = self._clock.frame_at(self._ticks)
        self._ticks += 1
        frame = self._clock.frame_at(self._ticks)
        # Writing the frame makes a window evaluate the scene once more, so redraws alone do it.
        if not self._is_drawn and (scene := self.scene):
            self._has_left_frame = True
            _set_frame_quietly(scene, frame)
        return frame, frame < before or (self._clock.starts_outside and self._ticks == 1)

    def show(self, alpha: float) -> bool:
        self._is_drawn = alpha < 1.0
        return self._ticks > 0 and self.evaluate(self._clock.frame_at(self._ticks - 1 + alpha))

    def evaluate(self, frame: float) -> bool:
        """False if the scene has been deleted."""
        scene = self.scene
        if scene is None:
            return False
        self._has_left_frame = True
        if len(scene.view_layers) == 1:
            evaluate_at(scene, frame)
        else:  # This is slower, but `frame_set` would evaluate every view layer.
            set_frame(scene, frame)
            self.view_layer.update()
        return True

    def put_back(self) -> None:
        scene = self.scene
        if scene is None or not self._has_left_frame:
            return
        self.evaluate(self._found_frame)
        self._has_left_frame = False
        # Markers switch the scene's camera as the frame passes them.
        camera = self._camera_uid and find(bpy.data.objects, self._camera_uid)
        if scene.camera != camera:
            scene.camera = camera
        # Tags that are still waiting would bring the animated values back over the edits.
        self.view_layer.update()
        if self._edits.restore():
            self.view_layer.update()


def _set_frame_quietly(scene: Scene, frame: float) -> None:
    """Assigning the frame makes Blender copy the scene, at a cost for every object in it.

    Writing in bulk does not, and the next evaluation still notices the new frame.
    """
    scenes: Any = bpy.data.scenes
    # That way would clamp a negative frame to 0, in any of the scenes.
    if frame < 0 or any(each.frame_current < 0 for each in scenes):
        set_frame(scene, frame)
        return
    listed = scenes.values()
    for name, value in (("frame_current", math.floor(frame)), ("frame_subframe", frame % 1)):
        scenes.foreach_set(name, [value if e == scene else getattr(e, name) for e in listed])
